"""The parameters of a strain-softening Mohr-Coulomb material, and of its planes of weakness."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pillarwise.rock.arrays import Floats


@dataclass(frozen=True)
class Strength:
    """Cohesion and tension in the unit of stress, friction in degrees."""

    cohesion: float
    friction: float
    tension: float

    @property
    def uniaxial(self) -> float:
        return 2 * self.cohesion * math.tan(math.radians(45 + self.friction / 2))


@dataclass(frozen=True)
class Plane:
    """A plane of weakness with a unit `normal`. It has no tensile strength, and does not dilate."""

    normal: tuple[float, float, float]
    cohesion: float
    friction: float

    def constants(self, name: str) -> dict[str, float]:
        """The plane as the kernels read it."""
        return {
            **{f"{name}_{axis}": part for axis, part in zip("xyz", self.normal, strict=True)},
            f"{name}_cohesion": self.cohesion,
            f"{name}_friction": math.tan(math.radians(self.friction)),
        }


_NO_PLANE = Plane((0.0, 0.0, 1.0), 0.0, 0.0)


@dataclass(frozen=True)
class Material:
    """Elastic without a `peak`, and perfectly plastic without a `residual`.

    Strength goes linearly from peak to residual as the compressive plastic strain goes from
    `softening_onset` to `critical_strain`, or to `friction_strain` for friction. With a `tensile_strain`
    it also cracks: tension falls linearly to nothing at that plastic extension. `fabric` is a set of
    planes of weakness all through it.
    """

    modulus: float
    poisson: float
    peak: Strength | None = None
    residual: Strength | None = None
    dilation: float = 0.0
    softening_onset: float = 0.0
    critical_strain: float = 1.0
    friction_strain: float | None = None
    tensile_strain: float | None = None
    fabric: Plane | None = None

    @property
    def shear_modulus(self) -> float:
        return self.modulus / (2 + 2 * self.poisson)

    @property
    def bulk_modulus(self) -> float:
        return self.modulus / (3 - 6 * self.poisson)

    def envelope(self, plastic_strain: Floats) -> tuple[Floats, Floats]:
        """Slope and intercept of s1 against s3 at shear failure, for reporting."""
        assert self.peak is not None
        peak = self.peak
        residual = self.residual or self.peak
        onset = self.softening_onset
        ends = self.critical_strain, self.friction_strain or self.critical_strain
        cohesion = np.interp(plastic_strain, [onset, ends[0]], [peak.cohesion, residual.cohesion])
        friction = np.interp(plastic_strain, [onset, ends[1]], [peak.friction, residual.friction])
        root = np.tan(np.radians(45 + friction / 2))
        return root**2, 2 * cohesion * root

    def constants(self) -> dict[str, float]:
        """The material as the kernels read it."""
        peak = self.peak or Strength(1.0, 0.0, 0.0)
        residual = self.residual or peak
        friction_strain = self.friction_strain or self.critical_strain
        return {
            "plastic": self.peak is not None,
            "modulus": self.modulus,
            "poisson": self.poisson,
            "shear": self.shear_modulus,
            "lame": self.bulk_modulus - 2 * self.shear_modulus / 3,
            "flow": math.tan(math.radians(45 + self.dilation / 2)) ** 2,
            "cohesion": peak.cohesion,
            "cohesion_change": residual.cohesion - peak.cohesion,
            "half_friction": math.radians(peak.friction) / 2,
            "half_friction_change": math.radians(residual.friction - peak.friction) / 2,
            "tension": peak.tension,
            "tension_change": residual.tension - peak.tension,
            "onset": self.softening_onset,
            "softening_rate": 1 / (self.critical_strain - self.softening_onset),
            "friction_rate": 1 / (friction_strain - self.softening_onset),
            "cracking_rate": 1 / (self.tensile_strain or math.inf),
            "has_fabric": self.fabric is not None,
            **(self.fabric or _NO_PLANE).constants("fabric"),
        }


def material_table(materials: list[Material], joint: Plane | None) -> np.ndarray[Any, Any]:
    """A row for each material, which also has the constants of the one joint."""
    rows = [
        material.constants() | (joint or _NO_PLANE).constants("joint") for material in materials
    ]
    return np.array([tuple(row.values()) for row in rows], [(n, np.float32) for n in rows[0]])
