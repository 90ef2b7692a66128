"""Tables of places: with headings, or bare lines of x, y and z."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.disk import decode, read_bytes, source_of
from pillarwise.files.surface.coordinates import Stated
from pillarwise.files.surface.headings import Heading, column_of, recognise
from pillarwise.files.tables.blocks import HEADER_WITHIN
from pillarwise.files.tables.cells import ANY_NUMBER, NumberColumn, decide_marks
from pillarwise.files.tables.formats import read_sheet
from pillarwise.files.tables.headers import is_number
from pillarwise.files.tables.headings import Meaning
from pillarwise.files.tables.sheets import Row, Sheet, TableLike, limit_rows
from pillarwise.rock.arrays import Floats
from pillarwise.rock.quantity import Quantity
from pillarwise.wording import listed

_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")
_COMMENTS = ("#", "/", "!", "%")
_EXAMPLES = {"x": "x or easting", "y": "y or northing", "z": "z, elevation or RL"}
_LENGTH = Quantity("", "", "m", -1e39, 1e39)
_SAMPLE = 1000


@dataclass(frozen=True)
class Places:
    """`points` has a row for each of the table's, in the file's units. NaN goes with a fault."""

    points: Floats
    stated: Stated
    faults: dict[int, str]
    form: str


def name_of(table: TableLike) -> str:
    """For the front of a message."""
    return "" if isinstance(table, pd.DataFrame) else Path(table).name


def read_points(table: TableLike, reading: Reading) -> Sheet:
    """As `read_sheet`, and also the text that survey programs write, with spaces or no headings."""
    if not isinstance(table, pd.DataFrame):
        data = read_bytes(path := Path(table))
        if not data.startswith(_NOT_TEXT):
            with located(path.name):
                limit_rows(data.count(b"\n") - HEADER_WITHIN)
                sheet = _bare(decode(data, reading.encoding)[0])
            if sheet is not None:
                sheet.source = source_of(path, data)
                return sheet
    return read_sheet(table, reading, recognise)


def places_in(sheet: Sheet, axes: str, reading: Reading) -> Places:
    """The columns for the `axes`, which are "xy" or "xyz"."""
    found = [_required(sheet, axis) for axis in axes]
    headings = [heading for _, heading in found]
    columns = [numbers_of(sheet.columns[j], h, reading.decimal or sheet.decimal) for j, h in found]
    decide_marks(columns, reading.decimal, sheet.decimal)
    faults = dict(sheet.faults)
    for heading, column in zip(headings, columns, strict=True):
        for i in np.flatnonzero(np.isnan(column.values)).tolist():
            cause = column.faults.get(i, "it is blank")
            faults.setdefault(i, f"row {sheet.rows[i]}, column '{heading.text}': {cause}")
    x, y = headings[:2]
    if x.in_degrees != y.in_degrees or (x.factor and y.factor and x.factor != y.factor):
        raise InputError(f"columns '{x.text}' and '{y.text}' are not in the same unit")
    unit = x.factor or y.factor
    vertical = headings[2].factor if "z" in axes else None
    stated = Stated(unit=unit, vertical=vertical, typed=unit is not None, degrees=x.in_degrees)
    points = np.column_stack([column.values for column in columns])
    points /= [_meaning(heading).factor or 1.0 for heading in headings]
    form = f"{sheet.form}; columns {listed([heading.text for heading in headings])}"
    return Places(points, stated, dict(sorted(faults.items())), form)


def numbers_of(cells: Row, heading: Heading, mark: str | None) -> NumberColumn:
    """A column that awaits `decide_marks`. A long one of plain numbers is converted at once, for speed."""
    meaning = _meaning(heading)
    if len(cells) > _SAMPLE:
        marks = NumberColumn.read(cells[:_SAMPLE], meaning).marks
        if mark != "," and (marks or set(mark or "")) == {"."}:
            with suppress(ValueError, TypeError):
                values = np.array(cells, dtype=float) * (meaning.factor or 1.0)
                return NumberColumn(meaning.quantity, cells, values, marks=marks)
    return NumberColumn.read(cells, meaning)


def _meaning(heading: Heading) -> Meaning:
    """A cell may repeat its heading's unit. Under no unit, it can state none."""
    if _LENGTH.factor(heading.unit):
        return Meaning(_LENGTH, heading.unit)
    return Meaning(Quantity("", "", ANY_NUMBER.quantity.unit, _LENGTH.low, _LENGTH.high))


def _required(sheet: Sheet, axis: str) -> tuple[int, Heading]:
    if (found := column_of(axis, sheet.headings)) is None:
        there = listed([heading for heading in sheet.headings if heading], 12)
        raise InputError(f"no column is headed {_EXAMPLES[axis]}; there are {there}")
    return found


def _bare(text: str) -> Sheet | None:
    """Lines of numbers under no headings, or under headings between spaces. None for other text."""
    lines = (
        (number, line)
        for number, raw in enumerate(io.StringIO(text, newline=None), 1)
        if (line := raw.strip(" \t\n\x1a")) and not line.startswith(_COMMENTS)
    )
    number, first = next(lines, (0, ""))
    if _has_axes(first.split()) and not set(first) & set(",;\t|"):
        headings = first.split()
        delimiter = None
        body = list(lines)
        form = f"text split at spaces, headings in row {number}"
    else:
        splitting = (each for each in (";", None, ",") if _are_numbers(first.split(each)))
        if (delimiter := next(splitting, "")) == "":
            return None
        headings, form = _implied(text, number, first.split(delimiter))
        body = [(number, first), *lines]
    if not body:
        return None
    limit_rows(len(body))
    cells = list[str]()
    faults = {}
    for i, (number, line) in enumerate(body):
        row = line.split(delimiter)
        if len(row) != len(headings):
            faults[i] = f"row {number} has {len(row)} cells, and {len(headings)} are expected"
            row = [""] * len(headings)
        cells += row
    columns: list[Row] = [cells[j :: len(headings)] for j in range(len(headings))]
    decimal = None if delimiter == ";" else "."
    return Sheet(headings, columns, [row[0] for row in body], form, decimal=decimal, faults=faults)


def _implied(text: str, number: int, cells: list[str]) -> tuple[list[str], str]:
    """The headings of numbers that start in that row: those of a comment above, or else x, y, z."""
    for line in text[:100_000].splitlines()[: number - 1]:
        line = line.lstrip("".join(_COMMENTS))
        for delimiter in (";", ",", "\t", None):
            names = [name.strip() for name in line.split(delimiter)]
            if len(names) == len(cells) and _has_axes(names):
                return names, "text with its headings in a comment"
    if len(cells) != 3:
        raise InputError(
            f"row {number} has {len(cells)} numbers and no headings, so which are x, y and z is not "
            "known. Put a row of headings above it"
        )
    return ["x", "y", "z"], "text without headings"


def _has_axes(names: Sequence[str]) -> bool:
    return len(names) < 100 and {"x", "y", "z"} <= {recognise(name[:200]) for name in names}


def _are_numbers(cells: Sequence[str]) -> bool:
    return len(cells) >= 3 and all(is_number(cell) and not cell.endswith(",") for cell in cells)
