"""`withdraw`: take back what a project took in by mistake."""

from dataclasses import dataclass
from pathlib import Path

from pillarwise.assessment.log import Entry
from pillarwise.files.disk import PathLike
from pillarwise.project.changes import saving
from pillarwise.project.contents import Stored, read_contents


@dataclass(frozen=True)
class Withdrawn:
    """What was taken back. Each is None if it was not asked for."""

    inspection: Entry | None
    file: Stored | None

    @property
    def in_words(self) -> str:
        parts = []
        if self.inspection is not None:
            parts.append(f"the inspection of {self.inspection.pillar} ({self.inspection.place})")
        if self.file is not None:
            parts.append(f"the {self.file.role} {self.file.name}")
        return " and ".join(parts)


def withdraw(
    project: PathLike, *, inspection: int | None = None, file: int | None = None
) -> Withdrawn:
    """Take back an inspection or a file, by the number that `history` gives it.

    A file takes its inspections with it, and the one that it replaced is in use again. Registers that
    were issued stay as they are.
    """
    path = Path(project)
    with saving(path, read_contents(path).revision) as changes:
        return Withdrawn(
            inspection=None if inspection is None else changes.withdraw_entry(inspection),
            file=None if file is None else changes.withdraw_source(file),
        )
