"""From cells to values. A cell that could mean two things is a fault, never a guess."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time

import numpy as np

from pillarwise.errors import InputError
from pillarwise.files.tables.headings import Meaning
from pillarwise.rock.arrays import Floats, Words
from pillarwise.rock.quantity import Quantity
from pillarwise.wording import setting

BLANKS = {"", "-", "--", "–", "—", "na", "n/a", "n.a.", "n.a", "nan", "null", "unknown", "?"}
TICKS = {"yes", "y", "true", "1", "1.0", "x", "✓", "✔", "☑", "√"}
"""What says yes under a heading such as "Failed?" or "Extracted"."""
NOES = {"no", "n", "false", "0", "0.0", "none", "nil", "absent"}
NO_VALUE = "a formula that was never calculated"
"""The text that stands for such a cell."""
FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")
"""The apostrophe that our own CSV puts before text that a spreadsheet would run."""
ANY_NUMBER = Meaning(Quantity("", "", "", -1e30, 1e30))
# A number that needs no second look. With three decimals, its point might part thousands.
_PLAIN = re.compile(r"(?:0\.\d+|\d+(?:\.\d{1,2}|\.\d{4,})?)")
_WITH_UNIT = re.compile(r"([-+]?[\d.,](?:[\d.,'’ ]*[\d.,])?(?:[eE][-+]?\d+)?)\s*(.*)")
_BY_MARK = {
    mark: re.compile(
        rf"[-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{3}})+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}


def text_of(cell: object) -> str:
    """A cell as its user sees it: a spreadsheet's 7.0 is 7."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return unicodedata.normalize("NFC", " ".join(str(cell).split()))


def texts_of(cells: Sequence[object]) -> Words:
    """The text of each cell of a column, worked out once for each that repeats."""
    known = {cell: text_of(cell) for cell in {cell for cell in cells if type(cell) is str}}
    return np.array([known[c] if type(c) is str else text_of(c) for c in cells], dtype=object)


def read_words(cells: Sequence[object], quantity: Quantity) -> tuple[Words, dict[int, str]]:
    """A column of text or choices, and its faults by position."""
    words = texts_of(cells)
    if quantity.kind == "text":
        return words, {}
    choices = {w: "" if w.casefold() in BLANKS else quantity.choose(w) for w in set(words)}
    faults = {
        i: f"'{word}' is not one of {quantity.span}"
        for i, word in enumerate(words)
        if choices[word] is None
    }
    return np.array([choices[word] or "" for word in words], dtype=object), faults


