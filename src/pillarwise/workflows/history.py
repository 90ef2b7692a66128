"""`history`: what a project has recorded, of one pillar or between two dates."""

from dataclasses import asdict, dataclass, field, fields
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.assessment.register import records
from pillarwise.decisions.comparison import changes_addendum
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.disk import PathLike
from pillarwise.files.registers.spreadsheets import read_register
from pillarwise.files.tables.meanings import Finder
from pillarwise.project import registers
from pillarwise.project.contents import Contents, read_contents
from pillarwise.project.history import by_pillar, conditions_between, listing
from pillarwise.report.document import Document, Section, Study
from pillarwise.version import VERSION
from pillarwise.wording import counted
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.inputs import site_of


@dataclass(frozen=True)
class History:
    """A table that does not apply to what was asked is None.

    `ratings` and `inspections` are one pillar's. `changes` is between the registers in force at two
    dates, and `conditions` between what the inspections said at them. `notes` say so in words.
    """

    title: str
    notes: list[str] = field(default_factory=list)
    ratings: pd.DataFrame | None = None
    changes: pd.DataFrame | None = None
    conditions: pd.DataFrame | None = None
    inspections: pd.DataFrame | None = None
    registers: pd.DataFrame | None = None
    files: pd.DataFrame | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: each for name, each in vars(self).items() if isinstance(each, pd.DataFrame)}

    @property
    def document(self) -> Document:
        parts = [
            Section(_TITLES[name], tables={name: table.drop(columns="finding", errors="ignore")})
            for name, table in self.tables.items()
            if len(table)
        ]
        return Study(self.title, [Section("Summary", self.notes), *parts], figures=self.tables)

    def to_dict(self) -> dict[str, Any]:
        tables = {name: records(table) for name, table in self.tables.items()}
        return {"version": VERSION, **tables, "notes": self.notes}


_TITLES = {
    "ratings": "Its rating in each register",
    "changes": "Ratings that changed",
    "conditions": "Conditions and widths that changed",
    "inspections": "Inspections",
    "registers": "Registers issued",
    "files": "Files taken in",
}


def history(
    project: PathLike,
    *,
    pillar: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    out: PathLike | None = None,
) -> History:
    """With a `pillar`, its ratings and inspections. With a date, what changed after `since` and up to
    `until`. With neither, the project's registers and files."""
    protect(out, [project])
    path = Path(project)
    contents = read_contents(path)
    first, last = _day(since, date.min), _day(until, date.max)
    if first > last:
        raise InputError(f"{first} is after {last}; give the earlier date first")
    if pillar is not None:
        found = _of_pillar(path, contents, str(pillar), first, last)
    elif since or until:
        found = _between(path, contents, first, last)
    else:
        issued = _issued(path)
        count = len(listing(contents.log))
        notes = [f"It holds {counted(len(issued), 'register')} and {counted(count, 'inspection')}."]
        found = History(f"History of {path.stem}", notes, registers=issued, files=_files(contents))
    publish(found.document, out)
    return found


def _day(given: date | str | None, otherwise: date) -> date:
    try:
        return date.fromisoformat(str(given).strip()[:10]) if given else otherwise
    except ValueError:
        raise InputError(f"'{given}' is not a date; write it as 2024-06-30") from None


def _within(table: pd.DataFrame, column: str, first: date, last: date) -> pd.DataFrame:
    """The rows whose `column` is between two days. With no bounds, those with no date are kept too."""
    if (first, last) == (date.min, date.max):
        return table
    days = table[column].astype(str).str[:10]
    return table[(days >= first.isoformat()) & (days <= last.isoformat())].reset_index(drop=True)


def _issued(path: Path) -> pd.DataFrame:
    rows = map(asdict, registers.issues_of(path))
    return pd.DataFrame(rows, columns=[each.name for each in fields(registers.Issue)])


def _files(contents: Contents) -> pd.DataFrame:
    rows = [(each.number, each.added[:10], each.role, each.name) for each in contents.sources]
    return pd.DataFrame(rows, columns=["number", "added", "role", "name"])


def _of_pillar(path: Path, contents: Contents, name: str, first: date, last: date) -> History:
    ids = registers.rated_ids(path)
    log = by_pillar(contents.log, ids or [name])
    known = list(dict.fromkeys([*ids, *log]))
    if not (rows := Finder(known).rows_of(name)):
        raise InputError(
            f"the project has no record of a pillar '{name}'{did_you_mean(name, known)}"
        )
    name = known[rows[0]]
    ratings = _within(registers.ratings_of(path, name), "issued", first, last)
    inspections = _within(listing(log.get(name, [])), "inspected", first, last).drop(columns="id")
    notes = [
        f"Pillar {name} is in {counted(len(ratings), 'register')}, and has "
        f"{counted(len(inspections), 'inspection')}."
    ]
    return History(f"History of pillar {name}", notes, ratings=ratings, inspections=inspections)


def _between(path: Path, contents: Contents, first: date, last: date) -> History:
    """From the register in force on the `first` day, or else the next, to the last up to the `last`."""
    issues = [each for each in registers.issues_of(path) if each.issued <= last.isoformat()]
    in_force = [each for each in issues if each.issued <= first.isoformat()]
    changes = None
    spanning = [*in_force[-1:], *issues[len(in_force) :]]
    if len(spanning) < 2:
        notes = ["No two registers span these dates, so no ratings are compared."]
    else:
        before, after = spanning[0], spanning[-1]
        old, new = (
            read_register(registers.document_of(path, each.number)) for each in (before, after)
        )
        found = changes_addendum(new.assign(flags=new["flags"].fillna("").str.split()), old)
        changes = found.tables["changes"]
        notes = [
            f"Register {after.number} of {after.issued} (pillarwise {after.version}) is compared with "
            f"register {before.number} of {before.issued} (pillarwise {before.version}).",
            *found.warnings,
            *found.basis,
        ]
    log = by_pillar(contents.log, registers.rated_ids(path))
    conditions = conditions_between(log, first, last, site_of(path).reading)
    notes.append(
        f"By the inspections, {counted(len(conditions), 'pillar')} changed in condition or width."
    )
    span = [f"from {first}" if first > date.min else "", f"up to {last}" if last < date.max else ""]
    return History(
        f"What changed in {path.stem} {' '.join(filter(None, span))}",
        notes,
        changes=changes,
        conditions=conditions,
        registers=_within(_issued(path), "issued", first, last),
        files=_within(_files(contents), "added", first, last),
    )
