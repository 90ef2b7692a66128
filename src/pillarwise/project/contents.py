"""What a project holds today: the files in use, the corrections, and the log of inspections."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from pillarwise.assessment.log import Entry, Place
from pillarwise.project.database import read_from
from pillarwise.project.sources import Role, Source

ENTRY_COLUMNS = tuple(each.name for each in fields(Entry))


@dataclass(frozen=True)
class Stored:
    """A source in a project. The time it was `added` is local, as 2024-06-30T12:00:00."""

    number: int
    role: Role
    name: str
    sha256: str
    added: str


@dataclass(frozen=True)
class Logged:
    """An entry of the log, with its `number` there and that of the `source` it came from, if any."""

    number: int
    source: int | None
    entry: Entry


@dataclass(frozen=True)
class Contents:
    """`revision` rises with each change to what a register rests on. `sources` are oldest first.

    `workspace` is what the app keeps between visits, and no rating depends on it. `withdrawn` has the
    substance of each entry that was taken back by itself.
    """

    revision: int = 0
    sources: Sequence[Stored] = ()
    corrections: Mapping[str, Any] = field(default_factory=dict)
    calibrate: bool = False
    log: Sequence[Logged] = ()
    workspace: Mapping[str, Any] = field(default_factory=dict)
    withdrawn: frozenset[tuple[object, ...]] = frozenset()

    @property
    def in_use(self) -> dict[Role, Stored]:
        return {each.role: each for each in self.sources if each.role != "inspections"}

    @property
    def observations_in(self) -> Stored | None:
        """The source that says what was seen of each pillar, besides the inspections."""
        return self.in_use.get("table") or self.in_use.get("plan")

    def new_among(self, entries: Sequence[Entry], source: int | None) -> list[Entry]:
        """The entries that the log lacks. One that was withdrawn is not new if a file brings it again.

        Two with no date may be of different visits, so they are one only if they have the same `source`.
        """
        known = {
            each.entry.substance for each in self.log if each.entry.day or each.source == source
        }
        if source is not None:
            known |= self.withdrawn
        return [each for each in entries if each.substance not in known]

    def number_of(self, source: Source) -> int | None:
        """The number of the source in use that has the same role and bytes, if there is one."""
        rivals = [each for each in self.sources if each.role == source.role]
        in_use = rivals if source.role == "inspections" else rivals[-1:]
        digest = source.sha256
        return next((each.number for each in in_use if each.sha256 == digest), None)

    def has_noted(self, observations: Sequence[Entry]) -> bool:
        """Whether the log holds exactly these observations from the table or plan in use."""
        table = self.observations_in
        noted = [each.entry.substance for each in self.log if table and each.source == table.number]
        return noted == [each.substance for each in observations]


def read_contents(path: Path) -> Contents:
    with read_from(path) as database:
        return contents_of(database)


def contents_of(database: sqlite3.Connection) -> Contents:
    settings = settings_of(database)
    log = database.execute(
        f"SELECT number, source, {', '.join(ENTRY_COLUMNS)} FROM inspections "
        "WHERE withdrawn IS NULL ORDER BY recorded, number"
    )
    withdrawn = database.execute(
        f"SELECT {', '.join(ENTRY_COLUMNS)} FROM inspections WHERE withdrawn IS NOT NULL AND NOT of_table "
        "AND source IN (SELECT number FROM sources WHERE withdrawn IS NULL)"
    )
    return Contents(
        revision=settings.get("revision", 0),
        sources=sources_of(database),
        corrections=settings.get("corrections", {}),
        calibrate=settings.get("calibrate", False),
        log=[Logged(number, source, Entry(*entry)) for number, source, *entry in log],
        workspace=settings.get("workspace", {}),
        withdrawn=frozenset(Entry(*row).substance for row in withdrawn),
    )


def settings_of(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: json.loads(text) for name, text in database.execute("SELECT * FROM settings")}


def sources_of(database: sqlite3.Connection) -> list[Stored]:
    """The sources that are not withdrawn, oldest first."""
    rows = database.execute(
        "SELECT number, role, name, sha256, added FROM sources WHERE withdrawn IS NULL ORDER BY number"
    )
    return [Stored(*row) for row in rows]


def read_source(path: Path, stored: Stored) -> Source:
    with read_from(path) as database:
        parts = database.execute("SELECT name, data FROM parts WHERE source = ?", [stored.number])
        return Source(stored.role, stored.name, dict(map(tuple, parts)))


def read_places(path: Path) -> list[Place]:
    """Where each pillar was in the last file to have it."""
    with read_from(path) as database:
        rows = database.execute(
            "SELECT pillar, x, y, width FROM places JOIN sources ON number = source "
            "WHERE withdrawn IS NULL ORDER BY number"
        )
        return list({row["pillar"]: Place(*row) for row in rows}.values())
