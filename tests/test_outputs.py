import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import EXAMPLES, SOUND, by_id, panel, rated

import pillarwise
from pillarwise.files.disk import write_all

HOSTILE = ["=1+1", "</script><b>x</b>", "[bold]x", "007"]


def test_users_text_stays_text(cli, tmp_path):
    pd.DataFrame(SOUND | {"id": name} for name in HOSTILE).to_csv(tmp_path / "in.csv", index=False)
    result = cli("assess", tmp_path / "in.csv", "--out", tmp_path)
    assert all(name in result.stdout for name in HOSTILE)
    cells = openpyxl.load_workbook(tmp_path / "register.xlsx")["Register"]["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in HOSTILE]
    assert pd.read_csv(tmp_path / "register.csv")["id"].tolist() == ["'=1+1", *HOSTILE[1:]]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in page
    assert not re.search(r"<(script|link)[^>]*(src|href)=\"http", page)


def test_nothing_is_written_without_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("assess", EXAMPLES / "liang-2020-table-1.csv").exit_code == 0
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(cli, saved, tmp_path):
    text = "width,height,ucs,stress\n8,4,150,20\n"
    result = cli("assess", saved(text, "register.csv"), "--out", tmp_path)
    assert result.exit_code == 2
    assert (tmp_path / "register.csv").read_text() == text


def test_outputs_are_written_whole_or_not_at_all(tmp_path):
    def disk_full(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_text("old")
    with pytest.raises(pillarwise.InputError, match="No space left"):
        write_all({tmp_path / "a": lambda path: path.write_text("new"), tmp_path / "b": disk_full})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_a_table_with_no_usable_row_still_gets_its_report(cli, saved, tmp_path):
    result = cli("assess", saved("width,height,ucs,stress\n-8,4,150,20\n"), "--out", tmp_path)
    assert result.exit_code == 3
    assert "-8 m is impossible" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_missing_file_is_a_message(cli):
    result = cli("assess", "absent.csv")
    assert result.exit_code == 2
    assert "cannot read absent.csv" in result.stderr


def test_the_command_starts_without_heavy_libraries():
    code = "import sys, pillarwise.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_run_into_a_used_folder_leaves_no_earlier_results(tmp_path):
    site = {"scenario": [{"years": [5], "flooding_loss": 0.1}]}
    pillarwise.simulate(width=4, height=4, room_width=5, ucs=99, gsi=70, depth=50, out=tmp_path)
    pillarwise.assess(panel(2, 2), site, out=tmp_path)
    assert len(list(tmp_path.iterdir())) == 6
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "result.json").write_text("{}")  # the user's own
    pillarwise.assess(pd.DataFrame([SOUND]), out=tmp_path)
    left = {"notes.txt", "result.json", "register.csv", "register.xlsx", "report.html"}
    assert {path.name for path in tmp_path.iterdir()} == left


@pytest.mark.parametrize("name", ["register.csv", "register.xlsx"])
@pytest.mark.parametrize("stress", [np.nan, 7.0])
def test_a_register_assessed_again_gives_itself(name, stress, tmp_path):
    table = panel(4, 4, ucs=60, stress=stress, gsi=np.resize([50, 60, np.nan], 16))
    table["observed"] = np.where(table["id"] == "1-1", "failed", "")
    first = by_id(pillarwise.assess(table, out=tmp_path, pages=0, cascades=False))
    again = by_id(pillarwise.assess(tmp_path / name, cascades=False))
    assert again["fos"].to_numpy() == pytest.approx(first["fos"].to_numpy(), rel=1e-4)
    assert again["flags"].equals(first["flags"])


MINED = {"stress": None, "depth": 250.0, "room_width": 7.0}


@pytest.mark.parametrize("says_what_it_computed", [True, False], ids=["today's", "of 0.1.0"])
def test_an_edited_register_is_computed_afresh(says_what_it_computed, tmp_path):
    pillarwise.assess(pd.DataFrame([SOUND | MINED, SOUND | {"depth": 250.0}]), out=tmp_path)
    edited = pd.read_csv(tmp_path / "register.csv").assign(width=5.5)
    if not says_what_it_computed:
        edited = edited.filter(regex="^(?!computed_)")
    expected = [rated(**MINED, width=5.5)["fos"], rated(width=5.5)["fos"]]
    assert by_id(pillarwise.assess(edited))["fos"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ({}, {"gsi": 30}),
        ({}, {"stress": 70}),
        ({}, {"length": 20, "shape": "rectangular"}),
        ({}, {"extraction": 0.9}),
        ({"room_width": None, "extraction": 0.75}, {"extraction": 0.6}),
        ({"width": None, "width_to_height": 2}, {"width_to_height": 1.2}),
    ],
    ids=str,
)
def test_a_cell_typed_over_a_computed_one_counts(given, typed, tmp_path):
    row = {name: value for name, value in (SOUND | MINED | given).items() if value is not None}
    pillarwise.assess(pd.DataFrame([row, row | {"gsi": 60}]), out=tmp_path, pages=0)
    edited = pd.read_csv(tmp_path / "register.csv").assign(**typed)
    expected = rated(**MINED | given | {"gsi": 60} | typed)["fos"]
    assert by_id(pillarwise.assess(edited))["fos"]["1"] == pytest.approx(expected)


@pytest.mark.parametrize("faults", [0, 60])
def test_the_terminal_says_it_in_one_screen_with_the_finding_last(cli, tmp_path, faults):
    table = pd.read_csv(EXAMPLES / "made-up-mine.csv", skiprows=1).astype({"UCS (MPa)": object})
    table.loc[: faults - 1, "UCS (MPa)"] = "lost"
    table.assign(Colour="grey").to_csv(tmp_path / "mine.csv", index=False)
    short, full = (
        cli("assess", tmp_path / "mine.csv", "--no-cascades", *more) for more in ([], ["--details"])
    )
    lines = short.output.splitlines()
    assert sum(1 + len(line) // 141 for line in lines) <= 40
    assert lines[0].startswith("Read 400 rows")
    assert lines[-1].startswith("Finding: Keep people away")
    assert ("not known to be safe" in short.output) == bool(faults)
    assert "Assumptions:" in full.output
    assert "Assumptions:" not in short.output
