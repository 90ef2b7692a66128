"""The plan of the surface: hazard zones, the workings beneath them, and the assets."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.assets import Assets
from pillarwise.assessment.register import Register
from pillarwise.report.pages import INK, Figure, figure, plain
from pillarwise.wording import chance

_FILLS = {"critical": "#e08a85", "high": "#f7bd84", "moderate": "#fdeeb0", "low": "#e6eef5"}
_ASSET = "#0a3d91"
_MOST_PILLARS, _MOST_NAMES = 2500, 12


def surface_plan(register: Register) -> dict[str, Figure]:
    """By its title; nothing if there is no zone to show."""
    if (drawn := register.map) is None or not (zones := drawn.zones):
        return {}
    traces = [
        _lines(
            [zone.shape], f"{zone.risk} hazard", fill="toself", fillcolor=_FILLS[zone.risk], width=0
        )
        for zone in reversed(zones)
    ]
    traces.append(_lines(drawn.frame.plan_to_level(drawn.boundaries), "workings", width=1.2))
    if len(drawn.outlines) <= _MOST_PILLARS:
        pillars = drawn.frame.plan_to_level(drawn.outlines)
        traces.append(_lines(pillars, "pillars", width=0.4, colour="#8794a0", showlegend=False))
    labels: list[dict[str, Any]] = []
    if drawn.assets is not None:
        marks, labels = _assets(drawn.assets, register.tables["assets"].query("fault.isna()"))
        traces += marks
    west, south, east, north = shapely.total_bounds([zone.shape for zone in zones])
    margin = 0.08 * max(east - west, north - south)
    axis = {"showgrid": False, "zeroline": False, "tickformat": ",", "constrain": "domain"}
    across = axis | {"title": "x, m", "range": [west - margin, east + margin]}
    up = axis | {"title": "y, m", "range": [south - margin, north + margin], "scaleanchor": "x"}
    return {
        "Hazard zones": figure(traces, across, up, height=560, showlegend=True, annotations=labels)
    }


def _assets(
    assets: Assets, rows: pd.DataFrame
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Their traces, and labels for the most exposed."""
    shapes = assets.shapes_of(rows["id"])
    x, y = shapely.get_coordinates(shapely.point_on_surface(shapes)).round(1).T.tolist()
    names = list(map(plain, rows["id"]))
    is_point = shapely.get_dimensions(shapes) == 0
    markers = {
        "x": x,
        "y": y,
        "name": "assets",
        "mode": "markers",
        "hovertext": [
            f"{name}: {chance(p)}" for name, p in zip(names, rows["p_affected"], strict=True)
        ],
        "hoverinfo": "text",
        "marker": {"color": _ASSET, "symbol": "square", "size": np.where(is_point, 7, 3).tolist()},
    }
    style = {
        "font": {"size": 10, "color": _ASSET},
        "bgcolor": "#ffffffd0",
        "showarrow": False,
        "yshift": 14,
    }
    labels = [
        style | {"x": x[i], "y": y[i], "text": name} for i, name in enumerate(names[:_MOST_NAMES])
    ]
    outlines = _lines(shapes[~is_point], "assets", colour=_ASSET, width=2, showlegend=False)
    return [outlines, markers], labels


def _lines(shapes: Any, name: str, width: float, colour: str = INK, **more: Any) -> dict[str, Any]:
    """One trace, with a gap after each ring or line."""
    parts = shapely.get_parts(shapely.orient_polygons(shapely.simplify(shapes, 0.1)))
    lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
    points = [
        point for line in lines for point in [*np.round(line.coords, 1).tolist(), [None, None]]
    ]
    return {
        "x": [x for x, _ in points],
        "y": [y for _, y in points],
        "name": name,
        "mode": "lines",
        "hoverinfo": "skip",
        "line": {"color": colour, "width": width},
        **more,
    }
