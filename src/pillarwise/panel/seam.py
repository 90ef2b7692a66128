"""Compressible pillars and abutments in the ground, and the mean stress on each pillar."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pillarwise.panel.grid import Grid, chosen_cell
from pillarwise.panel.ground import Ground
from pillarwise.panel.kernels import POISSON
from pillarwise.panel.plan import Plan
from pillarwise.rock.arrays import Flags, Floats, Numbers
from pillarwise.threads import thread_count

_MARGIN = 5  # seam heights of solid rock round the boundary
_STUMP = 4  # times its own width: the room beside a stump
_ROUGH = 1e-3  # a tolerance that will do for the share of a load
_SHEAR = 1 / (2 + 2 * POISSON)


@dataclass(frozen=True)
class Workings:
    """A plan with each pillar's height [m] and virgin stress across the seam [MPa].

    `depth` is that of the free surface, and `stiffness_ratio` the seam's modulus over the host's.
    """

    plan: Plan
    heights: Floats
    virgin: Floats
    depth: float
    stiffness_ratio: float = 1.0

    @property
    def margin(self) -> float:
        return _MARGIN * float(np.median(self.heights))

    @property
    def extent(self) -> float:
        """The area [m2] that a grid must cover."""
        low, high = np.reshape(self.plan.boundary.bounds, (2, 2))
        return float(np.prod(high - low + 2 * self.margin))

    @cached_property
    def usual_width(self) -> float:
        """That of the narrower pillars. Mere stumps between wide rooms do not set the grid."""
        width = np.percentile(self.plan.widths, 20)
        rooms = np.median(np.nan_to_num(self.plan.gaps))
        return float(max(width, min(rooms / _STUMP, np.median(self.heights))))

    @property
    def usual_cell(self) -> float:
        return chosen_cell(self.extent, self.usual_width)


class Seam:
    """The workings on one grid."""

    def __init__(
        self, workings: Workings, cell: float, ride: bool = True, threads: int | None = None
    ) -> None:
        self.workings = workings
        self.grid = Grid.of(workings.plan, cell, workings.margin)
        depth = max(workings.depth, 2 * cell)  # the surface's terms are sampled once a cell
        self._ground = Ground(self.grid.shape, (cell, cell), depth, ride, threads or thread_count())
        self._stiffness = workings.stiffness_ratio * (1 - POISSON**2) / workings.heights
        self._abutment = self.grid.abutment * self.grid.spread(self._stiffness)
        self._virgin = self.grid.spread(workings.virgin)
        self._last = None  # displacement, which is the first guess of the next solve

    def stresses(self, down: Flags, residual: Numbers = 0.0) -> Floats:
        """Each pillar's mean stress [MPa], when those that are `down` carry only their residual."""
        grid = self.grid
        opened = (1 - grid.abutment - grid.cover @ ~down).clip(0)
        load = self._virgin * opened - grid.cover @ (down * residual)
        self._last = self._ground.solve(self._springs(down), load.reshape(grid.shape), self._last)
        carried = self.workings.virgin + self._stiffness * self._closure(self._last)
        return np.where(down, residual, carried)

    def crushing(self, down: Flags) -> Callable[[Flags], Floats]:
        """A function from some standing pillars, each crushed by a unit, to the closure of each cell."""
        springs = self._springs(down)

        def closure(crushed: Flags) -> Floats:
            push = (self.grid.cover @ (self._stiffness * crushed)).reshape(self.grid.shape)
            return np.asarray(self._ground.solve(springs, push, tolerance=_ROUGH)[0].ravel())

        return closure

    def open_spans(self, down: Flags) -> Floats:
        """For each pillar that is down, the widest circle [m] about it that nothing stands in."""
        from scipy.ndimage import distance_transform_edt

        grid = self.grid
        solid = (grid.abutment + grid.cover @ ~down).reshape(grid.shape) > 0.5
        spans = 2 * grid.cell * distance_transform_edt(~solid).reshape(-1, 1)
        return np.asarray(((grid.cover > 0) * spans).max(axis=0).toarray() * down)

    def _springs(self, down: Flags) -> Floats:
        normal = (self._abutment + self.grid.cover @ (self._stiffness * ~down)).reshape(
            self.grid.shape
        )
        return np.asarray(np.multiply.outer([1, _SHEAR, _SHEAR][: self._ground.shape[0]], normal))

    def _closure(self, displacement: Any) -> Floats:
        return self.grid.mean(displacement[0].ravel())
