"""A model's inputs, read from a table: the same way for training and for prediction."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pillarwise.assessment.inventory import Inventory, complete, missing_columns, require
from pillarwise.assessment.learned import pillar_features
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.tables.cells import (
    ANY_NUMBER,
    NumberColumn,
    decide_marks,
    read_words,
    text_of,
)
from pillarwise.files.tables.headings import Meaning, interpret, key
from pillarwise.files.tables.meanings import id_columns, mapped_columns
from pillarwise.files.tables.pillars import inventory_of
from pillarwise.files.tables.sheets import Sheet
from pillarwise.rock.arrays import Columns, Flags, Floats, filled
from pillarwise.rock.features import has
from pillarwise.rock.quantities import CASE_KEYS


class FeatureTable:
    """`faults` collects, by position, what is wrong with the cells that have been asked for.

    After `as_pillars`, a quantity's name gives the value that `assess` would use. A feature named
    like `shape=rib` is 1 where the column holds that choice, and 0 elsewhere.
    """

    def __init__(self, sheet: Sheet, site: Site) -> None:
        self.sheet = sheet
        self._site = site
        self._mapped = mapped_columns(site.reading)
        self.faults = defaultdict(list, {i: [fault] for i, fault in sheet.faults.items()})
        self.id_columns = id_columns(sheet.headings, self._mapped)
        self.id_columns += [j for j, heading in enumerate(sheet.headings) if heading == "run"]
        names = sheet.columns[self.id_columns[0]] if self.id_columns else [""] * len(sheet.rows)
        self.ids = [text_of(name) or str(row) for name, row in zip(names, sheet.rows, strict=True)]
        self.pillars: Inventory | None = None
        self._pillar_features: Columns = {}
        self._numbers: dict[int, NumberColumn] = {}

    def meaning(self, column: int) -> Meaning | None:
        return interpret(self.sheet.headings[column], self._mapped)

    @property
    def describes_pillars(self) -> bool:
        meanings = map(self.meaning, range(len(self.sheet.headings)))
        return not missing_columns(
            {*self._site.defaults, *(m.quantity.name for m in meanings if m)}
        )

    def as_pillars(self, ignore: Iterable[str] = ()) -> None:
        """Read the rows as `assess` would. Ids may repeat, as they do among the cases of several mines."""
        names = [self.sheet.headings[j] for j in self.id_columns]
        columns = {**self._site.reading.columns, **dict.fromkeys([*ignore, *names], "ignore")}
        self.pillars = inventory_of(self.sheet, replace(self._site.reading, columns=columns))
        complete(self.pillars, self._site)
        require(self.pillars, self._site, placed=np.zeros(len(self.ids), dtype=bool))
        banded = (self.pillars.words["weak_band"] == "yes") | has(self.pillars.numbers, "band")
        self._pillar_features = pillar_features(self.pillars.numbers, banded)
        self.faults = self.pillars.faults

    def find(self, name: str) -> int | None:
        """The column with that heading, or else the one for the same quantity."""
        headings = self.sheet.headings
        found = [j for j, heading in enumerate(headings) if heading == name]
        found = found or [j for j, heading in enumerate(headings) if key(heading) == key(name)]
        if not found and (wanted := interpret(name, {})):
            meanings = enumerate(map(self.meaning, range(len(headings))))
            found = [j for j, m in meanings if m and m.quantity == wanted.quantity]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns could be '{name}'; rename all but one")
        return found[0] if found else None

    def require(self, name: str) -> int:
        if (column := self.find(name)) is None:
            headings = [heading for heading in self.sheet.headings if heading]
            hint = did_you_mean(name, headings) or f"; there are {', '.join(headings[:30])}"
            raise InputError(f"no column for '{name}'{hint}")
        return column

    def words(self, column: int) -> list[str]:
        return [text_of(cell) for cell in self.sheet.columns[column]]

    def cells(self, column: int) -> NumberColumn:
        """A column as plain numbers, without charging its faults to the rows."""
        if column not in self._numbers:
            read = self._numbers[column] = NumberColumn.read(self.sheet.columns[column], ANY_NUMBER)
            evidence = self.sheet.columns if read.ambiguous and not read.marks else []
            others = [NumberColumn.read(cells[:1000], ANY_NUMBER) for cells in evidence]
            decide_marks([read, *others], self._site.reading.decimal, self.sheet.decimal)
        return self._numbers[column]

    def record(self, column: int, causes: Mapping[int, str]) -> None:
        """Faults of a column's cells, by position. A column may be asked for twice, so none repeats."""
        for i, cause in causes.items():
            place = f"row {self.sheet.rows[i]}, column '{self.sheet.headings[column]}'"
            self.faults[i] = list(dict.fromkeys([*self.faults[i], f"{place}: {cause}"]))

    def values(self, name: str) -> Floats:
        """A feature. The site's default for it, if there is one, fills the gaps or a missing column."""
        if name in self._pillar_features:
            return self._pillar_features[name]
        default = self._default(name)
        if default is None:
            return self._stated(name)
        if self.find(name.partition("=")[0]) is None:
            return np.full(len(self.ids), default)
        return filled(self._stated(name), default)

    def _stated(self, name: str) -> Floats:
        stem, _, choice = name.partition("=")
        if choice and stem in CASE_KEYS:
            column = self.require(stem)
            words, faults = read_words(self.sheet.columns[column], CASE_KEYS[stem])
            self.record(column, faults)
            return np.where(words == "", np.nan, words == choice)
        if name == "width_to_height" and self.find(name) is None:
            return self.values("width") / self.values("height")
        column = self.require(name)
        cells = self.cells(column)
        self.record(column, cells.faults)
        return cells.values * self._conversion(name, column)

    def _default(self, name: str) -> float | None:
        """The site's default for a feature, in the feature's own unit."""
        stem, _, choice = name.partition("=")
        meaning = interpret(stem, {})
        if meaning is None or (value := self._site.defaults.get(meaning.quantity.name)) is None:
            return None
        if isinstance(value, str):
            return float(value == choice) if choice else None
        return value / meaning.factor if meaning.factor else None

    def matrix(self, features: Sequence[str]) -> Floats:
        return np.column_stack([self.values(name) for name in features])

    def differs(self, name: str, value: Any) -> Flags:
        """The rows that state another value for a case key."""
        if self.find(name) is None and name not in self._site.defaults:
            return np.zeros(len(self.ids), dtype=bool)
        if isinstance(value, str):
            return np.asarray(self.values(f"{name}={value}") == 0)
        return np.asarray(np.abs(self.values(name) - value) > 1e-3 * abs(value))

    def _conversion(self, name: str, column: int) -> float:
        """From the unit of the column to that of the feature."""
        heading = self.sheet.headings[column]
        have, want = self.meaning(column), interpret(name, {})
        if not (have and want) or have.unit == want.unit:
            return 1.0
        if have.factor is None or want.factor is None:
            raise InputError(
                f"column '{heading}' is not in a unit that converts to that of '{name}'"
            )
        return have.factor / want.factor
