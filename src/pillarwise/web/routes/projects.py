"""Opening, making and changing projects. Each change is saved before it is answered."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pillarwise.assessment.log import Entry
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.examples import EXAMPLES
from pillarwise.files.tables.dates import as_iso
from pillarwise.project import database
from pillarwise.project.changes import Changes, saving
from pillarwise.project.contents import Stored, read_contents
from pillarwise.project.corrections import corrected_site
from pillarwise.project.sources import Role
from pillarwise.rock.quantities import COLUMNS
from pillarwise.web.arrivals import Arrival, arrivals_of
from pillarwise.web.shelf import Listed, Shelf
from pillarwise.wording import counted, listed
from pillarwise.workflows.inputs import site_keys_of, site_of

_EXAMPLES = {
    "plan": ("made-up-plan.dxf", "made-up-plan.csv", "site.toml"),
    "table": ("made-up-mine.csv",),
}


@dataclass(frozen=True)
class Nothing:
    pass


@dataclass(frozen=True)
class OfProject:
    project: str


@dataclass(frozen=True)
class Change(OfProject):
    """`revision` is that of the project as the page last saw it."""

    revision: int


@dataclass(frozen=True)
class State:
    """`site_file` has the keys of the site file, which the `corrections` outrank.

    `day` is the date on which it was asked for, so that a page can tell when its ratings are old.
    """

    name: str
    path: str
    revision: int
    day: date
    sources: Sequence[Stored]
    site_file: Mapping[str, Any]
    corrections: Mapping[str, Any]
    calibrate: bool
    workspace: Mapping[str, Any]
    notice: str = ""


@dataclass(frozen=True)
class Shelved:
    folder: str
    first: str | None
    projects: list[Listed]


def projects(shelf: Shelf, asked: Nothing) -> Shelved:
    found = shelf.projects()
    latest = found[0].name if found else None
    return Shelved(str(shelf.folder), shelf.first or latest, found)


def state(shelf: Shelf, asked: OfProject) -> State:
    return _state_of(shelf.desk(asked.project).path)


def _state_of(path: Path, notice: str = "") -> State:
    contents = read_contents(path)
    return State(
        name=path.name,
        path=str(path),
        revision=contents.revision,
        day=date.today(),
        sources=contents.sources,
        site_file=site_keys_of(path, contents),
        corrections=contents.corrections,
        calibrate=contents.calibrate,
        workspace=contents.workspace,
        notice=notice,
    )


@dataclass(frozen=True)
class NewProject:
    """From the files that were uploaded to a `folder`, or else from an example."""

    folder: str = ""
    example: Literal["plan", "table"] = "plan"


def create(shelf: Shelf, asked: NewProject) -> State:
    """A project that is dropped on the page is copied to the app's folder."""
    paths = [EXAMPLES / name for name in _EXAMPLES[asked.example]]
    if asked.folder:
        paths = list(shelf.files_in(asked.folder).values())
    if stored := [path for path in paths if database.is_project(path)]:
        return _copy_of(shelf, stored[0], unused=[path for path in paths if path != stored[0]])
    arrivals = arrivals_of(paths, None, Reading())
    names = {each.source.role: each.source.name for each in arrivals}
    if not (name := names.get("plan") or names.get("table")):
        raise InputError("a project starts with a table or a plan of pillars")
    path = shelf.new_path(Path(name).stem)
    with saving(path, None) as changes:
        _take_in(changes, arrivals)
    shelf.first = None
    return _state_of(path)


def _copy_of(shelf: Shelf, project: Path, unused: Sequence[Path]) -> State:
    read_contents(project)  # which refuses a file that is damaged
    path = shelf.new_path(project.stem)
    database.copy(project, path)
    shelf.first = None
    notice = f"This is a copy of {project.name}. Changes are saved in {path}."
    if unused:
        notice += f" What came with it was not added: {listed([each.name for each in unused])}."
    return _state_of(path, notice)


