"""Roofs, floors, stope pillars and the site's formula, on made-up pillars. `verify` has more."""

import math

import numpy as np
import pandas as pd
import pytest
from conftest import SOUND, by_id, panel, rated
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import norm

import pillarwise
from pillarwise.assessment.site import RISKS

ROOMS = {"stress": None, "depth": 60, "room_width": 10, "density": 3000}
BED = {"roof_bed": 1, "roof_modulus": 3333, "roof_ucs": 50}
CROWN = {"kind": "crown", "shape": "rib", "width": 5, "height": 12, "dip": 80, "stress": 2, "q": 4}


def roof(**changes):
    return rated(**ROOMS | BED | changes)


@pytest.mark.parametrize(
    ("layout", "stress", "deflection"),
    [
        ({"shape": "rib"}, 2.004, 0.0104),
        ({"shape": "rib", "room_width": 18}, 8.186, 0.1091),
        ({"room_width": 15 / 2**0.5}, 4.937, 0.05193),
    ],
)
def test_a_table_spans_the_room_of_a_rib_and_the_diagonal_of_a_crossing(layout, stress, deflection):
    """Expected values are from a program that iterates as Diederichs and Kaiser do."""
    check = roof(**layout)["checks"]["roof"]
    assert (check["stress"], check["deflection"]) == pytest.approx((stress, deflection), rel=0.002)
    assert check["fos"] == pytest.approx(check["capacity"] / check["demand"])


def test_a_roof_sets_the_risk_and_leaves_the_pillars_own_figures():
    sound, past_the_limit, snapped = (roof(shape="rib", room_width=room) for room in (10, 18.1, 25))
    assert [each["risk"] for each in (sound, past_the_limit, snapped)] == [
        "low",
        "high",
        "critical",
    ]
    assert snapped["fos"] == rated(**ROOMS | {"shape": "rib", "room_width": 25})["fos"] > 5
    assert (snapped["mode"], snapped["measure_next"]) == ("roof", "roof_bed")
    assert snapped["checks"]["roof"]["stress"] is None
    assert snapped["reason"].startswith("Roof: over 25.0 m, it snaps through")


def test_weak_roof_rock_crushes():
    check = roof(shape="rib", roof_ucs=5)["checks"]["roof"]
    assert check["fos"] == pytest.approx(0.3 * 5 / 2.004, rel=0.002)


@given(st.floats(0.1, 8), st.floats(3, 25), st.floats(1.01, 2), st.sampled_from([8, 20, 200]))
@example(
    bed=1.5, room=18.0, factor=1.25, depth=20
)  # the thinner bed snaps, and the thicker crushes
def test_a_thicker_bed_or_a_narrower_room_is_never_worse(bed, room, factor, depth):
    rows = [(bed, room), (bed * factor, room), (bed, room / factor)]
    table = pd.DataFrame(rows, columns=["roof_bed", "room_width"])
    usual = {
        "width": 8,
        "height": 4,
        "ucs": 150,
        "depth": depth,
        "roof_modulus": 5000,
        "roof_ucs": 40,
    }
    first, *better = by_id(pillarwise.assess(table.assign(**usual)))["roof_fos"]
    assert min(better) >= first * 0.99


def test_a_plan_spans_its_widest_circle_and_a_removed_pillar_is_a_deleted_one():
    table = panel(5, 5, ucs=150, **BED)
    assert by_id(pillarwise.assess(table))["roof_span"]["2-2"] == pytest.approx(
        8 * 2**0.5, rel=1e-3
    )
    removed = by_id(pillarwise.assess(table, without="2-2"))
    deleted = by_id(pillarwise.assess(table[table["id"] != "2-2"]))
    assert removed["roof_span"]["2-1"] == pytest.approx(22, rel=0.01)
    assert removed["risk"]["2-1"] == "critical"
    pd.testing.assert_frame_equal(removed[["roof_fos", "risk"]], deleted[["roof_fos", "risk"]])


def test_the_span_between_long_pillars_is_their_room():
    table = panel(4, 1, length=80, ucs=150, **BED).assign(y=0.0)
    spans = pillarwise.assess(table).evaluation.mine.placements[0].plan.spans
    assert 8 < spans[1] < 8 * 1.3  # the crossing at its end, which is a tee


