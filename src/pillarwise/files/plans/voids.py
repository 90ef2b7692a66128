"""The mined area, from the outlines of walls and how they lie round the pillars."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import (
    BOUNDARY,
    LEFT,
    MOST_FAULTS,
    Drawing,
    Figure,
    place_of,
    refuse,
)
from pillarwise.files.plans.layer_names import Role
from pillarwise.files.plans.names import name_of
from pillarwise.files.plans.nesting import holdings, shared
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.plan import Shapes
from pillarwise.wording import counted, listed, setting

_DOUBLE_WALL = 0.4  # of a pillar's size: the most between the two lines of one wall
_SEAM = 0.03  # of a pillar's size: a thinner gap between panels is the draughtsman's


@dataclass(frozen=True)
class Walls:
    """The outlines of the walls' layers, by what they are: `void`, `cuts` in pillars, or `rock`."""

    void: list[Outline]
    cuts: list[Outline]
    rock: list[Outline]


def size_of(pillars: Shapes) -> float:
    """The side of a square with the median pillar's area, in the drawing's unit."""
    return float(np.sqrt(np.median(shapely.area(pillars))))


def rings_of(walls: list[Outline]) -> tuple[list[Outline], list[Outline]]:
    """Each wall without its holes; and those holes, which are rock."""
    outer = []
    holes = []
    for wall in walls:
        outer.append(Outline(shapely.Polygon(wall.shape.exterior), wall.points, wall.figures))
        drawn = wall.points.tolist() if wall.shape.interiors else []
        elevations = {(x, y): z for x, y, z in drawn}
        for ring in wall.shape.interiors:
            own = np.array([(x, y, elevations.get((x, y), 0.0)) for x, y in ring.coords])
            figure = Figure(wall.layer, "hole", [own])  # with none of the wall's fields
            holes.append(Outline(shapely.Polygon(ring), own, [figure]))
    return outer, holes


def inner_rings(walls: list[Outline]) -> tuple[list[Outline], list[Outline]]:
    """With no pillars drawn apart: the walls proper, and the innermost outlines, which are pillars."""
    shapes = shapes_of(walls)
    holder, held = holdings(shapes, shapes)
    within = shapely.covers(shapes[holder], shapes[held])
    own = np.array(
        [walls[i].layer == walls[j].layer for i, j in zip(holder, held, strict=True)], bool
    )
    inner = set(held[within & own].tolist()) - set(holder.tolist())
    return (
        [wall for i, wall in enumerate(walls) if i not in inner],
        [wall for i, wall in enumerate(walls) if i in inner],
    )


def sort_walls(
    walls: list[Outline], pillars: Shapes, roles: dict[str, Role], drawing: Drawing
) -> Walls:
    """An outline round pillars is void. One over part of a pillar is a cut. Any other is rock if it
    lies within a wall of its own layer, and otherwise an opening without pillars."""
    shapes = shapes_of(walls)
    holder, held = holdings(shapes, pillars)
    holds = {i: frozenset(held[holder == i].tolist()) for i in np.unique(holder).tolist()}
    outer = _outer_lines(walls, holds, size_of(pillars), roles, drawing)
    void = [walls[i] for i in holds if i not in outer]
    empty = np.setdiff1d(np.arange(len(walls)), holder)
    ring, pillar, areas = shared(shapes[empty], pillars)
    share = areas / shapely.area(pillars)[pillar]
    repeats = set(empty[ring[(share > 0.85) & (areas > 0.5 * shapely.area(shapes[empty])[ring])]])
    biting = set(empty[ring[share > 0.02]])
    inside = shapely.STRtree(shapes).query(shapes[empty], "within")
    islands = {
        i
        for i, j in zip(empty[inside[0]], inside[1], strict=True)
        if j not in outer
        and walls[i].layer == walls[j].layer
        and shapes[i].area < 0.8 * shapes[j].area
    }
    rock = [walls[i] for i in empty if i in repeats or i in islands - biting]
    cuts = [walls[i] for i in empty if i in biting - repeats]
    void += [walls[i] for i in empty if i not in biting and i not in islands]
    for wall in (*void, *rock, *cuts):
        wall.read_as(BOUNDARY)
    return Walls(void, cuts, rock)


def _outer_lines(
    walls: list[Outline],
    holds: dict[int, frozenset[int]],
    size: float,
    roles: dict[str, Role],
    drawing: Drawing,
) -> set[int]:
    """The outlines that lie round other walls with no pillar between, and so are not the wall."""
    places = list(holds)
    outer = set()
    shapes = shapes_of(walls)[places]
    slack = shapely.buffer(shapes, _SEAM * size, join_style="mitre")
    pairs = shapely.STRtree(shapes).query(slack, "covers")
    pairs = pairs[:, shapely.area(shapes)[pairs[0]] > 1.001 * shapely.area(shapes)[pairs[1]]]
    for k in np.unique(pairs[0]).tolist():
        i = places[k]
        inner = [places[j] for j in pairs[1, pairs[0] == k]]
        if holds[i] - frozenset().union(*(holds[j] for j in inner)):
            continue
        within = shapely.union_all(shapes[pairs[1, pairs[0] == k]])
        layers = sorted({walls[j].layer for j in (i, *inner)})
        own = roles[walls[i].layer]
        theirs = {roles[walls[j].layer] for j in inner}
        between = shapes[k].difference(within).buffer(-_DOUBLE_WALL * size / 2)
        if between.is_empty:
            cause = "the outer line of a double wall"
        elif own is not Role.WALL and theirs == {Role.WALL}:
            cause = "a limit round the walls"
        elif own is Role.WALL and Role.WALL not in theirs:
            continue
        else:
            raise InputError(
                f"on {'layer' if len(layers) == 1 else 'the layers'} {listed(layers)}, one outline lies "
                f"round another at {place_of(within)}, and each could be the boundary. Keep the true one "
                f"on a layer of its own, and name that {setting('plan', 'boundary_layers')}"
            )
        outer.add(i)
        walls[i].read_as(LEFT + cause)
        drawing.notes.append(f"an outline on layer '{walls[i].layer}' is left, as {cause}")
    return outer


