"""The assessment of a project, and one of its pillars looked at closely."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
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
from pillarwise.report.screen_data import plan_data, register_rows
from pillarwise.report.stability_graph import stability_graph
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
    day: date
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
    desk = shelf.desk(asked.project)
    before = None
    with suppress(ConflictError):
        before = desk.assessed(asked.after)
    found = desk.current(asked.without)
    register = found.register
    plan = plan_data(register)
    if plan is not None and found.without:
        rows = np.concatenate([each.rows for each in found.today.mine.placements])
        plan["stress_before"] = found.today.ratings.loads.stress[rows].round(1).tolist()
    return Assessment(
        name=found.name,
        revision=found.contents.revision,
        day=found.day,
        corrections=found.contents.corrections,
        calibrate=found.contents.calibrate,
        without=found.without,
        changed=_changed(before, found),
        typed=_typed_defaults(found),
        parts=_parts(register),
        rows=register_rows(register),
        plan=plan,
        graph=None if plan else stability_graph(register.pillars),
        awaits_scenarios=bool(register.site.scenarios),
    )


def _typed_defaults(assessed: Assessed) -> list[str]:
    """Each with the rows that it fills; or as it was typed, if it fills none."""
    used = assessed.register.evaluation.mine.account.defaults_used
    in_words = {**assessed.contents.corrections.get("defaults", {}), **used}
    return [f"{name} {in_words[name]}" for name in sorted(assessed.register.site.typed_defaults)]


@dataclass(frozen=True)
class OfAssessment(OfProject):
    assessment: str

    def found_on(self, shelf: Shelf) -> Assessed:
        return shelf.desk(self.project).assessed(self.assessment)


@dataclass(frozen=True)
class Parts:
    parts: dict[str, str]


def scenarios(shelf: Shelf, asked: OfAssessment) -> Parts:
    return Parts(_parts(asked.found_on(shelf).with_scenarios()))


def _parts(register: Register) -> dict[str, str]:
    parts = {
        name: fragment(name, register)
        for name in ("finding", "counts", "warnings", "decisive_assumptions", "other_assumptions")
    }
    for place, names in _TABLES.items():
        sections = further_sections(
            register, _MOST_ROWS, with_figures=place == "scenarios", names=names
        )
        parts[place] = fragment("sections", list(sections))
    parts["actions"] = fragment("first_actions", first_actions(register))
    parts["not_checked"] = fragment("bullets", [register.not_checked])
    parts["understood"] = fragment("bullets", register.understood)
    return parts


def _changed(before: Assessed | None, after: Assessed) -> str:
    """What the last change to the project did to the ratings.

    Both sides lack the same pillars, so that a removal is not put down to that change.
    """
    if before is None or before.contents.revision == after.contents.revision:
        return ""
    old = before.register_without(after.without).pillars.set_index("id")
    new = after.register.pillars.set_index("id")
    both = new.index.intersection(old.index, sort=False)
    was, now = (pd.Categorical(rows.loc[both, "risk"], RISKS).codes for rows in (old, new))
    rose = both[now > was].tolist()
    fell = both[now < was].tolist()
    moved = int((np.abs(new.loc[both, "fos"] / old.loc[both, "fos"] - 1) > 0.005).sum())
    lost = old.index.difference(new.index)
    gained = new.index.difference(old.index)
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
    assessed = asked.found_on(shelf)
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
    register = asked.found_on(shelf).register
    today = register.evaluation
    row = register.position_of(asked.id)
    then = today.what_if(slid(today.mine, row, asked.changes))
    effects = effects_of(today.ratings, then.ratings, np.arange(len(today.mine.pillars)) == row)
    record = details.record_of(then, then.mine, then.ratings, row)
    others = f"With this change, {effects.in_words}" if today.plans else ""
    return _detail(register, record, others=others)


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

    register = asked.found_on(shelf).register
    evaluation = register.evaluation
    row = register.position_of(asked.id)
    if asked.changes:
        evaluation = evaluation.what_if(slid(evaluation.mine, row, asked.changes))
    job = listener()
    cancel = job.cancel if isinstance(job, Job) else None
    solution = details.simulated_as_rated(evaluation.ratings, row, register.site, cancel)
    solid = None if solution.fields is None else sections.plastic_zone_in_3d(solution.fields)
    return Simulated(simulation_in_words(solution), solid, simulation_page.stress_closure(solution))
