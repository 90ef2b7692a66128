"""A pillar as it is drawn, among its neighbours."""

import math
from typing import Any

import numpy as np
import shapely

from pillarwise.rock.arrays import Floats
from pillarwise.simulation.case import Case
from pillarwise.simulation.model import lets_roof_ride

_DEEP_INSIDE = 0.4  # of the width: a centroid so far from every wall serves as the centre


def as_drawn(case: Case, outline: Any, others: Any, mined: Any) -> Case:
    """The case with the `outline` of one pillar of a plan, turned so that its width lies along x.

    The model reaches to the middle of the rooms beyond the next pillars. The `others` that stand, and the
    rock outside the `mined` area, bear on the roof. Where structure lets the roof ride, they would hold
    it. All pillars may be flawed alike, so the pillar then stands alone in a cell that repeats.
    """
    geometry = case.geometry
    centre = _centre(outline, geometry.width)
    axes = _own_axes(outline)

    def placed(shape: Any) -> Any:
        return shapely.transform(shape, lambda points: ((points - centre) @ axes.T).round(6))

    case = case.changed(outline=placed(outline))
    if lets_roof_ride(case) or case.stages.test == "platen":
        return case
    reach = 1.5 * geometry.room_width + geometry.width
    bounds = case.geometry.outline.bounds + reach * np.array([-1, -1, 1, 1])
    window = shapely.box(*bounds)
    on_plan = shapely.transform(window, lambda points: points @ axes + centre)
    rock = shapely.union_all(
        [on_plan.difference(mined), *others[shapely.intersects(others, on_plan)]]
    )
    neighbours = placed(rock.intersection(on_plan)).buffer(0)
    return case.changed(neighbours=neighbours, window=tuple(bounds.tolist()))


def _centre(outline: Any, width: float) -> Floats:
    """A joint passes through it, and the sections are cut there."""
    centre = outline.centroid
    if not outline.contains(centre) or outline.boundary.distance(centre) < _DEEP_INSIDE * width:
        centre = shapely.maximum_inscribed_circle(outline)
    return np.asarray(shapely.get_coordinates(centre)[0])


def _own_axes(outline: Any) -> Floats:
    """The unit vectors across and along the least rectangle round an outline."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(outline))[:3], axis=0)
    lengths = np.hypot(*sides.T)
    # Of a square's sides, the one that turns it least.
    longer = (
        np.abs(sides[:, 1]).argmax() if math.isclose(*lengths, rel_tol=1e-4) else lengths.argmax()
    )
    along = sides[longer] / lengths[longer] * (-1 if sides[longer, 1] < 0 else 1)
    return np.array([[along[1], -along[0]], along])
