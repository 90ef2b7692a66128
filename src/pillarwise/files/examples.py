"""Where the examples are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "examples"
_IN_CHECKOUT = _PACKAGE.parents[1] / "examples"

EXAMPLES = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
