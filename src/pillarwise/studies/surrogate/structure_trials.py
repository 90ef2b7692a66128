"""The simulations that the surrogates of structure and support learn from, and are checked against.

They are drawn from three populations: the `whole` of the ranges; `usual` pillars, where accuracy matters
most; and those with a `feeble` layer, which are usual but for its cohesion.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pillarwise.rock.arrays import Columns, Flags, Floats
from pillarwise.rock.structure import SKEW_RIB_LENGTH
from pillarwise.simulation.proportions import RANGES
from pillarwise.simulation.study import Span, unit_sample

RUNS = {
    "dip": {"whole": 300, "usual": 300},
    "joint": {"whole": 900, "usual": 1800},
    "fabric": {"whole": 120, "usual": 320},
    "band": {"whole": 450, "usual": 700, "feeble": 120},
    "floor": {"whole": 240, "usual": 450, "feeble": 80},
    "support": {"whole": 200, "usual": 300},
}
"""How many each surrogate learns from."""
RESULTS = ("flawed", "supported")
DIMENSIONS = 14
_WHOLE = RANGES | dict.fromkeys(("band_cohesion", "floor_cohesion"), (0.0005, 0.3))
_USUAL = RANGES | {
    "width": (0.4, 3.0),
    "room_to_width": (0.5, 2.5),
    "gsi": (35.0, 65.0),
    "mi": (8.0, 28.0),
    "shear_share": (0.0, 0.36),
    "joint_friction": (20.0, 42.0),
    "joint_cohesion": (0.001, 0.1),
    "fabric_friction": (20.0, 42.0),
    "fabric_cohesion": (0.008, 0.2),
    "band_friction": (5.0, 30.0),
    "band_cohesion": (0.001, 0.05),
    "band_thickness": (0.004, 0.15),
    "floor_friction": (0.0, 35.0),
    "floor_cohesion": (0.0015, 0.12),
    "floor_to_width": (0.03, 1.0),
    "fill_ucs": (0.008, 0.15),
    "confinement": (0.0, 0.025),
}
POPULATIONS = {
    "whole": _WHOLE,
    "usual": _USUAL,
    "feeble": _USUAL
    | {name: (RANGES[name][0], 0.0007) for name in ("band_cohesion", "floor_cohesion")},
}

_RIBS = (0.25, 0.8)  # their share of the narrow and of the widest pillars, which are slow in 3D
_SQUARES = 0.55  # of the others
_SLOW = ("band", "fabric")  # more of these are ribs, and fewer of the others dip
_FLAT = 0.6  # the share of pillars with no shear, but in the family of dip
_STRAIGHT = 0.35  # the share of planes that dip along the width, besides those in ribs
_USUAL_RIBS = 0.2
_USUAL_SQUARES = 0.7
_USUAL_FLAT = 0.75
_GOOD_ROCK = 0.45  # the share of usual pillars at the reference GSI
_DEFAULT_MI = 0.7  # and with an mi of 15


def _after(share: float, shares: Floats) -> Floats:
    """0 for the first `share` of the numbers, and the rest spread from 0 to 1."""
    return np.maximum(shares - share, 0) / (1 - share)


def _draw(name: str, shares: Floats, population: str, log: bool = True) -> Floats:
    low, high = POPULATIONS[population][name]
    return Span(low, high, log).at(shares)


def _sound(family: str, shares: Iterator[Floats], population: str) -> tuple[Columns, Flags]:
    """The pillars without their feature, and which are ribs."""
    usual = population != "whole"
    breadth = next(shares) ** 1.25
    plan = next(shares)
    shear = next(shares)
    gsi = next(shares)
    mi = next(shares)
    rooms = next(shares)
    ribs, squares = np.interp(breadth, [0.5, 1], _RIBS), _SQUARES
    if usual:
        ribs, squares = np.full(len(plan), _USUAL_RIBS), _USUAL_SQUARES
    elif family in _SLOW:
        ribs = (1 + ribs) / 2
    rib = plan < ribs
    if family != "dip":
        shear = _after(_USUAL_FLAT if usual else _FLAT, shear)
    if family in _SLOW and not usual:
        shear = np.where(rib, shear, _after(0.5, shear) * 0.8)
    width = _draw("width", breadth, population)
    stretch = np.interp((plan - ribs) / (1 - ribs), [0, 1 - squares], [1 / SKEW_RIB_LENGTH, 1])
    own_mi = _draw("mi", _after(_DEFAULT_MI, mi) if usual else mi, population)
    pillars = {
        "width": width,
        "length": np.where(rib, np.inf, width / stretch),
        "shear_share": _draw("shear_share", shear, population, log=False),
        "gsi": _draw(
            "gsi", 1 - _after(_GOOD_ROCK, gsi) if usual else np.sqrt(gsi), population, log=False
        ),
        "mi": np.where(usual & (mi < _DEFAULT_MI), 15.0, own_mi),
        "room_width": width * _draw("room_to_width", rooms, population),
        "disturbance": np.zeros(len(width)),
    }
    return pillars, rib


def random_proportions(family: str, shares: Iterator[Floats], population: str) -> Columns:
    """Pillars of one family, from DIMENSIONS arrays of numbers between 0 and 1."""
    pillars, rib = _sound(family, shares, population)

    def draw(name: str, log: bool = True) -> Floats:
        return _draw(name, next(shares), population, log)

    if family == "support":
        kind = next(shares)  # fill, then both, then confinement
        pillars["fill_height"] = np.where(kind < 0.75, draw("fill_height", log=False), np.nan)
        pillars["fill_ucs"] = np.where(kind < 0.75, draw("fill_ucs"), np.nan)
        confinement = _draw("confinement", next(shares) ** 2, population, log=False)
        pillars["confinement"] = np.where(kind > 0.55, confinement, np.nan)
    elif family != "dip":
        pillars[f"{family}_friction"] = draw(f"{family}_friction", log=False)
        pillars[f"{family}_cohesion"] = draw(f"{family}_cohesion")
    if family == "floor":
        pillars["floor_thickness"] = pillars["width"] * draw("floor_to_width")
    elif family == "band":
        pillars["band_level"] = np.interp(next(shares), [0.3, 0.65], [0.5, 1])
        pillars["band_thickness"] = draw("band_thickness")
    elif family in ("joint", "fabric"):
        pillars[f"{family}_dip"] = np.interp(next(shares), [0, 0.08, 0.92, 1], [0, 25, 82, 90])
        turn = np.where(rib, 0, 90 * _after(_STRAIGHT, next(shares)))
        pillars[f"{family}_direction"] = np.where(next(shares) < 0.5, turn, 180 - turn)
    return pillars


def structure_trials(
    family: str, design: str, count: int, seed: int, population: str
) -> list[dict[str, Any]]:
    columns = random_proportions(
        family, iter(unit_sample(design, count, DIMENSIONS, seed).T), population
    )
    return [
        {name: None if math.isnan(c[i]) else float(f"{c[i]:.6g}") for name, c in columns.items()}
        for i in range(count)
    ]
