"""One comparison with a value from elsewhere."""

from dataclasses import dataclass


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
