"""Many solves at once, on threads: the kernels release the interpreter's lock."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias, TypeVar

from pillarwise.errors import InputError
from pillarwise.progress import listener
from pillarwise.simulation.case import Case
from pillarwise.simulation.model import model_of
from pillarwise.simulation.proportions import SUPPORT
from pillarwise.simulation.ratios import case_of, simulated_ratios
from pillarwise.simulation.solution import solve
from pillarwise.threads import thread_count
from pillarwise.wording import counted

_SECONDS_PER_ZONE = 1.5e-4
_SECONDS_TO_START = 2
_SLOWER_WITH_STRUCTURE = 2
_TIMED_JOBS = 20  # the sample from which the time of all is judged
Proportions: TypeAlias = tuple[tuple[str, float], ...]
Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    """A solution without its fields. `trouble` says why there is no answer, if there is none."""

    collapsed: bool = False
    strength: float | None = None
    yielded_fraction: float | None = None
    no_peak: bool = False
    trouble: str = ""


def as_finished(
    work: Callable[[Job, threading.Event], Result], jobs: Iterable[Job], workers: int
) -> Iterator[tuple[Job, Result]]:
    """Do the jobs, a few ahead. Once the caller stops listening, the event tells `work` to stop too."""
    cancel = threading.Event()
    waiting = iter(jobs)
    with ThreadPoolExecutor(workers) as pool:
        try:
            running = {pool.submit(work, job, cancel): job for job in islice(waiting, 2 * workers)}
            while running:
                done, _ = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
                for job in islice(waiting, len(done)):
                    running[pool.submit(work, job, cancel)] = job
                for future in done:
                    yield running.pop(future), future.result()
        finally:
            cancel.set()


def solve_each(cases: Iterable[Case]) -> dict[Case, Outcome]:
    """Solve each distinct case once."""
    return _each(_outcome, cases, lambda case: _SECONDS_PER_ZONE * _zone_count(case))


def ratios_of_each(pillars: Iterable[Proportions]) -> dict[Proportions, dict[str, float | None]]:
    """The `simulated_ratios` of each distinct pillar. One that cannot be meshed has none."""

    def work(pillar: Proportions, cancel: threading.Event) -> dict[str, float | None]:
        try:
            return simulated_ratios(dict(pillar), cancel)
        except InputError:
            return {"flawed": None, "supported": None}

    def seconds(pillar: Proportions) -> float:
        keys = dict(pillar)
        solves = 2 if keys.keys() & SUPPORT else 1
        unsupported = {name: value for name, value in keys.items() if name not in SUPPORT}
        return (
            _SLOWER_WITH_STRUCTURE * _SECONDS_PER_ZONE * solves * _zone_count(case_of(unsupported))
        )

    return _each(work, pillars, seconds)


def _each(
    work: Callable[[Job, threading.Event], Result],
    jobs: Iterable[Job],
    seconds: Callable[[Job], float],
) -> dict[Job, Result]:
    """It says first how long they will take on an ordinary processor, by the `seconds` of a sample."""
    distinct = list(dict.fromkeys(jobs))
    if not distinct:
        return {}
    sample = distinct[:: math.ceil(len(distinct) / _TIMED_JOBS)]
    usual_seconds = sum(map(seconds, sample)) / len(sample)
    turns = len(distinct) / min(thread_count(), len(distinct))
    duration = _in_words(_SECONDS_TO_START + usual_seconds * turns)
    listener().notice(f"Simulating {counted(len(distinct), 'case')} directly: roughly {duration}.")
    finished = as_finished(work, distinct, thread_count())
    return dict(listener().track(finished, len(distinct), "Simulating"))


def _in_words(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.0f} h"


def _zone_count(case: Case) -> int:
    try:
        return model_of(case).mesh.zone_count
    except InputError:
        return 0


def _outcome(case: Case, cancel: threading.Event) -> Outcome:
    try:
        solution = solve(case, cancel=cancel)
    except InputError as error:
        return Outcome(trouble=str(error))
    if not solution.answered:
        return Outcome(trouble=f"it ended in {solution.status}")
    collapsed = solution.status == "collapse"
    return Outcome(collapsed, solution.strength, solution.yielded_fraction, solution.no_peak)
