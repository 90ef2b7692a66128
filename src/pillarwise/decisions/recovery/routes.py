"""How far each pillar is from the access, through rooms that may be travelled.

The shortest way to a pillar passes only nearer ones. So whichever pillars are taken, taking the furthest
first keeps a way open to each of the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.errors import InputError, did_you_mean
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Plan
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.threads import waited_for

Access = str | tuple[float, float]
"""A pillar's id, or a point in the drawing's own coordinates: as a pair, or as "X,Y"."""

NARROWEST = 1.0
"""Metres: nobody travels through a narrower gap."""


@dataclass(frozen=True)
class _Rooms:
    """The open ground in triangles from wall to wall: their `shapes` and `middles`, the `owners`
    (count, 3) of their corners, and the pairs (2, count) that are `joined`."""

    shapes: Any
    middles: Floats
    owners: Indices
    joined: Indices

    @staticmethod
    def of(plan: Plan) -> "_Rooms":
        walls = plan.tributary.walls
        owners = plan.tributary.owners
        walls = walls - walls[owners < len(plan)].min(0)
        mesh = waited_for(lambda: Delaunay(walls), "Finding the rooms")
        corners = walls[mesh.simplices] + shapely.total_bounds(plan.outlines)[:2]
        middles = corners.mean(1)
        is_open = shapely.contains_xy(plan.boundary, *middles.T)
        is_open[shapely.STRtree(plan.outlines).query(shapely.points(middles), "within")[0]] = False
        doors = np.linalg.norm(np.roll(corners, 1, 1) - np.roll(corners, 2, 1), axis=2)
        beyond = np.append(is_open, False)[mesh.neighbors]
        one, side = np.nonzero(is_open[:, None] & beyond & (doors >= NARROWEST))
        joined = (np.cumsum(is_open) - 1)[np.array([one, mesh.neighbors[one, side]])]
        return _Rooms(
            shapely.polygons(corners[is_open]),
            middles[is_open],
            owners[mesh.simplices[is_open]],
            joined,
        )

    def beside(self, pillars: Flags) -> Flags:
        return np.asarray(np.append(pillars, False)[self.owners].any(1))

    def on_the_edge(self, plan: Plan) -> Flags:
        edge = shapely.multilinestrings(shapely.get_exterior_ring(shapely.get_parts(plan.boundary)))
        shapely.prepare(edge)
        found = (self.owners == len(plan)).any(1)
        found[found] = shapely.dwithin(edge, self.shapes[found], NARROWEST)
        return np.asarray(found)

    def distances(self, starts: Flags, barred: Flags) -> Floats:
        """To each triangle, by those that are beside no `barred` pillar. The last may be beside one."""
        clear = ~self.beside(barred)
        one, other = self.joined[:, clear[self.joined[0]]]
        lengths = np.linalg.norm(self.middles[one] - self.middles[other], axis=1)
        links = coo_array((lengths, (one, other)), (len(clear), len(clear))).tocsr()
        if not starts.any():
            return np.full(len(clear), np.inf)
        return np.asarray(dijkstra(links, indices=np.flatnonzero(starts), min_only=True))


@dataclass(frozen=True)
class Routes:
    """The ways into one plan, from the triangles that are `starts`, and never beside a pillar that is
    `down`. `entries` are its accesses, and `direct` each pillar's distance from them as the crow flies."""

    rooms: _Rooms
    starts: Flags
    down: Flags
    direct: Floats
    entries: list[Any]

    def travel(self, taken: Flags | bool = False) -> Floats:
        """The distance [m] to each pillar once some are `taken`; infinite if it is out of reach."""
        owners = self.rooms.owners
        travel = np.full(len(self.down) + 1, np.inf)
        safe = ~self.rooms.beside(self.down)
        far = self.rooms.distances(self.starts, self.down | taken)
        np.minimum.at(travel, owners[safe], far[safe, None])
        return travel[:-1]

    def retreat(self, free: Flags) -> Indices:
        """The `free` pillars, furthest first."""
        order = np.lexsort((-self.direct, -self.travel().round(2)))
        return order[free[order]]

    def retreat_by(self, free: Flags, lateness: Floats) -> Indices:
        """Another order that keeps a way open. It is made from its end: of the pillars that could be
        reached even then, the one of most `lateness` goes last."""
        taken = free.copy()
        order = []
        while taken.any():
            within_reach = np.flatnonzero(taken & np.isfinite(self.travel(taken)))
            order.append(within_reach[lateness[within_reach].argmax()])
            taken[order[-1]] = False
        return np.array(order[::-1])


def routes_of(today: Evaluation, accesses: Sequence[Access]) -> list[Routes]:
    """For each plan. With no access, the edge of the workings is open all round."""
    mine = today.mine
    ids = dict.fromkeys(mine.pillars.ids[mine.placed].tolist())
    named = [each for each in accesses if isinstance(each, str) and each in ids]
    points = {str(each): _point(each, ids, mine.frame) for each in accesses if each not in named}
    found = []
    unused = set(points)
    for placement, cascade in zip(mine.placements, today.cascades, strict=True):
        plan = placement.standing
        rooms = _Rooms.of(placement.standing)
        beside = np.isin(mine.pillars.ids[placement.rows], named)
        starts = rooms.beside(beside) if accesses else rooms.on_the_edge(plan)
        entries = list(shapely.centroid(plan.outlines[beside]))
        for name, point in points.items():
            if len(rooms.shapes) and plan.boundary.distance(point) <= plan.pitch:
                starts[shapely.distance(point, rooms.shapes).argmin()] = True
                entries.append(point)
                unused.discard(name)
        way_out = shapely.multipoints(entries) if entries else plan.boundary.boundary
        direct = shapely.distance(way_out, shapely.points(plan.centres))
        found.append(Routes(rooms, starts, cascade.down, direct, entries))
    if unused:
        raise InputError(
            f"the access at {min(unused)} is not in the workings; give it in the drawing's own "
            "coordinates, or name a pillar beside it"
        )
    return found


def _point(access: Access, ids: dict[str, None], frame: Frame) -> Any:
    try:
        x, y = map(float, access.split(",") if isinstance(access, str) else access)
    except (TypeError, ValueError):
        x = y = np.nan
    if frame.grid is not None:
        from pyproj import Transformer

        x, y = Transformer.from_crs(frame.system, frame.grid, always_xy=True).transform(x, y)
    if not np.isfinite([x, y]).all():
        raise InputError(
            f"the access '{access}' is neither X,Y nor a pillar on the plan"
            f"{did_you_mean(str(access), ids)}"
        )
    return frame.grid_to_plan(shapely.Point(x, y))
