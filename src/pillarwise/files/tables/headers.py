"""Headers of more than one row: units below the names, and groups above them."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

from pillarwise.files.tables.conditions import state_in_heading
from pillarwise.files.tables.extracted import OTHER_THINGS, asks_if_extracted
from pillarwise.files.tables.headings import is_unit, stated_unit
from pillarwise.files.tables.sheets import Recogniser, Row

_OF_THE_FUTURE = re.compile(r"plan|propos|design|schedul|to be|future|predict", re.IGNORECASE)
_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d\s.,'’]*(?:[eE][-+]?\d+)?\s*%?\s*")


def is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return _NUMBER.fullmatch(cell) is not None
    return isinstance(cell, int | float)


def plain_texts(row: Row) -> list[str]:
    return [" ".join(str(cell).split()) for cell in row]


def is_unit_row(row: Row, header: Row) -> bool:
    """Whether a row holds units and no numbers."""
    cells = [str(c).strip() for c, h in zip(row, header, strict=False) if is_filled(c) and c != h]
    units = [cell for cell in cells if is_unit(cell) and cell != "-"]
    written = set(cells) - {"-"}
    mostly_units = 0 < len(written) <= 2 * len(units)
    return mostly_units and not any(cell[0].isdigit() for cell in cells)


def with_units(headings: list[str], row: Row) -> list[str]:
    units = [text.strip("()[] -–—") for text in plain_texts(row)][: len(headings)]
    pairs = zip_longest(headings, units, fillvalue="")
    return [f"{name} ({unit})" if unit and unit != name else name for name, unit in pairs]


def divides(lower: Row, upper: Row) -> bool:
    """Whether a row divides the headings above it into columns, as "design" and "actual" do "width".

    It has no numbers, and fills a column that has no heading, or one that is merged with the next.
    """
    if any(map(is_number, lower)) or any(text[:1].isdigit() for text in plain_texts(lower)):
        return False
    pairs = zip_longest(plain_texts(upper), plain_texts(lower), fillvalue="")
    return any(
        left_above and left_below and below and above in ("", left_above)
        for (left_above, left_below), (above, below) in pairwise(pairs)
    )


def joined(upper: Row, lower: Row, recognises: Recogniser) -> list[str]:
    """One heading for each column of a two-row header.

    A group and its part are read together where that means something, as "Room" over "Width" does.
    Otherwise the part alone is the heading, or else the group alone, if no other column means that.
    """
    pairs = []
    group = ""
    for above, below in zip_longest(plain_texts(upper), plain_texts(lower), fillvalue=""):
        group = above or (group if below else "")
        pairs.append((group, "" if below == group else below))
    together = [_together(group, part) for group, part in pairs]
    taken = set(map(recognises, together))
    groups = Counter(group for group, _ in pairs)
    headings = []
    for (group, part), both in zip(pairs, together, strict=True):
        choices = [_in_unit_of(part, group), *([group] if groups[group] == 1 else [])]
        free = [choice for choice in choices if recognises(choice) not in {None, *taken}]
        if _is_of_ticks(part, group):
            free = [part]
        headings.append(both if recognises(both) or not free else free[0])
    return headings


def _is_of_ticks(part: str, group: str) -> bool:
    """Whether a part such as "Extracted" or "Spalling" says today's state of the pillar itself."""
    is_of_another_thing = OTHER_THINGS.search(group) or _OF_THE_FUTURE.search(group)
    return not is_of_another_thing and (asks_if_extracted(part) or bool(state_in_heading(part)))


def _together(group: str, part: str) -> str:
    if group and is_unit(part):
        return f"{group} ({part.strip('()[] ')})"
    return f"{group} {part}".strip()


def _in_unit_of(part: str, group: str) -> str:
    """A part takes the unit of its group, as "Width" does under "Dimensions (ft)"."""
    unit = stated_unit(group, part)
    return f"{part} ({unit})" if unit else part
