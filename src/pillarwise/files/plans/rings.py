"""Closed outlines from drawn lines, which may be in pieces, doubled, or not quite closed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats

_GAP = 0.025  # of an outline's length: the most that may be missing where it should close
_SNAP = 0.02  # of a typical piece's length: ends as near as this meet


def closed_rings(layers: Mapping[str, list[Floats]], strict: bool = True) -> list[Any]:
    """Polygons, each once. If `strict`, a line that stays open is an error: it may be a pillar."""
    rings = []
    for layer, lines in layers.items():
        whole = [line for line in lines if _closes(line)]
        for line in _joined([line for line in lines if not _closes(line)]):
            if _closes(line):
                whole.append(line)
            elif strict:
                ends = " to ".join(f"({x:.8g}, {y:.8g})" for x, y in line[[0, -1]])
                raise InputError(
                    f"on layer '{layer}' the line from {ends} is not closed. Close it, or name the layers "
                    "to read with pillar_layers and boundary_layers under [plan] in a site file"
                )
        rings += [shapely.Polygon(line) for line in whole]
    centres = (
        shapely.get_coordinates(shapely.centroid(shapely.envelope(rings)))
        if rings
        else np.zeros((0, 2))
    )
    prints = np.column_stack([centres, shapely.length(rings), shapely.area(rings)]).round(4)
    return [rings[i] for i in np.sort(np.unique(prints, axis=0, return_index=True)[1])]


def _length(line: Floats) -> float:
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


def _closes(line: Floats) -> bool:
    """The gap must also be small beside the line's breadth, or a long pillar could lack a whole end."""
    gap = float(np.hypot(*(line[0] - line[-1])))
    return len(line) > 3 and (
        gap == 0 or gap <= min(_GAP * _length(line), 0.3 * np.ptp(line, axis=0).min())
    )


def _joined(pieces: list[Floats]) -> list[Floats]:
    if not pieces:
        return []
    from scipy.spatial import KDTree

    ends = np.concatenate([piece[[0, -1]] for piece in pieces])
    reach = _SNAP * float(np.median([_length(piece) for piece in pieces]))
    met = ends[[min(near) for near in KDTree(ends).query_ball_point(ends, reach)]].reshape(-1, 2, 2)
    lines = [
        shapely.LineString([first, *piece[1:-1], last])
        for piece, (first, last) in zip(pieces, met, strict=True)
    ]
    merged = shapely.line_merge(
        shapely.MultiLineString(list({line.normalize(): None for line in lines if line.length}))
    )
    return [shapely.get_coordinates(line) for line in shapely.get_parts(merged)]


def solid_between(walls: list[Any]) -> list[Any]:
    """The areas that some outlines enclose, where one inside another is a hole in it."""
    if not walls:
        return []
    outer, inner = shapely.STRtree(shapely.make_valid(walls)).query(
        shapely.make_valid(walls), "contains"
    )
    depth = np.bincount(inner, minlength=len(walls))
    return [
        shapely.Polygon(
            walls[i].exterior,
            [walls[j].exterior for j in inner[outer == i] if depth[j] == depth[i] + 1],
        )
        for i in np.flatnonzero(depth % 2)
    ]
