"""Outlines of pillars within a mined area: their sizes, and who adjoins whom."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from pillarwise.panel.tributary import SectionTributary, Tributary
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.threads import waited_for

Shapes: TypeAlias = NDArray[Any]
"""An array of Shapely geometries."""

MAX_PILLARS = 200_000
MAX_VERTICES = 5_000_000
_OVERLAP = 0.02  # of the smaller pillar: less is a drawing's slack


@dataclass(frozen=True)
class Plan:
    """Coordinates are in metres. The `boundary` covers the pillars; its holes are solid rock.

    In a plan of endless ribs, `section` is a line across them all, and their ends mean nothing.
    """

    outlines: Shapes
    boundary: Any
    section: Any = None

    def __len__(self) -> int:
        return len(self.outlines)

    @cached_property
    def areas(self) -> Floats:
        return np.asarray(shapely.area(self.outlines))

    @cached_property
    def centres(self) -> Floats:
        return np.asarray(shapely.get_coordinates(shapely.centroid(self.outlines)))

    @cached_property
    def widths(self) -> Floats:
        return inscribed_widths(self.outlines)

    @property
    def lengths(self) -> Floats:
        """Of a rectangle with the same width and area, and never under the width."""
        return np.asarray(np.maximum(self.areas / self.widths, self.widths).round(6))

    @property
    def effective_widths(self) -> Floats:
        """Wagner's 4A/C. It is reported, and never used for strength."""
        return np.asarray(4 * self.areas / shapely.length(self.outlines))

    @cached_property
    def gaps(self) -> Floats:
        return gaps_between(self.outlines)

    @property
    def pitch(self) -> float:
        """The usual distance between the centres of pillars, or the size of one if that is more."""
        apart = np.median(self.widths + np.nan_to_num(self.gaps))
        return float(
            apart if self.section is not None else max(apart, np.median(self.areas) ** 0.5)
        )

    @cached_property
    def tributary(self) -> Tributary:
        if self.section is not None:
            return SectionTributary.along(self.section, self.outlines, self.boundary)
        return waited_for(
            lambda: Tributary.of(self.outlines, self.boundary, self.gaps),
            "Finding the tributary areas",
        )

    @cached_property
    def spans(self) -> Floats:
        """The diameter of the widest open circle that touches each pillar.

        A circle through sampled points bulges into a flat wall, so it is measured again to the walls.
        """
        tributary = self.tributary
        if (circles := tributary.widest) is None:
            return tributary.spans
        touched = np.sort(circles.touched, axis=1)
        rock = np.append(self.outlines, self.boundary.boundary)[touched]
        radii = shapely.distance(shapely.points(circles.centres)[:, None], rock)
        distinct = np.diff(touched, axis=1, prepend=-1) > 0
        diameters: Floats = 2 * np.average(radii, axis=1, weights=distinct)
        return np.minimum(diameters, tributary.spans).round(3)

    def groups(self, members: Flags) -> Indices:
        """A number for each of the `members`, shared by those that adjoin; -1 for other pillars."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        neighbours = self.tributary.neighbours
        pairs = neighbours[:, members[neighbours].all(0)]
        links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(self), len(self)))
        return np.where(members, connected_components(links, directed=False)[1], -1)

    def group_sizes(self, members: Flags, through: Flags) -> Indices:
        """For each of the `members`, how many are in its group; 0 for other pillars.

        Members also adjoin `through` pillars that are not counted, as they do across a gap.
        """
        groups = self.groups(members | through) + 1
        return np.asarray(np.bincount(groups, members).astype(np.intp)[groups] * members)


def inscribed_widths(outlines: Shapes) -> Floats:
    """The diameter of the widest circle that fits in each outline."""
    widths = shapely.length(shapely.minimum_width(outlines))
    # In a rectangle that is its least width, and the search for a circle is slow.
    irregular = shapely.area(outlines) < 0.9999 * shapely.area(shapely.oriented_envelope(outlines))
    radii = shapely.maximum_inscribed_circle(outlines[irregular], widths[irregular] / 2000)
    widths[irregular] = np.minimum(widths[irregular], 2 * shapely.length(radii))
    return np.asarray(widths).round(6)


def gaps_between(outlines: Shapes) -> Floats:
    """The distance from each outline to the nearest other one; NaN if there is none."""
    (outline, _), distances = shapely.STRtree(outlines).query_nearest(
        outlines, return_distance=True, exclusive=True, all_matches=False
    )
    gaps = np.full(len(outlines), np.nan)
    gaps[outline] = distances
    return gaps


def overlaps(outlines: Shapes) -> Indices:
    """The pairs (2, count) of outlines that share ground."""
    pairs = shapely.STRtree(outlines).query(outlines, "intersects")
    pairs = pairs[:, pairs[0] < pairs[1]]
    shared = shapely.area(shapely.intersection(*outlines[pairs]))
    return np.asarray(pairs[:, shared > _OVERLAP * shapely.area(outlines[pairs]).min(0)])


def rectangles(x: Floats, y: Floats, across: Floats, along: Floats) -> Shapes:
    return np.asarray(shapely.box(x - across / 2, y - along / 2, x + across / 2, y + along / 2))


def surroundings(outlines: Shapes, rooms: Floats) -> Any:
    """The mined area that a table implies: a room round each pillar, and whatever those enclose.

    A gap the size of a pillar counts as mined too, since one may have been robbed there.
    """
    reach = 0.6 * float(np.median(shapely.length(shapely.minimum_width(outlines))))
    grown = shapely.disjoint_subset_union_all(
        shapely.buffer(outlines, rooms + reach, join_style="mitre")
    )
    whole = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(grown))))
    return whole.buffer(-reach, join_style="mitre").simplify(1e-3)


def resized(plan: Plan, widths: Floats, lengths: Floats) -> Plan:
    """The plan with its outlines brought to other widths and lengths about the same centres.

    Every wall moves by half the change in width. An outline is then stretched along itself, if that
    has not given it its length. If no size differs, the plan itself is returned.
    """
    loss = plan.widths - widths
    stretch = lengths / (plan.lengths - loss)
    moved = np.flatnonzero(np.abs(loss) > 1e-4)
    stretched = np.flatnonzero(np.abs(stretch - 1) > 1e-4)
    if not len(moved) and not len(stretched):
        return plan
    outlines = plan.outlines.copy()
    offset = shapely.buffer(outlines[moved], -loss[moved] / 2, join_style="mitre", mitre_limit=2.5)
    for i, shape in zip(moved, offset, strict=True):
        if shape.is_empty:
            shape = plan.outlines[i].point_on_surface().buffer(widths[i] / 2)
        elif shape.geom_type == "MultiPolygon":
            shape = max(shape.geoms, key=lambda part: part.area)
        outlines[i] = shape
    for i in stretched:
        outlines[i] = _stretched(outlines[i], stretch[i])
    return Plan(outlines, plan.boundary)


def _stretched(outline: Any, factor: float) -> Any:
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(outline))[:3], axis=0)
    longer = max(sides, key=np.linalg.norm)
    along = longer / np.linalg.norm(longer)
    centre = shapely.get_coordinates(outline.centroid)
    return shapely.transform(
        outline, lambda points: points + (factor - 1) * np.outer((points - centre) @ along, along)
    )
