"""What a table and its other sheets report of each pillar: its state, or that it is gone."""

from collections.abc import Mapping

import numpy as np

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.inspections.reading import entries_of, is_dated_log
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import texts_of
from pillarwise.files.tables.extracted import extracted_in, says_extracted
from pillarwise.files.tables.headings import Meaning, key
from pillarwise.files.tables.meanings import (
    Finder,
    id_columns,
    mapped_columns,
    meanings_of,
)
from pillarwise.files.tables.sheets import Sheet
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.quantities import COLUMNS
from pillarwise.wording import listed

_OBSERVED = COLUMNS["observed"]


def add_inspections(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> None:
    """Of several columns or sheets of inspections, the worst counts for each pillar.

    A sheet with dates goes to the inventory's log instead.
    """
    found = []
    for j in (j for j, meaning in meanings.items() if meaning.quantity is _OBSERVED):
        column = conditions.read_conditions(sheet.headings[j], sheet.columns[j], reading.conditions)
        inventory.record(sheet.headings[j], column.faults)
        found.append(column.states)
    for name, other in sheet.others.items():
        found += _from_other_sheet(inventory, name, other, reading)
    if len(found) > 1:
        inventory.understood.append("of several inspections, the worst counts")
    if found:
        inventory.words["observed"] = found[0] if len(found) == 1 else conditions.worst_of(found)


def _from_other_sheet(
    inventory: Inventory, name: str, other: Sheet, reading: Reading
) -> list[Words]:
    meanings = meanings_of(other, reading)
    observed = [j for j, meaning in meanings.items() if meaning.quantity is _OBSERVED]
    if not observed:
        return []
    join = _join(inventory, other)
    if not any(join):
        if id_columns(other.headings, mapped_columns(reading)):
            raise InputError(
                f"sheet '{name}' holds inspections, but none of its ids is that of a pillar"
            )
        return []  # a legend, perhaps
    if is_dated_log(other, reading):
        with located(f"sheet '{name}'"):
            inventory.log += entries_of(other, reading, f"sheet '{name}'")
        return []
    found = []
    for j in observed:
        column = conditions.read_conditions(other.headings[j], other.columns[j], reading.conditions)
        for state in set(column.states) - {""}:
            seen = _of_rows(inventory, join, column.states == state)
            found.append(np.where(seen, state, "").astype(object))
        for k, cause in column.faults.items():
            for i in join[k]:
                inventory.faults[i].append(f"sheet '{name}', row {other.rows[k]}: {cause}")
        inventory.understood.append(f"'{other.headings[j]}' on sheet '{name}' is observed")
    if strangers := [row for row, own in zip(other.rows, join, strict=True) if not own]:
        inventory.warnings.append(
            f"On sheet '{name}', no pillar has the id in row {listed(strangers)}."
        )
    return found


def _join(inventory: Inventory, other: Sheet) -> list[list[int]]:
    """The pillars of each row of another sheet, by whichever of its columns has most of the ids."""
    finder = Finder(inventory.words["id"].tolist())
    joins = [list(map(finder.rows_of, column)) for column in other.columns]
    return max(joins, key=lambda rows: sum(map(bool, rows)))


def _of_rows(inventory: Inventory, join: list[list[int]], rows: Flags) -> Flags:
    """The pillars that some `rows` of another sheet are of."""
    return np.isin(np.arange(len(inventory)), [i for k in np.flatnonzero(rows) for i in join[k]])


def damage_noted_elsewhere(inventory: Inventory, sheet: Sheet, reading: Reading) -> Flags:
    """The pillars of whose damage a note on another sheet speaks."""
    noted = np.zeros(len(inventory), dtype=bool)
    mapped = mapped_columns(reading)
    for other in sheet.others.values():
        rows = np.zeros(len(other.rows), dtype=bool)
        meanings = meanings_of(other, reading)
        for j, heading in enumerate(other.headings):
            if j not in meanings and key(heading) not in mapped:
                rows |= conditions.mentions_damage(texts_of(other.columns[j]))
        if rows.any() and id_columns(other.headings, mapped):
            noted |= _of_rows(inventory, _join(inventory, other), rows)
    return noted


def find_extracted(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> list[int]:
    """Record the pillars that any column of words, or a sheet of that name, says are gone.

    Returns the columns that say so.
    """
    telling = []
    gone = np.zeros(len(inventory), dtype=bool)
    mapped = mapped_columns(reading)
    for j, heading in enumerate(sheet.headings):
        may_tell = (
            meanings[j].quantity is _OBSERVED if j in meanings else key(heading) not in mapped
        )
        if may_tell:
            rows, unclear = extracted_in(heading, sheet.columns[j], reading.conditions)
            gone |= rows
            if rows.any():
                telling.append(j)
                inventory.understood.append(f"'{heading}' says which pillars are extracted")
            if j not in meanings:
                inventory.record(heading, unclear)
    for name, other in sheet.others.items():
        rows = np.full(len(other.rows), says_extracted(name.casefold().removesuffix(" pillars")))
        for heading, cells in zip(other.headings, other.columns, strict=True):
            rows |= extracted_in(heading, cells, reading.conditions, few=False)[0]
        if rows.any():
            gone |= _of_rows(inventory, _join(inventory, other), rows)
    inventory.extracted = np.flatnonzero(gone).tolist()
    return telling
