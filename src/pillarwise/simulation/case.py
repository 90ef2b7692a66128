"""One pillar to simulate, in parts: its geometry, its regions, boundaries, stages and numerics.

Each field is a key of a case file, after the prefix of its part. `case_keys.py` checks and settles them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from pillarwise.rock.quantities import CASE_KEYS

DEFAULTS: dict[str, Any] = {n: q.default for n, q in CASE_KEYS.items() if q.default is not None}


@dataclass(frozen=True, kw_only=True)
class Geometry:
    """`length` is infinite for a rib. A drawn pillar has an `outline`: a polygon about its centre."""

    width: float
    length: float
    height: float
    room_width: float
    dip: float
    outline: Any = None

    @property
    def shape(self) -> str:
        if self.outline is not None:
            return "drawn"
        if math.isinf(self.length):
            return "rib"
        return "rectangular" if self.length > self.width else "square"


@dataclass(frozen=True, kw_only=True)
class Rock:
    """The pillar's rock: by `ucs` and `gsi`, with any parameter that is given in its place."""

    mi: float
    disturbance: float
    poisson: float
    softening_onset: float
    ucs: float | None = None
    gsi: float | None = None
    modulus: float | None = None
    cohesion: float | None = None
    friction: float | None = None
    dilation: float | None = None
    tension: float | None = None
    residual_cohesion: float | None = None
    residual_friction: float | None = None
    residual_tension: float | None = None
    critical_strain: float | None = None
    friction_strain: float | None = None
    tensile_strain: float | None = None


@dataclass(frozen=True, kw_only=True)
class Host:
    """Roof and floor: the pillar's rock, unless they have their own."""

    ucs: float | None = None
    gsi: float | None = None
    modulus: float | None = None
    thickness: float | None = None


@dataclass(frozen=True, kw_only=True)
class Planes:
    """A joint, or a fabric."""

    dip: float
    direction: float
    friction: float
    cohesion: float


@dataclass(frozen=True, kw_only=True)
class Layer:
    """A weak floor, or the rock of a band."""

    thickness: float
    friction: float
    cohesion: float


@dataclass(frozen=True, kw_only=True)
class Band(Layer):
    level: float


@dataclass(frozen=True, kw_only=True)
class Fill:
    """It is placed once the pillar carries `stress`."""

    height: float
    ucs: float
    stress: float


@dataclass(frozen=True, kw_only=True)
class Boundaries:
    """What bears on the pillar. Round a drawn one, `neighbours` is the other rock within a `window`."""

    host: str
    platens: str
    neighbours: Any = None
    window: tuple[float, float, float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Stages:
    """`stress` is the load to carry, or None if it is not known.

    `initial_stress` is along x (the width), y (the length) and z (across the seam). `shear_share` is
    the shear along the dip over the stress across the seam, before mining and on the pillar alike.
    """

    test: str
    confinement: float = 0.0
    stress: float | None = None
    initial_stress: tuple[float, ...] = (0.0, 0.0, 0.0)
    shear_share: float = 0.0
    closure: float | None = None


@dataclass(frozen=True, kw_only=True)
class Numerics:
    zones: int
    load_step: float
    tolerance: float
    damping: float
    max_steps: int
    host_zones: int | None = None
    width_zones: int | None = None


_PARTS = {
    "geometry": Geometry,
    "rock": Rock,
    "boundaries": Boundaries,
    "stages": Stages,
    "numerics": Numerics,
}
_PREFIXED = {
    "host": Host,
    "joint": Planes,
    "fabric": Planes,
    "band": Band,
    "floor": Layer,
    "fill": Fill,
}


@dataclass(frozen=True, kw_only=True)
class Case:
    geometry: Geometry
    rock: Rock
    host: Host
    boundaries: Boundaries
    stages: Stages
    numerics: Numerics
    joint: Planes | None = None
    fabric: Planes | None = None
    band: Band | None = None
    floor: Layer | None = None
    fill: Fill | None = None

    @staticmethod
    def of(keys: Mapping[str, Any]) -> "Case":
        """From keys that are checked and settled already. A part with none of its keys is absent."""
        given = DEFAULTS | {name: value for name, value in keys.items() if value is not None}
        given["room_width"] = round(given["room_width"], 9)

        def own(kind: Any, prefix: str = "") -> dict[str, Any]:
            return {
                f.name: given[prefix + f.name] for f in fields(kind) if prefix + f.name in given
            }

        parts = {name: kind(**own(kind)) for name, kind in _PARTS.items()}
        for name, kind in _PREFIXED.items():
            if (values := own(kind, f"{name}_")) or kind is Host:
                parts[name] = kind(**values)
        return Case(**parts)

    @property
    def keys(self) -> dict[str, Any]:
        """The keys that give this case."""
        return {
            (f"{name}_{key}" if name in _PREFIXED else key): value
            for name, part in vars(self).items()
            if part is not None
            for key, value in vars(part).items()
        }

    def changed(self, **keys: Any) -> "Case":
        return Case.of(self.keys | keys)

    @property
    def has_structure(self) -> bool:
        """Whether something other than its rock may set its strength."""
        return bool(self.joint or self.fabric or self.band or self.floor or self.stages.shear_share)
