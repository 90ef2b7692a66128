"""Reading and writing files, with errors that say what to do."""

import codecs
import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import chardet

from pillarwise.errors import InputError
from pillarwise.wording import option

PathLike: TypeAlias = str | os.PathLike[str]
Writer: TypeAlias = Callable[[Path], object]

MAX_BYTES = 200_000_000
# Short tables hold too few letters to tell one-byte code pages apart, so Windows-1252 is the only
# one that is tried. The others can be named.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030"]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if data is None or len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    return data


def source_of(path: Path, data: bytes) -> dict[str, str]:
    return {"file": path.name, "sha256": hashlib.sha256(data).hexdigest()}


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in. A file's own mark of UTF-8 outranks `encoding`."""
    if encoding and data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    encoding = (
        encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    )
    if encoding is None:
        raise InputError("this is not a text file")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot be read as {encoding}; save it as UTF-8 ({error})") from None


def is_among(path: Path, inputs: Iterable[object]) -> bool:
    """Whether a file is one of those `inputs` that are files."""
    sources = [s for s in inputs if isinstance(s, str | os.PathLike) and os.access(s, os.F_OK)]
    with writing(path):
        return path.exists() and any(path.samefile(source) for source in sources)


def refuse_overwrite(outputs: Iterable[Path], inputs: Collection[object]) -> None:
    """Stop, before any work is done, if an output would replace an input."""
    for output in outputs:
        if is_among(output, inputs):
            raise InputError(
                f"{output} is an input and would be overwritten; choose another with {option('out')}"
            )


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_held = isinstance(error, PermissionError)
        hint = "; if it is open in another program, close it" if is_held else ""
        raise InputError(f"cannot write {path}: {error.strerror or error}{hint}") from None


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Write each file beside its place, and move them in only once all are whole."""
    drafts = {path: path.with_name(f".{os.getpid()}.{path.name}") for path in writers}
    try:
        for path, write in writers.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                if path.exists():
                    path.open("ab").close()  # fails now, not halfway, if Excel holds the file
                write(drafts[path])
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def text_writer(text: str) -> Writer:
    return lambda path: path.write_text(text, encoding="utf-8")
