"""The stability graph: each pillar's stress over UCS against its w/h."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure, plain
from pillarwise.rock.formulas import SLENDER, lunder_pakalnis
from pillarwise.wording import counted

MOST_POINTS = 2500  # for each risk; more would slow the page and show nothing new
_SYMBOLS = {"critical": "x", "high": "triangle-up", "moderate": "square", "low": "circle"}
_CURVES = {1.0: "solid", 1.4: "dash", 1.8: "dot"}  # by their FoS
_FAR_OUT = 3  # times the upper quartile
_SLENDER_BAND = {
    "type": "rect",
    "x0": 0,
    "x1": SLENDER,
    "y0": 0,
    "y1": 1,
    "yref": "paper",
    "fillcolor": "#f3f0ea",
    "line": {"width": 0},
    "layer": "below",
    "label": {"text": "slender", "textposition": "top center"},
}


def stability_graph(pillars: pd.DataFrame) -> Figure:
    """The pillars under Lunder and Pakalnis's curves of equal FoS.

    One that lies far from the rest would flatten the graph, so it is drawn hollow, at the edge.
    """
    points = pillars[["id", "risk", "fos"]].assign(
        x=pillars["width_to_height"], y=pillars["stress"] / pillars["ucs"]
    )
    right = _edge(points["x"], least=3.0)
    top = _edge(points["y"], least=1.0)
    points["is_beyond"] = (points["x"] > right) | (points["y"] > top)
    traces = _curves(right)
    for risk in reversed(RISK_COLOURS):
        traces.append(_markers(points[points["risk"] == risk], risk, right, top))
    across = "Width / height"
    if beyond := int(points["is_beyond"].sum()):
        across += f" (hollow, at the edge: {counted(beyond, 'pillar')} beyond the axes)"
    return figure(
        traces,
        {"title": across, "range": [0, 1.02 * right]},
        {"title": "Pillar stress / UCS", "rangemode": "tozero"},
        shapes=[_SLENDER_BAND],
        height=480,
    )


def _edge(values: pd.Series, least: float) -> float:
    """Just past the greatest of the values that are not far out, and at `least` so far."""
    if values.empty:
        return least
    usual = values[values <= max(least, _FAR_OUT * values.quantile(0.75, interpolation="lower"))]
    return max(least, 1.05 * float(usual.max()))


def _curves(right: float) -> list[dict[str, Any]]:
    ratios = np.geomspace(0.1, right, 120)
    strengths = lunder_pakalnis(ratios, np.ones(1), np.ones(1))
    return [
        {
            "x": ratios,
            "y": strengths / fos,
            "mode": "lines",
            "name": f"FoS {fos}",
            "hoverinfo": "name",
            "line": {"color": INK, "width": 1.3, "dash": dash},
        }
        for fos, dash in _CURVES.items()
    ]


def _markers(points: pd.DataFrame, risk: str, right: float, top: float) -> dict[str, Any]:
    """An even sample of the points if they are many, with all that are beyond the edges."""
    step = max(1, math.ceil(len(points) / MOST_POINTS))
    points = points[(np.arange(len(points)) % step == 0) | points["is_beyond"]]
    points = points.sort_values("is_beyond", kind="stable")  # the legend takes the first's symbol
    symbol = _SYMBOLS[risk]
    return {
        "x": points["x"].clip(upper=right).round(3).tolist(),
        "y": points["y"].clip(upper=top).round(4).tolist(),
        "text": [_caption(point) for point in points.itertuples()],
        "hoverinfo": "text",
        "mode": "markers",
        "name": risk,
        "marker": {
            "color": RISK_COLOURS[risk],
            "symbol": np.where(points["is_beyond"], f"{symbol}-open", symbol).tolist(),
            "size": 8,
            "line": {"width": np.where(points["is_beyond"], 2, 0).tolist()},
        },
    }


def _caption(point: Any) -> str:
    caption = f"{plain(point.id)}: FoS {point.fos:.2f}"
    if point.is_beyond:
        caption += f", at w/h {point.x:.3g} and stress / UCS {point.y:.3g}"
    return caption
