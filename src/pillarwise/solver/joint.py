"""A joint in a zone that it cuts: one jump between the nodes on its two sides.

The jump strains the zone as it would if those nodes moved, so two blocks can slide with no stress at
all, however the plane lies on the grid. Coulomb's rule is applied, about the plane's true normal, to
the force that passes between the two sets of nodes. Those forces add up to the load on the joint, so
it slips at Jaeger's load exactly. Testing the zone's mean stress instead is unstable in flat zones.

`spread` is the gradient of the nodes' sides, by axis and then by mode.
"""

from typing import Any

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import where
from pillarwise.solver.packets import (
    GAP,
    JOINT_AREA,
    JUMP,
    SLIP,
    Array,
    add_to_field,
    field,
    set_field,
    set_fields,
    vector,
)
from pillarwise.solver.planes import (
    TINY,
    Vector,
    combined,
    corrected,
    dot,
    relief,
    settled,
    traction,
)
from pillarwise.solver.tensors import Four, deviator, minus, scaled

_SWEEPS = 4  # corrections of the jump, in each iteration of the nodes


@inline
def _mode(spread: Any, mode: int) -> Vector:
    return spread[0][mode], spread[1][mode], spread[2][mode]


@inline
def less_jump(stress: Four, jump: Vector, spread: Any, rock: Any) -> Four:
    """The modes of the stress, less what a jump relieves."""
    return (
        minus(
            stress[0], scaled(rock.shear, relief(jump, _mode(spread, 0), rock.lame / rock.shear))
        ),
        minus(stress[1], scaled(rock.shear, relief(jump, _mode(spread, 1), -2 / 3))),
        minus(stress[2], scaled(rock.shear, relief(jump, _mode(spread, 2), -2 / 3))),
        minus(stress[3], scaled(rock.shear, relief(jump, _mode(spread, 3), -2 / 3))),
    )


@inline
def _passing(stress: Four, spread: Any) -> Vector:
    """The force between the two sides, for a unit of the zone's volume."""
    force = traction(stress[0], _mode(spread, 0))
    force = combined(1, force, 1, traction(deviator(stress[1]), _mode(spread, 1)))
    force = combined(1, force, 1, traction(deviator(stress[2]), _mode(spread, 2)))
    return combined(1, force, 1, traction(deviator(stress[3]), _mode(spread, 3)))


@inline
def along_joint(
    flaws: Array, packet: int, rock: Any, stress: Four, spread: Any, accept: bool
) -> Four:
    """Correct the jump of each cut zone, and return the stress that is then left."""
    normal = rock.joint_x, rock.joint_y, rock.joint_z
    area = field(flaws, packet, JOINT_AREA)
    plane = normal, rock.joint_cohesion, rock.joint_friction
    squares = (
        TINY + dot(_mode(spread, 0), _mode(spread, 0)) + dot(_mode(spread, 1), _mode(spread, 1))
    )
    squares = (
        squares + dot(_mode(spread, 2), _mode(spread, 2)) + dot(_mode(spread, 3), _mode(spread, 3))
    )
    stiffness = (rock.lame + 2 * rock.shear) * squares  # bounds that of any jump
    cut = area > 0
    jump, gap = vector(flaws, packet, JUMP), field(flaws, packet, GAP)
    for _ in range(_SWEEPS):
        found = corrected(plane, area, _passing(stress, spread), jump, gap, stiffness, stiffness)
        better = where(cut, found[0], 0), where(cut, found[1], 0), where(cut, found[2], 0)
        stress = less_jump(stress, combined(1, better, -1, jump), spread, rock)
        jump = better
    set_fields(flaws, packet, JUMP, jump)
    if accept:
        opening, slip = settled(normal, jump, gap)
        set_field(flaws, packet, GAP, opening)
        add_to_field(flaws, packet, SLIP, slip)
    return stress
