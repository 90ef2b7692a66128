"""What it takes to declare a learner, and the scaling that every learner is fitted behind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats

Settings: TypeAlias = dict[str, Any]
Estimator: TypeAlias = Any
"""Anything with scikit-learn's `fit` and `predict`."""

MAX_ROWS = 20_000
MAX_KERNEL_ROWS = 2_000  # for learners whose cost grows as the cube of the rows


@dataclass(frozen=True)
class Parameter:
    low: float
    high: float
    scale: Literal["whole", "linear", "log"] = "whole"

    def at(self, share: float) -> float:
        """The value at a share of the range.

        Any but a whole number keeps two digits: validation cannot tell finer ones apart, and a
        search then meets the same settings again.
        """
        if self.scale == "whole":
            return int(min(self.low + share * (self.high - self.low + 1), self.high))
        if self.scale == "log":
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + (self.high - self.low) * share
        return min(max(float(f"{value:.2g}"), self.low), self.high)

    def allows(self, value: object) -> bool:
        kinds = (int,) if self.scale == "whole" else (int, float)
        return isinstance(value, kinds) and self.low <= value <= self.high


@dataclass(frozen=True)
class Learner:
    """`build` takes the seed, the number of rows and the settings. `printed` is the paper's optimum.

    `stages` gives a fitted model's predictions (trees, rows) with each number of its trees, so that
    one fit scores every `n_estimators`. A learner that is slow to fit has a `shortlist` of settings,
    which stands in for a search when all the learners are compared. It leaves `n_estimators` open.
    """

    title: str
    build: Callable[..., Estimator]
    space: Mapping[str, Parameter] = field(default_factory=dict)
    printed: Settings = field(default_factory=dict)
    stages: Callable[[Estimator, Floats], Floats] | None = None
    most_rows: int = MAX_ROWS
    shortlist: Sequence[Settings] = ()

    def settings_at(self, point: Floats) -> Settings:
        """The settings at a point of the unit cube, which has an axis for each parameter."""
        pairs = zip(self.space.items(), point.tolist(), strict=True)
        return {name: parameter.at(share) for (name, parameter), share in pairs}

    def require_rows(self, rows: int) -> None:
        if rows > self.most_rows:
            raise InputError(f"{self.title} takes at most {self.most_rows:,} rows, not {rows:,}")


@dataclass(frozen=True)
class Budget:
    """Either search, `cco` or `random`, tries population x (generations + 1) candidates."""

    search: str = "cco"
    population: int = 10
    generations: int = 9

    def __post_init__(self) -> None:
        if self.search not in ("cco", "random"):
            raise InputError(f"search is cco or random, not {self.search!r}")
        if not (4 <= self.population <= 1000 and 0 <= self.generations <= 1000):
            raise InputError("population must be 4 to 1,000, and generations 0 to 1,000")


class Scaling:
    """Fills gaps with the median, and maps each input to -1..1, as the rows that it is made from say."""

    def __init__(self, inputs: Floats) -> None:
        known = np.where(np.isnan(inputs).all(0), 0, inputs)
        self.fill = np.nanmedian(known, 0)
        low, high = np.nanmin(known, 0), np.nanmax(known, 0)
        self.centre = (high + low) / 2
        self.reach = np.where(high > low, (high - low) / 2, 1)

    def filled(self, inputs: Floats) -> Floats:
        return np.where(np.isnan(inputs), self.fill, inputs)

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray((self.filled(inputs) - self.centre) / self.reach)
