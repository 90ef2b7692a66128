"""What a run may leave in its `--out` folder, so that a later run can clear it away."""

from collections.abc import Collection, Mapping
from pathlib import Path

from pillarwise.files.disk import Writer, is_among, write_all, writing

_OF_A_STUDY = {"result.json": b'"version"', "pillar.vtu": b"meshio"}
OF_A_REGISTER = {
    "register.geojson": b'"pillarwise"',
    "register.dxf": b"PILLARS_CRITICAL",
    "ageing.csv": b"scenario,year,id,fos,p_failure",
}
"""The files that only some runs write, each with a mark by which it is known to be ours."""
_MARK_WITHIN = 100_000  # bytes


def write_folder(
    out: Path,
    writers: Mapping[str, Writer],
    inputs: Collection[object] = (),
    replaces: Mapping[str, bytes] | None = None,
) -> None:
    """Write a run's files, and delete those of an earlier run that would pass for this one's.

    Those are a study's, and what the run `replaces` besides. Inputs and the user's own files stay.
    """
    stale = [
        out / name
        for name, mark in {**_OF_A_STUDY, **(replaces or {})}.items()
        if name not in writers and _has_mark(out / name, mark) and not is_among(out / name, inputs)
    ]
    for path in stale:
        with writing(path):
            path.open("ab").close()  # fails now, before anything is replaced, if a program holds it
    write_all({out / name: write for name, write in writers.items()})
    for path in stale:
        with writing(path):
            path.unlink()


def _has_mark(path: Path, mark: bytes) -> bool:
    with writing(path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return mark in file.read(_MARK_WITHIN)
