"""One mine, one answer: on random made-up plans, each what-if is held to a fresh assessment of the
edited input. Risk is monotone on the same plans."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import by_id, panel

import pillarwise
from pillarwise.assessment.site import RISKS
from pillarwise.decisions.sliders import Sliders, slid

SEEDS = range(12)
PITCH = 14.0


@dataclass(frozen=True)
class MadeUp:
    """A table with x and y; or, with a `drawing`, the properties of a plan."""

    table: pd.DataFrame
    site: dict
    drawing: object = None

    def assessed(self, **options):
        options = {"cascades": False} | options
        if self.drawing is None:
            return pillarwise.assess(self.table, self.site, **options)
        return pillarwise.assess(self.drawing, self.site, properties=self.table, **options)

    def typed(self, rows=slice(None), loss=0.0, gain=0.0, **factors):
        """The input, edited by hand. Width is lost at fixed centres."""
        table = self.table.copy()
        area = table["width"] * table["length"]
        table.loc[rows, ["width", "length"]] -= loss
        table.loc[rows, "height"] += gain
        if "room_width" in table:
            table.loc[rows, "room_width"] += loss
        table["stress"] *= area / (table["width"] * table["length"])
        for name, factor in factors.items():
            table.loc[rows, name] *= factor
        return replace(self, table=table)

    def deleted(self, names):
        kept = replace(self, table=self.table.drop(names))
        if self.drawing is None:
            return kept
        plan = json.loads(self.drawing.read_text())
        plan["features"] = [f for f in plan["features"] if f["properties"].get("id") not in names]
        self.drawing.with_name("deleted.geojson").write_text(json.dumps(plan))
        return replace(kept, drawing=self.drawing.with_name("deleted.geojson"))


def made_up(seed, folder, given_stress=True):
    """Six by six uneven pillars, at a FoS of about 1.3 to 3. One has failed, and one is very weak."""
    random = np.random.default_rng(seed)
    table = panel(6, 6).set_index("id").drop(columns="room_width")
    count, depth = len(table), random.choice([30, 90, 300])
    table[["x", "y"]] += random.uniform(-0.6, 0.6, (count, 2))
    table["width"] = random.uniform(5.5, 8, count).round(2)
    table["length"] = table["width"] + random.choice([0, 1.5], count)
    table["height"] = random.uniform(3, 5, count) * random.choice([0.5, 1, 1.7])
    table["depth"] = depth * random.uniform(0.95, 1.05, count)
    table["density"] = 2700.0
    table["ucs"] = depth * random.uniform(0.5, 0.75) * random.uniform(0.85, 1.15, count)
    table["gsi"] = random.choice([np.nan, 58, 70]) + random.uniform(-4, 4, count)
    table["stress"] = 0.11 * table["depth"] if given_stress and seed % 5 == 4 else np.nan
    table["observed"] = np.where(table.index == "4-1", random.choice(["", "failed"]), "")
    table.loc["1-4", "ucs"] *= random.choice([0.3, 1])
    site = {"plan": {"credit_arching": seed % 4 == 3, "cell": 1.0}}
    if seed % 3 == 0:
        return MadeUp(table.assign(room_width=PITCH - table["length"]), site)
    if seed % 3 == 1:
        return MadeUp(table, site)
    half = table[["width", "length"]].to_numpy() / 2
    shapes = shapely.box(
        *(table[["x", "y"]].to_numpy() - half).T, *(table[["x", "y"]].to_numpy() + half).T
    )
    roles = [{"role": "boundary"}, *({"id": name} for name in table.index)]
    features = [
        {
            "properties": role,
            "geometry": shapely.affinity.rotate(shape, 20, (0, 0)).__geo_interface__,
        }
        for role, shape in zip(roles, [shapely.box(-10, -10, 80, 80), *shapes], strict=True)
    ]
    (folder / "plan.geojson").write_text(json.dumps({"features": features}))
    return MadeUp(table.drop(columns=["x", "y"]), site, folder / "plan.geojson")


@pytest.mark.parametrize("seed", SEEDS)
def test_removed_deleted_and_failed_are_the_same_missing_rock(seed, tmp_path):
    mine, names = made_up(seed, tmp_path, given_stress=False), ["2-2", "2-3"][: 1 + seed % 2]
    mine = replace(mine, table=mine.table.assign(observed=""))
    seen = mine.table.assign(
        observed=np.where(mine.table.index.isin(names), "failed", ""),
        residual_stress=np.where(mine.table.index.isin(names), 0, np.nan),
    )
    removed, deleted = by_id(mine.assessed(without=names)), by_id(mine.deleted(names).assessed())
    failed = by_id(replace(mine, table=seen).assessed()).drop(names)
    assert removed["fos"].to_numpy() == pytest.approx(failed["fos"].to_numpy(), rel=1e-3)
    assert removed["fos"].to_numpy() == pytest.approx(deleted["fos"].to_numpy(), rel=0.02)
    assert removed["cascade_step"].equals(deleted["cascade_step"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_scenario_is_the_assessment_of_the_aged_mine(seed, tmp_path):
    mine = made_up(seed, tmp_path)
    scenario = {"years": [20], "scaling_rate": 0.01, "flooding_loss": 0.1, "bench_height": 0.5}
    register = replace(mine, site=mine.site | {"scenario": [scenario]}).assessed()
    ageing = register.tables["ageing"].set_index(["year", "id"]).sort_index()
    aged = mine.typed(loss=0.4, gain=0.5, ucs=0.9).assessed()
    for year, fresh in [(0, by_id(register)), (20, by_id(aged))]:
        for name, tolerance in [("fos", 1e-3), ("p_failure", 0.02)]:
            assert ageing.loc[year, name].to_numpy() == pytest.approx(
                fresh[name].to_numpy(), rel=tolerance
            )
        assert ageing.loc[year, "risk"].tolist() == fresh["risk"].tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slider_is_the_assessment_of_the_edited_pillar(seed, tmp_path):
    mine, random = made_up(seed, tmp_path), np.random.default_rng(seed)
    register = mine.assessed()
    today = register.evaluation
    tolerance = (
        0.025 if mine.site["plan"]["credit_arching"] else 0.015
    )  # the grid's own error counts
    for name in ("1-4", "3-1", random.choice(mine.table.index)):
        row, old = register.position_of(name), mine.table.loc[name]
        loss = random.uniform(0 if mine.drawing else -1.5, 2.5)
        gain, ucs, load = (
            random.uniform(-0.3, 2),
            random.uniform(0.6, 1.5),
            random.uniform(0.7, 1.4),
        )
        changes = {"width": old["width"] - loss, "height": old["height"] + gain}
        changes |= {"ucs": old["ucs"] * ucs, "load": load}
        typed = mine.typed(name, loss, gain, ucs=ucs, density=load, stress=load)
        fresh = by_id(typed.assessed()).loc[name]
        exact = today.what_if(slid(today.mine, row, changes)).ratings
        assert (exact.fos[row], exact.risks[row]) == (
            pytest.approx(fresh["fos"], rel=1e-3),
            fresh["risk"],
        )
        quick = Sliders(today, row).at(changes).ratings
        assert quick.fos[0] == pytest.approx(fresh["fos"], rel=tolerance)
        assert Sliders(today, row).at({"load": 1}).ratings.fos[0] == pytest.approx(
            today.ratings.fos[row]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_more_load_or_less_pillar_never_gives_a_better_risk_anywhere(seed, tmp_path):
    mine, random = made_up(seed, tmp_path), np.random.default_rng(seed)
    before = by_id(mine.assessed())["risk"].map(RISKS.index)
    some = random.choice(mine.table.index, 6, replace=False)
    worse = [
        mine.typed(some, loss=1.0).assessed(),
        mine.typed(some, ucs=0.7, gsi=0.8).assessed(),
        mine.typed(density=1.15, stress=1.15).assessed(),
        mine.assessed(without=some[:2].tolist()),
    ]
    for register in worse:
        after = by_id(register)["risk"].map(RISKS.index)
        assert (after >= before[after.index]).all()
    assert any((by_id(r)["risk"].map(RISKS.index) > 0).any() for r in worse)


@pytest.mark.parametrize("arching", [False, True])
def test_a_pillar_that_fails_today_is_the_same_missing_rock_too(arching):
    table, site = panel(ucs=60), {"plan": {"credit_arching": arching}}
    weak = table["id"].isin(["2-2", "2-3", "3-3"])
    failing = by_id(
        pillarwise.assess(table.assign(ucs=np.where(weak, 3, 60)), site, cascades=False)
    )
    deleted = by_id(pillarwise.assess(table[~weak], site, cascades=False))
    assert failing["fos"][deleted.index].to_numpy() == pytest.approx(
        deleted["fos"].to_numpy(), rel=0.01
    )


def test_the_calibration_is_held_in_a_what_if():
    seen = ["failed"] * 6 + [""]
    table = pd.DataFrame({"width": 8, "height": 4, "ucs": 150, "stress": 40, "observed": seen})
    today = pillarwise.assess(table).evaluation
    factor = today.ratings.strengths.calibration[6]
    typed = pd.DataFrame([{"width": 7, "height": 4, "ucs": 150, "stress": 40 * 64 / 49}])
    expected = factor * pillarwise.assess(typed).pillars["fos"][0]
    assert factor < 0.5
    assert Sliders(today, 6).at({"width": 7}).ratings.fos[0] == pytest.approx(expected)
    assert today.what_if(slid(today.mine, 0, {"width": 7})).ratings.fos[0] == pytest.approx(
        expected
    )


def test_a_drawn_pillar_that_has_spalled_keeps_its_ground(tmp_path):
    """Statics: the same weight rests on less rock."""
    mine = made_up(2, tmp_path)
    mine = replace(mine, table=mine.table.assign(ucs=300.0, observed=""))
    before, after = (by_id(m.assessed()).loc["3-3"] for m in (mine, mine.typed("3-3", loss=2.0)))
    assert after["area"] == pytest.approx((before["width"] - 2) * (before["length"] - 2))
    weights = [row["tributary_stress"] * row["area"] for row in (before, after)]
    assert weights[1] == pytest.approx(weights[0])


def test_a_removal_says_what_becomes_of_the_others():
    assert (
        "no other pillar fails or rises" in pillarwise.assess(panel(ucs=99), without="3-3").finding
    )
    register = pillarwise.assess(panel(ucs=13), without="3-3", cascades=False)
    effects = register.tables["what_if"]
    assert f"Without 3-3, {effects['fails'].sum()} other pillars fail" in register.findings[0]
    failing = by_id(register).loc[effects.query("fails")["id"]]
    assert len(failing) > 3
    assert (failing["stress"] > failing["strength"]).all()


def test_a_mine_cannot_be_changed():
    mine = pillarwise.assess(panel(2, 2), cascades=False).evaluation.mine
    with pytest.raises(ValueError, match="read-only"):
        mine.pillars.numbers["ucs"][0] = 1
    with pytest.raises(TypeError):
        mine.pillars.numbers["load_factor"] = np.ones(4)
