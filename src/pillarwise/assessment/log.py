"""The log of inspections, and what it says of one pillar today (safety rule 6).

The latest dated inspection counts. Where entries conflict, the worse one stands and is listed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from pillarwise.assessment.site import Site
from pillarwise.rock.quantities import DAMAGED, STATES

_RECENT = timedelta(days=5 * 365)
"""An inspection within this of a table with no dates is taken to have come after it."""


@dataclass(frozen=True)
class Entry:
    """One pillar at one inspection. `observed` is as it was written, and so is a date that is unclear.

    `place` is its file and row, and `fault` what is wrong with that row. `recorded` is when a project
    took it in, as 2024-06-30T12:00:00, or "" for now. One that is `of_table` came from a table of pillars.
    """

    pillar: str
    inspected: str = ""
    observed: str = ""
    width: float | None = None
    notes: str = ""
    place: str = ""
    fault: str = ""
    recorded: str = ""
    of_table: bool = False

    @cached_property
    def day(self) -> date | None:
        return day_of(self.inspected)

    def was_recorded_after(self, other: "Entry") -> bool:
        return _order(self.recorded) > _order(other.recorded)

    @property
    def substance(self) -> tuple[object, ...]:
        """What it says. Entries that are alike in this are one inspection, wherever they came from."""
        return self.pillar, self.inspected, self.observed, self.width, self.notes, self.fault


def last_day(site: Site) -> date:
    """Nothing can have been seen after this. It allows a day for another time zone."""
    return max(site.date, date.today() + timedelta(days=1))


def day_of(text: str) -> date | None:
    """A date as the readers leave it. A year alone is its first day."""
    try:
        return date.fromisoformat(f"{text}-01-01" if len(text) == 4 else text)
    except ValueError:
        return None


@dataclass(frozen=True)
class Place:
    """Where an earlier file of a project had a pillar, and how wide it was; in metres."""

    pillar: str
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Sighting:
    """An entry, with the `state` that its words mean. It has no `day` if its date cannot be used."""

    entry: Entry
    state: str
    day: date | None

    @property
    def severity(self) -> int:
        return STATES.index(self.state)

    @property
    def in_words(self) -> str:
        when = f"on {self.entry.inspected}" if self.day else "with no date"
        return f"{self.state} {when} ({self.entry.place})"


@dataclass
class Condition:
    """The sighting that `stands`, if any; and whether it `clears` damage that had no date."""

    stands: Sighting | None = None
    clears: bool = False
    conflicts: list[str] = field(default_factory=list)


def condition_of(sightings: Sequence[Sighting], today: date) -> Condition:
    """One pillar's condition, from its sightings in the order in which they were recorded."""
    condition = _by_date([each for each in sightings if each.day])
    for undated in _undated(sightings):
        dated = condition.stands
        if dated is None:
            condition.stands = undated
        elif undated.severity > dated.severity:
            if undated.state != "failed" and _came_after(dated, undated, today):
                condition.clears = True
                continue
            condition.stands = undated
            if dated.day or undated.entry.of_table:
                condition.conflicts.append(
                    f"It is {undated.in_words}, but {dated.in_words}. The worse stands"
                )
    return condition


def _by_date(dated: Sequence[Sighting]) -> Condition:
    """The worst sighting of the latest day stands, unless the pillar had failed before it."""
    by_day = defaultdict(list)
    for each in dated:
        by_day[each.day or date.min].append(each)
    condition = Condition()
    for _, same_day in sorted(by_day.items()):
        by_severity = sorted(same_day, key=lambda each: each.severity)
        best, worst = by_severity[0], by_severity[-1]
        if best.state != worst.state:
            condition.conflicts.append(
                f"It is {worst.in_words}, but also {best.in_words}. The worse stands"
            )
        before = condition.stands
        if before is not None and before.state == "failed" and worst.state != "failed":
            condition.conflicts.append(
                f"It is {worst.in_words}, but was {before.in_words}. A failed pillar does not mend"
            )
        else:
            condition.stands = worst
    return condition


def _undated(sightings: Sequence[Sighting]) -> list[Sighting]:
    """The undated sightings that count: any damage that an inspection saw, and what the newest
    table to say so says.

    A table that only repeats the one before it is as old as that one, and none undoes a failure.
    """
    undated = [each for each in sightings if each.day is None]
    of_tables = [each for each in undated if each.entry.of_table]
    failures = [each for each in of_tables if each.state == "failed"]
    newest = of_tables[:1]
    for each in of_tables:
        if each.state != newest[0].state:
            newest = [each]
    damage = [each for each in undated if not each.entry.of_table and each.state in DAMAGED]
    return [*newest, *failures[:1], *damage]


def _came_after(dated: Sighting, undated: Sighting, today: date) -> bool:
    """Whether a dated sighting is known to be later than one with no date."""
    if dated.day is None:
        return False
    known_since = day_of(undated.entry.recorded[:10]) or today
    if dated.day > known_since:
        return True
    if undated.entry.of_table:
        return recorded_since(dated.entry, undated.entry.recorded, today)
    return dated.day == known_since and dated.entry.was_recorded_after(undated.entry)


def recorded_since(entry: Entry, table_recorded: str, today: date) -> bool:
    """Whether a dated entry is taken as later than a table that has no date of its own."""
    if entry.day is None:
        return False
    known_since = day_of(table_recorded[:10]) or today
    in_order = _order(entry.recorded) >= _order(table_recorded)
    return entry.day > known_since or (in_order and entry.day > known_since - _RECENT)


def _order(recorded: str) -> str:
    return recorded or "now"  # which sorts after any date
