"""Structure and support in the ratings."""

import math

import numpy as np
import pandas as pd
import pytest
from conftest import by_id, panel, rated
from scipy import stats

import pillarwise
from pillarwise.assessment import structure
from pillarwise.assessment.ratios import Ratios, StructureEffect
from pillarwise.decisions.sliders import Sliders, slid
from pillarwise.progress import Listener, heard_by
from pillarwise.simulation.structure_surrogate import FAMILIES
from pillarwise.studies.surrogate.structure import order

PILLAR = {"width": 8.0, "height": 8.0, "room_width": 10.0, "ucs": 150.0, "depth": 100.0}  # made-up
RIB = PILLAR | {"shape": "rib"}


def row(keys=PILLAR, site=None, **changes):
    return rated(site, **{"stress": None} | keys | changes)


def notices(table):
    heard = Listener()
    heard.notice = (said := []).append
    with heard_by(heard):
        pillarwise.assess(table, cascades=False)
    return said


def test_nioshs_worked_example():
    """From its tables: ldf 1 - 0.56 x 0.63, on Esterhuizen's 33.3 MPa."""
    found = row(width=12, height=15, ucs=120, joint_dip=60, joints_per_pillar=1)
    assert found["ldf"] == pytest.approx(0.647, abs=5e-4)
    assert found["strengths"]["esterhuizen"] == pytest.approx(21.5, abs=0.05)
    assert "joints_unmapped" not in found["flags"]


@pytest.mark.parametrize("dip", [20, 40, 55, 70, 90])
def test_a_joint_counts_once_by_the_lower_view(dip):
    found, mapped = row(joint_dip=dip), row(joints_per_pillar=0)
    assert found["strength"] == pytest.approx(
        mapped["strength"] * min(found["ldf"], found["structure_ratio"])
    )


@pytest.mark.parametrize("rock", [{}, {"ucs": 60}, {"gsi": 45}])
def test_a_pillar_that_slides_has_jaegers_strength_whatever_its_rock(rock):
    found = row(width=5, joint_dip=50, joint_friction=30, joint_cohesion=1, **rock)
    jaeger = 2 / (
        (1 - math.tan(math.radians(30)) / math.tan(math.radians(50))) * math.sin(math.radians(100))
    )
    assert 0.9 * jaeger < found["strength"] <= 1.001 * jaeger
    assert found["risk"] == "critical"


def test_a_joint_just_too_flat_to_slide_is_not_low():
    """Expected: the chance that a friction angle of 32 +- 3 is under a dip of 29 +- 3."""
    near = row(joint_dip=29, joint_friction=32, joint_cohesion=0)
    assert near["fos"] > 2
    assert near["p_failure"] == pytest.approx(stats.norm.cdf(-(0.5**0.5)))
    assert "may slide on its joint" in near["reason"]
    assert (
        row(joint_dip=15, joint_friction=32)["risk"]
        == row(width=24, joint_dip=29, joint_friction=32)["risk"]
        == "low"
    )


def test_few_joints_are_a_mean_and_an_unknown_dip_is_the_worst():
    ratios = [
        row(joint_dip=40, joints_per_pillar=count)["structure_ratio"] for count in (0, 0.2, 1)
    ]
    assert ratios[1] == pytest.approx(0.8 * ratios[0] + 0.2 * ratios[2])
    assert (
        row(joints_per_pillar=1)["fos"]
        <= min(row(joint_dip=dip)["fos"] for dip in (35, 45, 60, 80)) * 1.001
    )


def test_a_measured_band_replaces_the_assumed_one():
    assumed, measured = row(weak_band="yes"), row(weak_band="yes", band_thickness=0.03)
    assert measured["strength"] == row(band_thickness=0.03)["strength"] > 1.3 * assumed["strength"]
    assert (assumed["risk"], measured["risk"]) == ("high", "low")
    assert row(weak_band="no", band_thickness=0.6)["risk"] == "critical"
    assert row(band_friction=14)["strength"] == assumed["strength"]
    assert row(band_thickness=0)["p_failure"] == row()["p_failure"]


def test_a_default_strength_makes_no_band_where_there_is_none():
    site = {"defaults": {"band_friction": 25, "joint_friction": 35}}
    assert row(site=site)["p_failure"] == row()["p_failure"]
    assert (
        row(site=site, band_thickness=0.2)["fos"]
        == row(band_thickness=0.2, band_friction=25)["fos"]
    )


