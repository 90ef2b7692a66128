"""Shapes as traces of a figure."""

from typing import Any

import shapely

from pillarwise.assessment.polylines import polylines
from pillarwise.report.pages import INK

PLAN_AXIS = {"showgrid": False, "zeroline": False, "tickformat": ",", "constrain": "domain"}


def points_of(shapes: Any) -> list[list[float | None]]:
    """Their x and their y to a decimetre, with a gap after each ring or line."""
    x: list[float | None] = []
    y: list[float | None] = []
    for line in polylines(shapely.orient_polygons(shapely.simplify(shapes, 0.1))):
        points = line.points.round(1)
        x += [*points[:, 0].tolist(), None]
        y += [*points[:, 1].tolist(), None]
    return [x, y]


def outlined(
    shapes: Any, name: str, width: float, colour: str = INK, fill: str | None = None, **more: Any
) -> dict[str, Any]:
    x, y = points_of(shapes)
    trace = {"x": x, "y": y, "name": name, "mode": "lines", "hoverinfo": "skip"}
    filling = {} if fill is None else {"fill": "toself", "fillcolor": fill}
    return trace | {"line": {"color": colour, "width": width}} | filling | more
