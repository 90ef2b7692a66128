"""`withdraw`: take back what a project took in by mistake."""

from pathlib import Path

from pillarwise.files.disk import PathLike
from pillarwise.project.changes import saving
from pillarwise.project.contents import read_contents


def withdraw(
    project: PathLike, *, inspection: int | None = None, file: int | None = None
) -> list[str]:
    """Take back an inspection or a file, by the number that `history` gives it; and say what, in words.

    A file takes its inspections with it, and the one that it replaced is in use again. Registers that
    were issued stay as they are.
    """
    path = Path(project)
    taken = []
    with saving(path, read_contents(path).revision) as changes:
        if inspection is not None:
            entry = changes.withdraw_entry(inspection)
            taken.append(f"the inspection of {entry.pillar} ({entry.place})")
        if file is not None:
            source = changes.withdraw_source(file)
            taken.append(f"the {source.role} {source.name}")
    return taken
