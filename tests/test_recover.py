"""`recover`, held to `assess` and to plain geometry. Every mine here is made up."""

import json
from functools import cache
from itertools import combinations

import ezdxf
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import SOUND, panel

import pillarwise
from pillarwise import InputError
from pillarwise.decisions.recovery import audit

COARSE = {"plan": {"cell": 2.0}}
"""A site whose full evaluations are quick."""
ROOF = {"roof_bed": 0.6, "roof_modulus": 4000.0, "roof_ucs": 60.0}


def uneven(columns, rows, seed):
    table = panel(columns, rows).drop(columns="room_width")
    x, y, width = np.random.default_rng(seed).uniform(-1, 1, (3, len(table)))
    return table.assign(x=table["x"] + x, y=table["y"] + y, width=6.5 + width)


def assessed(table, without=(), site=COARSE):
    register = pillarwise.assess(table, site, without=list(without), cascades=False)
    return register.pillars.set_index("id")


def taken(table, **choices):
    return pillarwise.recover(table, COARSE, **choices).steps["id"].tolist()


def outlines(table):
    half = table["width"] / 2
    boxes = shapely.box(table["x"] - half, table["y"] - half, table["x"] + half, table["y"] + half)
    return dict(zip(table["id"], boxes, strict=True))


@pytest.fixture(scope="module")
def large():
    """With too many steps for all to be evaluated in full."""
    table = uneven(8, 7, 1).assign(**ROOF | {"roof_bed": 3.0, "roof_ucs": 150.0})
    return table, pillarwise.recover(table, COARSE, min_fos=1.5, access=(-7, -7))


def test_every_prefix_is_as_assess_finds_it(large):
    table, result = large
    steps, met = result.steps, assessed(table).query("fos >= 1.5").index
    assert len(steps) > audit.FEW_STEPS
    assert steps["in_full"].iloc[-1]
    assert not steps["in_full"].all()
    for step in steps.iloc[::2].itertuples():
        after = assessed(table, steps["id"][: step.step])
        worst = after["fos"][after.index.isin(met)].min()
        assert worst >= 1.5
        assert step.worst_fos == pytest.approx(worst, rel=0.02)
        assert step.span == pytest.approx(after["roof_span"].max(), rel=0.02)
    assert steps["tonnes"][0] == pytest.approx(outlines(table)[steps["id"][0]].area * 4 * 2.7)


def test_each_pillar_can_be_reached_without_passing_one_that_has_gone(large):
    table, result = large
    rock = outlines(table)
    ground = shapely.box(-12, -12, 110, 96).difference(shapely.union_all(list(rock.values())))
    for name in result.steps["id"]:
        (ours,) = [p for p in shapely.get_parts(ground) if p.distance(shapely.Point(-7, -7)) < 1]
        assert ours.distance(rock[name]) < 0.01
        ground = ground.difference(rock[name].buffer(4, join_style="mitre"))
    far = [rock[name].distance(shapely.Point(-7, -7)) for name in result.steps["id"]]
    assert np.corrcoef(far, range(len(far)))[0, 1] < -0.9


def test_it_beats_every_other_pillar_in_every_other_row(large):
    table, result = large
    plain = [name for name in table["id"] if all(int(part) % 2 for part in name.split("-"))]
    assert result.tonnes > sum(outlines(table)[name].area * 4 * 2.7 for name in plain)


def test_it_finds_the_best_of_a_small_plan():
    table = uneven(3, 2, 2)
    today, tonnes = (
        assessed(table)["fos"],
        {n: s.area * 4 * 2.7 for n, s in outlines(table).items()},
    )
    min_fos = 0.75 * today.min()
    sets = [each for size in range(1, 6) for each in combinations(table["id"], size)]
    sets.sort(key=lambda each: -sum(map(tonnes.get, each)))

    @cache
    def attainable(names):
        if not names or assessed(table, names)["fos"].min() < min_fos:
            return not names
        return any(map(attainable, combinations(names, len(names) - 1)))

    best = next(filter(attainable, sets))
    result = pillarwise.recover(table, COARSE, min_fos=min_fos)
    assert result.tonnes >= 0.95 * sum(map(tonnes.get, best))


