"""The register as CSV and XLSX, and an earlier one read back. Users' text stays text."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.assessment.checks import MODES
from pillarwise.assessment.register import FORMAT, NOT_ASSESSED, REMOVED, Register
from pillarwise.assessment.site import Reading, Site
from pillarwise.decisions import comparison
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, read_bytes
from pillarwise.files.learning.features import FeatureTable
from pillarwise.files.tables.cells import FORMULA_GUARD
from pillarwise.files.tables.formats import read_sheet
from pillarwise.rock.quantity import plain_word
from pillarwise.version import VERSION

_FILLS = {
    "critical": "#f4b6b6",
    "high": "#fbd5a5",
    "moderate": "#fdf2b3",
    NOT_ASSESSED: "#d9d9d9",
}
_CHANCE = '[<0.0001]"under 0.0001";0.0000'
_NUMBER_FORMATS = {
    **dict.fromkeys(
        ["p_failure", "p_unstable", "p_stable", "model_p_failure", "model_p_stable"], _CHANCE
    ),
    **dict.fromkeys(["probability", "probability_with_arching", "low", "high", "chance"], _CHANCE),
    **dict.fromkeys(["p_collapse", "p_collapse_with_arching", "p_subsidence"], _CHANCE),
    **dict.fromkeys(["p_affected", "p_affected_with_arching"], _CHANCE),
    **dict.fromkeys([f"{mode}_p_failure" for mode in MODES], _CHANCE),
    "fos": "0.00",
    "stress": "0.0",
    "strength": "0.0",
}
_WIDTHS = {"reason": 70, "why": 70, "text": 130, "flags": 24, "method": 16, "risk": 13}
_NEEDED = ("id", "risk", "fos", "flags")
_CELL_LENGTH = 32_767
_SHEET_ROWS = 1_048_575


def flat_table(register: Register) -> pd.DataFrame:
    """Every input row, with its flags as text."""
    rows = register.every_row()
    return rows.assign(flags=rows["flags"].map(" ".join, na_action="ignore"))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """UTF-8 with a mark for Excel. Text that a spreadsheet would run gains an apostrophe."""
    from rustpy_xlsxwriter import write_csv

    write_csv(table, buffer := io.BytesIO(), sanitize_formulas=True, bom=True)
    path.write_bytes(buffer.getvalue())


def write_register_csv(register: Register, path: Path) -> None:
    table = flat_table(register)
    write_csv(table.assign(version=VERSION, format=FORMAT), path)


def write_register_xlsx(register: Register, path: Path) -> None:
    """The register, its basis, and a sheet for each further table that fits in one."""
    from rustpy_xlsxwriter import Format, write_worksheets

    lines = [("format", str(FORMAT)), ("version", VERSION), *register.source.items()]
    lines += [("finding", text) for text in register.findings]
    lines += [("warning", text) for text in register.warnings]
    lines += [("assumption", text) for text in register.assumptions]
    lines += [("input", text) for text in register.understood]
    sheets = {
        "Register": flat_table(register),
        "Basis": pd.DataFrame(lines, columns=["kind", "text"]),
        **{name: table for name, table in register.tables.items() if 0 < len(table) <= _SHEET_ROWS},
    }
    _refuse_long_cells(sheets)
    fills = [
        {
            "type": "text",
            "criteria": "begins_with",
            "value": risk,
            "format": Format().set_background_color(colour),
        }
        for risk, colour in _FILLS.items()
    ]
    formats = {name: Format().set_num_format(code) for name, code in _NUMBER_FORMATS.items()}
    formats["text"] = Format().set_text_wrap()
    write_worksheets(
        list(sheets.items()),
        buffer := io.BytesIO(),
        bold_headers=True,
        freeze_panes={"general": {"row": 1, "col": 1}},
        autofilter={"Register": True},
        column_widths={
            s: [_WIDTHS.get(n, max(12, len(n) + 3)) for n in t.columns] for s, t in sheets.items()
        },
        column_formats={
            sheet: {name: formats[name] for name in table.columns if name in formats}
            for sheet, table in sheets.items()
        },
        conditional_formats={"Register": {"risk": fills}},
    )
    path.write_bytes(buffer.getvalue())


def _refuse_long_cells(sheets: dict[str, pd.DataFrame]) -> None:
    for sheet, table in sheets.items():
        for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
            longest = max(
                (len(cell) for cell in column.tolist() if isinstance(cell, str)), default=0
            )
            if longest > _CELL_LENGTH:
                raise InputError(
                    f"register.xlsx cannot be written: a cell of '{name}' on its sheet '{sheet}' has "
                    f"{longest:,} characters, and a spreadsheet takes {_CELL_LENGTH:,}. Shorten it"
                )


def read_register(source: PathLike | Register | Mapping[str, Any]) -> pd.DataFrame:
    """What a comparison needs of a register: its CSV, its XLSX, its JSON as a file or parsed, or itself."""
    rows = _stored_rows(source)
    rows = rows.reindex(
        columns=[*dict.fromkeys([*rows.columns, "observed", "reason", "flags", "fos"])]
    )
    # For a row that was not assessed, 0.1.0 kept the observation in the reason alone.
    in_reason = rows["reason"].astype(str).str.extract(r"It is observed as (\w+)$")[0]
    observed = rows["observed"].astype(object).fillna("").map(plain_word)
    return rows.assign(observed=observed.where(observed != "", in_reason))


def _document_rows(stored: Mapping[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame(stored["pillars"])
    floats = dict.fromkeys(["fos", *table.filter(comparison.NUMBERS)], float)
    parts = [
        table.reindex(columns=[*dict.fromkeys([*table.columns, *_NEEDED])]).astype(floats),
        pd.DataFrame(stored["not_assessed"]).assign(risk=NOT_ASSESSED),
        pd.DataFrame(stored.get("removed", [])).assign(risk=REMOVED),
    ]
    table = pd.concat(parts, ignore_index=True)
    return table.assign(flags=table["flags"].map(" ".join, na_action="ignore"))


def _stored_rows(source: PathLike | Register | Mapping[str, Any]) -> pd.DataFrame:
    if isinstance(source, Register):
        return flat_table(source)
    if isinstance(source, Mapping):
        return _document_rows(source)
    path = Path(source)
    return _json_rows(path) if path.suffix.lower() == ".json" else _sheet_rows(path)


def _json_rows(path: Path) -> pd.DataFrame:
    data = read_bytes(path)
    try:
        stored = json.loads(data)
        if stored["format"] != FORMAT:
            raise _not_a_register(path)
        return _document_rows(stored)
    except (ValueError, LookupError, TypeError):
        raise _not_a_register(path) from None


def _sheet_rows(path: Path) -> pd.DataFrame:
    sheet = read_sheet(
        path,
        Reading(sheet="Register"),
        lambda heading: heading.casefold() if heading.casefold() in _NEEDED else None,
    )
    table = FeatureTable(sheet, Site())
    place = {name.casefold(): j for j, name in enumerate(sheet.headings)}
    of_another_format = "format" in place and set(table.cells(place["format"]).values) != {FORMAT}
    if of_another_format or not set(_NEEDED) <= set(place):
        raise _not_a_register(path)
    texts = ("id", "risk", "flags", "reason", *comparison.WORDS)
    words = pd.DataFrame({name: table.words(place[name]) for name in texts if name in place})
    numbers = {n: table.cells(place[n]).values for n in ("fos", *comparison.NUMBERS) if n in place}
    return words.assign(
        id=words["id"].str.replace(FORMULA_GUARD.pattern, "", regex=True),
        risk=words["risk"].map(plain_word),
        **numbers,
    )


def _not_a_register(path: Path) -> InputError:
    return InputError(f"{path.name} is not a register that this pillarwise can read")
