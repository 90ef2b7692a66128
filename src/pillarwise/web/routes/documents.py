"""What the app makes of a project: downloads, plans of work, and its history."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pillarwise.assessment.register import records
from pillarwise.decisions.rounds import round_of
from pillarwise.errors import InputError
from pillarwise.project import database
from pillarwise.project.changes import saving
from pillarwise.project.contents import read_contents
from pillarwise.project.history import listing
from pillarwise.report.document import Document
from pillarwise.report.pages import fragment
from pillarwise.rock.quantities import checked
from pillarwise.web.desk import Assessed, Desk
from pillarwise.web.forms import STUDIES
from pillarwise.web.routes.projects import OfProject
from pillarwise.web.shelf import Shelf
from pillarwise.workflows.assess import write_register
from pillarwise.workflows.fieldsheet import write_fieldsheet
from pillarwise.workflows.history import history as history_of

_MOST_ENTRIES = 200


@dataclass(frozen=True)
class Download(OfProject):
    file: Literal[
        "report.html",
        "register.xlsx",
        "register.dxf",
        "register.geojson",
        "ageing.csv",
        "fieldsheet.html",
        "fieldsheet.xlsx",
        "project",
    ]
    without: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Made:
    """Files to fetch from a `folder`. `html` is what the page shows of them, with users' text escaped."""

    folder: str
    files: list[str]
    revision: int
    html: str = ""
    notice: str = ""


def download(shelf: Shelf, asked: Download) -> Made:
    """Always of the project as it is saved now. A report or register that is no what-if is thereby issued."""
    desk = shelf.desk(asked.project)
    out = shelf.new_folder()
    if asked.file == "project":
        database.copy(desk.path, out / desk.path.name)
        return Made(out.name, [desk.path.name], read_contents(desk.path).revision)
    is_sheet = asked.file.startswith("fieldsheet")
    assessed = desk.current([] if is_sheet else asked.without)
    if is_sheet:
        write_fieldsheet(assessed.register, round_of(assessed.register), out, [asked.file])
    else:
        write_register(assessed.with_scenarios(), out, only=asked.file)
    if not (out / asked.file).exists():
        raise InputError(f"this project has nothing to put in {asked.file}")
    notice = "" if is_sheet or assessed.without else _issued(desk, assessed)
    name = f"what-if-{asked.file}" if assessed.without else asked.file
    (out / asked.file).rename(out / name)
    return Made(out.name, [name], assessed.contents.revision, notice=notice)


@dataclass(frozen=True)
class Issued:
    notice: str


def issue(shelf: Shelf, asked: OfProject) -> Issued:
    desk = shelf.desk(asked.project)
    return Issued(_issued(desk, desk.current([])))


def _issued(desk: Desk, assessed: Assessed) -> str:
    register = assessed.with_scenarios()
    with saving(desk.path, assessed.contents.revision) as changes:
        number = changes.issue(register)
    return f"These ratings are kept in the history, as register {number}."


@dataclass(frozen=True)
class Study(OfProject):
    """`values` are as they were typed in the study's form."""

    kind: Literal["remediation", "recovery", "design"]
    values: dict[str, str]


def study(shelf: Shelf, asked: Study) -> Made:
    path = shelf.desk(asked.project).path
    out = shelf.new_folder()
    revision = read_contents(path).revision
    typed = {name: text for name, text in asked.values.items() if text.strip()}
    document = _STUDIES[asked.kind](path, out, checked(typed, STUDIES[asked.kind]))
    html = fragment("sections", document.sections)
    return Made(out.name, sorted(file.name for file in out.iterdir()), revision, html)


def _remediation(path: Path, out: Path, values: dict[str, Any]) -> Document:
    from pillarwise.workflows.remediate import remediate

    return remediate(path, out=out, **values)


def _recovery(path: Path, out: Path, values: dict[str, Any]) -> Document:
    from pillarwise.workflows.recover import recover

    if "min_fos" not in values:
        raise InputError("give the least FoS that any pillar may have at any step")
    ways_in = [part.strip() for part in values.pop("access", "").split(";") if part.strip()]
    return recover(path, access=ways_in, out=out, **values)


def _design(path: Path, out: Path, values: dict[str, Any]) -> Document:
    from pillarwise.workflows.design import design

    return design(site=path, out=out, **values)


_STUDIES: dict[str, Callable[[Path, Path, dict[str, Any]], Document]] = {
    "remediation": _remediation,
    "recovery": _recovery,
    "design": _design,
}


@dataclass(frozen=True)
class Past(OfProject):
    pillar: str = ""
    since: str = ""
    until: str = ""


@dataclass(frozen=True)
class Told:
    html: str


def history(shelf: Shelf, asked: Past) -> Told:
    path = shelf.desk(asked.project).path
    found = history_of(
        path, pillar=asked.pillar.strip() or None, since=asked.since, until=asked.until
    )
    return Told(fragment("sections", found.document.sections))


@dataclass(frozen=True)
class Log:
    """The latest `entries`, of `count` in all."""

    count: int
    entries: list[dict[str, Any]]


def log(shelf: Shelf, asked: Past) -> Log:
    """The inspections whose id contains the text `pillar`, but for those in the table of pillars."""
    contents = read_contents(shelf.desk(asked.project).path)
    table = contents.observations_in
    wanted = asked.pillar.strip().casefold()
    entries = listing(
        [
            each
            for each in contents.log
            if (table is None or each.source != table.number)
            and wanted in each.entry.pillar.casefold()
        ]
    )
    return Log(len(entries), records(entries[::-1].head(_MOST_ENTRIES)))
