"""Designs of made-up mines. Each answer is held to `assess`, given a table or the written plan."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import by_id, rated

import pillarwise
from pillarwise import InputError, design

ROCK = {"height": 4.0, "depth": 250.0, "ucs": 130.0}
MINE = ROCK | {"room_width": 7.0}
ROOF = {"roof_bed": 0.6, "roof_modulus": 4000, "roof_ucs": 60}
FLOOR = {"floor_thickness": 1.5, "floor_cohesion": 3}
BENCHED = {"scenario": [{"name": "bench", "years": [5], "bench_height": 10}]}
VARIANTS = [{}, {"gsi": 62}, {"q": 2}, {"shape": "rib"}, {"length": 15.0, "ldf": 0.8}]


def assessed(keys, site=None, **changes):
    return rated(site, **keys | changes, stress=None)


def table_of(keys, site=None, **columns):
    return pillarwise.assess(pd.DataFrame(keys | columns), site)


def words(document):
    return " ".join(document.to_dict()["notes"])


@pytest.mark.parametrize("changes", [*VARIANTS, {"ucs_sd": 25, "height": 12, "depth": 60}])
@pytest.mark.parametrize("target", [{"target_fos": 1.6}, {"target_p_failure": 0.01}])
def test_a_design_passes_assess_and_a_centimetre_less_does_not(changes, target):
    keys = MINE | changes
    found = design(**keys, **target, allow_slender=True).facts
    at, under = (assessed(keys, width=found["width"] - less) for less in (0, 0.01))
    for name in ("fos", "p_failure", "extraction", "risk", "flags"):
        assert found[name] == at[name]
    assert (
        at["fos"] >= 1.6 > under["fos"]
        if "target_fos" in target
        else at["p_failure"] <= 0.01 < under["p_failure"]
    )
    assert (found["governed_by"], found["room_width"]) == (*target, 7)


@pytest.mark.parametrize("default", [{"weak_band": "yes"}, {"gsi": 45}, {"ldf": 0.6}, {"dip": 30}])
def test_a_design_heeds_the_sites_defaults(default):
    found = design(target_fos=1.5, site={"defaults": default}, **MINE)
    assert found.width > design(target_fos=1.5, **MINE).width
    assert found.fos == assessed(MINE | default, width=found.width)["fos"]


def test_a_domain_takes_its_own_formula():
    terms = {"k": 60, "width_exponent": 0.5, "height_exponent": 0.75, "East": {"k": 40}}
    site = {"site_formula": terms}
    east = design(target_fos=1.6, site=site, domain="East", **MINE)
    assert east.width > design(target_fos=1.6, site=site, **MINE).width
    assert east.fos == assessed(MINE, site, domain="East", width=east.width)["fos"]


def test_no_pillar_is_slender_unless_that_is_allowed():
    keys = {"height": 18, "room_width": 14, "depth": 70, "ucs": 200}
    found = design(target_fos=1.8, **keys)
    assert (found.width, found.governed_by) == (14.41, "slender")
    assert "slender" not in assessed(keys, width=14.41)["flags"]
    assert "slender" in assessed(keys, width=14.4)["flags"]
    allowed = design(target_fos=1.8, allow_slender=True, **keys)
    assert (allowed.width, "are slender today" in words(allowed)) == (5.71, True)


def test_benching_leaves_no_slender_pillar():
    keys = {"height": 8, "room_width": 14, "depth": 120, "ucs": 120, "target_fos": 1.8}
    found = design(**keys, site=BENCHED)
    assert (found.width, found.governing_scenario, found.governing_year) == (14.41, "bench", 5)
    today = design(**keys, site=BENCHED, no_scenarios=True, allow_slender=True)
    assert (today.width, "scenarios are ignored: bench" in words(today)) == (7.35, True)


def test_the_scenarios_are_those_of_assess():
    decay = {"years": [10, 40], "scaling_rate": "5 mm", "flooding_loss": 0.1, "flooding_year": 20}
    site = {"scenario": [decay, {"years": [5], "surcharge": 1}]}
    found = design(target_fos=1.6, site=site, **MINE)
    ageing = table_of(MINE, site, width=[found.width, found.width - 0.01]).tables["ageing"]
    at, under = (ageing.query("year > 0 and id == @name")["fos"] for name in "12")
    assert found.scenarios["fos"][1:].tolist() == pytest.approx(at.tolist())
    assert at.min() >= 1.6 > under.min()
    assert (found.fos, found.governing_year) == (assessed(MINE, width=found.width)["fos"], 40)


@pytest.mark.parametrize(
    ("scenario", "said", "rows"),
    [({"surveyed_scaling": True}, "does not allow for this scenario", 1),
     ({"surveyed_scaling": True, "bench_height": 1}, "does not allow for its scaling", 2),
     ({"bench_height": 1, "bench_year": 9}, "does not allow for its bench_height", 2)],
)  # fmt: skip
def test_what_a_scenario_cannot_say_of_a_new_pillar_is_said(scenario, said, rows):
    found = design(target_fos=1.6, site={"scenario": [{"years": [5], **scenario}]}, **MINE)
    assert (said in found.warnings[0], len(found.scenarios)) == (True, rows)


def test_wider_pillars_pass_too():
    keys = MINE | {"height": 8.0, "depth": 100.0, "joint_dip": 55}
    found = design(target_fos=1.6, allow_slender=True, **keys)
    wider = table_of(keys, width=found.width * np.linspace(1, 1.3, 40))
    assert wider.pillars["fos"].min() >= 1.6


def test_a_check_passes_under_the_limit_of_moderate():
    found = design(target_fos=1.6, **MINE, **FLOOR)
    at, under = (
        assessed(MINE | FLOOR, width=found.width - less)["checks"]["floor"] for less in (0, 0.01)
    )
    assert at["p_failure"] < 0.01 <= under["p_failure"]
    assert found.governed_by == "floor"


def test_a_roof_that_fails_is_named_with_the_room_that_would_pass():
    found = design(target_fos=1.6, **ROCK, **ROOF)
    at, over = (
        assessed(ROCK | ROOF, width=found.width, room_width=found.room_width + more)["checks"][
            "roof"
        ]
        for more in (0, 0.01)
    )
    assert at["fos"] >= 1
    assert at["p_failure"] < 0.01
    assert over["fos"] < 1 or over["p_failure"] >= 0.01
    assert found.room_governed_by == "roof"
    with pytest.raises(InputError, match=f"roof check.*would pass is {found.room_width:.2f} m"):
        design(target_fos=1.6, room_width=20, **ROCK, **ROOF)


def test_an_unchecked_room_under_thin_cover_is_warned_of_and_never_chosen():
    keys = ROCK | {"least_cover": 10, "target_fos": 1.6}
    assert "roof is not checked" in design(room_width=12, **keys).warnings[0]
    chosen = design(max_span=20, **keys)
    assert (chosen.room_width, chosen.room_governed_by) == (10, "cover")


def test_the_widest_room_for_a_width():
    found = design(target_fos=1.6, width=6, site={"defaults": {"room_width": 5}}, **ROCK)
    at, over = (assessed(ROCK, width=6, room_width=found.room_width + more) for more in (0, 0.01))
    assert found.fos == at["fos"] >= 1.6 > over["fos"]


@pytest.mark.parametrize("changes", [{}, {"length": 8.0}])
def test_no_other_pair_has_more_extraction(changes):
    found = design(target_fos=1.6, max_span=20, **ROCK, **changes)
    widths, rooms = np.meshgrid(
        np.linspace(3.3, changes.get("length", 14), 30), np.arange(2, 20.1, 0.5)
    )
    others = table_of(ROCK | changes, width=widths.ravel(), room_width=rooms.ravel()).pillars
    assert found.fos >= 1.6
    assert found.extraction >= others.query("fos >= 1.6")["extraction"].max() - 0.001


def test_pillars_in_proportion():
    found = design(target_fos=1.6, length_to_width=2.5, **MINE)
    assert found.length == pytest.approx(2.5 * found.width, abs=0.01)
    assert found.fos == assessed(MINE, width=found.width, length=found.length)["fos"] >= 1.6


@pytest.mark.parametrize(
    ("changes", "said"),
    [({"room_width": None}, "something must bound the rooms"), ({"width": 5}, "nothing to solve"),
     ({"room_width": None, "width": 2}, "allow_slender"), ({"max_span": 5}, "more than"),
     ({"length": 9, "length_to_width": 2}, "neither a length"), ({"panel_length": 90}, "needs"),
     ({"panel_width": 10}, "no place for a pillar"), ({"depth": 4000}, "impossible"),
     ({"panel_width": 90, "kind": "sill"}, "kind room"), ({"panel_width": "wide"}, "not a number"),
     ({"panel_width": 3000}, "smaller panel")],
)  # fmt: skip
def test_what_cannot_be_designed_is_refused(changes, said):
    with pytest.raises(InputError, match=said):
        design(target_fos=1.6, **MINE | changes)


@pytest.mark.parametrize(
    ("changes", "site"),
    [({"gsi": 55, **ROOF, "roof_bed": 1.5}, {"defaults": {"joint_friction": 30}}),
     ({"shape": "rib"}, {"plan": {"unit": "ft", "pillar_layers": "P", "boundary_layers": "W"}})],
)  # fmt: skip
def test_assess_reads_the_layout_and_finds_what_the_design_says(changes, site, tmp_path):
    found = design(target_fos=1.6, site=site, out=tmp_path, **MINE | changes)
    for plan, table in [("layout.geojson", None), ("layout.dxf", tmp_path / "layout.csv")]:
        register = pillarwise.assess(tmp_path / plan, site, properties=table, cascades=False)
        pillars = by_id(register)
        assert (len(pillars), register.warnings) == (found.layout["pillars"], [])
        assert pillars["fos"].min() == pytest.approx(found.layout["fos"], rel=1e-3)
        assert pillars["fos"].min() == pytest.approx(found.fos, rel=0.01)
        assert set(pillars["risk"]) == {found.risk}


def test_the_loss_of_a_panel_stops_at_its_barriers(tmp_path):
    site = {"scenario": [{"years": [20], "flooding_loss": 0.1}]}
    keys = MINE | {"panel_width": 60, "panel_length": 90}
    found = design(target_fos=1.6, site=site, out=tmp_path, **keys)
    plan, barrier = tmp_path / "layout.geojson", found.barrier
    table = pd.read_csv(tmp_path / "layout.csv")
    ids = table.groupby("panel")["id"].agg(list)

    def flooded(lost, **more):
        register = pillarwise.assess(plan, site, without=lost, cascades=False, **more)
        fos = register.tables["ageing"].query("year == 20").set_index("id")["fos"]
        return fos[["AB", "BC"]].min(), fos.drop(["AB", "BC"]).min()

    of_barriers, of_pillars = np.min([flooded(ids[name]) for name in "ABC"], axis=0)
    assert of_barriers >= barrier["fos"] - 1e-3 >= 1.599
    assert of_pillars == pytest.approx(barrier["next_panel_fos"], rel=1e-3)
    assert of_pillars >= 1.6 / 1.01
    assert flooded(ids["A"] + ids["B"])[0] >= barrier["fos_both_sides"]
    assert barrier["panel_width"] >= 60

    def at_mid_length(width, ground):
        """The flooded FoS of a typed rib that carries so many metres of open ground."""
        rib = ROCK | {"width": width, "shape": "rib", "extraction": ground / (ground + width)}
        return 0.9 * pillarwise.assess(pd.DataFrame([rib])).pillars["fos"].iloc[0]

    width, lost = barrier["width"], barrier["panel_width"]
    one_side = (lost + MINE["room_width"]) / 2
    assert at_mid_length(width, one_side) >= 1.599 > at_mid_length(0.95 * width, one_side)
    assert at_mid_length(width, lost) == pytest.approx(barrier["fos_both_sides"], rel=1e-3)


def test_pillars_widen_where_the_plan_loads_them_more(tmp_path):
    """Thin cover does that. The grid is coarse, for speed."""
    keys = {"height": 3, "room_width": 8, "depth": 20, "ucs": 15, "target_fos": 1.6}
    site = {"plan": {"cell": 2.5}}
    found = design(**keys, site=site, panel_width=100, panel_length=100, out=tmp_path)
    assert (found.width > design(**keys).width, found.governed_by) == (True, "layout")
    register = pillarwise.assess(tmp_path / "layout.geojson", site, cascades=False)
    assert by_id(register)["fos"].min() >= 1.6


def test_the_command_writes_a_report_to_sign(cli, tmp_path):
    flags = ["design", "--height", "13 ft", "--room-width", 8, "--ucs", 90, "--target-fos", 1.5]
    printed = cli(*flags, "--depth", 200, "--gsi", 70, "--out", tmp_path, "--json").json
    assert printed == json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    assert printed["fos"] >= 1.5
    assert not any(
        "inspection" in text or "to make next" in text for text in printed["assumptions"]
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for part in ('"contour"', "made-up geometry", "Assumptions", "Not checked", "Signature"):
        assert part in page
    sill = cli(*flags, "--depth", 200, "--kind", "sill", "--out", tmp_path)
    assert ("None is drawn" in sill.stdout, list(tmp_path.glob("layout.*"))) == (True, [])
    refused = cli(*flags, "--depth", 3000)
    assert (refused.exit_code, "impossible" in refused.stderr) == (2, True)


def test_a_default_shape_does_not_refuse_the_outlines_of_a_layout(tmp_path):
    site = {"defaults": {"shape": "square"}}
    design(target_fos=1.6, site=site, length_to_width=2, out=tmp_path, **MINE)
    register = pillarwise.assess(tmp_path / "layout.geojson", site, cascades=False)
    assert register.not_assessed.empty
