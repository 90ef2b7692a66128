"""Whole-mine loads after failures, quickly: on a coarser grid, or condensed to one unknown a pillar."""

from collections.abc import Callable

import numpy as np

from pillarwise.panel.seam import Seam, Workings
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats

SHED_MARGIN, CONDENSED_MARGIN = 1.1, 1.15
"""On the load that is shed. A coarse grid sheds too little, and condensing to pillars still less."""
_CONDENSED_ACROSS = 3  # cells
_REMEMBERED = 64  # answers of one grid

Elastic = Callable[[Flags, Floats], Floats]
"""From the pillars that are crushed, and their residual stresses, to the elastic stress on each."""


def remembering(seam: Callable[[], Seam]) -> Elastic:
    """A seam's own answers, each solved once. The seam is not asked for until it is needed."""
    answers: dict[bytes, Floats] = {}

    def elastic(crushed: Flags, residual: Floats) -> Floats:
        key = crushed.tobytes() + residual[crushed].tobytes()
        if key not in answers:
            listener().pulse(f"Whole-mine loads: {crushed.sum():,} pillars are down")
            if len(answers) >= _REMEMBERED:
                answers.popitem()
            answers[key] = seam().stresses(crushed, residual)
        return answers[key]

    return elastic


def by_increments(coarse: Elastic, stresses: Floats, missing: Flags) -> Elastic:
    """The fine `stresses` with some rock `missing`, plus what a coarser grid says that changes."""

    def elastic(crushed: Flags, residual: Floats) -> Floats:
        if np.array_equal(crushed, missing):
            return stresses
        before, after = coarse(missing, np.zeros(len(missing))), coarse(crushed, residual)
        return np.where(missing | crushed, after, stresses + SHED_MARGIN * (after - before))

    return elastic


def condensed(workings: Workings, stresses: Floats, missing: Flags) -> Elastic:
    """The same with one unknown a pillar, and without ride: a small dense solve for each question."""
    from scipy.linalg import solve

    cell = workings.usual_width / _CONDENSED_ACROSS
    relief = Seam(workings, max(cell, workings.usual_cell), ride=False).relief(missing)
    areas = workings.plan.areas[~missing]
    forces = areas[:, None] * relief
    forces = (forces + forces.T) / 2

    def elastic(crushed: Flags, residual: Floats) -> Floats:
        lost = np.flatnonzero(crushed[~missing])
        after = stresses.copy()
        if len(lost):
            excess = areas * (stresses - residual)[~missing].clip(0)
            rows = forces[lost]
            crush = solve(rows[:, lost], excess[lost], assume_a="sym", check_finite=False)
            after[~missing] -= CONDENSED_MARGIN * (crush @ rows / areas).clip(max=0)
        return after

    return elastic
