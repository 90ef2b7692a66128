"""Which solver gave a result."""

SOLVER_REVISION = 3
"""Raise it with any change that moves the results of a simulation, be it in the solver, the mesh, the
loading or the default rock. `tests/test_solver_revision.py` fails until that is done.

1. Release 0.1.0, whose sweeps do not say so.
2. Relaxation on a coarse grid too; shear on pillars in a dipping seam.
3. Short steps while the walls of a brittle pillar spall.
"""
