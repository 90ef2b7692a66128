"""The table of a sweep, which is also its journal: a line is on the disk as soon as its run ends."""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import read_bytes, text_writer, write_all, writing
from pillarwise.simulation.revision import SOLVER_REVISION
from pillarwise.wording import option

FORMAT = 2
_SOLVER_OF_FORMAT_1 = 1  # which has no column for it


class RunLog:
    """Each line ends with its `solver`, the `format` and its `study`, so a torn or foreign one shows.

    Opening one writes nothing. Without a `path` the lines are only kept in memory.
    """

    def __init__(self, path: Path | None, columns: Sequence[str], study: str) -> None:
        self._path = path
        self._study = study
        self._columns = ["run", *columns]
        self._header = _line([*self._columns, "solver", "format", "study"])
        self.lines: dict[int, str] = {}
        self.stored_format = FORMAT
        if path is not None and path.exists():
            self._read(path)

    @property
    def solvers(self) -> set[int]:
        """The revisions of the solver that gave the runs so far."""
        return {int(line.rsplit(",", 3)[1]) for line in self.lines.values()}

    def add(self, run: int, values: Mapping[str, Any]) -> None:
        """Append a run of today's solver. The file must have been saved since it was opened."""
        row = {"run": run, **values}
        cells = [row.get(name) for name in self._columns]
        self.lines[run] = _line([*cells, SOLVER_REVISION, FORMAT, self._study])
        if self._path is not None:
            with writing(self._path), self._path.open("ab") as file:
                file.write(self.lines[run].encode())
                file.flush()
                os.fsync(file.fileno())

    def save(self) -> None:
        """Write the runs in order, in today's format, and without any torn line."""
        if self._path is not None:
            write_all({self._path: text_writer(self._text())})
        self.stored_format = FORMAT

    def table(self) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self._text()), dtype={"study": str})

    def _text(self) -> str:
        return self._header + "".join(self.lines[run] for run in sorted(self.lines))

    def _read(self, path: Path) -> None:
        text = read_bytes(path).decode("utf-8-sig", "replace")
        *whole, last = text.replace("\r\n", "\n").split("\n")
        if last.endswith(f",{self._study}"):
            whole.append(last)
        header, *lines = [line + "\n" for line in whole if line] or [last or self._header]
        if header == _line([*self._columns, "format", "study"]):
            self.stored_format = 1
            header = self._header
            lines = [self._from_format_1(line) for line in lines]
        sound = re.compile(rf"\d{{1,9}},.*,\d{{1,9}},{FORMAT},{self._study}\n")
        if header != self._header or not all(map(sound.fullmatch, lines)):
            raise InputError(
                f"{path} holds a different study, or has been edited; choose another with {option('out')}"
            )
        self.lines = {int(line.partition(",")[0]): line for line in lines}

    def _from_format_1(self, line: str) -> str:
        """The line in today's format, or nothing if it is not of this study."""
        ending = f",1,{self._study}\n"
        if not line.endswith(ending):
            return ""
        return f"{line.removesuffix(ending)},{_SOLVER_OF_FORMAT_1},{FORMAT},{self._study}\n"


def _line(cells: Sequence[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()
