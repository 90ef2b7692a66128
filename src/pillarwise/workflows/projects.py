"""Saving an assessment to a project, and finding the register to compare it with."""

from pathlib import Path

import pandas as pd

from pillarwise.assessment.register import Register
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, is_among, writing
from pillarwise.files.registers.spreadsheets import read_register
from pillarwise.project import database
from pillarwise.project.changes import saving
from pillarwise.project.registers import document_of, issues_of
from pillarwise.wording import option
from pillarwise.workflows.inputs import Given, Inputs
from pillarwise.workflows.reading import MineAsRead


def check_target(given: Given, project: Path, is_what_if: bool) -> None:
    """Stop, before any work is done, if the assessment could not be saved there."""
    if not database.is_project(project):
        raise InputError(
            f"the name of a project ends in {database.SUFFIX}, and {project.name} does not"
        )
    if is_what_if:
        raise InputError(
            f"a what-if is not saved; leave out {option('without')} or {option('project')}"
        )
    is_another = database.is_project(given.table) and not is_among(project, [given.table])
    if is_another and database.has_contents(project):
        raise InputError(f"{project.name} is another project, and would be lost; name a new file")


def earlier_register(source: PathLike | Register) -> pd.DataFrame:
    """From a register in any form, or the last that a project issued."""
    if isinstance(source, Register) or not database.is_project(source):
        return read_register(source)
    if not (issues := issues_of(Path(source))):
        raise InputError(f"{Path(source).name} has issued no register to compare with")
    return read_register(document_of(Path(source), issues[-1].number))


def last_register(project: Path) -> pd.DataFrame | None:
    if database.has_contents(project) and issues_of(project):
        return earlier_register(project)
    return None


def save(project: Path, given: Given, inputs: Inputs, read: MineAsRead, register: Register) -> None:
    """What was given, and the register that came of it, in one transaction."""
    additions = inputs.additions
    assert additions is not None
    with writing(project):
        project.parent.mkdir(parents=True, exist_ok=True)
    if database.is_project(given.table) and not database.has_contents(project):
        database.copy(Path(str(given.table)), project)
    with saving(project, additions.contents.revision) as changes:
        for source in additions.sources:
            changes.add_source(source)
        changes.correct(additions.corrections, register.evaluation.methods.calibrate)
        changes.note_observations(read.observations)
        changes.note_places(read.places)
        changes.add_entries(read.carried)
        for source, entries in additions.inspections:
            changes.add_entries(entries, changes.add_source(source))
        changes.issue(register)
