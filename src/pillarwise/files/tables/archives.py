"""Tables inside zip files: workbooks, and the forms that publishers hand supplements out in."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from pillarwise.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
_DOCUMENT_PARTS = {"[Content_Types].xml", "content.xml"}
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".docx", ".pdf")


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
            yield archive
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ElementTree.ParseError) as error:
        raise InputError(
            f"not a readable workbook or zip file; damaged, or under a password? ({error})"
        ) from None


def unzipped(data: bytes) -> bytes:
    """The one table in a plain zip file. Anything else, a workbook included, comes back as it is."""
    if not data.startswith(b"PK\x03\x04"):
        return data
    with _opened(data) as archive:
        if _DOCUMENT_PARTS.intersection(names := archive.namelist()):
            return data
        tables = [n for n in names if n.lower().endswith(_TABLES) and "__MACOSX" not in n]
        if len(tables) != 1:
            raise InputError(f"the zip file holds {len(tables)} tables; unpack it and name one")
        return archive.read(tables[0])


def word_table(data: bytes) -> list[list[str]] | None:
    """The rows of a Word document's tables; None for any other file. Any zip file's size is checked."""
    if not data.startswith(b"PK\x03\x04"):
        return None
    with _opened(data) as archive:
        if "word/document.xml" not in archive.namelist():
            return None
        document = ElementTree.fromstring(archive.read("word/document.xml"))
    return [
        ["".join(t.text or "" for t in cell.iterfind(".//{*}t")) for cell in row.iterfind("{*}tc")]
        for row in document.iterfind(".//{*}tr")
    ]


def members(data: bytes, pattern: str) -> dict[str, bytes]:
    """The files in a zip file whose names match; nothing for any other kind of file."""
    if not data.startswith(b"PK\x03\x04"):
        return {}
    with _opened(data) as archive:
        names = [name for name in archive.namelist() if re.fullmatch(pattern, name, re.IGNORECASE)]
        return {name: archive.read(name) for name in names if "__MACOSX" not in name}


def with_member(data: bytes, name: str, content: bytes) -> bytes:
    """A zip file with one of its files replaced."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for member, old in members(data, ".*").items():
            archive.writestr(member, content if member == name else old)
    return buffer.getvalue()
