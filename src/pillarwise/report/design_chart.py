"""The chart of a design, and the plan of its layout."""

from collections.abc import Mapping
from typing import Any

from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure, line
from pillarwise.rock.arrays import Floats
from pillarwise.rock.formulas import SLENDER

_LINES = (("critical", "dash"), ("high", "dot"))


def design_chart(
    widths: Floats,
    depths: Floats,
    fos: Floats,
    slacks: Mapping[str, Floats],
    chosen: tuple[float, float],
    slender: float | None,
) -> Figure:
    """Contours of today's FoS [depth, width], and a named line where each of the `slacks` is zero.

    Pillars are slender up to the width `slender`, if that matters.
    """

    def contour(values: Floats, level: float, name: str, **style: Any) -> dict[str, Any]:
        lines = {
            "coloring": "none",
            "start": level,
            "end": level,
            "size": 1,
            "showlabels": name not in slacks,
        }
        return {
            "type": "contour",
            "x": widths,
            "y": depths,
            "z": values,
            "contours": lines,
            "line": style,
            "name": name,
            "showlegend": name in slacks,
            "hoverinfo": "skip",
        }

    traces = [
        contour(fos, level, f"FoS {level}", color=INK, width=1)
        for level in (0.5, 1, 1.4, 1.8, 2.5, 4, 8)
    ]
    for (name, slack), (risk, dash) in zip(slacks.items(), _LINES, strict=False):
        traces.append(contour(slack, 0, name, color=RISK_COLOURS[risk], width=3, dash=dash))
    if slender is not None and widths[0] < slender < widths[-1]:
        traces.append(line(f"w/h {SLENDER}", [slender] * 2, depths[[0, -1]]))
    traces.append(
        {
            "x": chosen[:1],
            "y": chosen[1:],
            "name": "design",
            "mode": "markers",
            "marker": {"size": 12, "color": INK},
        }
    )
    return figure(traces, "Width, m", {"title": "Depth, m", "autorange": "reversed"}, height=500)


def layout_plan(boundary: Any, pillars: Any, barriers: Any) -> Figure:
    from pillarwise.report.outlines import PLAN_AXIS, outlined

    traces = [
        outlined([boundary], "rooms", 1.2, fill="#fff"),
        outlined(pillars, "pillars", 0.3, fill="#8794a0"),
    ]
    if len(barriers):
        traces.append(outlined(barriers, "barriers", 0.3, fill=INK))
    return figure(
        traces,
        PLAN_AXIS | {"title": "x, m"},
        PLAN_AXIS | {"title": "y, m", "scaleanchor": "x"},
        height=700 if len(barriers) else 500,
        showlegend=True,
    )
