"""Whole-mine loads after failures, quickly: on a coarser grid."""

from collections.abc import Callable

import numpy as np

from pillarwise.panel.seam import Seam
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats

SHED_MARGIN = 1.1
"""On the load that is shed: a coarse grid sheds too little."""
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
