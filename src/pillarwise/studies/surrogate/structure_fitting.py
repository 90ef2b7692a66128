"""Fitting the surrogates of structure and support, so that they are monotone where the physics is.

The runs are few for so many inputs, and a Gaussian process makes the most of them. But it is slow to ask,
and need not be monotone. So it teaches a small network, on many more pillars and on pairs of them.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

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
from pillarwise.simulation.structure_surrogate import (
    LEAST_RATIO,
    OFFSET,
    StructureSurrogate,
    scored,
)
from pillarwise.studies.surrogate.structure_trials import (
    DIMENSIONS,
    POPULATIONS,
    random_proportions,
)

STEP = 0.05
"""By which the pillars of a pair differ."""
WAYS = {
    "dip": ("width", "shear_share"),
    "joint": ("width", "ucs", "gsi", "joint_friction", "joint_cohesion"),
    "fabric": ("width", "ucs", "gsi", "fabric_friction", "fabric_cohesion"),
    "band": (
        "width",
        "ucs",
        "gsi",
        "band_friction",
        "band_cohesion",
        "band_thickness",
        "shear_share",
    ),
    "floor": (
        "width",
        "ucs",
        "gsi",
        "floor_friction",
        "floor_cohesion",
        "floor_thickness",
        "shear_share",
    ),
    "support": ("ucs", "fill_height", "fill_ucs", "confinement"),
}
"""The changes for the worse that no pillar of a family may gain by."""

_MORE_IS_WORSE = ("shear_share", "band_thickness", "floor_thickness")
_BY_GSI = 0.025  # about the least that ln(strength) gains for a point of GSI
_TAUGHT = 18_000
_PAIRS = 80_000
_ROUNDS = 20
_TUNED_ON = 1500  # runs, which is enough to set the process's scales
_HIDDEN = (40, 24)
_PENALTY = 4.0
_ROUGH_STEPS = 300
_NOTHING = {"dip": ("shear_share",), "support": ("fill_height", "fill_ucs", "confinement")}


def proportions_in(trials: Columns | pd.DataFrame) -> Columns:
    """Some trials' own columns, and NaN for the others."""
    blank = np.full(len(trials["width"]), np.nan)
    names = (*SOUND, "shear_share", *STRUCTURE)
    return {name: np.asarray(trials.get(name, blank), float) for name in names}


def answers_in(family: str, runs: pd.DataFrame) -> Floats:
    """What a family's surrogate should give for its runs: a ratio, or what support adds to one."""
    flawed, supported = (np.asarray(runs[name], float) for name in ("flawed", "supported"))
    return np.maximum(supported - flawed, 0) if family == "support" else flawed.clip(LEAST_RATIO, 1)


def fit_structure(runs: Mapping[str, pd.DataFrame]) -> StructureSurrogate:
    """Dip comes first, since the others start from it. The runs of support tell of dip too."""
    answered = {family: table.dropna(subset="supported") for family, table in runs.items()}
    dips = pd.concat([answered.pop("dip"), answered["support"].query("shear_share > 0")])
    networks = {"dip": fit_family("dip", dips, StructureSurrogate({}))}
    jobs = [(family, table, StructureSurrogate(networks)) for family, table in answered.items()]
    fitted = listener().track(in_parallel(fit_family, jobs), len(jobs), "Fitting")
    return StructureSurrogate(networks | dict(zip(answered, fitted, strict=True)))


@dataclass(frozen=True)
class _Family:
    """`so_far` knows the ratio for dip, unless that is this family."""

    name: str
    so_far: StructureSurrogate

    def inputs(self, proportions: Columns) -> tuple[Floats, Floats]:
        """The score of the first guess, and the inputs."""
        ones = np.ones(len(proportions["width"]))
        dipping = ones if self.name == "dip" else self.so_far.dipping(proportions)
        guess, inputs = inputs_of(self.name, proportions, dipping)
        return scored(guess), inputs


