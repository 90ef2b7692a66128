"""`remediate`: which pillars to fill or confine, in what order, and for how much less risk."""

from functools import partial

import numpy as np

from pillarwise.assessment.evaluation import USUALLY_SAMPLED, Methods, evaluate
from pillarwise.assessment.register import Register
from pillarwise.assessment.writeup import register_of
from pillarwise.assessment.writeup.rows import weights_of
from pillarwise.decisions.remediation import Goal, remediation_of
from pillarwise.decisions.remediation.outcome import Outcome
from pillarwise.decisions.remediation.risk import Stakes
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, Writer
from pillarwise.files.registers import remediation_layers
from pillarwise.files.registers.spreadsheets import write_csv
from pillarwise.files.settings.sites import SiteLike
from pillarwise.files.tables.sheets import TableLike
from pillarwise.files.tables.treated import write_inputs
from pillarwise.report.remediation_page import RemediationPlan, remediation_page
from pillarwise.rock.quantity import Quantity
from pillarwise.wording import option
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.inputs import SEED, Given, Tables, opened, without_model
from pillarwise.workflows.reading import read_mine

_TARGET = Quantity("target_p_failure", "", "fraction", 1e-9, 0.5)
_BUDGET = Quantity("budget", "", "", 0, 1e15)
_DRAWINGS = {"remediation.geojson": b'"pillarwise"', "remediation.dxf": b"TREAT_REMOTELY"}
"""Only a mine with a plan has these. Each has a mark by which one from an earlier run is known."""
_OUTPUTS = ("treated.csv", "steps.csv", *_DRAWINGS)


def remediate(
    table: TableLike,
    site: SiteLike = None,
    *,
    target_p_failure: float | None = None,
    budget: float | None = None,
    properties: TableLike | None = None,
    terrain: TableLike | None = None,
    assets: TableLike | None = None,
    inspections: Tables = None,
    calibrate: bool | None = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> RemediationPlan:
    """Plan the cheapest work that meets a target, or the work that lowers risk most within a budget.

    The input is as for `assess`. With `out`, `treated.csv` is the input with the work done.
    """
    given = Given(table, site, properties, terrain, assets, inspections)
    protect(out, given.files, _OUTPUTS)
    if target_p_failure is None and budget is None:
        raise InputError(f"give {option('target_p_failure')}, or {option('budget')}, or both")
    goal = Goal(
        None if target_p_failure is None else _TARGET.check(target_p_failure),
        None if budget is None else _BUDGET.check(budget),
    )
    seed = SEED.check(seed)
    with opened(given) as inputs:
        mine = read_mine(without_model(inputs)).mine
    calibrate = inputs.calibrate if calibrate is None else calibrate
    if len(mine.pillars) > USUALLY_SAMPLED:
        raise InputError(
            f"a remediation takes at most {USUALLY_SAMPLED:,} pillars; plan a district"
        )
    today = register_of(evaluate(mine, Methods(calibrate=calibrate, seed=seed)))
    if today.pillars.empty:
        raise InputError(f"no pillar could be assessed: {today.every_row()['reason'][0]}")
    plan = remediation_of(today.evaluation, _stakes(today), goal)
    after = today if plan.after is today.evaluation else register_of(plan.after)
    outcome = Outcome(goal, plan, today, after)
    writers: dict[str, Writer] = {
        "treated.csv": partial(write_inputs, plan.after.mine),
        "steps.csv": partial(write_csv, outcome.steps),
    }
    if today.map is not None:
        writers["remediation.geojson"] = partial(remediation_layers.write_geojson, outcome)
        writers["remediation.dxf"] = partial(remediation_layers.write_dxf, outcome)
    page = remediation_page(outcome, with_figures=out is not None)
    return publish(page, out, writers, replaces=_DRAWINGS)


def _stakes(register: Register) -> Stakes:
    """Each pillar's consequence. The part of it that assets add is on the surface."""
    pillars = register.evaluation.mine.pillars
    by_id = weights_of(register.pillars).set_axis(register.pillars["id"])
    consequence = by_id.reindex(pillars.ids).fillna(by_id.min()).to_numpy()
    by_assets = ~pillars.given("consequence") & register.evaluation.mine.placed
    by_assets &= "assets" in register.tables
    return Stakes(consequence, surface=np.where(by_assets, consequence - by_id.min(), 0))
