"""A round of inspections: which pillars to see first, and where not to go."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.evaluation import rooms_of
from pillarwise.assessment.register import NOT_ASSESSED, REMOVED, Register
from pillarwise.rock.arrays import Flags, Words, filled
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
_LEAST_OPEN = 0.15  # of the ground beside a pillar's walls: with less, it is shut in


@dataclass(frozen=True)
class Round:
    """`pillars` are in the order of their due dates. `closed` has the ground to keep out of, by mine."""

    pillars: pd.DataFrame
    closed: list[Any]


@dataclass(frozen=True)
class _Closure:
    """The closed `ground` of each mine, and the ids of the pillars that it has `shut_in` or borders."""

    ground: list[Any]
    shut_in: list[str]
    bordering: list[str]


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
    closure = _closure_round(register, rows["id"][dangerous | (rows["risk"] == REMOVED)])
    access = _access(rows, dangerous, closure)
    is_old = rows["due"].isna() & _flagged(rows, "inspection_old")
    now = (rows["inspected"].isna() | is_old) & (rows["observed"] != "failed")
    due = rows["due"].astype(object).mask(now, register.site.date.isoformat())
    table = rows.assign(access=access, due=due)[rows["risk"] != REMOVED]
    table = table.sort_values("due", kind="stable", na_position="last", ignore_index=True)
    table.insert(0, "line", np.arange(1, len(table) + 1))
    columns = ["line", "id", "access", "risk", "due", "inspected", "observed", "width"]
    return Round(table[columns], closure.ground)


def _access(rows: pd.DataFrame, dangerous: pd.Series, closure: _Closure) -> Words:
    """Each pillar's keys of ACCESS, if any. A way in from the far side makes no pillar itself safe."""
    cautious = (rows["risk"] == "high") | _flagged(rows, "damage_noted")
    own = np.select([cautious, rows["risk"] == NOT_ASSESSED], [CAUTION, UNRATED], "").astype(object)
    from_far_side = np.where(own == "", FAR_SIDE, f"{FAR_SIDE}; " + own)
    access = np.where(rows["id"].isin(closure.bordering), from_far_side, own)
    return np.where(dangerous | rows["id"].isin(closure.shut_in), KEEP_OUT, access)


def _flagged(rows: pd.DataFrame, flag: str) -> Flags:
    return np.array([isinstance(flags, tuple) and flag in flags for flags in rows["flags"]])


def _closure_round(register: Register, names: pd.Series) -> _Closure:
    """Close the rooms round these pillars, and round any that have vanished from the input."""
    if (drawn := register.map) is None:
        return _Closure(ground=[], shut_in=[], bordering=[])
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
        no_way = shapely.area(open_ground) < _LEAST_OPEN * shapely.area(beside)
        closed.append(ground)
        shut_in += ids[near][no_way].tolist()
        bordering += ids[near].tolist()
    return _Closure(closed, shut_in, bordering)
