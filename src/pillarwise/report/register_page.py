"""The report of an assessment."""

from collections.abc import Sequence

from pillarwise.assessment.register import Register
from pillarwise.report.document import Section
from pillarwise.report.findings import BACKGROUND, CONSEQUENCES, further_sections
from pillarwise.report.pages import render
from pillarwise.report.paper import drawn_plans, first_actions, plan_keys, printed_register
from pillarwise.report.screen_data import plan_data, register_rows
from pillarwise.report.stability_graph import MOST_POINTS, stability_graph
from pillarwise.rock.formulas import METHODS

_MOST_ROWS = 25  # of each further table


def register_page(register: Register, worst: Sequence[Section] = ()) -> str:
    """`worst` are the pages of the worst pillars."""
    methods = dict(METHODS)
    if not register.site.site_formulas:
        del methods["site"]
    return render(
        "register.html",
        register=register,
        graph=stability_graph(register.pillars),
        thinned=max(register.counts.values()) > MOST_POINTS,
        rows=register_rows(register),
        plan=plan_data(register),
        drawn=drawn_plans(register),
        keys=plan_keys(register),
        actions=first_actions(register),
        printed=printed_register(register),
        consequences=list(further_sections(register, _MOST_ROWS, names=CONSEQUENCES)),
        background=list(further_sections(register, _MOST_ROWS, names=BACKGROUND)),
        worst=worst,
        methods=methods,
        rating={"esterhuizen", *register.evaluation.ratings.strengths.views},
    )
