"""What every page shares: the templates, and figures that work offline."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from markupsafe import Markup

from pillarwise.report.tables import cells, text_columns
from pillarwise.version import VERSION

if TYPE_CHECKING:
    from jinja2 import Environment

Figure: TypeAlias = dict[str, Any]
"""A Plotly figure as plain data."""

RISK_COLOURS = {"critical": "#b2182b", "high": "#e67e22", "moderate": "#d4b106", "low": "#2c7fb8"}
RISK_FILLS = {"critical": "#b2182b", "high": "#f0993c", "moderate": "#ffe08a", "low": "#e3eef8"}
"""For pillars on a plan. They darken as the risk rises, so that they also read in grey."""
ASSETS = Path(__file__).with_name("assets")
"""The styles, modules and map library that the report and the app share."""
INK = "#22303c"
SERIES = ["#2c7fb8", "#e67e22", "#22303c", "#17a2a2", "#41ab5d", "#8c6bb1", "#d4b106", "#8794a0"]
DASHES = ["solid", "dash", "dot", "dashdot", "longdash"]


def plain(text: str) -> str:
    """Users' text for a figure, where Plotly would take some of it for markup."""
    return escape(text, quote=False)


def line(name: str, x: Any, y: Any, index: int = 0, **more: Any) -> dict[str, Any]:
    """One of several curves, which differ in dash as well as in colour."""
    style = {"color": SERIES[index % len(SERIES)], "dash": DASHES[index % len(DASHES)]}
    return {"name": plain(name), "x": list(x), "y": list(y), "mode": "lines", "line": style, **more}


def figure(traces: list[dict[str, Any]], x: Any, y: Any, **layout: Any) -> Figure:
    """A figure in the house style. `x` and `y` are axis titles, or mappings with a `title`."""

    def axis(spec: Any) -> dict[str, Any]:
        spec = spec if isinstance(spec, Mapping) else {"title": spec}
        style = {"gridcolor": "#e4e8ec", "zeroline": False, "automargin": True}
        return {**style, **spec, "title": {"text": plain(spec["title"])}}

    style = {
        "font": {"family": "system-ui, sans-serif", "color": INK, "size": 13},
        "margin": {"l": 60, "r": 20, "t": 30, "b": 50},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "height": 440,
    }
    return {"data": traces, "layout": {**style, "xaxis": axis(x), "yaxis": axis(y), **layout}}


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from plotly.io.json import to_json_plotly

    environment = Environment(
        loader=PackageLoader("pillarwise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Plotly's encoder takes arrays, and escapes what could end a script element.
    environment.filters["json"] = lambda value: Markup(to_json_plotly(value))
    environment.globals |= {
        "version": VERSION,
        "cells": cells,
        "text_columns": text_columns,
        "asset": lambda name: Markup((ASSETS / name).read_text("utf-8")),
        "plotly": _plotly,
        "modules": _modules,
    }
    return environment


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def _modules() -> dict[str, dict[str, str]]:
    """An import map that holds the shared modules themselves, so that a page needs no other file."""
    imports = {
        f"shared/{path.name}": f"data:text/javascript;base64,{b64encode(path.read_bytes()).decode()}"
        for path in sorted(ASSETS.glob("*.js"))
    }
    return {"imports": imports}


def render(template: str, **context: Any) -> str:
    """One self-contained page."""
    return templates().get_template(template).render(**context)


def fragment(macro: str, *arguments: Any) -> str:
    """A part of a page, by its macro in parts.html. Users' text in it is escaped."""
    return str(getattr(templates().get_template("parts.html").module, macro)(*arguments))
