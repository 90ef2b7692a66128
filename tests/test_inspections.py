"""Dated inspections, and the field sheet that goes out and comes back. All pillars are made-up."""

import openpyxl
import pandas as pd
import pytest
from conftest import SOUND, by_id, panel
from hypothesis import given
from hypothesis import strategies as st

from pillarwise import InputError, assess, fieldsheet, recover, remediate

SITE = {"today": "2026-06-30"}
INTERVALS = SITE | {"inspection": {"low": 24, "moderate": 6, "high": 1, "critical": 0.25}}


def table(count=3, **changes):
    return pd.DataFrame([SOUND | {"id": f"P{k}"} for k in range(count)]).assign(**changes)


def log(*rows):
    columns = ["id", "inspected", "observed", "width", "notes"]
    return pd.DataFrame([dict(zip(columns, row, strict=False)) for row in rows])


def problems(register):
    return " ".join(register.tables["inspection_problems"].astype(str).agg(" ".join, axis=1))


@given(
    st.permutations([("2020-01-05", "stable"), ("2023-04-01", "spalling"), ("2025-02-03", "good")])
)
def test_the_latest_inspection_counts_in_whatever_order_they_come(visits):
    files = [log(("p0", *visit)) for visit in visits]
    pillar = assess(table(), SITE, inspections=files).to_dict()["pillars"][0]
    assert (pillar["observed"], pillar["inspected"], pillar["risk"]) == (
        "stable",
        "2025-02-03",
        "low",
    )


@pytest.mark.parametrize("later", ["", "no access"])
def test_damage_carries_forward_past_a_visit_that_saw_nothing(later):
    visits = log(("P0", "2020-01-05", "unstable"), ("P0", "2025-02-03", later, None, "wet"))
    pillar = by_id(assess(table(), SITE, inspections=visits)).loc["P0"]
    assert (pillar["observed"], pillar["inspected"], pillar["risk"]) == (
        "unstable",
        "2020-01-05",
        "high",
    )


def test_conflicts_and_unknown_ids_are_listed_and_the_worse_stands(cli, tmp_path):
    visits = log(
        *[("P0", "2025-01-01", "stable"), ("P0", "2025-01-01", "unstable")],
        *[("P1", "2020-01-01", "failed"), ("P1", "2025-01-01", "stable")],
        *[("P2", "", "unstable"), ("P3", "01/02/2025", "stable"), ("P4", "2199-01-01", "stable")],
        ("Q9", "2025-01-01", "collapsed"),
    )
    register = assess(table(5), SITE, inspections=visits)
    assert by_id(register)["observed"].fillna("").tolist() == [
        "unstable",
        "failed",
        "unstable",
        "",
        "",
    ]
    assert sorted(register.tables["inspection_problems"]["id"]) == [
        "P0",
        "P1",
        "P2",
        "P3",
        "P4",
        "Q9",
    ]
    assert "does not mend" in problems(register)
    assert "Damage was seen at Q9" in register.finding
    table(5).to_csv(tmp_path / "a.csv", index=False)
    visits.to_csv(tmp_path / "b.csv", index=False)
    assert cli("assess", tmp_path / "a.csv", "--inspections", tmp_path / "b.csv").exit_code == 3


def test_a_cell_that_cannot_be_read_costs_the_rating_until_a_later_inspection():
    visits = log(("P0", "2025-01-01", "dodgy"), ("P1", "2025-01-01", "stable", "six"))
    assert assess(table(), SITE, inspections=visits).not_assessed["id"].tolist() == ["P0", "P1"]
    later = log(("P0", "2026-01-01", "stable"), ("P1", "2026-01-01", "stable", 7.9))
    assert assess(table(), SITE, inspections=[visits, later]).not_assessed.empty


