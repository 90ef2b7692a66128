"""NIOSH's factor for large joints in stone-mine pillars (Esterhuizen et al., 2011).

The tables are unchecked against their source, Information Circular 9526. They only ever lower a rating.
"""

import numpy as np

from pillarwise.rock.arrays import Floats

DIPS = np.array([30.0, 40, 50, 60, 70, 80, 90])
RATIOS = np.array([0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3])
DIP_FACTORS = np.array(
    [
        [0.15, 0.15, 0.15, 0.15, 0.16, 0.16, 0.16, 0.16, 0.16],
        [0.23, 0.26, 0.27, 0.27, 0.25, 0.24, 0.23, 0.23, 0.22],
        [0.61, 0.65, 0.61, 0.53, 0.44, 0.37, 0.33, 0.30, 0.28],
        [0.94, 0.86, 0.72, 0.56, 0.43, 0.34, 0.29, 0.26, 0.24],
        [0.83, 0.68, 0.52, 0.39, 0.30, 0.24, 0.21, 0.20, 0.18],
        [0.53, 0.41, 0.31, 0.25, 0.20, 0.18, 0.17, 0.16, 0.16],
        [0.31, 0.25, 0.21, 0.18, 0.17, 0.16, 0.16, 0.15, 0.15],
    ]
)
"""By the joints' dip in degrees, and then by w/h. The last column is for any w/h over 1.2."""
_COUNTS = (0, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 4)
_FREQUENCY_FACTORS = (0, 0.10, 0.18, 0.26, 0.39, 0.63, 0.86, 0.95, 1)


def large_discontinuity_factor(
    dips: tuple[Floats, Floats], width_to_height: Floats, joints_per_pillar: Floats
) -> Floats:
    """ldf = 1 - dip factor x frequency factor, for the worst dip from the first of `dips` to the second.

    Between the tables' entries it is linear, and beyond them it is held.

    >>> dip = np.array([60.0])
    >>> print(large_discontinuity_factor((dip, dip), np.array([0.8]), np.array([1.0])).round(3))
    [0.647]
    """
    low, high = dips
    rows = np.array([np.interp(width_to_height, RATIOS, row) for row in DIP_FACTORS])
    between = np.where((DIPS[:, None] > low) & (DIPS[:, None] < high), rows, 0)
    worst = np.max([_at_dip(rows, low), _at_dip(rows, high), *between], axis=0)
    return np.asarray(1 - worst * np.interp(joints_per_pillar, _COUNTS, _FREQUENCY_FACTORS))


def _at_dip(factors: Floats, dip: Floats) -> Floats:
    """Each pillar's factor at its own dip, from its `factors` (DIPS, pillars)."""
    weights = np.array([np.interp(dip, DIPS, entry) for entry in np.eye(len(DIPS))])
    return np.asarray((weights * factors).sum(axis=0))
