"""A project: what it keeps, how it is written, and what it tells of the past. All pillars are made-up."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from conftest import EXAMPLES, by_id, panel

import pillarwise
from pillarwise import InputError, assess, history
from pillarwise.assessment.log import Entry
from pillarwise.project import database
from pillarwise.project.changes import saving
from pillarwise.project.contents import read_contents
from pillarwise.project.registers import document_of

HEAD = "id,Breite,height,ucs,stress,observed\n"
SITE = {"columns": {"Breite": "width"}}


@pytest.fixture
def project(tmp_path, saved):
    path = tmp_path / "mine.pillarwise"
    table = saved(f"{HEAD}A,8,4,150,20,\nB,8,4,150,20,unstable\nC,8,4,150,20,\n")
    assess(table, SITE | {"today": "2020-01-01"}, project=path)
    table.unlink()
    return path


def visit(pillar, inspected, observed, width=None):
    return pd.DataFrame(
        [{"id": pillar, "inspected": inspected, "observed": observed, "width": width}]
    )


def test_a_project_gives_what_its_files_give(tmp_path, cli):
    files = [EXAMPLES / "made-up-plan.dxf", "--properties", EXAMPLES / "made-up-plan.csv"]
    options = ["--no-cascades", "--json"]
    direct = cli("assess", *files, "--calibrate", *options).json
    cli("assess", *files, "--calibrate", *options, "--project", tmp_path / "a.pillarwise")
    before = (tmp_path / "a.pillarwise").read_bytes()
    assert cli("assess", tmp_path / "a.pillarwise", *options).json == direct
    assert cli("history", tmp_path / "a.pillarwise", "--register", 1, "--json").json == direct
    assert (tmp_path / "a.pillarwise").read_bytes() == before
    assert [path.name for path in tmp_path.iterdir()] == ["a.pillarwise"]


def test_the_other_commands_take_a_project(tmp_path):
    path, mine = tmp_path / "a.pillarwise", panel(4, 4, ucs=60.0)
    seen = visit("1-1", "2025-01-01", "unstable", 4.0)
    assess(mine, inspections=seen, project=path)
    for command, keys in [("remediate", {"target_p_failure": 0.2}), ("recover", {"min_fos": 2})]:
        run = getattr(pillarwise, command)
        assert run(path, **keys).steps.equals(run(mine, inspections=seen, **keys).steps)
    assert pillarwise.fieldsheet(path).pillars.set_index("id")["width"]["1-1"] == 4


def test_a_newer_source_keeps_the_corrections_the_damage_and_the_history(project, saved):
    assess(project, inspections=visit("A", "2021-05-01", "failed"), project=project)
    newer = saved(f"{HEAD}A,8,4,150,20,stable\nB,8,4,150,20,\nC,5,4,150,40,\n", "newer.csv")
    register = assess(newer, {"today": "2024-01-01"}, project=project)
    pillars = by_id(register)
    assert pillars["observed"].fillna("").tolist() == ["failed", "unstable", ""]
    assert "damage_carried" in pillars["flags"]["B"]
    assert "width 8 to 5" in register.tables["changes"].set_index("id")["why"]["C"]
    assert by_id(assess(project)).equals(pillars)
    assert history(project, pillar="c").ratings["width"].tolist() == [8, 8, 5]


def test_a_table_that_only_repeats_its_damage_does_not_undo_an_inspection(project, saved):
    assess(project, inspections=visit("B", pd.Timestamp.today().date(), "stable"), project=project)
    again = saved(f"{HEAD}A,7,4,150,20,\nB,8,4,150,20,unstable\nC,8,4,150,20,\n", "again.csv")
    assert by_id(assess(again, project=project))["observed"]["B"] == "stable"


def test_what_changed_between_two_dates(project, cli):
    for day, entry in [("2022", ("A", "unstable", 7.0)), ("2024", ("C", "stable", 3.0))]:
        seen = visit(entry[0], f"{day}-03-01", *entry[1:])
        assess(project, {"today": f"{day}-06-01"}, inspections=seen, project=project)
    for since, until, ids in [
        ("2021", "2023", ["A"]),
        ("2023", "2025", ["C"]),
        ("2021", "2025", ["A", "C"]),
    ]:
        found = cli(
            "history", project, "--since", f"{since}-01-01", "--until", f"{until}-01-01", "--json"
        ).json
        assert (
            sorted(row["id"] for row in found["changes"])
            == [row["id"] for row in found["conditions"]]
            == ids
        )
    assert history(project, since="2024-07-01").changes is None
    assert history(project).registers["version"].tolist() == [pillarwise.__version__] * 3


def test_a_mistake_can_be_withdrawn(project, saved):
    before = by_id(assess(project))
    assess(project, inspections=visit("A", "2021-05-01", "failed"), project=project)
    assess(saved(f"{HEAD}C,8,4,150,20,failed\n", "wrong.csv"), project=project)
    taken = pillarwise.withdraw(project, file=history(project).files["number"].tolist()[-1])
    assert (taken.inspection, taken.in_words) == (None, "the table wrong.csv")
    pillarwise.withdraw(
        project, inspection=history(project, pillar="A").inspections["number"].item()
    )
    assert by_id(assess(project)).equals(before)


def test_a_second_writer_gets_a_message(project, monkeypatch):
    monkeypatch.setattr(database, "_PATIENCE", 0.05)
    revision = read_contents(project).revision
    with saving(project, revision) as first:
        first.correct(SITE | {"name": "first"}, False)
        with pytest.raises(InputError, match="another program is writing"):
            assess(project, {"name": "second"}, project=project)
    with pytest.raises(InputError, match="changed by another program"), saving(project, revision):
        pass
    assert assess(project).site.name == "first"


STORE_MUCH = """
import os, resource, signal, sys
from pathlib import Path
from pillarwise.project.changes import saving
from pillarwise.project.sources import Source
if sys.argv[2] == "full":
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
with saving(Path(sys.argv[1]), None) as changes:
    changes.correct({}, True)
    changes.add_source(Source("table", "large.csv", {"large.csv": os.urandom(9_000_000)}))
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it takes POSIX signals and limits")
@pytest.mark.parametrize("mishap", ["kill", "full"])
def test_a_kill_or_a_full_disk_loses_nothing_saved(project, mishap):
    before, size = read_contents(project), project.stat().st_size
    run = subprocess.run([sys.executable, "-c", STORE_MUCH, project, mishap], capture_output=True)
    if mishap == "kill":
        assert project.stat().st_size > size  # so it was halfway through
    else:
        assert b"What was saved before is as it was" in run.stderr
    assert read_contents(project) == before
    assert assess(project).to_dict()["pillars"] == document_of(project, 1)["pillars"]


