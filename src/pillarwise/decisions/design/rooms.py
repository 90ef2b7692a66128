"""The widest rooms: that the roof allows, that a given pillar allows, and that give most extraction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.limits import Limit
from pillarwise.decisions.design.search import centimetres, edge
from pillarwise.decisions.design.widths import least_width
from pillarwise.progress import listener
from pillarwise.rock.quantities import COLUMNS

_NARROWEST = centimetres(COLUMNS["room_width"].low)
_SCANNED = 8  # rooms, in each of two passes
_WORTH_IT = 0.001  # of extraction: less is only the rounding of a width


@dataclass(frozen=True)
class Room:
    """The `limit` forbids a wider one. The `width` is None if it forbids every one."""

    width: float | None
    limit: Limit


def roof_missed(brief: Brief, room_width: float, cover: bool = False) -> Limit | None:
    """What no width of pillar can mend: the roof check or, with `cover`, safety rule 5 in its place."""
    quick = brief.without_solves(estimates=True)
    mine = quick.pillars([brief.widest], room_width=room_width)
    for year in brief.years:
        ratings = quick.evaluated(mine, year).ratings
        if quick.missed(ratings)["roof"][0]:
            return Limit("roof", year)
        too_wide = ratings.pillars.layout.room_width.round(9) > ratings.pillars.cover
        if cover and (too_wide & ratings.checks.roof.skipped)[0]:
            return Limit("cover", year)
    return None


def widest_span(brief: Brief, max_span: float | None) -> Room:
    """The widest room that the roof and `max_span` allow, whatever the pillars."""
    top = centimetres(max_span or COLUMNS["room_width"].high)
    room = Room(top / 100, Limit("max_span" if max_span else "range"))
    return _narrowed(room, lambda width: roof_missed(brief, width, cover=True))


def widest_room(brief: Brief, width: float, span: Room) -> Room:
    """The widest room between pillars of this `width` [m], up to the `span`."""
    return _narrowed(span, lambda room_width: brief.trial(width, room_width))


def richest_room(brief: Brief, widest: float, limit: Limit) -> tuple[float, Limit]:
    """The room [m] whose least pillar leaves most extraction, up to the `widest`; and what settles it.

    As a rule it is the widest, since a wider pillar is a stronger one. A fixed length, a weak floor or
    the limit of a formula can undo that, so narrower rooms are scanned, by the surrogates.
    """
    quick = brief.without_solves(estimates=True)
    found: dict[int, float] = {}
    top = centimetres(widest)
    low, high = _NARROWEST, top
    for _ in range(2):
        rooms = {round(each) for each in np.linspace(low, high, _SCANNED + 1)[1:]} - found.keys()
        for room in listener().track(sorted(rooms), len(rooms), "Rooms"):
            found[room] = _extraction(quick, room / 100)
        best = max(found, key=found.__getitem__)
        step = (high - low) // _SCANNED
        if found[best] <= found[top] + _WORTH_IT:
            return widest, limit
        low, high = max(best - step, _NARROWEST), min(best + step, top)
    return best / 100, Limit("extraction")


def _extraction(brief: Brief, room_width: float) -> float:
    if (width := least_width(brief, room_width)) is None:
        return 0.0
    sizes = brief.pillars([width], room_width=room_width).pillars.layout
    return float(1 - 1 / sizes.concentration[0])


def _narrowed(room: Room, missed: Callable[[float], Limit | None]) -> Room:
    """The room, or else the widest under it for which nothing is `missed`."""
    if room.width is None or missed(room.width) is None:
        return room
    width = edge(lambda each: not missed(each / 100), _NARROWEST - 1, centimetres(room.width))
    limit = missed((width + 1) / 100) or room.limit
    return Room(width / 100 if width >= _NARROWEST else None, limit)
