"""Columns of ticks, such as "Failed?" and "Extracted": only a plain no, or a blank, is a no."""

import pandas as pd
import pytest
from conftest import SOUND

from pillarwise import assess


def table(heading, cells):
    return pd.DataFrame({"id": list("ABCD")[: len(cells)], **SOUND, heading: cells})


def observed(register):
    return {row["id"]: row.get("observed") or "" for row in register.to_dict()["pillars"]}


@pytest.mark.parametrize(
    ("heading", "cell", "state"),
    [
        ("Failed?", "collapsed", "failed"),
        ("Failed?", "✓", "failed"),
        ("Spalling", "heavy spalling", "unstable"),
        ("Spalling", "collapsed", "failed"),
        ("Spalling", "none", ""),
        ("Spalling", 0, ""),
        ("Spalling", "ok", ""),
    ],
)
def test_words_among_ticks_of_damage_are_heeded(heading, cell, state):
    register = assess(table(heading, ["yes", "no", cell]))
    assert observed(register)["B"] == ""
    assert observed(register)["C"] == state


@pytest.mark.parametrize("cell", ["patchy", "yes - north side", 3])
def test_an_unknown_word_among_ticks_of_damage_is_not_a_no(cell):
    register = assess(table("Spalling", ["yes", "no", cell]))
    assert register.not_assessed["id"].tolist() == ["C"]
    assert f"'{cell}'" in register.not_assessed["reason"][0]


@pytest.mark.parametrize(
    ("heading", "cell", "state"),
    [("Spalling", "Severe", "unstable"), ("Failed?", "collapsed", "failed")],
)
def test_a_column_of_damage_needs_no_tick_to_be_read(heading, cell, state):
    assert observed(assess(table(heading, ["none", cell]))) == {"A": "", "B": state}


def test_a_site_can_say_what_a_word_among_ticks_means():
    site = {"conditions": {"severe": "failed"}}
    register = assess(table("Spalling", ["yes", "no", "severe"]), site)
    assert observed(register) == {"A": "unstable", "B": "", "C": "failed"}


def test_dated_inspections_may_be_ticks():
    log = pd.DataFrame({"id": ["A", "B"], "inspected": "2024-06-30", "Failed?": ["yes", "no"]})
    register = assess(table("domain", ["north"] * 2), inspections=[log])
    assert observed(register) == {"A": "failed", "B": ""}


@pytest.mark.parametrize(
    ("cell", "conditions"),
    [("robbed", {}), ("Mined out", {}), ("✓", {}), ("partly", {"partly": "extracted"})],
)
def test_words_among_ticks_of_extraction_are_heeded(cell, conditions):
    register = assess(table("Extracted", ["no", "", cell]), {"conditions": conditions})
    assert set(register.pillars["id"]) == {"A", "B"}
    assert [row["id"] for row in register.to_dict()["removed"]] == ["C"]


def test_a_yes_with_more_to_it_does_not_leave_a_pillar_standing():
    register = assess(table("Extracted", ["no", "", "yes, east half"]))
    assert register.not_assessed["id"].tolist() == ["C"]


def test_ticks_may_be_saved_as_decimals(saved):
    text = table("Extracted", [0.0, 0.0, 1.0]).assign(Failed=[1.0, None, 0.0]).to_csv(index=False)
    assert observed(assess(saved(text))) == {"A": "failed", "B": ""}


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Extracted", "yes"),
        ("Extracted", "Robbed 2025"),
        ("Mined out?", "x"),
        ("notes", "mined out"),
    ],
)
def test_inspections_say_what_is_extracted_as_a_table_does(heading, cell):
    log = pd.DataFrame(
        {
            "id": ["A", "B"],
            "inspected": "2025-12-01",
            "observed": ["stable", ""],
            heading: ["", cell],
        }
    )
    register = assess(table("domain", ["North"] * 3), inspections=log)
    assert register.removed["id"].tolist() == ["B"]


def test_an_inspection_that_leaves_extraction_open_costs_its_row():
    log = pd.DataFrame(
        {
            "id": ["A", "B"],
            "inspected": "2025-12-01",
            "observed": "stable",
            "Extracted": ["no", "partly"],
        }
    )
    register = assess(table("domain", ["North"] * 3), inspections=log)
    assert register.not_assessed["id"].tolist() == ["B"]


def test_a_failed_pillar_that_is_noted_as_gone_stays_in_the_register():
    log = pd.DataFrame(
        {"id": ["A"], "inspected": "2025-12-01", "observed": "failed", "notes": "gone"}
    )
    assert observed(assess(table("domain", ["North"] * 3), inspections=log))["A"] == "failed"


@pytest.mark.parametrize(
    ("note", "is_damage"),
    [
        ("big crack on N side", True),
        ("taking weight", True),
        ("rock noise", True),
        ("slabs hanging free", True),
        ("cracked with bolts absent", True),
        ("Spalling depth: 0.3", True),
        ("Crack width: 0,5", True),
        ("cracked side: N", True),
        ("Spalling depth: 0.0", False),
        ("fall of ground", True),
        ("split from roof to floor", True),
        ("spalling not getting worse", True),
        ("no bolts and cracked", True),
        ("cracked and not bolted", True),
        ("split sets installed", False),
        ("no crack", False),
        ("no sign of spalling and cracking", False),
        ("spalling was not observed", False),
        ("Cracks: none", False),
        ("crack free", False),
    ],
)
def test_a_note_of_damage_is_told_from_its_denial(note, is_damage):
    register = assess(table("Comments", ["", note]))
    flags = register.pillars.set_index("id")["flags"]
    assert ("damage_noted" in flags["B"]) is is_damage
    assert "damage_noted" not in flags["A"]


@pytest.mark.parametrize(
    ("group", "counts"), [("Survey", True), ("Roof", False), ("Planned", False)]
)
def test_ticks_count_under_a_group_heading_that_is_of_the_pillar(saved, group, counts):
    text = (
        f"Pillar,Size,,Rock,Load,{group},\n"
        ",Width,Height,UCS,Stress,Extracted,Spalling\n"
        "A,8,4,150,20,no,none\nB,8,4,150,20,yes,\nC,8,4,150,20,no,yes\n"
    )
    register = assess(saved(text))
    assert register.removed["id"].tolist() == (["B"] if counts else [])
    assert observed(register)["C"] == ("unstable" if counts else "")


def test_a_good_word_among_ticks_clears_no_earlier_damage():
    log = pd.DataFrame(
        {
            "id": ["A", "A", "B"],
            "inspected": ["2024-12-01", "2025-12-01", "2025-12-01"],
            "observed": ["cracked", "", ""],
            "Failed?": ["", "ok", "yes"],
        }
    )
    assert observed(assess(table("domain", ["North"] * 3), inspections=log))["A"] == "unstable"
