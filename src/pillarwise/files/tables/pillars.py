"""A table of pillars, read into an inventory with an account of what was understood."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import NumberColumn, read_words, settle_marks, text_of, texts_of
from pillarwise.files.tables.dates import as_iso
from pillarwise.files.tables.formats import read_sheet
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.plausible import refuse_implausible
from pillarwise.files.tables.sheets import Row, Sheet, TableLike
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.quantities import COLUMNS, DAMAGED
from pillarwise.wording import listed, setting

_DATES = ("surveyed", "earlier_surveyed")
_FOREIGN_UNIT = re.compile(r"\b(feet|ft|psi|kpa|imperial)\b", re.IGNORECASE)
_OBSERVED = COLUMNS["observed"]


def mapped_columns(reading: Reading) -> dict[str, str]:
    return {key(heading): target for heading, target in reading.columns.items()}


def read_table(table: TableLike, reading: Reading, wanted: Iterable[str] = ()) -> Sheet:
    """The sheet whose headings name quantities, or some other `wanted` columns."""
    mapped, keys = mapped_columns(reading), set(map(key, wanted))

    def recognises(heading: str) -> str | None:
        if meaning := interpret(heading, mapped):
            return meaning.quantity.name
        return key(heading) if key(heading) in keys else None

    sheet = read_sheet(table, reading, recognises)
    if not sheet.rows:
        raise InputError("the table has no rows")
    return sheet


def inventory_of(sheet: Sheet, reading: Reading) -> Inventory:
    mapped, meanings = mapped_columns(reading), meanings_of(sheet, reading)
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
    _add_inspections(inventory, sheet, meanings, reading)
    _keep_notes(inventory, sheet, meanings, mapped)
    inventory.warnings += _doubts(sheet, meanings, mapped)
    return inventory


def meanings_of(sheet: Sheet, reading: Reading) -> dict[int, Meaning]:
    """What each column holds, by position. Columns that mean nothing here are left out."""
    mapped = mapped_columns(reading)
    meanings = {j: m for j, h in enumerate(sheet.headings) if (m := interpret(h, mapped))}
    _tell_height_from_depth(sheet, meanings)
    for j, (heading, cells) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
        unexplained = j not in meanings and key(heading) not in mapped
        if unexplained and conditions.holds_inspections(heading, cells, reading.conditions):
            meanings[j] = Meaning(_OBSERVED)
    first_id, *other_ids = id_columns(sheet.headings, mapped) or [0]
    for j in other_ids:
        if _overlap(sheet.columns[first_id], sheet.columns[j]):
            del meanings[j]
    return dict(sorted(meanings.items()))


def id_columns(headings: Sequence[str], mapped: Mapping[str, str]) -> list[int]:
    """The columns that name or count the rows, the likeliest name first."""
    meanings = (interpret(heading, mapped) for heading in headings)
    ids = [j for j, meaning in enumerate(meanings) if meaning and meaning.quantity.name == "id"]
    return sorted(ids, key=lambda j: _rank_as_id(headings[j], mapped))


def matching(name: object) -> str:
    """An id, for joining by. A spreadsheet turns 007 into 7, and a draughtsman p1 into P1."""
    return text_of(name).casefold().lstrip("0") or text_of(name)


def _rank_as_id(heading: str, mapped: Mapping[str, str]) -> int:
    """Beside `Pillar ID`, a column `No.` only counts the rows."""
    names = ["id", "pillarid", *map(key, COLUMNS["id"].aliases)]
    if key(heading) in mapped:
        return -1
    return names.index(key(heading)) if key(heading) in names else len(names)


def _overlap(one: Row, other: Row) -> bool:
    """Whether some row has both; columns from different blocks never do."""
    return any(a != "" and b != "" for a, b in zip(one, other, strict=True))


def _tell_height_from_depth(sheet: Sheet, meanings: dict[int, Meaning]) -> None:
    """Where both `h` and `H` appear they are height and depth, as in the literature."""
    symbols = {re.split(r"[\s(\[_]", sheet.headings[j])[0]: j for j in meanings}
    if "h" in symbols and "H" in symbols:
        meanings[symbols["H"]] = Meaning(COLUMNS["depth"], meanings[symbols["H"]].unit)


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
    marks = settle_marks(numeric.values(), reading.decimal, sheet.decimal)
    by_name = defaultdict(list)
    for j, meaning in meanings.items():
        by_name[meaning.quantity.name].append(j)
    by_name.pop(_OBSERVED.name, None)
    for name in sorted(by_name, key=lambda name: name.endswith("_sd")):  # after their means
        # What was measured comes last, so that it replaces what was planned.
        for j in sorted(by_name[name], key=lambda j: meanings[j].measured):
            values: NDArray[Any]
            if j in numeric:
                numeric[j].resolve_shares(inventory.numbers[name.removesuffix("_sd")])
                refuse_implausible(numeric[j], reading.decimal is not None)
                values, faults = numeric[j].values, numeric[j].faults
            else:
                values, faults = read_words(sheet.columns[j], meanings[j].quantity)
            _merge(inventory, values, j, by_name[name], sheet, meanings)
            _record(inventory, sheet.headings[j], faults)
    if dates := [name for name in _DATES if name in inventory.headings]:
        inventory.words.update(zip(dates, as_iso([inventory.words[n] for n in dates]), strict=True))
    return marks


def _merge(
    inventory: Inventory,
    values: NDArray[Any],
    j: int,
    rivals: list[int],
    sheet: Sheet,
    meanings: Mapping[int, Meaning],
) -> None:
    """Put a column into the inventory. Of two that mean the same, neither may contradict the other."""
    quantity = meanings[j].quantity
    column = (inventory.numbers if quantity.numeric else inventory.words)[quantity.name]
    given = ~np.isnan(values) if quantity.numeric else values != ""
    if len(rivals) > 1 and not (
        meanings[j].measured and sum(meanings[k].measured for k in rivals) == 1
    ):
        agree = np.isclose(values, column, rtol=0.01) if quantity.numeric else values == column
        if (clashes := given & inventory.given(quantity.name) & ~agree).any():
            other = next(k for k in rivals if k != j)
            first, second = (sheet.headings[k] for k in sorted((j, other)))
            raise InputError(
                f"columns '{first}' and '{second}' both mean {quantity.name}, and differ in row "
                f"{inventory.rows[clashes][0]}\n{_advice()}"
            )
    column[given] = values[given]


def _record(inventory: Inventory, heading: str, faults: Mapping[int, str]) -> None:
    for i, cause in faults.items():
        inventory.faults[i].append(f"row {inventory.rows[i]}, column '{heading}': {cause}")


def _add_inspections(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], reading: Reading
) -> None:
    """Of several columns or sheets of inspections, the worst counts for each pillar."""
    found = []
    for j in (j for j, meaning in meanings.items() if meaning.quantity is _OBSERVED):
        column = conditions.read_conditions(sheet.headings[j], sheet.columns[j], reading.conditions)
        _record(inventory, sheet.headings[j], column.faults)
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
    places = {matching(pillar): i for i, pillar in enumerate(inventory.words["id"]) if pillar}
    joins = [[places.get(matching(cell)) for cell in column] for column in other.columns]
    join = max(joins, key=lambda rows: sum(i is not None for i in rows))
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


def _keep_notes(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], mapped: Mapping[str, str]
) -> None:
    """Columns that mean nothing here travel to the register. Any that speak of damage are heeded."""
    noted: Flags = np.zeros(len(inventory), dtype=bool)
    for j, (heading, cells) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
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
    undamaged = ~np.isin(inventory.words["observed"], DAMAGED) if noted.any() else noted
    inventory.damage_noted = np.flatnonzero(noted & undamaged).tolist()


def _describe(heading: str, meaning: Meaning) -> str:
    quantity = meaning.quantity
    if meaning.factor != 1:
        return f"'{heading}' is {quantity.name}, converted from {meaning.unit}"
    return f"'{heading}' is {quantity.name}" + (f" in {quantity.symbol}" if quantity.symbol else "")


def _doubts(sheet: Sheet, meanings: Mapping[int, Meaning], mapped: Mapping[str, str]) -> list[str]:
    absent = set(COLUMNS) - {meaning.quantity.name for meaning in meanings.values()}
    ignored = [
        f"'{heading}'{did_you_mean(heading, sorted(absent))}" if heading else f"column {j + 1}"
        for j, heading in enumerate(sheet.headings)
        if j not in meanings and key(heading) not in mapped and (heading or any(sheet.columns[j]))
    ]
    doubts = [f"Columns not used: {', '.join(ignored)}."] if ignored else []
    converted = any(m.factor != 1 and m.quantity.unit in ("m", "MPa") for m in meanings.values())
    if converted and (bare := _unitless(sheet, meanings)):
        doubts.append(f"No unit is stated for {', '.join(bare)}: read as m and MPa.")
    return doubts
