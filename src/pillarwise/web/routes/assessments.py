"""The assessment of a project, and one of its pillars looked at closely."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.register import Register, pillar_records, records
from pillarwise.assessment.site import RISKS
from pillarwise.decisions.effects import effects_of
from pillarwise.decisions.sliders import slid
from pillarwise.progress import listener
from pillarwise.project.database import ConflictError
from pillarwise.report.findings import further_sections
from pillarwise.report.pages import Figure, fragment
from pillarwise.report.paper import first_actions
from pillarwise.report.pillar_page import advice, load_in_words, simulation_in_words, views
from pillarwise.report.register_page import stability_graph
from pillarwise.report.screen_data import plan_data, register_rows
from pillarwise.web.desk import Assessed
from pillarwise.web.jobs import Job
from pillarwise.web.routes.projects import OfProject
from pillarwise.web.shelf import Shelf
from pillarwise.wording import chance, counted, listed, those_that_apply
from pillarwise.workflows import details

_TABLES = {
    "removal": ["what_if"],
    "consequences": ["cascade", "key_pillars", "collapse"],
    "inspections": ["inspection_problems", "calibration", "calibrated", "disagreements"],
    "scenarios": ["scenarios"],
    "surface": ["assets", "areas"],
}
"""The register's further tables, by where the page shows them."""
_MOST_ROWS = 100


@dataclass(frozen=True)
class Assess(OfProject):
    """`after` names the assessment that the page shows now, so that it can be told what changed."""

    without: list[str] = field(default_factory=list)
    after: str = ""


@dataclass(frozen=True)
class Assessment:
    """`parts` are HTML, in which users' text is escaped. `typed` says what each typed default does.

    If it `awaits_scenarios`, its parts are to be asked for again, with those.
    """

    name: str
    revision: int
    corrections: Mapping[str, Any]
    calibrate: bool
    without: tuple[str, ...]
    changed: str
    typed: list[str]
    parts: dict[str, str]
    rows: dict[str, list[Any]]
    plan: dict[str, Any] | None
    graph: Figure | None
    awaits_scenarios: bool


def assess(shelf: Shelf, asked: Assess) -> Assessment:
    desk, before = shelf.desk(asked.project), None
    with suppress(ConflictError):
        before = desk.assessed(asked.after)
    found = desk.current(asked.without)
    register, plan = found.register, plan_data(found.register)
    if plan is not None and found.without:
        rows = np.concatenate([each.rows for each in found.today.mine.placements])
        plan["stress_before"] = found.today.ratings.loads.stress[rows].round(1).tolist()
    used = register.evaluation.mine.account.defaults_used
    return Assessment(
        name=found.name,
        revision=found.contents.revision,
        corrections=found.contents.corrections,
        calibrate=found.contents.calibrate,
        without=found.without,
        changed=_changed(before, found),
        typed=[
            f"{name} {used[name]}"
            if name in used
            else f"{name} {found.contents.corrections['defaults'][name]}"
            for name in sorted(register.site.typed_defaults)
        ],
        parts=_parts(register),
        rows=register_rows(register),
        plan=plan,
        graph=None if plan else stability_graph(register.pillars),
        awaits_scenarios=bool(register.site.scenarios),
    )


@dataclass(frozen=True)
class OfAssessment(OfProject):
    assessment: str


@dataclass(frozen=True)
class Parts:
    parts: dict[str, str]


def scenarios(shelf: Shelf, asked: OfAssessment) -> Parts:
    return Parts(_parts(shelf.desk(asked.project).assessed(asked.assessment).with_scenarios()))


def _parts(register: Register) -> dict[str, str]:
    parts = {
        name: fragment(name, register)
        for name in ("finding", "counts", "warnings", "decisive_assumptions", "other_assumptions")
    }
    for place, names in _TABLES.items():
        sections = further_sections(register, _MOST_ROWS, place == "scenarios", names)
        parts[place] = fragment("sections", list(sections))
    parts["actions"] = fragment("first_actions", first_actions(register))
    parts["not_checked"] = fragment("bullets", [register.not_checked])
    parts["understood"] = fragment("bullets", register.understood)
    return parts