def fit_family(name: str, runs: pd.DataFrame, so_far: StructureSurrogate) -> Network:
    family = _Family(name, so_far)
    runs = runs.sample(frac=1, random_state=0)
    proportions = proportions_in(runs)
    answers = answers_in(name, runs)
    if name in _NOTHING:
        # With no shear a pillar loses nothing, and with no support it gains nothing.
        bare = {
            key: column[::4] * (0.0 if key in _NOTHING[name] else 1.0)
            for key, column in proportions.items()
        }
        proportions = {key: np.append(column, bare[key]) for key, column in proportions.items()}
        answers = np.append(answers, np.full(len(bare["width"]), 1.0 if name == "dip" else 0.0))
    guess, inputs = family.inputs(proportions)
    teacher = _process(inputs, scored(answers) - guess, _usual_error(answers))
    more_guess, more = family.inputs(_random(name, np.random.default_rng(0), _TAUGHT))
    guess = np.append(guess, more_guess)
    inputs = np.concatenate([inputs, more])
    taught = teacher(inputs)

    def pairs(round_: int) -> Order:
        better, worse, left = worse_pairs(name, [round_], _PAIRS)
        high, higher = family.inputs(better)
        low, lower = family.inputs(worse)
        # Strength is the ratio times the sound strength, of which the worse pillar has less.
        ratio = (np.exp(low + rough(lower)) - OFFSET).clip(LEAST_RATIO)
        return Order(
            lower,
            higher,
            np.full(_PAIRS, 0.01 * STEP),
            high - low + scored(ratio) - scored(ratio * left),
        )

    errors = _usual_error((np.exp(guess + taught) - OFFSET).clip(0))
    none = Order(inputs[:0], inputs[:0], np.zeros(0), np.zeros(0))
    untrained = Network.untrained(inputs, _HIDDEN, share=False, seed=0)
    rough = untrained.trained(inputs, taught, none, errors, _PENALTY, _ROUGH_STEPS)
    return monotone_fit(
        rough, inputs, taught, pairs, usual_error=errors, penalty=_PENALTY, rounds=_ROUNDS
    )


def _usual_error(answers: Floats) -> Floats:
    """In the score, where both an amount and a share of the answer are at stake."""
    return (0.01 + 0.016 * answers) / (answers + OFFSET)


def _process(inputs: Floats, outputs: Floats, errors: Floats) -> Callable[[Floats], Floats]:
    """The mean of a Gaussian process, with a scale of its own for each input."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    centre = inputs.mean(0)
    scale = inputs.std(0)
    mean = outputs.mean()
    x = (inputs - centre) / scale
    y = outputs - mean
    few = slice(_TUNED_ON)
    kernel = 0.1 * Matern(np.full(x.shape[1], 8.0), (1.0, 60.0), nu=1.5)
    # It warns when an input that hardly matters is at its bound.
    with warnings.catch_warnings(action="ignore"):
        tuned = GaussianProcessRegressor(kernel, alpha=errors[few] ** 2).fit(x[few], y[few]).kernel_
    process = GaussianProcessRegressor(tuned, alpha=errors**2, optimizer=None).fit(x, y)
    return lambda asked: mean + process.predict((asked - centre) / scale)


def _random(family: str, random: np.random.Generator, count: int) -> Columns:
    """The proportions of so many pillars, from each population alike."""
    each = math.ceil(count / len(POPULATIONS))
    parts = []
    for population in POPULATIONS:
        shares = iter(random.random((DIMENSIONS, each)))
        parts.append(proportions_in(random_proportions(family, shares, population)))
    return {name: np.concatenate([part[name] for part in parts])[:count] for name in parts[0]}


def worse_pairs(family: str, seed: list[int], count: int) -> tuple[Columns, Columns, Floats]:
    """Pillars; the same, each changed in one of the WAYS; and the share of sound strength left."""
    random = np.random.default_rng(seed)
    better = _random(family, random, count)
    way = random.choice(WAYS[family], count)
    less = 1 - STEP
    worse = {
        name: column * np.where(way != name, 1, 1 / less if name in _MORE_IS_WORSE else less)
        for name, column in better.items()
    }
    worse["length"] = better["length"] * worse["width"] / better["width"]
    one = np.ones(count)
    left = lunder_pakalnis(worse["width"], one, np.where(way == "ucs", less, 1))
    left /= lunder_pakalnis(better["width"], one, one)
    left *= np.exp(_BY_GSI * (worse["gsi"] - better["gsi"]))
    return better, worse | {name: worse[name] / left for name in STRESSES}, left
