"""Who inherits each piece of a pillar's ground, listed once for all the cascades on a plan."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.panel.plan import Plan
from pillarwise.panel.quick import kernels
from pillarwise.panel.tributary import Patches, Tributary
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.threads import in_threads

_PATCHES = 250_000
_FEWEST_PATCHES = 34
_USUAL_PATCHES = 233
_MOST_PATCHES = 4181
_HEIRS = 14
_TELLING_HEIRS = 3
_REACH = 1.6  # times a pillar's widest opening and a usual width: about two rows of pillars
_PATCHES_AT_ONCE = 25_000


@dataclass(frozen=True)
class Heirs:
    """A lot is the patches of one pillar's ground that have the same first few heirs.

    The lots of pillar j are `first_lot[j]` to `first_lot[j + 1]`. `lots` are their areas, and `heirs`
    (lots, count) the rock that is next nearest to each, in order. A list ends with NOBODY.
    """

    first_lot: Indices
    lots: Floats
    heirs: Indices

    @staticmethod
    def of(plan: Plan) -> "Heirs":
        tributary = plan.tributary
        reach = _REACH * (tributary.spans + np.median(plan.widths))
        walls = _in_strips(tributary, float(np.median(reach)) / 2)
        usual = np.clip(_PATCHES // len(plan), _FEWEST_PATCHES, _USUAL_PATCHES)
        larger = np.log2(tributary.areas / np.median(tributary.areas)).round().clip(0)
        counts = np.minimum(usual * 2**larger, _MOST_PATCHES).astype(np.intp)
        batches = [
            some
            for alike in (np.flatnonzero(counts == count) for count in np.unique(counts))
            for some in np.array_split(
                alike, min(counts[alike].sum() // _PATCHES_AT_ONCE + 1, len(alike))
            )
        ]
        parts = in_threads(
            lambda some: _lots(tributary.patches(some, counts[some[0]]), reach, walls),
            batches,
            "Listing neighbours",
        )
        owners, lots, heirs = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(owners, kind="stable")
        return Heirs(
            np.searchsorted(owners[order], np.arange(len(plan) + 1)), lots[order], heirs[order]
        )


_Strips = tuple[Floats, Indices, Floats, float, float]


def _in_strips(tributary: Tributary, width: float) -> _Strips:
    """The walls as `list_heirs` takes them."""
    x, y = tributary.walls.T
    height = float(y.max()) + 1
    keys = np.floor(x / width) * height + y.clip(0)
    order = np.argsort(keys)
    return tributary.walls[order], tributary.owners[order], keys[order], width, height


def _lots(patches: Patches, reach: Floats, walls: _Strips) -> tuple[Indices, Floats, Indices]:
    """Each lot's owner, its area, and the heirs of its middle patch."""
    heirs = np.full((len(patches.areas), _HEIRS + 1), kernels.NOBODY)
    room = np.full(len(reach) + 1, np.inf), np.empty(len(reach) + 1, np.intp)
    kernels.list_heirs(patches.points, patches.owners, reach[patches.owners], walls, heirs, *room)
    lot = patches.owners
    for heir in heirs[:, :_TELLING_HEIRS].T:
        lot = pd.factorize(lot * (len(reach) + 2) + heir + 1)[0]
    sizes = np.bincount(lot)
    middle = np.argsort(lot, kind="stable")[np.cumsum(sizes) - sizes // 2 - 1]
    return patches.owners[middle], np.bincount(lot, patches.areas).astype(float), heirs[middle]
