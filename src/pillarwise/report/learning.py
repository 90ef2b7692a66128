"""Figures of trained models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.learning.metrics import BAND, is_outlier
from pillarwise.report.pages import INK, RISK_COLOURS, SERIES, Figure, figure, line, plain
from pillarwise.rock.arrays import Floats, Indices

_UP = RISK_COLOURS["critical"]
_DOWN = RISK_COLOURS["low"]


def curves(named: Mapping[str, Any], x: str, y: Any, first: int = 0) -> Figure:
    traces = [
        line(name, range(first, first + len(values)), values, i)
        for i, (name, values) in enumerate(named.items())
    ]
    return figure(traces, x, y, height=340, showlegend=True)


def regression(true: Floats, predicted: Floats, name: str) -> Figure:
    ends = np.array([true.min(), true.max()])
    traces = [
        line(label, ends, ends * (1 + side * BAND), showlegend=side >= 0)
        | {"line": {"color": INK, "width": 1, "dash": "dot" if side else "solid"}}
        for label, side in [("exact", 0), ("5 % band", 1), ("5 % band", -1)]
    ]
    outside = is_outlier(true, predicted)
    for label, where, colour, symbol in [
        ("within", ~outside, _DOWN, "circle"),
        ("outliers", outside, _UP, "x"),
    ]:
        traces.append(
            {
                "x": true[where],
                "y": predicted[where],
                "name": f"{label} ({where.sum()})",
                "mode": "markers",
                "marker": {"color": colour, "symbol": symbol, "size": 8},
            }
        )
    return figure(traces, f"True {name}", f"Predicted {name}", height=360)


def boxes(named: Mapping[str, Floats], y: str) -> Figure:
    traces = [
        {
            "type": "box",
            "y": values,
            "name": plain(name),
            "boxmean": True,
            "marker": {"color": _DOWN},
        }
        for name, values in named.items()
    ]
    return figure(traces, {"title": "", "type": "category"}, y, height=340, showlegend=False)


def matrix(
    values: NDArray[Any], names: Sequence[str], x: str, y: str, signed: bool = False
) -> Figure:
    """A confusion matrix, or a `signed` one of correlations."""
    labels = [plain(name) for name in names]
    colours = (
        [[0, "#e8a19a"], [0.5, "#fff"], [1, "#7db7e0"]] if signed else [[0, "#fff"], [1, "#7db7e0"]]
    )
    cells = {
        "type": "heatmap",
        "z": values.round(2).tolist(),
        "x": labels,
        "y": labels,
        "texttemplate": "%{z}",
        "colorscale": colours,
        "showscale": False,
        "zmin": -1 if signed else 0,
    }
    down = {"title": y, "type": "category", "autorange": "reversed"}
    return figure([cells], {"title": x, "type": "category"}, down, height=320)


def reliability(true: Indices, chances: Floats, levels: Sequence[str]) -> Figure:
    """How often each level came true against the probability that it was given."""
    traces = [line("ideal", [0, 1], [0, 1]) | {"line": {"color": SERIES[-1], "width": 1}}]
    for k, level in enumerate(levels):
        bins = np.digitize(chances[:, k], [0.1, 0.3, 0.5, 0.7, 0.9])
        filled = [bins == b for b in range(6) if (bins == b).sum() >= 5]
        given = [float(chances[rows, k].mean()) for rows in filled]
        seen = [float((true[rows] == k).mean()) for rows in filled]
        traces.append(line(level, given, seen, k, mode="lines+markers"))
    return figure(traces, "Probability given", "Share that came true", height=360)


def bars(names: Sequence[str], values: Floats, x: str) -> Figure:
    order = np.argsort(values)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values[order],
        "marker": {"color": _DOWN},
        "y": [plain(names[j]) for j in order],
    }
    return figure([trace], x, {"title": "", "type": "category"}, height=130 + 32 * len(names))


def beeswarm(names: Sequence[str], inputs: Floats, values: Floats) -> Figure:
    """Each row's Shapley values, coloured by how high the feature is in that row."""
    order = np.abs(values).mean(0).argsort()
    traces = []
    for place, j in enumerate(order):
        bins = np.digitize(values[:, j], np.linspace(values.min(), values.max(), 60))
        sorting = bins.argsort(kind="stable")
        stacked = np.empty(len(bins))
        stacked[sorting] = np.arange(len(bins)) - np.searchsorted(bins[sorting], bins[sorting])
        # The points of a bin go to either side in turn: 0, -1, 1, -2, 2 and so on.
        offsets = (stacked + 1) // 2 * (-1) ** stacked * 0.7 / max(stacked.max(), 8)
        rank = np.searchsorted(np.sort(inputs[:, j]), inputs[:, j]) / max(len(bins) - 1, 1)
        traces.append(
            {
                "x": values[:, j],
                "y": place + offsets,
                "mode": "markers",
                "hoverinfo": "x",
                "marker": {"color": rank, "coloraxis": "coloraxis", "size": 6},
            }
        )
    ticks = {"tickvals": list(range(len(order))), "ticktext": [plain(names[j]) for j in order]}
    key = {"tickvals": [0, 1], "ticktext": ["low", "high"], "thickness": 10}
    scale = {"colorscale": [[0, _DOWN], [1, _UP]], "cmin": 0, "cmax": 1, "colorbar": key}
    return figure(
        traces,
        "Shapley value",
        {"title": "", **ticks},
        coloraxis=scale,
        showlegend=False,
        height=130 + 46 * len(names),
    )


def waterfall(names: Sequence[str], inputs: Floats, values: Floats, base: float, x: str) -> Figure:
    order = np.abs(values).argsort()
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "base": base,
        "x": values[order].tolist(),
        "y": [f"{plain(names[j])} = {inputs[j]:.4g}" for j in order],
        "text": [f"{value:+.3g}" for value in values[order]],
        "textposition": "inside",
        "increasing": {"marker": {"color": _UP}},
        "decreasing": {"marker": {"color": _DOWN}},
    }
    title = f"{x}: from the mean, {base:.3g}, to {base + values.sum():.3g}"
    return figure([trace], title, {"title": "", "type": "category"}, height=130 + 32 * len(names))


def histogram(values: Floats, x: str) -> Figure:
    trace = {"type": "histogram", "x": values.round(4), "nbinsx": 40, "marker": {"color": _DOWN}}
    return figure([trace], x, "Samples", height=320)
