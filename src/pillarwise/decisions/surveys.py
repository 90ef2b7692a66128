"""Widths that inspections measured, put into a mine. A pillar loses width at fixed centres."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.log import Entry, day_of, recorded_since
from pillarwise.assessment.mine import Mine
from pillarwise.decisions.edits import changed

_GROWTH = 1.1  # a width may be so much over the last, by the error of measuring


def fill_blank_widths(inventory: Inventory, surveys: Mapping[int, Sequence[Entry]]) -> None:
    """A row that has no width of its own takes the first that was measured."""
    blank = ~inventory.given("width") & ~inventory.given("width_to_height")
    for i, entries in surveys.items():
        if blank[i]:
            inventory.numbers["width"][i] = entries[0].width
            inventory.words["surveyed"][i] = entries[0].inspected


def with_surveys(mine: Mine, surveys: Mapping[int, Sequence[Entry]], table_recorded: str) -> Mine:
    """`surveys` has each pillar's entries, oldest first. The last two become its surveys.

    Pillars do not grow, so a much greater width is listed and not used. Nor is any greater width, unless
    it is known to be the later.
    """
    pillars, problems = mine.pillars, []
    before = pillars.layout.width
    widths, earlier = before.copy(), pillars.numbers["earlier_width"].copy()
    dates, earlier_dates = (pillars.words[name].copy() for name in ("surveyed", "earlier_surveyed"))
    widest = _as_drawn(mine)
    for i, entries in surveys.items():
        for entry in entries:
            assert entry.width is not None
            assert entry.day is not None
            last = day_of(dates[i])
            if np.isnan(widths[i]) or (last is not None and entry.day < last):
                continue
            is_later = (
                entry.day > last if last else recorded_since(entry, table_recorded, mine.site.date)
            )
            if entry.width > min(widths[i], before[i]) * _GROWTH:
                if is_later or entry.day == last:
                    problems.append(
                        (pillars.ids[i], entry.place, _too_wide(entry.width, widths[i]))
                    )
            elif entry.width <= widths[i] or is_later:
                if last is not None and entry.day > last:
                    earlier[i], earlier_dates[i] = widths[i], dates[i]
                widths[i], dates[i] = min(entry.width, widest[i]), entry.inspected
    mine = changed(mine, width_loss=np.nan_to_num(before - widths))
    words = {**pillars.words, "surveyed": dates, "earlier_surveyed": earlier_dates}
    surveyed = replace(mine.pillars.edited({"earlier_width": earlier}), words=words)
    stated = {"surveyed", *(("earlier_width", "earlier_surveyed") if any(earlier_dates) else ())}
    account = replace(
        mine.account,
        stated=mine.account.stated | stated,
        problems=(*mine.account.problems, *problems),
    )
    return replace(mine, pillars=surveyed, account=account)


def _as_drawn(mine: Mine) -> list[float]:
    """No pillar is wider than its outline."""
    widest = np.full(len(mine.pillars), np.inf)
    for placement in mine.placements:
        if placement.drawn:
            widest[placement.rows] = placement.plan.widths
    return list(widest)


def _too_wide(width: float, before: float) -> str:
    return (
        f"Its width of {width:.3g} m is far over the {before:.3g} m on record, which stands. Check the "
        "unit; if it is right, correct the table of pillars."
    )
