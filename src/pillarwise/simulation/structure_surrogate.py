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
from pillarwise.simulation.proportions import RANGES, normal_of, without
from pillarwise.simulation.structure_inputs import inputs_of

FORMAT = 1
INSTALLED = Path(__file__).with_suffix(".json")
FAMILIES = ("dip", *DEFECTS, "support")
LEAST_RATIO = 0.001
"""No ratio is lower, so that a pillar that slides under any load still has a FoS."""

OFFSET = 0.1
"""Added to an answer before its logarithm is taken, or the least would count for too much."""
ERROR_SD = 0.07
"""Of the logarithm of a ratio: the RMS errors in docs/verification.md, at a ratio of about a half."""

_MOST_SHEAR = 0.65  # a little past its range, the first guess carries the trend on
_FAINT_SHEAR = 0.01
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


def scored(answers: Floats) -> Floats:
    return np.log(answers + OFFSET)


@dataclass(frozen=True)
class StructureSurrogate:
    """Each family's network gives the score of its answer, less that of the first guess of `inputs_of`."""

    networks: Mapping[str, Network]

    def is_sound(self, proportions: Columns) -> Flags:
        flawed = np.any([has_defect(proportions, defect) for defect in DEFECTS], axis=0)
        return np.asarray(~flawed & ~is_supported(proportions) & (proportions["shear_share"] == 0))

    def covers(self, proportions: Columns) -> Flags:
        """Whether each pillar is of one family, and within its ranges or on their safe side."""
        features = sum(has_defect(proportions, defect) * 1 for defect in DEFECTS) + is_supported(
            proportions
        )
        outside = [proportions[name] > RANGES[name][1] for name in ("gsi", "mi", "band_thickness")]
        outside.append(proportions["shear_share"] > _MOST_SHEAR)
        outside += [
            proportions[name] < RANGES[name][0]
            for name in ("gsi", "mi", "joint_friction", "fabric_friction")
        ]
        return np.asarray(
            (features <= 1) & ~np.any(outside, axis=0) & (proportions["disturbance"] == 0)
        )

    def dipping(self, proportions: Columns) -> Floats:
        """The ratio for the dip alone. It goes to exactly 1 as the shear does to 0."""
        ratio = np.ones(len(proportions["width"]))
        shear = proportions["shear_share"]
        if (rows := shear > 0).any():
            lost = 1 - self._answer("dip", taken(proportions, rows), ratio[rows]).clip(
                LEAST_RATIO, 1
            )
            ratio[rows] -= lost * np.minimum(shear[rows] / _FAINT_SHEAR, 1)
        return ratio

    def flawed(self, proportions: Columns) -> Floats:
        """Strength with the structure over sound strength. For several defects it is only an estimate."""
        dipping = self.dipping(proportions)
        ratio = dipping.copy()
        for defect in DEFECTS:
            if (rows := has_defect(proportions, defect)).any():
                some = proportions if rows.all() else taken(proportions, rows)
                alone = np.minimum(
                    self._answer(defect, some, dipping[rows]), static_bound(defect, some)
                )
                ratio[rows] *= np.minimum(alone / dipping[rows], 1)
        return np.maximum(ratio, LEAST_RATIO)

    def in_line_with(self, proportions: Columns, simulated: Floats) -> Floats:
        """A simulated ratio, such that support never lowers a rating, and a second defect never raises one.

        It is the surrogate's own if that covers the pillar bare, and never over that of a defect alone.
        """
        bare = without(proportions, "fill", "confinement")
        ratio = np.where(self.covers(bare) & ~np.isnan(simulated), self.flawed(bare), simulated)
        for defect in DEFECTS:
            alone = without(bare, *set(DEFECTS) - {defect})
            ratio = np.where(self.covers(alone), np.minimum(ratio, self.flawed(alone)), ratio)
        return ratio

    def gain(self, proportions: Columns) -> Floats:
        """What support adds to that ratio."""
        gain = np.zeros(len(proportions["width"]))
        if (rows := is_supported(proportions)).any():
            some = taken(proportions, rows)
            gain[rows] = np.maximum(self._answer("support", some, self.dipping(some)), 0)
        return gain

    def _answer(self, family: str, proportions: Columns, dipping: Floats) -> Floats:
        guess, inputs = inputs_of(family, proportions, dipping)
        parts = np.array_split(inputs, -(-len(inputs) // _ROWS_AT_ONCE))
        scores = scored(guess) + np.concatenate([self.networks[family](part) for part in parts])
        least = 0.0 if family == "support" else LEAST_RATIO
        return np.asarray(np.maximum(np.exp(scores) - OFFSET, least))

    def to_dict(self) -> dict[str, Any]:
        networks = {family: network.to_dict() for family, network in self.networks.items()}
        return {"format": FORMAT, "ranges": RANGES, "networks": networks}


@cache
def structure_surrogate() -> StructureSurrogate:
    stored = json.loads(INSTALLED.read_bytes())["networks"]
    return StructureSurrogate(
        {family: Network.from_dict(network) for family, network in stored.items()}
    )
