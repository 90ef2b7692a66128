"""Ordered levels as cuts through one hidden score with normal noise: the ordered probit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from pillarwise.errors import import_booster
from pillarwise.rock.arrays import Floats, Indices

_MISLABELLED = 0.004  # the share of rows that a fit may put down to error, so that none rules it
_SHIFT_SD = 0.8  # of the prior for the cuts' middle
_GAP_SD = 0.5  # of the prior for the logarithm of each gap between cuts


def chances(score: Floats, cuts: Floats) -> Floats:
    """The probabilities (rows, levels). A higher score makes the later levels likelier."""
    at_least = ndtr(score[:, None] - cuts)
    return np.asarray(-np.diff(at_least, prepend=1, append=0)).clip(1e-300)


def _likelihood(score: Floats, cuts: Floats, levels: Indices) -> tuple[Floats, Floats, Floats]:
    """Each row's probability, and the slopes of its logarithm by the cuts above and below it."""
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    above, below = edges[levels + 1] - score, edges[levels] - score
    chance = ndtr(above) - ndtr(below) + _MISLABELLED
    scale = 1 / (np.sqrt(2 * np.pi) * chance)
    return chance, np.exp(-(above**2) / 2) * scale, -np.exp(-(below**2) / 2) * scale


@dataclass(frozen=True)
class Prior:
    """What is believed before any row: the coefficients, which of them are not negative, and the cuts."""

    mean: Floats
    sd: Floats
    rising: Sequence[bool]
    cuts: Floats


def fit(terms: Floats, levels: Indices, prior: Prior, offset: Any = 0.0) -> tuple[Floats, Floats]:
    """The most probable coefficients of `terms` (rows, terms), and cuts."""
    from scipy.optimize import minimize

    # The unknowns are the coefficients, the cuts' middle, and the logarithms of their gaps, which
    # keeps the cuts in order.
    count = terms.shape[1]
    gaps = np.diff(prior.cuts)
    mean = np.concatenate([prior.mean, [prior.cuts.mean()], np.log(gaps)])
    sd = np.concatenate([prior.sd, [_SHIFT_SD], np.full(len(gaps), _GAP_SD)])
    steps = np.tri(len(prior.cuts), len(gaps), -1)
    steps -= steps.mean(0)

    def cuts_at(x: Floats) -> Floats:
        return np.asarray(x[count] + steps @ np.exp(x[count + 1 :]))

    def cost(x: Floats) -> tuple[float, Floats]:
        chance, above, below = _likelihood(terms @ x[:count] + offset, cuts_at(x), levels)
        size = len(prior.cuts) + 1
        by_cut = np.bincount(levels, above, size)[:-1] + np.bincount(levels, below, size)[1:]
        slopes: list[Any] = [
            -(above + below) @ terms,
            [by_cut.sum()],
            by_cut @ steps * np.exp(x[count + 1 :]),
        ]
        strain = (x - mean) / sd
        return strain @ strain / 2 - np.log(chance).sum(), strain / sd - np.concatenate(slopes)

    bounds = [(0 if rising else None, None) for rising in prior.rising]
    bounds += [(None, None), *[(-6, 4)] * len(gaps)]  # type: ignore[list-item]
    best = minimize(cost, mean, jac=True, bounds=bounds, method="L-BFGS-B").x
    return best[:count], cuts_at(best)


def fit_cuts(score: Floats, levels: Indices, prior_cuts: Floats) -> Floats:
    """The most probable cuts through a score that is held as it is."""
    no_terms = np.zeros((len(score), 0))
    prior = Prior(mean=np.zeros(0), sd=np.zeros(0), rising=[], cuts=prior_cuts)
    _, cuts = fit(no_terms, levels, prior, offset=score)
    return cuts


def boost(
    inputs: Floats,
    levels: Indices,
    score: Floats,
    cuts: Floats,
    rising: Sequence[bool],
    rounds: int,
    seed: int,
) -> Any:
    """Trees that add to `score` what it misses, and never fall along an input marked `rising`."""
    lightgbm = import_booster("lightgbm")

    def objective(added: Floats, _: object) -> tuple[Floats, Floats]:
        _, above, below = _likelihood(score + added, cuts, levels)
        return above + below, np.full(len(levels), 0.6)  # a typical curvature

    settings = {
        "objective": objective,
        "learning_rate": 0.1,
        "num_leaves": 6,
        "lambda_l2": 5,
        "max_bin": 63,
        "min_data_in_leaf": 15,
        "monotone_constraints": [int(flag) for flag in rising],
        "monotone_constraints_method": "intermediate",
        "feature_pre_filter": False,
        "seed": seed,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(inputs, levels), rounds)
