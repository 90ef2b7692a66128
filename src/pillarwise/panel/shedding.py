"""Tributary areas on the rock that stands: the ground of a pillar that is down goes to the nearest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pillarwise.panel.tributary import Patches, Tributary
from pillarwise.rock.arrays import Flags, Floats, Indices

Areas = Callable[[Flags, Floats], Floats]
"""From the pillars that are down, and the ground [m2] that each of those can still bear, to the
ground that each standing pillar carries."""

_PATCH_COUNTS = np.array([34, 55, 89, 144, 233, 377, 610, 987, 1597, 2584, 4181])
"""For one pillar. The golden lattice is most even at these, and few counts let patches be used again."""


@dataclass(frozen=True)
class _Stage:
    """Who has the patches of the pillars that are `down`, of which some are `gone` and bear nothing.

    A patch's `bearer` is the nearest rock that is not gone. Its `heir`, the nearest that is not
    down, takes what the bearer cannot.
    """

    down: Flags
    gone: Flags
    bearers: Indices
    heirs: Indices

    def leads_to(self, down: Flags, gone: Flags) -> bool:
        return bool(down[self.down].all() and (gone == self.gone)[self.down].all())


class Shedding:
    """An `Areas` function. It keeps the stages of the last cascade, and goes on from the latest that fits.

    A pillar's ground is cut into patches when it goes down: its share of about `patches` for all that
    are then down.
    """

    def __init__(self, tributary: Tributary, patches: int = 20_000) -> None:
        self._tributary = tributary
        self._budget = patches
        everyone = np.arange(len(tributary.areas))
        nobody = np.zeros(len(everyone), dtype=bool)
        none = everyone[:0]
        self._patches = Patches(np.zeros((0, 2)), np.zeros(0), none, np.zeros(0))
        self._stages = [_Stage(nobody, nobody, none, none)]

    def __call__(self, down: Flags, bearable: Floats) -> Floats:
        stage = self._stage(down, down & (bearable <= 0))
        patches = self._patches.areas[: len(stage.bearers)]
        bins = len(down) + 1  # the last is the abutment
        borne = np.bincount(stage.bearers, patches, bins)
        capacity = np.append(np.where(down, bearable, np.inf), np.inf)
        passed_on = (1 - capacity / borne.clip(1e-12)).clip(0)
        inherited = np.bincount(stage.heirs, patches * passed_on[stage.bearers], bins)
        return np.asarray(self._tributary.areas + np.where(down, 0, (borne + inherited)[:-1]))

    def _stage(self, down: Flags, gone: Flags) -> _Stage:
        latest = max(i for i, stage in enumerate(self._stages) if stage.leads_to(down, gone))
        if not np.array_equal(self._stages[latest].down, down):
            del self._stages[latest + 1 :]
            self._stages.append(self._next(self._stages[latest], down.copy(), gone))
            latest += 1
        return self._stages[latest]

    def _next(self, before: _Stage, down: Flags, gone: Flags) -> _Stage:
        fresh = self._cut(down & ~before.down, int(down.sum()))
        kept = len(before.bearers)
        self._patches = Patches(
            *(
                np.concatenate([old[:kept], new])
                for old, new in zip(vars(self._patches).values(), vars(fresh).values(), strict=True)
            )
        )
        heirs = self._moved(np.append(before.heirs, fresh.owners), down)
        if np.array_equal(down, gone):
            return _Stage(down, gone, heirs, heirs)
        return _Stage(down, gone, self._moved(np.append(before.bearers, fresh.owners), gone), heirs)

    def _cut(self, pillars: Flags, down: int) -> Patches:
        count = _PATCH_COUNTS[np.abs(np.log(_PATCH_COUNTS * down / self._budget)).argmin()]
        return self._tributary.patches(np.flatnonzero(pillars), int(count))

    def _moved(self, holders: Indices, lost: Flags) -> Indices:
        """The holder of each patch, once those that are `lost` have handed theirs on."""
        orphans = np.append(lost, False)[holders]
        points = self._patches.points[orphans]
        to_abutment = self._patches.to_abutment[orphans]
        holders[orphans] = self._tributary.nearest(points, to_abutment, lost)[0]
        return holders
