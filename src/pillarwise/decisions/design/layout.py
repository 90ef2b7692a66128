"""A design as a plan: made-up panels side by side, with a barrier between each two."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.intake import Drawn, mine_of
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import Site
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.errors import InputError
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Plan
from pillarwise.rock.quantities import DESIGN_KEYS

PANELS = "ABC"
_LONG = (3, 6)  # times its width, at least and at most: a panel that has no length
_DEPTHS = 2  # its length within those limits, since the deeper it is, the further its ends arch
_MODEST = 5  # pillars each way, in a panel that has no width
_MOST_PILLARS = 10_000
_OF_THE_OUTLINE = ("width", "length", "shape")


@dataclass(frozen=True)
class Panel:
    """In metres, from wall to wall. The `length` is infinite if it is not known."""

    width: float
    length: float = math.inf


@dataclass(frozen=True)
class Layout:
    """`table` has a row of inputs for each outline of the `plan`. `panel` is each one, as it is drawn."""

    panel: Panel
    plan: Plan
    table: pd.DataFrame
    site: Site

    @cached_property
    def mine(self) -> Mine:
        """As `assess` would read it."""
        inventory = Inventory.of(
            len(self.table), {name: self.table[name] for name in self.table.columns}
        )
        drawn = Drawn(self.plan, Frame(), np.full(len(self.plan), np.nan))
        mine = mine_of(inventory, self.site, drawn)
        if causes := list(mine.account.faults.values()):
            raise InputError(f"the layout cannot be assessed: {causes[0]}")
        return mine

    @property
    def extraction(self) -> float:
        return float(1 - self.plan.areas.sum() / self.plan.boundary.area)


def as_drawn(brief: Brief, sizes: Sizes, panel: Panel | None) -> Panel:
    """The panel in whole pillars and rooms. It is rounded up, so its barriers hold for what was asked."""
    width = sizes.width
    room = sizes.room_width
    length = float(brief.pillars([width], room_width=room).pillars.layout.length[0])
    if panel is None:
        panel = Panel(*(_MODEST * (side + room) + room for side in (width, length)))
    elif panel.width < width + 2 * room:
        raise InputError(
            f"a panel {panel.width:g} m wide has no place for a pillar and its two rooms, which take "
            f"{width + 2 * room:.2f} m"
        )
    across = _rounded_up(panel.width, width, room)
    along = panel.length
    if math.isinf(along):
        along = float(np.clip(_DEPTHS * brief.given["depth"], *np.multiply(_LONG, across)))
    if math.isinf(length):
        return Panel(across, max(round(along, 6), width))
    return Panel(across, _rounded_up(along, length, room))


def laid_out(
    brief: Brief, sizes: Sizes, panel: Panel | None = None, barrier_width: float = 0.0
) -> Layout:
    """Three of the `panel`; or without one, a single modest panel.

    Widths run along x. Barriers and ribs run from wall to wall along y, so no room goes round them.
    """
    lone = brief.pillars([sizes.width], room_width=sizes.room_width)
    width = sizes.width
    length = float(lone.pillars.layout.length[0])
    room = sizes.room_width
    drawn = as_drawn(brief, sizes, panel)
    rib = math.isinf(length)
    across, along = drawn.width, drawn.length
    columns = _stretches(across, width, room)
    rows = [(0.0, along)] if rib else _stretches(along, length, room)
    names = PANELS if panel else PANELS[0]
    if len(names) * len(columns) * len(rows) > _MOST_PILLARS:
        raise InputError(
            f"three such panels have over {_MOST_PILLARS:,} pillars; give a smaller panel"
        )

    inputs = _inputs(brief, lone)
    # On a plan a rib has ends, and its room_width would put a room across each.
    of_ribs = {"room_width": np.nan, "extraction": room / (width + room)}
    of_pillars = {"kind": "room"} | inputs | (of_ribs if rib else {})
    boxes = []
    records = []
    for number, name in enumerate(names):
        west = number * (across + barrier_width)
        if number:
            boxes.append((west - barrier_width, 0.0, west, along))
            records.append(
                {"id": names[number - 1] + name, "panel": "", **inputs, "kind": "barrier"}
            )
        for i, (left, right) in enumerate(columns, 1):
            for j, (near, far) in enumerate(rows, 1):
                boxes.append((west + left, near, west + right, far))
                records.append({"id": f"{name}{i}-{j}", "panel": name, **of_pillars})
    boundary = shapely.box(0, 0, round(west + across, 6), along)
    plan = Plan(shapely.box(*np.round(boxes, 6).T), boundary)
    return Layout(drawn, plan, pd.DataFrame(records), brief.site)


def _rounded_up(span: float, side: float, room: float) -> float:
    """The least span [m], from this one, that holds a whole number of pillars between rooms."""
    count = max(math.ceil((span - room) / (side + room) - 1e-9), 1)
    return round(count * (side + room) + room, 6)


def _stretches(span: float, side: float, room: float) -> list[tuple[float, float]]:
    """Where each pillar starts and ends."""
    starts = [room + (side + room) * i for i in range(round((span - room) / (side + room)))]
    return [(start, start + side) for start in starts]


def _inputs(brief: Brief, lone: Mine) -> dict[str, Any]:
    """The designed pillar's inputs but for its outline, with the site's defaults where they apply."""
    wanted = {*brief.given, "room_width"} - {*_OF_THE_OUTLINE}
    pillars = lone.pillars
    columns = {**pillars.numbers, **pillars.words}
    return {
        name: columns[name].tolist()[0]
        for name in DESIGN_KEYS
        if name in wanted and pillars.given(name)[0]
    }
