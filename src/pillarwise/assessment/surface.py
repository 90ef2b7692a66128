"""The ground above a mine: how far it would move, where, how likely that is, and what stands there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from pillarwise.assessment.collapse import (
    GOVERNING,
    Collapses,
    count_of,
    count_of_any,
    moves_the_surface,
    shares_to_subside,
)
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.placement import Placement
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import HIGH, RISKS, Site
from pillarwise.panel.cells import cells_of
from pillarwise.panel.plan import Shapes
from pillarwise.panel.subsidence import Void
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices, filled
from pillarwise.rock.probability import LEAST

_ALIKE_DEPTHS = 1.1  # cells within this factor in depth are drawn out together, by the deepest
_ASSETS_AT_ONCE = 25


@dataclass(frozen=True)
class Zone:
    """Ground that is within the angle of draw of a collapse at this `risk`, and of none at a higher one.

    `probability` is that of the likeliest, and `shape` is in level coordinates.
    """

    risk: str
    probability: float
    shape: Any


@dataclass(frozen=True)
class Exposure:
    """What the workings may do to some assets.

    For each asset: its `chances` (ways, assets) of being affected, and the depth [m] of any
    `sinkhole` that could open near it. For each cell: the `weight` of the assets over it.
    """

    chances: Floats
    sinkhole: Floats
    weight: Floats


@dataclass(frozen=True)
class Surface:
    """Everything runs over the cells of the `void`, one for each of the pillars at `rows`.

    A cell draws in the ground up to its `reach` [m]. `caving` is the chance that its roof alone falls to
    the surface, and `sinkhole` how deep a hole that could leave [m], or NaN. Over pillars that are `unknown`,
    `caving` is at least that of a high risk (safety rule 3).
    """

    rows: Indices
    void: Void
    reach: Floats
    caving: Floats
    unknown: Flags
    sinkhole: Floats
    collapses: Collapses | None
    site: Site

    @cached_property
    def zones(self) -> list[Zone]:
        """The hazard zones, worst first. There are none if collapses were not sampled."""
        if self.collapses is None:
            return []
        samples_subsiding = count_of(self.collapses.subsides[GOVERNING, self.rows])
        chances = np.maximum(self.collapses.share_of(samples_subsiding), self.caving)
        levels = self.site.levels_of(chances)
        zones = []
        worse = shapely.Polygon()
        for level in np.unique(levels)[::-1]:
            listener().pulse("Drawing the hazard zones")
            drawn_in = self._drawn_in(np.flatnonzero(levels == level))
            if not (own := drawn_in.difference(worse)).is_empty:
                zones.append(Zone(RISKS[level], float(chances[levels == level].max()), own))
            worse = worse.union(drawn_in)
        return zones

    def _drawn_in(self, cells: Indices) -> Any:
        """The ground that is within the reach of these cells."""
        alike = (np.log(self.void.depths[cells]) / np.log(_ALIKE_DEPTHS)).round()
        parts = [
            shapely.union_all(self.void.cells[some]).buffer(self.reach[some].max(), quad_segs=8)
            for some in (cells[alike == k] for k in np.unique(alike))
        ]
        return shapely.union_all(parts)

    def exposure(self, shapes: Shapes, weights: Floats) -> Exposure:
        """What may happen to assets of these shapes. Their chances are NaN if nothing was sampled.

        An asset weighs in full on the cells under it, and less and less out to their reach.
        """
        chances = np.full((2, len(shapes)), np.nan if self.collapses is None else LEAST)
        sinkhole = np.full(len(shapes), np.nan)
        weight = np.zeros(len(self.rows))
        subsides = None if self.collapses is None else self.collapses.subsides[:, self.rows]
        for i in listener().track(range(len(shapes)), len(shapes), "Placing the assets"):
            near, distances = self._within_reach_of(shapes[i])
            if not len(near):
                continue
            weight[near] += weights[i] * (1 - distances / self.reach[near].clip(1e-9))
            sinkhole[i] = np.fmax.reduce(self.sinkhole[near])
            if self.collapses is not None and subsides is not None:
                by_collapse = self.collapses.share_of(count_of_any(subsides, near))
                chances[:, i] = np.maximum(by_collapse, self.caving[near].max())
        return Exposure(chances, sinkhole, weight)

    def _within_reach_of(self, shape: Any) -> tuple[Indices, Floats]:
        """The cells that reach a shape, and their distances [m] from it."""
        around = shapely.envelope(shape).buffer(self.reach.max() + 1, quad_segs=1).envelope
        near = self._cell_tree.query(around)
        distances = shapely.distance(shape, self.void.cells[near])
        reaches = distances <= self.reach[near]
        return near[reaches], distances[reaches]

    @cached_property
    def _cell_tree(self) -> Any:
        return shapely.STRtree(self.void.cells)


def surface_of(evaluation: Evaluation) -> Surface | None:
    """The ground above, or None without depths. The worst case closes the whole void, less any fill."""
    mine = evaluation.mine
    ratings = evaluation.ratings
    rows = np.concatenate(
        [*(each.rows for each in mine.placements), np.flatnonzero(mine.lone_crowns)]
    )
    pillars = ratings.pillars.take(rows)
    if not pillars.given("depth").any():
        return None
    height = pillars.layout.height
    depth = pillars.numbers["depth"]
    fill_height = filled(pillars.numbers["fill_height"], 0.0)
    empty_height = (filled(height, np.nanmax(height)) - fill_height).clip(0)
    parts = [_of_plan(placement, mine) for placement in mine.placements]
    parts.append(_of_crowns(ratings.pillars.take(mine.lone_crowns)))
    cells, opened = map(np.concatenate, zip(*parts, strict=True))
    closures = empty_height * opened / shapely.area(cells).clip(1e-9)
    unknown = _unknown(evaluation)
    least_caving = np.where(unknown, mine.site.limit_of(HIGH), 0.0)
    return Surface(
        rows=rows,
        void=Void(cells, closures, filled(depth, np.nanmin(depth))),
        reach=filled(depth, np.nanmax(depth)) * np.tan(np.radians(mine.site.angle_of_draw)),
        caving=np.fmax(_caving(ratings, mine.site), least_caving)[rows],
        unknown=unknown[rows],
        sinkhole=np.where(
            ratings.flagged("sinkhole")[rows], np.fmax(empty_height, closures), np.nan
        ),
        collapses=evaluation.collapses if mine.placements else Collapses.none(len(mine.pillars)),
        site=mine.site,
    )


def _of_plan(placement: Placement, mine: Mine) -> tuple[Shapes, Floats]:
    """The cells in level coordinates, and the area of each that is mined [m2], in the seam."""
    in_seam = cells_of(placement.plan)
    rock = np.where(mine.pillars.removed[placement.rows], 0, placement.standing.areas)
    return mine.frame.plan_to_level(in_seam), (shapely.area(in_seam) - rock).clip(0)


def _of_crowns(crowns: Pillars) -> tuple[Shapes, Floats]:
    """The same for the stope under each crown. Its strike is not known, so its cell is a disc."""
    given = crowns.numbers
    span = filled(crowns.layout.height, 1.0)
    strike = np.where(np.isfinite(given["length"]), given["length"], span)
    discs = shapely.buffer(shapely.points(given["x"], given["y"]), np.hypot(span, strike) / 2)
    return discs, strike * filled(given["room_width"], span)


def _caving(ratings: Ratings, site: Site) -> Floats:
    """The chance that the roof or the crown at each pillar falls to the surface.

    One that is not checked takes the least chance of the risk that it is held at.
    """
    roof = ratings.checks.roof
    reaches = ratings.flagged("sinkhole") | (ratings.loads.span > ratings.pillars.cover)
    chance = np.maximum(np.where(reaches, roof.p_failure, 0.0), ratings.checks.crown.p_failure)
    for caution in ratings.cautions:
        if caution.flag in ("shallow_cover", "crown_unchecked"):
            least = np.where(caution.where, site.limit_of(caution.least_risk), 0.0)
            chance = np.maximum(chance, least)
    return chance


def _unknown(evaluation: Evaluation) -> Flags:
    """The unrated crowns, and the unrated pillars that would move the surface if they fell together."""
    ratings = evaluation.ratings
    unrated = ~ratings.rated & ~ratings.pillars.removed
    unknown = unrated & ratings.pillars.is_kind("crown")
    for plan in evaluation.plans:
        if (theirs := unrated[plan.placement.rows]).any():
            groups = plan.placement.plan.groups(theirs) + 1
            sums = (
                np.bincount(groups, shares).astype(float)[groups]
                for shares in shares_to_subside(plan)
            )
            unknown[plan.placement.rows] |= theirs & moves_the_surface(*sums)
    return unknown
