"""The way between a drawing's own coordinates and those of its plan: metres, in the seam."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pillarwise.rock.arrays import Floats


@dataclass(frozen=True)
class Frame:
    """`system` is the drawing's coordinate system as WKT, if it has one.

    Degrees, and maps that stretch the ground, are first projected to a `grid`. `unit` is that of the
    grid, or else of the drawing, in metres. The seam rises by `slope` along x and y; it is laid flat
    about the `pivot`, which is in metres.
    """

    unit: float = 1.0
    system: str | None = None
    grid: str | None = None
    slope: tuple[float, float] = (0.0, 0.0)
    pivot: tuple[float, float] = (0.0, 0.0)

    def grid_to_plan(self, shapes: Any) -> Any:
        return shapely.transform(shapes, lambda points: self._stretched(points * self.unit, 1))

    def plan_to_grid(self, shapes: Any) -> Any:
        return shapely.transform(shapes, lambda points: self._stretched(points, -1) / self.unit)

    def plan_to_level(self, shapes: Any) -> Any:
        """To level coordinates: horizontal metres on the grid, not stretched into the seam."""
        return shapely.transform(shapes, lambda points: self._stretched(points, -1))

    def level_to_grid(self, shapes: Any) -> Any:
        return shapely.transform(shapes, lambda points: points / self.unit)

    def grid_to_drawing(self, shapes: Any) -> Any:
        if self.grid is None:
            return shapes
        from pyproj import Transformer

        back = Transformer.from_crs(self.grid, self.system, always_xy=True)
        return shapely.transform(shapes, back.transform, interleaved=False)

    def _stretched(self, points: Floats, power: int) -> Floats:
        """Lengths down the dip grow by 1 / cos(dip); those along the strike stay."""
        if not (steepness := float(np.hypot(*self.slope))):
            return points
        down = np.divide(self.slope, steepness)
        growth = np.hypot(1, steepness) ** power - 1
        return np.asarray(points + growth * np.outer((points - self.pivot) @ down, down))
