"""Margins, scenarios, actions and comparison. Each what-if is held to a fresh assessment."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import SOUND, by_id, panel, rated

import pillarwise

MINED = {
    "width": 7.0,
    "height": 4.0,
    "room_width": 7.0,
    "depth": 250.0,
    "ucs": 130.0,
    "stress": None,
}
VARIANTS = [{}, {"gsi": 62}, {"shape": "rib"}, {"length": 15.0, "ldf": 0.8}]


def scaled(row, loss):
    lengths = {name: row[name] - loss for name in ("width", "length") if name in row}
    return row | lengths | {"room_width": row["room_width"] + loss}


@pytest.mark.parametrize("changes", VARIANTS)
def test_each_margin_brings_the_fos_to_1(changes):
    row = MINED | changes
    today = rated(**row)
    assert rated(**scaled(row, today["margin_width"]))["fos"] == pytest.approx(1, abs=0.002)
    assert rated(**row | {"ucs": row["ucs"] * (1 - today["margin_strength"])})[
        "fos"
    ] == pytest.approx(1)


def test_a_given_stress_rises_as_the_pillar_shrinks_and_a_failed_pillar_has_no_margin():
    left = 8 - rated()["margin_width"]
    assert rated(width=left, stress=20 * 64 / left**2)["fos"] == pytest.approx(1, abs=0.002)
    assert (rated(stress=200)["margin_width"], rated(stress=200)["margin_strength"]) == (0, 0)


@pytest.mark.parametrize("changes", VARIANTS)
def test_a_scenario_equals_the_aged_pillar(changes):
    scenario = {
        "years": [10, 30],
        "scaling_rate": "10 mm",
        "strength_loss_rate": 0.002,
        "flooding_loss": 0.1,
        "flooding_year": 20,
        "bench_height": 1.5,
        "bench_year": 30,
        "surcharge": 2700 * 9.81e-6 * 50,
    }
    row = MINED | changes
    ageing = (
        pillarwise.assess(pd.DataFrame([row]), {"scenario": [scenario]})
        .tables["ageing"]
        .set_index("year")
    )
    at_10 = scaled(row, 0.2) | {"ucs": 130 * 0.998**10, "depth": 300}
    at_30 = scaled(row, 0.6) | {"ucs": 130 * 0.998**30 * 0.9, "depth": 300, "height": 5.5}
    for year, aged in [(10, at_10), (30, at_30)]:
        fresh = rated(**aged)
        assert ageing.loc[year, ["fos", "p_failure"]].tolist() == pytest.approx(
            [fresh["fos"], fresh["p_failure"]], rel=1e-6
        )


def aged_50_years(earlier_surveyed, surveyed, **scenario):
    dates = {"earlier_width": 7.4, "earlier_surveyed": earlier_surveyed, "surveyed": surveyed}
    site = {
        "today": "2030-01-01",
        "scenario": [{"years": [50], "surveyed_scaling": True} | scenario],
    }
    register = pillarwise.assess(pd.DataFrame(MINED | dates), site)
    return register.tables["ageing"].query("year == 50")["fos"].tolist(), register.warnings


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("1999-12-31", "2019-12-31"),
        ("31/12/1999", "31/12/2019"),
        ("12/31/1999", "12/31/2019"),
        ("31.12.99", "31 Dec 2019"),
        (2000, 2020),
        (pd.Timestamp("2000-01-01"), pd.Timestamp("2020-01-01 14:30")),
        ("01/01/2000", "01/01/2020"),
    ],
)
def test_scaling_runs_from_the_survey_however_it_is_dated(earlier, later):
    """0.4 m in 20 years is 1.2 m in the 60 years from the survey."""
    (fos,), _ = aged_50_years(earlier, [later])
    assert fos == pytest.approx(rated(**scaled(MINED, 1.2))["fos"], rel=1e-3)


@pytest.mark.parametrize("later", ["01/02/2020", "last spring", "2040-01-01", "1990-01-01"])
def test_a_doubtful_survey_date_never_falls_back_to_a_slower_rate(later):
    (fos,), warnings = aged_50_years("2000-01-01", [later], scaling_rate="1 mm")
    assert np.isnan(fos)
    assert "no result for 1 pillar." in warnings[0]


def test_year_0_is_the_register_unless_it_is_asked_for():
    for years, left in [([5], 1.0), ([0, 5], 0.75)]:
        site = {"scenario": [{"years": years, "flooding_loss": 0.25}]}
        ageing = pillarwise.assess(pd.DataFrame([SOUND]), site).tables["ageing"]
        assert ageing["fos"].tolist() == pytest.approx(np.array([left, 0.75]) * rated()["fos"])


def test_no_rate_has_a_default():
    with pytest.raises(pillarwise.InputError, match="No rate has a default"):
        pillarwise.assess(pd.DataFrame([SOUND]), {"scenario": [{"years": [50]}]})


@pytest.mark.parametrize(
    ("changes", "action", "months"),
    [({}, None, None), ({"stress": 55}, "monitor", None), ({"stress": 70}, "survey", 2),
     ({"observed": "unstable"}, "monitor", 2), ({"stress": 95}, "exclude", None)],
)  # fmt: skip
def test_actions_and_the_sites_own_intervals(changes, action, months):
    row = rated({"inspection": {"high": 2}}, **changes)
    assert (row["action"], row["inspection_months"]) == (action, months)


def test_a_failure_that_spreads_calls_for_fill():
    assert by_id(pillarwise.assess(panel(ucs=8), cascades=False))["action"]["3-3"] == "fill"


@pytest.mark.parametrize(
    ("changes", "name"),
    [({}, "gsi"), ({"ucs_sd": 60}, "ucs"), ({"height": 11}, "ldf"), ({"width_sd": 1.5}, "width")],
)
def test_the_measurement_is_the_one_in_most_doubt(changes, name):
    assert rated(stress=60, **changes)["measure_next"] == name


TODAY = pd.DataFrame(SOUND | {"id": ["=1+1", "007", "same", "better", "gone"]})
LATER = pd.DataFrame(
    SOUND
    | {
        "id": ["=1+1", "007", "same", "better"],
        "width": [6, 8, 8, 9],
        "observed": ["", "unstable", "", ""],
    }
)


@pytest.mark.parametrize("name", ["register.csv", "register.xlsx", "register.json", "stored"])
def test_what_got_worse_and_why(name, tmp_path, cli):
    TODAY.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "register.json").write_text(
        cli("assess", tmp_path / "in.csv", "--out", tmp_path, "--json").stdout
    )
    earlier = (
        Path(__file__).with_name("stored") / "register-1.csv"
        if name == "stored"
        else tmp_path / name
    )
    why = pillarwise.assess(LATER, compare=earlier).tables["changes"].set_index("id")["why"]
    assert why.index.tolist() == ["007", "=1+1", "gone"]
    assert why["007"] == "observed none to unstable; now flagged observed_unstable"
    assert why["=1+1"].startswith("width 8 to 6")
    with pytest.raises(pillarwise.InputError, match="not a register"):
        pillarwise.assess(LATER, compare=tmp_path / "in.csv")


@pytest.mark.parametrize("name", ["register.csv", "register.xlsx", "register.json"])
def test_damage_carries_forward_until_an_inspection_clears_it(name, tmp_path, cli):
    ids = ["failed", "unstable", "cleared", "bad cell", "falls"]
    first = pd.DataFrame(SOUND | {"id": ids, "domain": ids, "stress": [20, 20, 20, 20, 95]})
    first = first.assign(observed=["failed", "unstable", "unstable", "failed", "stable"])
    first.assign(ucs=[150, 150, 150, "?!", 150]).to_csv(tmp_path / "in.csv", index=False)
    printed = cli("assess", tmp_path / "in.csv", "--out", tmp_path, "--json").stdout
    (tmp_path / "register.json").write_text(printed)
    second = first.assign(observed=["", "", "stable", "", "failed"])
    register = pillarwise.assess(second, compare=tmp_path / name)
    pillars = by_id(register).loc[ids]
    assert pillars["risk"].tolist() == ["critical", "high", "low", "critical", "critical"]
    assert ["damage_carried" in flags for flags in pillars["flags"]] == [1, 1, 0, 1, 0]
    why = register.tables["changes"].set_index("id")["why"]
    assert why["cleared"] == "observed unstable to stable"
    assert why["falls"].startswith("observed stable to failed")
    assert by_id(pillarwise.assess(second, compare=register))["risk"].equals(
        by_id(register)["risk"]
    )
