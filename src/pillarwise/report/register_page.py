"""The report of an assessment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.register import Register
from pillarwise.report.document import Section
from pillarwise.report.findings import BACKGROUND, CONSEQUENCES, further_sections
from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure, plain, render
from pillarwise.report.paper import drawn_plans, first_actions, plan_keys, printed_register
from pillarwise.report.screen_data import plan_data, register_rows
from pillarwise.rock.formulas import METHODS, SLENDER, lunder_pakalnis

_MOST_POINTS = 2500  # for each risk; more would slow the page and show nothing new
_SYMBOLS = {"critical": "x", "high": "triangle-up", "moderate": "square", "low": "circle"}


def register_page(register: Register, worst: Sequence[Section] = ()) -> str:
    return render(
        "register.html",
        register=register,
        graph=stability_graph(register.pillars),
        thinned=max(register.counts.values()) > _MOST_POINTS,
        rows=register_rows(register),
        plan=plan_data(register),
        drawn=drawn_plans(register),
        keys=plan_keys(register),
        actions=first_actions(register),
        printed=printed_register(register),
        consequences=list(further_sections(register, 25, names=CONSEQUENCES)),
        background=list(further_sections(register, 25, names=BACKGROUND)),
        worst=worst,
        methods={n: m for n, m in METHODS.items() if n != "site" or register.site.site_formulas},
        rating={"esterhuizen", *register.evaluation.ratings.strengths.views},
    )


def stability_graph(pillars: pd.DataFrame) -> Figure:
    """Stress over UCS against w/h, under Lunder and Pakalnis's curves of equal FoS."""
    widest = max([3.0, *(1.05 * pillars["width_to_height"].nlargest(1))])
    ratio = np.geomspace(0.1, widest, 120)
    strength = lunder_pakalnis(ratio, np.ones(1), np.ones(1))
    traces: list[dict[str, Any]] = [
        {
            "x": ratio,
            "y": strength / fos,
            "mode": "lines",
            "name": f"FoS {fos}",
            "hoverinfo": "name",
            "line": {"color": INK, "width": 1.3, "dash": dash},
        }
        for fos, dash in [(1.0, "solid"), (1.4, "dash"), (1.8, "dot")]
    ]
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
    slender = {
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
    return figure(
        traces,
        {"title": "Width / height", "range": [0, widest]},
        {"title": "Pillar stress / UCS", "rangemode": "tozero"},
        shapes=[slender],
        height=480,
    )
