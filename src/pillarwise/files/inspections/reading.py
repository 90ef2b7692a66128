"""A table of inspections, such as a field sheet that has been filled in, as entries of the log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from pillarwise.assessment.log import Entry
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.tables.cells import BLANKS, NumberColumn, decide_marks, texts_of
from pillarwise.files.tables.conditions import with_ticks_spelled_out
from pillarwise.files.tables.dates import as_iso
from pillarwise.files.tables.extracted import EXTRACTED, extracted_in, says_only_that_it_went
from pillarwise.files.tables.formats import read_sheet
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.meanings import id_columns, mapped_columns, meanings_of
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.rock.arrays import Words
from pillarwise.rock.quantities import COLUMNS

PRINTED = ("line", "access", "risk", "due", "last seen", "last condition", "size on record (m)")
"""What a field sheet tells the inspector. None of it is read back."""
BLANK = ("inspected", "observed", "width (m)", "notes")
"""What the inspector fills in."""
_PRINTED = set(map(key, PRINTED))
_OWN = set(map(key, ("id", *BLANK)))
_DATE = re.compile(r"date|when|(date)?(seen|visited|surveyed|observed)on|(visit|observation)date")
_NOTES = re.compile(r"(field|inspection)?(notes?|comments?|remarks?)")
_EARLIER = re.compile(r"(last|previous|prior|earlier)\w+")
_LETTERS = {"s": "stable", "u": "unstable", "f": "failed"}  # as a printed sheet has them
_SHORT_LOG = 10  # rows
_USUAL = {"state": "observed", "condition": "observed", "newwidth": "width"}


def read_inspections(table: TableLike, reading: Reading) -> list[Entry]:
    """An entry for each row in which something was written."""
    mapped = mapped_columns(reading)

    @cache
    def recognises(heading: str) -> str | None:
        meaning = _meaning(heading, mapped)
        return None if meaning is None else meaning.quantity.name

    sheet = read_sheet(table, replace(reading, sheet=None), recognises)
    name = sheet.source.get("file", "inspections")
    with located(name):
        return entries_of(sheet, reading, name)


def is_dated_log(sheet: Sheet, reading: Reading) -> bool:
    """Whether a table has ids, dates and conditions or widths, and nothing that only pillars have."""
    names = {meaning.quantity.name for meaning in _meanings(sheet, reading).values()}
    logged = {"id", "inspected"} <= names and bool(names & {"observed", "width"})
    return logged and not names & {"ucs", "height", "depth", "stress", "gsi"}


@dataclass(frozen=True)
class _Widths:
    values: list[float | None]
    faults: Mapping[int, str]


def entries_of(sheet: Sheet, reading: Reading, name: str) -> list[Entry]:
    """An entry for each condition in each row. `name` is that of the file or sheet, for messages."""
    meanings = _meanings(sheet, reading)
    columns = {
        wanted: [j for j, meaning in meanings.items() if meaning.quantity.name == wanted]
        for wanted in ("id", "inspected", "observed", "width")
    }
    _require(columns, sheet)
    of_ids = id_columns(sheet.headings, mapped_columns(reading))
    ids = texts_of(sheet.columns[next((j for j in of_ids if j in meanings), columns["id"][0])])
    (dates,) = as_iso([_written(sheet, columns["inspected"][0])])
    conditions = [
        with_ticks_spelled_out(sheet.headings[j], texts_of(sheet.columns[j]), reading.conditions)
        for j in columns["observed"]
    ]
    widths = _widths(sheet, {j: meanings[j] for j in columns["width"]}, reading)
    used = {j for found in columns.values() for j in found}
    conditions += _extractions(sheet, used, reading)
    notes = _notes(sheet, used)
    letters = {k: state for k, state in _LETTERS.items() if k not in reading.conditions}
    entries = []
    for i, row in enumerate(sheet.rows):
        words = [letters.get(column[i].casefold(), column[i]) for column in conditions if column[i]]
        fault = widths.faults.get(i) or sheet.faults.get(i, "").removeprefix(f"row {row}: ")
        if words or notes[i] or fault or widths.values[i] is not None:
            entry = Entry(
                pillar=ids[i],
                inspected=dates[i],
                width=widths.values[i],
                notes=notes[i],
                place=f"{name}, row {row}",
                fault=fault,
            )
            entries += [replace(entry, observed=word) for word in words] or [entry]
    return entries


def _extractions(sheet: Sheet, used: set[int], reading: Reading) -> list[Words]:
    """Each further column that says which pillars are extracted, as a column of conditions.

    A cell that leaves that open keeps its text, which is no condition and so costs its row.
    """
    explained = _PRINTED | set(mapped_columns(reading))
    found = []
    for j, heading in enumerate(sheet.headings):
        if j in used or key(heading) in explained or _EARLIER.fullmatch(key(heading)):
            continue
        # A few rows may all be of extractions; but "mined" may date the rooms.
        few = len(sheet.rows) > _SHORT_LOG or key(heading) == "mined"
        gone, unclear = extracted_in(heading, sheet.columns[j], reading.conditions, few)
        texts = texts_of(sheet.columns[j])
        if _NOTES.fullmatch(key(heading)):
            gone &= np.array([not says_only_that_it_went(text) for text in texts], dtype=bool)
        words = np.where(gone, EXTRACTED, "").astype(object)
        words[list(unclear)] = texts[list(unclear)]
        found.append(words)
    return found


def _meaning(heading: str, mapped: Mapping[str, str]) -> Meaning | None:
    """The site's word on headings is for its table of pillars, so a field sheet's own outrank it."""
    if key(heading) in _PRINTED:
        return None
    if key(heading) in _OWN:
        return interpret(heading, {})
    if _DATE.fullmatch(key(heading)):
        return Meaning(COLUMNS["inspected"])
    return interpret(heading, {**_USUAL, **mapped})


def _meanings(sheet: Sheet, reading: Reading) -> dict[int, Meaning]:
    """What was seen before is left out, if there is a column for what was seen now."""
    mapped = mapped_columns(reading)
    now = [j for j, text in enumerate(sheet.headings) if not _EARLIER.fullmatch(key(text))]
    by_heading = {j: _meaning(text, mapped) for j, text in enumerate(sheet.headings)}
    found = {j: meaning for j in now if (meaning := by_heading[j])}
    by_cells = meanings_of(sheet, reading)
    for j in now:
        if j not in found and j in by_cells and key(sheet.headings[j]) not in _PRINTED:
            found[j] = by_cells[j]
    for j, meaning in [*by_heading.items(), *by_cells.items()]:
        is_dated = any(each.quantity.name == "inspected" for each in found.values())
        if meaning and meaning.quantity.name in ("inspected", "surveyed") and not is_dated:
            found[j] = Meaning(COLUMNS["inspected"])
    return dict(sorted(found.items()))


def _require(columns: Mapping[str, list[int]], sheet: Sheet) -> None:
    missing = [name for name in ("id", "inspected") if not columns[name]]
    if not columns["observed"] and not columns["width"]:
        missing.append("observed")
    if missing:
        raise InputError(
            f"no column for {', '.join(missing)}. Inspections need id, inspected (the date) and "
            f"observed; the headings are {', '.join(filter(None, sheet.headings[:12]))}"
        )
    for name in ("inspected", "width"):
        if len(columns[name]) > 1:
            rivals = " and ".join(f"'{sheet.headings[j]}'" for j in columns[name])
            raise InputError(f"columns {rivals} both mean {name}; keep one")


def _written(sheet: Sheet, j: int) -> Words:
    """The text of a column, with "" for a dash or any other way to write a blank."""
    texts = texts_of(sheet.columns[j])
    return np.array(["" if text.casefold() in BLANKS else text for text in texts], dtype=object)


def _widths(sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading) -> _Widths:
    if not meanings:
        return _Widths([None] * len(sheet.rows), {})
    ((j, meaning),) = meanings.items()
    if meaning.factor is None:
        raise InputError(f"column '{sheet.headings[j]}': '{meaning.unit}' is not a unit of width")
    if meaning.factor == 1:
        meaning = Meaning(meaning.quantity)  # so that "21 ft" may be written on a sheet in metres
    column = NumberColumn.read(sheet.columns[j], meaning)
    decide_marks([column], reading.decimal, sheet.decimal)
    values = [None if np.isnan(value) else value for value in column.values.tolist()]
    return _Widths(values, {i: f"width: {cause}" for i, cause in column.faults.items()})


def _notes(sheet: Sheet, used: set[int]) -> list[str]:
    """The notes, and then any other column by its heading, such as "Inspector: AB"."""
    notes: list[list[str]] = [[] for _ in sheet.rows]
    others = [
        j for j, text in enumerate(sheet.headings) if j not in used and key(text) not in _PRINTED
    ]
    for j in sorted(others, key=lambda j: not _NOTES.fullmatch(key(sheet.headings[j]))):
        heading = sheet.headings[j]
        if _EARLIER.fullmatch(key(heading)):
            continue
        label = "" if _NOTES.fullmatch(key(heading)) or not heading else f"{heading}: "
        for found, text in zip(notes, _written(sheet, j), strict=True):
            if text:
                found.append(label + text)
    return ["; ".join(found) for found in notes]
