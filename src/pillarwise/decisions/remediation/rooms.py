"""The rooms that a pillar's fill takes up, as small patches of floor that neighbours share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import coo_array

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.placement import Placement
from pillarwise.decisions.remediation.edges import Edge
from pillarwise.panel.plan import Shapes
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices, filled

_PATCHES = 40_000
_FEWEST_A_PILLAR = 60
_MOST_A_PILLAR = 1500
_PILLARS_AT_ONCE = 100
_STRIPS = 24  # of the toe of a lone pillar's fill
RIB_LENGTH = 100.0
"""Metres of an endless rib that are counted, where no plan gives it a length."""


class _Part(NamedTuple):
    """Some entries: the pillar of each, its patch, and how far that is `beyond` the rooms that
    must be full [m]. `areas` are by patch [m2], and patches are numbered from 0 in each part."""

    owners: Indices
    patches: Indices
    beyond: Floats
    areas: Floats


@dataclass(frozen=True)
class Rooms:
    """Fill stands at its full height for a room's width from the pillar, and falls away from there.

    The entries `first[i]` to `first[i + 1]` are pillar i's: a patch, whether it is `within` that width,
    and the `scale` and `drop` of the Edge's profile there. `areas` are those of the patches [m2], and
    `walls` the pillars' perimeters [m].
    """

    first: Indices
    patches: Indices
    within: Flags
    scale: Floats
    drop: Floats
    areas: Floats
    walls: Floats

    @staticmethod
    def of(evaluation: Evaluation, edge: Edge) -> "Rooms":
        mine = evaluation.mine
        ratings = evaluation.ratings
        sizes = ratings.pillars.layout
        rooms = np.nan_to_num(filled(ratings.resistance.rock.rooms, sizes.width))
        toes = edge.reach(np.nan_to_num(sizes.height))
        walls = 2 * np.where(np.isinf(sizes.length), RIB_LENGTH, sizes.width + sizes.length)
        parts = [_lone(evaluation, rooms, toes)]
        for placement in mine.placements:
            rows = placement.rows
            walls[rows] = shapely.length(placement.standing.outlines)
            removed = mine.pillars.removed[rows]
            part = _on_plan(placement, removed, rooms[rows], toes[rows])
            parts.append(part._replace(owners=rows[part.owners]))
        offsets = np.cumsum([0, *(len(part.areas) for part in parts[:-1])])
        renumbered = [
            part._replace(patches=part.patches + offset)
            for part, offset in zip(parts, offsets, strict=True)
        ]
        owners, patches, beyond, areas = map(np.concatenate, zip(*renumbered, strict=True))
        order = np.argsort(owners, kind="stable")
        first = np.searchsorted(owners[order], np.arange(len(walls) + 1))
        scale, drop = edge.profile(beyond[order])
        return Rooms(
            first=first,
            patches=patches[order],
            within=beyond[order] == 0,
            scale=scale,
            drop=drop,
            areas=areas,
            walls=np.nan_to_num(walls),
        )

    @property
    def owners(self) -> Indices:
        """The pillar of each entry."""
        return np.repeat(np.arange(len(self.walls)), np.diff(self.first))

    def entries(self, pillar: int) -> slice:
        return slice(self.first[pillar], self.first[pillar + 1])

    def sharing(self) -> list[Indices]:
        """For each pillar, those whose fill may meet its own."""
        count = len(self.walls)
        owners = self.owners
        reach = coo_array(
            (np.ones(len(owners), bool), (owners, self.patches)), (count, len(self.areas))
        )
        meet = (reach.tocsr() @ reach.T).tocsr()
        return np.split(meet.indices.astype(np.intp), meet.indptr[1:-1])


def _lone(evaluation: Evaluation, rooms: Floats, toes: Floats) -> _Part:
    """A pillar with no place has its ring of rooms to itself, and a toe in the eight that lead off."""
    rows = np.flatnonzero(~evaluation.mine.placed & evaluation.ratings.rated)
    sizes = evaluation.ratings.pillars.layout.take(rows)
    room = rooms[rows]
    toe = toes[rows]
    endless = np.isinf(sizes.length)
    ring = 2 * room * np.where(endless, RIB_LENGTH, sizes.width + sizes.length + 2 * room)
    strip = np.where(endless, 4, 8) * room * toe / _STRIPS
    areas = np.column_stack([ring, *[strip] * _STRIPS]).ravel()
    beyond = np.outer(toe, np.append(0, (np.arange(_STRIPS) + 0.5) / _STRIPS)).ravel()
    return _Part(np.repeat(rows, _STRIPS + 1), np.arange(len(areas)), beyond, areas)


def _on_plan(placement: Placement, removed: Flags, rooms: Floats, toes: Floats) -> _Part:
    """The patches lie on a turned lattice, which no regular layout lines up with."""
    plan = placement.standing
    each = np.clip(_PATCHES // len(plan), _FEWEST_A_PILLAR, _MOST_A_PILLAR)
    side = float(np.sqrt(plan.boundary.area / len(plan) / each))
    outlines = plan.outlines
    turn = side * np.exp(1j * np.arctan((5**0.5 - 1) / 2))
    shapely.prepare(plan.boundary)
    rock = shapely.STRtree(outlines[~removed])
    origin = plan.centres[0] @ [1, 1j]
    found = []
    batches = np.array_split(np.arange(len(plan)), len(plan) // _PILLARS_AT_ONCE + 1)
    for some in listener().track(batches, len(batches), "Measuring the rooms"):
        owners, nodes = _lattice_round(outlines[some], (rooms + toes)[some], turn, origin)
        places = origin + nodes * turn
        points = shapely.points(places.real, places.imag)
        beyond = shapely.distance(outlines[some][owners], points) - rooms[some][owners]
        in_the_mine = shapely.contains_xy(plan.boundary, places.real, places.imag)
        kept = in_the_mine & (beyond < toes[some][owners])
        kept[rock.query(points, "intersects")[0]] = False
        found.append((some[owners][kept], nodes[kept], beyond[kept].clip(0)))
    owners, nodes, beyond = map(np.concatenate, zip(*found, strict=True))
    distinct, patches = np.unique(nodes, return_inverse=True)
    return _Part(owners, patches, beyond, np.full(len(distinct), side**2))


def _lattice_round(
    outlines: Shapes, reach: Floats, turn: complex, origin: complex
) -> tuple[Indices, Floats]:
    """For each outline, the nodes of the lattice in the box within its reach, as complex whole numbers."""
    points, outline = shapely.get_coordinates(outlines, return_index=True)
    on_lattice = (points @ [1, 1j] - origin) / turn
    owners = []
    nodes = []
    for i, margin in enumerate(reach / abs(turn)):
        own = on_lattice[outline == i]
        across, along = (
            np.arange(np.ceil(axis.min() - margin), axis.max() + margin)
            for axis in (own.real, own.imag)
        )
        nodes.append((across + 1j * along[:, None]).ravel())
        owners.append(np.full(len(nodes[-1]), i))
    return np.concatenate(owners), np.concatenate(nodes)