@dataclass
class NumberColumn:
    """A column of numbers, whose `values` are in the quantity's unit once `decide_marks` has seen it.

    A cell such as "1,250" is `ambiguous` until then: that has, by position, its value under each
    decimal mark. `marks` are the decimal marks that the other cells show. `shares` has the positions
    of standard deviations that are given as a percentage of their mean.
    """

    quantity: Quantity
    cells: Sequence[object]
    values: Floats
    faults: dict[int, str] = field(default_factory=dict)
    ambiguous: dict[int, dict[str, float]] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    shares: list[int] = field(default_factory=list)

    @classmethod
    def read(cls, cells: Sequence[object], meaning: Meaning) -> "NumberColumn":
        column = cls(meaning.quantity, cells, np.full(len(cells), np.nan))
        if set(map(type, cells)) <= {float, int}:
            column.values[:] = np.array(cells, dtype=float) * (meaning.factor or 1.0)
        else:
            column._read_each(meaning)
        percent = meaning.factor == meaning.quantity.factor("%")
        if percent and not meaning.quantity.name.endswith("_sd"):
            for i in np.flatnonzero((column.values > 0) & (column.values <= 0.01)).tolist():
                column.faults[i] = f"{text_of(cells[i])} under a % heading may be a fraction"
        return column

    def _read_each(self, meaning: Meaning) -> None:
        factor = meaning.factor or 1.0
        plain = {}
        for i, cell in enumerate(self.cells):
            if type(cell) is str and _PLAIN.fullmatch(cell):
                plain[i] = cell
            elif isinstance(cell, float | numbers.Real) and not isinstance(cell, bool):
                self.values[i] = float(cell) * factor
            elif cell != "":
                self._read_text(i, meaning)
        self.values[list(plain)] = np.array(list(map(float, plain.values()))) * factor
        if any("." in cell for cell in plain.values()):
            self.marks.add(".")

    def _read_text(self, i: int, meaning: Meaning) -> None:
        cell = str(self.cells[i])
        relative = self.quantity.name.endswith("_sd") and self.quantity.unit != "fraction"
        if relative and cell.strip().endswith("%"):
            self.shares.append(i)
            meaning = ANY_NUMBER
        try:
            by_mark = _values_by_mark(cell, meaning)
        except InputError as error:
            self.faults[i] = str(error)
            return
        if len(set(by_mark.values())) > 1:
            self.ambiguous[i] = by_mark
        elif by_mark:
            self.values[i] = next(iter(by_mark.values()))
            if len(by_mark) == 1:
                self.marks.update(by_mark)

    def resolve_shares(self, means: Floats) -> None:
        """Turn each standard deviation that is a percentage into that share of its mean."""
        self.values[self.shares] *= means[self.shares]
        for i in self.shares:
            if np.isnan(means[i]):
                self.faults[i] = "a percentage needs the row's own value, to be a percentage of"

    def possible_marks(self) -> set[str]:
        """The marks shown by ambiguous cells that have only one possible reading."""
        low, high = self.quantity.low, self.quantity.high
        fits = (
            [m for m, v in cell.items() if low <= v <= high] for cell in self.ambiguous.values()
        )
        return {marks[0] for marks in fits if len(marks) == 1}

    def read_with(self, mark: str | None) -> None:
        """Read the ambiguous cells with `mark`, and refuse what is impossible."""
        for i, by_mark in self.ambiguous.items():
            if mark is None:
                self.faults[i] = (
                    f"'{text_of(self.cells[i])}' has either a decimal mark or a thousands separator; "
                    f'say whether the decimal mark is "." or "," {setting("", "decimal")}'
                )
            else:
                self.values[i] = by_mark[mark]
        outside = (self.values < self.quantity.low) | (self.values > self.quantity.high)
        for i in np.flatnonzero(outside).tolist():
            self.faults.setdefault(i, self.quantity.impossible(self.values[i]))
        self.values[list(self.faults)] = np.nan


def decide_marks(
    columns: Iterable[NumberColumn], stated: str | None, usual: str | None
) -> set[str]:
    """Each column takes the first clear evidence of its mark: the user's word, its own cells, the
    rest of the table, the format's custom, and lastly what is possible. Returns the marks seen."""
    columns = list(columns)
    shown = set().union(*(column.marks for column in columns))
    possible = set().union(*(column.possible_marks() for column in columns))
    for column in columns:
        marks = set(stated or "") or column.marks or shown or set(usual or "") or possible
        column.read_with(next(iter(marks)) if len(marks) == 1 else None)
    return shown


def _values_by_mark(cell: str, meaning: Meaning) -> dict[str, float]:
    """What a cell means under each decimal mark that fits it; nothing for a blank."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if text.casefold() in BLANKS:
        return {}
    if text == NO_VALUE:
        raise InputError(f"it is {NO_VALUE}; open the file in a spreadsheet, and save it")
    match = _WITH_UNIT.fullmatch(text.lstrip("'"))
    digits, unit = match.groups() if match else ("", "")
    factor = meaning.quantity.factor(unit) if unit else meaning.factor
    marks = [mark for mark, pattern in _BY_MARK.items() if pattern.fullmatch(digits)]
    if factor is None or not marks:
        raise InputError(f"'{text[:60]}' is not a number")
    if meaning.unit and factor != meaning.factor:
        raise InputError(f"'{text}' is not in {meaning.unit}, the unit of the heading")
    return {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", ".")) * factor
        for mark in marks
    }
