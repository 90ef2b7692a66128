"""The safety rules of docs/safety.md, in order; test_what_ifs.py has rule 1, and rule 10 on plans.

All pillars are made-up unless credited.
"""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, SOUND, by_id, panel, rated
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import pillarwise
from pillarwise.assessment.site import RISKS
from pillarwise.simulation import batch
from pillarwise.simulation.solution import solve

TRIBUTARY = {"stress": None, "depth": 200.0, "room_width": 8.0}


def test_2_the_lowest_formula_governs_and_is_named():
    plain, jointed, slender = rated(), rated(ldf=0.5), rated(width=12, height=15)
    assert (plain["method"], plain["flags"]) == ("lunder_pakalnis", ["good_rock_assumed"])
    assert "good rock is assumed" in plain["reason"]
    assert jointed["method"] == slender["method"] == "esterhuizen"
    assert jointed["fos"] == pytest.approx(0.5 * plain["strengths"]["esterhuizen"] / 20)
    assert "views_differ" in jointed["flags"]
    assert rated(site={"formula": "hedley_grant"})["method"] == "hedley_grant"


def test_2_the_simulation_governs_only_where_it_is_lower():
    poor, good = rated(gsi=45), rated(gsi=90)
    assert (poor["method"], good["method"]) == ("simulation", "lunder_pakalnis")
    assert poor["fos"] == pytest.approx(poor["strengths"]["simulation"] / 20)
    assert "views_differ" in poor["flags"]
    assert good["fos"] == rated()["fos"]


@pytest.mark.parametrize(
    "rock", [{"gsi": 45}, {"gsi": 60, "mi": 8}, {"gsi": 80, "disturbance": 0.7}]
)
def test_2_simulation_corrects_the_formula_by_a_ratio(rock):
    """Expected: the solver's own strengths, through `simulate`."""
    keys = {"width": 8, "height": 4, "room_width": 8, "ucs": 150, "test": "compress"}
    own = pillarwise.simulate(**keys, **rock | {"gsi": min(rock["gsi"], 65)})
    sound = pillarwise.simulate(**keys, **rock | {"gsi": 65, "disturbance": 0})
    expected = rated()["strength"] * own.strength / sound.strength
    assert rated(**rock)["strengths"]["simulation"] == pytest.approx(expected, rel=0.03)


def test_2_rock_at_or_above_the_reference_has_the_formulas_strength():
    for gsi in (65, 90, 100):
        assert rated(gsi=gsi)["strengths"]["simulation"] == rated()["strength"]
    assert rated({"reference_gsi": 75}, gsi=65)["strength"] < 0.8 * rated()["strength"]


def test_2_yield_and_collapse_are_read_at_the_rated_fos():
    row = rated(**TRIBUTARY | {"depth": 1000}, gsi=90)
    assert (row["fos"] < 1, row["yielded_fraction"], "collapse" in row["flags"]) == (True, 1, True)
    jointed, loaded = (
        rated(**TRIBUTARY, gsi=90, ldf=0.5),
        rated(**TRIBUTARY | {"depth": 400}, gsi=90, ldf=1),
    )
    assert jointed["yielded_fraction"] == pytest.approx(loaded["yielded_fraction"])


