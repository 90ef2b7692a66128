"""The project file: its tables, its format version, and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pillarwise.errors import InputError

SUFFIX = ".pillarwise"
FORMAT = 1
"""The version of the tables below, kept in the file as SQLite's `user_version`."""
_APPLICATION = int.from_bytes(b"PLWS")
_PATIENCE = 3.0  # seconds to wait for another program's transaction

# Nothing is overwritten but `settings`. A source or an inspection that was a mistake is `withdrawn`.
_TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (
    number INTEGER PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL,
    added TEXT NOT NULL, withdrawn TEXT);
CREATE TABLE parts (source INTEGER NOT NULL REFERENCES sources, name TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX parts_by_source ON parts (source);
CREATE TABLE inspections (
    number INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER REFERENCES sources,
    pillar TEXT NOT NULL, inspected TEXT NOT NULL, observed TEXT NOT NULL, width REAL,
    notes TEXT NOT NULL, place TEXT NOT NULL, fault TEXT NOT NULL, recorded TEXT NOT NULL,
    of_table INTEGER NOT NULL, withdrawn TEXT);
CREATE TABLE places (
    source INTEGER NOT NULL REFERENCES sources, pillar TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL,
    width REAL NOT NULL, PRIMARY KEY (source, pillar));
CREATE TABLE registers (
    number INTEGER PRIMARY KEY, issued TEXT NOT NULL, recorded TEXT NOT NULL, version TEXT NOT NULL,
    critical INTEGER NOT NULL, high INTEGER NOT NULL, not_assessed INTEGER NOT NULL,
    finding TEXT NOT NULL, corrections TEXT NOT NULL, sha256 TEXT NOT NULL, document BLOB NOT NULL);
CREATE TABLE ratings (
    pillar TEXT NOT NULL, register INTEGER NOT NULL REFERENCES registers, risk TEXT NOT NULL,
    fos REAL, p_failure REAL, width REAL, observed TEXT);
CREATE INDEX ratings_by_pillar ON ratings (pillar)
"""


class ConflictError(InputError):
    """Another program is writing the project, or has changed it since it was read."""


def is_project(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def has_contents(path: Path) -> bool:
    """A first save that was cut short leaves an empty file, which is no project yet."""
    if not path.exists():
        return False
    with _connected(path, "rw", "read") as database:
        return not _is_empty(database)


@contextmanager
def read_from(path: Path) -> Iterator[sqlite3.Connection]:
    """All that is read inside is of one moment."""
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such project")
    with _connected(path, "rw", "read") as database:  # writable, to undo a save that was cut short
        database.execute("BEGIN")
        _check_format(database, path)
        yield database


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """All that is written inside is saved, or none of it. A new project is made in the same step."""
    with _connected(path, "rwc", "save") as database:
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("BEGIN IMMEDIATE")
        if _is_empty(database):
            database.execute(f"PRAGMA application_id = {_APPLICATION}")
            database.execute(f"PRAGMA user_version = {FORMAT}")
            for statement in _TABLES.split(";"):
                database.execute(statement)
        _check_format(database, path)
        yield database
        database.execute("COMMIT")


def copy(path: Path, target: Path) -> None:
    """Copy a project as it stands between two saves."""
    with read_from(path) as database, _connected(target, "rwc", "save") as duplicate:
        database.backup(duplicate)


@contextmanager
def _connected(path: Path, mode: str, verb: str) -> Iterator[sqlite3.Connection]:
    """Closing a connection undoes any transaction that is still open."""
    address = f"{path.absolute().as_uri()}?mode={mode}"
    try:
        database = sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)
        with closing(database):
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise ConflictError(
                f"cannot {verb} {path.name}: another program is writing it. Nothing was changed; try "
                "again when that has finished"
            ) from None
        if name == "SQLITE_NOTADB":
            raise InputError(f"{path.name} is not a pillarwise project") from None
        if name.startswith("SQLITE_CORRUPT"):
            raise InputError(f"{path.name} is damaged; restore it from a backup") from None
        kept = ". What was saved before is as it was" if verb == "save" else ""
        raise InputError(f"cannot {verb} {path}: {error}{kept}") from None


def _is_empty(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM sqlite_schema").fetchone() is None


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{path.name} is not a pillarwise project")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(
            f"{path.name} is of format {version}, and this pillarwise reads {FORMAT}; upgrade it"
        )
