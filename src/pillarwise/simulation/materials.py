"""The materials of a case, and the one rule that turns UCS and GSI into the solver's parameters.

docs/theory.md gives the rule's reasons.
"""

import math
from dataclasses import dataclass, replace

from pillarwise.errors import InputError
from pillarwise.rock.hoek_brown import RockMass, hoek_diederichs, residual_gsi
from pillarwise.rock.structure import plane_normal
from pillarwise.simulation.case import Case, Fill, Layer, Planes, Rock
from pillarwise.simulation.grid import cutting_plane, softening_zones
from pillarwise.solver.material import Material, Plane, Strength

CONFINEMENT = 0.1  # of UCS: the range of minor stress over which Mohr-Coulomb is fitted
MODULUS_RATIO = 400.0  # intact modulus over UCS
DILATION = 1 / 8  # of the friction angle: Hoek and Brown's (1997) average rock
CRITICAL_STRAIN = 9.0  # elastic strains at uniaxial failure, at 10 zones; the calibrated constant
MESH_EXPONENT = 0.45  # critical strain grows as zones to this power, so that strength stays put
TENSILE_STRAIN = 1.0  # likewise; it grows as zones, so that a crack's energy stays put
BAND_STIFFNESS = 0.05  # of the modulus of the pillar's rock
FLOOR_STIFFNESS = 0.1  # likewise
LEAST_COHESION = 3e-5  # of the rock's strength: about 1 kPa, as from a layer's own weight
WEAK_POISSON = 0.35
FILL_MODULUS_RATIO = 200.0
FILL_FRICTION = 33.0
LOOSE_FILL_UCS = 0.1  # MPa: the passive pressure of its own weight, a few metres deep


@dataclass(frozen=True)
class Materials:
    """Of each region that a case has, and the plane of its joint."""

    pillar: Material
    host: Material
    band: Material | None
    floor: Material | None
    fill: Material | None
    joint: Plane | None

    @property
    def has_own_joint(self) -> bool:
        """Whether that plane is more than the middle one of the fabric."""
        return self.joint is not None and self.joint != self.pillar.fabric


def materials_of(case: Case) -> Materials:
    pillar = _pillar(case)
    return Materials(
        pillar=pillar,
        host=_host(case, pillar),
        band=_weak(case.band, BAND_STIFFNESS, pillar) if case.band else None,
        floor=_weak(case.floor, FLOOR_STIFFNESS, pillar) if case.floor else None,
        fill=_fill(case.fill) if case.fill else None,
        joint=_plane(cut, case.geometry.dip) if (cut := cutting_plane(case)) else None,
    )


def _pillar(case: Case) -> Material:
    """From `ucs` and `gsi` by the rule, with any parameter that is given directly in its place."""
    rock = case.rock
    zones = softening_zones(case)
    base = _given(rock) if rock.ucs is None or rock.gsi is None else _by_rule(rock, zones)
    assert base.peak is not None
    peak = _with(base.peak, rock.cohesion, rock.friction, rock.tension)
    given = (rock.residual_cohesion, rock.residual_friction, rock.residual_tension)
    residual = base.residual
    if residual is not None or any(value is not None for value in given):
        residual = _with(residual or peak, *given)
    if rock.critical_strain is None and residual is not None and base.residual is None:
        raise InputError("a residual strength needs critical_strain, where it is reached")
    if rock.critical_strain is not None and residual is None:
        raise InputError("critical_strain needs residual_cohesion or residual_friction")
    modulus = rock.modulus or base.modulus
    tensile_strain = rock.tensile_strain
    if tensile_strain is None and case.has_structure and base.residual is not None:
        tensile_strain = TENSILE_STRAIN * peak.uniaxial / modulus * zones / 10
    material = replace(
        base,
        modulus=modulus,
        peak=peak,
        residual=residual,
        dilation=base.dilation if rock.dilation is None else rock.dilation,
        softening_onset=rock.softening_onset,
        critical_strain=rock.critical_strain or base.critical_strain,
        friction_strain=rock.friction_strain,
        tensile_strain=tensile_strain,
        fabric=_plane(case.fabric, case.geometry.dip) if case.fabric else None,
    )
    _check(material, peak, residual or peak)
    return material


