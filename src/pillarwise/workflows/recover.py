"""`recover`: which pillars can be taken, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.register import Map, Register, records
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions.recovery import Recovery, recovery_of, writeup
from pillarwise.decisions.recovery.routes import Access
from pillarwise.decisions.recovery.rules import Rules, weak_pillars
from pillarwise.files.disk import PathLike, Writer
from pillarwise.files.plans.writing import Feature, boundary_feature, write_dxf, write_geojson
from pillarwise.files.registers.spreadsheets import write_csv
from pillarwise.files.settings.sites import SiteLike
from pillarwise.files.tables.sheets import TableLike
from pillarwise.report.document import Document, Section
from pillarwise.report.pages import RISK_COLOURS, Figure
from pillarwise.report.step_plan import Step, step_plan
from pillarwise.rock.quantity import Quantity
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.inputs import SEED, Given, Tables, opened, without_model
from pillarwise.workflows.reading import read_mine

_MIN_FOS = Quantity("min_fos", "", "", 1, 100)
_MAX_SPAN = Quantity("max_span", "", "m", 0.1, 2000)
_FILES = ("steps.csv", "recovery.geojson", "recovery.dxf")
_LAYER_COLOURS = {"PILLARS_TAKEN": 30, "PILLARS_STAYING": 8, "ACCESS": 3}


@dataclass(kw_only=True)
class RecoveryPlan(Document):
    """`steps` are in order, each with `id`, `tonnes`, `worst_fos`, `worst_id` and `span`."""

    finding: str
    steps: pd.DataFrame
    risks: pd.DataFrame
    staying: pd.DataFrame
    tonnes: float
    min_fos: float
    max_span: float | None
    seed: int
    not_assessed: list[dict[str, Any]]
    assumptions: list[str]

    @property
    def assets(self) -> pd.DataFrame | None:
        return self.tables.get("assets")


def recover(
    table: TableLike,
    site: SiteLike = None,
    *,
    min_fos: float,
    max_span: float | None = None,
    access: Access | Sequence[Access] = (),
    properties: TableLike | None = None,
    terrain: TableLike | None = None,
    assets: TableLike | None = None,
    inspections: Tables = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> RecoveryPlan:
    """Find which pillars can be taken, and in what order.

    `access` is a pillar's id or a point (x, y) of the drawing, or a list of those. The input is as for
    `assess`, and must give positions. There are no steps if nothing can be taken; the `finding` says why.
    """
    given = Given(table, site, properties, terrain, assets, inspections)
    protect(out, given.files, _FILES)
    rules = Rules(
        _MIN_FOS.check(min_fos), np.inf if max_span is None else _MAX_SPAN.check(max_span)
    )
    seed = SEED.check(seed)
    with opened(given) as inputs:
        mine = read_mine(without_model(inputs)).mine
    recovery = recovery_of(mine, rules, _accesses(access), seed, inputs.calibrate)
    register = register_of(recovery.after)
    assert register.map is not None
    figures = {} if out is None else {"The steps": _figure(recovery, register.map)}
    document = _document(recovery, register, figures)
    writers = None if out is None else _writers(recovery, register.map, document.staying)
    return publish(document, out, writers)


def _document(recovery: Recovery, register: Register, figures: dict[str, Figure]) -> RecoveryPlan:
    """The `register` is that of the mine after the last step."""
    rules = recovery.rules
    findings = writeup.findings(recovery)
    steps = recovery.steps.reset_index(drop=True)
    staying = writeup.staying_table(recovery)
    risks = writeup.risks_table(recovery)
    assumptions = writeup.assumptions(recovery)
    sections = [
        Section("Finding", [*findings, *recovery.today.mine.account.warnings]),
        Section("Plan", figures=figures, detail=True),
        Section("Steps", tables={"steps": steps}, detail=steps.empty),
        Section("Risks", tables={"risks": risks}, detail=True),
        *_assets(register),
        Section("Pillars that are not taken", tables={"staying": staying}, detail=True),
        Section("Assumptions", assumptions),
        Section("Basis of the ratings", [*register.understood, *register.assumptions], detail=True),
    ]
    return RecoveryPlan(
        "Pillar recovery",
        sections,
        to_sign=True,
        finding=" ".join(findings),
        steps=steps,
        risks=risks,
        staying=staying,
        tonnes=float(steps["tonnes"].sum()),
        min_fos=rules.min_fos,
        max_span=rules.max_span if np.isfinite(rules.max_span) else None,
        seed=recovery.today.methods.seed,
        not_assessed=records(register.not_assessed[["id", "reason"]]),
        assumptions=[*assumptions, *register.assumptions],
    )


def _accesses(access: Any) -> list[Access]:
    """As a list, whether one or several were given. Two numbers are one point."""
    if access is None:
        return []
    if isinstance(access, str | Real):
        return [str(access)]
    if len(access) == 2 and all(isinstance(part, Real) for part in access):
        return [tuple(access)]
    return [each for part in access for each in _accesses(part)]


def _assets(register: Register) -> list[Section]:
    if "assets" not in register.tables:
        return []
    return [
        Section("Assets, afterwards", tables={"assets": register.tables["assets"]}, detail=True)
    ]


def _figure(recovery: Recovery, plan: Map) -> Figure:
    """The plan, step by step. Pillars that are taken are drawn over as open ground."""
    ids = recovery.today.mine.pillars.ids
    outlines = dict(zip(plan.ids, plan.outlines, strict=True))
    weak = weak_pillars(recovery.today, recovery.rules)
    present = ~recovery.today.mine.pillars.removed
    free = recovery.reasons == ""
    kinds = {
        "standing": (free, "#a3aeb8"),
        "must stay": (present & ~free & ~weak, RISK_COLOURS["low"]),
        "weak": (weak, RISK_COLOURS["critical"]),
    }
    background = {
        name: ([outlines[each] for each in ids[chosen] if each in outlines], colour)
        for name, (chosen, colour) in kinds.items()
    }
    size = float(np.median(shapely.area(plan.outlines))) ** 0.5
    background["access"] = (list(shapely.buffer(recovery.entries, size / 3)), "#41ab5d")
    steps = [
        Step(outlines[step["id"]], "taken", _caption(step)) for step in records(recovery.steps)
    ]
    return step_plan(plan.boundaries, background, steps, {"taken": "#fde3b8"})


def _caption(step: dict[str, Any]) -> str:
    worst = (
        f"; worst FoS {step['worst_fos']:.2f}, at {step['worst_id']}" if step["worst_id"] else ""
    )
    return f"take {step['id']}, {step['tonnes']:,.0f} t{worst}; widest span {step['span']:.1f} m"


def _writers(recovery: Recovery, plan: Map, staying: pd.DataFrame) -> dict[str, Writer]:
    frame = plan.frame
    outlines = dict(zip(plan.ids, frame.plan_to_grid(plan.outlines), strict=True))
    features = [boundary_feature(plan.boundaries, frame)]
    for step in records(recovery.steps):
        texts = {"LABELS": step["id"], "STEPS": f"step {step['step']}"}
        features.append(
            Feature(outlines[step["id"]], "PILLARS_TAKEN", {"role": "taken", **step}, texts)
        )
    features += [
        Feature(
            outlines[row["id"]],
            "PILLARS_STAYING",
            {"role": "staying", **row},
            {"LABELS": row["id"]},
        )
        for row in records(staying)
        if row["id"] in outlines and row["reason"] != "extracted already"
    ]
    features += [
        Feature(frame.plan_to_grid(point), "ACCESS", {"role": "access"})
        for point in recovery.entries
    ]
    writers = (
        partial(write_csv, recovery.steps.reset_index(drop=True)),
        partial(write_geojson, features, frame),
        partial(write_dxf, features, frame, _LAYER_COLOURS),
    )
    return dict(zip(_FILES, writers, strict=True))
