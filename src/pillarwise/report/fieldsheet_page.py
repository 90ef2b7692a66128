"""The field sheet on paper: numbered plans with the closed ground, and a list to fill in."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pillarwise.assessment.register import Map, Register, records
from pillarwise.decisions.rounds import ACCESS, KEEP_OUT, Round
from pillarwise.report.pages import RISK_FILLS, render
from pillarwise.report.paper import FILLS, plan_keys

if TYPE_CHECKING:
    from pillarwise.report.drawn_plan import DrawnPlan, Window

_FIRST_HEIGHT, _PART_HEIGHT = 600, 860  # pixels
_MOST_PARTS = 400
_HATCH = "repeating-linear-gradient(135deg, #b2182b 0 1.5px, #fff 0 4px)"


def fieldsheet_page(register: Register, visit: Round) -> str:
    used = " ".join(set(visit.pillars["access"]))
    return render(
        "fieldsheet.html",
        register=register,
        rows=records(visit.pillars),
        plans=[] if register.map is None else list(_plans(register, register.map, visit)),
        keys={"keep out": _HATCH} | plan_keys(register),
        access={name: text for name, text in ACCESS.items() if name in used},
        keep_out=KEEP_OUT,
        closed=sorted(visit.pillars["id"][visit.pillars["access"] == KEEP_OUT]),
    )


def _plans(register: Register, drawn: Map, visit: Round) -> "Iterator[DrawnPlan]":
    """Each mine whole; and if its pillars are too small to number, in parts as well."""
    import shapely

    from pillarwise.report.drawn_plan import FONT, LETTER, WIDTH, Layer, Named, drawn_plan

    risks, mines = register.on_plan()["risk"].to_numpy(), np.array(drawn.plans)
    lines = dict(zip(visit.pillars["id"], visit.pillars["line"], strict=True))
    texts = [f"{name}\n({lines[name]})" if name in lines else "" for name in drawn.ids]
    tree = shapely.STRtree(drawn.outlines)
    red = RISK_FILLS["critical"]
    for mine, boundary in enumerate(drawn.boundaries):
        own = np.flatnonzero((mines == mine) & (np.array(texts) != ""))

        def plan(
            title: str, window: "Window", height: int, parts: Any = (), mine: int = mine
        ) -> "DrawnPlan":
            rows = tree.query(shapely.buffer(shapely.box(*window), (window[2] - window[0]) / 20))
            rows = np.sort(rows[mines[rows] == mine])
            layers = [
                Layer([drawn.boundaries[mine]], "#fff"),
                Layer([visit.closed[mine]], "url(#hatch)", red),
                *(
                    Layer(drawn.outlines[rows[risks[rows] == risk]], fill)
                    for risk, fill in FILLS.items()
                ),
                Layer([part.shape for part in parts], "none", "#0a58ca"),
            ]
            named = parts or [
                Named(drawn.outlines[i], texts[i], FILLS[risks[i]])
                for i in rows.tolist()
                if texts[i]
            ]
            return drawn_plan(title, layers, named, window, height)

        title = f"Plan of {drawn.names[mine]}" if len(drawn.names) > 1 else "Plan"
        whole = plan(title, boundary.bounds, _FIRST_HEIGHT)
        if len(whole.names) == 2 * len(own):
            yield whole
            continue
        size = float(np.quantile(np.sqrt(shapely.area(drawn.outlines[own])), 0.1))
        longest = np.quantile([max(map(len, texts[i].split("\n"))) for i in own], 0.9)
        across = WIDTH * 1.6 * size / max(LETTER * longest, 2.5 * FONT)
        windows = _parts(boundary.bounds, across, across * _PART_HEIGHT / WIDTH)
        boxes = [box for box in windows if (mines[tree.query(box)] == mine).any()][:_MOST_PARTS]
        if len(boxes) > 1:
            parts = [Named(box, f"Part {k}", "#ffffff") for k, box in enumerate(boxes, 1)]
            yield plan(title, boundary.bounds, _FIRST_HEIGHT, parts)
        for k, box in enumerate(boxes, 1):
            yield plan(f"{title}, part {k}" if len(boxes) > 1 else title, box.bounds, _PART_HEIGHT)


def _parts(bounds: "Window", width: float, height: float) -> list[Any]:
    """Equal boxes of at most this size that cover the bounds, in reading order."""
    import shapely

    west, south, east, north = bounds
    across = np.linspace(west, east, math.ceil((east - west) / width) + 1)
    down = np.linspace(north, south, math.ceil((north - south) / height) + 1)
    return list(shapely.box(across[:-1], down[1:, None], across[1:], down[:-1, None]).ravel())
