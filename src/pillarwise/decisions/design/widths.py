"""The least width of a pillar between given rooms."""

import numpy as np

from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.search import WIDENING, centimetres, least
from pillarwise.progress import listener
from pillarwise.rock.formulas import SLENDER
from pillarwise.rock.quantities import COLUMNS

_SCANNED = 300  # wider pillars, at most
_SOLVED = (1.1, WIDENING)  # times the width, where only the solver can rate wider pillars


def least_width(brief: Brief, room_width: float) -> float | None:
    """In whole centimetres, the least that passes together with those up to WIDENING times as wide.

    Joints and the jump at the slender limit can fail a pillar that is wider than one that passes,
    and nobody mines to the centimetre. None if no width will do.
    """

    def passes(width: int) -> bool:
        listener().pulse(f"Trying pillars of {width / 100:.2f} m")
        return brief.trial(width / 100, room_width) is None

    start = _start(brief, room_width)
    top = centimetres(brief.widest)
    while start is not None and (width := least(passes, start, top)) is not None:
        if (failing := _wider_that_fails(brief, width, room_width)) is None:
            return width / 100
        start = failing + 1
    return None


def _start(brief: Brief, room_width: float) -> int | None:
    """The width [cm] at which the search begins: what the formulas alone need, or None if none will do.

    So a pillar outside the surrogate's domain is only simulated near the answer.
    """
    if (in_good_rock := brief.in_good_rock()) is not None:
        alone = least_width(in_good_rock, room_width)
        return None if alone is None else centimetres(alone)
    narrowest = COLUMNS["width"].low
    if brief.forbids_slender:
        narrowest = max(narrowest, SLENDER * brief.given["height"])
    return centimetres(narrowest)


def _wider_that_fails(brief: Brief, width: int, room_width: float) -> int | None:
    """The greatest width [cm], up to WIDENING times this one, that is found to miss a limit."""
    top = min(int(WIDENING * width), centimetres(brief.widest))
    wider = np.unique(np.linspace(width, top, _SCANNED).round())
    quick = brief.without_solves()
    mine = quick.pillars(wider / 100, room_width=room_width)
    failing, unrated = np.zeros((2, len(wider)), dtype=bool)
    for year in quick.years:
        missed = quick.missed(quick.evaluated(mine, year).ratings)
        failing |= np.any(list(missed.values()), axis=0) & ~missed["unrated"]
        unrated |= missed["unrated"]
    doubtful = [int(each) for each in wider[failing][-1:]]
    if unrated.any() or brief.methods.simulator.direct:
        doubtful += [min(int(share * width), top) for share in _SOLVED]
    return next(
        (each for each in sorted(doubtful, reverse=True) if brief.trial(each / 100, room_width)),
        None,
    )
