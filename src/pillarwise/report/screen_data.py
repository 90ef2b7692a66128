"""What register.js lists and plan.js draws, for the report and the app alike."""

import math
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pillarwise.assessment.register import REMOVED, Map, Register
from pillarwise.report.pages import RISK_COLOURS, RISK_FILLS
from pillarwise.report.tables import rounded
from pillarwise.wording import chance

Lines: TypeAlias = list[list[float]]
"""The rings or lines of one shape, each as x, y, x, y and so on."""

_LISTED = [
    "id",
    "risk",
    "p_failure",
    "fos",
    "state",
    "observed",
    "inspected",
    "domain",
    "panel",
    "mine",
    "width_to_height",
    "stress",
    "action",
    "flags",
    "reason",
]
_ON_PLAN = ["id", "risk", "fos", "stress", "panel_stress", "cascade_step", "observed"]
_DIGITS = {"fos": 2, "width_to_height": 2, "stress": 1, "panel_stress": 1, "cascade_step": 0}
_MOST_ASSETS = 5000  # the most exposed


def register_rows(register: Register) -> dict[str, list[Any]]:
    """Every row of the input, by column. Only those that are rated have a `rank`."""
    rows = register.every_row()
    rows["flags"] = rows["flags"].map(" ".join, na_action="ignore")
    ranks = [
        *[None] * len(register.not_assessed),
        *range(1, len(register.pillars) + 1),
        *[None] * len(register.removed),
    ]
    return {"rank": ranks} | {name: _compact(rows[name]) for name in _LISTED if name in rows}


def plan_data(register: Register) -> dict[str, Any] | None:
    """The pillars by column, in the map's order and in metres, with all that is drawn round them."""
    if (drawn := register.map) is None:
        return None
    import shapely

    rows = register.on_plan()
    sizes = np.sqrt(shapely.area(drawn.outlines))
    tolerance = float(np.median(sizes)) / 100
    zones = drawn.zones[::-1]
    outlines = lines_of(_on_plan(drawn, [zone.shape for zone in zones]), tolerance)
    centres = shapely.get_coordinates(shapely.point_on_surface(drawn.outlines))
    return {
        **{name: _compact(rows[name]) for name in _ON_PLAN},
        "worst_first": worst_first(register),
        "fills": RISK_FILLS,
        "size": sizes.round(2).tolist(),
        "outlines": lines_of(drawn.outlines, tolerance),
        "boundaries": lines_of(drawn.boundaries, tolerance),
        "zones": [
            {"name": f"{zone.risk} hazard", "colour": RISK_COLOURS[zone.risk], "outline": outline}
            for zone, outline in zip(zones, outlines, strict=True)
        ],
        "assets": _assets(register, drawn, tolerance),
        "mines": drawn.names,
        "mine": drawn.plans,
        "centres": centres.round(2).T.tolist(),
    }


def worst_first(register: Register) -> list[int]:
    """The positions of the map's outlines, in the order in which their names claim room."""
    assert register.map is not None
    pillars = register.pillars
    urgent = pillars["risk"].isin(["critical", "high"])
    ids = [*pillars["id"][urgent], *register.not_assessed["id"], *pillars["id"][~urgent]]
    places = pd.Index(dict.fromkeys(ids)).get_indexer(pd.Index(register.map.ids))
    is_removed = (register.on_plan()["risk"] == REMOVED).to_numpy()
    return list(np.lexsort((places, is_removed)).tolist())


def lines_of(shapes: Any, tolerance: float) -> list[Lines]:
    """To a centimetre. A polygon gives its rings, and a point a line of one point."""
    import shapely

    from pillarwise.assessment.polylines import polylines

    found: list[Lines] = [[] for _ in shapes]
    for line in polylines(shapely.simplify(shapes, tolerance)):
        found[line.owner].append(line.points.round(2).ravel().tolist())
    return found


def asset_caption(name: str, p_affected: float) -> str:
    return f"{name}: chance {'not known' if math.isnan(p_affected) else chance(p_affected)}"


def _on_plan(drawn: Map, level_shapes: Any) -> Any:
    if not len(level_shapes):
        return []
    return drawn.frame.grid_to_plan(drawn.frame.level_to_grid(level_shapes))


def _assets(register: Register, drawn: Map, tolerance: float) -> list[dict[str, Any]]:
    if drawn.assets is None:
        return []
    rows = register.tables["assets"].query("fault.isna()").head(_MOST_ASSETS)
    shapes = lines_of(_on_plan(drawn, drawn.assets.shapes_of(rows["id"])), tolerance)
    return [
        {
            "id": name,
            "caption": asset_caption(name, p),
            "lines": lines,
        }
        for name, p, lines in zip(rows["id"], rows["p_affected"], shapes, strict=True)
        if lines
    ]


def _compact(column: pd.Series) -> list[Any]:
    if column.name in _DIGITS:
        return rounded(column.astype(float), _DIGITS[str(column.name)])
    if column.name == "p_failure":
        return [None if math.isnan(value) else float(f"{value:.9g}") for value in column.tolist()]
    return column.astype(object).fillna("").tolist()
