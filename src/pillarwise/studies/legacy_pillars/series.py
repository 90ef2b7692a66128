"""The paper's simulations (sections 4.1 and 4.2.3), beside its printed values. Nothing is fitted to them."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from pillarwise.files.examples import EXAMPLES
from pillarwise.files.settings.documents import read_case
from pillarwise.report import sections
from pillarwise.report.document import Section
from pillarwise.report.pages import INK, RISK_COLOURS, Figure, figure
from pillarwise.simulation.case import Case
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import Solution, solve_with_strength
from pillarwise.studies.legacy_pillars.finite_section import finite_section

SETTING = {
    "shape": "rib",
    "height": 10.0,
    "room_width": 20.0,
    "width_to_height": 2.0,
    "depth": 500.0,
}

# What is held, what varies, and the paper's yielded elements [%] at each value.
_SERIES: list[tuple[dict[str, float], str, dict[float, float | None]]] = [
    ({"gsi": 25}, "ucs", {50: 91, 100: 41.5, 150: 27.5, 200: 18.5}),
    ({"gsi": 55, "ucs": 100}, "width_to_height", {0.5: 72, 1: 65, 2: 34, 3: 14.3}),
    ({"gsi": 55, "ucs": 150}, "depth", {500: 17.5, 600: 34.3, 700: 56.5, 800: 69.5}),
    ({"ucs": 50}, "gsi", {25: 91, 55: 54, 85: 24}),
    ({"ucs": 100}, "gsi", {25: 41.5, 55: 34, 85: 14.5}),
    ({"ucs": 150, "depth": 700}, "gsi", {25: 84.3, 55: 56.5, 85: 14.0}),
    ({"gsi": 55, "ucs": 150}, "room_width", dict.fromkeys([10, 20, 30, 40])),
]

_BASIS = (
    "The paper gives no pillar size, mi, modulus, softening law, dilation, density or horizontal stress. "
    "Its element counts suggest a section, so these are ribs 10 m high with 20 m rooms, in pillarwise's "
    "default rock. Its 'Pf' is the yielded share of the pillar, not a probability. A collapse counts as "
    "100 %. Its two validation cases (peaks of 67.7 and 47.6 MPa) come without inputs and cannot be rerun."
)
_CAUSES = (
    "The printed values contradict each other. Where strength is proportional to UCS, yield depends on "
    "depth / UCS, yet at GSI 55 the paper has 54 % at 500 / 50 and more, 56.5 %, at 700 / 150, under half "
    "the load. One case is 41.5 % in section 4.1.2 and 44 % in 4.1.3. We differ most at GSI 25, where "
    "Hoek-Brown leaves the rock mass about 1 % of its UCS unconfined and most of our pillars collapse. The "
    "paper prints no span series; its conclusion that a wider span is worse is the direction used here."
)


@cache
def _solved(keys: tuple[tuple[str, Any], ...]) -> Solution:
    return solve_with_strength(make_case(dict(keys)))


def solved(keys: dict[str, Any]) -> Solution:
    return _solved(tuple(sorted(keys.items())))


def _row(solution: Solution, printed: float | None) -> dict[str, Any]:
    share = solution.yielded_fraction
    return {
        "paper_%": printed,
        "ours_%": None if share is None else round(100 * share, 1),
        "status": solution.status,
        "fos": solution.fos,
        "core_yielded": solution.core_yielded,
    }


def _sections(name: str, solution: Solution) -> dict[str, Figure]:
    if solution.fields is None:
        return {}
    return {
        f"{name}: plastic zone ({solution.status})": sections.plastic_zone(solution.fields),
        f"{name}: strength / stress": sections.strength_ratio(solution.fields),
    }


def parameter_series() -> list[Section]:
    rows = []
    trends = []
    curves = {}
    cuts = dict[str, Figure]()
    for held, varied, printed in _SERIES:
        name = f"{varied} at " + ", ".join(f"{key} {value}" for key, value in held.items())
        solutions = {value: solved(SETTING | held | {varied: value}) for value in printed}
        table = pd.DataFrame(
            {"series": name, "value": value, "case": solution.case} | _row(solution, printed[value])
            for value, solution in solutions.items()
        ).astype({"paper_%": float, "ours_%": float})
        direction = 1 if varied in ("depth", "room_width") else -1
        steps = direction * np.diff(table["ours_%"])
        follows = bool((steps >= 0).all() and steps.sum() > 0)
        trends.append(
            {"series": name, "paper": "rises" if direction > 0 else "falls", "ours_agrees": follows}
        )
        rows.append(table)
        curves[f"Varying {name}"] = _trend(table, varied)
        for value, solution in solutions.items():
            if printed[value] is not None:
                cuts |= _sections(_label(solution.case), solution)
    points = pd.concat(rows, ignore_index=True)
    distinct = points.dropna(subset="paper_%").drop_duplicates("case")
    correlation = spearmanr(distinct["paper_%"], distinct["ours_%"]).statistic
    by_fos = spearmanr(distinct["paper_%"], -distinct["fos"]).statistic
    error = (distinct["ours_%"] - distinct["paper_%"]).abs().mean()
    agreement = pd.DataFrame(
        [
            {
                "cases": len(distinct),
                "rank_correlation": correlation,
                "rank_correlation_by_fos": by_fos,
                "mean_difference_points": error,
            }
        ]
    )
    tables = {
        "series": points.drop(columns="case"),
        "trends": pd.DataFrame(trends),
        "agreement": agreement,
    }
    return [
        Section("Parameter series", [_BASIS, _CAUSES], tables, curves),
        Section("Sections of the series", figures=cuts),
    ]


def _label(case: Case) -> str:
    rock = case.rock
    geometry = case.geometry
    shape = geometry.width / geometry.height
    return f"GSI {rock.gsi:g}, UCS {rock.ucs:g}, w/h {shape:g}, {case.stages.stress:.0f} MPa"


def _trend(table: pd.DataFrame, varied: str) -> Figure:
    traces = [
        {
            "x": table["value"].tolist(),
            "y": table[f"{who}_%"].to_numpy(),
            "name": who,
            "mode": "lines+markers",
            "line": {"color": colour, "dash": dash},
        }
        for who, colour, dash in [("paper", INK, "dash"), ("ours", RISK_COLOURS["low"], "solid")]
    ]
    return figure(traces, varied, {"title": "Yielded, %", "range": [0, 105]}, height=300)


def fankou() -> Section:
    keys = read_case(EXAMPLES / "cases/fankou.toml")
    shapes = {shape: solved(keys | {"shape": shape}) for shape in ("rib", "square")}
    table = pd.DataFrame(
        {"shape": shape, "stress_MPa": solution.case.stages.stress, **_row(solution, 20.0)}
        for shape, solution in shapes.items()
    )
    text = "The paper does not give this pillar's length. Only a rib comes near its 20 %."
    return Section(
        "The Fankou pillar", [text], {"fankou": table}, _sections("As a rib", shapes["rib"])
    )


def cell_against_section() -> Section:
    cell = solved(SETTING | {"gsi": 55, "ucs": 100})
    stress, fields = finite_section(cell.case)
    table = pd.DataFrame(
        {
            "model": ["repeating cell", "160 x 80 m section", "paper"],
            "pillar_stress_MPa": [cell.case.stages.stress, stress, None],
            "yielded_%": [_row(cell, None)["ours_%"], 100 * fields.yielded_fraction, 34.0],
        }
    )
    text = (
        "At GSI 55, UCS 100, w/h 2 and 500 m. In the paper's finite section the abutments take some of the "
        "load, though the paper says that it uses the tributary load. The repeating cell carries all of it, "
        "which is the safer reading."
    )
    return Section("Repeating cell and finite section", [text], {"finite_section": table})
