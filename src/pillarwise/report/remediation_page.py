"""A remediation in words, tables and figures, for the engineer to sign."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.register import REMOVED, records
from pillarwise.assessment.writeup.collapses import reservation
from pillarwise.assessment.writeup.log import log_addendum
from pillarwise.decisions.remediation.outcome import Outcome
from pillarwise.decisions.remediation.rooms import RIB_LENGTH
from pillarwise.report.document import Document, Section
from pillarwise.report.pages import Figure, figure, line
from pillarwise.report.step_plan import Step, step_plan
from pillarwise.wording import (
    chance,
    counted,
    listed,
    percent,
    percent_range,
    setting,
    those_that_apply,
)

_COLOURS = {
    "loose": "#d9c7a3",
    "cemented": "#9ecae1",
    "concrete": "#bcabd9",
    "confinement": "#a1d99b",
}


@dataclass(kw_only=True)
class RemediationPlan(Document):
    """`volume` is in m3. `before` and `after` sum up the mine's risk, and `curve` has it at each cost."""

    finding: str
    steps: pd.DataFrame
    fenced: pd.DataFrame
    curve: pd.DataFrame
    target_p_failure: float | None
    budget: float | None
    reached: bool | None
    volume: float
    cost: float
    before: dict[str, Any]
    after: dict[str, Any]
    not_assessed: list[dict[str, Any]]
    assumptions: list[str]
    source: dict[str, str]
    seed: int

    @property
    def assets(self) -> pd.DataFrame | None:
        return self.tables.get("assets")


def remediation_page(outcome: Outcome, with_figures: bool) -> RemediationPlan:
    steps = outcome.steps
    before, after = outcome.before_and_after
    curve = pd.DataFrame(outcome.plan.curve, columns=["steps", "cost", "risk"])
    curve = curve.astype({"steps": int})
    findings = [*_of_the_work(outcome), *_of_what_is_left(outcome), *_of_the_surface(outcome)]
    findings += log_addendum(outcome.today.evaluation).findings
    assumptions = _assumptions(outcome)
    lead = Section("Finding", findings)
    if with_figures and len(steps) and outcome.today.map is not None:
        lead.figures["The plan, step by step"] = _map(outcome)
    sections = [lead]
    if warnings := outcome.today.warnings:
        sections.append(Section("Warnings", warnings))
    sections.append(Section("Steps", [_STEPS], {"steps": steps}))
    fencing = _FENCED if len(outcome.fenced) else "Nothing."
    sections.append(Section("To fence off", [fencing], {"fenced": outcome.fenced}))
    if (assets := outcome.assets) is not None:
        sections.append(Section("Assets on the surface", [_ASSETS], {"assets": assets}))
    costs = Section("Risk against cost", [_CURVE], {"curve": curve}, detail=True)
    if with_figures and len(steps):
        costs.figures["Risk as the work is done"] = _curve(outcome, curve)
    sections += [
        costs,
        Section("Assumptions", assumptions, detail=True),
        Section("Assumptions of the assessment", outcome.after.assumptions, detail=True),
    ]
    name = outcome.today.site.name or outcome.today.source.get("file", "table")
    return RemediationPlan(
        f"Remediation: {name}",
        sections,
        to_sign=True,
        finding=" ".join(findings),
        steps=steps,
        fenced=outcome.fenced,
        curve=curve,
        target_p_failure=outcome.goal.p_failure,
        budget=outcome.goal.budget,
        reached=outcome.reached,
        volume=float(steps["volume"].sum()),
        cost=float(steps["cost"].sum()),
        before=before,
        after=after,
        not_assessed=records(outcome.today.not_assessed),
        assumptions=[*assumptions, *outcome.after.assumptions],
        source=outcome.today.source,
        seed=outcome.today.evaluation.methods.seed,
    )


