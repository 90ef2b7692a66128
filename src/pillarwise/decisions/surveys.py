"""Widths that inspections measured, put into a mine. A pillar loses width at fixed centres."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.log import Entry, day_of, last_day, recorded_since
from pillarwise.assessment.mine import Mine
from pillarwise.decisions.edits import changed

_SHRINKAGE = 0.5  # a width under this share of the last may be a slip of the pen
_GROWTH = 1.1  # a width may be so much over the last, by the error of measuring


def fill_blank_widths(inventory: Inventory, surveys: Mapping[int, Sequence[Entry]]) -> None:
    """A row that has no width of its own takes the first that was measured."""
    blank = ~inventory.given("width") & ~inventory.given("width_to_height")
    for i, entries in surveys.items():
        if blank[i]:
            inventory.numbers["width"][i] = entries[0].width
            inventory.words["surveyed"][i] = entries[0].inspected


def with_surveys(mine: Mine, surveys: Mapping[int, Sequence[Entry]], table_recorded: str) -> Mine:
    """The mine with its measured widths.

    `surveys` has each pillar's entries, oldest first. The last two become its surveys.

    Pillars do not grow, so a much greater width is listed and not used. Nor is any greater width, unless
    it is known to be the later.
    """
    pillars = mine.pillars
    problems = []
    before = pillars.layout.width
    widths = before.copy()
    earlier = pillars.numbers["earlier_width"].copy()
    dates = pillars.words["surveyed"].copy()
    earlier_dates = pillars.words["earlier_surveyed"].copy()
    widest = _as_drawn(mine)
    for i, entries in surveys.items():
        for entry in entries:
            assert entry.width is not None
            day = entry.day
            last = day_of(dates[i])
            if last and last > last_day(mine.site):
                last = None  # a slip of the pen, which must not outdate every measurement
            if np.isnan(widths[i]) or (day and last and day < last):
                continue
            is_later = recorded_since(entry, table_recorded, mine.site.date)
            if day and last:
                is_later = day > last
            on_record = min(widths[i], before[i])
            is_same_day = bool(day and day == last)
            if doubt := _doubt(entry.width, on_record, is_later, is_same_day):
                problems.append((pillars.ids[i], entry.place, doubt))
            if entry.width <= widths[i] or (is_later and entry.width <= on_record * _GROWTH):
                if day and last and day > last:
                    earlier[i], earlier_dates[i] = widths[i], dates[i]
                widths[i] = min(entry.width, widest[i])
                dates[i] = entry.inspected or dates[i]
    mine = changed(mine, width_loss=np.nan_to_num(before - widths))
    words = {**pillars.words, "surveyed": dates, "earlier_surveyed": earlier_dates}
    surveyed = replace(mine.pillars.edited({"earlier_width": earlier}), words=words)
    stated = {"surveyed"}
    if any(earlier_dates):
        stated |= {"earlier_width", "earlier_surveyed"}
    account = replace(
        mine.account,
        stated=mine.account.stated | stated,
        problems=(*mine.account.problems, *problems),
    )
    return replace(mine, pillars=surveyed, account=account)


def _as_drawn(mine: Mine) -> list[float]:
    """The width of each outline [m], which no survey may pass; infinite for a pillar that is not drawn."""
    widest = np.full(len(mine.pillars), np.inf)
    for placement in mine.placements:
        if placement.drawn:
            widest[placement.rows] = placement.plan.widths
    return list(widest)


def _doubt(width: float, on_record: float, is_later: bool, is_same_day: bool) -> str:
    """What is odd about a measured width, if anything."""
    both = f"Its width of {width:.3g} m is far from the {on_record:.3g} m on record"
    if is_same_day and max(width / on_record, on_record / width) > _GROWTH:
        return f"{both} for the same day. The lesser stands, unless it is withdrawn."
    if is_later and width > on_record * _GROWTH:
        return f"{both}, which stands. Check the unit; or correct the table, or withdraw what is wrong."
    return f"{both}, and is used. Check it." if width < on_record * _SHRINKAGE else ""
