"""Fabric in a zone: planes of weakness all through it, so that each point has a jump of its own."""

from typing import Any

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import splat
from pillarwise.solver.packets import (
    FABRIC_GAP,
    FABRIC_JUMP,
    FABRIC_STRAIN,
    Array,
    add_to_field,
    field,
    set_field,
    set_fields,
    vector,
)
from pillarwise.solver.planes import Vector, combined, corrected, relief, settled, traction
from pillarwise.solver.tensors import Four, Tensor, at_points, in_modes, minus


@inline
def _relief(rock: Any, jump: Vector) -> Tensor:
    spread = rock.fabric_x * rock.shear, rock.fabric_y * rock.shear, rock.fabric_z * rock.shear
    return relief(jump, spread, rock.lame / rock.shear)


@inline
def less_fabric_jumps(flaws: Array, packet: int, rock: Any, stress: Four) -> Four:
    """The modes of the stress, less what the jumps of the last iteration relieve."""
    taken = in_modes(
        (
            _relief(rock, vector(flaws, packet, FABRIC_JUMP)),
            _relief(rock, vector(flaws, packet, FABRIC_JUMP + 3)),
            _relief(rock, vector(flaws, packet, FABRIC_JUMP + 6)),
            _relief(rock, vector(flaws, packet, FABRIC_JUMP + 9)),
        )
    )
    return (
        minus(stress[0], taken[0]), minus(stress[1], taken[1]),
        minus(stress[2], taken[2]), minus(stress[3], taken[3]),
    )  # fmt: skip


@inline
def _at_point(
    flaws: Array, packet: int, rock: Any, point: int, stress: Tensor, accept: bool
) -> Tensor:
    normal = rock.fabric_x, rock.fabric_y, rock.fabric_z
    plane = normal, rock.fabric_cohesion, rock.fabric_friction
    jump = vector(flaws, packet, FABRIC_JUMP + 3 * point)
    gap = field(flaws, packet, FABRIC_GAP + point)
    closing = rock.lame + 2 * rock.shear
    better = corrected(plane, splat(1), traction(stress, normal), jump, gap, rock.shear, closing)
    set_fields(flaws, packet, FABRIC_JUMP + 3 * point, better)
    if accept:
        opening, slip = settled(normal, better, gap)
        set_field(flaws, packet, FABRIC_GAP + point, opening)
        add_to_field(flaws, packet, FABRIC_STRAIN, slip * 0.25)
    return minus(stress, _relief(rock, combined(1, better, -1, jump)))


@inline
def along_fabric(flaws: Array, packet: int, rock: Any, stress: Four, accept: bool) -> Four:
    """Correct each point's jump, and return the stress that is then left."""
    points = at_points(stress)
    return in_modes(
        (
            _at_point(flaws, packet, rock, 0, points[0], accept),
            _at_point(flaws, packet, rock, 1, points[1], accept),
            _at_point(flaws, packet, rock, 2, points[2], accept),
            _at_point(flaws, packet, rock, 3, points[3], accept),
        )
    )
