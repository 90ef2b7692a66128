"""A design in words and tables. Nothing here sizes anything."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pillarwise.assessment.mine import Mine
from pillarwise.assessment.register import Register
from pillarwise.assessment.writeup import basis
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.search import WIDENING
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.decisions.scenarios import described
from pillarwise.decisions.years import TODAY, every_year, left_out
from pillarwise.report.document import Section
from pillarwise.report.pages import Figure
from pillarwise.report.pillar_page import views
from pillarwise.rock.formulas import SLENDER
from pillarwise.rock.quantities import COLUMNS, ROOF
from pillarwise.wording import chance, listed, option, those_that_apply
from pillarwise.workflows.design_request import Request


def design_section(
    sizes: Sizes,
    register: Register,
    pillar: Mapping[str, Any],
    warnings: Sequence[str],
    charts: dict[str, Figure],
) -> Section:
    length = length_of(register)
    site = register.site
    if math.isinf(length):
        shape = "ribs"
    elif length > sizes.width:
        shape = f"pillars {length:.2f} m long"
    else:
        shape = "square pillars"
    text = [
        f"A width of {sizes.width:.2f} m, for {shape} between rooms of "
        f"{sizes.room_width:.2f} m, allows an extraction of {pillar['extraction']:.1%}, with FoS "
        f"{pillar['fos']:.2f} and p_failure {chance(pillar['p_failure'])}. Its risk is {pillar['risk']}.",
        " ".join(
            f"The {size} is governed by {limit.in_words}."
            for size, limit in [("width", sizes.width_limit), ("room", sizes.room_limit)]
            if limit is not None
        ),
        *(f"Warning: {warning}" for warning in warnings),
        pillar["reason"],
        f"These are today's figures. The load is tributary, and the model error has sd {site.model_sd:g}.",
    ]
    return Section("Design", text, {"views": views(pillar, site.formula)}, charts)


def years_section(brief: Brief, mine: Mine) -> Section:
    """Today, and each year of each scenario."""
    rows = []
    for year in every_year(brief.site):
        ratings = brief.evaluated(mine, year).ratings
        sizes = ratings.pillars.layout
        checks = ratings.checks.by_mode
        rows.append(
            {
                "scenario": year.scenario.name if year.scenario else "today",
                "year": year.number,
                "width": sizes.width[0].round(6),
                "height": sizes.height[0],
                "width_to_height": sizes.width_to_height[0],
                "fos": ratings.fos[0],
                **{f"{mode}_fos": check.fos[0] for mode, check in checks.items() if check.ran[0]},
                "p_failure": ratings.p_failure[0],
                "risk": ratings.risks[0],
            }
        )
    text = those_that_apply(
        (len(rows) == 1, "No scenario is allowed for: no benching, and no decay.")
    )
    return Section("Scenarios", text, {"scenarios": pd.DataFrame(rows)})


def own_assumptions(brief: Brief, sizes: Sizes) -> list[str]:
    target = brief.target
    site = brief.site
    goals = those_that_apply(
        (target.fos, f"a FoS of at least {target.fos:g}"),
        (target.p_failure < 1, f"a p_failure of at most {target.p_failure:g}"),
        (brief.forbids_slender, f"w/h over {SLENDER}"),
    )
    when = "today" if brief.years == (TODAY,) else "today and in each year of each scenario"
    inputs = [
        f"{name} {value:g} {COLUMNS[name].symbol}".rstrip()
        if COLUMNS[name].numeric
        else f"{name} {value}"
        for name, value in brief.values.items()
    ]
    texts = [f"Given: {'; '.join(inputs)}."] if inputs else []
    texts.append(f"The pillar must have {listed(goals)}, {when}.")
    texts.append(
        "Each check that has its inputs must have a FoS of at least 1, and a p_failure under "
        f"{target.for_checks(site):g}."
    )
    if sizes.width_limit is not None and sizes.width_limit.name != "layout":
        texts.append(
            "The width is the least, in whole centimetres, that passes together with pillars up to "
            f"{WIDENING - 1:.0%} wider."
        )
    texts.append(
        "Sizes are those of the rock that is left, with no allowance for overbreak or for "
        "error in setting out."
    )
    return [*texts, *map(described, site.scenarios)]


def register_assumptions(registers: Sequence[Register]) -> list[str]:
    """Those of the pillar's register, and what the layout's adds.

    Only the last tells its defaults and its seed.
    """
    texts = []
    for register in registers:
        unwanted = _not_given(register)
        if register is not registers[-1]:
            unwanted |= {*basis.of_defaults(register.evaluation), basis.of_the_run(register.seed)}
        texts += [text for text in register.assumptions if text not in unwanted]
    return list(dict.fromkeys(texts))


def _not_given(register: Register) -> set[str]:
    """Those of a register's assumptions that are about what a design does not give, or gives apart."""
    texts = {register.not_checked, *basis.of_advice(register.evaluation)}
    if register.map is not None:
        from pillarwise.assessment.writeup.surface import of_hazard_zones

        texts.add(of_hazard_zones(register.evaluation))
    return texts


def not_checked(register: Register) -> str:
    return f"{register.not_checked} A design also leaves out ventilation, access and legal limits."


def length_of(register: Register) -> float:
    """The designed pillar's length [m], which is infinite for a rib."""
    return float(register.evaluation.mine.pillars.layout.length[0])


def warnings_of(request: Request, register: Register) -> list[str]:
    """Of thin cover and of slenderness, each in its first year; then of what the design leaves out."""
    brief = request.brief
    mine = register.evaluation.mine
    quick = brief.without_solves(estimates=True)
    rated = {year: quick.evaluated(mine, year).ratings for year in brief.years}
    shallow = [year for year, ratings in rated.items() if ratings.flagged("shallow_cover")[0]]
    slender = [year for year, ratings in rated.items() if ratings.pillars.slender[0]]
    texts = []
    if shallow:
        year = shallow[0]
        pillars = rated[year].pillars
        texts.append(
            f"Rooms of {pillars.layout.room_width[0]:.2f} m lie under {pillars.cover[0]:g} m of cover "
            f"{year.in_words}, and the roof is not checked: a fall could reach the surface. No width of "
            f"pillar mends that. Give {listed(ROOF)}, or keep the rooms to "
            f"{brief.site.wide_room_share:.0%} of their cover."
        )
    if slender:
        texts.append(
            f"The pillars are slender {slender[0].in_words}, with w/h {SLENDER} or less. Such pillars "
            "have collapsed together, whatever their FoS."
        )
    if request.ignored:
        texts.append(
            f"As {option('no_scenarios')} asks, the site's scenarios are ignored: "
            f"{listed(request.ignored)}."
        )
    return [*texts, *left_out(brief.site), *register.warnings]
