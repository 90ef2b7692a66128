"""Shapes taken apart into their rings and lines, as figures and drawings need them."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from pillarwise.rock.arrays import Floats


class Line(NamedTuple):
    """`owner` is the position of the shape that it is of, and `points` has a row of x and y for each.

    A ring ends with its first point again. A shape that is a point gives a line of one point.
    """

    owner: int
    points: Floats
    is_ring: bool


def polylines(shapes: Any) -> list[Line]:
    """The rings of all the polygons, then the lines and points. An empty shape gives nothing.

    >>> shapes = [shapely.Point(5, 5), shapely.Polygon(), shapely.box(0, 0, 1, 1)]
    >>> [(line.owner, len(line.points), line.is_ring) for line in polylines(shapes)]
    [(2, 5, True), (0, 1, False)]
    """
    if not len(shapes):
        return []
    parts, owner_of_part = shapely.get_parts(shapes, return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    is_open = shapely.get_dimensions(parts) < 2
    lines = np.concatenate([rings, parts[is_open]])
    owners = np.concatenate([owner_of_part[part_of_ring], owner_of_part[is_open]]).tolist()
    points = shapely.get_coordinates(lines)
    ends = np.cumsum(shapely.get_num_coordinates(lines)).tolist()
    starts = [0, *ends][:-1]
    return [
        Line(owner, points[start:end], is_ring=k < len(rings))
        for k, (owner, start, end) in enumerate(zip(owners, starts, ends, strict=True))
        if end > start
    ]
