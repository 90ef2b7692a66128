"""A project's past: one pillar's inspections, and what they show to have changed between two dates."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import pandas as pd

from pillarwise.assessment.log import Entry, Sighting, condition_of
from pillarwise.assessment.site import Reading
from pillarwise.files.tables.conditions import says_unseen, state_of
from pillarwise.files.tables.meanings import Finder
from pillarwise.project.contents import Logged
from pillarwise.rock.quantities import STATES

_LISTED = ["number", "id", "inspected", "observed", "width", "notes", "from"]


def listing(log: Sequence[Logged]) -> pd.DataFrame:
    """By date, with those that have none first. What one table repeats of another is listed once."""
    first = {each.entry.substance: each for each in reversed(log)}
    rows = [
        (each.number, e.pillar, e.inspected, e.observed, e.width, e.fault or e.notes, e.place)
        for each in sorted(
            first.values(), key=lambda each: (each.entry.day or date.min, each.number)
        )
        for e in [each.entry]
    ]
    return pd.DataFrame(rows, columns=_LISTED).astype({"width": float})


def by_pillar(log: Sequence[Logged], ids: Sequence[str]) -> dict[str, list[Logged]]:
    """Under the id that each entry names among the `ids`, or else under its own."""
    finder, found = Finder(ids), defaultdict(list)
    for each in log:
        for name in [ids[i] for i in finder.rows_of(each.entry.pillar)] or [each.entry.pillar]:
            found[name].append(each)
    return found


def conditions_between(
    log: dict[str, list[Logged]], since: date, until: date, reading: Reading
) -> pd.DataFrame:
    """The pillars whose condition or measured width differs, by the inspections up to each date."""
    rows = []
    for name, logged in log.items():
        entries = [each.entry for each in logged]
        if any(each.day and since < each.day <= until for each in entries):
            states = [_state_on(day, entries, reading) for day in (since, until)]
            widths = [_width_on(day, entries) for day in (since, until)]
            if states[0] != states[1] or widths[0] != widths[1]:
                last = max(each.day for each in entries if each.day and each.day <= until)
                rows.append((name, last.isoformat(), *states, *widths))
    columns = ["id", "inspected", "observed_before", "observed", "width_before", "width"]
    table = pd.DataFrame(rows, columns=columns).astype({"width_before": float, "width": float})
    severity = table["observed"].map({state: k for k, state in enumerate(STATES)}).fillna(-1)
    return table.iloc[(-severity).argsort(kind="stable")].reset_index(drop=True)


def _state_on(day: date, entries: Sequence[Entry], reading: Reading) -> str | None:
    """An entry with no date counts from when it was recorded."""
    sightings = [
        Sighting(each, state, each.day)
        for each in entries
        if (each.day or date.fromisoformat(each.recorded[:10])) <= day
        and (state := state_of(each.observed, reading.conditions))
        and not (state == "stable" and says_unseen(each.notes))
    ]
    stands = condition_of(sightings, day).stands
    return None if stands is None else stands.state


def _width_on(day: date, entries: Sequence[Entry]) -> float | None:
    measured = [(each.day, -each.width) for each in entries if each.day and each.width]
    earlier = [each for each in measured if each[0] <= day]
    return -max(earlier)[1] if earlier else None
