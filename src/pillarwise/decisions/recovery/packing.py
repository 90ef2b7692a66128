"""The pillars of most worth that can go together, as the quick model sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.spatial import KDTree

from pillarwise.decisions.recovery import kernels
from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.spans import Group
from pillarwise.panel.quick.kernels import NOBODY
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices

# Temperatures, in the mean worth of a pillar.
HOT = 0.4
COOL = 0.15
_COLD = 0.05

_PARTNERS = 9
_MOVES_AT_ONCE = 5000
_FEWEST_STAGES = 20
_ROUNDING = 1e-6  # m2 or MN


@dataclass(frozen=True)
class Packing:
    """A `headroom` (2, pillars) is the stress [MPa] that may be shed on each pillar in each way, and
    `slopes` are the stress for a unit of ground and of force."""

    layout: kernels.Layout
    free: Indices
    slopes: Floats
    ranks: Indices
    groups: Sequence[Group] = ()
    sizes: Indices | None = None

    @staticmethod
    def of(
        district: District, worth: Floats, groups: Sequence[Group], retreat: Indices
    ) -> "Packing":
        """Pillars of no `worth` stay, and the others go in the order of the `retreat`."""
        network = district.loading.quick.network
        down = district.down
        count = len(worth)
        owners = np.repeat(np.arange(count), np.diff(network.first_lot))
        chains = np.column_stack([owners, np.where(network.heirs == NOBODY, count, network.heirs)])
        lots, ranks = np.nonzero(chains < count)
        first_claim, by_pillar = _listed(chains[lots, ranks], count)
        free = np.flatnonzero(worth > 0)
        centres = district.plan.centres
        nearest = KDTree(centres[free]).query(centres, range(1, min(_PARTNERS, len(free)) + 1))[1]
        force = np.nan_to_num(district.cascade.stresses.elastic * network.areas)
        layout = kernels.Layout(
            worth=worth / worth[free].mean(),
            down=down.copy(),
            force=np.where(down, 0.0, force),
            settled=kernels.SETTLED * force,
            first_share=network.first_share,
            takers=network.takers,
            shares=network.shares,
            first_lot=network.first_lot,
            lots=network.lots,
            chains=np.ascontiguousarray(chains),
            first_claim=first_claim,
            claims=lots[by_pillar],
            claim_ranks=ranks[by_pillar],
            first_group=free[:0],
            groups=free[:0],
            partners=np.ascontiguousarray(free[nearest]),
            turns=free[:0],
        )
        slopes = np.array([network.by_ground[1], network.by_force[1]])
        holders = np.append(down, False)[chains].argmin(1)
        return Packing(layout, free, slopes, holders).forbidding(groups).retreating(retreat)

    def retreating(self, retreat: Indices) -> "Packing":
        """The same, with pillars going in this order."""
        turns = np.append(np.where(self.layout.down, -1, len(retreat)), len(retreat))
        turns[retreat] = np.arange(len(retreat))
        return replace(self, layout=self.layout._replace(turns=turns))

    def order(self, pillars: Flags) -> Indices:
        """Those that may be taken, in the order of the retreat."""
        chosen = self.free[pillars[self.free]]
        return chosen[np.argsort(self.layout.turns[chosen])]

    def forbidding(self, more: Sequence[Group]) -> "Packing":
        """The same, with more groups of which one pillar must stay."""
        groups = [*self.groups, *more]
        sizes = np.array(list(map(len, groups)), np.intp)
        first, by_pillar = _listed(np.fromiter(chain(*groups), np.intp), len(self.layout.worth))
        members = np.repeat(np.arange(len(groups)), sizes)[by_pillar]
        layout = self.layout._replace(first_group=first, groups=members)
        return replace(self, layout=layout, groups=groups, sizes=sizes)

    def worth(self, taken: Flags) -> float:
        return round(float(self.layout.worth[taken].sum()), 6)

    @property
    def dearest_first(self) -> Indices:
        return self.free[np.argsort(-self.layout.worth[self.free], kind="stable")]

    def in_turn(self, order: Indices, headroom: Floats) -> Flags:
        """Those that can be taken, when each is tried in turn."""
        return self._taken(self._state(order, headroom).gone)

    def rises(self, order: Indices) -> Iterator[Floats]:
        """The stress that has been shed on each pillar in each way, after each step. One that has gone
        keeps what it had at its turn."""
        state = self._state(order[:0], np.full(self.slopes.shape, np.inf))
        state.left[:] += 1  # so that no group is ever down to its last
        for step in range(len(order)):
            kernels.take_in_turn(self.layout, state, order[step : step + 1])
            ground, force, early_force = state.shed[:, :-1]
            yield self.slopes * [ground, np.where(self._taken(state.gone), early_force, force)]

    def annealed(
        self, start: Flags, headroom: Floats, heat: float, moves: int, random: np.random.Generator
    ) -> Flags:
        """The best that simulated annealing meets, from as much of the `start` as can be taken."""
        state = self._state(self.order(start), headroom)
        best = state.gone.copy()
        stages = max(moves // _MOVES_AT_ONCE, _FEWEST_STAGES)
        for temperature in np.geomspace(heat, _COLD, stages):
            listener().pulse(f"Searching: {self._taken(best).sum():,} pillars can be taken")
            pillars = random.choice(self.free, moves // stages)
            draws = random.random((len(pillars), 2))
            kernels.anneal(self.layout, state, pillars, draws, temperature, best)
        return self._taken(best)

    def _taken(self, gone: Flags) -> Flags:
        return gone[:-1] & ~self.layout.down

    def _state(self, order: Indices, headroom: Floats) -> kernels.State:
        assert self.sizes is not None
        count = len(self.layout.worth)
        caps = np.full((2, count + 1), np.inf)
        np.divide(headroom, self.slopes, out=caps[:, :-1], where=self.slopes > 0)
        state = kernels.State(
            caps=caps + _ROUNDING,
            shed=np.zeros((3, count + 1)),
            gone=np.append(self.layout.down, False),
            ranks=self.ranks.copy(),
            passed=np.zeros(count),
            left=self.sizes.copy(),
            queue=np.zeros(count + 1, np.intp),
            queued=np.zeros(count, dtype=bool),
        )
        kernels.take_in_turn(self.layout, state, np.ascontiguousarray(order))
        return state


def _listed(pillars: Indices, count: int) -> tuple[Indices, Indices]:
    """Where each pillar's entries begin, and the order that puts them so."""
    order = np.argsort(pillars, kind="stable")
    return np.searchsorted(pillars[order], np.arange(count + 1)), order
