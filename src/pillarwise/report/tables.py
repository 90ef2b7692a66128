"""Tables as they are printed."""

import math
from typing import Any

import pandas as pd

from pillarwise.assessment.register import records
from pillarwise.wording import chance

_CHANCES = (
    "p_failure",
    "probabilities",
    "chance",
    "collapse",
    "probability",
    "probability_with_arching",
    "p_subsidence",
    "p_affected",
    "p_affected_with_arching",
    "p_failure_before",
    "p_affected_before",
)
"""The columns, and the rows of a summary, that hold probabilities."""
_WRITTEN_OUT = ("fos", "strength_MPa")


def text_columns(table: pd.DataFrame) -> list[str]:
    """The columns that hold words. The others hold numbers, even if those are written out already."""
    return [
        name for name in table.select_dtypes(exclude="number").columns if name not in _WRITTEN_OUT
    ]


def rounded(column: pd.Series, digits: int) -> list[float | None]:
    """Exactly as a reason prints them, with None for gaps."""
    return [None if math.isnan(value) else round(value, digits) for value in column.tolist()]


def cells(table: pd.DataFrame) -> list[list[str]]:
    """A table as it is printed."""
    return [
        [
            _printed(_as_chance(value) if _is_chance(name, row) else _as_fos(name, value))
            for name, value in row.items()
        ]
        for row in records(table)
    ]


def _is_chance(name: str, row: dict[str, Any]) -> bool:
    if "at_least" in row:
        return name != "at_least"
    if row.get("quantity") in _CHANCES:
        return name != "quantity"
    return name in _CHANCES


def _as_fos(name: str, value: Any) -> Any:
    """With two decimals, as everywhere."""
    is_fos = name in ("fos", "fos_before", "computed_fos") and isinstance(value, float)
    return f"{value:.2f}" if is_fos else value


def _as_chance(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: chance(part) for name, part in value.items()}
    return None if value is None else chance(value)


def _printed(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, dict):
        return ", ".join(f"{name} {_printed(part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_printed, value))
    return "" if value is None else str(value)
