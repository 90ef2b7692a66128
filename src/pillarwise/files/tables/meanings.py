"""What each column of a table holds, by its heading and by its cells."""

import re
from collections.abc import Mapping, Sequence

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headers import is_number
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.sheets import Row, Sheet
from pillarwise.rock.quantities import COLUMNS


def mapped_columns(reading: Reading) -> dict[str, str]:
    return {key(heading): target for heading, target in reading.columns.items()}


def meanings_of(sheet: Sheet, reading: Reading) -> dict[int, Meaning]:
    """What each column holds, by position. Columns that mean nothing here are left out."""
    mapped = mapped_columns(reading)
    meanings = {j: m for j, h in enumerate(sheet.headings) if (m := interpret(h, mapped))}
    _tell_height_from_depth(sheet, meanings)
    _settle_grade(sheet, meanings, mapped)
    for j, (heading, cells) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
        unexplained = j not in meanings and key(heading) not in mapped
        if unexplained and conditions.holds_inspections(heading, cells, reading.conditions):
            meanings[j] = Meaning(COLUMNS["observed"])
    first_id, *other_ids = id_columns(sheet.headings, mapped) or [0]
    for j in other_ids:
        if _overlap(sheet.columns[first_id], sheet.columns[j]):
            same = key(sheet.headings[j]) == key(sheet.headings[first_id])
            if same and list(sheet.columns[j]) != list(sheet.columns[first_id]):
                raise InputError(
                    f"two columns are headed '{sheet.headings[j]}', and differ. Put each block of pillars "
                    "below the last"
                )
            del meanings[j]
    return dict(sorted(meanings.items()))


def id_columns(headings: Sequence[str], mapped: Mapping[str, str]) -> list[int]:
    """The columns that name or count the rows, the likeliest name first."""
    meanings = (interpret(heading, mapped) for heading in headings)
    ids = [j for j, meaning in enumerate(meanings) if meaning and meaning.quantity.name == "id"]
    return sorted(ids, key=lambda j: _rank_as_id(headings[j], mapped))


def matching(name: object) -> str:
    """An id, for joining by. A spreadsheet turns 007 into 7, and a draughtsman c-02 into C2."""
    parts = re.findall(r"\d+|[^\W\d_]+|['*+]", text_of(name).casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts) or text_of(name)


def places_of(names: Sequence[str]) -> dict[str, int]:
    """The position of each id: as it is written, and failing that by its `matching` form."""
    loosely = {matching(name): i for i, name in enumerate(names)}
    return loosely | {name: i for i, name in enumerate(names)}


def _rank_as_id(heading: str, mapped: Mapping[str, str]) -> int:
    """Beside `Pillar ID`, a column `No.` only counts the rows."""
    names = ["id", "pillarid", *map(key, COLUMNS["id"].aliases)]
    if key(heading) in mapped:
        return -1
    return names.index(key(heading)) if key(heading) in names else len(names)


def _overlap(one: Row, other: Row) -> bool:
    """Whether some row has both; columns from different blocks never do."""
    return any(a != "" and b != "" for a, b in zip(one, other, strict=True))


def _settle_grade(sheet: Sheet, meanings: dict[int, Meaning], mapped: Mapping[str, str]) -> None:
    """A grade is one column of numbers, in any unit. Words under that heading are of something else."""
    named = [j for j, meaning in meanings.items() if meaning.quantity.name == "grade"]
    for j in named:
        del meanings[j]
    if numeric := [j for j in named if any(map(is_number, sheet.columns[j]))]:
        chosen = max(numeric, key=lambda j: key(sheet.headings[j]) in mapped)
        meanings[chosen] = Meaning(COLUMNS["grade"])


def _tell_height_from_depth(sheet: Sheet, meanings: dict[int, Meaning]) -> None:
    """Where both `h` and `H` appear they are height and depth, as in the literature."""
    symbols = {re.split(r"[\s(\[_]", sheet.headings[j])[0]: j for j in meanings}
    if "h" in symbols and "H" in symbols:
        meanings[symbols["H"]] = Meaning(COLUMNS["depth"], meanings[symbols["H"]].unit)
