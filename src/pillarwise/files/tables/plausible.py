"""Values that are possible, but that their own column makes implausible."""

import numpy as np

from pillarwise.files.tables.cells import NumberColumn, text_of
from pillarwise.files.tables.headers import is_number
from pillarwise.rock.arrays import Flags, Floats

_APART = 200  # times. A lost thousands mark gives 1,000; a pillar at a portal, under 100.
_FLATTERING = {"depth": "low", "stress": "low", "room_width": "low", "height": "low", "ucs": "high"}
"""The quantities that are checked, and the side on which a slip would flatter the pillar."""
_MOST_MPA = {"joint_cohesion": 15, "band_cohesion": 10, "floor_cohesion": 15, "confinement": 5}
"""These are often given in kPa. From such a number, a column must say that it means MPa."""
_SHALLOWEST_IN_MILLIMETRES = 5  # m: nobody gives less cover than this to three decimals


def refuse_implausible(column: NumberColumn, mark_is_stated: bool, unit_is_stated: bool) -> None:
    """Record a fault for each such cell."""
    name = column.quantity.name
    if name in _MOST_MPA and not unit_is_stated:
        for i in np.flatnonzero(column.values >= _MOST_MPA[name]).tolist():
            if is_number(column.cells[i]):
                column.faults[i] = (
                    f"'{text_of(column.cells[i])}' would be very high in MPa. Put its unit, kPa or MPa, in "
                    "the heading"
                )
                column.values[i] = np.nan
    if name not in _FLATTERING:
        return
    values = column.values
    odd = _far_from_the_rest(values, _FLATTERING[name])
    usual = values[~odd & ~np.isnan(values)]
    for i in np.flatnonzero(odd).tolist():
        column.faults[i] = (
            f"'{text_of(column.cells[i])}' reads as {values[i]:g} {column.quantity.symbol}, among others "
            f"of about {np.median(usual):g}. Is a thousands mark or a unit misread?"
        )
    if name == "depth" and not mark_is_stated:
        for i in column.torn:
            if values[i] < _SHALLOWEST_IN_MILLIMETRES:
                column.faults.setdefault(
                    i,
                    f"'{text_of(column.cells[i])}' reads as {values[i]:g} m. If that is a thousands mark, "
                    "leave it out",
                )
    values[list(column.faults)] = np.nan


def _far_from_the_rest(values: Floats, flattering: str) -> Flags:
    """The values on one side of a wide gap: the fewer, or if they are not many more, the flattering."""
    known = np.sort(values[~np.isnan(values)])
    steps = known[1:] / known[:-1]
    if not len(steps) or steps.max() < _APART:
        return np.zeros(len(values), dtype=bool)
    below = int(steps.argmax()) + 1
    low, high = values < known[below], values >= known[below]
    suspect, other = (low, high) if flattering == "low" else (high, low)
    return np.asarray(suspect if suspect.sum() <= 10 * other.sum() else other)
