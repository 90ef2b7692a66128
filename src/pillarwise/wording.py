"""Wording that messages share: counts, lists, probabilities, and the names of settings."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice


class Danger(str):
    """A sentence that tells of a danger to people. A page sets these, and no others, in red."""


class Decisive(str):
    """An assumption that moves the ratings at hand. A report puts these before the rest."""


def decisive(text: str, moves_a_rating: object = True) -> str:
    """The text, marked as Decisive if it moves a rating."""
    return Decisive(text) if moves_a_rating else text


def those_that_apply(*candidates: tuple[object, str]) -> list[str]:
    """The texts whose condition holds."""
    return [text for applies, text in candidates if applies]


def counted(count: object, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "pillar"), counted(1200, "pillar")
    ('1 pillar', '1,200 pillars')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def chance(probability: float) -> str:
    """A probability as it is printed. The model error allows nothing finer (safety rule 9).

    >>> chance(0.1234), chance(0.00042), chance(1e-8)
    ('0.123', '0.0004', 'under 0.0001')
    """
    if probability < 1e-4:
        return "under 0.0001"
    return f"{probability:.4f}" if probability < 1e-3 else f"{probability:.3f}"


def percent(probability: float) -> str:
    """A sampled probability, in a sentence. NaN must not read as a small one.

    >>> percent(0.2), percent(0.0042), percent(0.0), percent(math.nan)
    ('20 %', '0.4 %', 'under 0.1 %', 'not known')
    """
    if math.isnan(probability):
        return "not known"
    if probability < 0.001:
        return "under 0.1 %"
    if probability > 0.99:
        return "over 99 %"
    decimals = 1 if probability < 0.01 else 0
    return f"{100 * probability:.{decimals}f} %"


def percent_range(with_arching: float, governing: float) -> str:
    """Both ends of a sampled probability, where they differ.

    >>> percent_range(0.052, 0.2), percent_range(0.995, 0.999)
    ('20 % (5 % with arching)', 'over 99 %')
    """
    low, high = percent(with_arching), percent(governing)
    return high if low == high else f"{high} ({low} with arching)"


def listed(names: Collection[object], most: int = 4) -> str:
    """The first few names, and a count of the rest.

    >>> listed("AB"), listed("ABCDEF")
    ('A and B', 'A, B, C, D and 2 more')
    """
    words = [str(name) for name in islice(names, most)]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def agreeing(count: object, one: str, many: str) -> str:
    """The form of a word that goes with a count."""
    return one if count == 1 else many


class Interface:
    """How a message names what the user can set. This is Python's; a front end has its own."""

    def option(self, name: str) -> str:
        return f"the argument {name}"

    def setting(self, section: str, key: str = "") -> str:
        """Where something of a site file is set."""
        named = f"with {key} " if key else ""
        return f"{named}under [{section}] in a site file" if section else f"{named}in a site file"


_interface: ContextVar[Interface] = ContextVar("interface")


def option(name: str) -> str:
    """How the interface in use names an option, such as "the argument seed"."""
    return _interface.get(Interface()).option(name)


def setting(section: str, key: str = "") -> str:
    """Where the interface in use sets something, such as "under [plan] in a site file"."""
    return _interface.get(Interface()).setting(section, key)


@contextmanager
def spoken_for(interface: Interface) -> Iterator[None]:
    """Word messages for this interface, within the block."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)
