"""`remediate` on made-up mines. Each plan is held to what `assess` gives for its treated.csv."""

import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import EXAMPLES, SOUND, by_id, panel

import pillarwise
from pillarwise.assessment.evaluation import evaluate
from pillarwise.decisions.remediation import Planner
from pillarwise.decisions.remediation.risk import Stakes, risk_of
from pillarwise.files.settings.sites import read_site
from pillarwise.workflows.inputs import Inputs
from pillarwise.workflows.reading import read_mine

TARGET = {"target_p_failure": 0.01}


def with_weak(table, **ucs):
    """`a3_3=9` gives pillar 3-3 that UCS."""
    named = {name[1:].replace("_", "-"): value for name, value in ucs.items()}
    return table.assign(ucs=table["id"].map(named).fillna(table["ucs"]))


def confirmed(plan, out, *arguments, **options):
    register = pillarwise.assess(*(arguments or [out / "treated.csv"]), **options)
    treated = register.pillars.set_index("id")["p_failure"][plan.steps["id"]]
    assert treated.tolist() == pytest.approx(plan.steps["p_failure"].tolist(), rel=1e-6)
    assert register.counts == {risk: plan.after[risk] for risk in register.counts}
    return register


def test_only_the_pillar_that_starts_a_cascade_is_treated(tmp_path):
    table = with_weak(panel(9, 9, ucs=20.0), a4_4=9.5, a4_5=10.5, a4_3=10.5, a5_4=10.5, a3_4=10.5)
    plan = pillarwise.remediate(table, target_p_failure=0.05, out=tmp_path)
    assert plan.before["critical"] == 81
    assert (len(plan.steps), plan.reached, plan.after["critical"]) == (5, True, 0)
    assert plan.steps["remote"].all()
    assert confirmed(plan, tmp_path).pillars["p_failure"].max() <= 0.05
    assert plan.curve["risk"].is_monotonic_decreasing
    assert plan.curve["cost"].iloc[-1] == pytest.approx(plan.volume) == plan.cost


def test_a_ring_is_strengthened_round_a_pillar_that_cannot_be_saved(tmp_path):
    table = with_weak(panel(ucs=22.0), a3_3=2)
    plan = pillarwise.remediate(table, **TARGET, out=tmp_path)
    assert set(plan.steps["id"]) == {"2-3", "4-3", "3-2", "3-4"}
    assert (plan.reached, plan.fenced["id"].tolist()) == (False, ["3-3"])
    assert "cannot be reached" in plan.finding
    assert "Fence off 3-3" in plan.finding
    assert confirmed(plan, tmp_path).pillars["p_failure"][1] <= 0.01


def test_a_sound_mine_needs_nothing_and_a_hopeless_one_gets_nothing():
    sound, hopeless = (pillarwise.remediate(panel(4, 4, ucs=ucs), **TARGET) for ucs in (60, 2))
    assert (len(sound.steps), sound.reached, len(sound.fenced)) == (0, True, 0)
    assert (len(hopeless.steps), hopeless.reached, len(hopeless.fenced)) == (0, False, 16)


def test_the_volume_of_one_pillars_fill_is_that_of_its_slices():
    """Shapely adds up level slices of the rooms within the fill's reach."""
    table = with_weak(panel(ucs=40.0), a3_3=14)
    ((height, volume),) = (
        pillarwise.remediate(table, **TARGET).steps[["fill_height", "volume"]].to_numpy()
    )
    rock = shapely.union_all(
        shapely.box(table["x"] - 3, table["y"] - 3, table["x"] + 3, table["y"] + 3)
    )
    reaches = 8 + (np.arange(50) + 0.5) / 50 * height / math.tan(math.radians(35))
    slices = shapely.area(
        shapely.difference(shapely.buffer(shapely.box(39, 39, 45, 45), reaches), rock)
    )
    assert volume == pytest.approx(slices.mean() * height, rel=0.02)


def test_a_lone_pillar_has_its_ring_of_rooms_and_eight_toes_or_else_walls():
    table = pd.DataFrame([SOUND | {"room_width": 5, "stress": 58}])
    (step,) = pillarwise.remediate(table, **TARGET).steps.to_dict("records")
    height, ring = step["fill_height"], 18**2 - 8**2
    assert step["volume"] == pytest.approx(
        ring * height + 40 * height**2 / 2 / math.tan(math.radians(35)), rel=0.01
    )
    site = {"remediation": {"cemented_cost": 100, "wall_cost": 20}}
    (walled,) = pillarwise.remediate(table, site, **TARGET).steps.to_dict("records")
    assert walled["volume"] == pytest.approx(ring * height)
    assert walled["cost"] == pytest.approx(100 * walled["volume"] + 20 * walled["wall_area"])
    assert walled["wall_area"] == pytest.approx(40 * height, rel=0.01)


