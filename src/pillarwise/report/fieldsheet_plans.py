"""The plans of a field sheet: each pillar with its line in the list, and the ground that is closed."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from pillarwise.assessment.register import Register
from pillarwise.decisions.rounds import Round
from pillarwise.report.drawn_plan import (
    FONT,
    LETTER,
    WIDTH,
    DrawnPlan,
    Layer,
    Named,
    Window,
    drawn_plan,
)
from pillarwise.report.pages import RISK_FILLS
from pillarwise.report.paper import FILLS

_FIRST_HEIGHT = 600  # pixels
_PART_HEIGHT = 860
_MOST_PARTS = 400


def numbered_plans(register: Register, visit: Round) -> Iterator[DrawnPlan]:
    """Each mine whole; and if its pillars are too small to number, in parts as well."""
    plans = _Plans(register, visit)
    for mine in range(len(plans.drawn.boundaries)):
        yield from plans.of_mine(mine)


class _Plans:
    """`risks`, `mines` and `labels` are by outline. A pillar that is not in the list has no label."""

    def __init__(self, register: Register, visit: Round) -> None:
        assert register.map is not None
        self.drawn = register.map
        self.closed = visit.closed
        self.risks = register.on_plan()["risk"].to_numpy()
        self.mines = np.array(self.drawn.plans)
        lines = dict(zip(visit.pillars["id"], visit.pillars["line"], strict=True))
        self.labels = [f"{id_}\n({lines[id_]})" if id_ in lines else "" for id_ in self.drawn.ids]
        self.tree = shapely.STRtree(self.drawn.outlines)

    def of_mine(self, mine: int) -> Iterator[DrawnPlan]:
        names = self.drawn.names
        title = f"Plan of {names[mine]}" if len(names) > 1 else "Plan"
        bounds = self.drawn.boundaries[mine].bounds
        listed = [i for i in np.flatnonzero(self.mines == mine).tolist() if self.labels[i]]
        whole = self._plan(mine, title, bounds, height=_FIRST_HEIGHT)
        if len(whole.names) == 2 * len(listed):  # each label has two lines
            yield whole
            return
        boxes = self._parts(mine, listed)
        if len(boxes) == 1:
            yield self._plan(mine, title, boxes[0].bounds, height=_PART_HEIGHT)
            return
        parts = [Named(box, f"Part {k}", "#ffffff") for k, box in enumerate(boxes, 1)]
        yield self._plan(mine, title, bounds, height=_FIRST_HEIGHT, parts=parts)
        for k, box in enumerate(boxes, 1):
            yield self._plan(mine, f"{title}, part {k}", box.bounds, height=_PART_HEIGHT)

    def _parts(self, mine: int, listed: Sequence[int]) -> list[Any]:
        """Boxes of a page each, at a scale at which a long label fits a small pillar."""
        small_pillar = np.quantile(np.sqrt(shapely.area(self.drawn.outlines[listed])), 0.1)
        letters = np.quantile([max(map(len, self.labels[i].split("\n"))) for i in listed], 0.9)
        long_label = max(LETTER * letters, 2.5 * FONT)
        width = float(WIDTH * 1.6 * small_pillar / long_label)
        boxes = _boxes(self.drawn.boundaries[mine].bounds, width, width * _PART_HEIGHT / WIDTH)
        with_pillars = [box for box in boxes if (self.mines[self.tree.query(box)] == mine).any()]
        return with_pillars[:_MOST_PARTS]

    def _plan(
        self, mine: int, title: str, window: Window, height: int, parts: Sequence[Named] = ()
    ) -> DrawnPlan:
        """With any `parts`, it is the key to those, and names them in place of the pillars."""
        west, _, east, _ = window
        near = self.tree.query(shapely.buffer(shapely.box(*window), (east - west) / 20))
        rows = np.sort(near[self.mines[near] == mine])
        outlines = self.drawn.outlines
        layers = [
            Layer([self.drawn.boundaries[mine]], "#fff"),
            Layer([self.closed[mine]], "url(#hatch)", RISK_FILLS["critical"]),
            *(Layer(outlines[rows[self.risks[rows] == risk]], FILLS[risk]) for risk in FILLS),
            Layer([part.shape for part in parts], "none", "#0a58ca"),
        ]
        named = parts or [
            Named(outlines[i], self.labels[i], FILLS[self.risks[i]])
            for i in rows.tolist()
            if self.labels[i]
        ]
        return drawn_plan(title, layers, named, window=window, most_height=height)


def _boxes(bounds: Window, width: float, height: float) -> list[Any]:
    """Equal boxes of at most this size that cover the bounds, in reading order."""
    west, south, east, north = bounds
    across = np.linspace(west, east, math.ceil((east - west) / width) + 1)
    down = np.linspace(north, south, math.ceil((north - south) / height) + 1)
    return list(shapely.box(across[:-1], down[1:, None], across[1:], down[:-1, None]).ravel())