_STEPS = (
    "What lowers the risk most for its cost comes first. Heights are in m, strengths in MPa and "
    "volumes in m3. Neighbours share their fill, so a step's volume is its share of the whole: the "
    "first in a place takes more. Remote work is beside a pillar that is critical, unstable or "
    "unrated. Confinement goes on before any fill."
)
_FENCED = "Keep people away from these, and out of the rooms round them, once the work is done too."
_ASSETS = (
    "The chance that each is affected, and its worst subsidence in m, before the work and after."
)
_CURVE = (
    "Risk here is the expected loss: the sum, over the pillars, of consequence times the higher of "
    "P(failure) and the chance of falling in a large collapse. Its two ends are from whole "
    "assessments, and the points between are estimates."
)


def _cost(outcome: Outcome, cost: float) -> str:
    return f"{cost:,.0f}" if outcome.today.site.remedies.priced else f"{cost:,.0f} m3"


def _of_the_work(outcome: Outcome) -> list[str]:
    steps = outcome.steps
    before, after = outcome.before_and_after
    if steps.empty:
        cause = (
            "no pillar is over the target" if outcome.reached else "no measure on offer would help"
        )
        if outcome.goal.p_failure is None or outcome.plan.needed:
            cause = "the budget buys nothing that lowers the risk"
        return [f"No work is planned: {cause}."]
    counts = steps["measure"].value_counts()
    price = (
        f", for {_cost(outcome, steps['cost'].sum())}" if outcome.today.site.remedies.priced else ""
    )
    texts = [
        f"Treat {counted(len(steps), 'pillar')} "
        f"({listed([f'{n:,} with {m}' for m, n in counts.items()], 6)}), starting with "
        f"{listed(steps['id'].head(3).tolist())}. That takes {steps['volume'].sum():,.0f} m3{price}.",
        f"The expected loss, by consequence, falls from {before['risk']:.3g} to {after['risk']:.3g}.",
        *(
            f"Pillars at {risk} risk go from {before[risk]:,} to {after[risk]:,}."
            for risk in ("critical", "high")
            if before[risk] or after[risk]
        ),
    ]
    if "p_collapse" in after:
        was, then = (
            percent_range(s["p_collapse_with_arching"], s["p_collapse"]) for s in (before, after)
        )
        texts.append(f"The chance of a large collapse goes from {was} to {then}.")
        texts += reservation(outcome.today.evaluation)
    if remote := int(steps["remote"].sum()):
        texts.append(
            f"Do {counted(remote, 'step')} remotely, through boreholes or pipes: nobody should work there."
        )
    if "replaces_fill" in steps:
        weak = listed(steps["id"][steps["replaces_fill"]].tolist())
        texts.append(
            f"The weak fill round {weak} must be dug out first, which is not costed: a topping does nothing."
        )
    return texts


def _of_what_is_left(outcome: Outcome) -> list[str]:
    target = outcome.goal.p_failure
    needed = outcome.plan.needed
    fenced = outcome.fenced
    _, after = outcome.before_and_after
    worst = f"the worst standing pillar is left at {chance(after['p_failure'])}"
    remedies = outcome.today.site.remedies
    stays_high = after["high"] and outcome.reached
    return those_that_apply(
        (outcome.reached, f"Every pillar then meets the target P(failure) of {target}: {worst}."),
        (
            needed,
            f"The target cannot be reached within the budget: it needs {_cost(outcome, needed or 0)}.",
        ),
        (
            outcome.reached is False and not needed,
            f"The target P(failure) of {target} cannot be reached for every pillar. This is the best "
            f"that can be done: {worst}.",
        ),
        (
            outcome.today.site.scenarios,
            "That is for the mine as it is today. Assess treated.csv to see it in the site's scenarios.",
        ),
        (
            outcome.reached is False
            and remedies.priced
            and not (remedies.cemented_cost and remedies.concrete_cost),
            f"Only measures with a unit cost are on offer; others can be priced {setting('remediation')}.",
        ),
        (len(fenced), f"Fence off {listed(fenced['id'].tolist())}."),
        (
            stays_high,
            f"{counted(after['high'], 'pillar')} will still be at high risk; the treated register says why.",
        ),
        (
            outcome.reached is not False and after.get("p_collapse", 0) >= 0.01,
            "A large collapse is still possible, since one failure can bring down others. A lower target or "
            "a larger budget lowers that chance further.",
        ),
    )