def test_2_simulate_shows_the_rating_beside_the_mechanics(cli, tmp_path):
    keys = {"width": 6, "height": 4, "room_width": 7, "depth": 700, "ucs": 150, "gsi": 90}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in keys.items()]
    row = rated(**keys, stress=None)
    result = cli("simulate", *flags, "--json").json
    assert result["fos"] > 1.5
    assert (result["rating"]["fos"], result["rating"]["risk"]) == (row["fos"], "critical")
    printed = cli("simulate", *flags, "--out", tmp_path).stdout
    for text in (printed, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert f"assess gives this pillar a FoS of {row['fos']:.2f}" in text


def test_2_simulate_does_not_call_a_pillar_low_by_a_rating_that_ignores_its_floor(cli):
    flags = "--width 7 --height 4 --room-width 7 --depth 250 --ucs 120 --gsi 70 --host-modulus 900"
    printed = cli("simulate", *flags.split()).stdout
    assert ("ignores host_modulus" in printed, "risk is low" in printed) == (True, False)


def test_3_a_solve_with_no_answer_costs_its_row(monkeypatch):
    def starved(case, **options):
        return solve(case.changed(max_steps=10), **options)

    monkeypatch.setattr(batch, "solve", starved)
    table = panel(5, 5, ucs=100, gsi=np.where(panel(5, 5)["id"] == "2-2", 50, 70))
    register = pillarwise.assess(table.assign(mi=40, stress=6.0).drop(columns="depth"))
    assert register.not_assessed["id"].tolist() == ["2-2"]
    assert "step_limit" in register.not_assessed["reason"][0]
    neighbour = register.pillars.set_index("id").loc["2-1"]
    assert neighbour["stress"] == pytest.approx(1.25 * 6, rel=0.003)
    assert "beside_unrated" in neighbour["flags"]


@pytest.mark.parametrize(
    ("cell", "worst", "shed"), [("~60", 60, True), ("", 60, False), ("", 5, True)]
)
def test_3_an_unrated_pillar_is_at_its_worst_for_its_neighbours(cell, worst, shed):
    """A bad cell makes it lost. A blank takes the table's worst value, which may or may not stand."""
    table = panel(ucs=60).astype({"ucs": object}).set_index("id")
    table.loc[["3-3", "0-0"], "ucs"] = cell, worst
    pillars = pillarwise.assess(table, cascades=False).pillars.set_index("id")
    gain = pillars["stress"]["3-4"] / pillars["stress"]["6-6"]
    assert gain == pytest.approx(1.25 if shed else 1, rel=0.01)
    assert ["beside_unrated" in pillars["flags"][name] for name in ("3-4", "6-6")] == [True, False]


def test_3_a_pillar_with_a_bad_size_is_no_solid_rock_at_the_edge():
    table = panel(ucs=60).astype({"width": object})
    table.loc[0, "width"] = "six"
    pillars = pillarwise.assess(table, cascades=False).pillars.set_index("id")
    assert pillars["stress"]["0-1"] > 1.1 * pillars["stress"]["6-6"]


def test_3_a_lost_pillar_raises_the_chance_of_a_collapse():
    table = panel(5, 5, ucs=20).astype({"ucs": object})
    sound = pillarwise.assess(table).tables["collapse"].set_index("at_least")
    table.loc[[11, 12, 13], "ucs"] = "~20"
    lost = pillarwise.assess(table).tables["collapse"].set_index("at_least")
    assert lost["low"][12] > sound["high"][12]


@pytest.mark.parametrize("name", SOUND)
@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, "", True])
def test_3_a_missing_value_gives_no_number(name, value):
    register = pillarwise.assess(pd.DataFrame([SOUND | {name: value}]))
    assert (len(register.pillars), len(register.not_assessed)) == (0, 1)


def test_4_every_row_in_is_a_row_out(cli, saved, tmp_path):
    table = saved("id,w,h,ucs,stress,observed\nA,8,4,150,20,\nB,-1,x,150,20,failed\nC,8,4,,20,\n")
    result = cli("assess", table, "--json", "--out", tmp_path / "out")
    assert result.exit_code == 3
    assert [row["id"] for row in result.json["pillars"]] == ["A"]
    b, c = result.json["not_assessed"]
    assert (b["row"], c["row"]) == (3, 4)
    assert all(part in b["reason"] for part in ("'w'", "'h'", "observed as failed"))
    assert sorted(pd.read_csv(tmp_path / "out/register.csv")["id"]) == ["A", "B", "C"]
    assert sorted(pd.read_excel(tmp_path / "out/register.xlsx", engine="openpyxl")["id"]) == [
        "A",
        "B",
        "C",
    ]


def test_4_removed_pillars_are_listed_and_not_ranked(cli, tmp_path):
    panel(3, 3).to_csv(tmp_path / "in.csv", index=False)
    result = cli(
        "assess", tmp_path / "in.csv", "--without", "0-0, 1-1", "--json", "--out", tmp_path
    )
    assert (result.exit_code, len(result.json["pillars"])) == (0, 7)
    assert [row["id"] for row in result.json["removed"]] == ["0-0", "1-1"]
    assert pd.read_csv(tmp_path / "register.csv")["risk"].tolist()[7:] == ["removed"] * 2
    assert cli("assess", tmp_path / "in.csv", "--without", "0-0,9-9").exit_code == 2


def test_5_a_weak_band_halves_strength_and_widens_the_doubt():
    for site, factor, sd in [({}, 0.5, 0.6), ({"band_factor": 0.8, "band_sd": 0.2}, 0.8, 0.2)]:
        row = rated(site, weak_band="yes")
        assert row["fos"] == pytest.approx(factor * rated()["fos"])
        assert row["p_failure"] == pytest.approx(norm.cdf(-np.log(row["fos"]) / np.hypot(0.25, sd)))


