"""One comparison with a value from elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pillarwise.rock.arrays import Floats


@dataclass(frozen=True)
class Check:
    """`tolerance` is relative, or absolute where zero is expected."""

    name: str
    source: str
    expected: float
    measured: float
    tolerance: float

    @property
    def error(self) -> float:
        return self.measured / self.expected - 1 if self.expected else self.measured

    @property
    def passed(self) -> bool:
        return bool(abs(self.error) <= self.tolerance)


def worst(errors: Sequence[float] | Floats) -> float:
    """The error that is farthest from 0. A NaN wins."""
    return float(errors[int(np.argmax(np.abs(errors)))])
