"""A round of inspections: which pillars to see first, and where not to go."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.evaluation import rooms_of
from pillarwise.assessment.register import NOT_ASSESSED, REMOVED, Register
from pillarwise.rock.arrays import Flags, filled
from pillarwise.rock.quantities import DAMAGED

KEEP_OUT = "KEEP OUT"
FAR_SIDE = "far side only"
CAUTION = "caution"
UNRATED = "ask first"
ACCESS = {
    KEEP_OUT: "Stay out of the rooms round it. Look only from safe ground.",
    FAR_SIDE: "It borders closed rooms. Come only from its other sides.",
    CAUTION: "It or its roof is at high risk, or damage was noted. Go only as the engineer directs.",
    UNRATED: "It could not be rated, so it is not known to be safe.",
}
_STANDING_ROOM = 1.0  # m from a wall


@dataclass(frozen=True)
class Round:
    """`pillars` are in the order of their due dates. `closed` has the ground to keep out of, by mine."""

    pillars: pd.DataFrame
    closed: list[Any]


def round_of(register: Register) -> Round:
    """A pillar with no dated inspection is due now. Among equals, the worst comes first."""
    rows = register.every_row().reindex(
        columns=["id", "risk", "due", "inspected", "observed", "width", "flags"]
    )
    pillars = register.evaluation.mine.pillars
    on_record = pd.DataFrame(
        {"inspected": pillars.words["inspected"], "width": pillars.layout.width}
    )
    on_record = on_record.replace("", np.nan).groupby(pillars.ids).first().reindex(rows["id"])
    rows = rows.fillna(on_record.set_axis(rows.index))  # for those that are not rated
    dangerous = (rows["risk"] == "critical") | (
        (rows["risk"] == NOT_ASSESSED) & rows["observed"].isin(DAMAGED)
    )
    closed, shut_in, bordering = _closed_ground(
        register, rows["id"][dangerous | (rows["risk"] == REMOVED)]
    )
    rules = {
        KEEP_OUT: dangerous | rows["id"].isin(shut_in),
        FAR_SIDE: rows["id"].isin(bordering),
        CAUTION: (rows["risk"] == "high") | _flagged(rows, "damage_noted"),
        UNRATED: rows["risk"] == NOT_ASSESSED,
    }
    access = np.select(list(rules.values()), list(rules), "")
    access = np.where((access == FAR_SIDE) & rules[CAUTION], f"{FAR_SIDE}; {CAUTION}", access)
    is_old = rows["due"].isna() & _flagged(rows, "inspection_old")
    now = (rows["inspected"].isna() | is_old) & (rows["observed"] != "failed")
    due = rows["due"].astype(object).mask(now, register.site.date.isoformat())
    table = rows.assign(access=access, due=due)[rows["risk"] != REMOVED]
    table = table.sort_values("due", kind="stable", na_position="last", ignore_index=True)
    table.insert(0, "line", np.arange(1, len(table) + 1))
    return Round(
        table[["line", "id", "access", "risk", "due", "inspected", "observed", "width"]], closed
    )


def _flagged(rows: pd.DataFrame, flag: str) -> Flags:
    return np.array([isinstance(flags, tuple) and flag in flags for flags in rows["flags"]])


def _closed_ground(register: Register, names: pd.Series) -> tuple[list[Any], list[str], list[str]]:
    """The rooms round some pillars, and round any that have vanished from the input; the ids of those that
    they shut in, and of those that they border."""
    if (drawn := register.map) is None:
        return [], [], []
    import shapely

    mine = register.evaluation.mine
    ratings = register.evaluation.ratings
    rows = np.concatenate([placement.rows for placement in mine.placements])
    rooms = np.fmax(rooms_of(mine, ratings.pillars), ratings.loads.opening)[rows]
    rooms = filled(rooms, np.sqrt(shapely.area(drawn.outlines)))
    ids = np.array(drawn.ids, dtype=object)
    mines = np.array(drawn.plans)
    chosen: Flags = pd.Index(ids).isin(names)
    former = [
        shapely.Point(place.x, place.y).buffer(
            place.width / 2 + np.median(rooms), cap_style="square"
        )
        for place in mine.account.vanished
    ]
    closed = []
    shut_in = []
    bordering = []
    for k, boundary in enumerate(drawn.boundaries):
        own, others = chosen & (mines == k), ~chosen & (mines == k)
        reach = shapely.buffer(drawn.outlines[own], rooms[own], join_style="mitre", mitre_limit=1.5)
        ground = shapely.intersection(shapely.union_all([*reach, *former]), boundary)
        shapely.prepare(ground)
        near = others & shapely.dwithin(ground, drawn.outlines, _STANDING_ROOM)
        beside = shapely.difference(
            shapely.buffer(drawn.outlines[near], _STANDING_ROOM), drawn.outlines[near]
        )
        open_ground = shapely.difference(shapely.intersection(beside, boundary), ground)
        no_way = shapely.area(open_ground) < 0.15 * shapely.area(beside)
        closed.append(ground)
        shut_in += ids[near][no_way].tolist()
        bordering += ids[near].tolist()
    return closed, shut_in, bordering
