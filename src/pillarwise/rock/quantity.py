"""What it takes to declare a quantity, and to check a value against the declaration."""

import math
import numbers
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pillarwise.errors import InputError
from pillarwise.rock.units import FACTORS, spelling

_TYPED = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*([^\d\s.,].*)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # a decimal comma, or a thousands separator
# The units that a value is often given in by mistake, as FACTORS spells them and as they are printed.
_LIKELY_SLIPS = {
    "mm": "mm",
    "psi": "psi",
    "kpa": "kPa",
    "t/m3": "t/m3",
    "kn/m3": "kN/m3",
    "lb/ft3": "lb/ft3",
    "%": "%",
}


@dataclass(frozen=True)
class Quantity:
    """One name in tables, TOML files, flags and the glossary.

    `low` and `high` bound what is possible, not what a method was fitted on. `words` maps each
    value of a choice to its other spellings.
    """

    name: str
    help: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    aliases: tuple[str, ...] = ()
    kind: Literal["number", "whole", "text", "choice", "switch"] = "number"
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    default: float | str | None = None

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "whole")

    @property
    def symbol(self) -> str:
        """The unit as printed after a number."""
        return "" if self.unit == "fraction" else self.unit

    @property
    def span(self) -> str:
        """The possible values, in words."""
        if self.kind == "switch":
            return "true, false"
        if not self.numeric:
            return ", ".join(self.words) or "text"
        return f"{self.low:g} to {self.high:g} {self.symbol}".rstrip()

    def factor(self, unit: str) -> float | None:
        """What converts `unit` to this quantity's own; None if it measures something else."""
        return FACTORS[self.unit].get(spelling(unit))

    def impossible(self, value: float) -> str:
        """Why `value` cannot be, with the units that would make it possible."""
        fits: dict[float, str] = {}
        for unit, factor in FACTORS[self.unit].items():
            if self.low <= value * factor <= self.high and unit in _LIKELY_SLIPS:
                fits.setdefault(factor, _LIKELY_SLIPS[unit])
        hint = f"; if it is in {' or '.join(fits.values())}, state that unit" if fits else ""
        shown = f"{value:g} {self.symbol}".rstrip()
        return f"{shown} is impossible (possible: {self.span}){hint}"

    def choose(self, word: str) -> str | None:
        """The choice that `word` spells, if any."""
        word = plain_word(word)
        return next((k for k, others in self.words.items() if word == k or word in others), None)

    def check(self, value: object) -> Any:
        """A value from a TOML file, a flag or Python, made plain. Text may be "20 ft" or "6,5"."""
        if self.kind == "text":
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        if self.kind == "switch":
            if (word := str(value).casefold()) not in ("true", "yes", "false", "no"):
                raise InputError(f"{self.name}: {value!r} is not true or false")
            return word in ("true", "yes")
        if self.kind == "choice":
            if (choice := self.choose(str(value))) is None:
                raise InputError(f"{self.name}: {value!r} is not one of {self.span}")
            return choice
        number = self._number(value)
        if not self.low <= number <= self.high:
            raise InputError(f"{self.name}: {self.impossible(number)}")
        if self.kind == "whole" and not number.is_integer():
            raise InputError(f"{self.name}: {number:g} is not a whole number")
        return int(number) if self.kind == "whole" else number

    def _number(self, value: object) -> float:
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return float(value)
        text = unicodedata.normalize("NFKC", str(value)).strip()
        typed = _TYPED.fullmatch(text)
        if typed is None:
            raise InputError(
                f"{self.name}: {value!r} is not a number; write it as 6.5, or with a unit as '20 ft'"
            )
        digits, unit = typed.groups()
        if _AMBIGUOUS.fullmatch(digits):
            raise InputError(
                f"{self.name}: {value!r} could be {digits.replace(',', '')} or "
                f"{digits.replace(',', '.')}; write the one that is meant"
            )
        factor = self.factor(unit) if unit else 1.0
        if factor is None:
            raise InputError(f"{self.name}: {unit!r} is not a unit of {self.name}")
        return float(digits.replace(",", ".")) * factor


def plain_word(word: str) -> str:
    """A keyword however it was typed: in any case or width of letter, and with a full stop or without."""
    word = " ".join(unicodedata.normalize("NFKC", word).casefold().split())
    return word.removesuffix(".") or word


def by_name(*quantities: Quantity) -> dict[str, Quantity]:
    return {quantity.name: quantity for quantity in quantities}
