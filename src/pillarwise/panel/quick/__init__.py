"""Thousands of cascades on one plan, in seconds. docs/theory.md says what they approximate.

Both of a roof's loads are made sparse beforehand: the tributary one by `heirs`, and the elastic one by
`relief`. The kernels then only add and compare.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.spatial import KDTree

from pillarwise.panel.cascade import Cascade, Roof
from pillarwise.panel.plan import Plan
from pillarwise.panel.quick import kernels
from pillarwise.panel.quick.heirs import Heirs
from pillarwise.panel.quick.pieces import pieces_of
from pillarwise.panel.quick.relief import Shares, shares_of
from pillarwise.panel.seam import Workings
from pillarwise.progress import listener
from pillarwise.rock import probability
from pillarwise.rock.arrays import Flags, Floats, Indices, filled

_REMEMBERED = 256  # large collapses
_LOSSES_AT_ONCE = 50


@dataclass(frozen=True)
class QuickRoof:
    """`tributary` (2, pillars) says whose tributary load counts: with arching, and as the site rates."""

    network: kernels.Network
    missing: Flags
    tributary: Flags

    @staticmethod
    def of(plan: Plan, roof: Roof, workings: Workings | None) -> "QuickRoof":
        bearing, count, tributary = roof.bearing, len(plan), plan.tributary
        shares = Shares(csr_array((count, count)), csr_array((count, count)), np.zeros(count))
        if workings is not None:
            shares = shares_of(workings, roof.missing)
        near_then_far = hstack([shares.near, shares.far], "csr")
        near_then_far.sort_indices()
        lines, heirs = roof.lines(tributary.areas), Heirs.of(plan)
        on_pillars = tributary.owners < count
        _, posts, owners = pieces_of(
            tributary.walls[on_pillars], tributary.owners[on_pillars], plan.pitch
        )
        centres = tributary.boxes.mean(1)
        by_force = [lines.elastic, lines.gain * shares.leverage / bearing.areas]
        parts = {
            "least": lines.least,
            "by_ground": [lines.tributary, lines.gain * bearing.virgin / bearing.areas],
            "by_force": by_force,
            "force": np.where(roof.missing, 0, roof.start.elastic * bearing.areas),
            "areas": bearing.areas,
            "ground": tributary.areas,
            "virgin": bearing.virgin,
            "shares": near_then_far.data,
            "lots": heirs.lots,
            "centres": centres,
            "to_abutment": KDTree(tributary.walls[~on_pillars]).query(centres)[0] + plan.widths / 2,
            "posts": posts,
        }
        indices = {
            "first_share": near_then_far.indptr,
            "first_far": near_then_far.indptr[:-1] + np.diff(shares.near.indptr),
            "takers": near_then_far.indices % count,
            "first_lot": heirs.first_lot,
            "heirs": heirs.heirs,
            "post_owners": owners,
            "neighbours": tributary.neighbours,
        }
        arrays: dict[str, Any] = {
            **{
                name: np.nan_to_num(np.array(part, float, order="C"))
                for name, part in parts.items()
            },
            **{name: np.array(part, np.intp, order="C") for name, part in indices.items()},
        }
        network = kernels.Network(**arrays)
        no_elastic = np.isnan(lines.elastic)
        return QuickRoof(
            network, roof.missing, no_elastic | ~np.array([bearing.can_arch, bearing.arching])
        )

    def loads(self, down: Flags, residual: Floats, arching: bool = False) -> Floats:
        """The stress on each standing pillar, if no more fail."""
        return self._settled(down, residual, arching)[0][kernels.LOAD, :-1]

    def scale_to(self, today: Cascade, residual: Floats) -> Floats:
        """A factor on strength by which each standing pillar has, here, the FoS that it has `today`."""
        ratio = self.loads(today.down, residual) / today.stresses.governing
        return np.where(today.down, 1.0, filled(ratio, 1.0))

    def collapses(self, strengths: Floats, residuals: Floats, failed: Flags) -> tuple[Indices, int]:
        """For each row of strengths, a number that each group of adjoining fallen pillars shares, and
        -1 for those that stand: (2, rows, pillars), with arching and then as the site rates. With it
        comes the number of rounds, which measures the work."""
        groups = np.empty((2, *strengths.shape), np.intp)
        strengths, residuals = filled(strengths, 0.0), self._carried(residuals)
        rounds = kernels.sample(
            self.network, strengths, residuals, self.tributary, self.missing | failed, groups
        )
        return groups, rounds

    @staticmethod
    def totals(groups: Indices, values: Floats) -> Floats:
        """For each row of `values`, its sum over the group that each pillar is in; 0 where that stands."""
        totals = np.zeros((len(values), *groups.shape))
        flat = groups.reshape(-1, groups.shape[-1])
        kernels.sum_groups(flat, values, totals.reshape(len(values), *flat.shape))
        return totals

    def each_lost(
        self, down: Flags, strength: Floats, residual: Floats, medians: Floats, spread: Floats
    ) -> tuple[Floats, Floats]:
        """For each pillar that is not `down`: how many others fail if it is lost, and what that adds to
        the expected number of others that fail, whose strengths scatter about their `medians`."""
        today, count = self._settled(down, residual), len(down)
        loads, spread = today[0][kernels.LOAD, :-1], filled(spread, 1.0)
        margins = np.divide(medians, loads, out=np.ones(count), where=~down)
        chances = np.where(down, 1.0, probability.below(1.0, margins, spread))
        losses = kernels.Losses(
            followers=np.full(count, np.nan),
            expected=np.full(count, np.nan),
            leads_to=np.full(count, kernels.NOBODY),
            members=np.zeros((_REMEMBERED, count), dtype=bool),
            first=np.full(_REMEMBERED, kernels.NOBODY),
        )
        # Rounding must not fail a pillar that stands today.
        trial = self._trial(np.fmax(strength, loads * (1 + 1e-9)), residual)
        standing = np.flatnonzero(~down)
        batches = np.array_split(standing, len(standing) // _LOSSES_AT_ONCE + 1)
        for some in listener().track(batches, len(batches), "Finding key pillars"):
            kernels.lose_each(self.network, trial, today, (medians, spread, chances), some, losses)
        return losses.followers, losses.expected - chances.sum() - (1 - chances)

    def _settled(
        self, down: Flags, residual: Floats, arching: bool = False
    ) -> tuple[Floats, Indices]:
        work = np.empty((kernels.WORK_ROWS, len(down) + 1))
        marks = np.empty((kernels.MARK_ROWS, len(down) + 1), np.intp)
        trial = self._trial(np.full(len(down), np.inf), residual, arching)
        kernels.settle(self.network, trial, self.missing | down, work, marks)
        return work, marks

    def _trial(self, strength: Floats, residual: Floats, arching: bool = False) -> kernels.Trial:
        return kernels.Trial(strength, self._carried(residual), self.tributary[0 if arching else 1])

    def _carried(self, residual: Floats) -> Floats:
        return np.where(self.missing, 0.0, filled(residual, 0.0))
