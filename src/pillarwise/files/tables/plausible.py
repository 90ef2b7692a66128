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


def refuse_implausible(column: NumberColumn, *, mark_is_stated: bool, unit_is_stated: bool) -> None:
    """Record a fault for each implausible cell, and blank its value."""
    name = column.quantity.name
    if name in _MOST_MPA and not unit_is_stated:
        _refuse_kilopascals(column, _MOST_MPA[name])
    if name in _FLATTERING:
        _refuse_outliers(column, _FLATTERING[name])
    if name == "depth" and not mark_is_stated:
        _refuse_lost_thousands(column)
    column.values[list(column.faults)] = np.nan


def _refuse_kilopascals(column: NumberColumn, most: float) -> None:
    for i in np.flatnonzero(column.values >= most).tolist():
        if is_number(column.cells[i]):
            column.faults[i] = (
                f"'{text_of(column.cells[i])}' would be very high in MPa. Put its unit, kPa or MPa, in "
                "the heading"
            )


def _refuse_outliers(column: NumberColumn, flattering: str) -> None:
    values = column.values
    odd = _far_from_the_rest(values, flattering)
    usual = values[~odd & ~np.isnan(values)]
    for i in np.flatnonzero(odd).tolist():
        column.faults[i] = (
            f"'{text_of(column.cells[i])}' reads as {values[i]:g} {column.quantity.symbol}, among others "
            f"of about {np.median(usual):g}. Is a thousands mark or a unit misread?"
        )


def _refuse_lost_thousands(depths: NumberColumn) -> None:
    for i in depths.ambiguous:
        if depths.values[i] < _SHALLOWEST_IN_MILLIMETRES:
            depths.faults.setdefault(
                i,
                f"'{text_of(depths.cells[i])}' reads as {depths.values[i]:g} m. If that is a thousands mark, "
                "leave it out",
            )


def _far_from_the_rest(values: Floats, flattering: str) -> Flags:
    """Which values lie beyond a wide gap: those on its `flattering` side, "low" or "high", unless
    they outnumber the rest tenfold."""
    known = np.sort(values[~np.isnan(values)])
    steps = known[1:] / known[:-1]
    if not len(steps) or steps.max() < _APART:
        return np.zeros(len(values), dtype=bool)
    below = int(steps.argmax()) + 1
    low, high = values < known[below], values >= known[below]
    suspect, other = (low, high) if flattering == "low" else (high, low)
    return np.asarray(suspect if suspect.sum() <= 10 * other.sum() else other)
