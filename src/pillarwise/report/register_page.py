"""The report of an assessment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.actions import ACTIONS
from pillarwise.assessment.register import REMOVED, Register
from pillarwise.report.document import Section
from pillarwise.report.findings import further_sections
from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure, plain, render
from pillarwise.report.tables import rounded
from pillarwise.rock.formulas import METHODS, SLENDER, lunder_pakalnis

_MOST_POINTS = 2500  # for each risk; more would slow the page and show nothing new
_SYMBOLS = {"critical": "x", "high": "triangle-up", "moderate": "square", "low": "circle"}
_SHOWN = ["id", "risk", "p_failure", "fos", "state", "observed", "width_to_height", "stress",
          "yielded_fraction", "action", "reason"]  # fmt: skip
_DIGITS = {"fos": 2, "width_to_height": 2, "yielded_fraction": 2, "stress": 1, "panel_stress": 1}
_ON_PLAN = ["id", "risk", "fos", "stress", "panel_stress", "cascade_step", "observed"]


def register_page(register: Register, worst: Sequence[Section] = ()) -> str:
    pillars = register.pillars
    return render(
        "register.html",
        register=register,
        graph=stability_graph(pillars),
        thinned=max(register.counts.values()) > _MOST_POINTS,
        columns=register_columns(register),
        plan=plan_data(register),
        further=list(further_sections(register, 25)),
        worst=worst,
        methods={n: m for n, m in METHODS.items() if n != "site" or register.site.site_formulas},
        rating={"esterhuizen", *register.evaluation.ratings.strengths.views},
        actions={name: text for name, text in ACTIONS.items() if (pillars["action"] == name).any()},
    )


def register_columns(register: Register) -> dict[str, list[Any]]:
    """What register.js lists."""
    return {name: _compact(register.pillars[name]) for name in _SHOWN}


def plan_data(register: Register) -> dict[str, Any] | None:
    """What plan.js draws. Each outline is its x and its y, with a gap after each ring."""
    if (drawn := register.map) is None:
        return None
    import shapely

    size = float(np.median(shapely.area(drawn.outlines))) ** 0.5
    zones = drawn.zones[::-1]
    above = (
        drawn.frame.grid_to_plan(drawn.frame.level_to_grid([zone.shape for zone in zones]))
        if zones
        else []
    )
    shapes = shapely.simplify([*drawn.outlines, *drawn.boundaries, *above], size / 100)
    parts, owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    outlines: list[list[list[float | None]]] = [[[], []] for _ in shapes]
    for owner, corners in zip(
        owners[part], np.split(points.round(2), np.flatnonzero(np.diff(ring)) + 1), strict=True
    ):
        for axis, values in zip(outlines[owner], corners.T.tolist(), strict=True):
            axis += [*values, None]
    rows, count = register.on_plan(), len(drawn.ids)
    return {
        **{name: _compact(rows[name]) for name in _ON_PLAN},
        "removed": (rows["risk"] == REMOVED).tolist(),
        "outlines": outlines[:count],
        "boundaries": outlines[count : len(shapes) - len(zones)],
        "zones": [
            {"name": f"{zone.risk} hazard", "colour": RISK_COLOURS[zone.risk], "outline": outline}
            for zone, outline in zip(zones, outlines[len(shapes) - len(zones) :], strict=True)
        ],
        "mines": drawn.names,
        "mine": drawn.plans,
        "centres": shapely.get_coordinates(shapely.centroid(drawn.outlines)).round(2).T.tolist(),
    }


def _compact(column: pd.Series) -> list[Any]:
    if column.name in _DIGITS:
        return rounded(column.astype(float), _DIGITS[str(column.name)])
    if pd.api.types.is_float_dtype(column):
        return [float(f"{value:.6g}") if value == value else None for value in column.tolist()]
    return column.fillna("").tolist()


def stability_graph(pillars: pd.DataFrame) -> Figure:
    """Stress over UCS against w/h, under Lunder and Pakalnis's curves of equal FoS."""
    widest = max([3.0, *(1.05 * pillars["width_to_height"].nlargest(1))])
    ratio = np.geomspace(0.1, widest, 120)
    strength = lunder_pakalnis(ratio, np.ones(1), np.ones(1))
    traces: list[dict[str, Any]] = [
        {"x": ratio, "y": strength / fos, "mode": "lines", "name": f"FoS {fos}", "hoverinfo": "name",
         "line": {"color": INK, "width": 1.3, "dash": dash}}
        for fos, dash in [(1.0, "solid"), (1.4, "dash"), (1.8, "dot")]
    ]  # fmt: skip
    for risk in reversed(RISK_COLOURS):
        group = pillars[pillars["risk"] == risk]
        group = group.iloc[:: max(1, -(-len(group) // _MOST_POINTS))]
        labels = zip(group["id"], group["fos"], strict=True)
        traces.append(
            {
                "x": group["width_to_height"].round(3).tolist(),
                "y": (group["stress"] / group["ucs"]).round(4).tolist(),
                "text": [f"{plain(name)}: FoS {fos:.2f}" for name, fos in labels],
                "hoverinfo": "text",
                "mode": "markers",
                "name": risk,
                "marker": {"color": RISK_COLOURS[risk], "symbol": _SYMBOLS[risk], "size": 8},
            }
        )
    slender = {"type": "rect", "x0": 0, "x1": SLENDER, "y0": 0, "y1": 1, "yref": "paper",
               "fillcolor": "#f3f0ea", "line": {"width": 0}, "layer": "below",
               "label": {"text": "slender", "textposition": "top center"}}  # fmt: skip
    return figure(
        traces,
        {"title": "Width / height", "range": [0, widest]},
        {"title": "Pillar stress / UCS", "rangemode": "tozero"},
        shapes=[slender],
        height=480,
    )
