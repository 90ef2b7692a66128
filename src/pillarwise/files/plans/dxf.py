"""Opening a DXF file, sloppy or not, and what its header says of its unit."""

import gc
import io
import logging
import re
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ezdxf
from ezdxf import recover
from ezdxf.audit import AuditError

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import Drawing
from pillarwise.files.plans.dxf_entities import shown

METRES = {1: 0.0254, 2: 0.3048, 4: 0.001, 5: 0.01, 6: 1.0, 10: 0.9144, 14: 0.1, 21: 1200 / 3937}
"""The length of each $INSUNITS that a mine plan may be in."""
_UNREADABLE = (
    *(ezdxf.DXFError, OSError, ValueError, LookupError, ArithmeticError, StopIteration),
    *(TypeError, AttributeError, struct.error),
)
_GUESSED = (AuditError.INVALID_FLOATING_POINT_VALUE, AuditError.INVALID_INTEGER_VALUE)
_R2000_HEADER = b"0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1015\n0\nENDSEC\n"
_BARE_POLYLINE = re.compile(
    rb"(?m)^( *0\nLWPOLYLINE\n(?: *(?:5|330|8|6|62|370)\n.*\n)*+)(?! *(?:10[02]|67|48|60|4[1-4]\d)\n)"
)


def read_dxf(data: bytes, whole: bool = False) -> Drawing:
    if re.match(rb"AC10\d\d", data):
        raise InputError("this is a DWG file; save it as DXF")
    try:
        with _quiet(), _without_collection():
            document = _opened(data)
            drawing = shown(document, whole)
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"not a readable DXF file ({error or 'it ends too soon'})") from None
    if b"$INSUNITS" in data:  # ezdxf fills in a header that is missing, and says metres
        drawing.unit = METRES.get(document.header.get("$INSUNITS", 0))
        drawing.imperial = document.header.get("$MEASUREMENT") == 0
    return drawing


def _opened(data: bytes) -> Any:
    """Recovery is slower, so it comes second. A number that it has to guess at is refused."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "plan.dxf")
        path.write_bytes(data)
        try:
            document = ezdxf.readfile(path)
            if len(document.modelspace()):
                return document
        except _UNREADABLE:
            pass
    tidy = re.sub(rb"[ \t\r]+(?=\n)", b"", data.removeprefix(b"\xef\xbb\xbf")).lstrip(b"\n")
    if not re.search(rb"\n *0\nEOF\s*\x1a?\s*$", tidy[-200:]):
        raise InputError("not a readable DXF file, or one that is cut short")
    tidy = _BARE_POLYLINE.sub(rb"\g<1>100\nAcDbEntity\n100\nAcDbPolyline\n", tidy)
    if b"\nLWPOLYLINE\n" in tidy:  # R12 has none, so ezdxf reads none in what claims to be R12
        tidy = re.sub(rb"(\$ACADVER\n *1\n)AC100\d", rb"\1AC1015", tidy, count=1)
        tidy = tidy if b"$ACADVER" in tidy else _R2000_HEADER + tidy
    document, auditor = recover.read(io.BytesIO(tidy))
    for fix in (*auditor.fixes, *auditor.errors):
        if fix.code in _GUESSED:
            raise InputError(f"a number in it is damaged ({fix.message})")
    return document


@contextmanager
def _without_collection() -> Iterator[None]:
    """A file is many objects that all stay in use; to look for garbage takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def _quiet() -> Iterator[None]:
    log = logging.getLogger("ezdxf")
    before = log.disabled
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = before