def test_5_unmapped_joints_keep_the_fos_and_raise_the_probability():
    unmapped, mapped = rated(height=12), rated(height=12, ldf=1)
    assert unmapped["fos"] == mapped["fos"]
    assert unmapped["p_failure"] == pytest.approx(
        norm.cdf(-np.log(0.7 * mapped["fos"]) / np.hypot(0.25, 0.45))
    )
    assert mapped["p_failure"] == pytest.approx(norm.cdf(-np.log(mapped["fos"]) / 0.25))


@pytest.mark.parametrize(
    ("columns", "more", "risk", "action"),
    [
        (4, {}, "high", "survey"),
        (4, {"observed": "stable"}, "high", "survey"),
        (4, {"x": np.nan, "y": np.nan}, "high", "survey"),
        (4, {"ldf": 0.9}, "moderate", "monitor"),
        (3, {}, "moderate", "monitor"),
    ],
)
def test_5_twelve_slender_pillars_side_by_side_are_high(columns, more, risk, action):
    register = pillarwise.assess(panel(columns, 3, height=9, ucs=200, **more), cascades=False)
    assert set(zip(register.pillars["risk"], register.pillars["action"], strict=True)) == {
        (risk, action)
    }
    assert ("could collapse together" in register.finding) == (columns == 4)


@pytest.mark.parametrize("site", [{}, {"defaults": {"gsi": 70}}])
def test_5_a_blank_gsi_takes_its_domains_lower_quartile(site):
    gsi = [30, 40, 50, 60, 70, None, None]
    table = pd.DataFrame(SOUND | {"gsi": gsi, "domain": [*["Fault"] * 5, "fault", "Other"]})
    pillars = by_id(pillarwise.assess(table, site))
    assert (pillars["gsi"]["6"], "gsi_assumed" in pillars["flags"]["6"]) == (40, True)
    assert (pillars["fos"]["6"], pillars["fos"]["7"]) == (pillars["fos"]["2"], rated()["fos"])


@pytest.mark.parametrize(
    ("defaults", "expected"),
    [({"rmr": 80}, 35), ({"q": 40}, 35), ({"gsi": 70, "rmr": 80}, 35), ({"rmr": 30}, 25)],
)
def test_5_a_default_rmr_or_q_does_not_outweigh_a_poorer_domain(defaults, expected):
    # The domain's lower quartile is 35. An RMR of 30 stands for a GSI of 25, which is poorer still.
    table = pd.DataFrame(SOUND | {"gsi": [35, 35, None], "domain": "Fault"})
    pillars = by_id(pillarwise.assess(table, {"defaults": defaults}))
    assert pillars["gsi"]["3"] == expected


@pytest.mark.parametrize(
    ("depth", "site", "risk"),
    [
        (7, {}, "high"),
        (15, {}, "moderate"),
        (17, {}, "low"),
        (17, {"wide_room_share": 0.4}, "moderate"),
    ],
)
def test_5_a_room_is_judged_by_its_cover(depth, site, risk):
    assert rated(site, **TRIBUTARY | {"depth": depth})["risk"] == risk


@pytest.mark.parametrize(
    ("change", "risk", "flag"),
    [
        ({}, "low", "good_rock_assumed"),
        ({"observed": "failed"}, "critical", "observed_failed"),
        ({"observed": "unstable"}, "high", "observed_unstable"),
        ({"weak_band": "yes"}, "high", "weak_band"),
        ({"width": 5.6, "height": 7.0}, "moderate", "slender"),
        ({"dip": 46}, "moderate", "steep_dip"),
        ({"ucs": 60}, "moderate", "outside_range"),
    ],
)
def test_6_observation_and_structure_outrank_arithmetic(change, risk, flag):
    row = rated(stress=2, **change)
    assert (row["risk"], row["state"]) == (risk, "stable")
    assert flag in row["flags"]


def test_6_damage_sets_the_probability_and_leaves_the_fos():
    failed, unstable = rated(observed="failed"), rated(observed="unstable")
    assert (failed["p_failure"], unstable["p_failure"]) == (1, 0.1)
    assert failed["fos"] == unstable["fos"] == rated()["fos"]
    assert failed["margin_width"] == failed["margin_strength"] == unstable["p_stable"] == 0


