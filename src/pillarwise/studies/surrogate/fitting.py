"""Fitting the networks of strength and yield, on pairs of pillars too, so that they are monotone."""

from functools import partial

import numpy as np
import pandas as pd

from pillarwise.learning.folds import in_parallel
from pillarwise.learning.network import Network, Order, monotone_fit
from pillarwise.progress import listener
from pillarwise.rock.arrays import Columns, Floats
from pillarwise.rock.load import concentration
from pillarwise.simulation.surrogate import (
    GEOMETRY,
    Surrogate,
    strength_by,
    strength_inputs,
    yield_inputs,
)
from pillarwise.studies.surrogate.trials import TRAINING_RATIOS, loads_of, random_pillars

_STEP = 0.04  # by which the pillars of a pair differ
_PAIRS = 100_000
_ROUNDS = 24
_WAYS = ("gsi", "width", "both sides", "ucs")  # the last tells only under a load
_MEMBERS = 4  # networks of yield, whose mean is taken


def pillars_of(runs: pd.DataFrame, load: int | None = None) -> Columns:
    """The pillars of some trials, under one of their loads."""
    pillars = {name: runs[name].to_numpy(float) for name in (*GEOMETRY, "ucs", "gsi", "mi")}
    pillars["length"] = np.nan_to_num(pillars["length"], nan=np.inf)
    if load is not None:
        pillars["stress"] = (runs[f"share_{load}"] * runs["strength"]).to_numpy(float)
        pillars["stress_ratio"] = runs[f"ratio_{load}"].to_numpy(float)
    return pillars


def fit(runs: pd.DataFrame, rounds: int = _ROUNDS) -> Surrogate:
    """The network of strength, with its error on every seventh run held out; then those of yield."""
    runs = runs.dropna(subset="strength")
    inputs = strength_inputs(pillars_of(runs))
    logs = np.log(runs["strength"] / runs["ucs"]).to_numpy()
    held = np.arange(len(runs)) % 7 == 0
    jobs = [(inputs[rows], logs[rows], rounds) for rows in (~held, slice(None))]
    trial, strength = in_parallel(_strength_network, jobs)
    error_sd = float(np.sqrt(np.mean((trial(inputs[held]) - logs[held]) ** 2)))

    parts = []
    shares = []
    for load in loads_of(runs.columns):
        standing = runs[runs[f"status_{load}"] == "equilibrium"]
        pillars = pillars_of(standing, load)
        parts.append(yield_inputs(pillars, strength_by(strength, pillars)))
        shares.append(standing[f"yielded_{load}"])
    job = (np.concatenate(parts), np.concatenate(shares), strength, rounds)
    members = in_parallel(_yield_network, [(*job, seed) for seed in range(_MEMBERS)])
    yielding = list(listener().track(members, _MEMBERS, "Fitting"))
    return Surrogate(strength, yielding, round(error_sd, 4))


def _strength_network(inputs: Floats, logs: Floats, rounds: int) -> Network:
    network = Network.untrained(inputs, (24, 16), share=False, seed=0)
    return monotone_fit(
        network, inputs, logs, _strength_order, usual_error=0.01, penalty=0.3, rounds=rounds
    )


def _yield_network(
    inputs: Floats, shares: Floats, strength: Network, rounds: int, seed: int
) -> Network:
    network = Network.untrained(inputs, (40, 24), share=True, seed=seed)
    pairs = partial(_yield_order, strength)
    return monotone_fit(
        network, inputs, shares, pairs, usual_error=0.03, penalty=2.0, rounds=rounds
    )


def _pairs(seed: int, loaded: bool) -> tuple[Columns, Columns]:
    """Pillars, and the same with less of one thing each: GSI, width, both sides, or UCS."""
    random = np.random.default_rng(seed)
    shares = (random.random((8, _PAIRS)) * 1.2 - 0.1).clip(0, 1)  # crowds the domain's edges
    better = random_pillars(iter(shares))
    way = np.array(_WAYS)[random.integers(len(_WAYS) if loaded else len(_WAYS) - 1, size=_PAIRS)]
    lessened = {
        "gsi": way == "gsi",
        "ucs": way == "ucs",
        "width": (way == "width") | (way == "both sides"),
        "length": way == "both sides",
    }
    worse = better | {
        name: better[name] * np.where(rows, 1 - _STEP, 1) for name, rows in lessened.items()
    }
    kept_centres = random.random(_PAIRS) < 0.5
    width_lost = better["width"] - worse["width"]
    worse["room_width"] = better["room_width"] + np.where(kept_centres, width_lost, 0.0)
    return better, worse


def _strength_order(seed: int) -> Order:
    better, worse = _pairs(seed, loaded=False)
    return Order(
        strength_inputs(worse),
        strength_inputs(better),
        np.full(_PAIRS, 0.02 * _STEP),
        np.zeros(_PAIRS),
    )


def _yield_order(strength: Network, seed: int) -> Order:
    """Pairs of pillars at the same depth, of which the worse must yield more."""
    better, worse = _pairs(seed, loaded=True)
    random = np.random.default_rng([seed, 1])
    ratio = TRAINING_RATIOS.at(random.random(_PAIRS))
    stress = strength_by(strength, worse) * random.uniform(0.001, 1.1, _PAIRS).clip(max=1)
    stresses = [
        stress * concentration(p["width"], p["length"], p["room_width"]) for p in (better, worse)
    ]
    lower, higher = (
        yield_inputs(
            p | {"stress": load * stress / stresses[1], "stress_ratio": ratio},
            strength_by(strength, p),
        )
        for p, load in zip((better, worse), stresses, strict=True)
    )
    return Order(lower, higher, np.full(_PAIRS, 0.5 * _STEP), np.zeros(_PAIRS))