def test_neighbours_share_their_fill():
    apart, together = (
        pillarwise.remediate(with_weak(panel(9, 5, ucs=40.0), a2_2=14, **other), **TARGET)
        for other in ({"a6_2": 14}, {"a3_2": 14})
    )
    assert together.volume < 0.85 * apart.volume
    assert (together.steps["volume"] > 0).all()


def test_unit_costs_choose_the_measure():
    table = with_weak(panel(3, 3, ucs=40.0), a1_1=18.5)
    prices = {"cemented_cost": 50, "confinement_cost": 5}
    (step,) = pillarwise.remediate(table, {"remediation": prices}, **TARGET).steps.to_dict(
        "records"
    )
    assert (step["measure"], step["volume"], step["cost"]) == (
        "confinement",
        0,
        pytest.approx(24 * 4 * 5),
    )
    dear = pillarwise.remediate(
        table, {"remediation": prices | {"confinement_cost": 5000}}, **TARGET
    )
    assert dear.steps["measure"].tolist() == ["cemented fill"]
    assert dear.cost == pytest.approx(50 * dear.volume)


def test_a_budget_goes_first_where_most_is_at_stake_and_is_kept():
    table = with_weak(panel(9, 3, ucs=60.0), a1_1=13, a7_1=13.5)
    table["consequence"] = np.where(table["id"] == "7-1", 20, 1)
    plan = pillarwise.remediate(table, budget=700)
    assert (plan.steps["id"].tolist(), plan.reached) == (["7-1"], None)
    assert 0 < plan.cost <= 700
    assert plan.to_dict() == pillarwise.remediate(table, budget=700).to_dict()
    both = pillarwise.remediate(table, budget=700, **TARGET)
    assert "cannot be reached within the budget" in both.finding
    assert pillarwise.remediate(table, budget=1).steps.empty


def test_a_budget_buys_within_5_per_cent_of_the_best_by_enumeration():
    table = pd.DataFrame([SOUND | {"room_width": 5 + i, "stress": 60 + 9 * i} for i in range(3)])
    today = evaluate(
        read_mine(Inputs(table, read_site({"remediation": {"cemented_cost": 1}}))).mine
    )
    planner = Planner.of(today, Stakes(np.array([3.0, 1, 1]), np.zeros(3)))
    choices = np.array(list(itertools.product(range(len(planner.costs.fills)), repeat=3)))
    costs = np.array([planner.costs.total(choice) for choice in choices])
    one_by_one = [
        planner.confirmed(np.full(3, k)).ratings.p_failure for k in range(len(planner.costs.fills))
    ]
    risks = (np.array(one_by_one)[choices, [0, 1, 2]] * [3, 1, 1]).sum(axis=1)
    for budget in (600, 1500, 3000):
        assert (
            risk_of(planner.within(budget).after, planner.stakes)
            <= 1.05 * risks[costs <= budget].min()
        )


def test_loose_fill_goes_under_a_house_where_the_pillars_cannot_be_saved():
    house = pd.DataFrame({"id": ["house"], "x": [0], "y": [0]})
    plan = pillarwise.remediate(panel(8, 3, ucs=3), **TARGET, assets=house)
    assert set(plan.steps["measure"]) == {"loose fill"}
    assert "0-0" in set(plan.steps["id"])
    assert "7-2" not in set(plan.steps["id"])
    assert plan.after["risk"] < plan.before["risk"]
    assert plan.assets["id"].tolist() == ["house"]


def test_what_fill_cannot_mend_is_named_with_its_cause():
    rows = [
        {"id": "roof", "room_width": 20, "roof_bed": 0.5, "roof_modulus": 3000, "roof_ucs": 40},
        {"id": "seen", "observed": "unstable"},
        {"id": "down", "observed": "failed"},
        {"id": "band", "weak_band": "yes", "stress": 40},
        {"id": "bad", "ucs": "n/k"},
    ]
    plan = pillarwise.remediate(pd.DataFrame([SOUND | row for row in rows]), **TARGET)
    why = plan.fenced.set_index("id")["why"]
    assert plan.steps["id"].tolist() == ["seen"]
    for name, word in {
        "roof": "roof",
        "seen": "inspection",
        "down": "failed",
        "band": "No measure",
        "bad": "assessed",
    }.items():
        assert word in why[name]