def test_dip_lowers_strength_by_its_shear():
    flat = row()["strength"]
    assert row(dip=25, stress_ratio=1)["strength"] == flat
    assert row(dip=0.1)["strength"] == pytest.approx(flat, rel=0.005)
    assert row(dip=25)["strength"] < row(dip=10)["strength"] < 0.9 * flat


@pytest.mark.parametrize(
    "keys",
    [
        {"dip": 25},
        {"dip": 65, "stress": 10},
        {"dip": 60, "band_thickness": 0.05, "band_friction": 16},
    ],
)
def test_an_unknown_stress_ratio_is_the_worst(keys):
    each = [row(**keys, stress_ratio=ratio)["fos"] for ratio in (0.5, 1, 2)]
    assert row(**keys)["fos"] == pytest.approx(min(each), rel=1e-6)


def test_support_is_credited_at_its_lower_bound():
    fill, bare = {"fill_height": 7, "fill_ucs": 3}, row()["strength"]
    half, whole = row(**fill), row(site={"support_credit": 1}, **fill)
    assert half["strength"] - bare == pytest.approx((whole["strength"] - bare) / 2)
    assert (half["strength"] > 1.02 * bare, half["method"]) == (True, "simulation")
    assert row(fill_height=7)["strength"] == bare
    assert row(weak_band="yes", **fill)["strength"] == row(weak_band="yes")["strength"]


def test_a_ratio_carries_its_model_error():
    found = row(band_thickness=0.1)
    assert found["spread"] == pytest.approx(math.hypot(0.25, 0.2, 0.07))
    assert row(site={"structure_sd": 0.5}, band_thickness=0.1)["p_failure"] > 2 * found["p_failure"]


@pytest.mark.parametrize(
    "feature",
    [
        {"joint_dip": 65, "joint_direction": 0},
        {"band_thickness": 0.15},
        {"dip": 15},
        {"floor_thickness": 1, "floor_cohesion": 1},
        {"fabric_dip": 60, "fabric_direction": 0, "fabric_cohesion": 2},
        {"fill_height": 6, "fill_ucs": 2, "confinement": 0.2},
    ],
)
def test_the_surrogates_are_not_stale(feature):
    """If the simulator has changed, run `pillarwise surrogate build --structure`."""
    table = pd.DataFrame([RIB | feature])
    quick, direct = (
        pillarwise.assess(table, simulate=s).pillars["structure_ratio"][0] for s in (False, True)
    )
    assert quick != direct
    assert quick == pytest.approx(direct, abs=0.08)  # about twice their RMS error


@pytest.mark.parametrize("family", FAMILIES)
def test_the_surrogates_are_monotone(family):
    found = order(family, seed=11)
    assert found["pairs_out_of_order"] < 0.02
    assert found["worst_gain"] < 0.02


def test_combinations_are_simulated_once_each_and_odd_proportions_never():
    both = RIB | {"band_thickness": 0.1, "confinement": 0.2}
    (said,) = notices(pd.DataFrame([both | {"depth": depth} for depth in (50, 100, 150)]))
    assert said.startswith("Simulating 1 case directly: roughly")
    odd = {"width": np.geomspace(1.5, 60, 100), "room_width": np.geomspace(30, 1, 100), "gsi": 55}
    for feature in ({"joint_dip": 70, "dip": 8}, {"band_thickness": 0.1}, {"dip": 50}):
        assert notices(pd.DataFrame(PILLAR | odd | feature)) == []


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"band_thickness": 8}, "does not fit"),
        ({"fill_height": 9}, "above the roof"),
        ({"band_thickness": 0.1, "band_cohesion": 50}, "kPa or MPa"),
        ({"confinement": 150}, "state that unit"),
    ],
)
def test_an_impossible_feature_costs_its_row(cells, message):
    register = pillarwise.assess(pd.DataFrame([PILLAR, PILLAR | cells]))
    assert len(register.pillars) == 1
    assert message in register.not_assessed["reason"][0]


def test_units_in_the_headings(saved):
    headings = "width,height,ucs,stress,Band thickness (mm),Band cohesion (kPa),Band level (%)"
    text = f"{headings}\n8,8,150,15,120,50,50\n"
    typed = row(
        stress=15,
        room_width=None,
        depth=None,
        band_thickness=0.12,
        band_cohesion=0.05,
        band_level=0.5,
    )
    assert pillarwise.assess(saved(text)).pillars["fos"][0] == pytest.approx(typed["fos"])


