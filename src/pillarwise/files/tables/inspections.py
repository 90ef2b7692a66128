"""What a table and its other sheets report of each pillar: its state, or that it is gone."""

from collections.abc import Mapping

import numpy as np

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.extracted import extracted_in, says_extracted
from pillarwise.files.tables.headings import Meaning, key
from pillarwise.files.tables.meanings import id_columns, mapped_columns, matching, meanings_of
from pillarwise.files.tables.sheets import Sheet
from pillarwise.rock.arrays import Words
from pillarwise.rock.quantities import COLUMNS
from pillarwise.wording import listed

_OBSERVED = COLUMNS["observed"]


def add_inspections(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> None:
    """Of several columns or sheets of inspections, the worst counts for each pillar."""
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
    if all(i is None for i in join):
        if id_columns(other.headings, mapped_columns(reading)):
            raise InputError(
                f"sheet '{name}' holds inspections, but none of its ids is that of a pillar"
            )
        return []  # a legend, perhaps
    found = []
    for j in observed:
        column = conditions.read_conditions(other.headings[j], other.columns[j], reading.conditions)
        for state in set(column.states) - {""}:
            pairs = zip(join, column.states, strict=True)
            rows = [i for i, seen in pairs if seen == state and i is not None]
            found.append(
                np.where(np.isin(np.arange(len(inventory)), rows), state, "").astype(object)
            )
        for k, cause in column.faults.items():
            if (i := join[k]) is not None:
                inventory.faults[i].append(f"sheet '{name}', row {other.rows[k]}: {cause}")
        inventory.understood.append(f"'{other.headings[j]}' on sheet '{name}' is observed")
    if strangers := [row for row, i in zip(other.rows, join, strict=True) if i is None]:
        inventory.warnings.append(
            f"On sheet '{name}', no pillar has the id in row {listed(strangers)}."
        )
    return found


def _join(inventory: Inventory, other: Sheet) -> list[int | None]:
    """The pillar of each row of another sheet, by whichever of its columns has most of the ids."""
    ids = list(enumerate(inventory.words["id"]))
    places = {matching(name): i for i, name in ids if name} | {name: i for i, name in ids if name}
    joins = [
        [places.get(text_of(cell), places.get(matching(cell))) for cell in column]
        for column in other.columns
    ]
    return max(joins, key=lambda rows: sum(i is not None for i in rows))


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
        if meanings[j].quantity is _OBSERVED if j in meanings else key(heading) not in mapped:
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
            join = _join(inventory, other)
            gone[[i for i, row in zip(join, rows, strict=True) if row and i is not None]] = True
    inventory.extracted = np.flatnonzero(gone).tolist()
    return telling
