"""What can be done to a pillar, what that costs, and the mine once it is done."""

from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment.mine import Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Remedies
from pillarwise.rock.arrays import Flags, Floats, Indices, Words, filled

FILLS = ("loose fill", "cemented fill", "concrete fill")
"""From the weakest. Where two are wanted in one place, the stronger is put there."""
NO_FILL, LOOSE, CEMENTED, CONCRETE = range(-1, len(FILLS))
_LOWEST = 1 / 6  # of the highest fill


@dataclass(frozen=True)
class Measure:
    """A `fill` to a `share` of the pillar's height, or confinement, or both, or nothing."""

    fill: int = NO_FILL
    share: float = 0.0
    confines: bool = False

    @property
    def name(self) -> str:
        parts = [] if self.fill == NO_FILL else [FILLS[self.fill]]
        if self.confines:
            parts.append("confinement")
        return " and ".join(parts)


@dataclass(frozen=True)
class Catalogue:
    """The `measures` on offer at a site. The first is to do nothing.

    A choice is the position of a measure for each pillar.
    """

    remedies: Remedies
    measures: tuple[Measure, ...]

    @staticmethod
    def of(remedies: Remedies, heights: int) -> "Catalogue":
        """Each fill comes in so many `heights`. With prices, only what has one is on offer; confinement has
        no volume, so it needs one."""
        prices = (remedies.loose_cost, remedies.cemented_cost, remedies.concrete_cost)
        fills = [k for k, price in enumerate(prices) if price is not None or not remedies.priced]
        shares = remedies.highest_fill * np.geomspace(_LOWEST, 1, heights)
        measures = [Measure()]
        if LOOSE in fills:
            measures.append(Measure(LOOSE, remedies.highest_fill))
        measures += [Measure(k, share) for k in fills if k != LOOSE for share in shares.tolist()]
        if remedies.confinement_cost is not None:
            measures += [replace(each, confines=True) for each in measures if each.fill != LOOSE]
        return Catalogue(remedies, tuple(measures))

    @property
    def names(self) -> Words:
        return np.array([measure.name for measure in self.measures], dtype=object)

    @property
    def fills(self) -> Indices:
        return np.array([measure.fill for measure in self.measures], dtype=np.intp)

    @property
    def confining(self) -> Flags:
        return np.array([measure.confines for measure in self.measures], dtype=bool)

    @property
    def prices(self) -> Floats:
        """Of a cubic metre of each fill, which is 1 where cost is volume. None is under a weaker one's."""
        remedies = self.remedies
        if not remedies.priced:
            return np.ones(len(FILLS))
        given = (remedies.loose_cost, remedies.cemented_cost, remedies.concrete_cost)
        return np.maximum.accumulate([price or 0.0 for price in given])

    @property
    def premiums(self) -> Floats:
        """What a cubic metre of each fill costs over one of the next weaker."""
        return np.diff(self.prices, prepend=0)

    @property
    def strengths(self) -> Floats:
        """The UCS of each fill [MPa]."""
        return np.array([0.0, self.remedies.cemented_ucs, self.remedies.concrete_ucs])

    def heights(self, pillars: Pillars) -> Floats:
        """Of the fill (pillars, measures), to the next 0.05 m."""
        room = np.nan_to_num(pillars.layout.height)[:, None]
        shares = np.array([measure.share for measure in self.measures])
        rounded_up: Floats = np.ceil((20 * room * shares).round(6)) / 20
        return np.minimum(rounded_up, room)

    def treated(self, mine: Mine, choice: Indices) -> Mine:
        return replace(mine, pillars=self.applied(mine.pillars, choice))

    def applied(self, pillars: Pillars, choice: Indices) -> Pillars:
        """A new fill takes the place of any that is there, and new confinement adds to the old."""
        given = pillars.numbers
        fill = self.fills[choice]
        heights = self.heights(pillars)[np.arange(len(choice)), choice]
        pressure = filled(given["confinement"], 0.0) + self.remedies.confinement
        edited = pillars.edited(
            {
                "fill_height": np.where(fill == NO_FILL, given["fill_height"], heights),
                "fill_ucs": np.where(fill == NO_FILL, given["fill_ucs"], self.strengths[fill]),
                "confinement": np.where(self.confining[choice], pressure, given["confinement"]),
            }
        )
        treated = np.where(choice > 0, "yes", pillars.words["treated"])
        return replace(edited, words={**edited.words, "treated": treated})
