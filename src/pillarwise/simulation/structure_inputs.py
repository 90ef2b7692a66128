"""What the networks of structure and support are given: a first guess by statics, and its ingredients.

Strength falls off a cliff where a plane daylights, or a band is squeezed out. Closed forms put those
cliffs in about the right place, so that the networks have only something smooth to learn. Their plain
numbers are rough fits to the training runs, which the networks correct.
"""

import numpy as np

from pillarwise.rock.arrays import Columns, Floats, filled
from pillarwise.rock.structure import SKEW_RIB_LENGTH, jaeger, load_obliquity, toe_share
from pillarwise.simulation.proportions import RANGES, normal_of


def inputs_of(family: str, proportions: Columns, dipping: Floats) -> tuple[Floats, Floats]:
    """A guess at the answer, and the inputs (pillars, inputs). Each quantity is held within its range.

    `dipping` is the ratio for the dip alone, which its own family ignores.
    """
    width = _held("width", proportions["width"])
    shear = _held("shear_share", proportions["shear_share"])
    rooms = _held("room_to_width", proportions["room_width"] / proportions["width"])
    gsi, mi = _held("gsi", proportions["gsi"]), _held("mi", proportions["mi"])
    squareness = proportions["width"] / proportions["length"]
    common = [np.log(width), squareness, np.log(rooms), gsi, np.log(mi), shear]
    if family == "dip":
        # The load's line leaves the pillar's axis, and only a strip of its width stays under it.
        held, guess = (np.exp(-s * (1 + 1.3 / width)) for s in (shear, proportions["shear_share"]))
        return guess, np.column_stack([*common, held, np.tanh(3 * shear / width)])
    if family == "support":
        guess, own = _of_support(proportions, rooms)
        return guess, np.column_stack([*common, dipping, *own])
    describe = _of_plane if family in ("joint", "fabric") else _of_layer
    friction = _held(f"{family}_friction", proportions[f"{family}_friction"])
    cohesion = _held(f"{family}_cohesion", proportions[f"{family}_cohesion"])
    left, own = describe(family, proportions, shear, friction, cohesion)
    guess = _softly_least(left, 1.1 * dipping)
    strength = [friction, np.log(cohesion), np.sqrt(cohesion)]
    return guess, np.column_stack([*common, dipping, *strength, np.log(left), left, guess, *own])


def _held(name: str, values: Floats) -> Floats:
    return values.clip(*RANGES[name])


def _softly_least(a: Floats, b: Floats) -> Floats:
    return np.asarray((a**-3.0 + b**-3.0) ** (-1 / 3))


def _of_plane(
    family: str, proportions: Columns, shear: Floats, friction: Floats, cohesion: Floats
) -> tuple[Floats, list[Floats]]:
    """The plane bears what Jaeger allows. Toes bear their share, and hold back what would slide."""
    normal = normal_of(proportions, family)
    toes = toe_share(normal, proportions["width"], proportions["length"], 1.0)
    excess = np.radians(load_obliquity(normal, shear) - friction)
    sliding = np.minimum(jaeger(normal, shear, friction, cohesion), 3)
    held_back = toes * (1.5 + 0.6 / np.tan(excess.clip(0.1, 1.4)))
    left = sliding + (held_back if family == "joint" else toes / 2)
    left = _softly_least(left, np.full(len(left), 1.4))
    # Without shear, a plane is the same whichever way it leans; in a square, whichever axis it is nearer.
    width = proportions["width"]
    across = np.abs(normal[0]) * width
    along = np.abs(normal[1]) * np.minimum(proportions["length"], SKEW_RIB_LENGTH * width)
    skew = np.minimum(across, along) / (across + along + 1e-9)
    past_daylight = np.arctan2(across + along, normal[2]) - np.pi / 4
    lie = [normal[2], np.abs(normal[1]), skew, normal[0] * shear, np.tanh(10 * past_daylight)]
    of_toes = [toes, np.sqrt(toes), np.tanh(12 * toes), np.tanh(held_back)]
    return left, [*lie, *of_toes, excess, np.tanh(8 * excess), np.tanh(sliding)]


def _of_layer(
    family: str, proportions: Columns, shear: Floats, friction: Floats, cohesion: Floats
) -> tuple[Floats, list[Floats]]:
    """A thin layer's pressure rises exponentially from the walls. A thick floor bears as Prandtl's does."""
    width = proportions["width"]
    squareness = proportions["width"] / proportions["length"]
    if family == "band":
        thickness = _held("band_thickness", proportions["band_thickness"])
        own = [
            np.minimum(proportions["band_level"] - 0.5, 0.5 - thickness / 2) / (0.5 - thickness / 2)
        ]
    else:
        thickness = width * _held("floor_to_width", proportions["floor_thickness"] / width)
        own = []
    reach = width / thickness / (1 + 0.5 * squareness)
    slope = np.tan(np.radians(np.maximum(friction, 0.1)))
    passive = np.tan(np.radians(45 + friction / 2))
    grip = np.sqrt(np.maximum(1 - (shear / (slope + 3 * cohesion)) ** 2, 0.01))
    steepness = 1.2 * np.sin(np.radians(np.maximum(friction, 0.1))) * passive * reach * grip
    rise = np.minimum(steepness, 30)
    pressure = cohesion * (2 * passive + (np.expm1(rise) / rise - 1) / slope * passive)
    if family == "floor":
        pressure += cohesion * (np.exp(np.pi * slope) * passive**2 - 1) / slope / 2
    sliding = jaeger((0 * shear, 0 * shear, 1 + 0 * shear), shear, friction, cohesion)
    # Once the middle is as strong as rock, a rim of about this share of the width is lost.
    rim = np.minimum(np.log1p(slope / cohesion / passive**2) / steepness, 30)
    left = _softly_least(
        np.minimum(pressure, sliding * (1 + 3 * (family == "floor"))),
        1 / (1 + rim * (1 if family == "band" else 0.2)),
    )
    spare = np.arctan(shear) - np.radians(friction)
    return left, [
        *own,
        np.log(thickness),
        np.log(reach),
        np.log(rim),
        np.tanh(np.log(pressure) / 4),
        np.tanh(sliding),
        spare,
    ]


def _of_support(proportions: Columns, rooms: Floats) -> tuple[Floats, list[Floats]]:
    """Fill gains by its stiffness over the room's width, and most where it reaches the pillar's waist."""
    height = np.minimum(filled(proportions["fill_height"], 0.0), 1)
    ucs = np.minimum(filled(proportions["fill_ucs"], 0.0), RANGES["fill_ucs"][1])
    pressure = _held("confinement", filled(proportions["confinement"], 0.0))
    by_fill = ucs * height**2 / np.sqrt(rooms)
    own = [height, np.sqrt(ucs), np.log(by_fill + 0.003), np.sqrt(by_fill), pressure]
    return 4 * by_fill + 7 * pressure, own
