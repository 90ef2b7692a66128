"""The parts of a mine that each get a chance of collapse, and a subsidence, of their own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.assessment.mine import Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.panel.plan import Plan
from pillarwise.rock.arrays import Flags, Indices, Words

_BARRIER = 8  # times the area of the median pillar


@dataclass(frozen=True)
class Areas:
    """`of_pillar` is a position in `names`, or -1 for a pillar that is on no plan and no crown."""

    of_pillar: Indices
    names: Words


def areas_of(mine: Mine) -> Areas:
    """A pillar's area is its `panel`. The others are parted by domains, barriers and solid rock."""
    pillars = mine.pillars
    parts = np.full(len(pillars), "", dtype=object)
    for placement in mine.placements:
        parts[placement.rows] = _parts(placement.plan, pillars.take(placement.rows))
    parts[mine.lone_crowns] = "crown " + pillars.ids[mine.lone_crowns]
    rows = np.flatnonzero(mine.placed | mine.lone_crowns)
    words = pillars.words
    unnamed = rows[~pillars.given("panel")[rows]]
    for _, alike in pd.Series(unnamed).groupby(pillars.domains[unnamed]):
        if len(set(parts[alike])) == 1:  # its domain is name enough
            parts[alike] = ""
    labels = np.array(
        [
            words["mine"] if pillars.mines.any() else np.full(len(pillars), ""),
            np.where(pillars.given("panel"), words["panel"], words["domain"]),
            np.where(pillars.given("panel"), "", parts),
        ]
    )[:, rows]
    if (labels != "").any():
        rest = "the rest"
    elif len(rows) == len(pillars):
        rest = "whole mine"
    else:
        rest = "the plan"
    named = [", ".join(filter(None, label)) or rest for label in labels.T.tolist()]
    of_pillar = np.full(len(pillars), -1)
    of_pillar[rows], names = pd.factorize(np.array(named, dtype=object))
    return Areas(of_pillar, np.asarray(names))


def barriers_on(plan: Plan, pillars: Pillars) -> Flags:
    """The barriers: by their kind, or by their size if they have no kind."""
    large = plan.areas > _BARRIER * np.median(plan.areas)
    return np.asarray(pillars.is_kind("barrier") | (~pillars.given("kind") & large))


def _parts(plan: Plan, pillars: Pillars) -> Words:
    """The name of each pillar's part of a plan. A group of adjoining ones is named after its middle."""
    barriers = barriers_on(plan, pillars)
    groups = plan.groups(~barriers)
    centres = pd.DataFrame(plan.centres)
    off_centre = ((centres - centres.groupby(groups).transform("mean")) ** 2).sum(axis=1)
    middle = off_centre.round(6).groupby(groups).transform("idxmin").to_numpy()
    return np.where(barriers, "barriers", "round " + pillars.ids[middle])