def _host(case: Case, pillar: Material) -> Material:
    host = case.host
    material = pillar
    if host.ucs or host.gsi:
        rock = replace(case.rock, ucs=host.ucs or case.rock.ucs, gsi=host.gsi or case.rock.gsi)
        material = _by_rule(rock, case.numerics.zones)
    material = replace(material, modulus=host.modulus or material.modulus)
    if case.boundaries.host == "yielding":
        return material
    return Material(material.modulus, material.poisson)


def _weak(layer: Layer, stiffness: float, rock: Material) -> Material:
    """Perfectly plastic, with no tension and no dilation."""
    assert rock.peak is not None
    cohesion = max(layer.cohesion, LEAST_COHESION * rock.peak.uniaxial)
    return Material(stiffness * rock.modulus, WEAK_POISSON, Strength(cohesion, layer.friction, 0.0))


def _fill(fill: Fill) -> Material:
    """Loose fill is given no friction, by which it would arch in a narrow room as if it were tamped."""
    ucs = max(fill.ucs, LOOSE_FILL_UCS)
    friction = FILL_FRICTION if fill.ucs else 0.0
    cohesion = ucs / 2 / math.tan(math.radians(45 + friction / 2))
    return Material(FILL_MODULUS_RATIO * ucs, 0.25, Strength(cohesion, friction, ucs / 10))


def _plane(planes: Planes, seam_dip: float) -> Plane:
    x, y, z = map(float, plane_normal(planes.dip, planes.direction, seam_dip))
    return Plane((x, y, z), planes.cohesion, planes.friction)


def _by_rule(rock: Rock, zones: float) -> Material:
    ucs = rock.ucs
    gsi = rock.gsi
    if ucs is None or gsi is None:
        raise InputError("give both host_ucs and host_gsi, since the pillar has no ucs and gsi")

    def strength(gsi: float) -> Strength:
        mass = RockMass.from_gsi(ucs, gsi, rock.mi, rock.disturbance)
        return Strength(*mass.mohr_coulomb(CONFINEMENT * ucs), mass.tension)

    peak = strength(gsi)
    modulus = hoek_diederichs(MODULUS_RATIO * ucs, gsi, rock.disturbance)
    elastic_strain = peak.uniaxial / (rock.modulus or modulus)
    return Material(
        modulus=modulus,
        poisson=rock.poisson,
        peak=peak,
        residual=strength(residual_gsi(gsi)),
        dilation=DILATION * peak.friction,
        critical_strain=CRITICAL_STRAIN * elastic_strain * (zones / 10) ** MESH_EXPONENT,
    )


def _given(rock: Rock) -> Material:
    if rock.modulus is None or rock.cohesion is None or rock.friction is None:
        raise InputError("give ucs and gsi, or else modulus, cohesion and friction")
    return Material(rock.modulus, rock.poisson, Strength(rock.cohesion, rock.friction, 0.0))


def _with(base: Strength, *given: float | None) -> Strength:
    usual = (base.cohesion, base.friction, base.tension)
    return Strength(*(b if g is None else g for b, g in zip(usual, given, strict=True)))


def _check(material: Material, peak: Strength, residual: Strength) -> None:
    if material.dilation > max(peak.friction, residual.friction):
        raise InputError("dilation cannot exceed friction")
    if residual.cohesion > peak.cohesion:
        raise InputError(f"residual_cohesion, {residual.cohesion:.3g} MPa, exceeds cohesion")
    if material.softening_onset >= min(material.critical_strain, material.friction_strain or 1):
        raise InputError("softening_onset must be under critical_strain and friction_strain")
