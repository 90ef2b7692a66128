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
    rows = []
    for each in sorted(first.values(), key=lambda each: (each.entry.day or date.min, each.number)):
        entry = each.entry
        notes = entry.fault or entry.notes
        rows.append(
            (
                each.number,
                entry.pillar,
                entry.inspected,
                entry.observed,
                entry.width,
                notes,
                entry.place,
            )
        )
    return pd.DataFrame(rows, columns=_LISTED).astype({"width": float})


def by_pillar(log: Sequence[Logged], ids: Sequence[str]) -> dict[str, list[Logged]]:
    """The entries of each pillar. One that names none of the `ids` goes under the id that it gives."""
    finder = Finder(ids)
    found = defaultdict(list)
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
    """The condition that stood on that day. An entry with no date counts from when it was recorded."""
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
    """The last width [m] measured up to that day. Of several on one day, the least counts."""
    measured = [
        (each.day, each.width) for each in entries if each.day and each.width and each.day <= day
    ]
    if not measured:
        return None
    last = max(when for when, _ in measured)
    return min(width for when, width in measured if when == last)
