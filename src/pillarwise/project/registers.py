"""The registers that a project has issued, each as the document that `assess --json` printed."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.assessment.register import Register, records
from pillarwise.errors import InputError
from pillarwise.project.database import read_from
from pillarwise.version import VERSION

_RATING = ["risk", "fos", "p_failure", "width", "observed"]


@dataclass(frozen=True)
class Issue:
    """A register's `number`, the day that it was `issued` for, and the `version` that made it; with its
    counts of pillars, and its finding."""

    number: int
    issued: str
    version: str
    critical: int
    high: int
    not_assessed: int
    finding: str


def insert(
    database: sqlite3.Connection, register: Register, now: str, corrections: Mapping[str, Any]
) -> int:
    """Returns its number. The same ratings on the same day are issued only once."""
    document = register.to_dict()
    issued = register.site.date.isoformat()
    substance = json.dumps([document[key] for key in ("version", "source", "pillars", "finding")])
    digest = hashlib.sha256(substance.encode()).hexdigest()
    last = database.execute(
        "SELECT number, issued, sha256 FROM registers ORDER BY number DESC LIMIT 1"
    ).fetchone()
    if last is not None and (last["issued"], last["sha256"]) == (issued, digest):
        return int(last["number"])
    number = database.execute(
        "INSERT INTO registers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            issued,
            now,
            VERSION,
            register.counts["critical"],
            register.counts["high"],
            len(register.not_assessed),
            register.finding,
            json.dumps(corrections),
            digest,
            zlib.compress(json.dumps(document).encode(), level=3),
        ],
    ).lastrowid
    assert number is not None
    rows = records(register.every_row()[["id", *_RATING]].assign(register=number))
    database.executemany(
        "INSERT INTO ratings VALUES (:id, :register, :risk, :fos, :p_failure, :width, :observed)",
        rows,
    )
    return number


def issues_of(path: Path) -> list[Issue]:
    """Oldest first."""
    with read_from(path) as database:
        rows = database.execute(
            "SELECT number, issued, version, critical, high, not_assessed, finding FROM registers "
            "ORDER BY issued, number"
        )
        return [Issue(*row) for row in rows]


def document_of(path: Path, number: int) -> dict[str, Any]:
    with read_from(path) as database:
        row = database.execute(
            "SELECT document FROM registers WHERE number = ?", [number]
        ).fetchone()
    if row is None:
        raise InputError(f"{path.name} has no register number {number}")
    try:
        return dict(json.loads(zlib.decompress(row["document"])))
    except zlib.error:
        raise InputError(f"register {number} of {path.name} is damaged") from None


def rated_ids(path: Path) -> list[str]:
    with read_from(path) as database:
        return [name for (name,) in database.execute("SELECT DISTINCT pillar FROM ratings")]


def ratings_of(path: Path, pillar: str) -> pd.DataFrame:
    """A row for each register that has this pillar, oldest first."""
    columns = ["register", "issued", "version", *_RATING]
    with read_from(path) as database:
        rows = database.execute(
            f"SELECT {', '.join(columns)} FROM ratings JOIN registers ON number = register "
            "WHERE pillar = ? ORDER BY issued, number",
            [pillar],
        )
        return pd.DataFrame(map(tuple, rows), columns=columns)
