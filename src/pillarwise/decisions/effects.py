"""What a what-if does to the other pillars."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.assessment.rating import Ratings
from pillarwise.rock.arrays import Flags
from pillarwise.wording import agreeing, counted, listed


@dataclass(frozen=True)
class Effects:
    """`table` has the other pillars that now fail or are at a higher risk, worst first."""

    table: pd.DataFrame

    @property
    def in_words(self) -> str:
        """The end of a sentence."""
        failing = self.table["id"][self.table["fails"]].tolist()
        rising = self.table["id"][~self.table["fails"]].tolist()
        if not failing and not rising:
            return "no other pillar fails or rises in risk."
        fails = "no other pillar fails"
        if failing:
            verb = agreeing(len(failing), "fails", "fail")
            fails = f"{counted(len(failing), 'other pillar')} {verb} ({listed(failing)})"
        if not rising:
            return f"{fails}."
        verb = agreeing(len(rising), "rises", "rise")
        link = "and another" if failing else "but"
        return f"{fails}, {link} {len(rising):,} {verb} in risk ({listed(rising)})."


def effects_of(before: Ratings, after: Ratings, edited: Flags) -> Effects:
    """On the pillars that are rated both times, but for those that the what-if itself `edited`."""
    fails = (after.fos < 1) & (before.fos >= 1) & ~after.pillars.seen("failed")
    affected = (fails | (after.levels > before.levels)) & before.rated & after.rated & ~edited
    table = pd.DataFrame(
        {
            "id": after.pillars.ids,
            "fails": fails,
            "risk_before": before.risks,
            "risk": after.risks,
            "fos_before": before.fos,
            "fos": after.fos,
            "stress_before": before.loads.stress,
            "stress": after.loads.stress,
        }
    )
    order = np.lexsort((after.fos, after.loads.step, -after.levels, ~fails))
    return Effects(table.take(order[affected[order]]).reset_index(drop=True))