def _of_the_surface(outcome: Outcome) -> list[str]:
    if (assets := outcome.assets) is None:
        return []
    exposed = assets[~(assets["p_affected"] < outcome.today.site.risk_limits[0])]
    if exposed.empty:
        return []
    exposed = exposed.sort_values("p_affected", ascending=False)
    highest = exposed["p_affected"].iloc[0]
    text = f"On the surface, {listed(exposed['id'].tolist())} could still be affected"
    if not np.isnan(highest):
        text += f"; the highest chance is {percent(highest)}"
    return [f"{text}."]


def _assumptions(outcome: Outcome) -> list[str]:
    remedies = outcome.today.site.remedies
    mine = outcome.today.evaluation.mine
    edge = f"then spreads at an angle of repose of {remedies.repose:g} degrees. Wet fill would run further"
    if outcome.plan.costs.edge.wall:
        edge = (
            "is held there by walls, which cost less than the fill that would spread. wall_cost is that for "
            "cemented fill, and goes with the price of the others"
        )
    prices = {
        name: cost for name, cost in vars(remedies).items() if name.endswith("_cost") and cost
    }
    always = [
        f"Cemented fill is taken to reach {remedies.cemented_ucs:g} MPa and concrete "
        f"{remedies.concrete_ucs:g} MPa, and either to at most {remedies.highest_fill:.0%} of a "
        "pillar's height. It counts only once it has cured, and the risk while it is placed is not "
        "computed.",
        f"Fill stands at its height for a room's width all round the pillar, and {edge}.",
    ]
    return always + those_that_apply(
        (
            not mine.placed.all(),
            "A pillar with no place on a plan shares no fill with its neighbours, and an endless rib is "
            f"counted as {RIB_LENGTH:g} m long.",
        ),
        (prices, f"Unit costs: {', '.join(f'{name} {cost:g}' for name, cost in prices.items())}."),
        (
            not prices,
            f"Cost is volume, since no unit costs are given {setting('remediation')}. So confinement is not "
            "on offer, and concrete only where cemented fill is not enough.",
        ),
        (
            remedies.confinement_cost,
            f"Bolts or straps put {remedies.confinement:g} MPa on all a pillar's walls.",
        ),
        (
            mine.assets is not None,
            "Loose fill adds no strength. Any fill lowers what is at stake on the surface by the share "
            "of the void that it takes.",
        ),
    )


def _map(outcome: Outcome) -> Figure:
    drawn = outcome.today.map
    assert drawn is not None
    outlines = dict(zip(drawn.ids, drawn.outlines, strict=True))
    ids = np.array(drawn.ids, dtype=object)
    standing = (outcome.today.on_plan()["risk"] != REMOVED).to_numpy()
    fenced = np.isin(ids, outcome.fenced["id"])
    steps = []
    for step in records(outcome.steps[outcome.steps["id"].isin(outlines)]):
        caption = f"{step['id']}, {step['measure']}"
        if step["measure"] != "confinement":
            caption += f" to {step['fill_height']:g} m"
        if step["remote"]:
            caption += ", remotely"
        steps.append(Step(outlines[step["id"]], step["measure"], caption))
    rooms = np.nan_to_num(outcome.after.on_plan()["room_width"].to_numpy(float), nan=5.0)
    closed = shapely.union_all(shapely.buffer(drawn.outlines[fenced], rooms[fenced], quad_segs=3))
    background = {
        "fence off": (
            shapely.get_parts(closed.intersection(shapely.union_all(drawn.boundaries)).buffer(0)),
            "#f4b6b6",
        ),
        "as it is": (drawn.outlines[standing], "#e4e8ec"),
    }
    colours = {step.kind: _COLOURS[step.kind.split()[0]] for step in steps}
    return step_plan(drawn.boundaries, background, steps, colours)


def _curve(outcome: Outcome, curve: pd.DataFrame) -> Figure:
    unit = "Cost" if outcome.today.site.remedies.priced else "Volume, m3"
    trace = line("risk", curve["cost"], curve["risk"], mode="lines+markers")
    return figure([trace], unit, {"title": "Risk", "rangemode": "tozero"}, height=340)
