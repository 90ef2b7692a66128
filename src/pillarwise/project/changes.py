"""Changing a project. Each `saving` is one transaction, so it is kept whole or not at all."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pillarwise.assessment.log import Entry, Place
from pillarwise.assessment.register import Register
from pillarwise.errors import InputError
from pillarwise.project import registers
from pillarwise.project.contents import (
    ENTRY_COLUMNS,
    Contents,
    Stored,
    contents_of,
    settings_of,
    sources_of,
)
from pillarwise.project.database import ConflictError, transaction
from pillarwise.project.sources import Source


@contextmanager
def saving(path: Path, revision: int | None) -> "Iterator[Changes]":
    """`revision` is that of the contents that the changes were made to, or None for whatever is there."""
    with transaction(path) as database:
        changes = Changes(database)
        if revision not in (None, changes.before.revision):
            raise ConflictError(
                f"{path.name} was changed by another program or page since it was read here, so this "
                "change was not saved. Make it again"
            )
        yield changes


class Changes:
    """All that one transaction records has the same time, `now`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.before = contents_of(database)
        self.now = datetime.now().isoformat()
        self._last_read = self.before
        self._log_has_changed = False

    def add_source(self, source: Source) -> int:
        """Returns its number. The same bytes as are in use already are not stored again."""
        if (number := self.before.number_of(source)) is not None:
            return number
        number = self._database.execute(
            "INSERT INTO sources (role, name, sha256, added) VALUES (?, ?, ?, ?)",
            [source.role, source.name, source.sha256, self.now],
        ).lastrowid
        assert number is not None
        parts = [(number, name, data) for name, data in source.parts.items()]
        self._database.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts)
        self._revise()
        return number

    def add_entries(self, entries: Sequence[Entry], source: int | None = None) -> int:
        """Returns how many were new."""
        new = self._sources_and_log().new_among(entries, source) if entries else []
        if new:
            self._insert([replace(each, recorded=self.now) for each in new], source)
            self._revise()
        return len(new)

    def note_observations(self, entries: Sequence[Entry]) -> None:
        """Keep what the table in use says was seen, so that it outlasts that table."""
        contents = self._sources_and_log()
        if (table := contents.observations_in) is not None and not contents.has_noted(entries):
            self._database.execute("DELETE FROM inspections WHERE source = ?", [table.number])
            self._insert([replace(each, recorded=table.added) for each in entries], table.number)

    def note_places(self, places: Sequence[Place]) -> None:
        """Keep where the pillars are, so that the place of one that a newer file lacks is known."""
        in_use = Contents(sources=sources_of(self._database)).in_use
        source = (in_use.get("plan") or in_use["table"]).number
        self._database.execute("DELETE FROM places WHERE source = ?", [source])
        self._database.executemany(
            "INSERT OR REPLACE INTO places VALUES (?, ?, ?, ?, ?)",
            [(source, each.pillar, each.x, each.y, each.width) for each in places],
        )

    def withdraw_source(self, number: int) -> Stored:
        """Take back a file that was a mistake, with its inspections. Any earlier one is in use again."""
        others = {each.number: each for each in self.before.sources}
        if (source := others.pop(number, None)) is None:
            raise InputError(f"the project has no file number {number} in use")
        if not any(each.role in ("plan", "table") for each in others.values()):
            raise InputError("that is the project's only table or plan; add its successor first")
        for table, column in [("sources", "number"), ("inspections", "source")]:
            self._database.execute(
                f"UPDATE {table} SET withdrawn = ? WHERE {column} = ? AND withdrawn IS NULL",
                [self.now, number],
            )
        self._log_has_changed = True
        self._revise()
        return source

    def withdraw_entry(self, number: int) -> Entry:
        """Take back an inspection that was a mistake, wherever it is repeated. It stays in the file."""
        entry = next((each.entry for each in self.before.log if each.number == number), None)
        if entry is None:
            raise InputError(f"the project has no inspection number {number}")
        alike = [each for each in self.before.log if each.entry.substance == entry.substance]
        table = self.before.observations_in
        if table is not None and table.number in {each.source for each in alike}:
            raise InputError(f"inspection {number} is in {table.name}; correct it there")
        self._database.executemany(
            "UPDATE inspections SET withdrawn = ? WHERE number = ?",
            [(self.now, each.number) for each in alike],
        )
        self._log_has_changed = True
        self._revise()
        return entry

    def correct(self, corrections: Mapping[str, Any], calibrate: bool) -> None:
        if (corrections, calibrate) != (self.before.corrections, self.before.calibrate):
            self._set("corrections", corrections)
            self._set("calibrate", calibrate)
            self._revise()

    def keep_workspace(self, parts: Mapping[str, Any]) -> None:
        self._set("workspace", {**self.before.workspace, **parts})

    def issue(self, register: Register) -> int:
        """Returns the register's number."""
        corrections = settings_of(self._database).get("corrections", {})
        return registers.insert(self._database, register, self.now, corrections)

    def _sources_and_log(self) -> Contents:
        """Both as they stand in this transaction. The log may be long, so it is read only if changed."""
        if self._log_has_changed:
            self._last_read = contents_of(self._database)
            self._log_has_changed = False
        return replace(self._last_read, sources=sources_of(self._database))

    def _insert(self, entries: Sequence[Entry], source: int | None) -> None:
        columns = ["source", *ENTRY_COLUMNS]
        slots = ["?"] * len(columns)
        self._database.executemany(
            f"INSERT INTO inspections ({', '.join(columns)}) VALUES ({', '.join(slots)})",
            [(source, *(getattr(each, name) for name in ENTRY_COLUMNS)) for each in entries],
        )
        self._log_has_changed = True

    def _revise(self) -> None:
        self._set("revision", self.before.revision + 1)

    def _set(self, name: str, value: object) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value, default=str)]
        )