@pytest.mark.parametrize(
    ("inspected", "observed"), [("2025-05-01", "stable"), ("1998", "unstable")]
)
def test_only_a_recent_inspection_clears_damage_that_has_no_date(inspected, observed):
    register = assess(
        table(1, observed="unstable"), SITE, inspections=log(("P0", inspected, "stable"))
    )
    assert register.pillars["observed"].tolist() == [observed]


def test_a_new_width_is_lost_at_fixed_centres():
    """The other route is the table edited by hand: 1 m less of pillar is 1 m more of room."""
    edited = panel(4, 4)
    edited.loc[edited["id"] == "1-1", ["width", "room_width"]] = 5.0, 9.0
    visits = log(("1-1", "2020-01-01", "", 5.5), ("1-1", "2025-01-01", "", 5.0))
    found, expected = (
        by_id(assess(panel(4, 4), SITE, inspections=visits)),
        by_id(assess(edited, SITE)),
    )
    assert found["fos"].tolist() == pytest.approx(expected["fos"].tolist(), rel=1e-6)
    assert found.loc["1-1", ["earlier_width", "earlier_surveyed", "surveyed"]].tolist() == [
        5.5,
        "2020-01-01",
        "2025-01-01",
    ]


def test_a_pillar_does_not_grow():
    register = assess(table(), SITE, inspections=log(("P0", "2025-01-01", "stable", 26.2)))
    assert by_id(register)["width"]["P0"] == 8
    assert "Check the unit" in problems(register)


def test_notes_are_heeded():
    visits = log(("P0", "2025-01-01", "stable", None, "north rib is spalling"))
    pillar = by_id(assess(table(), SITE, inspections=visits)).loc["P0"]
    assert (pillar["risk"], pillar["field notes"]) == ("moderate", "north rib is spalling")


@pytest.mark.parametrize(
    ("inspected", "site", "flag"),
    [
        ("2026-01-01", INTERVALS, None),
        ("2023-01-01", INTERVALS, "inspection_overdue"),
        ("1985-01-01", SITE, "inspection_old"),
    ],
)
def test_an_overdue_or_old_stable_is_no_good_news(inspected, site, flag):
    mine = table(60, stress=52.0, observed="stable", inspected=inspected)
    computed, calibrated = (assess(mine, site, calibrate=asked).pillars for asked in (False, True))
    assert (calibrated["fos"][0] > computed["fos"][0]) == (flag is None)
    assert [each for each in calibrated["flags"][0] if each.startswith("inspection")] == [
        flag
    ] * bool(flag)


def test_an_old_stable_weighs_against_damage_of_its_own_time_alone():
    def fos(stable, damaged):
        mine = table(46, stress=45.0, observed=["stable"] * 40 + ["unstable"] * 6)
        mine["inspected"] = [stable] * 40 + [damaged] * 6
        return assess(mine, SITE).pillars["fos"].min()

    blank = table(46, stress=45.0, observed=[""] * 40 + ["unstable"] * 6)
    assert fos("1990-01-01", "1990-01-01") == fos("2026-01-01", "2026-01-01")
    assert fos("1990-01-01", "2026-01-01") == assess(blank, SITE).pillars["fos"].min()
    assert fos("1990-01-01", "2026-01-01") < fos("1990-01-01", "1990-01-01")


def test_a_table_that_is_not_of_inspections_is_refused():
    with pytest.raises(InputError, match="no column for inspected"):
        assess(table(), inspections=pd.DataFrame({"id": ["P0"], "observed": ["failed"]}))


def test_the_field_sheet_is_by_due_date_and_marks_where_not_to_go():
    mine = panel(5, 5, ucs=150.0, depth=60.0, observed="stable", inspected="2026-01-10")
    mine.loc[mine["id"] == "0-0", "inspected"] = "2020-01-10"
    mine.loc[mine["id"] == "0-1", ["observed", "inspected"]] = ""
    mine.loc[mine["id"] == "3-3", "observed"] = "failed"
    sheet = fieldsheet(mine, INTERVALS).pillars
    assert sheet[["id", "due"]].head(2).to_numpy().tolist() == [
        ["0-0", "2022-01-09"],
        ["0-1", "2026-06-30"],
    ]
    access = sheet.set_index("id")["access"]
    assert access["3-3"] == "KEEP OUT"
    assert set(access.index[access.str.startswith("far side")]) == {
        f"{i}-{j}" for i in (2, 3, 4) for j in (2, 3, 4)
    } - {"3-3"}


