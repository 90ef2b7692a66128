"""Writing a study's report."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from pillarwise.files.disk import PathLike, Writer, refuse_overwrite, text_writer
from pillarwise.files.outputs import write_folder
from pillarwise.report.document import Document

Result = TypeVar("Result", bound=Document)

OUTPUTS = ("report.html", "result.json")


def protect(out: PathLike | None, inputs: Collection[object], more: Iterable[str] = ()) -> None:
    """Stop now if publishing to `out` would replace an input."""
    refuse_overwrite([] if out is None else [Path(out, name) for name in (*OUTPUTS, *more)], inputs)


def publish(
    document: Result,
    out: PathLike | None,
    more: Mapping[str, Writer] | None = None,
    replaces: Mapping[str, bytes] | None = None,
) -> Result:
    """Write the page, its JSON and any `more` files into the folder `out`, if there is one.

    `replaces` has the files that only some runs write, each with a mark by which it is known to be ours.
    One that this run does not write is deleted, so that it cannot pass for this run's.
    """
    if out is not None:
        as_json = json.dumps(document.to_dict(), indent=1, allow_nan=False)
        writers = {"report.html": text_writer(document.page()), "result.json": text_writer(as_json)}
        write_folder(Path(out), {**writers, **(more or {})}, replaces=replaces)
    return document
