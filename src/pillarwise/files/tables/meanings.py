"""What each column of a table holds, by its heading and by its cells."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.tables import conditions
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headers import is_number
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.sheets import Row, Sheet
from pillarwise.rock.quantities import COLUMNS

_PART = re.compile(r"(.+) \((?:[a-z]|\d+)\)")


def mapped_columns(reading: Reading) -> dict[str, str]:
    return {key(heading): target for heading, target in reading.columns.items()}


def meanings_of(sheet: Sheet, reading: Reading) -> dict[int, Meaning]:
    """What each column holds, by position. Columns that mean nothing here are left out."""
    mapped = mapped_columns(reading)
    told = _told_of_each(sheet.headings, reading)
    meanings = {j: m for j, h in enumerate(sheet.headings) if (m := interpret(h, told[j]))}
    _tell_height_from_depth(sheet, meanings, told)
    _keep_only_dates(sheet, meanings, reading)
    _choose_grade(sheet, meanings, mapped)
    for j, (heading, cells) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
        unexplained = j not in meanings and key(heading) not in told[j]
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


def _told_of_each(headings: Sequence[str], reading: Reading) -> list[dict[str, str]]:
    """The site's word on each heading. Of two that differ only in case, such as `h` and `H`, each
    takes only what is said of its own spelling."""
    mapped = mapped_columns(reading)
    told = []
    for heading in headings:
        own = {key(heading): reading.columns[heading]} if heading in reading.columns else {}
        of_twin = any(
            other != heading and key(other) == key(heading) and other in reading.columns
            for other in (headings if key(heading) in mapped else ())
        )
        others = {k: v for k, v in mapped.items() if k != key(heading)} if of_twin else mapped
        told.append(others | own)
    return told


def id_columns(headings: Sequence[str], mapped: Mapping[str, str]) -> list[int]:
    """The columns that name or count the rows, the likeliest name first."""
    meanings = (interpret(heading, mapped) for heading in headings)
    ids = [j for j, meaning in enumerate(meanings) if meaning and meaning.quantity.name == "id"]
    return sorted(ids, key=lambda j: _rank_as_id(headings[j], mapped))


def matching(name: object) -> str:
    """The loose form of an id, for joining by: a spreadsheet turns 007 into 7, and c-02 is C2."""
    parts = re.findall(r"\d+|[^\W\d_]+|['*+]", text_of(name).casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts) or text_of(name)


def places_of(names: Sequence[str]) -> dict[str, int]:
    """The position of each id: as it is written, and failing that by its `matching` form."""
    loosely = {matching(name): i for i, name in enumerate(names)}
    return loosely | {name: i for i, name in enumerate(names)}


class Finder:
    """The pillars that an id from elsewhere names: several, where a cut on the plan has parted one."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._places = places_of(ids)
        self._parts = defaultdict(list)
        for i, name in enumerate(ids):
            if part := _PART.fullmatch(name):
                self._parts[matching(part[1])].append(i)

    def rows_of(self, cell: object) -> list[int]:
        if not (name := text_of(cell)):
            return []
        if name in self._places:
            return [self._places[name]]
        loosely = matching(name)
        return [self._places[loosely]] if loosely in self._places else self._parts.get(loosely, [])


def _rank_as_id(heading: str, mapped: Mapping[str, str]) -> int:
    """Beside `Pillar ID`, a column `No.` only counts the rows."""
    names = ["id", "pillarid", *map(key, COLUMNS["id"].aliases)]
    if key(heading) in mapped:
        return -1
    return names.index(key(heading)) if key(heading) in names else len(names)


def _overlap(one: Row, other: Row) -> bool:
    """Whether some row has both; columns from different blocks never do."""
    return any(a != "" and b != "" for a, b in zip(one, other, strict=True))


def _choose_grade(sheet: Sheet, meanings: dict[int, Meaning], mapped: Mapping[str, str]) -> None:
    """A grade is one column of numbers, in any unit. Words under that heading are of something else."""
    named = [j for j, meaning in meanings.items() if meaning.quantity.name == "grade"]
    for j in named:
        del meanings[j]
    if numeric := [j for j in named if any(map(is_number, sheet.columns[j]))]:
        chosen = max(numeric, key=lambda j: key(sheet.headings[j]) in mapped)
        meanings[chosen] = Meaning(COLUMNS["grade"])


def _keep_only_dates(sheet: Sheet, meanings: dict[int, Meaning], reading: Reading) -> None:
    """Under "Inspected" or "Last inspection" stand dates, or else conditions or ticks."""
    for j in [j for j, meaning in meanings.items() if meaning.quantity.name == "inspected"]:
        written = {text_of(cell) for cell in set(sheet.columns[j])} - {""}
        of_damage = any(conditions.state_of(word, reading.conditions) for word in written)
        if of_damage or (written and not any(re.search(r"\d\d", word) for word in written)):
            del meanings[j]


def _tell_height_from_depth(
    sheet: Sheet, meanings: dict[int, Meaning], told: Sequence[Mapping[str, str]]
) -> None:
    """Where both `h` and `H` appear they are height and depth, as in the literature."""
    symbols = {re.split(r"[\s(\[_]", heading)[0]: j for j, heading in enumerate(sheet.headings)}
    j = symbols.get("H", -1)
    if "h" in symbols and j in meanings and key(sheet.headings[j]) not in told[j]:
        meanings[j] = Meaning(COLUMNS["depth"], meanings[j].unit)
