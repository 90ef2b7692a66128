"""Whole-mine loads against the count of pillars and a dense solve.

python benchmarks/panel.py
"""

import resource

import numpy as np
from scipy.linalg import solve
from timing import timed

from pillarwise.panel.ground import Ground
from pillarwise.panel.kernels import influences
from pillarwise.panel.seam import Seam
from pillarwise.studies.verification.panels import regular_panel

for side in (20, 50, 100):
    workings, standing = regular_panel(side, side, 72), np.zeros(side**2, dtype=bool)
    seconds, _ = timed(lambda w=workings, s=standing: Seam(w, 1.0).stresses(s))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{side**2:,} pillars, six cells across: {seconds:.2f} s, {memory:.2f} GB")

y, x = np.indices((100, 100))
springs = ((x % 14 < 6) & (y % 14 < 6)) / 4
load = 1.0 - 4 * springs


def dense():
    quarter, (j, i) = influences((100, 100), (1, 1), 72, False)[0, 0], (y.ravel(), x.ravel())
    matrix = np.array([quarter[np.abs(j - b), np.abs(i - a)] for b, a in zip(j, i, strict=True)])
    matrix[np.diag_indices(len(matrix))] += springs.ravel()
    return timed(
        lambda: solve(matrix.T, load.ravel(), overwrite_a=True, check_finite=False, assume_a="pos")
    )


runs = [
    timed(lambda: Ground((100, 100), (1, 1), 72, ride=False).solve(springs, load)) for _ in range(5)
]
(ours, closure), (theirs, exact) = sorted(runs, key=lambda run: run[0])[2], dense()
print(
    f"10,000 cells: {ours:.4f} s against {theirs:.1f} s for dense Cholesky alone, {theirs / ours:.0f} times "
    f"faster, within {np.abs(closure.ravel() - exact).max() / exact.max():.3%}"
)