def test_what_is_not_a_project_is_refused_and_left_alone(project, tmp_path, saved):
    table = saved("id,width,height,ucs,stress\nA,8,4,150,20\n")
    other = saved("some notes " * 100, "notes.pillarwise")
    with pytest.raises(InputError, match="not a pillarwise project"):
        assess(table, project=other)
    assert other.read_text().startswith("some notes")
    with pytest.raises(InputError, match=r"ends in \.pillarwise"):
        assess(table, project=table)
    with pytest.raises(InputError, match="no column for"):
        assess(saved("id,width\nA,8\n"), project=tmp_path / "never.pillarwise")
    assert not (tmp_path / "never.pillarwise").exists()
    with closing(sqlite3.connect(project)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="of format 2"):
        assess(project)


def test_a_stored_project_opens_whole(tmp_path):
    path = shutil.copy(Path(__file__).parent / "stored" / "project-1.pillarwise", tmp_path)
    pillars = by_id(assess(path))
    assert pillars["observed"].fillna("").tolist() == ["failed", "unstable", ""]
    assert pillars["width"].tolist() == [7, 8, 5]
    assert history(path, pillar="A").ratings["risk"].tolist() == ["low", "critical", "critical"]
    assert len(history(path, since="2020-06-01").changes) == 2


def test_a_newer_table_neither_mends_a_pillar_nor_puts_one_back(project, saved):
    assess(
        saved(f"{HEAD}A,8,4,150,20,failed\nB,8,4,150,20,extracted\nC,8,4,150,20,\n"),
        project=project,
    )
    assess(saved(f"{HEAD}A,8,4,150,20,stable\nB,8,4,150,20,\nC,8,4,150,20,\n"), project=project)
    register = assess(project)
    assert register.pillars.set_index("id")["risk"].to_dict() == {"A": "critical", "C": "low"}
    assert sorted(register.tables["inspection_problems"]["id"]) == ["A", "B"]


