"""A plan on square cells, with the exact share of each cell that each outline covers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.fft import next_fast_len
from scipy.sparse import csc_array

from pillarwise.errors import InputError
from pillarwise.panel.plan import Plan, Shapes
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.wording import setting

MAX_CELLS = 25_000_000
_USUAL_CELLS = 60_000  # a small plan is refined up to so many
# A wall on a grid line is softer than one that cuts its cells. Averaging the shares over grids half a
# cell apart makes every wall alike.
_SHIFTS = np.array([(0.25, 0.25), (-0.25, -0.25)])
_FEWEST_ACROSS = 2
_USUAL_ACROSS = 6
_MOST_ACROSS = 24


@dataclass(frozen=True)
class Grid:
    """`cover` (cells, pillars) and `abutment` (cells) are shares of a cell. Cells run x fastest."""

    cell: float
    shape: tuple[int, int]
    cover: Any
    abutment: Floats

    @classmethod
    def of(cls, plan: Plan, cell: float, margin: float) -> "Grid":
        """`margin` is the solid rock kept round the boundary: beyond the grid, rock is rigid."""
        low, high = np.reshape(plan.boundary.bounds, (2, 2))
        margin = cell * np.ceil(max(margin / cell, 2))
        nx, ny = (next_fast_len(int(n) + 1, True) for n in (high - low + 2 * margin) / cell)
        if nx * ny > MAX_CELLS:
            raise InputError(
                f"the plan spans {high[0] - low[0]:,.0f} by {high[1] - low[1]:,.0f} m, which takes more "
                f"than {MAX_CELLS:,} cells. Check for a stray coordinate, assess its districts apart, "
                f"or do without whole-mine loads {setting('plan', 'whole_mine = false')}"
            )
        origin = low - margin
        shape = (ny, nx)

        def blurred(polygons: Shapes) -> Any:
            listener().pulse("Laying the plan on a grid")
            shifted: Any = sum(
                coverage(polygons, origin + cell * by, cell, shape) for by in _SHIFTS
            )
            return shifted / len(_SHIFTS)

        mined = blurred(shapely.get_parts(plan.boundary)).sum(axis=1)
        return cls(cell, shape, blurred(plan.outlines), (1 - mined).clip(0, 1))

    def spread(self, values: Floats) -> Floats:
        """A value of each pillar, given to every cell from the pillar that is nearest."""
        if np.ptp(values) == 0:
            return np.full(len(self.abutment), values[0])
        from scipy.ndimage import distance_transform_edt

        solid = self.cover.sum(axis=1).reshape(self.shape)
        nearest = tuple(
            distance_transform_edt(solid == 0, return_distances=False, return_indices=True)
        )
        return np.asarray(
            (self.cover @ values).reshape(self.shape)[nearest] / solid[nearest]
        ).ravel()

    def mean(self, values: Floats) -> Floats:
        """The mean of a value of the cells over each pillar."""
        return np.asarray(values @ self.cover / self.cover.sum(axis=0))


def chosen_cell(area: float, width: float) -> float:
    """Six cells across a `width`; more on a grid of small `area`, and fewer on a vast one."""
    across = np.clip(np.floor(width * np.sqrt(_USUAL_CELLS / area)), _USUAL_ACROSS, _MOST_ACROSS)
    affordable = np.floor(width * np.sqrt(MAX_CELLS / 4 / area))
    return width / float(max(min(across, affordable), _FEWEST_ACROSS))


def coverage(polygons: Shapes, origin: Floats, cell: float, shape: tuple[int, int]) -> Any:
    """The share of each cell that each polygon covers: sparse (cells, polygons).

    Each edge, cut at the grid lines, adds its signed rise to the cell that it crosses and the next.
    Summing along the rows of a window round the polygon then gives the areas.
    """
    rings, owner = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    points = (points - origin) / cell
    joined = ring[1:] == ring[:-1]
    start = points[:-1][joined]
    end = points[1:][joined]
    owner = owner[ring[1:][joined]]
    for axis in (0, 1):
        start, end, edge = _cut(start, end, axis)
        owner = owner[edge]
    bounds = np.floor((shapely.bounds(polygons).reshape(-1, 2, 2) - origin) / cell).astype(np.intp)
    corner = bounds[:, 0] - 1
    size = bounds[:, 1] - bounds[:, 0] + 4
    firsts = np.append(0, np.cumsum(size.prod(1)))
    middle = (start + end) / 2
    rise = start[:, 1] - end[:, 1]
    local = np.floor(middle).astype(np.intp) - corner[owner]
    place = firsts[owner] + local[:, 1] * size[owner, 0] + local[:, 0]
    past = middle[:, 0] % 1
    in_own_cell = np.bincount(place, rise * (1 - past), firsts[-1])
    in_next_cell = np.bincount(place + 1, rise * past, firsts[-1])
    shares = np.cumsum(in_own_cell + in_next_cell)
    covered = np.flatnonzero(shares > 1e-7)
    owner = np.searchsorted(firsts, covered, "right") - 1
    y, x = np.divmod(covered - firsts[owner], size[owner, 0]) + corner[owner].T[::-1]
    return csc_array(
        (shares[covered], (y * shape[1] + x, owner)), (shape[0] * shape[1], len(polygons))
    )


def _cut(start: Floats, end: Floats, axis: int) -> tuple[Floats, Floats, Indices]:
    """Edges cut where they cross whole numbers along an axis, and the edge that each piece is of."""
    low, high = np.sort([start[:, axis], end[:, axis]], axis=0)
    counts = np.maximum(np.ceil(high) - np.floor(low), 1).astype(np.intp)
    edge = np.repeat(np.arange(len(counts)), counts)
    line = np.floor(low)[edge] + np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
    step = (end - start)[edge]
    flat = np.abs(step[:, axis]) < 1e-12
    shares = (np.array([line, line + 1]) - start[edge, axis]) / np.where(flat, 1, step[:, axis])
    first, last = np.sort(shares.clip(0, 1), axis=0)
    first[flat] = 0
    last[flat] = 1 / counts[edge][flat]
    return start[edge] + first[:, None] * step, start[edge] + last[:, None] * step, edge
