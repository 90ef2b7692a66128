"""The mined area divided into cells, one for each pillar: the ground that is nearest to it."""

from typing import Any

import numpy as np
import shapely

from pillarwise import progress
from pillarwise.panel.plan import Plan, Shapes
from pillarwise.rock.arrays import Floats, Indices

_COMPACT = 1.4  # usual widths: a pillar that is no longer is a single site
_MOST_SITES = 2000  # round one pillar
_PULSE = "Dividing the mined area among its pillars"


def cells_of(plan: Plan) -> Shapes:
    """For each pillar, its outline and the mined area that is nearer to it than to any other.

    The cells tile the boundary. The lines between them are only roughly midway between the walls.
    Of pillars that coincide, one has the ground and the others have empty cells.
    """
    if len(plan) < 2:
        return np.full(len(plan), plan.boundary)
    sites, owners = _sites(plan)
    progress.listener().pulse(_PULSE)
    cells = _joined(_voronoi(sites, plan.boundary), owners, len(plan))
    _restore_outlines(cells, plan.outlines)
    shapely.prepare(plan.boundary)
    crossing = ~shapely.contains_properly(plan.boundary, cells)
    cells[crossing] = _polygonal(shapely.intersection(cells[crossing], plan.boundary))
    return cells


def _sites(plan: Plan) -> tuple[Floats, Indices]:
    """Points that stand for the pillars, and whose each is.

    All lie about equally far behind a wall, so that midway between sites is midway between walls.
    """
    quarter = shapely.length(plan.outlines) / 4
    # The sides of a rectangle with the same area and perimeter.
    lengths = quarter + np.sqrt(np.maximum(quarter**2 - plan.areas, 0))
    widths = plan.areas / lengths
    usual = np.quantile(widths, 0.25, method="lower")
    is_compact = lengths <= _COMPACT * usual
    large = np.flatnonzero(~is_compact)
    insets = np.minimum(usual / 2, 0.45 * widths[large])
    cores = shapely.buffer(plan.outlines[large], -insets, join_style="mitre")
    cores = np.where(shapely.is_empty(cores), plan.outlines[large], cores)
    spacing = np.maximum(usual, 4 * quarter[large] / _MOST_SITES)
    rings = shapely.segmentize(shapely.simplify(cores, usual / 10), spacing)
    points, core = shapely.get_coordinates(rings, return_index=True)
    # The two sides of a narrow core need only one row of sites.
    squares = np.round((points - points[np.searchsorted(core, core)]) / (usual / 2))
    kept = np.unique(np.column_stack([core, squares]), axis=0, return_index=True)[1]
    sites = np.concatenate([plan.centres[is_compact], points[kept]])
    owners = np.concatenate([np.flatnonzero(is_compact), large[core[kept]]])
    distinct = np.unique((sites @ [1, 1j]).round(2), return_index=True)[1]
    return sites[distinct], owners[distinct]


def _voronoi(sites: Floats, boundary: Any) -> Shapes:
    """The ground nearest to each site, out to beyond the boundary."""
    from scipy.spatial import Delaunay

    low, high = np.reshape(boundary.bounds, (2, 2))
    jitter = np.random.default_rng(0).uniform(-1e-6, 1e-6, sites.shape)  # spares Qhull ties
    frame = (high - low).max() * np.array([(-2, -2), (3, -2), (3, 3), (-2, 3)])
    points = np.concatenate([sites - low + jitter, frame])
    triangles = Delaunay(points).simplices
    progress.listener().pulse(_PULSE)
    places = points @ [1, 1j]
    first = places[triangles[:, 0]]
    side, other_side = (places[triangles[:, 1:]] - first[:, None]).T
    lever = np.abs(other_side) ** 2 * side - np.abs(side) ** 2 * other_side
    circumcentres = first + lever / (2j * (side * other_side.conj()).imag)
    # Rounding makes one corner of those that only the jitter has parted.
    corners = np.repeat(circumcentres.round(3), 3)
    site = triangles.ravel()
    order = np.lexsort([np.angle(corners - places[site]), site])
    order = order[site[order] < len(sites)]
    coordinates = np.column_stack([corners.real, corners.imag])[order] + low
    rings = shapely.linearrings(coordinates, indices=site[order])
    pieces = shapely.polygons(shapely.remove_repeated_points(rings))
    folded = ~shapely.is_valid(pieces)
    pieces[folded] = shapely.make_valid(pieces[folded], method="structure", keep_collapsed=False)
    return np.asarray(pieces)


def _joined(pieces: Shapes, owners: Indices, count: int) -> Shapes:
    """The union of each pillar's pieces."""
    cells = np.full(count, shapely.Polygon())
    cells[owners] = pieces
    order = np.argsort(owners)
    starts = np.searchsorted(owners[order], np.arange(count + 1))
    for pillar in np.flatnonzero(np.diff(starts) > 1):
        progress.listener().pulse(_PULSE)
        cells[pillar] = shapely.union_all(pieces[order[starts[pillar] : starts[pillar + 1]]])
    return cells


def _restore_outlines(cells: Shapes, outlines: Shapes) -> None:
    """Give back to each pillar any part of its outline that is in another's cell."""
    strays = np.flatnonzero(~shapely.covers(cells, outlines) & ~shapely.is_empty(cells))
    pairs = shapely.STRtree(cells).query(outlines[strays], "intersects")
    for pillar, other in zip(strays[pairs[0]], pairs[1], strict=True):
        if pillar != other:
            progress.listener().pulse(_PULSE)
            outline = outlines[pillar]
            changed = [cells[pillar].union(outline), cells[other].difference(outline)]
            cells[[pillar, other]] = changed


def _polygonal(shapes: Shapes) -> Shapes:
    """The shapes without the lines and points that clipping leaves where outlines touch."""
    mixed = ~np.isin(
        shapely.get_type_id(shapes),
        [shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON],
    )
    shapes[mixed] = shapely.buffer(shapes[mixed], 0)
    return shapes
