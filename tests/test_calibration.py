"""Made-up inspections, drawn from a known factor and scatter."""

import numpy as np
import pandas as pd
import pytest
from conftest import SOUND, by_id, panel, rated
from hypothesis import given
from hypothesis import strategies as st

import pillarwise

STRENGTH = rated()["strength"]


def inspected(count, factor, sd=0.2, **more):
    random = np.random.default_rng(count)
    fos = random.uniform(0.7, 2.6, count)
    true = fos * factor * random.lognormal(0, sd, count)
    seen = np.select([true > 1.4, true >= 1], ["stable", "unstable"], "failed")
    return pd.DataFrame(SOUND | {"stress": STRENGTH / fos, "observed": seen} | more)


def twins(failed=0, unstable=0, stable=0, fos=2.5, **more):
    """Some inspected pillars, and last a twin that was not inspected."""
    seen = ["failed"] * failed + ["unstable"] * unstable + ["stable"] * stable + [""]
    return pd.DataFrame(SOUND | {"stress": STRENGTH / fos, "observed": seen} | more)


def rows(table, **options):
    return pillarwise.assess(table, **options).pillars.sort_values("row", ignore_index=True)


def fits(table, method="rated"):
    found = pillarwise.assess(table).tables["calibration"]
    return found[(found["method"] == method) & (found["pillars"] == "plain")].set_index("domain")


def test_each_domains_factor_and_scatter_are_recovered_and_applied():
    table = pd.concat([inspected(800, 0.7, 0.35, domain="a"), inspected(801, 1.1, domain="b")])
    found = fits(table)
    for domain, factor, sd in [("a", 0.7, 0.35), ("b", 1.1, 0.2)]:
        fit = found.loc[domain]
        assert 0.9 * factor < fit["factor_low"] < fit["factor"] < fit["factor_high"] < 1.1 * factor
        assert fit["sd_low"] < sd < fit["sd_high"] < 2 * sd
    assert fits(table, "lunder_pakalnis")["factor"].to_numpy() == pytest.approx(found["factor"])
    unasked, asked = rows(table), rows(table, calibrate=True)
    assert asked["strength"].to_numpy() == pytest.approx(
        STRENGTH * found["applied_factor"][asked["domain"]].to_numpy()
    )
    by_domain = (unasked["strength"] / STRENGTH).groupby(unasked["domain"]).mean()
    assert by_domain.tolist() == pytest.approx([0.7, 1], rel=0.06)


@pytest.mark.parametrize("kind", [{}, {"weak_band": "yes"}, {"height": 12.0}], ids=str)
def test_the_twins_of_failed_pillars_are_critical_unasked(kind):
    register = pillarwise.assess(twins(failed=8, fos=5, **kind))
    twin = register.pillars.set_index("id").loc["9"]
    assert (twin["risk"], "Calibrated" in twin["reason"]) == ("critical", True)
    assert register.tables["calibrated"]["id"].tolist() == ["9"]
    assert "raises the risk of 1 pillar" in register.finding


def test_a_few_damaged_pillars_are_listed_and_move_nothing():
    register = pillarwise.assess(twins(failed=1, unstable=1, fos=4))
    assert register.pillars["fos"].to_numpy() == pytest.approx(4)
    assert "1 and 2 are more damaged than computed" in register.finding


def test_stable_pillars_do_not_outvote_too_many_failed_ones():
    """Eight of 108 have failed, which is 7 %."""
    assert 0.03 < rows(twins(failed=8, stable=100))["p_failure"].iloc[-1] < 0.1


def test_adjoining_failures_leave_the_fos_and_raise_the_probability():
    table = panel(ucs=80, depth=120)
    core = table["x"].between(28, 56) & table["y"].between(28, 56)
    failed = by_id(
        pillarwise.assess(table.assign(observed=np.where(core, "failed", "")), cascades=False)
    )
    deleted = by_id(pillarwise.assess(table[~core], cascades=False))
    assert failed["fos"]["0-0"] == deleted["fos"]["0-0"]
    assert (failed["risk"]["0-0"], deleted["risk"]["0-0"]) == ("critical", "low")


def test_good_news_needs_asking_and_20_observations_and_stops_at_1_2_times_the_formula():
    for count, calibrate, factor in [(200, False, 1), (19, True, 1), (200, True, 1.2)]:
        found = rows(twins(stable=count, fos=1.3), calibrate=calibrate)
        assert found["strength"].to_numpy() == pytest.approx(factor * STRENGTH)
    poor = twins(stable=200, fos=1.3, gsi=50)
    assert rows(poor)["strength"][0] < 0.75 * STRENGTH
    assert rows(poor, calibrate=True)["strength"][0] == pytest.approx(1.2 * STRENGTH)


@pytest.mark.parametrize("kind", [{"weak_band": "yes"}, {"height": 12.0}], ids=str)
def test_slender_and_banded_pillars_get_no_good_news(kind):
    table = pd.concat([twins(stable=100, fos=1.3), twins(stable=100, fos=1.3, **kind)])
    before, after = (rows(table, calibrate=calibrate).iloc[-1] for calibrate in (False, True))
    assert (after["fos"], after["p_failure"]) == (before["fos"], before["p_failure"])


@given(
    seed=st.integers(0, 1000),
    count=st.integers(2, 60),
    factor=st.floats(0.4, 1.5),
    calibrate=st.booleans(),
)
def test_finding_pillars_stable_never_worsens_a_rating(seed, count, factor, calibrate):
    random = np.random.default_rng(seed)
    table = pd.concat([inspected(count, factor, 0.35), inspected(30, 1).assign(observed="")])
    table["domain"] = random.choice(["a", "b"], len(table))
    found = (table["observed"] == "") & (random.random(len(table)) < random.random())
    before = rows(table, calibrate=calibrate)
    after = rows(
        table.assign(observed=table["observed"].mask(found, "stable")), calibrate=calibrate
    )
    assert (after["fos"] >= before["fos"] - 1e-9).all()
    assert (after["p_failure"].clip(upper=0.5) <= before["p_failure"] + 1e-9).all()


def test_banded_failures_say_nothing_of_sound_pillars_but_are_listed():
    table = inspected(100, 1.0, weak_band="no")
    banded = pd.DataFrame([SOUND | {"observed": "failed", "weak_band": "yes"}] * 5)
    pd.testing.assert_frame_equal(fits(table), fits(pd.concat([table, banded])))
    odd = pillarwise.assess(pd.concat([table, banded])).tables["disagreements"]
    assert odd["weak_band"].head(5).all()


def test_an_uninspected_domain_shares_the_mines_bad_news_only_on_request():
    table = pd.concat([inspected(100, 0.6, domain="a"), pd.DataFrame([SOUND | {"domain": "b"}])])
    assert rows(table)["strength"].iloc[-1] == STRENGTH
    assert rows(table, calibrate=True)["strength"].iloc[-1] == pytest.approx(
        0.6 * STRENGTH, rel=0.1
    )


def test_a_bad_cell_does_not_hide_a_failure_from_the_calibration():
    table = twins(failed=8, ucs=["~150"] * 8 + [150])
    assert pillarwise.assess(table).pillars["risk"].tolist() == ["critical"]


def test_calibration_needs_observations():
    with pytest.raises(pillarwise.InputError, match="observed"):
        pillarwise.assess(pd.DataFrame([SOUND]), calibrate=True)