def test_a_checked_roof_lifts_the_rule_of_thumb_and_thin_cover_is_a_sinkhole_either_way():
    unchecked = rated(**ROOMS | {"depth": 8})
    checked = roof(depth=8, roof_bed=4, roof_modulus=20_000)
    assert (unchecked["risk"], unchecked["measure_next"], checked["risk"]) == (
        "high",
        "roof_bed",
        "low",
    )
    assert "sinkhole" in set(unchecked["flags"]) & set(checked["flags"])
    assert "sinkhole" not in roof(depth=41)["flags"]  # 3 x 4 m / 0.3 is 40 m
    assert "sinkhole" in roof(depth=41, least_cover=20)["flags"]
    assert "sinkhole" not in roof(depth=20, fill_height=3)["flags"]


def test_cover_too_thin_to_arch_rests_on_the_bed():
    assert roof(shape="rib", depth=4)["checks"]["roof"]["stress"] > 4 * 2.004


def test_a_roof_with_some_inputs_names_the_rest_and_counts_only_if_it_fails_at_their_best():
    fair, hopeless = (roof(roof_ucs=None, roof_bed=bed) for bed in (2, 0.2))
    assert (fair["risk"], hopeless["risk"]) == ("low", "critical")
    assert fair["checks"] == hopeless["checks"] == {}
    assert "not checked without roof_ucs" in fair["reason"]


@pytest.mark.parametrize(
    ("floor", "factor"),
    [
        ({"floor_thickness": 10, "shape": "rib"}, 5.14),
        ({"floor_thickness": 10}, 6.17),
        ({"floor_thickness": 1, "shape": "rib"}, 4.14 + 8 / 2),
        ({"floor_thickness": 0.5}, 5.17 + 8 / 2),
        ({"floor_thickness": 10, "floor_friction": 20, "shape": "rib"}, 14.83),
        ({"floor_thickness": 10, "floor_friction": 20}, 14.83 + 6.40),
    ],
)
def test_the_floor_has_the_textbook_factors(floor, factor):
    """Vesic's for a layer with no friction; Nc and Nq at 20 degrees from the usual tables."""
    row = rated(**{"floor_friction": 0, "floor_cohesion": 1.5} | floor)
    assert row["checks"]["floor"]["capacity"] == pytest.approx(1.5 * factor, rel=0.002)
    assert row["checks"]["floor"]["demand"] == SOUND["stress"]
    assert row["p_failure"] >= norm.cdf(math.log(20 / 1.5 / factor) / 0.3) * 0.99


def test_not_checked_is_what_did_not_run_and_says_what_it_needs():
    def unchecked(*rows):
        return pillarwise.assess(pd.DataFrame([SOUND | row for row in rows])).not_checked

    whole = ROOMS | BED | {"floor_thickness": 0}
    assert "roof spans (give roof_bed, roof_modulus, roof_ucs and room_width)" in unchecked({})
    assert "floor punching (give floor_cohesion)" in unchecked({"floor_thickness": 1})
    assert "roof spans at 1 pillar (give roof_ucs)" in unchecked(whole, whole | {"roof_ucs": None})
    assert not {"roof", "floor"} & set(unchecked(whole).split())
    assert "crown" in unchecked(whole)
    assert "crown" not in unchecked(CROWN)


@pytest.mark.parametrize(
    ("kind", "method", "strength"),
    [
        ("stope_rib", "potvin", 0.42 * 180 * 0.75),
        ("Sill", "sjoberg", 0.308 * 180 * (0.778 + 0.222 * 0.75)),
    ],
)
def test_stope_pillars_take_their_own_formula_and_no_stone_mines(kind, method, strength):
    row = rated(kind=kind, width=15, height=20, ucs=180, dip=70, stress_ratio=2)
    assert (row["method"], row["strength"]) == (method, pytest.approx(strength))
    assert row["strengths"]["esterhuizen"] < strength
    assert rated(kind=kind, width=15, height=20, ucs=180, ldf=0.5)["strength"] == pytest.approx(
        strength / 2
    )


def test_a_stope_with_no_dip_is_vertical():
    row = rated(kind="sill", shape="rib", **ROOMS)
    assert row["stress"] == pytest.approx(2 * 60 * 3000 * 9.81e-6 * 18 / 8)


