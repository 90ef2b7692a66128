"""A table as headings and the cells beneath them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike

MAX_ROWS = 1_000_000

Row: TypeAlias = Sequence[object]
Recogniser: TypeAlias = Callable[[str], str | None]
"""From a heading to the name of what it holds, if the caller knows it."""
TableLike: TypeAlias = PathLike | pd.DataFrame


@dataclass
class Sheet:
    """`rows` numbers the cells of each column as the user's spreadsheet would.

    `faults` says, by position, what is wrong with a row as a whole. `others` are the further sheets
    of its workbook that have headings, by name.
    """

    headings: list[str]
    columns: list[Row]
    rows: list[int]
    form: str
    title: str = ""
    decimal: str | None = None
    faults: dict[int, str] = field(default_factory=dict)
    source: dict[str, str] = field(default_factory=dict)
    others: "dict[str, Sheet]" = field(default_factory=dict)


def limit_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"more than the limit of {MAX_ROWS:,} rows; split the table")
