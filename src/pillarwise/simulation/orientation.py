"""The worst way for a joint or a fabric to lie, where its dip or its direction is not known."""

import itertools

import numpy as np

from pillarwise.rock.arrays import Columns, Flags, taken
from pillarwise.rock.features import DEFECTS
from pillarwise.simulation.proportions import PLANES, proportions_of, without
from pillarwise.simulation.structure_surrogate import structure_surrogate

_DIPS = (60.0, 35.0, 40.0, 45.0, 50.0, 55.0, 65.0, 70.0, 80.0)
_ON_A_FLAT_SEAM = (0.0, 15.0, 30.0, 45.0)  # farther round, a plane only meets more rock
_ON_A_DIPPING_SEAM = (0.0, 180.0, *np.arange(15.0, 180, 15))


def with_worst_planes(pillars: Columns, margin: float = 0.0) -> Columns:
    """The `pillars`, as `proportions_of` takes them, with each such blank filled in by the surrogate.

    A plane is only turned from the axis of the width if that lowers the ratio by over a `margin`.
    """
    pillars = dict(pillars)
    for plane in PLANES:
        names = f"{plane}_dip", f"{plane}_direction"
        there = ~np.isnan(pillars[f"{plane}_friction"])
        blanks = [there & np.isnan(pillars[name]) for name in names]
        if not np.any(blanks):
            continue
        dipping = pillars["dip"] > 0
        pillars |= {name: pillars[name].copy() for name in names}
        for no_dip, no_direction, tilted in itertools.product((False, True), repeat=3):
            rows: Flags = (
                there & (blanks[0] == no_dip) & (blanks[1] == no_direction) & (dipping == tilted)
            )
            if rows.any() and (no_dip or no_direction):
                directions = _ON_A_DIPPING_SEAM if tilted else _ON_A_FLAT_SEAM
                some = without(taken(pillars, rows), *set(DEFECTS) - {plane})
                tried = itertools.product(
                    _DIPS if no_dip else [some[names[0]]],
                    directions if no_direction else [some[names[1]]],
                )
                choices = [
                    dict(zip(names, np.broadcast_arrays(*pair, some["dip"]), strict=False))
                    for pair in tried
                ]
                for name, worst in _worst_of(some, choices, margin).items():
                    pillars[name][rows] = worst
    return pillars


def _worst_of(pillars: Columns, choices: list[Columns], margin: float) -> Columns:
    surrogate = structure_surrogate()
    ratios = np.array([surrogate.flawed(proportions_of(pillars | c)) for c in choices])
    ratios[0] -= margin
    best = ratios.argmin(0)[None]
    return {
        name: np.take_along_axis(np.array([c[name] for c in choices]), best, 0)[0]
        for name in choices[0]
    }
