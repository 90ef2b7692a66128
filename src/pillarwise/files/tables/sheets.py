"""From a CSV, a workbook or a DataFrame to headings and the cells beneath them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.disk import PathLike, decode, read_bytes, source_of
from pillarwise.files.tables.archives import unzipped, word_table
from pillarwise.files.tables.headings import is_unit

MAX_ROWS = 1_000_000
_HEADER_WITHIN = 100  # rows
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_TOTAL = re.compile(
    r"\s*((grand |sub-?)?totals?|sum|mean|average|min(imum)?|max(imum)?)[:.\s]*", re.I
)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row: TypeAlias = Sequence[object]
Recogniser: TypeAlias = Callable[[str], bool]
TableLike: TypeAlias = PathLike | pd.DataFrame


@dataclass
class Sheet:
    """`rows` numbers the cells of each column as the user's spreadsheet would.

    `faults` says, by position, what is wrong with a row as a whole.
    """

    headings: list[str]
    columns: list[Row]
    rows: list[int]
    form: str
    title: str = ""
    decimal: str | None = None
    faults: dict[int, str] = field(default_factory=dict)
    source: dict[str, str] = field(default_factory=dict)


def read_sheet(table: TableLike, reading: Reading, recognises: Recogniser) -> Sheet:
    """Read a table. Its header is the row with most headings that the caller `recognises`."""
    if isinstance(table, pd.DataFrame):
        return _from_frame(table)
    path = Path(table)
    data = read_bytes(path)
    with located(path.name):
        contents = unzipped(data)
        if (grid := word_table(contents)) is not None:
            sheet = _below_header(grid, recognises, "a Word table")
        elif contents.startswith(b"%PDF"):
            raise InputError(
                "a PDF cannot be read; paste its table into a spreadsheet and save that"
            )
        else:
            reader = _from_workbook if contents.startswith(_WORKBOOK_SIGNATURES) else _from_text
            sheet = reader(contents, reading, recognises)
    sheet.source = source_of(path, data)
    return sheet


def _from_frame(frame: pd.DataFrame) -> Sheet:
    _limit_rows(len(frame))
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), "")
    columns: list[Row] = [column.tolist() for _, column in cells.items()]
    rows = list(range(1, len(frame) + 1))
    return Sheet([str(name) for name in frame.columns], columns, rows, "a DataFrame", decimal=".")


def _from_text(data: bytes, reading: Reading, recognises: Recogniser) -> Sheet:
    text, encoding = decode(data, reading.encoding)
    text = text.rstrip("\x1a")

    def split(delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        line = 0
        try:
            for row in reader:
                yield row
                line = reader.line_num
        except csv.Error as error:
            raise InputError(
                f"line {line + 1}: a quotation mark is out of place ({error})"
            ) from None

    def best_header(delimiter: str) -> tuple[int, int]:
        top = text[:100_000].splitlines()[:_HEADER_WITHIN]
        return _find_header(list(csv.reader(top, delimiter=delimiter)), recognises)[1]

    delimiter = max(_DELIMITERS, key=best_header)
    rows = list(islice(split(delimiter, strict=True), MAX_ROWS + _HEADER_WITHIN + 1))
    sheet = _below_header(rows, recognises, f"{encoding} text split at {_DELIMITERS[delimiter]}")
    sheet.decimal = "." if delimiter == "," else None
    return sheet


def _from_workbook(data: bytes, reading: Reading, recognises: Recogniser) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        wanted = [n for n in names if n.casefold() == (reading.sheet or n).casefold()]
        if not wanted:
            raise InputError(f"no sheet is called '{reading.sheet}'; it has {', '.join(names)}")
        grids = {name: _cells(book, name) for name in wanted}
    except CalamineError as error:
        raise InputError(
            f"not a readable workbook; damaged, or under a password? ({error})"
        ) from None
    known = {name: _find_header(grid, recognises)[1][0] for name, grid in grids.items()}
    tables = [name for name in grids if known[name] >= 3] or [max(grids, key=known.__getitem__)]
    if tables[0] == "Register" and "Basis" in names:  # the other sheets of our own are results
        del tables[1:]
    if len(tables) > 1:
        raise InputError(f"sheets {', '.join(tables)} all hold tables; choose one with --sheet")
    return _below_header(grids[tables[0]], recognises, f"sheet '{tables[0]}'")


def _cells(book: CalamineWorkbook, name: str) -> Sequence[Row]:
    """A sheet's cells. One merged down a column counts for each of its rows; #REF! stays visible."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > 50 * MAX_ROWS:
        raise InputError(f"sheet '{name}' spans too many cells; delete strays far from the table")
    grid = [
        [cell.value if type(cell) is CellError else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right <= last_column:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _find_header(rows: Sequence[Row], recognises: Recogniser) -> tuple[int, tuple[int, int]]:
    """The header's position and its merit: the headings recognised, then the cells of text."""

    def merit(row: Row) -> tuple[int, int]:
        texts = {c.strip() for c in row if isinstance(c, str) and re.search(r"[^\W\d]", c[:200])}
        return sum(recognises(text[:200]) for text in texts), len(texts)

    merits = [merit(row) for row in rows[:_HEADER_WITHIN]] or [(0, 0)]
    return merits.index(max(merits)), max(merits)


def _below_header(grid: Sequence[Row], recognises: Recogniser, form: str) -> Sheet:
    start, (_, texts) = _find_header(grid, recognises)
    if texts < 2:
        raise InputError("found no row of column headings")
    header = grid[start]
    headings = [" ".join(str(cell).split()) for cell in header]
    body = [
        (number, row)
        for number, row in enumerate(grid[start + 1 :], start + 2)
        if any(map(_filled, row)) and row != header and not _is_comment(row)
    ]
    if len(body) > 1 and not any(str(cell).strip("-–—=: ") for cell in body[0][1]):
        del body[0]  # a rule under the headings
    while len(body) > 1 and _TOTAL.fullmatch(str(next(filter(_filled, body[-1][1])))):
        form += f", without the totals in row {body.pop()[0]}"
    if body and _is_unit_row(body[0][1], header):
        units = [str(cell).strip("()[] ") for cell in body.pop(0)[1]]
        pairs = zip_longest(headings, units[: len(headings)], fillvalue="")
        headings = [f"{name} ({unit})" if unit and unit != name else name for name, unit in pairs]
    if not body:
        raise InputError(f"no rows below the headings in row {start + 1}")
    _limit_rows(len(body))
    count = len(headings)
    overflow = {
        i: f"row {number}: more cells than headings; is a decimal comma splitting a number?"
        for i, (number, row) in enumerate(body)
        if any(map(_filled, row[count:]))
    }
    padded = [headings, *(row[:count] for _, row in body)]
    return Sheet(
        headings,
        columns=[column[1:] for column in zip_longest(*padded, fillvalue="")],
        rows=[number for number, _ in body],
        form=f"{form}, headings in row {start + 1}",
        title=" ".join(str(cell) for row in grid[:start] for cell in row if _filled(cell)),
        faults=overflow,
    )


def _filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _is_comment(row: Row) -> bool:
    return len(row) == 1 and str(row[0]).startswith("#")


def _is_unit_row(row: Row, header: Row) -> bool:
    """Whether a row holds units and no numbers."""
    cells = [str(c).strip() for c, h in zip(row, header, strict=False) if _filled(c) and c != h]
    units = [cell for cell in cells if is_unit(cell) and cell != "-"]
    return 2 * len(units) >= len(set(cells) - {"-"}) > 0 and not any(c[0].isdigit() for c in cells)


def _limit_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"more than the limit of {MAX_ROWS:,} rows; split the table")
