"""A table of pillars, read into an inventory with an account of what was understood."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.tables.cells import NumberColumn, read_words, settle_marks, text_of
from pillarwise.files.tables.dates import as_iso
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.sheets import Sheet, TableLike, read_sheet
from pillarwise.rock.quantities import COLUMNS

# A mine's `Level` is a depth and Liang's is a state, so these are judged by what they hold.
MAY_BE_OBSERVED = {"level", "status", "condition", "stability", "class", "label", "inspection"}
_DATES = ("surveyed", "earlier_surveyed")
_FOREIGN_UNIT = re.compile(r"\b(feet|ft|psi|kpa|imperial)\b", re.IGNORECASE)


def mapped_columns(reading: Reading) -> dict[str, str]:
    return {key(heading): target for heading, target in reading.columns.items()}


def read_table(table: TableLike, reading: Reading, wanted: Iterable[str] = ()) -> Sheet:
    """The sheet whose headings name quantities, or some other `wanted` columns."""
    mapped, keys = mapped_columns(reading), set(map(key, wanted))
    sheet = read_sheet(table, reading, lambda h: key(h) in keys or bool(interpret(h, mapped)))
    if not sheet.rows:
        raise InputError("the table has no rows")
    return sheet


def inventory_of(sheet: Sheet, reading: Reading) -> Inventory:
    mapped = mapped_columns(reading)
    meanings, count = meanings_of(sheet, mapped), len(sheet.rows)
    _refuse_ambiguity(sheet, meanings)
    inventory = Inventory.blank(np.array(sheet.rows))
    inventory.headings = {m.quantity.name: sheet.headings[j] for j, m in meanings.items()}
    inventory.source = sheet.source
    marks = _fill(inventory, sheet, meanings, reading.decimal)
    form = sheet.form + (", decimal commas" if "," in marks else "")
    inventory.understood = [f"{count} rows from {sheet.source.get('file', 'the table')}: {form}"]
    inventory.understood += [_describe(sheet.headings[j], m) for j, m in meanings.items()]
    inventory.warnings = _doubts(sheet, meanings, mapped)
    return inventory


def meanings_of(sheet: Sheet, mapped: Mapping[str, str]) -> dict[int, Meaning]:
    """What each column holds, by position. Columns that mean nothing here are left out."""
    meanings = {j: m for j, h in enumerate(sheet.headings) if (m := interpret(h, mapped))}
    _tell_height_from_depth(sheet, meanings)
    for j, heading in enumerate(sheet.headings):
        name = key(heading).removeprefix("pillar")
        if name in MAY_BE_OBSERVED and key(heading) not in mapped:
            observed = COLUMNS["observed"]
            if any(observed.choose(text_of(cell)) for cell in set(sheet.columns[j])):
                meanings[j] = Meaning(observed)
    for j in id_columns(sheet.headings, mapped)[1:]:
        del meanings[j]
    return meanings


def id_columns(headings: Sequence[str], mapped: Mapping[str, str]) -> list[int]:
    """The columns that name or count the rows, the likeliest name first."""
    meanings = (interpret(heading, mapped) for heading in headings)
    ids = [j for j, meaning in enumerate(meanings) if meaning and meaning.quantity.name == "id"]
    return sorted(ids, key=lambda j: _rank_as_id(headings[j], mapped))


def _rank_as_id(heading: str, mapped: Mapping[str, str]) -> int:
    """Beside `Pillar ID`, a column `No.` only counts the rows."""
    names = ["id", "pillarid", *map(key, COLUMNS["id"].aliases)]
    if key(heading) in mapped:
        return -1
    return names.index(key(heading)) if key(heading) in names else len(names)


def _tell_height_from_depth(sheet: Sheet, meanings: dict[int, Meaning]) -> None:
    """Where both `h` and `H` appear they are height and depth, as in the literature."""
    symbols = {re.split(r"[\s(\[_]", sheet.headings[j])[0]: j for j in meanings}
    if "h" in symbols and "H" in symbols:
        meanings[symbols["H"]] = Meaning(COLUMNS["depth"], meanings[symbols["H"]].unit)


def _refuse_ambiguity(sheet: Sheet, meanings: Mapping[int, Meaning]) -> None:
    faults, seen = [], dict[str, str]()
    for j, meaning in meanings.items():
        heading, quantity = sheet.headings[j], meaning.quantity
        if meaning.factor is None:
            faults.append(f"column '{heading}': '{meaning.unit}' is not a unit of {quantity.name}")
        if quantity.name in seen:
            faults.append(
                f"columns '{seen[quantity.name]}' and '{heading}' both mean {quantity.name}"
            )
        seen[quantity.name] = heading
    unit = _FOREIGN_UNIT.search(sheet.title)
    if unit and (bare := _unitless(sheet, meanings)):
        faults.append(f"the title mentions {unit[0]}, but no unit is stated for {', '.join(bare)}")
    if faults:
        advice = "Rename the headings, or say what each is under [columns] in a site file."
        raise InputError("\n".join([*faults, advice]))


def _unitless(sheet: Sheet, meanings: Mapping[int, Meaning]) -> list[str]:
    return [
        f"'{sheet.headings[j]}'"
        for j, meaning in meanings.items()
        if meaning.quantity.unit in ("m", "MPa") and not meaning.unit
    ]


def _fill(
    inventory: Inventory, sheet: Sheet, meanings: Mapping[int, Meaning], decimal: str | None
) -> set[str]:
    """Read the cells into the inventory, and return the decimal marks seen."""
    numeric = {
        j: NumberColumn.read(sheet.columns[j], meaning)
        for j, meaning in meanings.items()
        if meaning.quantity.numeric
    }
    marks = settle_marks(numeric.values(), decimal, sheet.decimal)
    for i, fault in sheet.faults.items():
        inventory.faults[i].append(fault)
    for j, meaning in meanings.items():
        name = meaning.quantity.name
        if j in numeric:
            inventory.numbers[name], faults = numeric[j].values, numeric[j].faults
        else:
            inventory.words[name], faults = read_words(sheet.columns[j], meaning.quantity)
        faulty = np.zeros(len(inventory), dtype=bool)
        faulty[list(faults)] = True
        inventory.fault(faulty, name, faults.__getitem__)
    if dates := [name for name in _DATES if name in inventory.headings]:
        inventory.words.update(zip(dates, as_iso([inventory.words[n] for n in dates]), strict=True))
    return marks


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
