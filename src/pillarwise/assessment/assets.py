"""What stands on the surface above a mine: buildings, roads, pipelines and the like."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Floats, Words


@dataclass(frozen=True)
class Assets:
    """One element an asset. `shapes` are points, lines or polygons in level coordinates.

    `faults` says, by position, why an asset cannot be placed; its shape is None. A consequence is
    NaN where none is given.
    """

    ids: Words
    shapes: Shapes
    consequences: Floats
    faults: Mapping[int, str]
    source: Mapping[str, str]
    understood: str
    warnings: tuple[str, ...]

    def shapes_of(self, ids: Iterable[str]) -> Shapes:
        by_id = dict(zip(self.ids, self.shapes, strict=True))
        return np.array([by_id[name] for name in ids], dtype=object)
