"""Which pillars can be taken, and in what order. docs/recovery.md has the rules and the method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.collapse import GOVERNING
from pillarwise.assessment.evaluation import Evaluation, Methods, evaluate
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.surface import Exposure
from pillarwise.decisions import edits
from pillarwise.decisions.recovery.audit import Audit
from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.future import share_kept
from pillarwise.decisions.recovery.packing import Packing
from pillarwise.decisions.recovery.routes import Access, Routes, routes_of
from pillarwise.decisions.recovery.rules import Rules, exposure_of, reasons_to_stay, worth_of
from pillarwise.decisions.recovery.search import Search
from pillarwise.decisions.recovery.spans import groups_too_wide
from pillarwise.decisions.recovery.steps import steps_of
from pillarwise.errors import InputError
from pillarwise.rock.arrays import Flags, Floats, Indices, Words

TOO_WIDE = "needed for the span"
_MOST_PILLARS = 10_000  # the audit holds a load for each of them at each step
_HALVINGS = 5  # of the pillars in doubt, where an asset is put at risk


@dataclass(frozen=True)
class Recovery:
    """`steps` is indexed by each pillar's position. `reasons` says why a pillar could not be considered,
    and `spans` is the widest circle beside it today. `spared` pillars were given up for the assets."""

    rules: Rules
    today: Evaluation
    after: Evaluation
    steps: pd.DataFrame
    reasons: Words
    spans: Floats
    entries: list[Any]
    spared: int


def recovery_of(
    mine: Mine, rules: Rules, accesses: Sequence[Access], seed: int, calibrate: bool = False
) -> Recovery:
    _check(mine)
    today = evaluate(mine, Methods(calibrate=calibrate, seed=seed))
    rules = replace(rules, kept=share_kept(today))
    routes = routes_of(today, accesses)
    exposed = exposure_of(today)
    count = len(mine.pillars)
    under_assets = np.zeros(count, dtype=bool) if exposed is None else exposed.pillars
    districts = [District(today, number, rules) for number in range(len(today.plans))]
    spans = np.zeros(count)
    travel = np.zeros(count)
    for district, ways in zip(districts, routes, strict=True):
        spans[district.rows] = district.spans
        travel[district.rows] = ways.travel()
    reasons = reasons_to_stay(today, rules, np.isfinite(travel), under_assets)
    if spans.max() > rules.max_span:
        reasons[reasons == ""] = TOO_WIDE

    searches = [
        search
        for district, ways in zip(districts, routes, strict=True)
        if (search := _search(district, reasons, ways, seed)) is not None
    ]
    audited = _audited(searches, [search.best() for search in searches])
    most = len(_taken(audited))
    after = _without(today, _taken(audited))
    while exposed is not None and _harms_assets(exposed.assets, after):
        allowed = _harmless(today, exposed.assets, _taken(audited))
        audits = [search.repair.repaired(allowed[search.district.rows]) for search in searches]
        audited = _audited(searches, audits)
        after = _without(today, _taken(audited))
    steps = steps_of(today, after, rules, audited, float(spans.max()))
    return Recovery(
        rules=rules,
        today=today,
        after=after,
        steps=steps,
        reasons=reasons,
        spans=spans,
        entries=[entry for ways in routes for entry in ways.entries],
        spared=most - len(steps),
    )


def _check(mine: Mine) -> None:
    if not mine.placements:
        raise InputError("a recovery needs a plan, or a table of two or more pillars with x and y")
    if any(placement.plan.section is not None for placement in mine.placements):
        raise InputError("a recovery needs the length of each rib")
    if mine.placed.sum() > _MOST_PILLARS:
        raise InputError(
            f"a recovery takes a plan of at most {_MOST_PILLARS:,} pillars; give a district of it"
        )


def _search(district: District, reasons: Words, routes: Routes, seed: int) -> Search | None:
    """The search of one district; None if no pillar there may be taken.

    A pillar whose loss alone would open too wide a span has that written into `reasons`.
    """
    free = reasons[district.rows] == ""
    if not free.any():
        return None
    groups = groups_too_wide(district.plan, district.stands, free, district.span_limits)
    alone = [group[0] for group in groups if len(group) == 1]
    free[alone] = False
    reasons[district.rows[alone]] = TOO_WIDE
    if not free.any():
        return None
    worth = np.where(free, worth_of(district.today)[district.rows], 0.0)
    packing = Packing.of(district, worth, groups, routes.retreat(free))
    return Search(district, packing, np.random.default_rng(seed)).reordered(routes)


def _audited(
    searches: Sequence[Search], audits: Sequence[Audit | None]
) -> list[tuple[District, Audit]]:
    """Each district in which any pillar is taken, with its audit."""
    pairs = zip(searches, audits, strict=True)
    return [(search.district, audit) for search, audit in pairs if audit is not None]


def _taken(audited: Sequence[tuple[District, Audit]]) -> Indices:
    """The mine's rows of the pillars that are taken, in order."""
    rows = [row for district, audit in audited for row in district.rows[audit.order]]
    return np.array(rows, np.intp)


def _without(today: Evaluation, rows: Indices) -> Evaluation:
    if not len(rows):
        return today
    return today.what_if(edits.without(today.mine, today.mine.pillars.ids[rows].tolist()))


def _harms_assets(before: Exposure, after: Evaluation) -> bool:
    """Whether any asset's chance of being affected is in a worse risk class."""
    exposed = exposure_of(after)
    assert exposed is not None
    was, becomes = (
        np.searchsorted(after.mine.site.risk_limits, each.chances[GOVERNING], side="right")
        for each in (before, exposed.assets)
    )
    return bool((becomes > was).any())


def _harmless(today: Evaluation, before: Exposure, rows: Indices) -> Flags:
    """Of some pillars that together harm an asset, about as many as do not: those furthest from any."""
    mine = today.mine
    assert mine.assets is not None
    centres = np.empty(len(mine.pillars), dtype=object)
    for placement in mine.placements:
        centres[placement.rows] = mine.frame.plan_to_level(shapely.points(placement.plan.centres))
    distances = shapely.distance(centres[rows], shapely.geometrycollections(mine.assets.shapes))
    rows = rows[np.argsort(-distances, kind="stable")]
    harmless, harmful = 0, len(rows)
    for _ in range(_HALVINGS):
        if (middle := (harmless + harmful) // 2) == harmless:
            break
        if _harms_assets(before, _without(today, rows[:middle])):
            harmful = middle
        else:
            harmless = middle
    return np.isin(np.arange(len(centres)), rows[:harmless])
