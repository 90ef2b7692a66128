"""The barrier at which the loss of a panel stops."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.layout import PANELS, Layout, Panel, as_drawn, laid_out
from pillarwise.decisions.design.limits import Limit
from pillarwise.decisions.design.search import centimetres, least
from pillarwise.decisions.design.sizing import Sizes
from pillarwise.decisions.edits import without
from pillarwise.decisions.years import Year
from pillarwise.errors import InputError
from pillarwise.progress import listener
from pillarwise.rock.quantities import COLUMNS

HAIR = 0.01
"""The share by which the next panel's FoS may fall short. Some load crosses any barrier."""
WITHIN = 0.05
"""The share by which a barrier may be over the least, which spares evaluations of the plan."""
LOSSES = tuple(PANELS[:2])
"""An outer panel, and the middle one. The third is the first again."""
BOTH_SIDES = PANELS[:2]
_OVER_THE_LOSS = ("roof",)  # that falls with the panel, whatever the barrier
_STEP = 1.6
_WIDEST = centimetres(COLUMNS["width"].high)


@dataclass(frozen=True)
class Barriers:
    """Trials of barriers between panels of these pillars. Their widths are in whole centimetres."""

    brief: Brief
    sizes: Sizes
    panel: Panel
    _layouts: dict[int, Layout] = field(default_factory=dict, repr=False)
    _ratings: dict[tuple[int, str, Year], Ratings] = field(default_factory=dict, repr=False)

    def layout(self, width: int) -> Layout:
        if width not in self._layouts:
            self._layouts[width] = laid_out(self.brief, self.sizes, self.panel, width / 100)
        return self._layouts[width]

    def rated(self, width: int, lost: str, year: Year) -> Ratings:
        """The layout, without any pillar of the panels whose letters are `lost`."""
        if (width, lost, year) not in self._ratings:
            listener().pulse(f"Trying barriers of {width / 100:.2f} m")
            mine = self.layout(width).mine
            gone = np.isin(mine.pillars.words["panel"], list(lost))
            edited = without(mine, mine.pillars.ids[gone].tolist())
            self._ratings[width, lost, year] = self.brief.evaluated(edited, year).ratings
        return self._ratings[width, lost, year]

    def missed_intact(self, width: int) -> Limit | None:
        """The first limit that any pillar misses while all stand. The rooms are those that passed."""
        return self.brief.first_missed_in(partial(self.rated, width, ""), but=["roof"])

    def alone(self, width: int, sides: int = 1) -> Mine:
        """The barrier as a lone rib under its tributary load, with a panel lost on so many `sides`.

        This needs no plan, and holds for panels that are longer than any plan.
        """
        drawn = as_drawn(self.brief, self.sizes, self.panel)
        across = drawn.width
        along = max(drawn.length, self.panel.length)
        # At mid-length it has the ground that is nearer to it than to the next barrier or the panel's ends.
        lost = min(across, along) / 2
        ground = sides * lost + (2 - sides) * self.sizes.room_width / 2
        values = {**self.brief.values, "kind": "barrier", "shape": "rib", "length": np.inf}
        rib = replace(self.brief, values=values, length_to_width=None)
        return rib.pillars([width / 100], extraction=ground / (ground + width / 100))

    def first_guess(self) -> tuple[int, Limit]:
        """The least width that passes as a lone rib and is no less than the pillars', and its limit."""

        def missed(width: int) -> Limit | None:
            return self.brief.first_missed(self.alone(width), but=_OVER_THE_LOSS)

        start = centimetres(self.sizes.width)
        width = self._found(least(lambda each: not missed(each), start, _WIDEST))
        return width, (missed(width - 1) if width > start else None) or Limit("pillar_width")

    def least_width(self, width: int, limit: Limit) -> tuple[int, Limit]:
        """The least width, from a first guess, that stops the loss of any one panel; and its limit.

        Only the case that fails is searched, and then all are tried again.
        """
        cases = [(lost, year) for year in reversed(self.brief.years) for lost in LOSSES]
        while failing := next((case for case in cases if self._missed(width, *case)), None):
            width, limit = self._widened(width, *failing)
        return width, limit

    def standing_on_both_sides(self, width: int) -> int | None:
        """The least width, from this one, whose FoS alone is 1 with both its panels lost."""

        def stands(width: int) -> bool:
            mine = self.alone(width, sides=2)
            years = self.brief.years
            return all(self.brief.evaluated(mine, year).ratings.fos[0] >= 1 for year in years)

        return least(stands, width, _WIDEST)

    def _widened(self, width: int, lost: str, year: Year) -> tuple[int, Limit]:
        limits = {}

        def passes(width: int) -> bool:
            if limit := self._missed(width, lost, year):
                limits[width] = limit
            return limit is None

        found = self._found(least(passes, width, _WIDEST, step=_STEP, within=WITHIN))
        return found, limits[max(limits)]

    def _missed(self, width: int, lost: str, year: Year) -> Limit | None:
        """The first limit that a barrier or another panel misses once the panel is `lost`.

        No barrier may fail, though a squat one keeps its load and so may seem to hold.
        """
        ratings = self.rated(width, lost, year)
        barrier = ratings.pillars.is_kind("barrier")
        fails = ratings.loads.step > 0
        for name, where in self.brief.missed(ratings).items():
            if name not in _OVER_THE_LOSS and (where & barrier).any():
                return Limit(name, year)
        missed = self.brief.missed(ratings, HAIR)
        short = np.any([missed[name] for name in missed if name not in _OVER_THE_LOSS], axis=0)
        if ((short | fails) & ~ratings.pillars.removed).any():
            return Limit("next_panel", year)
        return None

    def _found(self, width: int | None) -> int:
        if width is None:
            raise InputError(
                f"the target is impossible: no barrier up to {_WIDEST / 100:g} m wide stops the loss of "
                f"a panel {self.panel.width:g} m wide. Try narrower panels"
            )
        return width
