"""Splitting rows for validation, and sharing the fits out among processes."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Floats, Indices
from pillarwise.threads import thread_count

Fold: TypeAlias = tuple[Indices, Indices]
"""The rows to fit on, and the rows held out."""
Result = TypeVar("Result")

MOST_GROUPS = 30


def twins(inputs: Floats) -> Indices:
    """A number for each row, shared by rows with the same inputs."""
    return np.unique(np.nan_to_num(inputs, nan=np.inf), axis=0, return_inverse=True)[1].ravel()


def random_folds(inputs: Floats, outputs: NDArray[Any], count: int, seed: int) -> list[Fold]:
    """Folds that share out each level, or each stretch of a number, evenly.

    Rows with the same inputs stay together, or a model would be tested on what it has seen.
    """
    random = np.random.default_rng(seed)
    sets = twins(inputs)
    typical = np.bincount(sets, outputs) / np.bincount(sets)
    order = np.lexsort((random.random(len(typical)), typical))
    rounds = math.ceil(len(order) / count)
    dealt = random.permuted(np.tile(np.arange(count), (rounds, 1)), axis=1).ravel()
    return _folds_of(dealt[order.argsort()][sets])


def holdout(sets: Indices, share: float, seed: int) -> Fold:
    """A random split, with a share of the `sets` of rows held out."""
    held = np.random.default_rng(seed).permutation(sets.max() + 1) < round(share * (sets.max() + 1))
    return np.flatnonzero(~held[sets]), np.flatnonzero(held[sets])


def group_folds(groups: NDArray[Any]) -> list[Fold]:
    """Leave out one group at a time; past MOST_GROUPS, several."""
    return _folds_of(np.unique(groups, return_inverse=True)[1] % MOST_GROUPS)


def _folds_of(numbers: Indices) -> list[Fold]:
    return [
        (np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in np.unique(numbers)
    ]


def in_turn(work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
    """As `in_parallel`, but in this process, for jobs that take less time than starting others."""
    import scipy.linalg  # noqa: F401 (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    for job in jobs:
        with threadpool_limits(1, "blas"):
            result = work(*job)
        yield result


def in_parallel(work: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
    """The results in order. Each job runs on one thread: more would only get in each other's way."""
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(thread_count(), return_as="generator")
    results: Iterator[Result] = pool(delayed(work)(*job) for job in jobs)
    return results
