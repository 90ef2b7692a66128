"""Regular patterns of pillars to take. Annealing seldom finds one across a large plan by itself."""

import numpy as np

from pillarwise.panel.plan import Plan
from pillarwise.rock.arrays import Flags, Floats, Indices

_LONGEST_PERIOD = 8


def rows_and_columns(plan: Plan) -> tuple[Indices, Indices]:
    """Each pillar's place on the rectangular grid that fits the plan best."""
    centres = (plan.centres - plan.centres.mean(0)) @ [1, 1j]
    links = np.subtract(*centres[plan.tributary.neighbours])
    links = links[np.abs(links) > 0]
    if not len(links):
        return np.arange(len(plan)), np.zeros(len(plan), np.intp)
    bearing = np.angle((links**4 / np.abs(links) ** 10).sum()) / 4  # short links count most
    turn = np.exp(-1j * bearing)
    return _along(centres * turn, links * turn), _along(centres * turn * 1j, links * turn * 1j)


def _along(centres: Floats, links: Floats) -> Indices:
    """Places along the real axis, at the spacing to which the centres keep most closely."""
    ahead = np.abs(links.real)[np.abs(links.real) > 2 * np.abs(links.imag)]
    if not len(ahead):
        return np.zeros(len(centres), np.intp)
    turns = centres.real / (np.median(ahead) * np.linspace(0.9, 1.1, 201)[:, None])
    fits = np.exp(2j * np.pi * turns).sum(1)
    best = np.abs(fits).argmax()
    return np.asarray(np.round(turns[best] - np.angle(fits[best]) / (2 * np.pi)), np.intp)


def plain_patterns(plan: Plan) -> list[Flags]:
    """Every other pillar in every other row, in each of its four positions."""
    row, column = rows_and_columns(plan)
    return [(row % 2 == a) & (column % 2 == b) for a in (0, 1) for b in (0, 1)]


def patterns(plan: Plan) -> list[Flags]:
    """The plain ones, and one pillar in every few along rows, columns and slants."""
    row, column = rows_and_columns(plan)
    found = plain_patterns(plan)
    for period in range(2, _LONGEST_PERIOD + 1):
        for places in (row, *(column + slant * row for slant in range(period))):
            found += [places % period == offset for offset in range(min(period, 3))]
    return found
