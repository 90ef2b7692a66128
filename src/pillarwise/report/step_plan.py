"""A plan on which the steps of some work can be gone through, one by one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import shapely

from pillarwise.report.outlines import PLAN_AXIS, outlined, points_of
from pillarwise.report.pages import INK, Figure, figure, plain

_MOST_NUMBERS = 250
_THIS_STEP = {
    "x": [],
    "y": [],
    "name": "this step",
    "mode": "lines",
    "showlegend": False,
    "line": {"color": "#0a58ca", "width": 3},
}
"""The trace that figures.js fills with the step that is shown. It looks for it last but one."""


@dataclass(frozen=True)
class Step:
    """The `shape` that a step works on, its `kind` among the plan's, and a `caption` that describes it."""

    shape: Any
    kind: str
    caption: str


def step_plan(
    boundaries: Sequence[Any],
    background: Mapping[str, tuple[Any, str]],
    steps: Sequence[Step],
    colours: Mapping[str, str],
) -> Figure:
    """`background` has, by name, some shapes and their colour; `colours` are those of the kinds of step.

    It is drawn as at the end, with the steps' numbers. figures.js adds the slider.
    """
    traces = [outlined(list(boundaries), "workings", 1.2, fill="#fff", showlegend=False)]
    traces += [
        outlined(shapes, name, 0.5, fill=colour)
        for name, (shapes, colour) in background.items()
        if len(shapes)
    ]
    trace_of = {}
    for kind in dict.fromkeys(step.kind for step in steps):
        trace_of[kind] = len(traces)
        shapes = [step.shape for step in steps if step.kind == kind]
        traces.append(outlined(shapes, kind, 0.5, fill=colours[kind]))
    traces += [_THIS_STEP, _numbers(steps)]
    drawn = figure(
        traces,
        PLAN_AXIS | {"title": "x and y, m (the grey ground is solid rock)"},
        PLAN_AXIS | {"title": "", "scaleanchor": "x"},
        height=620,
        showlegend=True,
        plot_bgcolor="#b9c2ca",
    )
    stepping = [
        {
            "trace": trace_of[step.kind],
            "points": points_of([step.shape]),
            "caption": step.caption,
        }
        for step in steps
    ]
    return drawn | {"steps": stepping}


def _numbers(steps: Sequence[Step]) -> dict[str, Any]:
    """The trace of each step's number, with its caption."""
    centres = shapely.get_coordinates(shapely.centroid([step.shape for step in steps]))
    x, y = centres.round(1).T.tolist()
    return {
        "x": x,
        "y": y,
        "hovertext": [plain(step.caption) for step in steps],
        "hoverinfo": "text",
        "mode": "text" if len(steps) <= _MOST_NUMBERS else "none",
        "showlegend": False,
        "text": list(range(1, len(steps) + 1)),
        "textfont": {"size": 8, "color": INK},
    }
