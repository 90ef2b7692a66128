"""Shapes as traces of a figure."""

from typing import Any

import numpy as np
import shapely

from pillarwise.report.pages import INK

PLAN_AXIS = {"showgrid": False, "zeroline": False, "tickformat": ",", "constrain": "domain"}


def points_of(shapes: Any) -> list[list[float | None]]:
    """Their x and their y, with a gap after each ring or line."""
    parts = shapely.get_parts(shapely.orient_polygons(shapely.simplify(shapes, 0.1)))
    lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
    points = [
        point for line in lines for point in [*np.round(line.coords, 1).tolist(), [None, None]]
    ]
    return [[x for x, _ in points], [y for _, y in points]]


def outlined(
    shapes: Any, name: str, width: float, colour: str = INK, fill: str | None = None, **more: Any
) -> dict[str, Any]:
    x, y = points_of(shapes)
    trace = {"x": x, "y": y, "name": name, "mode": "lines", "hoverinfo": "skip"}
    filling = {} if fill is None else {"fill": "toself", "fillcolor": fill}
    return trace | {"line": {"color": colour, "width": width}} | filling | more
