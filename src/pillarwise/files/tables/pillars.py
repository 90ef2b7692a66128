"""A table of pillars, read into an inventory with an account of what was understood."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import NumberColumn, decide_marks, read_words, texts_of
from pillarwise.files.tables.dates import as_iso
from pillarwise.files.tables.defects import defects_noted, defects_queried
from pillarwise.files.tables.formats import read_sheet
from pillarwise.files.tables.headers import is_number
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.inspections import (
    add_inspections,
    damage_noted_elsewhere,
    find_extracted,
)
from pillarwise.files.tables.meanings import mapped_columns, meanings_of
from pillarwise.files.tables.plausible import refuse_implausible
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.rock.arrays import Flags
from pillarwise.rock.quantities import COLUMNS, DAMAGED, STRUCTURE
from pillarwise.wording import listed, setting

_DATES = ("surveyed", "earlier_surveyed", "inspected")
# Such headings may mean something else, so a bad cell costs no rating. It takes the cautious value.
_IF_UNREADABLE: dict[str, tuple[Any, str]] = {
    "grade": (np.nan, "blank"),
    "keep": ("yes", "yes"),
    "treated": ("no", "no"),
}
_FOREIGN_UNIT = re.compile(r"\b(feet|ft|psi|kpa|imperial)\b", re.IGNORECASE)
_NEAR_MISS = re.compile(
    r"(?<![a-z])(hei(g|gh|ght)?|thick[a-z]*|dep(th?)?|ucs|gsi)(?![a-z])", re.IGNORECASE
)
_MENTIONED = {"hei": "height", "thi": "height", "dep": "depth", "ucs": "ucs", "gsi": "gsi"}
_COMMENTS = re.compile(r"notes?|comments?|remarks?")  # which are read for damage and extraction
_OF_A_FEATURE = re.compile(r"joint|fabric|band|floor|fill|confin", re.IGNORECASE)
_OF_SOMETHING_ELSE = re.compile(
    r"spall|scal|crack|fractur|water|fill|bolt|hole|roof|floor|band|crete|slab", re.IGNORECASE
)


def read_table(table: TableLike, reading: Reading, wanted: Iterable[str] = ()) -> Sheet:
    """The sheet whose headings name quantities, or some other `wanted` columns."""
    mapped = mapped_columns(reading)
    keys = set(map(key, wanted))

    def recognises(heading: str) -> str | None:
        if meaning := interpret(heading, mapped):
            return meaning.quantity.name
        return key(heading) if key(heading) in keys else None

    sheet = read_sheet(table, reading, recognises)
    if not sheet.rows:
        raise InputError("the table has no rows")
    return sheet


def inventory_of(sheet: Sheet, reading: Reading) -> Inventory:
    """The values of a sheet in the declared units, with a fault for each cell that cannot be used."""
    mapped = mapped_columns(reading)
    meanings = meanings_of(sheet, reading)
    _refuse_unknown_units(sheet, meanings)
    inventory = Inventory.blank(np.array(sheet.rows))
    inventory.headings = {m.quantity.name: sheet.headings[j] for j, m in reversed(meanings.items())}
    inventory.source = sheet.source
    for i, fault in sheet.faults.items():
        inventory.faults[i].append(fault)
    marks = _fill(inventory, sheet, meanings, reading)
    form = sheet.form + (", decimal commas" if "," in marks else "")
    inventory.understood = [
        f"{len(sheet.rows)} rows from {sheet.source.get('file', 'the table')}: {form}"
    ]
    inventory.understood += [_describe(sheet.headings[j], m) for j, m in meanings.items()]
    add_inspections(inventory, sheet, meanings, reading)
    of_extraction = find_extracted(inventory, sheet, meanings, reading)
    _keep_notes(inventory, sheet, meanings, reading)
    inventory.near_misses = _near_misses(sheet, meanings, mapped)
    explained = {*mapped, *(key(sheet.headings[j]) for j in of_extraction)}
    inventory.warnings += _doubts(sheet, meanings, explained)
    return inventory


def _refuse_unknown_units(sheet: Sheet, meanings: Mapping[int, Meaning]) -> None:
    faults = [
        f"column '{sheet.headings[j]}': '{meaning.unit}' is not a unit of {meaning.quantity.name}"
        for j, meaning in meanings.items()
        if meaning.factor is None
    ]
    unit = _FOREIGN_UNIT.search(sheet.title)
    if unit and (bare := _unitless(sheet, meanings)):
        faults.append(f"the title mentions {unit[0]}, but no unit is stated for {', '.join(bare)}")
    if faults:
        raise InputError("\n".join([*faults, _advice()]))


def _advice() -> str:
    return f"Rename the headings, or say what each is {setting('columns')}."


def _unitless(sheet: Sheet, meanings: Mapping[int, Meaning]) -> list[str]:
    return [
        f"'{sheet.headings[j]}'"
        for j, meaning in meanings.items()
        if meaning.quantity.unit in ("m", "MPa") and not meaning.unit
    ]


def _fill(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> set[str]:
    """Read the cells, but for inspections, into the inventory. Returns the decimal marks seen."""
    numeric = {
        j: NumberColumn.read(sheet.columns[j], meaning)
        for j, meaning in meanings.items()
        if meaning.quantity.numeric
    }
    marks = decide_marks(numeric.values(), reading.decimal, sheet.decimal)
    for j in _filling_order(meanings):
        meaning = meanings[j]
        name = meaning.quantity.name
        values: NDArray[Any]
        if j in numeric:
            column = numeric[j]
            column.resolve_shares(means=inventory.numbers[name.removesuffix("_sd")])
            refuse_implausible(
                column,
                mark_is_stated=reading.decimal is not None,
                unit_is_stated=bool(meaning.unit),
            )
            values, faults = column.values, column.faults
        else:
            values, faults = read_words(sheet.columns[j], meaning.quantity)
        if name in _IF_UNREADABLE and faults:
            cautious, in_words = _IF_UNREADABLE[name]
            values[list(faults)] = cautious
            rows = listed(inventory.rows[sorted(faults)].tolist())
            inventory.warnings.append(
                f"Column '{sheet.headings[j]}' cannot be read in row {rows}: taken as {in_words}."
            )
        else:
            inventory.record(sheet.headings[j], faults)
        _merge(inventory, values, j, sheet, meanings)
    if dates := [name for name in _DATES if name in inventory.headings]:
        inventory.words.update(zip(dates, as_iso([inventory.words[n] for n in dates]), strict=True))
    return marks


def _filling_order(meanings: Mapping[int, Meaning]) -> list[int]:
    """The columns, but for inspections, by position.

    A standard deviation comes after its mean, and what was measured after the plan that it replaces.
    """
    by_name = defaultdict(list)
    for j, meaning in meanings.items():
        by_name[meaning.quantity.name].append(j)
    by_name.pop("observed", None)
    return [
        j
        for name in sorted(by_name, key=lambda name: name.endswith("_sd"))
        for j in sorted(by_name[name], key=lambda j: meanings[j].measured)
    ]


def _merge(
    inventory: Inventory,
    values: NDArray[Any],
    j: int,
    sheet: Sheet,
    meanings: Mapping[int, Meaning],
) -> None:
    """Put column `j` into the inventory. Of two that mean the same, neither may contradict the other,
    unless only one of them is measured."""
    quantity = meanings[j].quantity
    column = (inventory.numbers if quantity.numeric else inventory.words)[quantity.name]
    given = ~np.isnan(values) if quantity.numeric else values != ""
    rivals = [k for k in meanings if k != j and meanings[k].quantity.name == quantity.name]
    outranks = meanings[j].measured and not any(meanings[k].measured for k in rivals)
    if rivals and not outranks:
        agree = np.isclose(values, column, rtol=0.01) if quantity.numeric else values == column
        if (clashes := given & inventory.given(quantity.name) & ~agree).any():
            first, second = (sheet.headings[k] for k in sorted((j, rivals[0])))
            raise InputError(
                f"columns '{first}' and '{second}' both mean {quantity.name}, and differ in row "
                f"{inventory.rows[clashes][0]}\n{_advice()}"
            )
    column[given] = values[given]


def _keep_notes(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> None:
    """Columns that mean nothing here travel to the register. Talk of damage or a defect is heeded."""
    noted = damage_noted_elsewhere(inventory, sheet, reading)
    mapped = mapped_columns(reading)
    for j, (heading, cells) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
        if j in meanings:
            _note_defects(inventory, defects_queried(meanings[j].quantity.name, cells))
        if j in meanings or all(cell == "" for cell in cells):
            continue
        name = heading or f"column {j + 1}"
        if name in inventory.notes:
            name += f" (column {j + 1})"
        words = texts_of(cells)
        numbers = [isinstance(cell, int | float) and np.isfinite(cell) for cell in cells]
        inventory.notes[name] = np.where(numbers, np.array(cells, dtype=object), words)
        if key(heading) not in mapped:
            noted |= conditions.mentions_damage(words)
            _note_defects(inventory, defects_noted(heading, words))
    undamaged = ~np.isin(inventory.words["observed"], DAMAGED) if noted.any() else noted
    inventory.damage_noted = np.flatnonzero(noted & undamaged).tolist()


def _note_defects(inventory: Inventory, found: Mapping[str, Flags]) -> None:
    for kind, rows in found.items():
        inventory.defects_noted.setdefault(kind, []).extend(np.flatnonzero(rows).tolist())


def _near_misses(
    sheet: Sheet, meanings: Mapping[int, Meaning], mapped: Mapping[str, str]
) -> dict[str, str]:
    """Headings of numbers that were not understood, by the quantity that they mention."""
    return {
        _MENTIONED[mention[1][:3].casefold()]: heading
        for j, heading in enumerate(sheet.headings)
        if j not in meanings
        and key(heading) not in mapped
        and (mention := _NEAR_MISS.search(heading))
        and not _OF_SOMETHING_ELSE.search(heading)
        and any(map(is_number, sheet.columns[j]))
    }


def _describe(heading: str, meaning: Meaning) -> str:
    quantity = meaning.quantity
    if meaning.factor != 1:
        return f"'{heading}' is {quantity.name}, converted from {meaning.unit}"
    return f"'{heading}' is {quantity.name}" + (f" in {quantity.symbol}" if quantity.symbol else "")


def _doubts(sheet: Sheet, meanings: Mapping[int, Meaning], explained: set[str]) -> list[str]:
    """Warnings of columns that are not used, and of missing units beside converted ones."""
    absent = set(COLUMNS) - {meaning.quantity.name for meaning in meanings.values()}

    def hint(heading: str) -> str:
        """A bare "Level" or "Friction" is seldom that of a band, and "J1 dip" never that of the seam."""
        if re.search(r"\bj\d", heading, re.IGNORECASE):
            heading = re.sub(r"(?i)j\d+", "joint", heading)
        return did_you_mean(
            heading, sorted(absent if _OF_A_FEATURE.search(heading) else absent - {*STRUCTURE})
        )

    ignored = [
        f"'{heading}'{hint(heading)}" if heading else f"column {j + 1}"
        for j, heading in enumerate(sheet.headings)
        if j not in meanings
        and key(heading) not in explained
        and not _COMMENTS.fullmatch(key(heading))
        and (heading or any(sheet.columns[j]))
    ]
    doubts = [f"Columns not used: {', '.join(ignored)}."] if ignored else []
    converted = any(m.factor != 1 and m.quantity.unit in ("m", "MPa") for m in meanings.values())
    if converted and (bare := _unitless(sheet, meanings)):
        doubts.append(f"No unit is stated for {', '.join(bare)}: read as m and MPa.")
    return doubts
