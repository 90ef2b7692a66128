"""XLSX, XLS and ODS: the sheet that holds the pillars, with its cells as the user sees them."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pillarwise.errors import InputError
from pillarwise.files.tables import sheets
from pillarwise.files.tables.archives import members, with_member
from pillarwise.files.tables.blocks import ENOUGH_HEADINGS, best_header, sheet_of
from pillarwise.files.tables.cells import NO_VALUE
from pillarwise.files.tables.sheets import Recogniser, Row, Sheet
from pillarwise.wording import option

_SIZES = {"width", "height", "ucs", "width_to_height"}
_INSPECTED = {"id", "observed", "inspected", "surveyed", "domain", "mine"}
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_PERCENT_FORMAT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_STRIKE = re.compile(rb'<(?:\w+:)?strike(?! val="(?:0|false)")')
_ODS_MISLEADING = re.compile(rb'value-type="percentage"|table:formula=')


class SheetError(InputError):
    """The workbook can be read, once one of its sheets is named."""


def read_workbook(data: bytes, wanted: str | None, recognises: Recogniser) -> Sheet:
    """The `wanted` sheet, or else the one visible sheet that holds a table."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_with_ods_as_shown(data)))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        hidden = [sheet.name for sheet in about if sheet.visible != SheetVisibleEnum.Visible]
        names = [sheet.name for sheet in about]
        named = [name for name in names if name.casefold() == (wanted or "").casefold()]
        if wanted and not named:
            raise InputError(f"no sheet is called '{wanted}'; it has {', '.join(names)}")
        grids = {name: _cells(book, name) for name in names if name in named or name not in hidden}
    except CalamineError as error:
        raise InputError(
            f"not a readable workbook; damaged, or under a password? ({error})"
        ) from None
    if not grids:
        raise SheetError(f"every sheet is hidden; choose one with {option('sheet')}")
    known = {name: _recognised(grid, recognises) for name, grid in grids.items()}
    chosen = named[0] if named else _table_among(known)
    for row, column, text in _xlsx_as_shown(data, chosen):
        _put(grids[chosen], row, column, text)
    form = f"sheet '{chosen}'"
    if passed_over := [name for name in hidden if name != chosen]:
        form += f" (not the hidden {', '.join(passed_over)})"
    sheet = sheet_of(grids.pop(chosen), recognises, form)
    struck = _struck_rows(data, chosen)
    for i, number in enumerate(sheet.rows):
        if number in struck:
            sheet.faults[i] = f"row {number} is struck through; delete it, or clear the format"
    for name, grid in grids.items():
        if not known[name] & _SIZES:
            with suppress(InputError):  # such a sheet may hold anything
                sheet.others[name] = sheet_of(grid, recognises, "")
    return sheet


def _recognised(grid: Sequence[Row], recognises: Recogniser) -> set[str]:
    header = grid[best_header(grid, recognises)[0]] if grid else []
    return {name for cell in header if (name := recognises(str(cell)[:200]))}


def _table_among(known: dict[str, set[str]]) -> str:
    """A sheet of inspections is no rival, and nor are the further sheets of a register."""
    if "Register" in known and "Basis" in known:
        return "Register"
    tables = [
        name
        for name, found in known.items()
        if (len(found) >= ENOUGH_HEADINGS or "id" in found) and found - _INSPECTED
    ]
    if len(tables) > 1:
        raise SheetError(
            f"sheets {', '.join(tables)} all hold tables; choose one with {option('sheet')}, "
            "or put them one below another"
        )
    return tables[0] if tables else max(known, key=lambda name: len(known[name]))