def _changed(before: Assessed | None, after: Assessed) -> str:
    """What the last change to the project did to the ratings."""
    if before is None or before.contents.revision == after.contents.revision:
        return ""
    old, new = (each.register.pillars.set_index("id") for each in (before, after))
    both = new.index.intersection(old.index, sort=False)
    levels = [pd.Categorical(rows.loc[both, "risk"], RISKS).codes for rows in (old, new)]
    rose, fell = (both[moved].tolist() for moved in (levels[1] > levels[0], levels[1] < levels[0]))
    moved = int((np.abs(new.loc[both, "fos"] / old.loc[both, "fos"] - 1) > 0.005).sum())
    lost, gained = old.index.difference(new.index), new.index.difference(old.index)
    effects = those_that_apply(
        (rose, f"raised the risk of {counted(len(rose), 'pillar')} ({listed(rose)})"),
        (fell, f"lowered the risk of {counted(len(fell), 'pillar')} ({listed(fell)})"),
        (moved, f"moved the FoS of {moved:,}"),
        (len(lost), f"left {len(lost):,} no longer rated ({listed(lost)})"),
        (len(gained), f"rated {len(gained):,} more"),
    )
    cause = "That change"
    if before.contents.calibrate != after.contents.calibrate:
        cause = "Calibrating" if after.contents.calibrate else "Ending the calibration"
    return f"{cause} {listed(effects, 5) or 'moved no risk and no FoS'}."


@dataclass(frozen=True)
class OfPillar(OfAssessment):
    """`changes` are the sliders that have been moved."""

    id: str
    changes: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Detail:
    """The figures are worded here, so that they round as those in the reason do. `views` is HTML.

    One that is `unfinished` needs the solver. A pillar that is not rated has no `sizes`.
    """

    risk: str
    figures: dict[str, str]
    texts: list[str]
    views: str = ""
    sizes: dict[str, float | None] | None = None
    unfinished: bool = False
    others: str = ""


def pillar(shelf: Shelf, asked: OfPillar) -> Detail:
    """A pillar as it is rated, or at once with the sliders' changes."""
    assessed = shelf.desk(asked.project).assessed(asked.assessment)
    register = assessed.register
    for risk, rows in {"not assessed": register.not_assessed, "removed": register.removed}.items():
        if found := records(rows[rows["id"] == asked.id]):
            return Detail(risk, {}, [each["reason"] for each in found])
    row = register.position_of(asked.id)
    if not asked.changes:
        (record,) = pillar_records(register.pillars[register.pillars["id"] == asked.id])
        return _detail(register, record, advice(record))
    quick = assessed.slid(row, asked.changes)
    record = details.record_of(register.evaluation, quick.mine, quick.ratings, 0, at_once=True)
    if quick.unfinished:
        return Detail(
            risk="unknown",
            figures={"fos": f"about {record['fos']:.2f}", "p": "unknown", "yielded": "n/a"},
            texts=[
                "This is outside the surrogate's range. Let go of the slider to have it simulated."
            ],
            unfinished=True,
        )
    return _detail(register, record)


def what_if(shelf: Shelf, asked: OfPillar) -> Detail:
    """The same by a whole evaluation, which also says what becomes of the other pillars."""
    register = shelf.desk(asked.project).assessed(asked.assessment).register
    today, row = register.evaluation, register.position_of(asked.id)
    then = today.what_if(slid(today.mine, row, asked.changes))
    effects = effects_of(today.ratings, then.ratings, np.arange(len(today.mine.pillars)) == row)
    record = details.record_of(then, then.mine, then.ratings, row)
    return _detail(
        register, record, others=f"With this change, {effects.in_words}" if today.plans else ""
    )


def _detail(
    register: Register, record: dict[str, Any], more: list[str] | None = None, others: str = ""
) -> Detail:
    yielded = record["yielded_fraction"]
    return Detail(
        risk=record["risk"],
        figures={
            "fos": f"{record['fos']:.2f}",
            "p": chance(record["p_failure"]),
            "yielded": "n/a" if yielded is None else f"{100 * round(yielded, 2):.0f} %",
        },
        texts=[record["reason"], " ".join(more or []), load_in_words(record)],
        views=fragment("listing", views(record, register.site.formula)),
        sizes={name: record.get(name) for name in ("width", "height", "room_width", "ucs", "gsi")},
        others=others,
    )


@dataclass(frozen=True)
class Simulated:
    finding: str
    solid: Figure | None
    curve: Figure


def simulate(shelf: Shelf, asked: OfPillar) -> Simulated:
    from pillarwise.report import sections, simulation_page

    register = shelf.desk(asked.project).assessed(asked.assessment).register
    evaluation, row = register.evaluation, register.position_of(asked.id)
    if asked.changes:
        evaluation = evaluation.what_if(slid(evaluation.mine, row, asked.changes))
    job = listener()
    cancel = job.cancel if isinstance(job, Job) else None
    solution = details.simulated_as_rated(evaluation.ratings, row, register.site, cancel)
    solid = None if solution.fields is None else sections.plastic_zone_in_3d(solution.fields)
    return Simulated(simulation_in_words(solution), solid, simulation_page.stress_closure(solution))
