"""The worst that the input allows, where it leaves open how a plane lies or at what level a band is.

Pillars here are as `proportions_of` takes them.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from pillarwise.rock.arrays import Columns, Flags, Floats, taken
from pillarwise.rock.features import DEFECTS
from pillarwise.rock.structure import daylight_dip
from pillarwise.simulation.proportions import PLANES, proportions_of, without
from pillarwise.simulation.structure_surrogate import structure_surrogate

_DIPS = np.arange(10.0, 90, 10)
_JUST_UNDER = 0.1  # degrees
_ON_A_FLAT_SEAM = (0.0, 15.0, 30.0, 45.0)  # farther round, a plane only meets more rock
_ON_A_DIPPING_SEAM = (0.0, 180.0, *np.arange(15.0, 180, 15))
_LEVELS = (1.0, 0.5)


def ways_to_lie(pillars: Columns, plane: str) -> Iterator[tuple[Flags, list[Columns]]]:
    """Groups of the pillars that have such a plane, each with the dips and directions to try for them."""
    dip, direction = f"{plane}_dip", f"{plane}_direction"
    there = ~np.isnan(pillars[f"{plane}_friction"])
    kinds = np.isnan(pillars[dip]), np.isnan(pillars[direction]), pillars["dip"] > 0
    for kind in itertools.product((False, True), repeat=3):
        rows = there & np.all(
            [flags == chosen for flags, chosen in zip(kinds, kind, strict=True)], axis=0
        )
        if not rows.any():
            continue
        no_dip, no_direction, dipping = kind
        some = taken(pillars, rows)
        ones = np.ones(rows.sum())
        turns = [turn * ones for turn in (_ON_A_DIPPING_SEAM if dipping else _ON_A_FLAT_SEAM)]
        ways = [
            {dip: tilt, direction: turn}
            for turn in (turns if no_direction else [some[direction]])
            for tilt in (_dips_to_try(some, turn) if no_dip else [some[dip]])
        ]
        yield rows, ways


def _dips_to_try(pillars: Columns, direction: Floats) -> list[Floats]:
    """The steepest that daylight, either way from the seam, are the likeliest to slide."""
    steepest = (
        daylight_dip(direction, pillars["width"], pillars["length"], pillars["height"])
        - _JUST_UNDER
    )
    seam = pillars["dip"] * np.cos(np.radians(direction))
    daylighting = [np.abs(seam + side * steepest).clip(0, 90) for side in (1, -1)]
    return [*daylighting, *(np.full(len(seam), dip) for dip in _DIPS)]


def with_worst(pillars: Columns, margin: float = 0.0) -> Columns:
    """With each such blank filled in, by the surrogate.

    The first way that is tried is kept unless another lowers the ratio by over a `margin`.
    """
    groups = [(plane, *group) for plane in PLANES for group in ways_to_lie(pillars, plane)]
    unplaced = (pillars["band_thickness"] > 0) & np.isnan(pillars["band_level"])
    if unplaced.any():
        groups.append(
            ("band", unplaced, [{"band_level": np.full(unplaced.sum(), at)} for at in _LEVELS])
        )
    worst = dict(pillars)
    for defect, rows, ways in groups:
        if len(ways) > 1:
            alone = without(taken(pillars, rows), *set(DEFECTS) - {defect})
            ratios = np.array(
                [structure_surrogate().flawed(proportions_of(alone | way)) for way in ways]
            )
            ratios[0] -= margin
            chosen = ratios.argmin(0), np.arange(rows.sum())
            for name in ways[0]:
                worst[name] = worst[name].copy()
                worst[name][rows] = np.array([way[name] for way in ways])[chosen]
    return worst
