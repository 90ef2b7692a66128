"""Joints, fabric, bands, dip, outlines and support: against closed forms, statics and another program."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from shapely import affinity, box

from pillarwise.files.examples import EXAMPLES
from pillarwise.files.settings.documents import read_case
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.studies.verification.check import Check, worst
from pillarwise.studies.verification.pillars import run
from pillarwise.threads import thread_count

_SAMPLE: dict[str, Any] = {
    "test": "platen",
    "platens": "smooth",
    "modulus": 20_000,
    "cohesion": 30,
    "friction": 40,
    "tension": 10,
}
_PILLAR = {"width": 8.0, "height": 8.0, "room_width": 10.0, "ucs": 120.0, "gsi": 65.0}
_NARROW_TOES = "a joint with narrow toes, a known limit"
_OPENGEOSYS = {0.004: 16.04, 0.008: 24.88, 0.012: 33.72}  # 6.5.9, B-bar, zones 8, 48 load steps


def _jaeger(dip: float, cohesion: float, friction: float) -> float:
    """The uniaxial stress [MPa] at which a plane slips, written apart from the form that ratings use."""
    dip = math.radians(dip)
    friction = math.radians(friction)
    spare = (1 - math.tan(friction) / math.tan(dip)) * math.sin(2 * dip) if dip > friction else 0
    return 2 * cohesion / spare if spare > 1e-9 else math.inf


def joints(quick: bool) -> Iterator[Check]:
    """The sample is tall enough for the joint to daylight. It is closed far past its first slip."""
    planes = [(40, 0), (75, 0), (55, 30)]
    if not quick:
        planes += [(45, 0), (50, 0), (60, 0), (65, 0), (70, 0), (40, 45), (65, 20), (75, 45)]
    for dip, direction in planes:
        turn = math.radians(direction)
        height = max(2, 1.25 * math.tan(math.radians(dip)) * (math.cos(turn) + math.sin(turn)))
        expected = _jaeger(dip, 1, 30)
        solution = run(
            _SAMPLE,
            width=1,
            height=height,
            zones=8 if quick else 12,
            closure=10 * expected * height / _SAMPLE["modulus"],
            joint_dip=dip,
            joint_direction=direction,
            joint_cohesion=1,
            joint_friction=30,
        )
        title = f"Joint, dip {dip}, turned {direction}"
        yield Check(f"{title}: MPa", "Jaeger", expected, solution.strength or math.nan, 0.03)
        sliding = [
            point.stress
            for point in solution.curve
            if point.closure > 0.25 * solution.curve[-1].closure
        ]
        yield Check(
            f"{title}: last load over that soon after slip",
            "no rise",
            1,
            sliding[-1] / sliding[0],
            0.01,
        )


def fabric(quick: bool) -> Iterator[Check]:
    """Itasca's test of the ubiquitous-joint law, with MPa for its kPa."""
    sample = _SAMPLE | {
        "width": 2,
        "height": 4,
        "zones": 4,
        "cohesion": 2,
        "tension": 2.4,
        "closure": 0.006,
    }
    rock = 4 * math.tan(math.radians(65))
    planes = (
        [(20, 0), (45, 0), (60, 30), (80, 0)]
        if quick
        else [(dip, dip % 20 * 3) for dip in range(0, 91, 5)]
    )
    errors = []
    for dip, turn in planes:
        solution = run(
            sample, fabric_dip=dip, fabric_direction=turn, fabric_cohesion=2, fabric_friction=30
        )
        expected = min(rock, _jaeger(dip, 2, 30))
        errors.append((solution.strength or math.nan) / expected - 1)
    yield Check(
        f"Fabric at {len(planes)} dips: worst error", "Jaeger, or the rock", 0, worst(errors), 0.02
    )
    curve = run(read_case(EXAMPLES / "cases/fabric.toml"), zones=8).curve
    for closure, stress in _OPENGEOSYS.items():
        ours = float(np.interp(closure, [p.closure for p in curve], [p.stress for p in curve]))
        yield Check(
            f"Fabric between platens: MPa at {1000 * closure:g} mm",
            "OpenGeoSys",
            stress,
            ours,
            0.02,
        )


