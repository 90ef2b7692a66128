"""One project as the app has it open: its latest assessments, which the page asks for by name."""

import secrets
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from pillarwise.assessment.evaluation import Evaluation, Methods, evaluate
from pillarwise.assessment.register import Register
from pillarwise.decisions import edits
from pillarwise.decisions.sliders import Slid, Sliders
from pillarwise.progress import listener
from pillarwise.project.changes import saving
from pillarwise.project.contents import Contents, read_contents
from pillarwise.project.database import ConflictError
from pillarwise.workflows.assess import register_shown
from pillarwise.workflows.inputs import Given, opened
from pillarwise.workflows.reading import read_mine

_MOST_KEPT = 3  # so that a page can go on with its last result when a later one is cancelled


@dataclass
class Assessed:
    """The `register` of the project's `contents` on a `day`, `without` some pillars. `today` has them all.

    That register leaves out the scenarios, which take as long again for each of their years.
    """

    contents: Contents
    day: date
    today: Evaluation
    without: tuple[str, ...]
    register: Register
    name: str = field(default_factory=secrets.token_hex)
    _sliders: Sliders | None = None
    _sliding: threading.Lock = field(default_factory=threading.Lock)
    _whole: Register | None = None
    _ageing: threading.Lock = field(default_factory=threading.Lock)

    def is_of(self, contents: Contents, day: date) -> bool:
        own = (self.contents.revision, self.contents.sources, self.day)
        return own == (contents.revision, contents.sources, day)

    def register_without(self, names: Sequence[str]) -> Register:
        """The register of the same contents, with these pillars taken away in place of its own."""
        names = _on_plan(self.today, names)
        return self.register if names == self.without else _register(self.today, names)

    def with_scenarios(self) -> Register:
        if not self.register.site.scenarios:
            return self.register
        with _turn(self._ageing):
            if self._whole is None:
                self._whole = register_shown(self.today, self.register.evaluation)
            return self._whole

    def slid(self, row: int, changes: Mapping[str, float]) -> Slid:
        """One at a time, since the sliders go on from the solves of their evaluation."""
        with self._sliding:
            if self._sliders is None or self._sliders.row != row:
                self._sliders = Sliders(self.register.evaluation, row)
            return self._sliders.at(changes)


class Desk:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._assessed: deque[Assessed] = deque(maxlen=_MOST_KEPT)
        self._assessing = threading.Lock()

    def assessed(self, name: str) -> Assessed:
        for each in list(self._assessed):
            if each.name == name:
                return each
        raise ConflictError(
            "the ratings on this page were out of date, and are being renewed; try again"
        )

    def current(self, without: Sequence[str]) -> Assessed:
        """Of the project as it is saved now. A pillar that is no longer on its plan is not taken away."""
        with _turn(self._assessing):
            contents = read_contents(self.path)
            day = date.today()
            same = [each for each in self._assessed if each.is_of(contents, day)]
            if same:
                today = same[-1].today
            else:
                contents, today = self._evaluated()
            names = _on_plan(today, without)
            for each in same:
                if each.without == names:
                    self._assessed.remove(each)
                    self._assessed.append(each)
                    return each
            found = Assessed(contents, day, today, without=names, register=_register(today, names))
            listener().pulse("Drawing")
            self._assessed.append(found)
            return found

    def _evaluated(self) -> tuple[Contents, Evaluation]:
        listener().pulse("Reading the files")
        with opened(Given(self.path)) as inputs:
            read = read_mine(inputs)
        assert inputs.additions is not None
        contents = inputs.additions.contents
        is_noted = contents.has_noted(read.observations) and set(read.places) <= set(inputs.places)
        if not is_noted:
            with suppress(ConflictError), saving(self.path, contents.revision) as changes:
                changes.note_observations(read.observations)
                changes.note_places(read.places)
        listener().pulse("Rating the pillars")
        calibrate = inputs.calibrate and read.mine.pillars.given("observed").any()
        return contents, evaluate(read.mine, Methods(model=read.model, calibrate=bool(calibrate)))


def _on_plan(today: Evaluation, names: Sequence[str]) -> tuple[str, ...]:
    """Those of the names that can be taken away, each once."""
    pillars = today.mine.pillars
    standing = set(pillars.ids[today.mine.placed & ~pillars.removed].tolist())
    return tuple(name for name in dict.fromkeys(names) if name in standing)


def _register(today: Evaluation, without: Sequence[str]) -> Register:
    shown = today.what_if(edits.without(today.mine, without)) if without else today
    listener().pulse("Writing up the register")
    return register_shown(today, shown, with_scenarios=False)


@contextmanager
def _turn(lock: threading.Lock) -> Iterator[None]:
    """Wait for any other job that does the same, in a way that can be cancelled."""
    while not lock.acquire(timeout=0.1):
        listener().pulse("Waiting for the assessment")
    try:
        yield
    finally:
        lock.release()
