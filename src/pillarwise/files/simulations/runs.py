"""The table of a sweep, which is also its journal: a line is on the disk as soon as its run ends."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import read_bytes, text_writer, write_all, writing
from pillarwise.wording import option

FORMAT = 1


class RunLog:
    """Each line ends with the `study` that it belongs to, so a torn or foreign one shows.

    Without a `path` the lines are only kept in memory.
    """

    def __init__(self, path: Path | None, columns: Sequence[str], study: str) -> None:
        self._path, self._stamp = path, {"format": FORMAT, "study": study}
        self._columns = ["run", *columns, *self._stamp]
        self._header = self._line(self._columns)
        self.lines: dict[int, str] = {}
        if path is not None and path.exists():
            self._resume(path)
        self.tidy()

    def add(self, run: int, values: Mapping[str, Any]) -> None:
        row = {"run": run, **values, **self._stamp}
        self.lines[run] = self._line([row.get(name) for name in self._columns])
        if self._path is not None:
            with writing(self._path), self._path.open("ab") as file:
                file.write(self.lines[run].encode())
                file.flush()
                os.fsync(file.fileno())

    def tidy(self) -> pd.DataFrame:
        """Put the runs in order, on the disk too, and return them."""
        text = self._header + "".join(self.lines[run] for run in sorted(self.lines))
        if self._path is not None:
            write_all({self._path: text_writer(text)})
        return pd.read_csv(io.StringIO(text), dtype={"study": str})

    def _resume(self, path: Path) -> None:
        text = read_bytes(path).decode("utf-8-sig", "replace")
        *whole, last = text.replace("\r\n", "\n").split("\n")
        ending = self._line(list(self._stamp.values()))
        if last.endswith(ending.rstrip()):
            whole.append(last)
        header, *lines = [line + "\n" for line in whole if line] or [last or self._header]
        if header != self._header or not all(
            line.endswith(ending) and line.partition(",")[0].isdecimal() for line in lines
        ):
            raise InputError(
                f"{path} holds a different study, or has been edited; choose another with {option('out')}"
            )
        self.lines = {int(line.partition(",")[0]): line for line in lines}

    @staticmethod
    def _line(cells: Sequence[Any]) -> str:
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(cells)
        return line.getvalue()
