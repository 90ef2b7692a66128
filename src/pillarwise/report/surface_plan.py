"""The plan of the surface: hazard zones, the workings beneath them, and the assets."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.assets import Assets
from pillarwise.assessment.register import Register
from pillarwise.report.outlines import PLAN_AXIS, outlined
from pillarwise.report.pages import Figure, figure, plain
from pillarwise.report.screen_data import asset_caption

_FILLS = {"critical": "#e08a85", "high": "#f7bd84", "moderate": "#fdeeb0", "low": "#e6eef5"}
_ASSET = "#0a3d91"
_MOST_PILLARS = 2500
_MOST_NAMES = 12


def surface_plan(register: Register) -> dict[str, Figure]:
    """By its title; nothing if there is no zone to show."""
    if (drawn := register.map) is None or not (zones := drawn.zones):
        return {}
    traces = [
        outlined([zone.shape], f"{zone.risk} hazard", fill=_FILLS[zone.risk], width=0)
        for zone in reversed(zones)
    ]
    traces.append(outlined(drawn.frame.plan_to_level(drawn.boundaries), "workings", width=1.2))
    if len(drawn.outlines) <= _MOST_PILLARS:
        pillars = drawn.frame.plan_to_level(drawn.outlines)
        traces.append(outlined(pillars, "pillars", width=0.4, colour="#8794a0", showlegend=False))
    labels: list[dict[str, Any]] = []
    if drawn.assets is not None:
        marks, labels = _assets(drawn.assets, register.tables["assets"].query("fault.isna()"))
        traces += marks
    west, south, east, north = shapely.total_bounds([zone.shape for zone in zones])
    margin = 0.08 * max(east - west, north - south)
    across = PLAN_AXIS | {"title": "x, m", "range": [west - margin, east + margin]}
    up = PLAN_AXIS | {
        "title": "y, m",
        "range": [south - margin, north + margin],
        "scaleanchor": "x",
    }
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
            asset_caption(name, p) for name, p in zip(names, rows["p_affected"], strict=True)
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
    outlines = outlined(shapes[~is_point], "assets", colour=_ASSET, width=2, showlegend=False)
    return [outlines, markers], labels
