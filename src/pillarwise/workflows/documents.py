"""Writing a study's report."""

import json
from collections.abc import Collection, Iterable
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
    document: Result, out: PathLike | None, more: dict[str, Writer] | None = None
) -> Result:
    """Write the page, its JSON and any `more` files into the folder `out`, if there is one."""
    if out is not None:
        texts = (document.page(), json.dumps(document.to_dict(), indent=1, allow_nan=False))
        writers = dict(zip(OUTPUTS, map(text_writer, texts), strict=True)) | (more or {})
        write_folder(Path(out), writers)
    return document