def mined_area(void: list[Outline], size: float | None) -> Any:
    """The union of the `void`. Given a pillar's `size`, thin gaps between adjoining panels are closed."""
    shapes = shapes_of(void)
    if len(shapes) == 1 or size is None:
        return shapely.union_all(shapes)
    grown = shapely.union_all(shapely.buffer(shapes, _SEAM * size, join_style="mitre"))
    return shapely.union_all([grown.buffer(-_SEAM * size, join_style="mitre"), *shapes])


def within_bands(mined: Any, pillars: Shapes, reach: float, drawing: Drawing) -> Any:
    """The mined area; or where its wall is drawn as a thin band, the workings that the band encloses."""
    size = size_of(pillars)
    parts = shapely.get_parts(mined)
    thin = shapely.is_empty(shapely.buffer(parts, -_DOUBLE_WALL * size / 2))
    if not thin.any() or shapely.intersects(mined, pillars).all():
        return mined
    closed = shapely.union_all(shapely.buffer(parts[thin], reach / 2, join_style="mitre"))
    filled = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(closed)))
    inside = shapely.union_all(shapely.buffer(filled, -reach / 2, join_style="mitre"))
    rooms = shapely.get_parts(inside.difference(shapely.union_all(parts[thin])))
    rooms = rooms[np.unique(holdings(rooms, pillars)[0])]
    if not len(rooms):
        return mined
    drawing.notes.append("the wall is drawn with a thickness, and its inner line is the boundary")
    return shapely.union_all([*parts[~thin], *rooms])


def holes_in(mined: Any) -> list[Any]:
    return [shapely.Polygon(ring) for part in shapely.get_parts(mined) for ring in part.interiors]


def uncovered(rock: list[Outline], others: Shapes) -> list[Outline]:
    """Those outlines of rock that are not mostly covered by the `others`, such as drawn pillars."""
    shapes = shapes_of(rock)
    ring, _, areas = shared(shapes, others)
    bare = np.bincount(ring, areas, len(rock)) < 0.5 * shapely.area(shapes)
    return [outline for outline, is_bare in zip(rock, bare, strict=True) if is_bare]


def with_islands(mined: Any, islands: list[Outline], drawing: Drawing) -> Any:
    """The mined area, whose only holes are the `islands`."""
    whole = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(mined))))
    if not islands:
        return whole
    drawing.warnings.append(
        f"The boundary has {counted(len(islands), 'island')}, taken as solid rock that never fails."
    )
    solid = shapely.union_all(shapes_of(islands))
    openings = [part for part in shapely.get_parts(mined) if solid.contains(part)]
    return shapely.union_all([whole.difference(solid), *openings])


def widest_portal(shapes: Shapes) -> float:
    """The widest gap that may be a portal: twice the spacing of the pillars."""
    from scipy.spatial import KDTree

    if len(shapes) < 2:
        return 4 * size_of(shapes) if len(shapes) else 0.0
    centres = np.unique(shapely.get_coordinates(shapely.centroid(shapely.envelope(shapes))), axis=0)
    spacing = np.median(KDTree(centres).query(centres, 2)[0][:, 1]) if len(centres) > 1 else 0
    return 2 * max(float(spacing), 1.5 * size_of(shapes))


def as_outlines(holes: list[Any], like: list[Outline]) -> list[Outline]:
    """Outlines for `holes` in the mined area, on the layer of those that they are `like`."""
    points = [np.pad(shapely.get_coordinates(hole), ((0, 0), (0, 1))) for hole in holes]
    return [
        Outline(hole, own, [Figure(like[0].layer, "hole", [own])])
        for hole, own in zip(holes, points, strict=True)
    ]


def enclosing(boundary: Any, pillars: list[Outline]) -> Any:
    """The mined area with its pillars, of which those at its edge may reach out of it."""
    shapes = shapes_of(pillars)
    shapely.prepare(boundary)
    outside = np.flatnonzero(~shapely.intersects(boundary, shapes))[: MOST_FAULTS + 1].tolist()
    refuse([f"{name_of(pillars[i])} lies outside the mined area" for i in outside])
    return shapely.union_all([boundary, *shapes[~shapely.covers(boundary, shapes)]])


def without_dividers(
    lines: list[Outline], walls: list[Outline], pillars: list[Outline]
) -> list[Outline]:
    """The `lines`, less any straight one through the rooms of a closed wall, which only parts panels."""
    if not (lines and walls and pillars):
        return lines
    mined = shapely.union_all(shapely.make_valid(shapes_of(walls))).buffer(
        _SEAM * size_of(shapes_of(pillars))
    )
    rock = shapely.STRtree(shapes_of(pillars))
    others = []
    for line in lines:
        is_straight = len(line.shape.coords) == 2
        if (
            is_straight
            and mined.covers(line.shape)
            and not len(rock.query(line.shape, "intersects"))
        ):
            line.read_as(LEFT + "divides panels")
        else:
            others.append(line)
    return others
