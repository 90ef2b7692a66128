"""Long work on threads of its own, which the page can watch and cancel."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pillarwise.progress import Item, Listener, heard_by
from pillarwise.web.words import Page
from pillarwise.wording import spoken_for

_MOST_KEPT = 50  # jobs whose pages never came back for them


@dataclass(frozen=True)
class Progress:
    """`share` is of the step that `text` names, if its length is known."""

    state: Literal["running", "done", "cancelled"]
    text: str = ""
    share: float | None = None
    result: Any = None


class Job(Listener):
    """It counts as cancelled at once, though its thread runs on until its next word of progress."""

    def __init__(self, work: Callable[[], Any], label: str) -> None:
        self.cancel = threading.Event()
        self._over = threading.Event()
        self._progress = Progress("running", label)
        self._error: Exception | None = None
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def stop(self) -> None:
        self.cancel.set()
        self._over.set()

    def progress(self, patience: float) -> Progress:
        """Waits so many seconds for it to end. Raises what the work raised."""
        self._over.wait(patience)
        if self.cancel.is_set():
            return Progress("cancelled")
        if self._error is not None:
            raise self._error
        return self._progress

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with heard_by(self), spoken_for(Page()):
                self._progress = Progress("done", result=work())
        except KeyboardInterrupt:
            self.cancel.set()
        except Exception as error:
            self._error = error
        self._over.set()

    def pulse(self, text: str, share: float | None = None) -> None:
        if self.cancel.is_set():
            raise KeyboardInterrupt
        self._progress = Progress("running", text, share)

    def notice(self, text: str) -> None:
        self.pulse(text)

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        self.pulse(label, 0.0)
        for done, item in enumerate(items, 1):
            self.pulse(f"{label}: {done:,} of {total:,}", done / total)
            yield item


class Jobs:
    """The jobs that a page may still ask after, each under a secret name."""

    def __init__(self) -> None:
        self._jobs: OrderedDict[str, Job] = OrderedDict()

    def start(self, work: Callable[[], Any], label: str) -> str:
        name = secrets.token_urlsafe()
        self._jobs[name] = Job(work, label)
        while len(self._jobs) > _MOST_KEPT:
            self._jobs.popitem(last=False)[1].stop()
        return name

    def get(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def drop(self, name: str) -> None:
        if (job := self._jobs.pop(name, None)) is not None:
            job.stop()

    def close(self) -> None:
        for name in list(self._jobs):
            self.drop(name)
