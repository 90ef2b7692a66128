"""How outlines lie on each other: sound, doubled, or one within another."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely

from pillarwise.files.plans.drawing import refuse
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Floats, Indices

Namer = Callable[[Outline], str]
_SPIKE = 10  # times the rest of its outline: a vertex so far out is a slip
_SAME = 0.5  # of the larger: outlines that share more are two of one thing


def make_sound(outlines: Sequence[Outline], name: Namer) -> None:
    """Refuse outlines that cross themselves or have a stray vertex.

    A crossing that cuts off under 1 % of an outline is an overshoot where it closes, and is trimmed.
    """
    shapes = shapes_of(outlines)
    faults = []
    for i, (x, y) in _spikes(shapes):
        faults.append(
            f"on layer '{outlines[i].layer}' the vertex ({x:.8g}, {y:.8g}) is a stray point"
        )
    refuse(faults)
    for i in np.flatnonzero(~shapely.is_valid(shapes)).tolist():
        parts = shapely.get_parts(
            shapely.make_valid(shapes[i], method="structure", keep_collapsed=False)
        )
        areas = shapely.area(parts)
        if areas.max(initial=0) > 0.99 * areas.sum():
            outlines[i].shape = parts[areas.argmax()]
        else:
            cause = shapely.is_valid_reason(shapes[i])
            faults.append(f"{name(outlines[i])} crosses itself or has no area: {cause}")
    refuse(faults)


def _spikes(shapes: Shapes) -> list[tuple[int, Floats]]:
    """Vertices whose two edges are each far longer than all the others together."""
    rings = shapely.get_exterior_ring(shapes)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edges = np.where(np.diff(ring) == 0, np.hypot(*np.diff(points, axis=0).T), 0)
    lengths = shapely.length(rings)
    found = []
    suspects = ring[:-1][edges > 0.47 * lengths[ring[:-1]]]
    for i in np.unique(suspects).tolist():
        corners = shapely.get_coordinates(shapely.remove_repeated_points(rings[i]))
        after = np.hypot(*np.diff(corners, axis=0).T)
        before = np.roll(after, 1)
        far = np.minimum(before, after) > _SPIKE * (lengths[i] - before - after)
        if len(after) > 3 and far.any():
            found.append((i, corners[far.argmax()]))
    return found


def shared(these: Shapes, those: Shapes) -> tuple[Indices, Indices, Floats]:
    """The pairs that share ground, and how much."""
    tree = shapely.STRtree(those)
    one, other = tree.query(these, "intersects")
    within = tree.query(these, "covers")
    whole = np.isin(one * len(those) + other, within[0] * len(those) + within[1])
    areas = shapely.area(those)[other]
    areas[~whole] = shapely.area(shapely.intersection(these[one[~whole]], those[other[~whole]]))
    return one[areas > 0], other[areas > 0], areas[areas > 0]


def holdings(outer: Shapes, inner: Shapes) -> tuple[Indices, Indices]:
    """The pairs where an `outer` has an `inner` in it, and as much room again."""
    holder, held = shapely.STRtree(shapely.point_on_surface(inner)).query(outer, "contains")
    roomy = _SAME * shapely.area(outer)[holder] > shapely.area(inner)[held]
    return holder[roomy], held[roomy]


def containers(lines: Sequence[Outline], pillars: Sequence[Outline]) -> set[Outline]:
    """The outlines, closed or not, that lie round pillars or have many holes.

    A pillar with a few marks in it is none: it is not much larger than the others.
    """
    lines = [line for line in lines if len(line.points) > 2 and line.shape.envelope.area]
    filled = [shapely.Polygon(getattr(line.shape, "exterior", line.shape)) for line in lines]
    shapes = shapely.make_valid(np.array(filled, dtype=object))
    holder, _ = holdings(shapes, shapely.make_valid(shapes_of(pillars)))
    counts = np.bincount(holder, minlength=len(lines))
    areas = shapely.area(shapes)
    counts += np.maximum(shapely.get_num_interior_rings(shapes_of(lines)), 0)
    held = np.isin(np.arange(len(lines)), holdings(shapes, shapes)[1])
    found = (counts > 3) | ((counts > 0) & ~held & (areas > 0.2 * areas.max(initial=0)))
    return {line for line, is_wall in zip(lines, found, strict=True) if is_wall}


def doubles(outlines: Sequence[Outline]) -> list[list[Outline]]:
    """The outlines in groups, each of which is one thing that was drawn once or more."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not outlines:
        return []
    shapes = shapes_of(outlines)
    areas = shapely.area(shapes)
    one, other = shapely.STRtree(shapes).query(shapes)
    alike = (one < other) & (
        np.minimum(areas[one], areas[other]) > _SAME * np.maximum(areas[one], areas[other])
    )
    one, other = one[alike], other[alike]
    common = shapely.area(shapely.intersection(shapes[one], shapes[other]))
    same = common > _SAME * np.maximum(areas[one], areas[other])
    links = coo_array((np.ones(same.sum()), (one[same], other[same])), (len(shapes),) * 2)
    _, group_of = connected_components(links, directed=False)
    groups: dict[int, list[Outline]] = {}
    for group, outline in zip(group_of, outlines, strict=True):
        groups.setdefault(group, []).append(outline)
    return list(groups.values())


def largest_part(shape: Any) -> Any:
    parts = shapely.get_parts(shape)
    return parts[shapely.area(parts).argmax()]