def test_a_crown_follows_carter():
    scaled = 12 * math.sqrt(2.7 / (5 * (1 + 12 / 60) * (1 - 0.4 * math.cos(math.radians(80)))))
    row = rated(**CROWN | {"length": 60})
    assert row["checks"]["crown"]["demand"] == pytest.approx(scaled)
    assert row["fos"] == pytest.approx(3.58 * 4**0.44 / scaled)
    assert row["p_failure"] == pytest.approx(1 / (1 + 441 * math.exp(-1.7 * scaled / 4**0.44)))
    assert (row["method"], row["risk"], row["state"]) == ("carter", "critical", "failed")
    assert rated(**CROWN | {"width": 40, "q": 40})["risk"] == "low"


@pytest.mark.parametrize("lack", [{"dip": 30}, {"q": None}])
def test_a_crown_that_cannot_be_checked_is_not_low(lack):
    thin, thick = (rated(**CROWN | lack | {"width": width}) for width in (5, 30))
    assert (thin["risk"], thick["risk"], thin["checks"]) == ("high", "moderate", {})


def test_a_steep_pillar_just_under_the_surface_is_a_crown_though_it_is_called_a_sill():
    steep = {
        "shape": "rib",
        "width": 3,
        "height": 20,
        "room_width": 30,
        "depth": 3,
        "dip": 90,
        "gsi": 40,
    }
    assert rated(**steep, stress=None)["p_failure"] > 0.99
    assert rated(**steep, stress=None, kind="sill")["p_failure"] > 0.99
    assert rated(**steep | {"depth": 50}, stress=None, kind="sill")["checks"] == {}


def test_a_crown_is_no_thicker_than_its_cover_and_no_better_than_its_poorest_rating():
    sound = CROWN | {"width": 25, "q": 60}
    assert rated(**sound)["risk"] == "low"
    assert rated(**sound, least_cover=2)["fos"] == rated(**sound | {"width": 2})["fos"]
    assert rated(**sound, rmr=20)["risk"] == "critical"
    assert rated(**sound, depth=3)["risk"] == "moderate"


def test_more_rock_cover_than_depth_is_a_fault():
    table = pd.DataFrame([SOUND | {"Overburden": 20, "Rock cover": 150}])
    assert "more than its depth of 20 m" in pillarwise.assess(table).not_assessed["reason"][0]


def test_the_sites_formula_by_domain():
    terms = {"k_ucs": 1 / 3, "width_exponent": 0.5, "height_exponent": 0.75, "UG2": {"k": 35}}
    table = pd.DataFrame([SOUND | {"domain": name} for name in ("Merensky", "ug2")])
    pillars = by_id(pillarwise.assess(table, {"formula": "site", "site_formula": terms}))
    assert pillars["strength"].tolist() == pytest.approx([50, 35])
    assert pillars["strength_site"].tolist() == pytest.approx([50, 35])
    alone = {"site_formula": {"UG2": {"k": 35, "width_exponent": 0.5, "height_exponent": 0.75}}}
    assert by_id(pillarwise.assess(table, alone))["method"].tolist() == ["lunder_pakalnis", "site"]


def test_a_scenario_weakens_a_formula_that_has_no_ucs():
    site = {
        "site_formula": {"k": 30, "width_exponent": 0.5, "height_exponent": 0.75},
        "scenario": {"years": [1], "flooding_loss": 0.25},
    }
    today, then = pillarwise.assess(pd.DataFrame([SOUND]), site).tables["ageing"]["fos"]
    assert then == pytest.approx(0.75 * today)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ({"formula": "site"}, r"under a line that reads \[site_formula\]"),
        ({"site_formula": {"k": 7, "k_ucs": 0.3}}, "one of k"),
        ({"site_formula": {"k": 7, "width_exponent": 0.5}}, "give height_exponent"),
        (
            {"site_formula": {"Merenski": {"k": 7, "width_exponent": 0.5, "height_exponent": 0.7}}},
            "did you mean merensky",
        ),
    ],
)
def test_a_formula_that_is_incomplete_or_misplaced_is_refused(site, message):
    with pytest.raises(pillarwise.InputError, match=message):
        pillarwise.assess(pd.DataFrame([SOUND | {"domain": "Merensky"}]), site)


def test_a_register_with_checks_reads_back_the_same(tmp_path):
    rows = [ROOMS | BED | {"room_width": 14}, CROWN, {"floor_thickness": 2, "floor_cohesion": 3}]
    table = pd.DataFrame([SOUND | row for row in rows])
    first = by_id(pillarwise.assess(table, out=tmp_path, pages=3))
    again = by_id(pillarwise.assess(tmp_path / "register.csv"))
    assert set(first["risk"]) <= set(RISKS[1:])
    assert np.allclose(again["p_failure"], first["p_failure"])
