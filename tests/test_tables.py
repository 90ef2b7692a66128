"""Made-up tables as mines keep them. None may lose a row, an inspection or a unit in silence."""

import openpyxl
import pandas as pd
import pytest
from conftest import by_id

from pillarwise import InputError, assess, errors
from pillarwise.solver import jit, lanes

HEAD = "id,width,height,ucs,stress"
SOUND = [["id", "width", "height", "ucs", "stress"], ["A", 9, 3, 150, 20], ["B", 9, 3, 150, 20]]


def workbook(folder, change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(folder / "pillars.xlsx")
    return folder / "pillars.xlsx"


def test_every_block_is_read_by_its_own_header(saved):
    text = (
        f"North\n{HEAD}\nA,4,3,150,20\nB,5,3,150,20\nTotal,9,,,\n\n"
        "South\nid,height,width (ft),ucs,stress\nC,3,20,150,20\nAverage,3,20,150,20\n"
    )
    register = assess(saved(text))
    assert by_id(register)["width"].to_dict() == pytest.approx({"A": 4, "B": 5, "C": 6.096})
    assert register.not_assessed.empty


def test_a_merged_header_gives_the_actual_width(tmp_path):
    rows = [
        ["id", "Width (m)", None, "height", "ucs", "stress"],
        [None, "Design", "Actual", None, None, None],
        ["A", 9, 4, 3, 150, 20],
        ["B", 9, 8, 3, 150, 20],
    ]
    path = workbook(tmp_path, lambda book: book["S"].merge_cells("B1:C1"), S=rows)
    assert by_id(assess(path))["width"].to_dict() == {"A": 4, "B": 8}


def test_a_merged_cell_counts_for_each_row(tmp_path):
    rows = [[*row, cell] for row, cell in zip(SOUND, ["weak band", "yes", None], strict=True)]
    path = workbook(tmp_path, lambda book: book["S"].merge_cells("F2:F3"), S=rows)
    assert all("weak_band" in flags for flags in assess(path).pillars["flags"])


def test_a_hidden_sheet_is_not_read(tmp_path):
    today = [SOUND[0], ["A", 3, 3, 150, 20]]
    path = workbook(
        tmp_path, lambda b: setattr(b["Old"], "sheet_state", "hidden"), Old=SOUND, Now=today
    )
    assert assess(path).pillars["width"].tolist() == [3]


def test_a_formula_with_no_value_is_no_blank(tmp_path):
    rows = [[*row, cell] for row, cell in zip(SOUND, ["gsi", "=20+15", 60], strict=True)]
    register = assess(workbook(tmp_path, S=rows))
    assert register.not_assessed["id"].tolist() == ["A"]
    assert "formula" in register.not_assessed["reason"].item()


def test_a_percentage_is_a_share_of_the_value(tmp_path):
    rows = [[*row, cell] for row, cell in zip(SOUND, ["ucs_sd", 0.3, 45], strict=True)]
    path = workbook(tmp_path, lambda book: setattr(book["S"]["F2"], "number_format", "0%"), S=rows)
    first, second = assess(path).pillars["spread"]
    assert first == pytest.approx(second)


@pytest.mark.parametrize("depth", ["1.250", "1.25"])
def test_a_value_that_its_column_belies_costs_its_row(depth, saved):
    rows = "".join(f"P{k},9,3,150,6,{cell}\n" for k, cell in enumerate([900, 950, depth, 880]))
    register = assess(saved("id,width,height,ucs,room_width,depth\n" + rows))
    assert register.not_assessed["id"].tolist() == ["P2"]


def test_two_columns_of_one_heading_must_agree(saved):
    with pytest.raises(InputError, match="both mean width"):
        assess(saved(f"{HEAD},width\nA,9,3,150,20,4\n"))


def test_a_unit_in_a_heading_counts_when_it_is_mapped(saved):
    path = saved("id,Breadth X (ft),height,ucs,stress\nA,20,3,150,20\n")
    register = assess(path, {"columns": {"Breadth X (ft)": "width"}})
    assert register.pillars["width"].item() == pytest.approx(6.096)


@pytest.mark.parametrize(
    ("heading", "cells", "observed"),
    [
        ("State", ["failed", "ok"], ["failed", "stable"]),
        ("Condition", ["Heavy spalling", "no access"], ["unstable", ""]),
        ("June visit", ["crushed", "intact"], ["failed", "stable"]),
        ("Failed?", ["yes", "no"], ["failed", ""]),
    ],
)
def test_inspections_under_any_heading(heading, cells, observed):
    table = pd.DataFrame(SOUND[1:], columns=SOUND[0]).assign(**{heading: cells})
    pillars = by_id(assess(table)).loc[["A", "B"]]
    assert pillars["observed"].fillna("").tolist() == observed
    assert pillars["risk"]["A"] in ("high", "critical")


def test_a_scale_needs_the_site_to_say_which_way_it_runs(saved):
    path = saved(f"{HEAD},Condition\nA,9,3,150,20,5\nB,9,3,150,20,1\nC,9,3,150,20,\n")
    assert assess(path).not_assessed["id"].tolist() == ["A", "B"]
    pillars = by_id(assess(path, {"conditions": {"1": "stable", "5": "failed"}}))
    assert pillars["risk"][["A", "B"]].tolist() == ["critical", "low"]


def test_inspections_on_another_sheet(tmp_path):
    visits = [
        ["Pillar", "Date", "Condition"],
        ["b", "2024-01-05", "failed"],
        ["B", "2023-01-05", "ok"],
    ]
    pillars = by_id(assess(workbook(tmp_path, Pillars=SOUND, Visits=visits)))
    assert pillars["risk"].to_dict() == {"A": "low", "B": "critical"}


def test_rmr_and_q_stand_for_gsi(saved):
    """By hand: 70 - 5, and 9 ln 10 + 44."""
    pillars = by_id(assess(saved(f"{HEAD},RMR,Q\nA,9,3,150,20,70,\nB,9,3,150,20,,10\n")))
    assert pillars["gsi"].to_dict() == pytest.approx({"A": 65, "B": 64.72}, abs=0.01)


def test_notes_travel_and_are_heeded(saved, tmp_path):
    rows = "A,9,3,150,20,north rib is spalling\nB,9,3,150,20,no cracks\nC,x,3,150,20,ask survey\n"
    assess(saved(f"{HEAD},Notes\n{rows}"), out=tmp_path / "out")
    written = pd.read_csv(tmp_path / "out/register.csv").set_index("id")
    assert written["Notes"][["B", "C"]].tolist() == ["no cracks", "ask survey"]
    assert written["risk"][["A", "B"]].tolist() == ["moderate", "low"]


def test_a_cell_too_long_for_a_workbook_is_a_message(saved, tmp_path):
    with pytest.raises(InputError, match="40,000 characters"):
        assess(saved(f"{HEAD},Notes\nA,9,3,150,20,{'x' * 40_000}\n"), out=tmp_path / "out")


def test_an_out_folder_that_cannot_be_searched_is_a_message(saved, tmp_path):
    with pytest.raises(InputError, match="cannot"):
        assess(saved(f"{HEAD}\nA,9,3,150,20\n"), out=tmp_path / ("x" * 300))


def test_a_missing_openmp_is_a_message(tmp_path, monkeypatch):
    (tmp_path / "booster.py").write_text("raise OSError('libgomp.so.1: cannot open shared object')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="install libgomp1"):
        errors.import_booster("booster")


def test_kernels_of_other_lane_widths_are_cached_apart(monkeypatch):
    here = jit._cache_folder.__wrapped__()
    monkeypatch.setattr(lanes, "WIDTH", lanes.WIDTH // 2)
    assert jit._cache_folder.__wrapped__() != here


def test_blocks_side_by_side_keep_their_own_inspections(saved):
    text = "Pillar,Width,Condition,,Pillar,Width,Condition\nA1,9,Good,,B1,8,Failed\nA2,7,Good,,,,\n"
    pillars = by_id(
        assess(saved(text), {"defaults": {"height": 3, "ucs": 150, "depth": 99, "room_width": 6}})
    )
    assert pillars["width"].to_dict() == {"A1": 9, "A2": 7, "B1": 8}
    assert pillars.index[pillars["observed"] == "failed"].tolist() == ["B1"]


def test_a_default_does_not_stand_in_for_a_column_that_is_there(saved):
    path = saved("id,width,ucs,stress,Stope height 2026\nA,9,150,20,12\n")
    with pytest.raises(InputError, match="'Stope height 2026' is not understood"):
        assess(path, {"defaults": {"height": 3}})


def test_a_row_that_is_struck_through_is_not_rated(tmp_path):
    struck = openpyxl.styles.Font(strike=True)
    path = workbook(tmp_path, lambda book: setattr(book["S"]["A3"], "font", struck), S=SOUND)
    assert assess(path).not_assessed["id"].tolist() == ["B"]


def test_what_is_said_of_other_things_is_not_said_of_the_pillar():
    table = pd.DataFrame(SOUND[1:], columns=SOUND[0])
    register = assess(table.assign(Mesh=["removed", ""], Extensometer=["ok", "failed"]))
    assert by_id(register)["risk"].to_dict() == {"A": "low", "B": "moderate"}
