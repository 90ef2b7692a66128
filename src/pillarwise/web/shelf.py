"""The folder of projects that the app works in, and its scratch files."""

import secrets
import shutil
import tempfile
import threading
from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

import platformdirs

from pillarwise.errors import InputError
from pillarwise.files.disk import writing
from pillarwise.project.contents import read_contents
from pillarwise.project.database import SUFFIX, is_project
from pillarwise.project.sources import harmless
from pillarwise.web.desk import Desk

_MOST_OPEN = 3  # projects whose assessments stay in memory
_MOST_FOLDERS = 60  # of uploads and downloads


@dataclass(frozen=True)
class Listed:
    name: str
    changed: str


class Shelf:
    """A project is known to the page by its file's name alone. `first` is the one to open at the start."""

    def __init__(self, folder: Path, first: str | None = None) -> None:
        self.folder = folder.absolute()
        self.first = first
        self._desks: OrderedDict[str, Desk] = OrderedDict()
        self._finding = threading.Lock()  # requests come on several threads
        self._scratch = tempfile.TemporaryDirectory(
            prefix="pillarwise-", ignore_cleanup_errors=True
        )
        self._folders: OrderedDict[str, Path] = OrderedDict()

    @staticmethod
    def of(project: Path | None, folder: Path | None) -> "Shelf":
        if project is None:
            return Shelf(folder or platformdirs.user_data_path("pillarwise") / "projects")
        if not is_project(project):
            raise InputError(
                f"serve opens a {SUFFIX} file; drop {project.name} on its page instead"
            )
        read_contents(project)
        return Shelf(project.parent, project.name)

    def projects(self) -> list[Listed]:
        """The last to be changed comes first."""
        files = [path for path in self.folder.glob("*") if is_project(path) and path.is_file()]
        times = {path.name: path.stat().st_mtime for path in files if path.stat().st_size}
        return [
            Listed(name, datetime.fromtimestamp(times[name]).strftime("%Y-%m-%d %H:%M"))
            for name in sorted(times, key=times.__getitem__, reverse=True)
        ]

    def desk(self, name: str) -> Desk:
        if not is_project(name) or Path(name).name != name or not (self.folder / name).is_file():
            raise InputError(f"there is no project '{name}' in {self.folder}")
        with self._finding:
            desk = self._desks.pop(name, None) or Desk(self.folder / name)
            self._desks[name] = desk
            while len(self._desks) > _MOST_OPEN:
                self._desks.popitem(last=False)
        return desk

    def new_path(self, stem: str) -> Path:
        """An empty file under a name that no project has."""
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            path = self.folder / f"{harmless(stem)}{SUFFIX}"
            numbers = count(2)
            while path.exists():
                path = self.folder / f"{harmless(stem)}-{next(numbers)}{SUFFIX}"
            path.touch(exist_ok=False)
        return path

    def new_folder(self) -> Path:
        """For files on their way in or out. Its name is secret, and the oldest are deleted."""
        folder = Path(self._scratch.name, secrets.token_hex())
        with writing(folder):
            folder.mkdir()
        self._folders[folder.name] = folder
        while len(self._folders) > _MOST_FOLDERS:
            shutil.rmtree(self._folders.popitem(last=False)[1], ignore_errors=True)
        return folder

    def scratch_folder(self, name: str) -> Path:
        if name not in self._folders:
            raise InputError("those files are no longer kept; do that again")
        return self._folders[name]

    def files_in(self, folder: str) -> dict[str, Path]:
        """Those of a scratch folder, by their names."""
        return {path.name: path for path in sorted(self.scratch_folder(folder).iterdir())}

    def close(self) -> None:
        self._scratch.cleanup()
