"""A column of ordered labels."""

from collections.abc import Sequence

import numpy as np

from pillarwise.errors import InputError
from pillarwise.files.learning.features import FeatureTable
from pillarwise.files.tables.cells import BLANKS
from pillarwise.rock.arrays import Floats
from pillarwise.rock.quantities import COLUMNS, STATES
from pillarwise.rock.quantity import plain_word
from pillarwise.wording import option

MAX_LEVELS = 10
_SLIGHT = ("none", "no", "slight", "light", "weak", "low", "minor", "moderate", "medium")
_GRAVE = ("strong", "high", "heavy", "major", "severe", "violent", "extreme", "critical")
_KNOWN_ORDERS = ((*_SLIGHT, *_GRAVE), ("no", "yes"), ("false", "true"))


def looks_like_levels(table: FeatureTable, column: int) -> bool:
    """Words are levels, and so are a few small whole numbers."""
    cells = table.cells(column)
    numbers = cells.values[~np.isnan(cells.values)]
    codes = (
        set(numbers.tolist()) <= set(range(7))
        and table.sheet.headings[column] != "yielded_fraction"
    )
    return len(cells.faults) > len(numbers) or (codes and len(numbers) > 0)


def read_levels(
    table: FeatureTable, column: int, stated: Sequence[str]
) -> tuple[list[str], Floats]:
    """The levels from best to worst, and each row's position among them; NaN where it has none."""
    words = [_plain(word) for word in table.words(column)]
    levels = [_plain(str(level)) for level in stated] or _order(words, table.sheet.headings[column])
    if set(levels) <= set(STATES):
        levels = list(STATES)
    if not 2 <= len(set(levels)) == len(levels) <= MAX_LEVELS:
        raise InputError(f"give 2 to {MAX_LEVELS} different levels, not {', '.join(levels)}")
    places = {level: float(i) for i, level in enumerate(levels)}
    strange = {i: w for i, w in enumerate(words) if w not in places and w not in BLANKS}
    table.record(
        column, {i: f"'{w}' is not one of {', '.join(levels)}" for i, w in strange.items()}
    )
    return levels, np.array([places.get(word, np.nan) for word in words])


def _plain(word: str) -> str:
    return COLUMNS["observed"].choose(word) or plain_word(word)


def _order(words: list[str], heading: str) -> list[str]:
    filled = [word for word in words if word not in BLANKS]
    found = set(filled)
    if 2 * sum(word in STATES for word in filled) > len(filled):
        return list(STATES)
    if all(word.isdecimal() for word in found):
        return sorted(found, key=int)
    for order in _KNOWN_ORDERS:
        if found <= set(order):
            return [word for word in order if word in found]
    raise InputError(
        f"the order of the levels in '{heading}' is not known; list them from best to worst with "
        f"{option('levels')}. It has {', '.join(sorted(found)[:12])}"
    )
