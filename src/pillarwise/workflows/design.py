"""`design`: the least width that meets a target."""

from dataclasses import replace
from typing import Any

import numpy as np

from pillarwise.assessment.evaluation import Methods
from pillarwise.assessment.register import pillar_records
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions.design import Brief, Target
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.report.design_chart import design_chart
from pillarwise.report.document import Document, Section
from pillarwise.report.pages import Figure
from pillarwise.report.pillar_page import views
from pillarwise.rock.quantities import DESIGN_KEYS, checked
from pillarwise.rock.quantity import Quantity
from pillarwise.wording import chance, option
from pillarwise.workflows.documents import protect, publish

_TARGETS = {
    "fos": Quantity("target_fos", "", "", 0.5, 100),
    "p_failure": Quantity("target_p_failure", "", "fraction", 1e-15, 0.5),
}
_SHOWN = (
    "width",
    "extraction",
    "fos",
    "p_failure",
    "risk",
    "method",
    "stress",
    "yielded_fraction",
    "flags",
    "reason",
)


def design(
    *,
    target_fos: float | None = None,
    target_p_failure: float | None = None,
    site: SiteLike = None,
    simulate: bool = False,
    out: PathLike | None = None,
    **quantities: Any,
) -> Document:
    """The result has `width`, `extraction`, `fos` and `p_failure`, as `assess` gives them.

    The quantities are the columns of a table, such as `height=4`. Raises InputError if no width will do.
    """
    protect(out, [site])
    asked = {"fos": target_fos, "p_failure": target_p_failure}
    goals = {
        name: _TARGETS[name].check(value) for name, value in asked.items() if value is not None
    }
    if not goals:
        raise InputError(
            f"give a target, with {option('target_fos')} or {option('target_p_failure')}"
        )
    rules, target = read_site(site), Target(**goals)
    given = checked(quantities, DESIGN_KEYS)
    values = {name: value for name, value in rules.defaults.items() if name in DESIGN_KEYS} | given
    if missing := [name for name in ("height", "room_width", "depth", "ucs") if name not in values]:
        raise InputError(f"a design needs {', '.join(missing)}")
    brief = Brief(given, rules, Methods(Simulator(direct=simulate)))
    width = brief.least_width(target)
    register = register_of(brief.evaluated([width or brief.widest]))
    if register.pillars.empty:
        raise InputError(register.not_assessed["reason"][0].partition(": ")[2])
    (pillar,) = pillar_records(register.pillars)
    figures = f"FoS {pillar['fos']:.2f} and p_failure {chance(pillar['p_failure'])}"
    if width is None:
        raise InputError(
            f"the target is impossible: even {brief.widest:g} m wide, the most that is tried, this "
            f"pillar has {figures}"
        )
    text = [
        f"A width of {width:.2f} m allows an extraction of {pillar['extraction']:.1%}, with {figures}. "
        f"Its risk is {pillar['risk']}.",
        pillar["reason"],
        f"The load is tributary, and the model error has sd {rules.model_sd:g}. {register.not_checked}",
    ]
    charts = {}
    if out is not None:
        charts["FoS over depth and width"] = _chart(brief, target, width, pillar["depth"])
    facts = {name: pillar[name] for name in _SHOWN} | {"inputs": values, "target": goals}
    section = Section("Design", text, {"views": views(pillar, rules.formula)}, charts)
    return publish(Document("Pillar design", [section], facts), out)


def _chart(brief: Brief, target: Target, width: float, depth: float) -> Figure:
    """By the surrogate wherever it can answer. Depth does not move strength, so solves are few."""
    widths = np.linspace(max(0.4 * width, 0.1), min(2 * width, brief.widest), 25)
    depths = np.linspace(0.2, 2, 30) * depth
    grid = replace(brief, methods=Methods()).evaluated(
        np.tile(widths, len(depths)), depth=np.repeat(depths, len(widths))
    )
    shape = len(depths), len(widths)
    fos, p_failure = grid.ratings.fos.reshape(shape), grid.ratings.p_failure.reshape(shape)
    slack = np.log(fos / target.fos if target.fos else p_failure / target.p_failure)
    return design_chart(widths, depths, fos, slack, (width, depth))
