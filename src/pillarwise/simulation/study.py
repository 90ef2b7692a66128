"""A study: which pillars a sweep simulates, and what it records of each."""

import itertools
import math
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats
from pillarwise.rock.quantities import CASE_KEYS

MAX_RUNS = 1_000_000
RESULTS = ("status", "load", "strength", "fos", "yielded_fraction", "core_yielded", "message")
ANSWERS = ("equilibrium", "collapse", "completed")


@dataclass(frozen=True)
class Span:
    """A range to draw from, or to cut into `count` values for a grid."""

    low: float
    high: float
    log: bool = False
    count: int | None = None

    def at(self, shares: Floats) -> Floats:
        if self.log:
            return np.asarray(self.low * (self.high / self.low) ** shares)
        return self.low + (self.high - self.low) * shares


@dataclass(frozen=True)
class Study:
    """`vary` gives each varied case key a Span or a list of values."""

    design: str
    fixed: Mapping[str, Any]
    vary: Mapping[str, Span | list[Any]]
    runs: int = 100
    seed: int = 0

    def points(self) -> list[dict[str, Any]]:
        """The varied keys of each run."""
        if self.design == "grid":
            axes = [_grid_axis(name, values) for name, values in self.vary.items()]
            if (count := math.prod(map(len, axes))) > MAX_RUNS:
                raise InputError(f"the grid has {count:,} runs; the limit is {MAX_RUNS:,}")
            rows: Any = itertools.product(*axes)
        else:
            shares = unit_sample(self.design, self.runs, len(self.vary), self.seed)
            rows = zip(*map(_drawn, self.vary, self.vary.values(), shares.T), strict=True)
        return [dict(zip(self.vary, row, strict=True)) for row in rows]


def unit_sample(design: str, count: int, inputs: int, seed: int) -> Floats:
    """Points (count, inputs) in the unit cube: a Latin hypercube, or a scrambled Sobol sequence."""
    from scipy.stats import qmc

    engine = qmc.Sobol if design == "sobol" else qmc.LatinHypercube
    with warnings.catch_warnings(action="ignore"):  # that the count is no power of two
        return np.asarray(engine(inputs, rng=seed).random(count))


def _drawn(name: str, values: Span | list[Any], shares: Floats) -> list[Any]:
    if isinstance(values, list):
        return [values[int(share * len(values))] for share in shares]
    if CASE_KEYS[name].kind == "whole":
        return [round(value) for value in values.at(shares).tolist()]
    return [float(f"{value:.6g}") for value in values.at(shares)]


def _grid_axis(name: str, values: Span | list[Any]) -> list[Any]:
    if isinstance(values, list):
        return values
    if values.count is None:
        raise InputError(f"in a grid, the range of {name} needs a count")
    return list(dict.fromkeys(_drawn(name, values, np.linspace(0, 1, values.count))))


def run(keys: Mapping[str, Any], cancel: threading.Event | None = None) -> dict[str, Any]:
    """The RESULTS of one case. Whatever goes wrong becomes its status, so that the rest go on."""
    from pillarwise.simulation.case_keys import make_case
    from pillarwise.simulation.solution import solve_with_strength

    try:
        solution = solve_with_strength(make_case(keys), cancel=cancel)
    except Exception as error:
        status = "invalid" if isinstance(error, InputError) else "error"
        return {"status": status, "message": " ".join(str(error).split()) or repr(error)}
    names = ("status", "strength", "fos", "yielded_fraction", "core_yielded")
    return {name: getattr(solution, name) for name in names} | {"load": solution.case.stages.stress}