def bands(quick: bool) -> Iterator[Check]:
    """A layer with cohesion alone, between blocks too strong to yield."""
    rib = _SAMPLE | {"platens": "rough", "shape": "rib", "width": 8, "height": 4, "tension": 100}
    for thickness in (0.4,) if quick else (0.2, 0.4, 0.8):
        band = {
            "band_thickness": thickness,
            "band_level": 0.5,
            "band_friction": 0,
            "band_cohesion": 0.5,
        }
        squeezed = run(rib | band).strength or math.nan
        expected = 0.5 * (math.pi / 2 + 8 / (2 * thickness))
        yield Check(f"Band {thickness} m thick, squeezed: MPa", "Prandtl", expected, squeezed, 0.1)
    confined = run(_SAMPLE, width=2, height=4, zones=4, confinement=2).strength or math.nan
    passive = math.tan(math.radians(65))
    yield Check(
        "Confined sample: MPa", "Mohr-Coulomb", 60 * passive + 2 * passive**2, confined, 0.01
    )


def dipping(quick: bool) -> Iterator[Check]:
    """The loads are read from the pillar's zones, not from the gauge that steers the solve."""
    for dip, ratio in [(30, 2.0)] if quick else [(30, 2.0), (15, 3.0), (50, 0.5)]:
        fields = run(_PILLAR, height=4, depth=60, dip=dip, stress_ratio=ratio).fields
        carried = np.full(6, np.nan)
        if fields is not None:
            carried = np.average(
                fields.stress, axis=1, weights=fields.mesh.volumes * fields.in_pillar
            )
        vertical = 2700 * 9.81e-6 * 60 * (18 / 8) ** 2
        twice = math.radians(2 * dip)
        normal = vertical * (1 + ratio + (1 - ratio) * math.cos(twice)) / 2
        shear = vertical * (ratio - 1) * math.sin(twice) / 2
        title = f"Dip {dip}, stress ratio {ratio:g}"
        yield Check(f"{title}: normal load, MPa", "statics", normal, float(carried[2]), 0.01)
        yield Check(f"{title}: shear load, MPa", "statics", shear, float(carried[5]), 0.01)


def outlines(quick: bool) -> Iterator[Check]:
    """A square whose walls cut through zones, against one whose walls lie on the grid."""
    for width in (4.0,) if quick else (4.0, 8.0, 16.0):
        case = make_case(_PILLAR | {"test": "compress", "width": width})
        turned = affinity.rotate(box(-width / 2, -width / 2, width / 2, width / 2), 30)
        straight, ours = (
            solve(c, thread_count()).strength or math.nan
            for c in (case, case.changed(outline=turned))
        )
        yield Check(
            f"Square {width:g} m wide, turned 30 degrees: MPa", "unturned", straight, ours, 0.05
        )


def ratio(feature: dict[str, Any], **changes: Any) -> float:
    """The strength of a pillar with a feature, over that without."""
    keys = _PILLAR | {"test": "compress"} | changes
    return (run(keys | feature).strength or math.nan) / (run(keys).strength or math.nan)


def finer_zones(quick: bool) -> Iterator[Check]:
    """These show consistency, not correctness. Ribs stand in where 3D would take minutes."""
    rib = {"shape": "rib"}
    features: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        ("a joint at 60 degrees, rib", {"joint_dip": 60, "joint_direction": 0}, rib),
        ("a band of 0.2 m, rib", {"band_thickness": 0.2}, rib),
        ("a dip of 20 degrees, rib", {"dip": 20}, rib),
        ("a weak floor, rib", {"floor_thickness": 1, "floor_cohesion": 1}, rib),
        ("fabric at 60 degrees, rib", {"fabric_dip": 60, "fabric_direction": 0}, rib),
        ("confinement of 0.3 MPa", {"confinement": 0.3}, {}),
    ]
    if not quick:
        features += [
            ("a joint at 60 degrees", {"joint_dip": 60, "joint_direction": 0}, {}),
            (
                _NARROW_TOES,
                {"joint_dip": 70, "joint_direction": 0},
                {"width": 4},
            ),
            ("a band of 0.2 m at mid-height", {"band_thickness": 0.2, "band_level": 0.5}, {}),
            ("a dip of 30 degrees", {"dip": 30}, {}),
            ("a weak floor", {"floor_thickness": 1, "floor_cohesion": 1}, {}),
            ("cemented fill", {"fill_height": 6, "fill_ucs": 2}, {}),
        ]
    for name, feature, pillar in features:
        change = ratio(feature, **pillar, zones=24) - ratio(feature, **pillar)
        limit = 0.12 if name == _NARROW_TOES else 0.05
        yield Check(
            f"Change in the ratio for {name}, with zones 24", "our default", 0, change, limit
        )
