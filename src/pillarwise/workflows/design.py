"""`design`: the pillars, rooms and barriers that meet a target, and a plan of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.evaluation import Methods, evaluate
from pillarwise.assessment.register import pillar_records
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.sizing import Sizes, sized
from pillarwise.decisions.years import TODAY
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.sites import SiteLike
from pillarwise.report.design_chart import design_chart
from pillarwise.report.document import Document, Section
from pillarwise.report.pages import Figure
from pillarwise.rock.formulas import SLENDER
from pillarwise.rock.quantities import COLUMNS
from pillarwise.workflows import design_findings as findings
from pillarwise.workflows.design_figures import (
    BarrierFigures,
    DrawnLayout,
    LayoutFigures,
    governing,
)
from pillarwise.workflows.design_request import Request, request_of
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.inputs import site_of

LAYOUT_FILES = {
    "layout.geojson": b'"pillarwise"',
    "layout.dxf": b"LAYOUT_PILLARS",
    "layout.csv": b"id,panel,kind",
}
"""Each with a mark by which one from an earlier run is known."""


@dataclass(kw_only=True)
class Design(Document):
    """Sizes are in m. `fos`, `p_failure` and the like are as `assess` gives them today.

    The width is `governed_by` one limit, perhaps in a scenario's year. `barrier` needs a panel_width.
    """

    width: float
    room_width: float
    length: float | None
    extraction: float
    fos: float
    p_failure: float
    risk: str
    method: str
    stress: float
    yielded_fraction: float | None
    flags: list[str]
    reason: str
    checks: dict[str, dict[str, float]]
    governed_by: str
    governing_scenario: str | None
    governing_year: float | None
    room_governed_by: str | None
    barrier: BarrierFigures | None
    layout: LayoutFigures | None
    warnings: list[str]
    inputs: dict[str, Any]
    target: dict[str, float]
    assumptions: list[str]
    not_checked: str

    @property
    def scenarios(self) -> pd.DataFrame:
        return self.tables["scenarios"]

    @property
    def views(self) -> pd.DataFrame:
        return self.tables["views"]


def design(
    *,
    target_fos: float | None = None,
    target_p_failure: float | None = None,
    allow_slender: bool = False,
    no_scenarios: bool = False,
    max_span: float | None = None,
    length_to_width: float | None = None,
    panel_width: float | None = None,
    panel_length: float | None = None,
    site: SiteLike = None,
    simulate: bool = False,
    out: PathLike | None = None,
    **quantities: Any,
) -> Design:
    """Find the least width, or the widest room, that meets a target.

    The quantities are the columns of a table, such as `height=4`. Whichever of `width` and `room_width`
    is left out is solved for. Raises InputError if no design will do.
    """
    protect(out, [site], LAYOUT_FILES)
    options = {
        "target_fos": target_fos,
        "target_p_failure": target_p_failure,
        "max_span": max_span,
        "length_to_width": length_to_width,
        "panel_width": panel_width,
        "panel_length": panel_length,
    }
    request = request_of(
        quantities,
        options,
        site_of(site),
        Methods(Simulator(direct=simulate)),
        allow_slender=allow_slender,
        no_scenarios=no_scenarios,
    )
    brief, sizes = sized(request.brief, request.width, request.room_width, request.max_span)
    drawn = DrawnLayout(sizes)
    if out is not None or request.panel_width is not None:
        from pillarwise.workflows.design_layout import drawn_layout_of

        drawn = drawn_layout_of(request, brief, sizes, written=out is not None)
    document = _document(request, brief, drawn, with_chart=out is not None)
    return publish(document, out, drawn.writers, replaces=LAYOUT_FILES)


def _document(request: Request, brief: Brief, drawn: DrawnLayout, with_chart: bool) -> Design:
    """The design in figures and words, from what `assess` gives for one of its pillars."""
    sizes = drawn.sizes
    mine = brief.pillars([sizes.width], room_width=sizes.room_width)
    register = register_of(evaluate(mine, brief.methods))
    (pillar,) = pillar_records(register.pillars)
    length = findings.length_of(register)
    warnings = findings.warnings_of(request, register)
    registers = [register] if drawn.register is None else [register, drawn.register]
    assumptions = [
        *findings.own_assumptions(brief, sizes),
        *drawn.assumptions,
        *findings.register_assumptions(registers),
    ]
    not_checked = findings.not_checked(registers[-1])
    charts = {"FoS over depth and width": _chart(brief, sizes)} if with_chart else {}
    sections = [
        findings.design_section(sizes, register, pillar, warnings, charts),
        findings.years_section(brief, mine),
        *drawn.sections,
        Section("Assumptions", assumptions, detail=True),
        Section("Not checked", [not_checked]),
    ]
    return Design(
        "Pillar design",
        sections,
        to_sign=True,
        width=pillar["width"],
        room_width=sizes.room_width,
        length=length if math.isfinite(length) else None,
        extraction=pillar["extraction"],
        fos=pillar["fos"],
        p_failure=pillar["p_failure"],
        risk=pillar["risk"],
        method=pillar["method"],
        stress=pillar["stress"],
        yielded_fraction=pillar["yielded_fraction"],
        flags=pillar["flags"],
        reason=pillar["reason"],
        checks=pillar["checks"],
        **governing(sizes.limit),
        room_governed_by=None if sizes.room_limit is None else sizes.room_limit.name,
        barrier=drawn.barrier,
        layout=drawn.layout,
        warnings=warnings,
        inputs=request.inputs,
        target=request.goals,
        assumptions=assumptions,
        not_checked=not_checked,
    )


def _chart(brief: Brief, sizes: Sizes) -> Figure:
    """Today's FoS over depth and width, with the lines on which the target is just met.

    It is by the surrogate wherever that can answer. Depth does not move strength, so solves are few.
    """
    given = brief.given
    target = brief.target
    widest = max(min(2 * sizes.width, brief.widest), sizes.width)
    widths = np.linspace(max(0.4 * sizes.width, 0.1), widest, 25)
    depths = np.linspace(max(0.2 * given["depth"], COLUMNS["depth"].low), 2 * given["depth"], 30)
    each_depth = np.repeat(depths, len(widths))
    cover = each_depth * given.get("least_cover", np.nan) / given["depth"]
    mine = brief.pillars(
        np.tile(widths, len(depths)),
        room_width=sizes.room_width,
        depth=each_depth,
        least_cover=cover,
    )
    shape = (len(depths), len(widths))
    methods = Methods()
    fos = []
    slacks = []
    for year in brief.years:
        ratings = evaluate(year.of(mine), methods).ratings
        fos.append(ratings.fos.reshape(shape))
        slacks.append(target.slack(ratings).reshape(shape))
    lines = {"target, today": slacks[0]}
    if brief.years != (TODAY,):
        lines["target, in every scenario"] = np.min(slacks, axis=0)
    slender = None
    if brief.forbids_slender:
        slender = SLENDER * max(year.of(mine).pillars.layout.height[0] for year in brief.years)
    return design_chart(widths, depths, fos[0], lines, (sizes.width, given["depth"]), slender)
