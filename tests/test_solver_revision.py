"""The solver's revision number names its results. The values are our own: regression, not verification.

If this fails because results were meant to move, raise SOLVER_REVISION and give RECORDED_BY and the values
anew. Never renew the values alone: sweeps would then mix two solvers in silence.
"""

import pytest

from pillarwise.simulation.revision import SOLVER_REVISION
from pillarwise.simulation.study import run

PILLAR = {"width": 6, "height": 4, "room_width": 7, "depth": 450, "ucs": 120, "gsi": 60}
RECORDED_BY = 3
# Changes to the made-up PILLAR, its strength [MPa] and its yielded fraction.
RECORDED = [
    ({"shape": "rib"}, 59.3499, 0.1736),
    ({"zones": 8}, 41.9141, 1.0),
    ({"zones": 8, "width": 3, "length": 9, "depth": 200}, 29.7800, 1.0),
    ({"shape": "rib", "host": "yielding", "gsi": 45, "depth": 250}, 38.1160, 0.0444),
    ({"shape": "rib", "dip": 25, "stress_ratio": 2}, 23.8982, 1.0),
    ({"shape": "rib", "joint_dip": 60, "depth": 150}, 55.0929, 0.0),
]


@pytest.mark.parametrize(("changes", "strength", "yielded"), RECORDED)
def test_results_move_only_with_the_revision(changes, strength, yielded):
    """Another instruction set moved these strengths by up to 6e-5, and the coarse grid by up to 2e-3."""
    assert SOLVER_REVISION == RECORDED_BY
    found = run(PILLAR | changes)
    assert found["strength"] == pytest.approx(strength, rel=3e-4), "raise SOLVER_REVISION"
    assert found["yielded_fraction"] == pytest.approx(yielded, abs=0.005), "raise SOLVER_REVISION"
