"""Names for the arrays that pillars travel in."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Words: TypeAlias = NDArray[np.object_]
Numbers: TypeAlias = Floats | float
Columns: TypeAlias = dict[str, Floats]
"""Quantities by name, one element a pillar. NaN means not given."""


@dataclass(frozen=True)
class ByPillar:
    """A record whose fields have an element for each pillar: arrays, or mappings or records of those."""

    def take(self, rows: Flags | Indices) -> Self:
        """The same record for some of the pillars."""
        return replace(self, **{f.name: taken(getattr(self, f.name), rows) for f in fields(self)})


def taken(values: Any, rows: Flags | Indices) -> Any:
    """Some rows of an array, of a record, or of each array in a mapping."""
    if isinstance(values, ByPillar):
        return values.take(rows)
    if isinstance(values, Mapping):
        return {name: column[rows] for name, column in values.items()}
    return values[rows]


def filled(values: Numbers, otherwise: Numbers) -> Floats:
    """The values, with `otherwise` in place of each NaN."""
    return np.where(np.isnan(values), otherwise, values)
