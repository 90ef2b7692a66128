"""Levels between known points, linear on triangles. All lengths are in metres."""

from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats, Indices

HAIR = 0.01  # m beyond the edge that still counts as covered
_SAME_LEVEL = 0.1  # m
_FEW = 50_000  # points, which are quicker to triangulate than to choose among
_NEIGHBOURS = 6
_MOST_ROUNDS = 40
# A cell of a grid has two equally good diagonals. A slight shear settles it the same way wherever
# the points are cropped, and changes no linear interpolation.
_SHEAR = np.array([[1.0, 0.0], [1e-4, 1.00003]])


def between_points(
    known: Floats, asked: Floats, rows: Indices | None = None
) -> tuple[Floats, Floats]:
    """Levels on the Delaunay triangles of `known` (n, 3), and the distance to the nearest of them.

    NaN outside their hull, and beside a known point whose level is NaN. `rows` are for messages.
    """
    from scipy.spatial import ConvexHull, KDTree, QhullError

    known = _distinct(known, rows)
    middle = known[:, :2].mean(axis=0)
    places = (known[:, :2] - middle) @ _SHEAR
    asked = (asked - middle) @ _SHEAR
    try:
        rim = ConvexHull(places).vertices
    except QhullError:
        raise InputError("the ground needs three or more points that are not on one line") from None
    asked = _drawn_in(asked, shapely.Polygon(places[rim]))
    levels = np.full(len(asked), np.nan)
    distances = np.full(len(asked), np.nan)
    inside = np.flatnonzero(np.isfinite(asked).all(axis=1))
    if len(inside):
        inside = inside[KDTree(asked[inside]).indices]  # each search starts where the last ended
        tree = KDTree(places, balanced_tree=False, compact_nodes=True)
        corners = _delaunay_corners(tree, rim, asked[inside])
        triangles = np.dstack([places[corners], known[corners, 2]])
        levels[inside] = _on_planes(triangles, asked[inside])
        distances[inside] = tree.query(asked[inside])[0]
    return levels, distances


def on_faces(faces: Floats, asked: Floats) -> Floats:
    """Levels on a surface's own triangles (n, 3, 3), which keep its break lines and its outline."""
    shapes = shapely.polygons(faces[..., :2])
    lying = shapely.area(shapes) > 1e-9
    faces = faces[lying]
    tree = shapely.STRtree(shapes[lying])
    points = shapely.points(asked)
    which, face = tree.query(points, "intersects")
    found = _on_planes(faces[face], asked[which])
    low, high = np.full(len(asked), np.nan), np.full(len(asked), np.nan)
    np.fmin.at(low, which, found)
    np.fmax.at(high, which, found)
    if len(torn := np.flatnonzero(high - low > _SAME_LEVEL)):
        raise _two_levels(asked[torn[0]], low[torn[0]], high[torn[0]], "its faces give")
    missed = np.setdiff1d(np.arange(len(asked)), which)
    which, face = tree.query(points[missed], "dwithin", HAIR)
    high[missed[which]] = _on_planes(faces[face], asked[missed[which]])
    return high


def _distinct(known: Floats, rows: Indices | None) -> Floats:
    """One point for each place, to the millimetre, in an order that does not depend on the file's."""
    places = known[:, :2].round(3)
    order = np.lexsort((known[:, 2], places[:, 1], places[:, 0]))
    known = known[order]
    is_new = np.append(True, np.diff(places[order], axis=0).any(axis=1))
    lowest = np.flatnonzero(is_new)[is_new.cumsum() - 1]
    if len(torn := np.flatnonzero(known[:, 2] - known[lowest, 2] > _SAME_LEVEL)):
        high, low = torn[0], lowest[torn[0]]
        who = "it gives"
        if rows is not None:
            who = "rows {} and {} give".format(*sorted(rows[order[[low, high]]]))
        raise _two_levels(known[high], known[low, 2], known[high, 2], who)
    return np.asarray(known[is_new])


def _two_levels(place: Floats, low: float, high: float, who: str) -> InputError:
    return InputError(
        f"{who} two levels, {low:,.2f} m and {high:,.2f} m, at ({place[0]:.2f}, {place[1]:.2f}) m on "
        "the plan's grid. Keep only the ground's"
    )


def _drawn_in(asked: Floats, hull: Any) -> Floats:
    """The points, with those on the hull or a hair from it moved just inside, and NaN for the rest."""
    core = hull.buffer(-1e-7)
    shapely.prepare(core)
    inside = shapely.contains_xy(core, *asked.T)
    near = ~inside & shapely.contains_xy(hull.buffer(HAIR), *asked.T)
    drawn = np.where(inside[:, None], asked, np.nan)
    if not core.is_empty:
        ways = shapely.shortest_line(core, shapely.points(asked[near]))
        drawn[near] = shapely.get_coordinates(ways)[::2]
    return drawn


def _delaunay_corners(tree: Any, rim: Indices, asked: Floats) -> Indices:
    """The corners of the triangle round each asked point, as if all the points were triangulated.

    Only those nearby are. A triangle is the right one if no other point lies in its circumcircle;
    where some do, they are taken in for another round.
    """
    from scipy.spatial import Delaunay

    corners = np.zeros((len(asked), 3), dtype=np.intp)
    unsure = np.arange(len(asked))
    near = np.arange(tree.n) if tree.n <= _FEW else tree.query(asked, _NEIGHBOURS)[1]
    for turn in range(_MOST_ROUNDS + 1):
        listener().pulse(f"Triangulating the ground for {len(unsure):,} places")
        chosen = np.full(tree.n, turn == _MOST_ROUNDS)
        chosen[near] = chosen[rim] = True
        some = np.flatnonzero(chosen)
        mesh = Delaunay(tree.data[some])
        found = mesh.find_simplex(asked[unsure])
        if (lost := found < 0).any():
            found[lost] = mesh.find_simplex(asked[unsure[lost]], bruteforce=True, tol=1e-6)
        if (found < 0).any():
            break
        corners[unsure] = some[mesh.simplices[found]]
        if chosen.all():
            return corners
        used, of = np.unique(found, return_inverse=True)
        triangles = some[mesh.simplices[used]]
        centres = _circumcentres(tree.data[triangles])
        wrong = ~chosen[tree.query(centres)[1]]
        if not wrong.any():
            return corners
        unsure = unsure[wrong[of]]
        around = tree.query(np.vstack([centres[wrong], asked[unsure]]), _NEIGHBOURS)[1]
        near = np.append(around, triangles[wrong])
    raise InputError("its points cannot be triangulated; does one lie far from the rest?")


def _cross(one: Floats, other: Floats) -> Floats:
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]


def _circumcentres(triangles: Floats) -> Floats:
    one, other = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    across = other * (one**2).sum(axis=1)[:, None] - one * (other**2).sum(axis=1)[:, None]
    offsets = across[:, ::-1] * (1, -1) / (2 * _cross(one, other))[:, None]
    return np.asarray(triangles[:, 0] + offsets)


def _on_planes(triangles: Floats, asked: Floats) -> Floats:
    """The level of each point on its own triangle (n, 3, 3), kept within those of the corners."""
    one, other = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    offset = asked - triangles[:, 0, :2]
    rise = _cross(offset, other) * one[:, 2] + _cross(one, offset) * other[:, 2]
    corners = triangles[..., 2]
    levels = corners[:, 0] + rise / _cross(one, other)
    return np.asarray(np.clip(levels, corners.min(axis=1), corners.max(axis=1)))
