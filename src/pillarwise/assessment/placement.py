"""Pillars on a plan: as they are drawn, or as rectangles about the positions in a table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import shapely

from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.unknowns import with_worst_values
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Plan, Shapes, gaps_between, resized, surroundings
from pillarwise.rock.arrays import Floats, Indices, filled

_RIB_LENGTH = (10, 40)  # the least and most times their spacing, for a plan of endless ribs


@dataclass(frozen=True)
class Placement(ABC):
    """`rows` has the position of each outline among the pillars.

    `standing` is the rock as it stands. `plan` divides the ground among the pillars: it differs
    where a drawn pillar has lost width, since that does not move the ground that it carries.
    `frame` leads back to the drawing's own coordinates.
    """

    rows: Indices
    plan: Plan
    standing: Plan
    frame: Frame
    drawn: ClassVar[bool] = False

    @abstractmethod
    def fitted_to(self, pillars: Pillars) -> "Placement":
        """The same placement, for the sizes that these pillars have."""

    @abstractmethod
    def vicinity(self, outlines: Indices, pillars: Pillars) -> "Placement":
        """Some of the outlines as a plan of their own. `pillars` are just those, in their order."""


@dataclass(frozen=True)
class DrawnPlacement(Placement):
    drawn: ClassVar[bool] = True

    @staticmethod
    def of(rows: Indices, drawn: Plan, frame: Frame, pillars: Pillars) -> "DrawnPlacement":
        sizes = pillars.layout.take(rows)
        standing = resized(drawn, sizes.width, sizes.length)
        wider = sizes.width > drawn.widths + 1e-4
        if wider.any():  # only a what-if does that, and it is as if it were drawn so
            boundary = shapely.union_all([drawn.boundary, *standing.outlines[wider]])
            drawn = Plan(np.where(wider, standing.outlines, drawn.outlines), boundary)
            standing = Plan(standing.outlines, boundary)
        return DrawnPlacement(rows, drawn, standing, frame)

    def fitted_to(self, pillars: Pillars) -> "DrawnPlacement":
        return self.of(self.rows, self.plan, self.frame, pillars)

    def vicinity(self, outlines: Indices, pillars: Pillars) -> "DrawnPlacement":
        chosen = self.plan.outlines[outlines]
        room = _median_gap(self.plan.gaps[outlines])
        reach = shapely.GeometryCollection(list(chosen)).convex_hull.buffer(room + 0.1, quad_segs=2)
        parts = shapely.get_parts(self.plan.boundary.intersection(reach))
        boundary = shapely.multipolygons(parts[shapely.area(parts) > 0])
        return self.of(np.arange(len(outlines)), Plan(chosen, boundary), self.frame, pillars)


@dataclass(frozen=True)
class TablePlacement(Placement):
    """`along` is the unit vector of the pillars' lengths.

    A pillar without rooms of its own has the `usual_room`. That is the median gap; but a vicinity,
    which has too few pillars to tell, keeps that of the plan that it is cut from.
    """

    along: Floats
    usual_room: float | None = None

    @staticmethod
    def of(
        rows: Indices, along: Floats, pillars: Pillars, usual_room: float | None = None
    ) -> "TablePlacement":
        placed = with_worst_values(pillars).take(rows)
        outlines = outlines_of(placed, along)
        rooms = placed.layout.room_width
        if np.isnan(rooms).any():
            rooms = filled(rooms, usual_room or _median_gap(gaps_between(outlines)))
        boundary = surroundings(outlines, rooms)
        section = None
        if np.isinf(placed.layout.length).all():
            middle = shapely.get_coordinates(outlines[0].centroid)[0]
            reach = np.hypot(*np.ptp(shapely.get_coordinates(boundary), axis=0)) * _across(along)
            section = shapely.LineString([middle - reach, middle + reach])
        plan = Plan(outlines, boundary, section)
        return TablePlacement(rows, plan, plan, Frame(), along, usual_room)

    def fitted_to(self, pillars: Pillars) -> "TablePlacement":
        return self.of(self.rows, self.along, pillars, self.usual_room)

    def vicinity(self, outlines: Indices, pillars: Pillars) -> "TablePlacement":
        return self.of(np.arange(len(outlines)), self.along, pillars, _median_gap(self.plan.gaps))


def outlines_of(pillars: Pillars, along: Floats) -> Shapes:
    """Rectangles about `x` and `y`. An endless rib is drawn as long as the other pillars reach."""
    across = _across(along)
    sizes = pillars.layout
    sideways = pillars.centres @ across
    lengthways = pillars.centres @ along
    start, end = lengthways - sizes.length / 2, lengthways + sizes.length / 2
    endless = np.isinf(sizes.length)
    if endless.all():
        span = max(np.ptp(sideways), sizes.width.max())
        spacing = span / max(len(pillars) - 1, 1)
        length = np.clip(3 * span, *np.multiply(_RIB_LENGTH, spacing))
        start[:], end[:] = lengthways.mean() - length / 2, lengthways.mean() + length / 2
    else:
        start[endless], end[endless] = start[~endless].min(), end[~endless].max()
    upright = shapely.box(sideways - sizes.width / 2, start, sideways + sizes.width / 2, end)
    return np.asarray(shapely.transform(upright, lambda points: points @ [across, along]))


def _median_gap(gaps: Floats) -> float:
    """The median gap [m]. An outline with no neighbour counts as 1 m."""
    return float(np.median(filled(gaps, 1.0)))


def _across(along: Floats) -> Floats:
    """The unit vector at right angles to `along`."""
    return np.array([along[1], -along[0]])
