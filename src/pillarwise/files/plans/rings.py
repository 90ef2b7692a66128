"""Closed outlines from drawn lines, which may be in pieces, not quite closed, or open at portals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from pillarwise.files.plans.drawing import Figure
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Floats

_GAP = 0.025  # of an outline's length: the most that may be missing where it should close
_SNAP = 0.02  # of a typical piece's length: ends as near as this meet
_OFF_CENTRE = 0.382  # along a piece, where no other is likely to cross it
_WIDEST_SNAP = 0.4  # m: the two lines of a double wall must not meet so


@dataclass(eq=False)
class Outline:
    """A polygon in plan, or a line that is still open; and the `figures` that it was made from.

    `points` are those figures' own, with elevations. Where it was picked up more than once, they are
    the lowest pick-up's, and the highest lies `span` above. A cut may leave several `part`s.
    """

    shape: Any
    points: Floats
    figures: list[Figure]
    span: float = 0.0
    part: str = ""
    failed: bool = False
    labels: list[str] = field(default_factory=list)

    @property
    def layer(self) -> str:
        return self.figures[0].layer

    @property
    def elevation(self) -> float:
        return float(self.points[:, 2].mean())

    def read_as(self, what: str) -> None:
        for figure in self.figures:
            figure.read_as = what


def shapes_of(outlines: Sequence[Outline]) -> Shapes:
    shapes = np.empty(len(outlines), dtype=object)
    shapes[:] = [outline.shape for outline in outlines]
    return shapes


def outlines_of(figures: Sequence[Figure], unit: float) -> tuple[list[Outline], list[Outline]]:
    """The closed outlines, in the order drawn; and the lines that stay open."""
    closed: list[Outline] = []
    pieces: defaultdict[str, list[Outline]] = defaultdict(list)
    for figure in figures:
        if figure.filled and len(figure.lines) > 1:
            closed += _areas(figure)
            continue
        for points in figure.lines:
            outline = Outline(None, points, [figure])
            (closed if _closes(points[:, :2]) else pieces[figure.layer]).append(outline)
    if plain := [outline for outline in closed if outline.shape is None]:
        points = np.concatenate([outline.points[:, :2] for outline in plain])
        owners = np.repeat(np.arange(len(plain)), [len(outline.points) for outline in plain])
        polygons = shapely.polygons(shapely.linearrings(points, indices=owners))
        for outline, polygon in zip(plain, polygons, strict=True):
            outline.shape = polygon
    still_open = []
    for line in (line for layer in pieces.values() for line in _joined(layer, unit)):
        if _closes(points := shapely.get_coordinates(line.shape)):
            line.shape = shapely.Polygon(points)
            closed.append(line)
        else:
            still_open.append(line)
    return closed, still_open


def _areas(figure: Figure) -> list[Outline]:
    """The polygons of a filled figure, in which a ring inside another is a hole."""
    lines = [line for line in figure.lines if len(line) > 3]
    rings = np.array([shapely.Polygon(line[:, :2]) for line in lines], dtype=object)
    sound = shapely.make_valid(rings)
    areas = shapely.area(rings)
    outer, inner = shapely.STRtree(shapely.point_on_surface(sound)).query(sound, "contains")
    outer, inner = (each[areas[outer] > areas[inner]] for each in (outer, inner))
    depth = np.bincount(inner, minlength=len(rings))
    holes: defaultdict[int, list[Any]] = defaultdict(list)
    for i, j in zip(outer.tolist(), inner.tolist(), strict=True):
        if depth[j] == depth[i] + 1:
            holes[i].append(rings[j].exterior)
    return [
        Outline(
            shapely.Polygon(rings[i].exterior, holes[i]),
            np.concatenate(
                [lines[i], *(lines[j] for j in inner[outer == i])] if holes[i] else [lines[i]]
            ),
            [figure],
        )
        for i in np.flatnonzero(depth % 2 == 0).tolist()
    ]


def _length(line: Floats) -> float:
    return float(np.hypot(*np.diff(line, axis=0).T).sum())


def _closes(line: Floats) -> bool:
    """Whether a line ends so near its start that it is meant to be closed.

    A finely traced line may lack one step. The gap must also be small beside the line's breadth, or
    a long pillar could lack a whole end.
    """
    if len(line) <= 3:
        return False
    gap = float(np.hypot(*(line[0] - line[-1])))
    if gap == 0:
        return True
    steps = np.hypot(*np.diff(line, axis=0).T)
    most = _GAP * steps.sum()
    if len(steps) > 10:
        most = np.clip(1.2 * np.median(steps), most, 3 * most)
    breadth = np.ptp(line, axis=0).min()
    return bool(gap <= min(most, 0.3 * breadth))


def _joined(pieces: list[Outline], unit: float) -> list[Outline]:
    """The lines that the pieces of one layer make, once ends that nearly meet are snapped together."""
    from scipy.spatial import KDTree

    flat = [piece.points[:, :2] for piece in pieces]
    ends = np.concatenate([points[[0, -1]] for points in flat])
    reach = min(_SNAP * float(np.median([_length(points) for points in flat])), _WIDEST_SNAP / unit)
    distinct, which = np.unique(ends, axis=0, return_inverse=True)
    nearest = [min(near) for near in KDTree(distinct).query_ball_point(distinct, reach)]
    met = distinct[nearest][which].reshape(-1, 2, 2)
    lines = [
        shapely.LineString([first, *points[1:-1], last])
        for points, (first, last) in zip(flat, met, strict=True)
    ]
    once = list({line.normalize(): None for line in lines if line.length})
    return _made_of(
        shapely.get_parts(shapely.line_merge(shapely.MultiLineString(once))), pieces, lines
    )


def _made_of(merged: Shapes, pieces: list[Outline], lines: Sequence[Any]) -> list[Outline]:
    """Each merged line, with the pieces that lie along it."""
    on_pieces = shapely.line_interpolate_point(lines, _OFF_CENTRE, normalized=True)
    parts = defaultdict(list)
    for piece, line in shapely.STRtree(merged).query_nearest(on_pieces).T:
        parts[line].append(pieces[piece])
    return [
        Outline(
            merged[i], np.concatenate([p.points for p in own]), [f for p in own for f in p.figures]
        )
        for i, own in parts.items()
    ]


def bridged(lines: list[Outline], reach: float) -> tuple[list[Outline], list[Any], list[Outline]]:
    """Walls closed across gaps of up to `reach`: the outlines, the bridges, and what stays open.

    A line that nearly meets itself does so first, or the two lines of a double wall would join.
    """
    from scipy.spatial import KDTree

    if not lines:
        return [], [], []
    shapes = shapes_of(lines)
    ends = np.concatenate([shapely.get_coordinates(shape)[[0, -1]] for shape in shapes])
    gaps, others = KDTree(ends).query(ends, min(len(ends), 8), distance_upper_bound=reach)
    options = []
    for end, rank in np.argwhere(np.isfinite(gaps)).tolist():
        other = int(others[end, rank])
        gap = gaps[end, rank]
        itself = end // 2 == other // 2
        if end < other and (not itself or gap < 0.34 * shapes[end // 2].length):
            options.append((not itself, gap, end, other))
    bridges = []
    free = np.ones(len(ends), dtype=bool)
    for *_, end, other in sorted(options):
        if free[end] and free[other]:
            free[[end, other]] = False
            bridges.append(shapely.LineString(ends[[end, other]]))
    merged = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([*shapes, *bridges])))
    walls = []
    still_open = []
    for line in _made_of(merged, lines, list(shapes)):
        if line.shape.is_closed and len(line.shape.coords) > 3:
            line.shape = shapely.Polygon(line.shape)
            walls.append(line)
        else:
            still_open.append(line)
    return walls, [bridge for bridge in bridges if bridge.length], still_open