def _cells(book: CalamineWorkbook, name: str) -> list[list[object]]:
    """A sheet's cells. A merged one counts for each of its rows; #REF! stays visible."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > 50 * sheets.MAX_ROWS:
        raise InputError(f"sheet '{name}' spans too many cells; delete strays far from the table")
    grid: list[list[object]] = [
        [cell.value if type(cell) is CellError else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if left <= last_column:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _put(grid: list[list[object]], row: int, column: int, text: str) -> None:
    grid += [[] for _ in range(row + 1 - len(grid))]
    grid[row] += [""] * (column + 1 - len(grid[row]))
    grid[row][column] = text


def _xlsx_as_shown(data: bytes, name: str) -> Iterator[tuple[int, int, str]]:
    """The cells whose stored value misleads: percentages, and formulas that were never calculated.

    Calamine gives no formats or formulas. openpyxl does, slowly, so it is asked only if there are any.
    """
    parts = members(data, r"xl/(styles|workbook|worksheets/[^/]+)\.xml")
    formulas = any(_FORMULA.search(xml) for part, xml in parts.items() if "worksheets" in part)
    if not (formulas or _PERCENT_FORMAT.search(parts.get("xl/styles.xml", b""))):
        return
    values = {(row, column): cell for row, column, cell in _openpyxl_cells(data, name, values=True)}
    for (row, column), cell in values.items():
        percent = re.search(r'%(?=(?:[^"]*"[^"]*")*[^"]*$)', cell.number_format.replace("\\%", ""))
        if percent and isinstance(cell.value, int | float):
            yield row, column, f"{100 * cell.value:.10g}%"
    if formulas:
        cells = _openpyxl_cells(data, name, values=False)
        results = {(r, c): values[r, c] for r, c, cell in cells if cell.data_type == "f"}
        # A program that cannot calculate stores 0 for each, and asks the spreadsheet to do it.
        only_zeros = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"") and not any(
            cell.value for cell in results.values()
        )
        for (row, column), cell in results.items():
            if cell.data_type == "n" and (cell.value is None or only_zeros):
                yield row, column, NO_VALUE


def _struck_rows(data: bytes, name: str) -> set[int]:
    """The numbers of the rows of an XLSX sheet in which the first cell, or a number, is struck through."""
    if not _STRIKE.search(members(data, r"xl/styles\.xml").get("xl/styles.xml", b"")):
        return set()
    cells = [each for each in _openpyxl_cells(data, name, values=True) if each[2].value is not None]
    firsts = {row: column for row, column, _ in reversed(cells)}
    return {
        row + 1
        for row, column, cell in cells
        if cell.font.strike and (cell.data_type == "n" or column == firsts[row])
    }


def _openpyxl_cells(data: bytes, name: str, *, values: bool) -> list[tuple[int, int, Any]]:
    """The stored cells of a sheet, with their `values` or else their formulas."""
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import ReadOnlyCell

    try:
        with warnings.catch_warnings(action="ignore"):  # of parts that it does not know
            sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=values)[name]
            sheet.reset_dimensions()
            cells = (cell for row in sheet.iter_rows() for cell in row)
            return [(c.row - 1, c.column - 1, c) for c in cells if isinstance(c, ReadOnlyCell)]
    except (ValueError, LookupError, TypeError, SyntaxError, OSError) as error:
        raise InputError(
            f"the formats of its cells cannot be read; save it again ({error})"
        ) from None


def _with_ods_as_shown(data: bytes) -> bytes:
    """An ODS file in which the same misleading cells are text. Any other file is as it was."""
    content = members(data, r"content\.xml").get("content.xml", b"")
    if not _ODS_MISLEADING.search(content):
        return data

    def as_shown(match: re.Match[bytes]) -> bytes:
        tag = match[0]
        value = re.search(rb' office:value="([-+.\deE]+)"', tag)
        if value and b'"percentage"' in tag:
            text = f"{100 * float(value[1]):.10g}%"
        elif b"table:formula" in tag and b"office:value-type" not in tag and tag.endswith(b"/>"):
            text = NO_VALUE
        else:
            return tag
        plain = re.sub(rb' (office:value(-type)?|calcext:value-type)="[^"]*"', b"", tag)
        typed = f'-cell office:value-type="string" office:string-value="{text}"'
        return plain.replace(b"-cell", typed.encode(), 1)

    return with_member(data, "content.xml", re.sub(rb"<table:table-cell [^>]*>", as_shown, content))