def test_a_register_is_assessed_again_to_the_same_and_its_ldf_is_no_input(tmp_path):
    table = pd.DataFrame(
        [PILLAR | {"id": "A", "joint_dip": 70}, PILLAR | {"id": "B", "band_thickness": 0.1}]
    )
    first = by_id(pillarwise.assess(table, out=tmp_path, pages=0))
    again = pd.read_csv(tmp_path / "register.csv")
    assert by_id(pillarwise.assess(again))["fos"].tolist() == pytest.approx(
        first["fos"].tolist(), rel=1e-4
    )
    cleared = by_id(pillarwise.assess(again.assign(joint_dip=np.nan)))
    assert cleared["fos"]["A"] == pytest.approx(row()["fos"], rel=1e-4)


def test_a_sliding_pillar_sheds_its_load():
    table = panel(5, 5, ucs=60, height=8.0)
    table["joint_dip"] = np.where(table["id"] == "2-2", 45, np.nan)
    pillars = by_id(pillarwise.assess(table, cascades=False))
    assert pillars["stress"]["2-1"] == pytest.approx(
        1.25 * pillars["tributary_stress"]["2-2"], rel=0.02
    )


def test_design_a_slider_and_a_margin_agree_with_assess():
    keys = {name: value for name, value in PILLAR.items() if name != "width"} | {"joint_dip": 50}
    designed = pillarwise.design(target_fos=1.8, **keys)
    assert (
        row(keys, width=designed.width)["fos"]
        == pytest.approx(designed.fos)
        == pytest.approx(1.8, abs=0.03)
    )
    register = pillarwise.assess(pd.DataFrame([keys | {"width": 10.0}]))
    today, width = register.evaluation, 10 - register.pillars["margin_width"][0]
    quick = Sliders(today, 0).at({"width": width}).ratings.fos[0]
    assert quick == today.what_if(slid(today.mine, 0, {"width": width})).ratings.fos[0]
    assert quick == pytest.approx(1, abs=0.05)


def test_monte_carlo_draws_a_friction_angle():
    """Expected: the share of angles under the dip, since the joint daylights."""
    case = PILLAR | {
        "joint_dip": 33,
        "joint_cohesion": 0,
        "uncertain": {"joint_friction": {"mean": 38, "sd": 5}},
    }
    found = pillarwise.montecarlo(case, samples=4000).summary.set_index("quantity")
    assert found["mean"]["collapse"] == pytest.approx(stats.norm.cdf(-1), abs=0.02)


def test_scatter_in_width_allows_for_a_joint_that_may_daylight():
    """Expected: Monte Carlo, which rates each sample afresh."""
    keys = PILLAR | {"width": 8.6, "depth": 70, "joint_dip": 50, "joint_direction": 0}
    sampled = pillarwise.montecarlo(keys | {"uncertain": {"width": {"sd": 0.7}}}).p_failure
    assert sampled > 2 * row(keys)["p_failure"]
    assert row(keys, width_sd=0.7)["p_failure"] == pytest.approx(sampled, rel=0.5)


SQUAT = PILLAR | {"height": 6.0, "depth": 150.0}


def test_deleting_a_dip_or_a_direction_never_helps():
    random = np.random.default_rng(3)
    count = 400
    table = pd.DataFrame(
        PILLAR
        | {
            "width": random.uniform(5, 24, count),
            "dip": random.choice([0, 8, 20], count),
            "joint_dip": random.uniform(10, 90, count),
            "joint_direction": random.choice([0, 45, 180], count),
            "joint_friction": random.uniform(18, 40, count),
            "joints_per_pillar": 1,
        }
    )
    known, *vaguer = (
        pillarwise.assess(table.drop(columns=blank))
        .pillars.sort_values("row")["p_failure"]
        .to_numpy()
        for blank in ([], ["joint_direction"], ["joint_dip", "joint_direction"])
    )
    for p_failure in vaguer:
        assert (p_failure >= np.minimum(0.7 * known - 1e-4, 0.3)).all()


def test_the_risk_of_sliding_fades_with_width_and_has_no_cliff():
    widths = np.arange(7, 16, 0.05)
    table = pd.DataFrame(
        SQUAT | {"width": widths, "joint_dip": 30, "joint_friction": 30, "depth": 50}
    )
    p_failure = pillarwise.assess(table).pillars.sort_values("row")["p_failure"].to_numpy()
    assert (np.diff(p_failure) <= 1e-9).all()
    assert np.diff(p_failure).min() > -0.02
    assert p_failure[0] > 0.3 > 0.01 > p_failure[-1]


