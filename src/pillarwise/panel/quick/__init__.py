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
from pillarwise.rock.arrays import Flags, Floats, filled


@dataclass(frozen=True)
class QuickRoof:
    """`tributary` (2, pillars) says whose tributary load counts: with arching, and as the site rates."""

    network: kernels.Network
    missing: Flags
    tributary: Flags

    @staticmethod
    def of(plan: Plan, roof: Roof, workings: Workings | None) -> "QuickRoof":
        bearing = roof.bearing
        count = len(plan)
        tributary = plan.tributary
        heirs = Heirs.of(plan)
        shares = Shares(csr_array((count, count)), csr_array((count, count)), np.zeros(count))
        if workings is not None:
            shares = shares_of(workings, roof.missing)
        near_then_far = hstack([shares.near, shares.far], "csr")
        near_then_far.sort_indices()
        lines = roof.lines(tributary.areas)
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
        return self.settled(down, residual, arching).work[kernels.LOAD, :-1]

    def scale_to(self, today: Cascade, residual: Floats) -> Floats:
        """A factor on strength by which each standing pillar has, here, the FoS that it has `today`."""
        loads = self.loads(today.down, residual)
        ones = np.ones(len(residual))
        return filled(np.divide(loads, today.stresses.governing, out=ones, where=~today.down), 1.0)

    def collapses(
        self, strengths: Floats, residuals: Floats, failed: Flags, values: Floats
    ) -> tuple[Floats, int]:
        """For each row of strengths, the sums of `values` (pillars, kinds) over the group of adjoining
        fallen pillars that each pillar is in, or 0; and the number of rounds, which measures the work.

        The sums are (2, rows, pillars, kinds): with arching, and then as the site rates. The second goes on
        from the first, so it fails no fewer.
        """
        totals = np.zeros((2, len(strengths), *values.shape))
        rounds = 0
        down = np.flatnonzero(self.missing | failed)
        no_stops = np.zeros(len(failed), dtype=bool)
        in_rows = map(np.ascontiguousarray, (filled(strengths, 0.0), self.carried(residuals)))
        pairs = zip(*in_rows, strict=True)
        for row, (strength, residual) in enumerate(pairs):
            state = self._blank()
            for way, lost in enumerate([down, down[:0]]):
                trial = kernels.Trial(strength, residual, self.tributary[way])
                kernels.follow(self.network, trial, state, lost, no_stops)
                kernels.sum_groups(self.network.neighbours, state, values, totals[way, row])
            rounds += int(state.marks[kernels.ROUNDS])
        return totals, rounds

    def settled(self, down: Flags, residual: Floats, arching: bool = False) -> kernels.State:
        """With some pillars down, and no more failing."""
        state = self._blank()
        count = len(down)
        tributary = self.tributary[0 if arching else 1]
        trial = kernels.Trial(np.full(count, np.inf), self.carried(residual), tributary)
        lost = np.flatnonzero(self.missing | down)
        kernels.follow(self.network, trial, state, lost, np.zeros(count, dtype=bool))
        return state

    def carried(self, residual: Floats) -> Floats:
        return np.where(self.missing, 0.0, filled(residual, 0.0))

    def _blank(self) -> kernels.State:
        places = len(self.missing) + 1
        marks = np.zeros((kernels.MARK_ROWS, places), np.intp)
        marks[kernels.NEAREST, :-1] = kernels.NOBODY
        rim = np.empty(len(self.network.posts), np.intp)
        return kernels.State(np.zeros((kernels.WORK_ROWS, places)), marks, rim)
