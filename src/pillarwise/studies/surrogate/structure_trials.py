"""The simulations that the surrogates of structure and support learn from, and are checked against."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pillarwise.rock.arrays import Columns, Floats
from pillarwise.rock.structure import SKEW_RIB_LENGTH
from pillarwise.simulation.proportions import RANGES
from pillarwise.simulation.study import Span, unit_sample

RUNS = {"dip": 400, "joint": 3600, "band": 1400, "support": 900, "floor": 800, "fabric": 700}
"""How many each surrogate learns from."""
RESULTS = ("flawed", "supported")
DIMENSIONS = 14

_RIBS = (0.25, 0.8)  # their share of the narrow and of the widest pillars, which are slow in 3D
_SQUARES = 0.55  # of the others
_SLOW = ("band", "fabric")  # more of these are ribs, and fewer of the others dip
_FLAT = 0.6  # the share of pillars with no shear, but in the family of dip
_STRAIGHT = 0.35  # the share of planes that dip along the width, besides those in ribs


def _draw(name: str, shares: Floats, log: bool = True) -> Floats:
    return Span(*RANGES[name], log=log).at(shares)


def _after(share: float, shares: Floats) -> Floats:
    """0 for the first `share` of the numbers, and the rest spread from 0 to 1."""
    return np.maximum(shares - share, 0) / (1 - share)


def random_proportions(family: str, shares: Iterator[Floats]) -> Columns:
    """Pillars of one family over its domain, from DIMENSIONS arrays of numbers between 0 and 1."""
    breadth, plan = next(shares) ** 1.25, next(shares)
    width, ribs = _draw("width", breadth), np.interp(breadth, [0.5, 1], _RIBS)
    if family in _SLOW:
        ribs = (1 + ribs) / 2
    rib = plan < ribs
    stretch = np.interp((plan - ribs) / (1 - ribs), [0, 1 - _SQUARES], [1 / SKEW_RIB_LENGTH, 1])
    shear = next(shares) if family == "dip" else _after(_FLAT, next(shares))
    if family in _SLOW:
        shear = np.where(rib, shear, _after(0.5, shear) * 0.8)
    pillars = {
        "width": width,
        "length": np.where(rib, np.inf, width / stretch),
        "shear_share": _draw("shear_share", shear, log=False),
        "gsi": _draw("gsi", np.sqrt(next(shares)), log=False),
        "mi": _draw("mi", next(shares)),
        "room_width": width * _draw("room_to_width", next(shares)),
        "disturbance": np.zeros(len(width)),
    }
    if family == "support":
        kind = next(shares)  # fill, then both, then confinement
        return pillars | {
            "fill_height": np.where(kind < 0.75, _draw("fill_height", next(shares), False), np.nan),
            "fill_ucs": np.where(kind < 0.75, _draw("fill_ucs", next(shares)), np.nan),
            "confinement": np.where(
                kind > 0.55, _draw("confinement", next(shares) ** 2, False), np.nan
            ),
        }
    if family == "dip":
        return pillars
    pillars[f"{family}_friction"] = _draw(f"{family}_friction", next(shares), log=False)
    pillars[f"{family}_cohesion"] = _draw("cohesion", next(shares))
    if family == "floor":
        return pillars | {"floor_thickness": width * _draw("floor_to_width", next(shares))}
    if family == "band":
        level = np.interp(next(shares), [0.3, 0.65], [0.5, 1])
        return pillars | {
            "band_thickness": _draw("band_thickness", next(shares)),
            "band_level": level,
        }
    dip = np.interp(next(shares), [0, 0.08, 0.92, 1], [0, 25, 82, 90])
    turn = np.where(rib, 0, 90 * _after(_STRAIGHT, next(shares)))
    direction = np.where(next(shares) < 0.5, turn, 180 - turn)
    return pillars | {f"{family}_dip": dip, f"{family}_direction": direction}


def structure_trials(family: str, design: str, count: int, seed: int) -> list[dict[str, Any]]:
    columns = random_proportions(family, iter(unit_sample(design, count, DIMENSIONS, seed).T))
    return [
        {name: None if math.isnan(c[i]) else float(f"{c[i]:.6g}") for name, c in columns.items()}
        for i in range(count)
    ]