def test_the_share_of_pillars_with_a_sliding_joint_fail():
    found = row(joint_dip=38, joint_friction=20, joints_per_pillar=0.2)
    assert found["p_failure"] == pytest.approx(0.2, rel=0.02)
    assert found["measure_next"] == "joints_per_pillar"


def test_a_band_with_no_thickness_slides_by_its_friction():
    assert row(dip=20, stress_ratio=2, band_friction=8, band_cohesion=0.02)["p_failure"] > 0.9


@pytest.mark.parametrize(
    ("keys", "name", "sd"),
    [
        ({"dip": 15, "stress_ratio": 1, "band_thickness": 0.1}, "stress_ratio", 0.4),
        ({"dip": 12, "depth": 200}, "dip", 5),
    ],
)
def test_scatter_in_dip_and_stress_ratio_reaches_the_shear(keys, name, sd):
    """Expected: Monte Carlo, which rates each sample afresh."""
    sampled = pillarwise.montecarlo(SQUAT | keys | {"uncertain": {name: {"sd": sd}}}).p_failure
    assert sampled > 1.5 * row(SQUAT | keys)["p_failure"]
    assert 0.7 * sampled < row(SQUAT | keys, **{f"{name}_sd": sd})["p_failure"] < 2 * sampled


def test_a_default_of_none_does_not_hide_what_a_row_describes():
    site = {"defaults": {"joints_per_pillar": 0, "band_thickness": 0, "weak_band": "no"}}
    for feature in ({"joint_dip": 40}, {"band_friction": 8}):
        assert row(site=site, **feature)["risk"] == row(**feature)["risk"] != "low"


def test_a_harmless_defect_does_not_explain_failures_away():
    failed = [SQUAT | {"observed": "failed", "fabric_dip": 0}] * 8
    assert pillarwise.assess(pd.DataFrame([*failed, SQUAT])).pillars["risk"].eq("critical").all()


def test_support_never_lowers_a_rating_and_a_second_defect_never_raises_one():
    banded = RIB | {"band_thickness": 0.2}
    assert (
        row(banded, confinement=0.01)["fos"]
        >= row(banded)["fos"]
        >= row(banded, fabric_dip=0)["fos"]
    )


@pytest.mark.parametrize(
    ("heading", "cell", "same_as"),
    [
        ("Clay band (mm)", 150, {"band_thickness": 0.15}),
        ("weak_band_m", 0.15, {"band_thickness": 0.15}),
        ("Clay band", "yes", {"weak_band": "yes"}),
        ("Soft floor (ft)", 2, {"floor_thickness": 0.6096}),
        ("Fault dip", 40, {"joint_dip": 40}),
    ],
)
def test_usual_headings(heading, cell, same_as):
    assert row(**{heading: cell})["fos"] == pytest.approx(row(**same_as)["fos"])


@pytest.mark.parametrize(
    ("heading", "cell", "noted"),
    [
        ("Weak floor", "yes", True),
        ("Weak floor", "no", False),
        ("band_thickness", "?", True),
        ("joint_dip", "?", True),
        ("band_thickness", "-", False),
        ("J1 dip", 55, True),
        ("Joint spacing", 0.6, False),
        ("Notes", "200 mm clay band at roof", True),
        ("Notes", "dry; no clay band", False),
    ],
)
def test_a_defect_that_is_only_spoken_of_is_not_low(heading, cell, noted):
    found = row(**{heading: cell})
    assert ("defect_noted" in found["flags"]) == (found["risk"] != "low") == noted


def test_a_ratio_that_a_surrogate_lowers_carries_its_error():
    def effect(ratios, by_surrogate):
        ratios = np.array(ratios)
        return StructureEffect(
            Ratios(all=ratios, unjointed=ratios, ldf=np.full(2, np.nan)),
            credit=np.ones(2),
            by_surrogate=np.full(2, by_surrogate),
            trouble=np.full(2, "", dtype=object),
        )

    solved = effect([0.6, 0.6], by_surrogate=False)
    other_end = effect([0.5, 0.7], by_surrogate=True)
    lower = structure._lower_of(solved, other_end, np.arange(2), np.array([True, False]))
    assert lower.ratios.all.tolist() == [0.5, 0.6]
    assert lower.by_surrogate.tolist() == [True, False]
