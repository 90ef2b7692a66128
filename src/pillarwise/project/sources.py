"""The files that a project holds, byte for byte."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd

from pillarwise.files.disk import read_bytes, writing
from pillarwise.files.plans.formats import plan_files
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
            text = given.to_csv(index=given.index.name not in (None, *given.columns))
            return Source(role, f"{role}.csv", {f"{role}.csv": text.encode()})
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


def harmless(name: str) -> str:
    """A file's name that leads nowhere else, on any system.

    >>> harmless("../up/a:b.csv")
    '_up_a_b.csv'
    """
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name)[-100:].strip(". ") or "unnamed"
