"""Searches over whole centimetres, for a test that is dear."""

import math
from collections.abc import Callable

Test = Callable[[int], bool]

WIDENING = 1.3


def centimetres(metres: float) -> int:
    """Rounded down, but not for the error of a float."""
    return math.floor(100 * metres + 1e-6)


def edge(passes: Test, passing: int, failing: int, within: float = 0.0) -> int:
    """The size that passes next to one that fails, or `within` a share of it. Either may be the greater."""
    while abs(passing - failing) > max(1, within * passing):
        trial = (failing + passing) // 2
        if passes(trial):
            passing = trial
        else:
            failing = trial
    return passing


def least(
    passes: Test, start: int, top: int, step: float = WIDENING, within: float = 0.0
) -> int | None:
    """The least size from `start` to `top` that passes. It widens by steps, so no trial is far over it."""
    failing, trial = start - 1, start
    while trial <= top:
        if passes(trial):
            return edge(passes, trial, failing, within)
        failing, trial = trial, max(min(math.ceil(trial * step), top), trial + 1)
    return None
