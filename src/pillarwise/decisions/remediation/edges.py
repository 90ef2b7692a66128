"""How a fill ends: spread at its angle of repose, or held by a wall."""

import math
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.site import Remedies
from pillarwise.rock.arrays import Floats

_BAND = 2.0  # m: wide enough to hold some patches of floor


@dataclass(frozen=True)
class Edge:
    """The fill falls at a `slope`, unless there is a `wall`.

    That is the thickness [m] of cemented fill that costs what a wall does. It is counted as so much fill,
    smeared over a band of floor, so that walls between neighbours drop out as their toes do.
    """

    slope: float
    wall: float | None

    @staticmethod
    def cheaper(remedies: Remedies, height: float) -> "Edge":
        """A wall or a slope, whichever costs less for a fill of this `height` [m]."""
        slope = math.tan(math.radians(remedies.repose))
        if remedies.wall_cost is None or remedies.cemented_cost is None:
            return Edge(slope, None)
        wall = remedies.wall_cost / remedies.cemented_cost
        return Edge(slope, wall if wall < height / (2 * slope) else None)

    def reach(self, heights: Floats) -> Floats:
        """How far it runs past the rooms that must be full [m]."""
        if self.wall is None:
            return heights / self.slope
        return np.full(len(heights), max(self.wall, _BAND))

    def profile(self, beyond: Floats) -> tuple[Floats, Floats]:
        """So far `beyond` those rooms, a fill stands at its height times the first, less the second."""
        if self.wall is None:
            return np.ones(len(beyond)), self.slope * beyond
        return np.where(beyond > 0, self.wall / max(self.wall, _BAND), 1.0), np.zeros(len(beyond))
