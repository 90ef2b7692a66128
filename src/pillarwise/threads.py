"""How many threads a command may use, and sharing jobs among them."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from pillarwise.errors import InputError
from pillarwise.progress import Item, Listener, heard_by, listener

Answer = TypeVar("Answer")


def thread_count() -> int:
    """The cores open to this process, capped by PILLARWISE_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("PILLARWISE_THREADS", "").strip()
    if not cap:
        return cores or 1
    if not cap.isdecimal() or int(cap) < 1:
        raise InputError(f"PILLARWISE_THREADS must be a whole number from 1 up, not {cap!r}")
    return min(int(cap), cores or 1)


class _Notices(Listener):
    """Passes on a job's notices, such as that it compiles, but not each job's own progress."""

    def __init__(self, outer: Listener) -> None:
        self._outer = outer

    def notice(self, text: str) -> None:
        self._outer.notice(text)


def in_threads(job: Callable[[Item], Answer], items: Sequence[Item], label: str) -> list[Answer]:
    """The job's answer for each item, in order. Progress is reported, and a stop drops those not
    begun.
    """
    pool = ThreadPoolExecutor(thread_count())
    notices = _Notices(listener())

    def heard(item: Item) -> Answer:
        with heard_by(notices):
            return job(item)

    try:
        return list(listener().track(pool.map(heard, items), len(items), label))
    finally:
        pool.shutdown(cancel_futures=True)


def waited_for(job: Callable[[], Answer], label: str) -> Answer:
    """The answer of a job that is long calls to a library, which no stop can reach.

    It runs on a thread of its own, so that this one can report progress and be stopped. A stop
    leaves it to run out.
    """
    answer: Future[Answer] = Future()

    def run() -> None:
        try:
            answer.set_result(job())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    while not wait([answer], timeout=0.2).done:
        listener().pulse(label)
    return answer.result()


def cap_libraries() -> None:
    """Hold BLAS and OpenMP to the same cap. They read it once, as they load."""
    if os.environ.get("PILLARWISE_THREADS"):
        for library in ("OMP", "OPENBLAS", "MKL"):
            os.environ[f"{library}_NUM_THREADS"] = str(thread_count())