def test_the_treated_table_keeps_every_row_and_the_calibration(tmp_path, saved):
    table = with_weak(panel(6, 5, ucs=30.0), a1_1=16, a4_3=17).astype({"ucs": object})
    table["observed"] = np.where(table["id"].isin(["1-1", "4-3", "1-3", "4-1"]), "unstable", "")
    table["notes"] = np.where(table["id"] == "0-0", "=spalling seen", "")
    table["status"] = np.where(table["id"] == "5-4", "extracted", "")
    table.loc[table["id"] == "0-4", "ucs"] = "12..5"
    feet = table.assign(width=table["width"] / 0.3048).to_csv(sep=";", decimal=",", index=False)
    site = {"columns": {"width": "width (ft)"}, "decimal": ",", "defaults": {"ucs": 200}}
    source = saved(feet.replace(".0;", ";"))
    plan = pillarwise.remediate(source, site, **TARGET, out=tmp_path / "out")
    before, after = (
        pillarwise.assess(source, site),
        confirmed(plan, None, tmp_path / "out/treated.csv", site),
    )
    assert len(plan.steps)
    assert (after.not_assessed["id"].tolist(), after.removed["id"].tolist()) == (["0-4"], ["5-4"])
    assert "damage_noted" in after.pillars.set_index("id")["flags"]["0-0"]
    factors = [each.evaluation.calibration.factors.strength.plain for each in (before, after)]
    assert np.allclose(*factors)


@pytest.mark.parametrize("plan_file", ["made-up-plan.geojson", "made-up-plan.dxf"])
def test_a_drawn_plan_is_confirmed_with_the_treated_table_as_its_properties(
    cli, tmp_path, plan_file
):
    drawn = EXAMPLES / plan_file
    properties = EXAMPLES / "made-up-plan.csv" if drawn.suffix == ".dxf" else None
    plan = pillarwise.remediate(drawn, target_p_failure=0.05, properties=properties, out=tmp_path)
    confirmed(plan, tmp_path, drawn, properties=tmp_path / "treated.csv")
    features = json.loads((tmp_path / "remediation.geojson").read_text())["features"]
    assert [
        f["properties"]["id"] for f in features if f["properties"]["role"] == "treat"
    ] == plan.steps["id"].tolist()
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("Sign-off", "angle of repose", "Risk as the work is done"))


def test_fill_that_is_there_is_never_lowered_and_costs_nothing_again():
    bare = pd.DataFrame([SOUND | {"room_width": 5, "stress": 62}])
    first, topped = (
        pillarwise.remediate(t, **TARGET).steps
        for t in (bare, bare.assign(fill_height=1, fill_ucs=5))
    )
    assert topped["fill_height"][0] == first["fill_height"][0]
    assert topped["volume"][0] < first["volume"][0] - 260
    assert by_id(pillarwise.assess(bare))["p_failure"].iloc[0] > 0.01


def test_the_command_needs_a_goal_and_prints_its_steps(cli, saved):
    source = saved(with_weak(panel(3, 3, ucs=40.0), a1_1=14).to_csv(index=False))
    assert "--target-p-failure" in cli("remediate", source).stderr
    result = cli("remediate", source, "--target-p-failure", 0.01, "--json")
    assert {"id": "1-1", "measure": "cemented fill"}.items() <= result.json["steps"][0].items()
    assert "Treat 1 pillar" in cli("remediate", source, "--budget", 2000).stdout


def test_work_across_a_crossing_from_an_unstable_pillar_is_remote_and_has_no_bolts():
    table = with_weak(panel(ucs=40.0), a2_2=15, a4_2=15, a6_6=15)
    table["observed"] = np.where(table["id"] == "3-3", "unstable", "")
    site = {"remediation": {"cemented_cost": 60, "confinement_cost": 1}}
    steps = pillarwise.remediate(table, site, **TARGET).steps.set_index("id")
    assert steps["remote"][["2-2", "4-2", "6-6"]].tolist() == [True, True, False]
    assert set(steps["measure"][["2-2", "4-2"]]) == {"cemented fill"}
    assert "confinement" in steps["measure"]["6-6"]


def test_loose_fill_that_is_there_saves_no_cemented_fill():
    bare = pd.DataFrame([SOUND | {"room_width": 5, "stress": 62}])
    site = {"remediation": {"cemented_cost": 60}}
    first, second = (
        pillarwise.remediate(table, site, **TARGET).steps
        for table in (bare, bare.assign(fill_height=1, fill_ucs=0))
    )
    assert second["replaces_fill"][0]
    assert second["volume"][0] == pytest.approx(first["volume"][0])
    assert second["cost"][0] == pytest.approx(60 * second["volume"][0])


def test_the_drawings_of_an_earlier_plan_do_not_outlast_it(tmp_path):
    table = with_weak(panel(3, 3, ucs=40.0), a1_1=14)
    drawings = {"remediation.geojson", "remediation.dxf"}
    pillarwise.remediate(table, **TARGET, out=tmp_path)
    assert drawings < {path.name for path in tmp_path.iterdir()}
    pillarwise.remediate(table.drop(columns=["x", "y"]), **TARGET, out=tmp_path)
    assert drawings.isdisjoint(path.name for path in tmp_path.iterdir())
