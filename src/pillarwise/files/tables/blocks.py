"""From a grid of cells to one table: its blocks, each under its own header, without titles and totals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from itertools import pairwise, zip_longest
from typing import NamedTuple

from pillarwise.errors import InputError
from pillarwise.files.tables import headers
from pillarwise.files.tables.headers import is_filled, is_number
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.sheets import Recogniser, Row, Sheet, limit_rows
from pillarwise.wording import agreeing, listed

HEADER_WITHIN = 100  # rows
ENOUGH_HEADINGS = 3
"""A row with so many recognised headings is a header, wherever it stands."""
_TOTAL = re.compile(
    r"(sum|mean|average|avg|min(imum)?|max(imum)?|median|count|std\.? ?dev)[:.\s]*"
    r"|.*\b(sub-?)?totals?\b.*|(average|mean) .*|.* (average|mean)[:.\s]*",
    re.IGNORECASE,
)
_LIKE_AN_ID = re.compile(r"[A-Za-z]\d+")  # A1 to A5 are headings in a paper, and pillars in a mine
_Numbered = list[tuple[int, Row]]
_keeps_totals = ContextVar("keeps_totals", default=False)


class Merit(NamedTuple):
    """How like a header a row is: by its recognised headings, and then by its cells of text."""

    recognised: int
    texts: int


@dataclass(frozen=True)
class _Block:
    """`body` has its rows with their numbers in the grid, and `totals` the numbers of those left out."""

    header_row: int
    headings: list[str]
    body: _Numbered
    totals: list[int]


@contextmanager
def every_row() -> Iterator[None]:
    """Take no row for a total, where rows have free names such as "Total fuel station"."""
    token = _keeps_totals.set(True)
    try:
        yield
    finally:
        _keeps_totals.reset(token)


def best_header(rows: Sequence[Row], recognises: Recogniser) -> tuple[int, Merit]:
    """The position of the likeliest header, and its merit."""
    merits = [_merit(row, recognises) for row in rows[:HEADER_WITHIN]] or [Merit(0, 0)]
    best = max(merits)
    return merits.index(best), best


def sheet_of(grid: Sequence[Row], recognises: Recogniser, form: str) -> Sheet:
    """The table in a grid of cells. `form` says in words what kind of file the grid came from."""
    starts = _header_rows(grid, recognises)
    tops = [_top_of(grid, start) for start in starts]
    titles = [row for row in grid[: tops[0]] if any(map(is_filled, row))]
    blocks = []
    for top, start, end in zip(tops, starts, [*tops[1:], len(grid)], strict=True):
        while end < len(grid) and end - 1 > start and _is_title(grid, end - 1):
            end -= 1
            titles.append(grid[end])
        blocks += _side_by_side(_block(grid, top, start, end, recognises), recognises)
    if not any(block.body for block in blocks):
        raise InputError(f"no rows below the headings in row {starts[0] + 1}")
    _refuse_rows_above(grid[: tops[0]], blocks[0])
    limit_rows(sum(len(block.body) for block in blocks))
    headings, columns = _stacked(blocks)
    body = [(number, row, len(block.headings)) for block in blocks for number, row in block.body]
    if totals := sorted({number for block in blocks for number in block.totals}):
        form += f", without the totals in {_rows(totals)}"
    return Sheet(
        headings,
        columns,
        rows=[number for number, _, _ in body],
        form=f"{form}, headings in {_rows(sorted({block.header_row for block in blocks}))}",
        title=" ".join(str(cell) for row in titles for cell in row if is_filled(cell)),
        faults={
            i: f"row {number}: more cells than headings; is a comma splitting a number?"
            for i, (number, row, count) in enumerate(body)
            if len(row) > count and any(map(is_filled, row[count:]))
        },
    )


def _rows(numbers: list[int]) -> str:
    return f"{agreeing(len(numbers), 'row', 'rows')} {listed(numbers, 8)}"


def _merit(row: Row, recognises: Recogniser) -> Merit:
    texts = {c.strip() for c in row if isinstance(c, str) and re.search(r"[^\W\d]", c[:200])}
    known = [text for text in texts if recognises(text[:200]) is not None]
    symbols = [text for text in known if _LIKE_AN_ID.fullmatch(text)]
    dates = sum(isinstance(cell, date) for cell in row) if len(known) > len(symbols) else 0
    may_be_ids = len(symbols) if len(symbols) < ENOUGH_HEADINGS else 0
    return Merit(recognised=len(known) - may_be_ids, texts=len(texts) + dates)


def _header_rows(grid: Sequence[Row], recognises: Recogniser) -> list[int]:
    """The best of the first rows, and any other row of headings. Of two rows together, the better."""
    best, merit = best_header(grid, recognises)
    if merit.texts < 2:
        raise InputError("found no row of column headings")
    merits = {best: merit.recognised + 0.5}  # so that it wins a tie
    for i, row in enumerate(grid):
        if i != best and len(row) > 1 and not any(map(is_number, reversed(row))):
            known = _merit(row, recognises).recognised
            if known >= ENOUGH_HEADINGS or row == grid[best]:
                merits[i] = known
    return [i for i in sorted(merits) if merits.get(i - 1, -1) < merits[i] >= merits.get(i + 1, -1)]


def _top_of(grid: Sequence[Row], start: int) -> int:
    """The first row of a header: the one above it, if that holds groups of its columns."""
    above = grid[start - 1] if start else []
    places = [j for j, cell in enumerate(above) if is_filled(cell)]
    first = next(j for j, cell in enumerate(grid[start]) if is_filled(cell))
    is_a_title = not places or (len({above[j] for j in places}) == 1 and places[0] <= first)
    return start - 1 if not is_a_title and headers.divides(grid[start], above) else start


def _is_title(grid: Sequence[Row], i: int) -> bool:
    """Whether row `i`, which lies above a later header, is blank or a title.

    A lone name straight below other rows may be a pillar, and is no title.
    """
    cells = [cell for cell in grid[i] if is_filled(cell)]
    if not cells:
        return True
    if len(cells) > 2 or any(map(is_number, cells)):
        return False
    after_a_gap = sum(map(is_filled, grid[i - 1])) <= 1
    is_a_phrase = " " in str(cells[0]).strip()
    is_a_lone_word = len(cells) == 1 and str(cells[0]).isalpha()
    return after_a_gap or is_a_phrase or is_a_lone_word


def _block(grid: Sequence[Row], top: int, start: int, end: int, recognises: Recogniser) -> _Block:
    body = [
        (number, row)
        for number, row in enumerate(grid[start + 1 : end], start + 2)
        if any(map(is_filled, row)) and not _is_comment(row)
    ]
    headings = headers.plain_texts(grid[start])
    if top < start:
        headings = headers.joined(grid[top], grid[start], recognises)
    elif len(body) > 1 and headers.divides(below := body[0][1], grid[start]):
        unheaded = any(is_filled(cell) and not h for h, cell in zip(headings, below, strict=False))
        if unheaded or not headers.is_unit_row(below, grid[start]):
            headings = headers.joined(grid[start], body.pop(0)[1], recognises)
    if len(body) > 1 and not any(str(cell).strip("-–—=: ") for cell in body[0][1]):
        del body[0]  # a rule under the headings
    if body and headers.is_unit_row(body[0][1], grid[start]):
        headings = headers.with_units(headings, body.pop(0)[1])
    totals = (
        {number for number, row in body if _is_total(row) and not _is_beside(row, headings)}
        if len(body) > 1
        else set()
    )
    return _Block(top + 1, headings, [row for row in body if row[0] not in totals], sorted(totals))


def _side_by_side(block: _Block, recognises: Recogniser) -> list[_Block]:
    """A block whose headings start again, with other ids beneath them, is several."""
    keys = [key(heading) for heading in block.headings]
    ids = [j for j, heading in enumerate(block.headings) if heading and recognises(heading) == "id"]
    repeats = [j for j in ids if keys[j] == keys[ids[0]]]
    if len(repeats) < 2 or all(
        len({*(row[j] for j in repeats if j < len(row))}) < 2 for _, row in block.body
    ):
        return [block]
    first = next(j for j, name in enumerate(keys) if name)
    starts = [j - (repeats[0] - first) for j in repeats]
    if any(keys[j] != keys[first] for j in starts):
        return [block]
    parts = []
    for start, end in pairwise([*starts, len(keys)]):
        body = [(number, row[start:end]) for number, row in block.body]
        body = [(n, row) for n, row in body if any(map(is_filled, row)) and not _is_total(row)]
        parts.append(_Block(block.header_row, block.headings[start:end], body, block.totals))
    return parts


def _is_beside(row: Row, headings: list[str]) -> bool:
    """Whether a row goes on into another block, which may not have ended."""
    first = next(filter(None, headings), "")
    return headings.count(first) > 1 and any(
        heading == first and is_filled(cell) and not _is_total([cell])
        for heading, cell in zip(headings, row, strict=False)
    )


def _is_comment(row: Row) -> bool:
    return len(row) == 1 and str(row[0]).startswith("#")


def _is_total(row: Row) -> bool:
    if _keeps_totals.get():
        return False
    first = next(filter(is_filled, row))
    return isinstance(first, str) and 2 < len(first) < 60 and bool(_TOTAL.fullmatch(first.strip()))


def _refuse_rows_above(above: Sequence[Row], first: _Block) -> None:
    """Rows above the first header that have numbers where its pillars do are pillars too, and no title."""
    if not first.body:
        return
    numeric = [j for j, cell in enumerate(first.body[0][1]) if is_number(cell)]
    for number, row in enumerate(above, 1):
        if len(numeric) >= 3 and all(j < len(row) and is_number(row[j]) for j in numeric[:4]):
            raise InputError(
                f"row {number} looks like a pillar, but lies above the headings in row {first.header_row}. "
                "Give its block the same headings"
            )


def _stacked(blocks: list[_Block]) -> tuple[list[str], list[Row]]:
    """The blocks one below another. A heading that a block lacks is blank there."""
    total = sum(len(block.body) for block in blocks)
    done = 0
    headings: dict[tuple[str, int], str] = {}
    columns: dict[tuple[str, int], list[object]] = {}
    for block in blocks:
        count = len(block.headings)
        seen = Counter[str]()
        padded = zip_longest(block.headings, *(row[:count] for _, row in block.body), fillvalue="")
        for heading, *cells in padded:
            name = str(heading) if len(str(heading)) == 1 else key(str(heading))  # h is not H
            place = name, seen[name]
            seen[name] += 1
            headings.setdefault(place, str(heading))
            columns.setdefault(place, [""] * total)[done : done + len(cells)] = cells
        done += len(block.body)
    return list(headings.values()), list(columns.values())
