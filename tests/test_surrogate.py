import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, rated
from scipy import stats

import pillarwise
from pillarwise.progress import Listener, heard_by
from pillarwise.rock.distributions import Distribution
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve, strength_case
from pillarwise.simulation.surrogate import GEOMETRY, covers, default_surrogate
from pillarwise.studies.surrogate.trials import random_pillars

PILLAR = {"width": 6.0, "height": 4.0, "room_width": 7.0, "ucs": 120.0, "gsi": 58.0, "depth": 300.0}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"shape": "rib", "gsi": 45, "mi": 9, "depth": 220},
        {"width": 3, "length": 9, "mi": 25, "depth": 180},
        {"shape": "rib", "width": 14, "gsi": 30, "stress_ratio": 1.8, "depth": 350},
    ],
)
def test_the_surrogate_is_not_stale(changes):
    """If the simulator has changed, run `pillarwise surrogate build`."""
    case = make_case(PILLAR | changes)
    keys = {name: np.array([case.keys[name]]) for name in (*GEOMETRY, "ucs", "gsi", "mi")}
    solved = solve(strength_case(case)).strength
    assert default_surrogate().strength(keys)[0] == pytest.approx(solved, rel=0.03)
    table = pd.DataFrame([PILLAR | changes])
    quick, direct = (pillarwise.assess(table, simulate=s).pillars.iloc[0] for s in (False, True))
    assert quick["strength_simulation"] != direct["strength_simulation"]
    assert quick["strength_simulation"] == pytest.approx(direct["strength_simulation"], rel=0.03)
    assert quick["yielded_fraction"] == pytest.approx(direct["yielded_fraction"], abs=0.05)


@pytest.mark.parametrize("names", [["gsi"], ["ucs"], ["width"], ["width", "length"]])
def test_the_surrogate_is_monotone(names):
    random, surrogate = np.random.default_rng(7), default_surrogate()
    better = random_pillars(iter(random.random((7, 20_000))))
    worse = better | {name: better[name] * 0.98 for name in names}
    strong, weak = surrogate.strength(better), surrogate.strength(worse)
    inside = covers(worse)
    assert (weak < strong)[inside].all()
    if "width" not in names:
        load = {
            "stress": strong * random.uniform(0.02, 1.1, 20_000),
            "stress_ratio": random.uniform(0.5, 2, 20_000),
        }
        assert (
            surrogate.yielded_fraction(worse | load, weak)
            >= surrogate.yielded_fraction(better | load, strong)
        )[inside].all()


@pytest.mark.parametrize(
    ("changes", "direct"),
    [({}, False), ({"disturbance": 0.5}, True), ({"mi": 40}, True), ({"dip": 50}, False)],
)
def test_outside_its_domain_it_simulates_and_says_how_long_first(changes, direct):
    heard = Listener()
    heard.notice = (notices := []).append
    with heard_by(heard):
        rated(**PILLAR | changes, shape="rib", stress=None)
    assert any("roughly" in text for text in notices) == direct


def test_its_error_enters_p_failure():
    row = rated(**PILLAR, stress=None)
    assert rated(**PILLAR | {"gsi": 70}, stress=None)["spread"] == pytest.approx(0.25)
    sd = np.hypot(0.25, default_surrogate().error_sd)
    assert row["p_failure"] == pytest.approx(stats.norm.cdf(-np.log(row["fos"]) / sd), rel=1e-9)
    assert sd > 0.25


@pytest.mark.parametrize(
    ("law", "mean", "sd"),
    [
        (Distribution("normal", 1, 600, 100, 10), 100, 10),
        (Distribution("lognormal", 1, 600, 100, 30), 100, 30),
        (
            Distribution("truncated", 100, 600, 100, 10),
            100 + 10 * (2 / np.pi) ** 0.5,
            10 * (1 - 2 / np.pi) ** 0.5,
        ),
        (Distribution("uniform", 0, 12), 6, 12**0.5),
        (Distribution("triangular", 0, 9, mode=0), 3, 4.5**0.5),
    ],
)
def test_distributions_have_their_textbook_moments(law, mean, sd):
    values = law.quantiles((np.arange(20_000) + 0.5) / 20_000)
    assert (values.mean(), values.std()) == pytest.approx((mean, sd), rel=0.005)


def test_monte_carlo_meets_the_closed_form_for_a_lognormal_ucs():
    keys = {"width": 8, "height": 4, "stress": 60}
    uncertain = {
        "ucs": {"distribution": "lognormal", "mean": 150, "sd": 30},
        "density": {"mean": 2700, "sd": 50},
    }
    found = pillarwise.montecarlo(keys | {"uncertain": uncertain})
    variance = np.log1p(0.2**2)
    exact = stats.norm.cdf(
        (variance / 2 - np.log(rated(stress=60)["fos"])) / (variance + 0.25**2) ** 0.5
    )
    assert abs(found.p_failure - exact) < 3 * found.p_failure_error < 0.005
    assert found.sensitivity.set_index("input")["fos"].to_dict() == pytest.approx(
        {"ucs": 1, "density": 0}, abs=0.03
    )


def test_monte_carlo_and_an_sd_both_vary_a_width_at_fixed_centres():
    """Expected: Gauss-Hermite quadrature over pillars that are typed in, with wider rooms."""
    keys = {"width": 7.0, "height": 4.0, "room_width": 7.0, "ucs": 120.0, "depth": 380.0}
    normals, weights = np.polynomial.hermite_e.hermegauss(9)
    typed = pd.DataFrame(keys | {"width": 7 + 0.6 * normals, "room_width": 7 - 0.6 * normals})
    exact = (
        pillarwise.assess(typed).pillars.sort_values("row")["p_failure"] @ weights / weights.sum()
    )
    sampled = pillarwise.montecarlo(keys | {"uncertain": {"width": {"sd": 0.6}}})
    assert abs(sampled.p_failure - exact) < 3 * sampled.p_failure_error
    assert rated(**keys, width_sd=0.6, stress=None)["p_failure"] == pytest.approx(exact, rel=0.03)


def test_fankou_by_the_surrogate_and_by_simulation(cli):
    case = EXAMPLES / "cases/fankou-uncertain.toml"
    quick, direct = (
        cli("montecarlo", case, "--samples", 50, "--json", *more).json
        for more in ([], ["--simulate"])
    )
    for name in ("p_failure", "yielded_fraction"):
        assert quick[name] == pytest.approx(direct[name], abs=0.04)