def test_the_place_of_a_failed_pillar_stays_closed_once_it_leaves_the_plan(tmp_path):
    path, mine = tmp_path / "a.pillarwise", panel(5, 5, ucs=150.0)
    assess(mine, inspections=visit("2-2", "2025-01-01", "failed"), project=path)
    assert "the place of 2-2" in assess(mine[mine["id"] != "2-2"], project=path).finding
    access = pillarwise.fieldsheet(path).pillars.set_index("id")["access"]
    assert [access[name] for name in ("2-1", "1-1", "0-2")] == ["far side only"] * 2 + [""]


def test_a_withdrawn_inspection_does_not_come_back_with_its_file(project):
    slip = visit("A", "2021-05-01", "stable", 0.8)
    assert (
        "Check it"
        in assess(project, inspections=slip, project=project).tables["inspection_problems"][
            "problem"
        ][0]
    )
    pillarwise.withdraw(
        project, inspection=history(project, pillar="A").inspections["number"].item()
    )
    longer = pd.concat([slip, visit("C", "2021-05-01", "stable")])
    assess(project, inspections=longer, project=project)
    assert by_id(assess(project))["width"]["A"] == 8


def test_new_damage_with_no_date_is_not_taken_for_old_damage_that_was_cleared(project):
    assess(project, inspections=visit("B", pd.Timestamp.today().date(), "stable"), project=project)
    assess(project, inspections=visit("B", "", "unstable"), project=project)
    assert by_id(assess(project))["observed"]["B"] == "unstable"


def test_the_history_clears_no_damage_by_a_pillar_that_was_not_seen(project):
    unseen = visit("A", "2023-01-01", "stable").assign(notes="not seen")
    assess(project, inspections=[visit("A", "2021-01-01", "unstable"), unseen], project=project)
    assert history(project, since="2020-06-01").conditions["observed"].tolist() == ["unstable"]


def test_one_save_sees_the_inspections_that_it_has_added_or_withdrawn(project):
    entry = Entry("A", inspected="2021-01-01", observed="failed")
    with saving(project, None) as changes:
        assert changes.add_entries([entry]) == 1
        assert changes.add_entries([entry]) == 0
    (number,) = [each.number for each in read_contents(project).log if each.entry.pillar == "A"]
    with saving(project, None) as changes:
        changes.withdraw_entry(number)
        assert changes.add_entries([entry]) == 1


@pytest.mark.parametrize("site", [{"decimal": ","}, {"encoding": "cp1252"}])
def test_a_data_frame_comes_back_from_its_project_as_it_went_in(site, tmp_path):
    table = pd.DataFrame(
        {"id": ["Süd", "B"], "width": [8.5, 6.125], "height": 4, "ucs": 150.0, "stress": 12.375}
    )
    assess(table, site, project=tmp_path / "mine.pillarwise")
    assert by_id(assess(tmp_path / "mine.pillarwise"))["width"].to_dict() == {
        "Süd": 8.5,
        "B": 6.125,
    }
