"""The default surrogate: the simulator's strength and yielded fraction, at once.

Its networks take ratios alone, since a simulated pillar has no scale of its own in length or stress.
Pillars are Columns with the GEOMETRY, `ucs`, `gsi` and `mi`; for yield, `stress` and `stress_ratio` too.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pillarwise.learning.network import Network
from pillarwise.rock.arrays import Columns, Flags, Floats
from pillarwise.rock.load import concentration

FORMAT = 1
INSTALLED = Path(__file__).with_suffix(".json")
GEOMETRY = ("width", "length", "height", "room_width")
DOMAIN = {
    "width_to_height": (0.25, 6.0),
    "room_to_width": (0.15, 8.0),
    "gsi": (15.0, 95.0),
    "mi": (4.0, 35.0),
    "stress_ratio": (0.5, 2.0),
}
"""With any length, and no disturbance."""


@dataclass(frozen=True)
class Surrogate:
    """`error_sd` is that of ln(strength), on pillars that it was not fitted to."""

    strength_network: Network
    yield_networks: list[Network]
    error_sd: float

    def strength(self, pillars: Columns) -> Floats:
        return strength_by(self.strength_network, pillars)

    def yielded_fraction(self, pillars: Columns, strength: Floats) -> Floats:
        """1 where the load is over the `strength`: a collapse."""
        inputs = yield_inputs(pillars, strength)
        standing = np.mean([network(inputs) for network in self.yield_networks], 0)
        return np.where(pillars["stress"] > strength, 1.0, standing)

    def to_dict(self) -> dict[str, Any]:
        networks = {
            "strength": self.strength_network.to_dict(),
            "yield": [network.to_dict() for network in self.yield_networks],
        }
        return {"format": FORMAT, "domain": DOMAIN, "error_sd": self.error_sd, **networks}


@cache
def default_surrogate() -> Surrogate:
    stored = json.loads(INSTALLED.read_bytes())
    return Surrogate(
        Network.from_dict(stored["strength"]),
        list(map(Network.from_dict, stored["yield"])),
        stored["error_sd"],
    )


def _ratios(pillars: Columns) -> Columns:
    width = pillars["width"]
    return pillars | {
        "width_to_height": width / pillars["height"],
        "room_to_width": pillars["room_width"] / width,
    }


def covers(pillars: Columns) -> Flags:
    """Whether each pillar lies in the domain, as far as it is described."""
    values = _ratios(pillars)
    within = [
        (values[name] >= low - 1e-9) & (values[name] <= high + 1e-9)
        for name, (low, high) in DOMAIN.items()
        if name in values
    ]
    return np.asarray(np.all(within, 0) & (pillars.get("disturbance", 0) == 0))


def strength_inputs(pillars: Columns) -> Floats:
    values = _ratios(pillars)
    logs = (np.log(values[name]) for name in ("width_to_height", "room_to_width", "mi"))
    return np.column_stack([*logs, pillars["width"] / pillars["length"], pillars["gsi"]])


def strength_by(network: Network, pillars: Columns) -> Floats:
    return np.asarray(pillars["ucs"] * np.exp(network(strength_inputs(pillars))))


def yield_inputs(pillars: Columns, strength: Floats) -> Floats:
    """Besides the load: the horizontal virgin stress, which in a tight layout yields rock too."""
    share = np.minimum(pillars["stress"] / strength, 1)
    ratio = pillars["stress_ratio"]
    horizontal = (
        share * ratio / concentration(pillars["width"], pillars["length"], pillars["room_width"])
    )
    loads = [share, np.log(share + 0.02), np.sqrt(1.02 - share), np.log(ratio), np.sqrt(horizontal)]
    return np.column_stack([strength_inputs(pillars), np.log(strength / pillars["ucs"]), *loads])