def test_6_liangs_slender_pillars_are_not_low_even_unlabelled():
    table = pd.read_csv(EXAMPLES / "liang-2020-table-1.csv")
    for rows, risk in [(table, "high"), (table.drop(columns="Level"), "moderate")]:
        risks = pillarwise.assess(rows).pillars.set_index("id")["risk"]
        assert risks["234"] == risks["236"] == risk


@pytest.mark.parametrize("count", [11, 12])
def test_6_a_dozen_slender_pillars_warn_of_massive_collapse(count):
    table = pd.DataFrame([SOUND | {"height": 10.0, "stress": 1.0}] * count + [SOUND])
    warnings = pillarwise.assess(table).warnings
    assert any("massive collapse" in text for text in warnings) == (count == 12)


def test_7_the_heavier_load_is_assumed():
    weight = 2700 * 9.81e-6 * 200
    assert rated(**TRIBUTARY)["stress"] == pytest.approx(4 * weight)
    assert rated(**TRIBUTARY, shape="rib")["stress"] == pytest.approx(2 * weight)
    assert rated(**TRIBUTARY, shape="rib", length=16)["stress"] == pytest.approx(3 * weight)
    assert rated(**TRIBUTARY, extraction=0.8)["stress"] == pytest.approx(5 * weight)
    assert rated(**TRIBUTARY, dip=30)["stress"] == pytest.approx(1.25 * 4 * weight)
    assert rated(**TRIBUTARY, dip=30, stress_ratio=1)["stress"] == pytest.approx(4 * weight)
    assert rated(depth=900, room_width=8)["stress"] == 20
    assert rated(width=20, length=8)["fos"] == rated()["fos"]


def test_7_a_given_stress_under_half_the_tributary_one_is_not_low():
    tributary = rated(**TRIBUTARY)["stress"]
    for share, risk in [(0.45, "moderate"), (0.55, "low")]:
        row = rated(**TRIBUTARY | {"stress": share * tributary})
        assert (row["risk"], "below_tributary" in row["flags"]) == (risk, True)


@pytest.mark.parametrize(
    ("beyond", "limit"),
    [
        ({"width": 40}, {"width": 18}),
        ({"ucs": 450}, {"ucs": 316}),
        ({"width": 40, "gsi": 55}, None),
    ],
)
def test_8_a_pillar_too_wide_or_strong_is_rated_at_the_limit_and_may_be_low(beyond, limit):
    row = rated(**beyond)
    assert (row["risk"], "held_at_limit" in row["flags"]) == ("low", True)
    assert row["strength"] == pytest.approx(rated(**limit or beyond | {"width": 18})["strength"])


def test_8_stable_pillars_that_are_rated_critical_lead_the_finding():
    register = pillarwise.assess(pd.DataFrame([SOUND | {"stress": 100, "observed": "stable"}] * 3))
    assert register.findings[0].startswith("Keep people away from 1, 2 and 3")
    assert "3 pillars seen to be stable are rated critical" in register.findings[1]


def test_9_yielded_fraction_is_not_p_failure():
    row = rated(**TRIBUTARY | {"depth": 600}, gsi=65)
    assert row["yielded_fraction"] > 0.2 > row["p_failure"]
    assert row["p_failure"] == pytest.approx(norm.cdf(-np.log(row["fos"]) / 0.25), rel=0.1)
    assert rated(gsi=65)["yielded_fraction"] is rated(**TRIBUTARY)["yielded_fraction"] is None


def test_9_scatter_in_gsi_reaches_p_failure():
    assert rated(gsi=55, gsi_sd=6)["p_failure"] > 3 * rated(gsi=55)["p_failure"]


@pytest.mark.parametrize(
    ("fos", "risk", "state"),
    [(1.81, "low", "stable"), (1.78, "moderate", "stable"), (1.37, "high", "unstable"),
     (1.13, "critical", "unstable"), (0.99, "critical", "failed")],
)  # fmt: skip
def test_9_probabilities_carry_model_error(fos, risk, state):
    row = rated(stress=rated()["strength"] / fos)
    assert (row["risk"], row["state"]) == (risk, state)
    assert row["p_failure"] == pytest.approx(norm.cdf(-np.log(fos) / 0.25))
    assert row["p_stable"] == pytest.approx(norm.cdf(np.log(fos / 1.4) / 0.25))


def test_9_no_probability_is_zero():
    assert rated(width=400, ucs=600, stress=0.01, site={"model_sd": 0.05})["p_failure"] > 0


