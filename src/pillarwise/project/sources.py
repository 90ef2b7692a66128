"""The files that a project holds, byte for byte."""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from pillarwise.files.disk import read_bytes, writing
from pillarwise.files.plans.formats import plan_files
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.meanings import id_columns
from pillarwise.files.tables.sheets import TableLike

Role: TypeAlias = Literal["plan", "table", "site", "terrain", "assets", "model", "inspections"]
"""The newest file of each role is in use, and every file of inspections."""


@dataclass(frozen=True)
class Source:
    """`parts` has the file by its `name`, and for a shapefile its further files too."""

    role: Role
    name: str
    parts: Mapping[str, bytes]

    @staticmethod
    def of(role: Role, given: TableLike) -> "Source":
        if isinstance(given, pd.DataFrame):
            return Source(role, f"{role}.csv", {f"{role}.csv": _as_csv(given)})
        path = Path(given)
        if path.suffix.lower() == ".shp":
            return Source(role, path.name, plan_files(path)[0])
        return Source(role, path.name, {path.name: read_bytes(path)})

    @property
    def sha256(self) -> str:
        return hashlib.sha256(b"".join(data for _, data in sorted(self.parts.items()))).hexdigest()

    def unpack(self, folder: Path) -> Path:
        """Write it under a folder of its role's name, for the readers; returns its path."""
        folder = folder / self.role
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            for name, data in self.parts.items():
                (folder / harmless(name)).write_bytes(data)
        return folder / harmless(self.name)


def _as_csv(frame: pd.DataFrame) -> bytes:
    """A CSV file that reads as the frame does, whatever decimal mark and encoding the site states."""
    ids = id_columns([str(heading) for heading in frame.columns], {})
    cells = frame.astype(object)
    for j in range(cells.shape[1]):
        cells.iloc[:, j] = [_written(cell, is_id=j in ids) for cell in cells.iloc[:, j]]
    has_named_index = frame.index.name not in (None, *frame.columns)
    return cells.to_csv(index=has_named_index).encode("utf-8-sig")


def _written(cell: Any, is_id: bool) -> Any:
    """A float as text. Three decimals gain a fourth, so that their point cannot part thousands."""
    if not isinstance(cell, float) or math.isnan(cell):
        return cell
    text = text_of(cell)
    return text + "0" if re.search(r"\.\d{3}$", text) and not is_id else text


def harmless(name: str) -> str:
    """A file's name that leads nowhere else, on any system.

    >>> harmless("../up/a:b.csv")
    '_up_a_b.csv'
    """
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[-100:].strip(". ") or "unnamed"
