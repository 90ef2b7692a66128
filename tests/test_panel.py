"""Whole-mine loads and cascades, on made-up panels. `verify` has the closed forms."""

import re

import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import by_id, panel
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import pillarwise
from pillarwise.panel.grid import coverage
from pillarwise.panel.ground import Ground
from pillarwise.panel.kernels import POISSON
from pillarwise.panel.plan import inscribed_widths


def assessed(table, site=None, **options):
    return by_id(pillarwise.assess(table, site, **{"cascades": False} | options))


@given(st.lists(st.tuples(st.integers(10, 70), st.integers(10, 70)), min_size=3, max_size=9))
def test_cell_shares_equal_shapelys(points):
    shape = shapely.MultiPoint(np.array(points) / 10).convex_hull.buffer(
        0.5, quad_segs=1
    ) - shapely.box(3, 3, 4.5, 4)
    y, x = np.indices((9, 9)).reshape(2, -1) - 1
    exact = shapely.area(shapely.intersection(shape, shapely.box(x, y, x + 1, y + 1)))
    assert coverage(shapely.get_parts(shape), np.array([-1, -1]), 1, (9, 9)).sum(
        axis=1
    ) == pytest.approx(exact, abs=1e-6)


def test_width_is_the_inscribed_circle():
    """Closed forms for a rectangle, an L and an equilateral triangle."""
    turned = shapely.affinity.rotate(shapely.box(0, 0, 5, 20), 33)
    ell = shapely.box(0, 0, 20, 4) | shapely.box(0, 0, 4, 20)
    wedge = shapely.Polygon([(0, 0), (10, 0), (5, 75**0.5)])
    assert inscribed_widths(np.array([turned, ell, wedge])) == pytest.approx(
        [5, 8 * 2**0.5 / (1 + 2**0.5), 10 / 3**0.5], rel=0.002
    )


