"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint to append to a message, or nothing where no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1, cutoff=0.66)
    return f" (did you mean {close[0]}?)" if close else ""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed; in the folder of pillarwise's source, run: "
            f'python -m pip install ".[{extra}]"'
        ) from None


def import_booster(name: str) -> ModuleType:
    """LightGBM or XGBoost, which load the system's OpenMP library as they are imported."""
    try:
        return import_module(name)
    except (OSError, ValueError) as error:  # XGBoost's own error is a ValueError
        raise InputError(
            f"{name} could not be loaded. It needs the OpenMP library: install libgomp1 on Linux, or run "
            f"`brew install libomp` on macOS ({str(error).strip().splitlines()[0]})"
        ) from None


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the name of a file or a section before any InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}" if place else str(error)) from None
