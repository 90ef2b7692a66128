"""What a plan file holds, in its own coordinates, and the checks that make a plan of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.panel.plan import MAX_PILLARS, MAX_VERTICES, Plan, Shapes, overlaps
from pillarwise.wording import counted, those_that_apply

_USUAL_WIDTH = (0.8, 150.0)  # m, of the median pillar
_SET_UNIT = 'put unit = "m", "mm" or "ft" under [plan] in a site file'


@dataclass
class Drawing:
    """`labels` has each pillar's candidates for a name, and `unit` is in metres, or None if not known."""

    pillars: list[Any]
    labels: list[list[str]]
    mined: list[Any]
    unit: float | None
    properties: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def name(self, i: int) -> str:
        called = f"pillar '{self.labels[i][0]}'" if self.labels[i] else "the pillar"
        return f"{called} at {place_of(self.pillars[i])}"


def place_of(shape: Any) -> str:
    x, y = shapely.get_coordinates(shapely.centroid(shapely.envelope(shape)))[0] + 0.0
    return f"({x:.8g}, {y:.8g})"


def limit_size(pillars: int, vertices: int) -> None:
    if pillars > MAX_PILLARS or vertices > MAX_VERTICES:
        raise InputError(
            f"a plan takes at most {MAX_PILLARS:,} outlines and {MAX_VERTICES:,} vertices"
        )


def checked_plan(drawing: Drawing, unit_is_stated: bool) -> tuple[Plan, list[str]]:
    """The plan in metres, and any warnings. Places in messages are in the drawing's coordinates."""
    if not drawing.pillars:
        raise InputError(
            "found no pillar outlines. In DXF they must be lines, not hatches, on a layer that is on"
        )
    limit_size(
        len(drawing.pillars),
        int(shapely.get_num_coordinates(drawing.pillars + drawing.mined).sum()),
    )
    name = drawing.name
    outlines = _valid(drawing.pillars, name)
    unit = _unit(drawing, outlines, unit_is_stated)
    if not drawing.mined:
        raise InputError(
            'found no boundary of the mined area. In GeoJSON give its polygon "role": "boundary"; in DXF '
            "draw it closed, and name its layer with boundary_layers under [plan] in a site file"
        )
    mined = shapely.union_all(_valid(drawing.mined, lambda _: "the boundary"))
    _refuse([f"{name(i)} overlaps {name(j)}" for i, j in overlaps(outlines).T[:11]])
    boundary, islands = _enclosing(mined, outlines, name)
    solid = f"The boundary has {counted(islands, 'island')}, taken as solid rock that never fails."
    scaled = shapely.transform([*outlines, boundary], lambda points: points * unit)
    return Plan(scaled[:-1], scaled[-1]), drawing.warnings + those_that_apply((islands, solid))


def _refuse(faults: list[str]) -> None:
    if faults:
        raise InputError("\n".join(faults[:10] + ["... and more"] * (len(faults) > 10)))


def _valid(polygons: list[Any], name: Callable[[int], str]) -> Shapes:
    """A crossing that cuts off under 1 % of an outline is an overshoot where it closes, and is trimmed."""
    shapes, faults = shapely.force_2d(polygons), []
    if not np.abs(shapely.get_coordinates(shapes)).max() < 1e11:
        raise InputError("a coordinate is not a usable number")
    for i in np.flatnonzero(~shapely.is_valid(shapes)).tolist():
        parts = shapely.get_parts(
            shapely.make_valid(shapes[i], method="structure", keep_collapsed=False)
        )
        areas = shapely.area(parts)
        if areas.max(initial=0) > 0.99 * areas.sum():
            shapes[i] = parts[areas.argmax()]
        else:
            faults.append(
                f"{name(i)} crosses itself or has no area: {shapely.is_valid_reason(shapes[i])}"
            )
    _refuse(faults)
    return np.asarray(shapes)


def _unit(drawing: Drawing, outlines: Shapes, stated: bool) -> float:
    sample = outlines[:: -(-len(outlines) // 200)]
    width, reach = (
        float(np.median(shapely.length(shapely.minimum_width(sample)))),
        np.abs(shapely.total_bounds(outlines)),
    )
    if width < 0.005 and reach.max() <= 180:
        raise InputError(
            f"the coordinates, such as {place_of(outlines[0])}, are degrees of longitude and latitude. "
            "Export the plan in the mine's own grid, or in UTM"
        )
    if drawing.unit is None:
        raise InputError(
            f"the drawing states no unit, and its pillars are about {width:.3g} wide; {_SET_UNIT}"
        )
    if not stated and not _USUAL_WIDTH[0] <= width * drawing.unit <= _USUAL_WIDTH[1]:
        raise InputError(
            f"in the file's unit its pillars are about {width * drawing.unit:.3g} m wide, so that unit "
            f"is in doubt; {_SET_UNIT}"
        )
    return drawing.unit


def _enclosing(mined: Any, outlines: Shapes, name: Callable[[int], str]) -> tuple[Any, int]:
    """The mined area with its pillars, which may have been cut out of it; and its solid islands."""
    tree, parts, islands = shapely.STRtree(outlines), [], 0
    for part in shapely.get_parts(mined):
        holes = shapely.polygons(shapely.get_rings(part)[1:])
        hole, pillar = tree.query(holes, "intersects")
        covered = np.bincount(
            hole, shapely.area(shapely.intersection(holes[hole], outlines[pillar])), len(holes)
        )
        solid = holes[covered < 0.5 * shapely.area(holes)]
        parts.append(shapely.Polygon(part.exterior, [island.exterior for island in solid]))
        islands += len(solid)
    boundary = shapely.union_all(parts)
    shapely.prepare(boundary)
    _refuse(
        [
            f"{name(i)} lies outside the mined area"
            for i in np.flatnonzero(~shapely.intersects(boundary, outlines))[:11].tolist()
        ]
    )
    return shapely.union_all([boundary, *outlines[~shapely.covers(boundary, outlines)]]), islands
