"""The surrogates of structure and support: the simulator's ratios for a pillar's proportions, at once.

There is one for each family: dip alone; each defect alone, with any dip; and the support of a pillar
with no defect. Where statics bounds a ratio, the bound is applied, so that it is exact there.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pillarwise.learning.network import Network
from pillarwise.rock.arrays import Columns, Flags, Floats, taken
from pillarwise.rock.features import DEFECTS
from pillarwise.rock.structure import Normal, jaeger, toe_share
from pillarwise.simulation.proportions import RANGES, normal_of
from pillarwise.simulation.structure_inputs import inputs_of

FORMAT = 1
INSTALLED = Path(__file__).with_suffix(".json")
FAMILIES = ("dip", *DEFECTS, "support")
LEAST_RATIO = 0.001
"""No ratio is lower, so that a pillar that slides under any load still has a FoS."""

ERROR_SD = 0.07
"""Of the logarithm of a ratio, rounded up from what docs/verification.md gives."""

_ROWS_AT_ONCE = 4096  # keeps the networks' layers in the processor's cache


def has_defect(proportions: Columns, defect: str) -> Flags:
    return ~np.isnan(proportions[f"{defect}_friction"])


def is_supported(proportions: Columns) -> Flags:
    return np.asarray((proportions["fill_height"] > 0) | (proportions["confinement"] > 0))


def free_plane(defect: str, proportions: Columns) -> tuple[Normal, Flags]:
    """The normal of a joint, fabric or band, and whether it daylights all round.

    Such a plane takes the whole load.
    """
    count = len(proportions["width"])
    if defect == "band":
        return (np.zeros(count), np.zeros(count), np.ones(count)), np.ones(count, dtype=bool)
    normal = normal_of(proportions, defect)
    return normal, toe_share(normal, proportions["width"], proportions["length"], 1.0) <= 1e-12


def static_bound(family: str, proportions: Columns) -> Floats:
    """The ratio at which the pillar slides on a plane that nothing else holds, or else 1."""
    if family not in ("joint", "fabric", "band"):
        return np.ones(len(proportions["width"]))
    normal, free = free_plane(family, proportions)
    strength = proportions[f"{family}_friction"], proportions[f"{family}_cohesion"]
    sliding = jaeger(normal, proportions["shear_share"], *strength)
    return np.where(free, sliding.clip(LEAST_RATIO, 1), 1.0)


@dataclass(frozen=True)
class StructureSurrogate:
    """The mean of a family's `networks` is the logarithm of its ratio, over its `inputs_of`'s first guess."""

    networks: Mapping[str, list[Network]]

    def is_sound(self, proportions: Columns) -> Flags:
        flawed = np.any([has_defect(proportions, defect) for defect in DEFECTS], axis=0)
        return np.asarray(~flawed & ~is_supported(proportions) & (proportions["shear_share"] == 0))

    def covers(self, proportions: Columns) -> Flags:
        """Whether each pillar is of one family, and within its ranges or on their safe side."""
        features = sum(has_defect(proportions, defect) * 1 for defect in DEFECTS) + is_supported(
            proportions
        )
        outside = [
            proportions[name] > RANGES[name][1]
            for name in ("gsi", "mi", "shear_share", "band_thickness")
        ]
        outside += [
            proportions[name] < RANGES[name][0]
            for name in ("gsi", "mi", "joint_friction", "fabric_friction")
        ]
        return np.asarray(
            (features <= 1) & ~np.any(outside, axis=0) & (proportions["disturbance"] == 0)
        )

    def flawed(self, proportions: Columns) -> Floats:
        """Strength with the structure over sound strength. For several defects it is only an estimate."""
        dipping = np.ones(len(proportions["width"]))
        sheared = proportions["shear_share"] > 0
        dipping[sheared] = self._ratio("dip", taken(proportions, sheared)).clip(LEAST_RATIO, 1)
        ratio = dipping.copy()
        for defect in DEFECTS:
            if (rows := has_defect(proportions, defect)).any():
                alone = self.with_defect(
                    defect, proportions if rows.all() else taken(proportions, rows)
                )
                ratio[rows] *= np.minimum(alone / dipping[rows], 1)
        return np.maximum(ratio, LEAST_RATIO)

    def with_defect(self, defect: str, proportions: Columns) -> Floats:
        """The ratio with that defect and no other."""
        return np.minimum(self._ratio(defect, proportions), static_bound(defect, proportions))

    def credit(self, proportions: Columns) -> Floats:
        """Strength with the support over strength without it."""
        credit, rows = np.ones(len(proportions["width"])), is_supported(proportions)
        credit[rows] = np.maximum(self._ratio("support", taken(proportions, rows)), 1)
        return credit

    def _ratio(self, family: str, proportions: Columns) -> Floats:
        count = len(proportions["width"])
        if not count:
            return np.zeros(0)
        guess, inputs = inputs_of(family, proportions)
        parts = np.array_split(inputs, -(-count // _ROWS_AT_ONCE))
        logs = [
            np.mean([network(part) for network in self.networks[family]], axis=0) for part in parts
        ]
        return np.asarray(guess * np.exp(np.concatenate(logs)))

    def to_dict(self) -> dict[str, Any]:
        networks = {
            family: [n.to_dict() for n in members] for family, members in self.networks.items()
        }
        return {"format": FORMAT, "ranges": RANGES, "networks": networks}


@cache
def structure_surrogate() -> StructureSurrogate:
    stored = json.loads(INSTALLED.read_bytes())
    networks = {
        family: list(map(Network.from_dict, members))
        for family, members in stored["networks"].items()
    }
    return StructureSurrogate(networks)
