"""The simulations that the default surrogate learns from, and is checked against."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from pillarwise.rock.arrays import Columns, Floats
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.simulation.study import Span, unit_sample
from pillarwise.simulation.surrogate import DOMAIN

TRAINING_LOADS = (Span(0.03, 0.45), Span(0.45, 0.8), Span(0.8, 1.0))
SLENDER_LOADS = tuple(
    Span(*ends) for ends in pairwise([0.1, 0.35, 0.5, 0.6, 0.7, 0.8, 0.88, 0.95, 1])
)
CHECKING_LOADS = (Span(0.1, 2.0, log=True),)
"""Loads over the pillar's own strength: one is drawn from each span."""

TRAINING_RATIOS = Span(0.5, 3.0, log=True)
"""Stress ratios. The domain stops at 2: past it yield is erratic, and some wide ribs collapse early."""

_RIBS = 0.38
_SQUARES = 0.24
_LONGEST = 12.0
_PILLAR = ("width", "length", "shape", "height", "room_width", "ucs", "gsi", "mi")


def _draw(name: str, shares: Floats) -> Floats:
    return Span(*DOMAIN[name], log=name != "gsi").at(shares)


def random_pillars(shares: Iterator[Floats]) -> Columns:
    """Pillars over the domain, from seven arrays of numbers between 0 and 1."""
    ratio = _draw("width_to_height", next(shares))
    gsi = _draw("gsi", next(shares))
    plan = next(shares)
    mi = _draw("mi", next(shares))
    rooms = _draw("room_to_width", next(shares))
    height = Span(3, 10).at(next(shares))
    ucs = Span(30, 300).at(next(shares))
    width = ratio * height
    length = np.where(
        plan < _RIBS, np.inf, width / np.interp(plan, [_RIBS, 1 - _SQUARES], [1 / _LONGEST, 1])
    )
    return {
        "width": width,
        "length": length,
        "height": height,
        "room_width": rooms * width,
        "ucs": ucs,
        "gsi": gsi,
        "mi": mi,
    }


def trials(
    design: str,
    count: int,
    seed: int,
    loads: tuple[Span, ...],
    reach: float = 1,
    ratios: Span = TRAINING_RATIOS,
) -> list[dict[str, Any]]:
    """Pillars spread over the domain, each with some loads and stress ratios.

    `reach` is the share of the range of ln(w/h) that they cover, from its slender end.
    """
    points = unit_sample(design, count, 7 + 2 * len(loads), seed)
    points[:, 0] *= reach
    shares = iter(points.T)
    columns = random_pillars(shares)
    for i, span in enumerate(loads):
        columns |= {
            f"share_{i}": span.at(next(shares)),
            f"ratio_{i}": ratios.at(next(shares)),
        }
    rows = [{name: float(f"{c[i]:.6g}") for name, c in columns.items()} for i in range(count)]
    rib = {"shape": "rib", "length": None}
    return [row | (rib if np.isinf(row["length"]) else {"shape": "rectangular"}) for row in rows]


def loads_of(trial: Iterable[str]) -> range:
    """The numbers of the loads of a trial that has these keys."""
    return range(sum(name.startswith("share_") for name in trial))


def results(trial: Iterable[str]) -> list[str]:
    """The keys that `run_trial` gives for it."""
    return ["strength", *(f"{name}_{i}" for i in loads_of(trial) for name in ("status", "yielded"))]


def run_trial(trial: Mapping[str, Any], cancel: threading.Event | None = None) -> dict[str, Any]:
    """Find a pillar's strength, then mine it under each of its loads."""
    pillar = {name: trial[name] for name in _PILLAR}
    strength = solve(make_case(pillar | {"test": "compress"}), cancel=cancel).strength
    found: dict[str, Any] = {"strength": strength}
    for i in loads_of(trial) if strength else ():
        load = {"stress": trial[f"share_{i}"] * strength, "stress_ratio": trial[f"ratio_{i}"]}
        mined = solve(make_case(pillar | load), cancel=cancel)
        found |= {f"status_{i}": mined.status, f"yielded_{i}": mined.yielded_fraction}
    return found