@dataclass(frozen=True)
class Files(Change):
    """Without a `role`, each file's is told from the file. `replace` lets a plan or table be replaced."""

    folder: str
    role: Role | None = None
    replace: bool = False


@dataclass(frozen=True)
class Replacing:
    """Nothing was saved: the files would take the place of these, and may be of another mine."""

    would_replace: list[str]


def add_files(shelf: Shelf, asked: Files) -> State | Replacing:
    path = shelf.desk(asked.project).path
    paths = list(shelf.files_in(asked.folder).values())
    arrivals = arrivals_of(paths, asked.role, site_of(path).reading)
    in_use = read_contents(path).in_use
    roles = {each.source.role for each in arrivals} & {"plan", "table"}
    rivals = [in_use[role].name for role in ("plan", "table") if role in in_use]
    is_awaited = roles == {"table"} and "table" not in in_use
    if roles and not is_awaited and not asked.replace:
        return Replacing(rivals)
    with saving(path, asked.revision) as changes:
        notice = _take_in(changes, arrivals)
    return _state_of(path, notice)


def _take_in(changes: Changes, arrivals: Sequence[Arrival]) -> str:
    """Returns what each was taken as."""
    said = []
    for arrival in arrivals:
        source = arrival.source
        new = changes.add_entries(arrival.entries, changes.add_source(source))
        if source.role == "inspections":
            said.append(f"{source.name} gave {counted(new, 'new inspection')}.")
        else:
            said.append(f"Took {source.name} as the {source.role}.")
    return " ".join(said)


@contextmanager
def _changing(shelf: Shelf, asked: Change) -> Iterator[Changes]:
    with saving(shelf.desk(asked.project).path, asked.revision) as changes:
        yield changes


@dataclass(frozen=True)
class Correction(Change):
    corrections: dict[str, Any]
    calibrate: bool


def correct(shelf: Shelf, asked: Correction) -> State:
    path = shelf.desk(asked.project).path
    corrected_site(site_keys_of(path, read_contents(path)), asked.corrections)
    with _changing(shelf, asked) as changes:
        changes.correct(asked.corrections, asked.calibrate)
    return state(shelf, asked)


@dataclass(frozen=True)
class Withdrawal(Change):
    kind: Literal["file", "inspection"]
    number: int


def withdraw(shelf: Shelf, asked: Withdrawal) -> State:
    with _changing(shelf, asked) as changes:
        if asked.kind == "file":
            changes.withdraw_source(asked.number)
        else:
            changes.withdraw_entry(asked.number)
    return state(shelf, asked)


@dataclass(frozen=True)
class Inspection(Change):
    pillar: str
    inspected: str
    observed: Literal["", "stable", "unstable", "failed"] = ""
    width: str = ""
    notes: str = ""


def inspect(shelf: Shelf, asked: Inspection) -> State:
    ((inspected,),) = as_iso([np.array([asked.inspected.strip()], dtype=object)])
    width = COLUMNS["width"].check(asked.width) if asked.width.strip() else None
    notes = " ".join(asked.notes.split())
    entry = Entry(asked.pillar.strip(), inspected, asked.observed, width, notes, "typed in")
    if entry.day is None:
        raise InputError("give the date of the inspection, as 2024-06-30")
    if not entry.pillar or not (entry.observed or width or notes):
        raise InputError("give the pillar, and what was seen or measured")
    with _changing(shelf, asked) as changes:
        changes.add_entries([entry])
    return _state_of(shelf.desk(asked.project).path, f"The inspection of {entry.pillar} is saved.")


@dataclass(frozen=True)
class Workspace(OfProject):
    """What no rating depends on: the pillars that are taken away, and what is typed in forms."""

    parts: dict[Literal["without", "remediation", "recovery", "design"], Any] = field(
        default_factory=dict
    )


def keep_workspace(shelf: Shelf, asked: Workspace) -> Nothing:
    with saving(shelf.desk(asked.project).path, None) as changes:
        changes.keep_workspace({str(name): part for name, part in asked.parts.items()})
    return Nothing()