def test_the_same_seed_gives_the_same_plan():
    table = panel(3, 3)
    assert taken(table, min_fos=1.5, seed=3) == taken(table, min_fos=1.5, seed=3) != []


def test_weak_pillars_their_neighbours_and_marked_ones_stay():
    table = panel(6, 3, keep="", kind="")
    table.loc[table["id"] == "0-1", "ucs"] = 14.0
    table.loc[table["id"] == "5-0", "keep"] = "yes"
    table.loc[table["id"] == "5-2", "kind"] = "barrier"
    result = pillarwise.recover(table, COARSE, min_fos=1.5)
    names = result.steps["id"].tolist()
    assert names
    assert not {"0-0", "0-1", "0-2", "1-1", "5-0", "5-2"} & set(names)
    assert "0-1 is under the least FoS" in result.finding
    assert assessed(table, names)["stress"]["0-1"] <= 1.005 * assessed(table)["stress"]["0-1"]
    assert len(names) + len(result.staying) == len(table)


def test_no_pillar_is_taken_across_a_crossing_from_a_failed_one():
    table = panel(5, 5, observed="", ucs=150.0)
    table.loc[table["id"] == "1-1", "observed"] = "failed"
    result = pillarwise.recover(table, COARSE, min_fos=1.5)
    reasons = result.staying.set_index("id")["reason"]
    assert set(reasons[["0-0", "0-2", "2-0", "2-2"]]) == {"beside a weak pillar"}
    assert len(result.steps)


def test_a_pillar_whose_notes_speak_of_damage_stays():
    table = panel(4, 3, notes="", ucs=150.0)
    first = taken(table, min_fos=1.5)[0]
    table.loc[table["id"] == first, "notes"] = "big crack"
    staying = pillarwise.recover(table, COARSE, min_fos=1.5).staying
    assert staying.set_index("id")["reason"][first] == "damaged, by its notes"


def test_nobody_passes_failed_pillars():
    table = panel(7, 2, observed="", ucs=60.0)
    table.loc[table["x"] == 42, "observed"] = "failed"
    result = pillarwise.recover(table, COARSE, min_fos=1.5, access="0-0")
    assert {name[0] for name in result.steps["id"]} <= {"0", "1"}
    assert len(result.steps)
    assert result.staying.set_index("id")["reason"]["6-0"] == "out of reach"


def test_grade_is_weighed_and_a_blank_one_stays():
    table = panel(3, 3).assign(**{"Grade (g/t)": [1, 1, 1, 1, 50, 1, 1, 1, None]})
    result = pillarwise.recover(table, COARSE, min_fos=1.5)
    assert "1-1" in result.steps["id"].tolist()
    assert result.staying.set_index("id")["reason"]["2-2"] == "of unknown grade"


@pytest.mark.parametrize(
    "column", [{"Grade": ["A", "B"]}, {"Grade %": [0.4, "tr"]}, {"Keep": ["no", "?!"]}]
)
def test_neither_grade_nor_keep_costs_a_rating(column):
    assert len(pillarwise.assess(pd.DataFrame(SOUND | column)).pillars) == 2


def test_spans_are_limited_by_the_option_the_cover_and_the_roof():
    strong = panel(3, 3, ucs=150.0)
    assert pillarwise.recover(strong, COARSE, min_fos=1.5, max_span=23).steps["span"].max() <= 23
    thin = pillarwise.recover(strong.assign(depth=25.0), COARSE, min_fos=1.5)
    assert 22 <= thin.steps["span"].max() <= 25
    assert "roof is not checked" in thin.finding
    assert "roof_bed" in thin.finding
    roofed = strong.assign(**ROOF | {"roof_bed": 1.2})
    after = assessed(roofed, names := taken(roofed, min_fos=1.5))
    assert names
    assert after["roof_fos"].min() >= 1
    assert after["roof_p_failure"].max() < 0.1


@pytest.mark.parametrize(
    ("limit", "words"), [(10, "already rules out everything"), (15, "span rules out")]
)
def test_a_span_that_rules_out_everything_is_explained(limit, words):
    result = pillarwise.recover(panel(3, 3), COARSE, min_fos=1.5, max_span=limit)
    assert result.steps.empty
    assert words in result.finding
    assert "diagonal" in result.finding


