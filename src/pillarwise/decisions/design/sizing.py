"""The width and the rooms of a design: whichever is not given is solved for."""

from dataclasses import dataclass, replace

from pillarwise.decisions.design import rooms
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.limits import Limit
from pillarwise.decisions.design.widths import least_width
from pillarwise.decisions.years import every_year
from pillarwise.errors import InputError
from pillarwise.rock.quantities import COLUMNS, ROOF
from pillarwise.wording import chance, listed, option


@dataclass(frozen=True)
class Sizes:
    """In metres. Each limit is what settles that size, and None if it was given."""

    width: float
    room_width: float
    width_limit: Limit | None
    room_limit: Limit | None

    @property
    def limit(self) -> Limit:
        """What settles the width; or the rooms, if the width was given."""
        limit = self.width_limit or self.room_limit
        assert limit is not None
        return limit


def sized(
    brief: Brief, width: float | None, room_width: float | None, max_span: float | None
) -> tuple[Brief, Sizes]:
    """The sizes that pass, and the brief that they were found for. Raises InputError if none will do.

    They are sought in the brief's own years, and confirmed in every year. If that fails, they are sought
    in every year, and the brief that is returned has them all.
    """
    sizes = _solved(brief, width, room_width, max_span)
    in_full = every_year(brief.site)
    thorough = replace(brief, years=in_full)
    if in_full == brief.years or not thorough.trial(sizes.width, sizes.room_width):
        return brief, sizes
    return thorough, _solved(thorough, width, room_width, max_span)


def _solved(
    brief: Brief, width: float | None, room_width: float | None, max_span: float | None
) -> Sizes:
    if room_width is not None:
        return _between(brief, room_width, None)
    if width is None and max_span is None and not _has_roof_check(brief):
        raise InputError(
            f"a design needs room_width, or width. To solve for both, something must bound the rooms: "
            f"give {option('max_span')}, or {listed(ROOF)} for a roof check"
        )
    room = rooms.widest_span(brief, max_span)
    if room.width is None:
        raise InputError(f"the target is impossible: no room passes {room.limit.in_words}")
    if width is None:
        widest = rooms.widest_room(brief, brief.widest, room)
        if widest.width is None:
            raise _impossible(brief, room.width)
        return _between(brief, *rooms.richest_room(brief, widest.width, widest.limit))
    room = rooms.widest_room(brief, width, room)
    if room.width is None:
        raise InputError(
            f"the target is impossible: however narrow its rooms, a pillar {width:g} m wide misses "
            f"{room.limit.in_words}{_way_out(room.limit)}"
        )
    return Sizes(width, room.width, None, room.limit)


def _has_roof_check(brief: Brief) -> bool:
    quick = brief.without_solves(estimates=True)
    mine = quick.pillars([brief.widest], room_width=1.0)
    return bool(quick.evaluated(mine).ratings.checks.roof.ran[0])


def _between(brief: Brief, room_width: float, room_limit: Limit | None) -> Sizes:
    """The sizes with the least pillar between rooms of this width."""
    if limit := rooms.roof_missed(brief, room_width):
        raise InputError(
            f"the target is impossible: rooms of {room_width:g} m fail {limit.in_words}, whatever the "
            f"width of the pillars. {_room_that_passes(brief, room_width)}"
        )
    if (width := least_width(brief, room_width)) is None:
        raise _impossible(brief, room_width)
    narrower = round(width - 0.01, 2)
    limit = brief.trial(narrower, room_width) if narrower >= COLUMNS["width"].low else None
    return Sizes(width, room_width, limit or Limit("range"), room_limit)


def _impossible(brief: Brief, room_width: float) -> InputError:
    mine = brief.pillars([brief.widest], room_width=room_width)
    limit = brief.first_missed(mine) or Limit("range")
    ratings = brief.evaluated(mine, limit.year).ratings
    if not ratings.rated[0]:
        cause = ratings.resistance.trouble[0] or "the computation gave no number"
        return InputError(f"the simulation gave no answer: {cause}")
    return InputError(
        f"the target is impossible: even {brief.widest:g} m wide, the most that is tried, this pillar "
        f"misses {limit.in_words}, with FoS {ratings.fos[0]:.2f} and p_failure "
        f"{chance(ratings.p_failure[0])}{_way_out(limit)}. {_room_that_passes(brief, room_width)}"
    )


def _room_that_passes(brief: Brief, room_width: float) -> str:
    room = rooms.widest_room(brief, brief.widest, rooms.widest_span(brief, room_width))
    if room.width is None:
        return "No narrower room would pass."
    return f"The widest room that would pass is {room.width:.2f} m."


def _way_out(limit: Limit) -> str:
    return f"; {option('allow_slender')} lifts that rule" if limit.name == "slender" else ""
