"""Names for the arrays that pillars travel in."""

from collections.abc import Iterable, Mapping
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


def among(rows: Flags, values: Any, otherwise: Any = np.nan) -> Any:
    """The `values` of some `rows` in an array for all the pillars: the inverse of `taken`.

    >>> among(np.array([True, False, True]), [4.0, 6.0]).tolist()
    [4.0, nan, 6.0]
    """
    whole = np.full(len(rows), otherwise, dtype=object if isinstance(otherwise, str) else None)
    whole[rows] = values
    return whole


def bit_patterns(flags: Iterable[Flags]) -> Indices:
    """A number for each pillar, whose bit k says whether it has the k-th of the `flags`.

    >>> bit_patterns([np.array([True, False]), np.array([True, True])]).tolist()
    [3, 2]
    """
    return np.asarray(sum(where.astype(np.intp) << bit for bit, where in enumerate(flags)))
