"""What follows from the loss of each pillar in turn."""

from dataclasses import dataclass

import numpy as np

from pillarwise.panel.quick import QuickRoof, kernels
from pillarwise.progress import listener
from pillarwise.rock import probability
from pillarwise.rock.arrays import Flags, Floats

_LARGE = 30  # pillars: such a collapse is worth remembering
_MOST_REMEMBERED = 250


@dataclass(frozen=True)
class _Collapse:
    """Who is `down` after it, what it has `added` to the expected number, and whose loss `brings` it."""

    down: Flags
    added: float
    brings: Flags


def each_lost(
    roof: QuickRoof,
    down: Flags,
    strength: Floats,
    residual: Floats,
    medians: Floats,
    spread: Floats,
) -> tuple[Floats, Floats]:
    """For each pillar that is not `down`: how many others fail if it is lost, and what that adds to the
    expected number of others that fail, whose strengths scatter about their `medians`.

    If a loss fails a pillar whose own loss would bring this one down, the two end in the same collapse.
    So a mine in which every pillar is a key costs little more than one collapse.
    """
    today, state = roof.settled(down, residual), roof.settled(down, residual)
    loads, new_loads = today.work[kernels.LOAD, :-1], state.work[kernels.LOAD, :-1]
    margins = np.divide(medians, loads, out=np.ones(len(down)), where=~down)
    chances = np.where(down, 1.0, probability.below(1.0, margins, spread))
    # Rounding must not fail a pillar that stands today.
    trial = kernels.Trial(
        np.fmax(strength, loads * (1 + 1e-9)), roof.carried(residual), roof.tributary[1]
    )

    def rise_in_chances(fallen: Flags) -> float:
        more = np.flatnonzero((new_loads > loads) & ~fallen)
        after = probability.below(1.0, medians[more] / new_loads[more], spread[more])
        return float((after - chances[more]).sum() + (1 - chances[fallen]).sum())

    followers, added = np.full((2, len(down)), np.nan)
    known: list[_Collapse] = []
    standing = np.flatnonzero(~down)
    for j in listener().track(standing.tolist(), len(standing), "Finding key pillars"):
        np.copyto(state.work, today.work)
        np.copyto(state.marks, today.marks)
        taking_it = [collapse for collapse in known if collapse.down[j]]
        stops = np.any([np.zeros_like(down), *(each.brings for each in taking_it)], axis=0)
        kept = trial.residual[j]
        trial.residual[j] = 0.0
        last = kernels.follow(roof.network, trial, state, np.array([j]), stops)
        trial.residual[j] = kept
        if last == kernels.NOBODY:
            fallen = state.marks[kernels.DOWN, :-1] > 0
            collapse = _Collapse(fallen, rise_in_chances(fallen), np.zeros_like(down))
            if np.count_nonzero(fallen & ~down) >= _LARGE and len(known) < _MOST_REMEMBERED:
                known.append(collapse)
        else:
            collapse = next(each for each in taking_it if each.brings[last])
        collapse.brings[j] = True
        followers[j] = np.count_nonzero(collapse.down) - (len(down) - len(standing)) - 1
        added[j] = collapse.added - (1 - chances[j])
    return followers, added