def test_9_no_probability_is_printed_finer_than_the_model_allows(cli, saved, tmp_path):
    table = saved("id,w,h,ucs,stress,observed\nA,8,4,150,10,\nB,8,4,150,10,failed\n")
    design = ["design", "--height=4", "--room-width=6", "--depth=90", "--ucs=150", "--target-fos=9"]
    case = saved(
        "width = 8\nheight = 4\nstress = 9\n[uncertain]\nucs = {mean=150, sd=5}", "case.toml"
    )
    for command in (["assess", table], design, ["montecarlo", case]):
        printed = cli(*command).stdout
        assert "under 0.0001" in printed
        assert not re.search(r"\de-\d|\b0\.0000", printed)


def test_9_consequence_orders_pillars_within_a_risk():
    table = pd.DataFrame(
        SOUND | {"id": name, "stress": stress, "consequence": weight}
        for name, stress, weight in [("a", 60, 1), ("b", 55, 100), ("c", 70, 1e-3)]
    )
    assert pillarwise.assess(table).pillars["id"].tolist() == ["c", "b", "a"]


@given(
    width=st.floats(1, 17), ucs=st.floats(80, 300), depth=st.floats(20, 900),
    worse=st.floats(0.7, 0.97), scatter=st.sampled_from([0, 1]),
)  # fmt: skip
def test_10_more_load_or_less_pillar_is_never_better(width, ucs, depth, worse, scatter):
    base = {"width": width, "height": 4, "ucs": ucs, "depth": depth, "room_width": 8,
            "ucs_sd": 15 * scatter, "depth_sd": 10 * scatter}  # fmt: skip
    changes = [{}, {"width": width * worse}, {"ucs": ucs * worse}, {"depth": depth / worse}]
    table = pd.DataFrame(base | change for change in changes)
    first, *others = pillarwise.assess(table).pillars.sort_values("row").to_dict("records")
    for other in others:
        assert other["fos"] < first["fos"]
        assert other["p_failure"] >= min(first["p_failure"], 0.999)
        assert RISKS.index(other["risk"]) >= RISKS.index(first["risk"])


def test_10_poorer_rock_is_never_better():
    table = pd.DataFrame(SOUND | {"width": 5, "gsi": gsi} for gsi in range(20, 96, 15))
    pillars = pillarwise.assess(table).pillars.sort_values("gsi")
    assert pillars["fos"].is_monotonic_increasing
    assert pillars["p_failure"].is_monotonic_decreasing
    assert pillars["fos"].iloc[0] < 0.3 * pillars["fos"].iloc[-1]


@pytest.mark.parametrize(
    "more", [{}, {"shape": "rib"}, {"length": 25}, {"ldf": 0.8}, {"mi": 30}], ids=str
)
@pytest.mark.parametrize("gsi", [15, 30, 50, np.nan])
def test_10_a_narrower_pillar_is_never_stronger(gsi, more):
    """The ratio for poor rock can fall with width faster than the formula rises."""
    widths = np.geomspace(0.8, 24, 150)
    table = pd.DataFrame(SOUND | more | {"width": widths, "gsi": gsi, "domain": widths})
    pillars = pillarwise.assess(table).pillars.sort_values("width")
    assert (pillars["strength"] >= 0.997 * pillars["strength"].cummax()).all()
    assert pillars["risk"].map(RISKS.index).is_monotonic_decreasing


def test_11_what_did_not_run_is_listed_as_not_checked():
    lone, placed = (
        pillarwise.assess(table).not_checked for table in (pd.DataFrame([SOUND]), panel(2, 2))
    )
    for check in ("whole-mine loads", "the chance of a collapse"):
        assert (check in lone, check in placed) == (True, False)


def test_11_results_state_their_basis_and_repeat(cli, saved):
    table = saved("id,Width (ft),height,ucs,ucs_sd,depth,room_width\nA,20,3,120,15,200,6\n")
    first, second = (cli("assess", table, "--json") for _ in range(2))
    assert first.stdout == second.stdout
    assert first.json["version"] == pillarwise.__version__
    assert first.json["pillars"][0]["width"] == pytest.approx(6.096)
    assert "'Width (ft)' is width, converted from ft" in first.json["understood"]
    basis = " ".join(first.json["assumptions"])
    for part in ("density 2700", "sd 0.25", "seed", "roof spans", "crown pillars", "rockburst"):
        assert part in basis
