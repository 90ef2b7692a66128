"""What the training of a classifier and of a regressor both give."""

from typing import Any, NamedTuple, NotRequired, TypedDict

from pillarwise.learning.learner import Settings
from pillarwise.learning.model import Model
from pillarwise.report.document import Section


class Scored(TypedDict):
    """One learner's `metrics` on rows that it had not seen, and the `settings` that it was given.

    A classifier also has `grouped_metrics`, with whole groups left out; None if there were no groups.
    """

    name: str
    metrics: dict[str, Any]
    settings: Settings
    grouped_metrics: NotRequired[dict[str, Any] | None]


class Fitted(NamedTuple):
    """The `model` that is chosen, every learner that was tried, best first, and the report."""

    model: Model
    tried: list[Scored]
    sections: list[Section]
