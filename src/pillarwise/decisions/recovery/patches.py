"""Tributary areas for one set of pillars after another, which mostly need the same patches."""

from dataclasses import dataclass, field, fields

import numpy as np

from pillarwise.panel.tributary import Patches, Tributary
from pillarwise.rock.arrays import Indices


@dataclass(frozen=True)
class KeptPatches(Tributary):
    """It keeps the last patches of each fineness, since cutting them is most of the work."""

    _kept: dict[int, Patches] = field(default_factory=dict)

    @staticmethod
    def like(tributary: Tributary) -> "KeptPatches":
        return KeptPatches(*(getattr(tributary, part.name) for part in fields(tributary)))

    def patches(self, pillars: Indices, count: int) -> Patches:
        if (kept := self._kept.get(count)) is None:
            found = super().patches(pillars, count)
        else:
            wanted = np.isin(kept.owners, pillars)
            fresh = super().patches(pillars[~np.isin(pillars, kept.owners)], count)
            pairs = zip(vars(kept).values(), vars(fresh).values(), strict=True)
            found = Patches(*(np.concatenate([old[wanted], new]) for old, new in pairs))
        self._kept[count] = found
        return found
