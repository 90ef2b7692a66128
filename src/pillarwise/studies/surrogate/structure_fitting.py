"""Fitting the surrogates of structure and support, so that they are monotone where the physics is."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from pillarwise.learning.folds import in_parallel
from pillarwise.learning.network import Network, Order, monotone_fit
from pillarwise.progress import listener
from pillarwise.rock.arrays import Columns, Floats
from pillarwise.rock.formulas import lunder_pakalnis
from pillarwise.rock.quantities import STRUCTURE
from pillarwise.simulation.proportions import SOUND, STRESSES
from pillarwise.simulation.structure_inputs import inputs_of
from pillarwise.simulation.structure_surrogate import LEAST_RATIO, StructureSurrogate
from pillarwise.studies.surrogate.structure_trials import DIMENSIONS, random_proportions

STEP = 0.05
"""By which the pillars of a pair differ."""
WAYS = {
    "dip": ("width", "shear_share"),
    "joint": ("width", "ucs", "joint_friction", "joint_cohesion"),
    "fabric": ("width", "ucs", "fabric_friction", "fabric_cohesion"),
    "band": ("width", "ucs", "band_friction", "band_cohesion", "band_thickness", "shear_share"),
    "floor": ("width", "ucs", "floor_friction", "floor_cohesion", "floor_thickness", "shear_share"),
    "support": ("width", "ucs", "fill_height", "fill_ucs", "confinement"),
}
"""The changes for the worse that no pillar of a family may gain by."""

_MORE_IS_WORSE = ("shear_share", "band_thickness", "floor_thickness")
_PAIRS, _MEMBERS = 40_000, 4
_HIDDEN = {"dip": (12,), "joint": (32, 16), "support": (16, 8)}
_USUAL_HIDDEN = (20, 12)


def proportions_in(trials: Columns | pd.DataFrame) -> Columns:
    """Some trials' own columns, and NaN for the others."""
    blank = np.full(len(trials["width"]), np.nan)
    names = (*SOUND, "shear_share", *STRUCTURE)
    return {name: np.asarray(trials.get(name, blank), float) for name in names}


def ratios_in(family: str, runs: pd.DataFrame) -> Floats:
    """What a family's surrogate should give for its runs."""
    flawed = np.asarray(runs["flawed"], float).clip(LEAST_RATIO)
    return (
        np.maximum(runs["supported"].to_numpy(float) / flawed, 1)
        if family == "support"
        else np.minimum(flawed, 1)
    )


def fit_structure(runs: Mapping[str, pd.DataFrame]) -> StructureSurrogate:
    jobs = [
        (family, table.dropna(subset="supported"), seed)
        for family, table in runs.items()
        for seed in range(_MEMBERS)
    ]
    fitted = listener().track(in_parallel(fit_member, jobs), len(jobs), "Fitting")
    networks: dict[str, list[Network]] = {family: [] for family in runs}
    for (family, _, _), network in zip(jobs, fitted, strict=True):
        networks[family].append(network)
    return StructureSurrogate(networks)


def fit_member(family: str, runs: pd.DataFrame, seed: int) -> Network:
    proportions, ratios = proportions_in(runs), ratios_in(family, runs)
    if family in ("dip", "support"):  # with none of either, the ratio is 1
        some = {name: column[::4].copy() for name, column in proportions.items()}
        for name in (
            ("shear_share",) if family == "dip" else ("fill_height", "fill_ucs", "confinement")
        ):
            some[name][:] = 0
        proportions = {name: np.append(column, some[name]) for name, column in proportions.items()}
        ratios = np.append(ratios, np.ones(len(some["width"])))
    guess, inputs = inputs_of(family, proportions)
    network = Network.untrained(inputs, _HIDDEN.get(family, _USUAL_HIDDEN), False, seed)
    usual_error = 0.012 + 0.006 / ratios  # of the logarithm: both a share and an amount matter
    return monotone_fit(
        network,
        inputs,
        np.log(ratios / guess),
        partial(_order, family, seed),
        usual_error,
        4.0,
        rounds=8,
    )


def worse_pairs(family: str, seed: list[int], count: int) -> tuple[Columns, Columns, Floats]:
    """Pillars; the same, each changed in one of the WAYS; and the share of sound strength left."""
    random = np.random.default_rng(seed)
    better = proportions_in(random_proportions(family, iter(random.random((DIMENSIONS, count)))))
    way, less = np.array(WAYS[family])[random.integers(len(WAYS[family]), size=count)], 1 - STEP
    worse = {
        name: column * np.where(way != name, 1, 1 / less if name in _MORE_IS_WORSE else less)
        for name, column in better.items()
    }
    worse["length"] = better["length"] * worse["width"] / better["width"]
    one = np.ones(count)
    left = lunder_pakalnis(worse["width"], one, np.where(way == "ucs", less, 1)) / lunder_pakalnis(
        better["width"], one, one
    )
    worse |= {name: worse[name] / left for name in STRESSES}
    if family == "support":  # a narrower pillar may gain more, if its load is greater by as much
        left = left * worse["width"] / better["width"]
    return better, worse, left


def _order(family: str, seed: int, round_: int) -> Order:
    better, worse, left = worse_pairs(family, [seed, round_], _PAIRS)
    (high, higher), (low, lower) = inputs_of(family, better), inputs_of(family, worse)
    return Order(lower, higher, np.full(_PAIRS, 0.02 * STEP), np.log(high / (low * left)))