def test_an_unrated_pillar_beside_closed_rooms_is_not_passed_as_safe_from_its_far_side():
    mine = panel(5, 5, ucs=150.0, depth=60.0, observed="stable").astype({"ucs": object})
    mine.loc[mine["id"] == "3-3", "observed"] = "failed"
    mine.loc[mine["id"] == "2-3", "ucs"] = "?!"
    sheet = fieldsheet(mine).pillars.set_index("id")
    assert sheet["risk"]["2-3"] == "not assessed"
    assert sheet["access"]["2-3"] == "far side only; ask first"


def test_the_field_sheet_comes_back(tmp_path):
    mine = table(4, observed=["stable", "stable", "unstable", "stable"], inspected="2020-01-01")
    mine.loc[0, "id"] = "=1+1"
    site = SITE | {"columns": {"width": "width (m)", "notes": "ignore"}}
    fieldsheet(mine, site, out=tmp_path)
    path = tmp_path / "fieldsheet.xlsx"
    assert assess(mine, site, inspections=path).to_dict() == assess(mine, site).to_dict()
    book = openpyxl.load_workbook(path)
    rows = {row[1].value: row for row in book.active.iter_rows()}
    assert rows["=1+1"][1].data_type == "s"
    for name, written in {
        "=1+1": ["2026-06-01", "failed"],
        "P2": ["2026-06-01", "stable", 7.5],
    }.items():
        for cell, value in zip(rows[name][8:], written, strict=False):
            cell.value = value
    book.save(path)
    pillars = by_id(assess(mine, site, inspections=path))
    assert pillars["observed"].tolist() == ["failed", "stable", "stable", "stable"]
    assert pillars["inspected"].tolist() == ["2026-06-01", "2020-01-01", "2026-06-01", "2020-01-01"]
    assert pillars["width"]["P2"] == 7.5
    with pytest.raises(InputError, match="has been written in"):
        fieldsheet(mine, site, out=tmp_path)


@pytest.mark.parametrize(
    ("visits", "risk", "width"),
    [
        ([("2026-01-01", "", None, "has collapsed"), ("2026-06-01", "no access")], "moderate", 8),
        (
            [("2025-01-01", "slabs"), ("2026-06-01", "stable", None, "not seen - no access")],
            "high",
            8,
        ),
        ([("5/1/26", "S", 7.0)], "low", 7),
        ([("2026-01-01", "F", "20 ft")], "critical", 6.096),
    ],
)
def test_entries_as_inspectors_write_them(visits, risk, width):
    entries = log(*[("P0", *visit) for visit in visits]).rename(columns={"width": "width (m)"})
    pillar = by_id(assess(table(), SITE, inspections=entries)).loc["P0"]
    assert (pillar["risk"], pillar["width"]) == (risk, pytest.approx(width))


def test_plans_of_work_say_when_damage_has_no_pillar():
    mine, lost = panel(3, 3, ucs=60.0), log(("Z9", "2025-01-01", "failed"))
    assert "Damage was seen at Z9" in recover(mine, min_fos=2, inspections=lost).finding
    assert (
        "Damage was seen at Z9" in remediate(mine, target_p_failure=0.1, inspections=lost).finding
    )


def test_a_survey_date_that_is_yet_to_come_hides_no_lost_width():
    visits = log(("P0", "2025-01-01", "stable", 6.0))
    assert by_id(assess(table(surveyed="2205-01-01"), SITE, inspections=visits))["width"]["P0"] == 6
