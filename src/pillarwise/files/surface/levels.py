"""Levels that are not the ground's: stand-ins for no data, and a second surface."""

import numpy as np

from pillarwise.rock.arrays import Floats
from pillarwise.wording import listed

_STAND_INS = (0, -99, -999, -999.9, -999.25, -9999, -9999.9, -9999.99, 9999, -32767, -32768, 32767)
_BEYOND = 65_000  # m: above any mine's false datum, and below 65535 and 99999
_LEAST_GAP = 10.0  # in the file's unit
_LEAST_PARTING = 20.0  # m


def without_stand_ins(levels: Floats, unit: float) -> tuple[Floats, list[str]]:
    """NaN in place of values such as -9999, and a warning of them. `unit` is theirs, in metres.

    0 and 9999 can be true levels, so a value counts only if it stands well apart from the rest.
    """
    missing = np.abs(levels) * unit > _BEYOND
    suspects = {value: np.abs(levels - value) < 1e-3 for value in _STAND_INS}
    suspects = {value: found for value, found in suspects.items() if found.any()}
    if suspects:
        doubtful = np.any([missing, np.isnan(levels), *suspects.values()], axis=0)
        rest = np.unique(levels[~doubtful])
        step = np.diff(rest).max(initial=0)
        for value, found in suspects.items():
            gap = np.abs(rest - value).min(initial=np.inf)
            may_be_true = abs(value) < 100 and len(rest) < 3 and found.mean() >= 0.5
            if gap > max(_LEAST_GAP, 3 * step) and not may_be_true:
                missing |= found
    if not missing.any():
        return levels, []
    values = listed([f"{value:g}" for value in np.unique(levels[missing])])
    warning = f"levels of {values} are taken to mean no data, so it has no ground there."
    return np.where(missing, np.nan, levels), [warning]


def parting(levels: Floats) -> str:
    """Words for a wide gap between two groups of levels [m], as of the ground and a mine below it."""
    distinct = np.unique(levels[np.isfinite(levels)])
    steps = np.diff(distinct)
    if len(steps) < 2:
        return ""
    second, widest = np.argsort(steps)[-2:]
    if steps[widest] < max(_LEAST_PARTING, 5 * steps[second]):
        return ""
    return (
        f"its levels fall into two groups, up to {distinct[widest]:,.1f} m and from "
        f"{distinct[widest + 1]:,.1f} m, and one of them may not be the ground"
    )
