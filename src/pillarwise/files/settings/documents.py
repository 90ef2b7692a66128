"""TOML files, and the simplest of them: a case."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pillarwise.errors import InputError, located
from pillarwise.files.disk import PathLike, decode, read_bytes
from pillarwise.rock.quantities import CASE_KEYS, checked, plain_key

FORMAT = 1
"""The version of site, case and study files. A file that states none is version 1."""


@contextmanager
def toml_document(source: PathLike | Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The keys of a file, or of a mapping that stands for one. Errors inside gain the file's name."""
    data = source if isinstance(source, Mapping) else read_bytes(Path(source))
    with located("" if isinstance(source, Mapping) else Path(source).name):
        try:
            parsed = (
                tomllib.loads(decode(data)[0].replace("\xa0", " "))
                if isinstance(data, bytes)
                else data
            )
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(
                f'{error}. Write one key = value a line, with "quotes" around words and a point for '
                "decimals"
            ) from None
        document = {plain_key(name): value for name, value in parsed.items()}
        if len(document) < len(parsed):
            raise InputError("a key is given twice, in different spellings")
        if (version := document.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
            raise InputError(f"format {version!r} is not known; this pillarwise reads {FORMAT}")
        yield document


def read_case(source: PathLike | Mapping[str, Any]) -> dict[str, Any]:
    with toml_document(source) as document:
        return checked(document, CASE_KEYS)


def section(document: dict[str, Any], name: str) -> Mapping[str, Any]:
    """Take a [section] out of a document."""
    found = document.pop(name, {})
    if not isinstance(found, Mapping):
        raise InputError(f"{name} must be a section: a line [{name}] with keys below it")
    return found
