"""Panels whose pillars meet the target on the plan, with barriers between them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from pillarwise.assessment.rating import Ratings
from pillarwise.decisions.design.barriers import BOTH_SIDES, LOSSES, Barriers
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.layout import Layout, Panel
from pillarwise.decisions.design.limits import Limit
from pillarwise.decisions.design.search import centimetres, least
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.errors import InputError

_FIRST_EASED = 0.005  # of a size
_MOST_EASED = 0.3
_NEAR_ENOUGH = 0.3  # of the change, since each trial evaluates the plan


@dataclass(frozen=True)
class Barrier:
    """Each figure is the worst of any year, on the plan or alone.

    `fos`, `p_failure` and `next_panel_fos` are with one panel lost. If `fos_both_sides` is under 1,
    `width_for_both_sides` is the width that brings it to 1 under its tributary load.
    """

    width: float
    width_to_height: float
    limit: Limit
    fos: float
    p_failure: float
    next_panel_fos: float
    fos_both_sides: float
    width_for_both_sides: float | None


@dataclass(frozen=True)
class Panels:
    """`sizes` are those on the plan, which may have had to be eased. `least_fos` is that of any pillar
    in any year, while all stand."""

    panel: Panel
    sizes: Sizes
    barrier: Barrier
    layout: Layout
    least_fos: float


def in_panels(brief: Brief, sizes: Sizes, panel: Panel) -> Panels:
    """The pillars are confirmed on the whole plan before the barriers are sized, and again after."""
    barriers = Barriers(brief, sizes, panel)
    width, limit = barriers.first_guess()
    confirmed = None
    while confirmed != width:
        barriers = _eased(barriers, width)
        confirmed = width
        if barriers.sizes != sizes:
            sizes = barriers.sizes
            width, limit = max((width, limit), barriers.first_guess(), key=lambda each: each[0])
        width, limit = barriers.least_width(width, limit)
    least_fos = min(float(barriers.rated(width, "", year).fos.min()) for year in brief.years)
    barrier = _figures(barriers, width, limit)
    return Panels(panel, sizes, barrier, barriers.layout(width), least_fos)


def _eased(barriers: Barriers, width: int) -> Barriers:
    """With wider pillars, if some miss the target on the plan; or narrower rooms, if the width is given."""
    brief = barriers.brief
    sizes = barriers.sizes
    if not (missed := barriers.missed_intact(width)):
        return barriers
    limit = Limit("layout", missed.year)
    widens = sizes.width_limit is not None

    @cache
    def by(change: int) -> Barriers:
        if widens:
            eased = replace(sizes, width=round(sizes.width + change / 100, 2), width_limit=limit)
        else:
            room_width = round(sizes.room_width - change / 100, 2)
            eased = replace(sizes, room_width=room_width, room_limit=limit)
        return Barriers(brief, eased, barriers.panel)

    def passes(change: int) -> bool:
        trial = by(change)
        return not (
            brief.trial(trial.sizes.width, trial.sizes.room_width) or trial.missed_intact(width)
        )

    size = sizes.width if widens else sizes.room_width
    start = max(centimetres(_FIRST_EASED * size), 1)
    most = min(_MOST_EASED * size, brief.widest - size if widens else size)
    if (change := least(passes, start, centimetres(most), step=2, within=_NEAR_ENOUGH)) is None:
        raise InputError(
            f"the target is impossible: under whole-mine loads, pillars of about {sizes.width:.2f} m "
            f"miss {missed.in_words}. Try narrower rooms or panels"
        )
    return by(change)


def _figures(barriers: Barriers, width: int, limit: Limit) -> Barrier:
    brief = barriers.brief
    one_side = []
    alone = {}  # by year, with both its panels lost
    for year in brief.years:
        one_side += [barriers.rated(width, lost, year) for lost in LOSSES]
        one_side.append(brief.evaluated(barriers.alone(width), year).ratings)
        alone[year] = brief.evaluated(barriers.alone(width, sides=2), year).ratings
    worst = min(alone, key=lambda year: alone[year].fos[0])
    both_sides = [alone[worst], barriers.rated(width, BOTH_SIDES, worst)]
    of_barriers = [_barriers_among(each) for each in one_side]
    of_pillars = [each.fos[each.rated & ~each.pillars.is_kind("barrier")] for each in one_side]
    fos_both_sides = min(float(_barriers_among(each).fos.min()) for each in both_sides)
    standing = barriers.standing_on_both_sides(width) if fos_both_sides < 1 else None
    return Barrier(
        width=width / 100,
        width_to_height=min(
            float(each.pillars.layout.width_to_height[0]) for each in alone.values()
        ),
        limit=limit,
        fos=min(float(each.fos.min()) for each in of_barriers),
        p_failure=max(
            float(np.maximum(each.p_own, each.checks.floor.p_failure).max()) for each in of_barriers
        ),
        next_panel_fos=float(np.concatenate(of_pillars).min()),
        fos_both_sides=fos_both_sides,
        width_for_both_sides=standing / 100 if standing and standing > width else None,
    )


def _barriers_among(ratings: Ratings) -> Ratings:
    return ratings.take(np.flatnonzero(ratings.pillars.is_kind("barrier")))