def test_assets_keep_their_pillars_and_their_risk_class():
    table, house = panel(7, 3), pd.DataFrame({"id": ["house"], "x": [-10.0], "y": [14.0]})
    result = pillarwise.recover(table, COARSE, min_fos=1.1, assets=house)
    assert all(int(name[0]) > 1 for name in result.steps["id"])
    before = pillarwise.assess(table, COARSE, assets=house).tables["assets"]["p_affected"][0]
    classes = np.searchsorted([0.01, 0.1, 0.3], [before, result.assets["p_affected"][0]], "right")
    assert classes[0] == classes[1]


@pytest.mark.parametrize(
    ("table", "choices", "words"),
    [
        (panel(2, 2).drop(columns=["x", "y"]), {}, "x and y"),
        (panel(2, 2), {"access": "9-9"}, "neither X,Y nor a pillar"),
        (panel(2, 2), {"access": "500,0"}, "not in the workings"),
        (panel(2, 2), {"min_fos": 0.5}, "min_fos"),
    ],
)
def test_bad_input_is_refused(table, choices, words):
    with pytest.raises(InputError, match=words):
        pillarwise.recover(table, COARSE, **{"min_fos": 1.5} | choices)


def test_the_command_writes_its_files(cli, saved, tmp_path):
    table, out = saved(panel(3, 2).to_csv(index=False)), tmp_path / "out"
    result = cli("recover", table, "--min-fos", 1.5, "--access", "-7,7", "--json", "--out", out)
    names = [step["id"] for step in result.json["steps"]]
    assert result.exit_code == 0
    assert names
    assert json.loads((out / "result.json").read_text()) == result.json
    assert pd.read_csv(out / "steps.csv")["id"].tolist() == names
    features = json.loads((out / "recovery.geojson").read_text())["features"]
    assert [f["properties"]["id"] for f in features if f["properties"]["role"] == "taken"] == names
    drawn = ezdxf.readfile(out / "recovery.dxf").modelspace()
    assert len(drawn.query('LWPOLYLINE[layer=="PILLARS_TAKEN"]')) == len(names)
    assert "Sign-off" in (out / "report.html").read_text("utf-8")


def test_what_is_left_keeps_its_fos_in_a_scenario():
    """Flooding takes 30 % of each strength, so a FoS of 1.8 then is 1.8 / 0.7 today."""
    table, flood = panel(5, 4, ucs=60.0), {"name": "Flood", "years": [10], "flooding_loss": 0.3}
    plan = pillarwise.recover(table, COARSE | {"scenario": [flood]}, min_fos=1.8)
    assert 0 < len(plan.steps) < len(taken(table, min_fos=1.8))
    assert assessed(table, plan.steps["id"])["fos"].min() >= 1.8 / 0.7
    assert "in year 10 of scenario 'Flood'" in plan.finding


def test_nothing_is_taken_where_several_failures_contradict_the_ratings():
    table = panel(8, 5, ucs=120.0)
    table["observed"] = np.where(table["id"].str.startswith("7-"), "failed", "stable")
    plan = pillarwise.recover(table, COARSE, min_fos=1.5)
    assert plan.steps.empty
    assert "The inspections contradict the computed strengths" in plan.finding


def test_unknown_scaling_is_not_taken_for_none():
    scenario = {"name": "Surveys", "years": [50], "surveyed_scaling": True}
    plan = pillarwise.recover(panel(4, 4, ucs=60.0), COARSE | {"scenario": [scenario]}, min_fos=1.5)
    assert plan.steps.empty
    assert "no result for 16 pillars in year 50" in plan.finding


def test_a_chance_of_collapse_says_that_it_knows_nothing_of_an_unrated_pillar():
    table = panel(5, 4, ucs=60.0)
    table.loc[0, "ucs"] = np.nan
    assert "may be far too low" in pillarwise.recover(table, COARSE, min_fos=1.8).finding
    table.loc[10, "ucs"] = 14.0
    assert "may be far too low" in pillarwise.remediate(table, target_p_failure=0.01).finding
