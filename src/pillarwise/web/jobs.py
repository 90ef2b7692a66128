"""Long work on a thread of its own, which the page can watch and cancel."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pillarwise.errors import InputError
from pillarwise.progress import Item, Listener, heard_by
from pillarwise.web.words import Page
from pillarwise.wording import spoken_for


class Job(Listener):
    """`work` takes the event that cancels it."""

    def __init__(self, work: Callable[[threading.Event], Any]) -> None:
        self.cancel = threading.Event()
        self.report: dict[str, Any] = {"state": "running", "text": "Working", "share": None}
        self.thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[threading.Event], Any]) -> None:
        try:
            with heard_by(self), spoken_for(Page()):
                self.report = {"state": "done", "result": work(self.cancel)}
        except KeyboardInterrupt:
            self.report = {"state": "cancelled"}
        except InputError as error:
            self.report = {"state": "failed", "error": str(error)}
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.report = {
                "state": "failed",
                "error": f"pillarwise failed, and gave no result: {error!r}",
            }

    def pulse(self, text: str, share: float | None = None) -> None:
        if self.cancel.is_set():
            raise KeyboardInterrupt
        self.report = {"state": "running", "text": text, "share": share}

    def notice(self, text: str) -> None:
        self.pulse(text)

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            self.pulse(f"{label}: {done:,} of {total:,}", done / total)
            yield item
