"""From a CSV file, a workbook, a Word table or a DataFrame to a Sheet."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.disk import decode, read_bytes, source_of
from pillarwise.files.tables import sheets
from pillarwise.files.tables.archives import unzipped, word_table
from pillarwise.files.tables.blocks import HEADER_WITHIN, Merit, best_header, sheet_of
from pillarwise.files.tables.sheets import Recogniser, Row, Sheet, TableLike, limit_rows
from pillarwise.files.tables.workbooks import read_workbook

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(table: TableLike, reading: Reading, recognises: Recogniser) -> Sheet:
    """Read a table. Its headers are the rows with headings that the caller `recognises`."""
    if isinstance(table, pd.DataFrame):
        return _from_frame(table)
    path = Path(table)
    data = read_bytes(path)
    with located(path.name):
        contents = unzipped(data)
        if (grid := word_table(contents)) is not None:
            sheet = sheet_of(grid, recognises, "a Word table")
        elif contents.startswith(b"%PDF"):
            raise InputError(
                "a PDF cannot be read; paste its table into a spreadsheet and save that"
            )
        elif contents.startswith(_WORKBOOK_SIGNATURES):
            sheet = read_workbook(contents, reading.sheet, recognises)
        else:
            sheet = _from_text(contents, reading, recognises)
    sheet.source = source_of(path, data)
    return sheet


def _from_frame(frame: pd.DataFrame) -> Sheet:
    limit_rows(len(frame))
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), "")
    columns: list[Row] = [column.tolist() for _, column in cells.items()]
    rows = list(range(1, len(frame) + 1))
    return Sheet([str(name) for name in frame.columns], columns, rows, "a DataFrame", decimal=".")


def _from_text(data: bytes, reading: Reading, recognises: Recogniser) -> Sheet:
    text, encoding = decode(data, reading.encoding)
    text = text.rstrip("\x1a")

    top = text[:100_000].splitlines()[:HEADER_WITHIN]

    def merit(delimiter: str) -> Merit:
        return best_header(list(csv.reader(top, delimiter=delimiter)), recognises)[1]

    delimiter = max(_DELIMITERS, key=merit)
    rows = list(islice(_split(text, delimiter), sheets.MAX_ROWS + HEADER_WITHIN + 1))
    limit_rows(len(rows) - HEADER_WITHIN)
    sheet = sheet_of(rows, recognises, f"{encoding} text split at {_DELIMITERS[delimiter]}")
    sheet.decimal = "." if delimiter == "," else None
    return sheet


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            yield row
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line + 1}: a quotation mark is out of place ({error})") from None
