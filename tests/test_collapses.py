"""Sampled collapses, areas and key pillars, on made-up panels. `verify` holds them to exact cascades."""

import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, by_id, panel

import pillarwise
from pillarwise.assessment import collapse, evaluation
from pillarwise.cli.terminal import ProgressBars
from pillarwise.progress import Listener, heard_by


def large(register):
    return register.tables["collapse"].set_index("at_least").loc[12]


def two_panels():
    """A weak panel and a strong one, with a barrier between."""
    table = panel(12, 6, ucs=60.0).query("not 60 < x < 90")
    table.loc[table["x"] < 60, "ucs"] = 15.0
    barrier = {"id": "B", "x": 77.0, "y": 35.0, "width": 20.0, "length": 78.0, "ucs": 60.0}
    return pd.concat([table, pd.DataFrame([table.iloc[0].to_dict() | barrier])], ignore_index=True)


def test_arching_is_the_lower_end_and_is_what_a_site_that_credits_it_gets():
    table = panel(10, 10, depth=120, ucs=48)
    usual = large(pillarwise.assess(table))
    credited = large(pillarwise.assess(table, {"plan": {"credit_arching": True}}))
    assert 0.01 < usual["probability_with_arching"] < usual["probability"] / 1.5
    assert credited["probability"] == credited["probability_with_arching"]
    assert credited["probability"] == pytest.approx(usual["probability_with_arching"], abs=0.003)


def test_a_likely_collapse_makes_its_pillars_moderate_in_a_register_and_in_a_scenario():
    table = panel(12, 12, ucs=20.2)
    pillars = by_id(pillarwise.assess(table))
    assert (pillars["p_failure"] < 0.01).all()
    assert (pillars["p_collapse_with_arching"] >= 0.01).all()
    assert set(pillars["risk"]) == {"moderate"}
    site = {"scenario": {"years": [1], "flooding_loss": 0.5}}
    ageing = pillarwise.assess(table.assign(ucs=40.4), site).tables["ageing"]
    assert set(ageing.query("year == 1")["risk"]) == {"moderate"}


def test_each_area_has_its_own_chance_and_a_barrier_parts_them():
    register = pillarwise.assess(two_panels())
    areas, pillars = register.tables["areas"], by_id(register)
    assert areas["pillars"].tolist() == [30, 30, 1]
    assert areas["probability"][0] > 0.1 > 0.001 > areas["probability"][1]
    assert areas["probability"][0] == large(register)["probability"]
    assert pillars["collapse_area"]["0-0"] == areas["area"][0] != pillars["collapse_area"]["11-0"]
    assert f"likeliest in area '{areas['area'][0]}'" in register.finding
    named = pillarwise.assess(two_panels().assign(panel=lambda t: np.where(t["y"] < 30, "S", "N")))
    assert set(named.tables["areas"]["area"]) == {"S", "N"}


def test_samples_follow_the_pillars_and_not_their_rows():
    table = panel(6, 6, ucs=17)
    first, shuffled = (
        pillarwise.assess(table),
        pillarwise.assess(table.sample(frac=1, random_state=1)),
    )
    assert large(shuffled)["probability"] == pytest.approx(large(first)["probability"], abs=0.002)
    assert not by_id(pillarwise.assess(table, seed=1))["p_collapse"].equals(
        by_id(first)["p_collapse"]
    )


def test_weaker_rock_never_lowers_a_chance_of_collapse():
    weaker, stronger = (by_id(pillarwise.assess(panel(6, 6, ucs=ucs))) for ucs in (17, 17.2))
    for name in ("p_collapse", "p_collapse_with_arching"):
        assert (weaker[name] >= stronger[name]).all()


def test_pillars_far_past_their_strength_fail_in_every_sample():
    table = panel(12, 12, ucs=np.where(np.arange(144) < 48, 3, 13))
    assert by_id(pillarwise.assess(table))["p_collapse"].min() > 0.99


def test_only_key_pillars_that_matter_are_listed_and_all_may_be():
    assert pillarwise.assess(panel(ucs=40)).tables["key_pillars"].empty
    table = panel(8, 8, ucs=12.3)
    followers = by_id(pillarwise.assess(table))["followers"]
    assert followers["4-4"] == 63
    for name in ("4-4", "6-1", "0-0"):
        exact = (
            pillarwise.assess(table, without=name, cascades=False).pillars["cascade_step"].count()
        )
        assert followers[name] == exact


