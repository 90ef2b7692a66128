"""Word from long jobs. The library is silent unless a front end listens."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")


class Listener:
    def notice(self, text: str) -> None:
        """Take a remark, such as how long a job will be."""

    def pulse(self, text: str) -> None:
        """Take word of where a job of unknown length has got to."""

    def so_far(self, text: str) -> None:
        """Take what is known already, to show if the rest turns out to be slow."""

    def caught_up(self) -> None:
        """Take word that the rest has come, so that what was known `so_far` is no longer news."""

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
        """Pass on the `total` items of a job as they come."""
        return items


_listener: ContextVar[Listener] = ContextVar("listener")


def listener() -> Listener:
    return _listener.get(Listener())


@contextmanager
def heard_by(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