@pytest.mark.parametrize("t", [0.5, 1.0, 2.0])
def test_the_surface_kernels_have_the_half_spaces_stiffness_for_each_wave(t):
    """From the elastic half-space in Fourier space, where t is wavenumber times depth."""
    depth, count = 8.0, 301
    k, e, x = t / depth, np.exp(-2 * t), np.arange(count) - count // 2
    ground, found = Ground((count, count), (1, 1), depth), []
    for component in range(3):
        wave = np.zeros(ground.shape, np.float32)
        wave[component] = np.exp(-(((x[:, None] ** 2 + x**2) / 120**2) ** 2)) * (
            np.cos(k * x) + np.sin(k * x)
        )
        found.append(ground.stresses(wave)[:, count // 2, count // 2] * 4 / k)
    expected = [
        1 - e * (1 + 2 * t + 2 * t**2),
        1 - e * (1 - 2 * t + 2 * t**2),
        (1 - POISSON) * (1 - e),
    ]
    assert np.diag(found) == pytest.approx(expected, abs=0.02)
    assert (abs(found[0][1]), found[1][0]) == pytest.approx((2 * t**2 * e, -found[0][1]), abs=0.02)


def test_the_higher_of_tributary_and_whole_mine_load_governs():
    table = panel(depth=300, ucs=200)
    deep, tributary = assessed(table), 2700 * 9.81e-6 * 300 * 196 / 36
    assert deep["tributary_stress"].to_numpy() == pytest.approx(tributary)
    assert (deep["panel_stress"] < 0.9 * tributary).all()
    assert deep["stress"].equals(deep["tributary_stress"])
    arched = assessed(table, {"plan": {"credit_arching": True}})
    assert arched["stress"].to_numpy() == pytest.approx(deep["panel_stress"].to_numpy())
    assert (assessed(table.assign(stress=5.0))["stress"] == 5).all()


def test_rooms_come_from_the_positions_when_they_are_not_given():
    assert assessed(panel().drop(columns="room_width"))["extraction"]["3-3"] == pytest.approx(
        1 - 36 / 196, abs=1e-4
    )


def test_a_failed_pillar_sheds_what_it_cannot_carry():
    """By symmetry, each of the four nearest takes a quarter of that."""
    table, middle = panel(), panel()["id"] == "3-3"
    seen = table.assign(observed=np.where(middle, "failed", ""))
    intact, propped, failed = (
        assessed(table),
        assessed(seen.assign(residual_stress=3.0)),
        assessed(seen),
    )
    load = intact["stress"]["3-2"]
    assert failed["stress"]["3-2"] == pytest.approx(1.25 * load, rel=0.003)
    assert propped["stress"]["3-2"] == pytest.approx(load + (load - 3) / 4, rel=0.003)
    elastic = [case["panel_stress"]["3-2"] for case in (intact, propped, failed)]
    assert elastic[0] < elastic[1] < elastic[2] > 1.05 * elastic[0]
    assert (failed["panel_stress"]["3-3"], propped["panel_stress"]["3-3"]) == (0, 3)


@pytest.mark.parametrize(
    ("height", "site", "kept"),
    [(2.0, {}, 0.0), (1.5, {}, 0.5), (1.2, {}, 1.0), (2.0, {"residual_none_up_to": 1}, 0.5)],
)
def test_a_squat_pillar_keeps_load_when_it_fails(height, site, kept):
    table = panel(height=height, ucs=np.where(panel()["id"] == "3-3", 4.0, 60))
    found = assessed(table, site)
    load, strength = found["stress"]["0-0"], found["strength"]["3-3"]
    assert found["cascade_step"].count() == 1
    assert found["stress"]["3-2"] == pytest.approx(load + (load - kept * strength) / 4, rel=0.003)


def test_a_given_stress_gains_what_is_shed_with_a_depth_or_without():
    table = panel(stress=8.0, ucs=100, observed=np.where(panel()["id"] == "3-3", "failed", ""))
    for rows in (table, table.drop(columns="depth")):
        found = assessed(rows)
        assert found["stress"]["3-2"] == pytest.approx(10, rel=0.003)
        assert found["stress"][["0-0", "3-3"]].tolist() == pytest.approx([8, 8], rel=0.01)


def test_a_row_that_is_left_out_sheds_on_a_given_stress_that_cannot_allow_for_it():
    table = panel(ucs=100, stress=2700 * 9.81e-6 * 40 * 196 / 36)
    deleted, removed = assessed(table[table["id"] != "3-3"]), assessed(table, without=["3-3"])
    assert deleted["stress"]["3-2"] == pytest.approx(removed["stress"]["3-2"], rel=0.01)
    assert (assessed(table[table["id"] != "3-3"].assign(stress=9.0))["stress"] == 9).all()


def test_a_pillar_with_no_position_is_not_low_where_load_is_shed():
    table = panel(ucs=100).set_index("id")
    table.loc["3-2", "x"] = np.nan
    assert assessed(table)["risk"]["3-2"] == "low"
    found = assessed(table, without=["3-3"]).loc["3-2"]
    assert (found["risk"], "not_on_plan" in found["flags"]) == ("moderate", True)


@pytest.mark.parametrize("removed", [True, False])
def test_a_wide_opening_on_a_plan_is_judged_by_its_cover(removed):
    """Nine pillars less leave 50 m open. The plain rooms are 8 m wide, and their crossings 11 m."""
    table = panel(9, 9, ucs=300, depth=17)
    core = table["x"].between(42, 70) & table["y"].between(42, 70)
    found = assessed(table, without=table["id"][core]) if removed else assessed(table[~core])
    assert found["risk"][["2-4", "0-0"]].tolist() == ["high", "low"]
    deeper = table[~core].assign(depth=44)
    assert assessed(deeper)["risk"]["2-4"] == "high"


def test_given_stresses_cascade_as_computed_ones_do():
    table = two_panels(barrier=False)
    computed = assessed(table)
    given = assessed(table.assign(stress=computed["tributary_stress"].min()))
    assert given["cascade_step"].count() == computed["cascade_step"].count() > 50


@pytest.mark.parametrize("angle", [0, 90, 30])
def test_ribs_take_shed_load(angle):
    """Statics: with three ribs gone, the next carries its own width, half a room and half the gap."""
    along = 14.0 * np.arange(9)
    x, y = along * np.cos(np.radians(angle)), along * np.sin(np.radians(angle))
    table = panel(9, 1, shape="rib", ucs=100, x=x, y=y)
    table["observed"] = np.where(table.index.isin([3, 4, 5]), "failed", "")
    stress = assessed(table)["tributary_stress"] / (2700 * 9.81e-6 * 40)
    assert stress[["0-0", "2-0", "6-0"]].tolist() == pytest.approx(
        [14 / 6, 35 / 6, 35 / 6], rel=0.003
    )


def test_a_rib_among_square_pillars_is_on_the_plan():
    table = panel(ucs=100, shape="")
    table = table[(table["x"] != 42) | (table["id"] == "3-3")].set_index("id")
    table.loc["3-3", "shape"] = "rib"
    assert (
        assessed(table, without=["2-3"])["stress"]["3-3"] > 1.02 * assessed(table)["stress"]["3-3"]
    )


def test_each_mine_of_a_table_has_its_own_loads_whatever_the_case_of_its_name():
    upper = panel(5, 5, ucs=100, mine="Fankou")
    upper.loc[0, "mine"] = "fankou"
    upper["observed"] = np.where(upper["id"] == "2-2", "failed", "")
    lower = panel(5, 5, ucs=100, mine="Lower", depth=80.0).assign(id=lambda rows: "L" + rows["id"])
    together = assessed(pd.concat([upper, lower]))
    apart = pd.concat([assessed(upper), assessed(lower)])
    for name in ("stress", "panel_stress"):
        assert together[name].to_numpy() == pytest.approx(apart[name].sort_index().to_numpy())


def two_panels(barrier):
    """Pillars at FoS 1.25, and nine very weak ones in the west."""
    table = panel(15, 7, ucs=13.7, length=6.0)
    table.loc[table["x"].between(28, 56) & table["y"].between(28, 56), "ucs"] = 5
    if barrier:
        wall = table.iloc[:1].assign(id="barrier", x=98, y=42, width=34, length=90)
        table = pd.concat([table[~table["x"].between(84, 112)], wall])
    return table


def test_a_barrier_stops_a_cascade_that_runs_without_it():
    open_, barred = (assessed(two_panels(barrier)) for barrier in (False, True))
    east, west = open_.query("140 <= x <= 170 and 20 < y < 60").index, "1-3"
    assert (open_["state"][east] == "failed").all()
    assert (open_["risk"][east] == "critical").all()
    assert (
        open_["cascade_step"]["3-3"]
        == 1
        < open_["cascade_step"]["6-3"]
        < open_["cascade_step"]["11-3"]
    )
    assert {"cascade", "may_reach_surface"} <= set(open_["flags"]["6-3"])
    assert barred["state"][west] == "failed"
    assert barred["cascade_step"][[*east, "barrier"]].isna().all()


def test_the_key_pillar_is_found_and_agrees_with_taking_it_away():
    table = panel(depth=40, ucs=15.0)
    table.loc[table["id"] == "3-3", ["width", "room_width", "ucs"]] = 10, 4, 40
    table.loc[table["id"].isin(["3-2", "3-4"]), "ucs"] = 12.8
    register = pillarwise.assess(table)
    assert register.tables["cascade"].empty
    followers = by_id(register)["followers"]
    for name in ("3-3", "3-1", "2-2", "0-0"):
        assert followers[name] == assessed(table, without=[name])["cascade_step"].count()
    assert (
        register.tables["key_pillars"]["followers"][0] == followers["3-3"] > followers["0-0"] == 0
    )


def test_collapse_samples_meet_the_closed_forms_for_shared_and_for_independent_errors():
    def chances(shared):
        register = pillarwise.assess(
            panel(5, 5, depth=300, ucs=130), {"plan": {"shared_error": shared}}
        )
        return register.tables["collapse"].set_index("at_least"), register.pillars["fos"][0]

    (alone, fos), (together, _) = chances(0), chances(1)
    single = norm.cdf(-np.log(fos) / 0.25)
    assert together["low"][25] < single < together["high"][25]
    assert alone["low"][1] < 1 - (1 - single) ** 25 < alone["high"][1]


def test_the_finding_gives_the_chance_of_a_large_collapse_and_never_a_zero():
    likely, unlikely = (pillarwise.assess(panel(5, 5, ucs=ucs)) for ucs in (20, 100))
    weak = pillarwise.assess(panel(5, 5, ucs=np.where(np.arange(25) < 10, 8, 200)))
    assert re.search(
        r"5 or more adjoining pillars is over 99 %.*, and of 12 or more, under", weak.finding
    )
    chance = likely.tables["collapse"].set_index("at_least")["probability"][12]
    assert (likely.pillars["p_failure"] < 0.01).all()
    assert f"12 or more adjoining pillars is {100 * chance:.0f} %" in likely.findings[0]
    assert "its chance is under 0.4 %" in unlikely.finding
    assert (unlikely.tables["collapse"]["probability"] > 0).all()
    assert "was not computed" in pillarwise.assess(panel(5, 5), cascades=False).finding


def test_only_slender_pillars_side_by_side_are_a_cluster():
    table = panel(ucs=300)
    for tall, count in [(table["x"] < 20, 14), (table["x"] % 42 == 0, 0)]:
        flags = assessed(table.assign(height=np.where(tall, 8, 4)))["flags"]
        assert sum("slender_cluster" in found for found in flags) == count


@pytest.mark.parametrize("x", [12, 14])
def test_overlapping_rows_cost_only_themselves(x):
    table = panel(3, 3)
    table.loc[0, "x"] = x
    register = pillarwise.assess(table)
    assert register.not_assessed["id"].tolist() == ["0-0", "1-0"]
    assert f"({x}.0, 0.0) it overlaps pillar '1-0'" in register.not_assessed["reason"][0]


@pytest.mark.parametrize(
    ("scale", "message"), [(1e-5, "degrees of latitude"), (1e4, "stray coordinate")]
)
def test_positions_that_are_no_plan_are_refused_with_a_way_out(scale, message):
    table = panel().eval(f"x = x * {scale}").eval(f"y = y * {scale}")
    with pytest.raises(pillarwise.InputError, match=message):
        pillarwise.assess(table)
    assert len(assessed(table, {"plan": {"whole_mine": False}})) == 49