def test_a_plan_over_the_limit_says_so_in_the_finding(monkeypatch):
    monkeypatch.setattr(evaluation, "USUALLY_SAMPLED", 20)
    register = pillarwise.assess(panel(5, 5))
    assert "collapse was not computed" in register.finding
    assert "the chance of a collapse" in register.not_checked
    assert "collapse" in pillarwise.assess(panel(5, 5), cascades=True).tables


def test_fewer_samples_are_said_and_widen_the_interval(monkeypatch):
    whole = large(pillarwise.assess(panel(ucs=17)))
    monkeypatch.setattr(collapse, "_MOST_WORK", 0)
    register = pillarwise.assess(panel(ucs=17))
    fewer = large(register)
    assert "from 200 samples" in " ".join(register.assumptions)
    assert fewer["low"] < whole["low"] < whole["high"] < fewer["high"]


@pytest.mark.parametrize(
    "stage",
    ["Solving", "Following failures", "Losing pillars", "Sampling", "Finding key", "Dividing"],
)
def test_each_stage_reports_and_can_be_stopped(stage):
    class Stopping(Listener):
        def pulse(self, text):
            if text.startswith(stage):
                raise KeyboardInterrupt

        def track(self, items, total, label):
            for item in items:
                self.pulse(label)
                yield item

    with heard_by(Stopping()), pytest.raises(KeyboardInterrupt):
        pillarwise.assess(panel(4, 4))


def test_the_loss_of_the_twelfth_pillar_lowers_no_risk():
    table = panel(4, 3, stress=50, ucs=175).drop(columns="depth")
    assert set(pillarwise.assess(table).pillars["risk"]) == {"moderate"}
    assert "low" not in set(pillarwise.assess(table, without="0-0").pillars["risk"])


def test_pillars_that_are_unrated_or_unplaced_get_no_all_clear():
    table = panel(8, 7, ucs=60.0).assign(panel=lambda t: np.where(t["x"] < 50, "W", "E"))
    house = pd.DataFrame({"id": ["house"], "x": [90], "y": [42]})
    blank = pillarwise.assess(table.assign(ucs=table["ucs"].where(table["x"] < 50)), assets=house)
    assert np.isnan(blank.tables["areas"].set_index("area")["probability"]["E"])
    assert blank.tables["assets"]["p_affected"][0] >= 0.1
    unplaced = pillarwise.assess(table.assign(x=table["x"].where(table["x"] > 20)), assets=house)
    for register, count in [(blank, 28), (unplaced, 14)]:
        assert f"no knowledge of {count} pillars" in register.finding
        assert "No asset" not in register.finding


def test_a_failure_amid_a_wide_extraction_moves_the_surface():
    table = panel(9, 9, depth=55, ucs=200.0)
    middle = table.query("20 < x < 90 and 20 < y < 90")["id"]
    table.loc[table["id"] == "4-4", "ucs"] = 10
    register = pillarwise.assess(table, without=list(middle[middle != "4-4"]))
    assert "may cave to the surface" in register.finding
    assert register.tables["areas"]["p_subsidence"][0] > 0.99


def test_what_is_shown_before_the_samples_is_the_head_of_the_register():
    heard = Listener()
    said = []
    heard.so_far = said.append
    with heard_by(heard):
        register = pillarwise.assess(EXAMPLES / "made-up-mine.csv")
    counts, *lines = said[0].splitlines()
    assert f"{register.counts['critical']} critical, {register.counts['high']} high" in counts
    assert len(lines) == 8
    for line, row in zip(lines, register.pillars.head(8).itertuples(), strict=True):
        assert line == (
            f"  {row.id}: {row.risk}, P(failure) {row.p_failure:.3f}, FoS {row.fos:.2f}"
        )


def test_what_was_known_before_the_samples_is_not_shown_after_them(capsys):
    bars = ProgressBars()
    with heard_by(bars):
        pillarwise.assess(panel(3, 3))
    capsys.readouterr()
    bars.notice("Compiling")
    assert capsys.readouterr().err == "Compiling\n"


def test_the_finding_says_why_a_cascade_s_pillars_are_surer_to_fail_than_the_panel():
    register = pillarwise.assess(panel(ucs=8.0))
    assert len(register.tables["cascade"])
    assert "takes today's cascade as certain" in register.finding
