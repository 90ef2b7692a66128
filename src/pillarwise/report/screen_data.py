"""What register.js lists and plan.js draws, for the report and the app alike."""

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
    *(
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
    ),
    *("width_to_height", "stress", "action", "flags", "reason"),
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
    if (drawn := register.map) is None:
        return None
    import shapely

    rows = register.on_plan()
    sizes = np.sqrt(shapely.area(drawn.outlines))
    tolerance = float(np.median(sizes)) / 100
    zones = drawn.zones[::-1]
    outlines = lines_of(_on_plan(drawn, [zone.shape for zone in zones]), tolerance)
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
        "centres": shapely.get_coordinates(shapely.point_on_surface(drawn.outlines))
        .round(2)
        .T.tolist(),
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

    found: list[Lines] = [[] for _ in shapes]
    if not found:
        return found
    parts, owners = shapely.get_parts(shapely.simplify(shapes, tolerance), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    is_open = shapely.get_dimensions(parts) < 2
    lines = np.concatenate([rings, parts[is_open]])
    points = shapely.get_coordinates(lines).round(2).ravel().tolist()
    ends = np.cumsum(2 * shapely.get_num_coordinates(lines)).tolist()
    for owner, start, end in zip([*owners[part], *owners[is_open]], [0, *ends], ends, strict=False):
        if end > start:
            found[owner].append(points[start:end])
    return found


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
            "caption": name if np.isnan(p) else f"{name}: chance {chance(p)}",
            "lines": lines,
        }
        for name, p, lines in zip(rows["id"], rows["p_affected"], shapes, strict=True)
        if lines
    ]


def _compact(column: pd.Series) -> list[Any]:
    if column.name in _DIGITS:
        return rounded(column.astype(float), _DIGITS[str(column.name)])
    if column.name == "p_failure":
        return [float(f"{value:.9g}") if value == value else None for value in column.tolist()]
    return column.astype(object).fillna("").tolist()
