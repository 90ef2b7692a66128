"""The figures of a design's layout and barriers, as its result and its JSON have them."""

from dataclasses import dataclass, field
from typing import TypedDict

from pillarwise.assessment.register import Register
from pillarwise.decisions.design.limits import Limit
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.files.disk import Writer
from pillarwise.report.document import Section


class Governing(TypedDict):
    """The limit that settles a size. Its scenario and year are None if it does so today."""

    governed_by: str
    governing_scenario: str | None
    governing_year: float | None


class LayoutFigures(TypedDict):
    """The count of a layout's `pillars`, its `extraction`, and today's figures of its worst pillars."""

    pillars: int
    extraction: float
    fos: float
    p_failure: float
    risk: str


class BarrierFigures(Governing):
    """Sizes are in m, and the panel's are as it is drawn. Each figure is the worst of any year.

    `fos`, `p_failure` and `next_panel_fos` are with one panel lost. If `fos_both_sides` is under 1,
    `width_for_both_sides` is the width that brings it to 1.
    """

    width: float
    width_to_height: float
    fos: float
    p_failure: float
    next_panel_fos: float
    fos_both_sides: float
    width_for_both_sides: float | None
    panel_width: float
    panel_length: float


@dataclass(frozen=True)
class DrawnLayout:
    """What a layout adds to a design, which is nothing if none is drawn.

    Its `sizes` are those that hold on the plan, and its `register` is what `assess` gives for that.
    """

    sizes: Sizes
    sections: list[Section] = field(default_factory=list)
    layout: LayoutFigures | None = None
    barrier: BarrierFigures | None = None
    register: Register | None = None
    assumptions: list[str] = field(default_factory=list)
    writers: dict[str, Writer] = field(default_factory=dict)


def governing(limit: Limit) -> Governing:
    scenario = limit.year.scenario
    return Governing(
        governed_by=limit.name,
        governing_scenario=None if scenario is None else scenario.name,
        governing_year=None if scenario is None else limit.year.number,
    )
