"""How the state of zones is stored: a packet of WIDTH zones at a time, and field by field within it.

Joints, fabric and cracking keep their state in a second array, `flaws`. It is None for a body that has
none of them, and Numba then compiles kernels without their code.
"""

from typing import Any, TypeAlias

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import WIDTH, Lanes, load, store

Array: TypeAlias = Any

# The fields of a packet of zones, each WIDTH numbers long.
STRESS = 0  # four modes of six components, as last accepted
GRADIENT = 24  # 1 / (4 size), along x, y and z
VOLUME = 27  # zero in lanes that hold no zone
PLASTIC_STRAIN = 28  # compressive, as last accepted
PLASTIC_STEP = 29  # its growth in this step, from the last iteration
YIELDED = 30  # at each of the four points: NEVER, IN_TENSION or IN_SHEAR
FIELDS = 34

NEVER = 0
IN_TENSION = 1
IN_SHEAR = 2

# The fields of a packet's flaws. First come those of this step, from the last iteration:
JUMP = 0  # the displacement across the joint, along x, y and z
FABRIC_JUMP = 3  # likewise across a unit thickness of the fabric, at each of the four points
CRACK_STEP = 15  # the plastic extension
# Then those that were last accepted:
CRACK_STRAIN = 16
GAP = 17  # the joint's opening
SLIP = 18  # the distance that it has slipped
FABRIC_GAP = 19  # at each point
FABRIC_STRAIN = 23  # the shear strain of slip on the fabric
JOINT_AREA = 24  # in a unit of the zone's volume
FLAW_FIELDS = 25


@inline
def field(state: Array, packet: int, index: int) -> Lanes:
    return load(state, (packet * state.shape[1] + index) * WIDTH)


@inline
def set_field(state: Array, packet: int, index: int, value: Lanes) -> None:
    store(state, (packet * state.shape[1] + index) * WIDTH, value)


@inline
def add_to_field(state: Array, packet: int, index: int, value: Lanes) -> None:
    set_field(state, packet, index, field(state, packet, index) + value)


@inline
def vector(state: Array, packet: int, index: int) -> tuple[Lanes, Lanes, Lanes]:
    return (
        field(state, packet, index),
        field(state, packet, index + 1),
        field(state, packet, index + 2),
    )


@inline
def set_fields(state: Array, packet: int, index: int, values: tuple[Lanes, ...]) -> None:
    for offset, value in enumerate(values):
        set_field(state, packet, index + offset, value)
