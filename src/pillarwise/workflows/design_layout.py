"""A design's layout: what `assess` gives for it, and its barriers, in words."""

import math
from dataclasses import replace

from pillarwise.assessment.evaluation import evaluate
from pillarwise.assessment.register import Register
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions.design.barriers import HAIR, WITHIN
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.layout import Layout, Panel, laid_out
from pillarwise.decisions.design.panels import Panels, in_panels
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.decisions.years import TODAY
from pillarwise.report.design_chart import layout_plan
from pillarwise.report.document import Section
from pillarwise.wording import chance, counted, option, those_that_apply
from pillarwise.workflows.design_figures import (
    BarrierFigures,
    DrawnLayout,
    LayoutFigures,
    governing,
)
from pillarwise.workflows.design_files import layout_writers, unreadable
from pillarwise.workflows.design_request import Request


def drawn_layout_of(request: Request, brief: Brief, sizes: Sizes, written: bool) -> DrawnLayout:
    """Three panels with barriers if a panel_width is asked for, and otherwise one modest panel."""
    lone = brief.pillars([sizes.width], room_width=sizes.room_width).pillars
    panels = None
    if request.panel_width is not None:
        panels = in_panels(brief, sizes, Panel(request.panel_width, request.panel_length))
        layout = panels.layout
    elif lone.is_kind("sill", "crown")[0]:
        text = (
            "None is drawn: sills and crowns lie over one another, and not side by side on a plan."
        )
        return DrawnLayout(sizes, [Section("Layout", [text])])
    else:
        layout = laid_out(brief, sizes)
    register = register_of(evaluate(layout.mine, brief.methods))
    figures = _layout_figures(layout, register)
    section = _layout_section(brief, layout, register, figures, panels)
    writers = layout_writers(layout) if written else {}
    section.text += [f"Warning: {text}" for text in unreadable(writers, layout.site)]
    drawn = DrawnLayout(sizes, [section], layout=figures, register=register, writers=writers)
    if panels is None:
        return drawn
    return replace(
        drawn,
        sizes=panels.sizes,
        sections=[_barrier_section(brief, panels), section],
        barrier=_barrier_figures(panels),
        assumptions=_assumptions(brief),
    )


def _layout_figures(layout: Layout, register: Register) -> LayoutFigures:
    pillars = register.pillars
    return LayoutFigures(
        pillars=len(layout.plan),
        extraction=layout.extraction,
        fos=float(pillars["fos"].min()),
        p_failure=float(pillars["p_failure"].max()),
        risk=pillars["risk"].iloc[0],
    )


def _layout_section(
    brief: Brief, layout: Layout, register: Register, figures: LayoutFigures, panels: Panels | None
) -> Section:
    barriers = (layout.table["kind"] == "barrier").to_numpy()
    what = "one modest panel"
    if panels is not None:
        what = f"three panels of {layout.panel.width:.1f} by {layout.panel.length:.1f} m, with two barriers"
    missed = brief.missed(register.evaluation.ratings)
    short = missed["target_fos"] | missed["target_p_failure"]
    text = [
        f"The layout is made-up geometry for planning, and no survey: {what}. It has "
        f"{counted(figures['pillars'], 'pillar')}, and an extraction of {figures['extraction']:.1%}.",
        f"For it, assess gives today a least FoS of {figures['fos']:.2f} and a greatest p_failure of "
        f"{chance(figures['p_failure'])}. The worst risk is {figures['risk']}. {register.finding}",
        *(f"Warning: {warning}" for warning in register.warnings),
        *those_that_apply(
            (
                short.any(),
                f"Warning: Under whole-mine loads, {counted(short.sum(), 'pillar')} of it would miss the "
                f"target. Give {option('panel_width')} to design for those loads.",
            )
        ),
    ]
    if panels is not None and brief.years != (TODAY,):
        text.insert(2, f"In the scenarios, its least FoS is {panels.least_fos:.2f}.")
    outlines = layout.plan.outlines
    plan = layout_plan(layout.plan.boundary, outlines[~barriers], outlines[barriers])
    return Section("Layout", text, figures={"Plan": plan})


def _barrier_figures(panels: Panels) -> BarrierFigures:
    barrier = panels.barrier
    return {
        "width": barrier.width,
        "width_to_height": barrier.width_to_height,
        "fos": barrier.fos,
        "p_failure": barrier.p_failure,
        "next_panel_fos": barrier.next_panel_fos,
        "fos_both_sides": barrier.fos_both_sides,
        "width_for_both_sides": barrier.width_for_both_sides,
        **governing(barrier.limit),
        "panel_width": panels.layout.panel.width,
        "panel_length": panels.layout.panel.length,
    }


def _barrier_section(brief: Brief, panels: Panels) -> Section:
    barrier = panels.barrier
    site = brief.site
    drawn = panels.layout.panel
    when = "" if brief.years == (TODAY,) else " These are the worst figures of any scenario."
    wider = barrier.width_for_both_sides
    text = [
        f"Barriers of {barrier.width:.2f} m stop the loss of a panel up to {drawn.width:.2f} m wide, "
        f"which is {panels.panel.width:g} m rounded up to whole pillars and rooms. "
        f"Their width is governed by {barrier.limit.in_words}.",
        f"With every pillar of one panel lost, a barrier has FoS {barrier.fos:.2f} and p_failure "
        f"{chance(barrier.p_failure)}, and the least FoS in the other panels is "
        f"{barrier.next_panel_fos:.2f}. With the panels on both its sides lost, it has FoS "
        f"{barrier.fos_both_sides:.2f}.{when}",
        *those_that_apply(
            (
                barrier.fos_both_sides < 1,
                "Warning: A barrier would fail between two lost panels, and join their collapses. One "
                "cause, such as flooding or robbing, can take both."
                + (f" At {wider:.2f} m it would just bear their tributary load." if wider else ""),
            ),
            (
                barrier.width_to_height <= site.residual_none_up_to,
                f"Warning: At w/h {barrier.width_to_height:.1f}, a barrier is taken to keep no load "
                "once it fails.",
            ),
            (
                math.isinf(panels.panel.length),
                f"The panels are taken as {drawn.length:.0f} m long. The barrier itself meets the "
                f"target at any length, but a longer panel puts more load on the next: give "
                f"{option('panel_length')}.",
            ),
        ),
    ]
    return Section("Barriers", text)


def _assumptions(brief: Brief) -> list[str]:
    return [
        "A lost panel carries nothing: its rubble earns no credit. Its air blast, the caving of its "
        "roof and any water are not modelled.",
        "With one panel lost, each barrier must meet the target without failing, so no residual load is "
        f"counted on. The other panels' pillars may fall short of it by {HAIR:.0%} of their FoS.",
        f"A barrier is within {WITHIN:.0%} of the least width that does so, and no narrower than the "
        "pillars. It is solid from wall to wall: any heading through it takes strength that is counted.",
        "A barrier that is wider than a formula's cases has the strength of that formula's limit, so "
        "more width only spreads its load. A site's own formula has no such limit.",
        *those_that_apply(
            (brief.years != (TODAY,), "The plan is evaluated in the last year of each scenario.")
        ),
    ]
