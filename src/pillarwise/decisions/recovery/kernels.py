"""The compiled loops of the search: the quick model's loads, kept up as single pillars go and come back.

Pillars are numbered from 0, and the abutment comes after the last. Ground is in m2 and force in MN.
"""

import math
from typing import NamedTuple

from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.solver.jit import inline, kernel, routine

GROUND, FORCE, EARLY_FORCE = range(3)
"""The two ways in which load is shed, along the first axis of `shed` and `caps`. A pillar that is taken
must stand until its turn, so its ground is what it has then, and its force that from earlier pillars."""
SETTLED = 0.01
"""Of a pillar's own force: less than this is not passed on."""


class Layout(NamedTuple):
    """Lists are end to end, and `first_x[j]` is where pillar j's begins.

    The `chains` of a lot are its owner and then its heirs. A pillar's `claims` are the lots in whose chain
    it is, at `claim_ranks`. `force` is what a pillar carries today, and so nothing if it is `down`.
    `partners` (pillars, count) are the nearest that may be taken in its place. Whichever are taken go in
    the order of their `turns`; that is -1 for one that is down.
    """

    worth: Floats
    down: Flags
    force: Floats
    settled: Floats
    first_share: Indices
    takers: Indices
    shares: Floats
    first_lot: Indices
    lots: Floats
    chains: Indices
    first_claim: Indices
    claims: Indices
    claim_ranks: Indices
    first_group: Indices
    groups: Indices
    partners: Indices
    turns: Indices


class State(NamedTuple):
    """What has been `shed` on each pillar since today may not pass its `caps`. `ranks` is the place in its
    chain of each lot's holder, `passed` the force that each pillar has passed on, and `left` the count of
    each group that stands. `queue` and `queued` are room to work in."""

    caps: Floats
    shed: Floats
    gone: Flags
    ranks: Indices
    passed: Floats
    left: Indices
    queue: Indices
    queued: Flags


@inline
def _lay(layout: Layout, state: State, lot: int, area: float) -> bool:
    """Add an area to each pillar that holds a lot at some time. Whether they bear it."""
    borne = True
    latest = -1
    rank = 0
    while True:
        i = layout.chains[lot, rank]
        if layout.turns[i] > latest or not state.gone[i]:
            latest = layout.turns[i]
            state.shed[GROUND, i] += area
            borne &= state.shed[GROUND, i] <= state.caps[GROUND, i]
        if not state.gone[i]:
            state.ranks[lot] = rank
            return borne
        rank += 1


@inline
def _plainly_too_much(layout: Layout, state: State, j: int) -> bool:
    """Whether a pillar's own ground would overload its heirs. Most tries end here, at little cost."""
    too_much = False
    for sign in (1.0, -1.0):
        for lot in range(layout.first_lot[j], layout.first_lot[j + 1]):
            rank = 1
            while state.gone[layout.chains[lot, rank]]:
                rank += 1
            i = layout.chains[lot, rank]
            state.shed[GROUND, i] += sign * layout.lots[lot]
            too_much |= state.shed[GROUND, i] > state.caps[GROUND, i]
    return too_much


@routine
def _move_ground(layout: Layout, state: State, j: int) -> bool:
    """Take a pillar or put it back, and lay its lots anew. Whether their holders bear them."""
    borne = True
    claims = range(layout.first_claim[j], layout.first_claim[j + 1])
    for sign in (-1.0, 1.0):
        borne = True
        for claim in claims:
            lot = layout.claims[claim]
            if layout.claim_ranks[claim] <= state.ranks[lot]:
                borne &= _lay(layout, state, lot, sign * layout.lots[lot])
        if sign < 0:
            state.gone[j] = not state.gone[j]
    return borne


@routine
def _move_force(layout: Layout, state: State, j: int, wary: bool) -> bool:
    """Shed the force of a pillar that has gone, or take back that of one that is put back.

    Other gaps pass it on in turn. If `wary`, it stops at the first overload and returns False.
    """
    borne = True
    size = len(state.queue)
    head = 0
    tail = 1
    state.queue[0] = j
    while head < tail:
        giver = state.queue[head % size]
        head += 1
        state.queued[giver] = False
        due = layout.force[giver] + state.shed[FORCE, giver] if state.gone[giver] else 0.0
        force = due - state.passed[giver]
        if not borne or force == 0:
            continue
        state.passed[giver] = due
        for entry in range(layout.first_share[giver], layout.first_share[giver + 1]):
            i = layout.takers[entry]
            shed = state.shed[FORCE, i] + force * layout.shares[entry]
            state.shed[FORCE, i] = shed
            if layout.turns[giver] < layout.turns[i]:
                state.shed[EARLY_FORCE, i] += force * layout.shares[entry]
            row = FORCE if state.gone[i] == layout.down[i] else EARLY_FORCE
            if wary and state.shed[row, i] > state.caps[FORCE, i]:
                borne = False
            waiting = abs(layout.force[i] + shed - state.passed[i]) > layout.settled[i]
            if state.gone[i] and waiting and not state.queued[i]:
                state.queue[tail % size] = i
                state.queued[i] = True
                tail += 1
    return borne


@routine
def _flip(layout: Layout, state: State, j: int, wary: bool) -> bool:
    """Take a pillar or put it back. If `wary`, it stops half done at an overload and returns False."""
    for entry in range(layout.first_group[j], layout.first_group[j + 1]):
        state.left[layout.groups[entry]] += 1 if state.gone[j] else -1
    if not _move_ground(layout, state, j) and wary:
        return False
    return _move_force(layout, state, j, wary and state.gone[j])


@routine
def _change(layout: Layout, state: State, j: int) -> bool:
    """Take a pillar or put it back, if the limits allow it. Returns whether they did."""
    if not state.gone[j]:
        if _plainly_too_much(layout, state, j):
            return False
        for entry in range(layout.first_group[j], layout.first_group[j + 1]):
            if state.left[layout.groups[entry]] == 1:
                return False
    if _flip(layout, state, j, True) and (
        state.gone[j] or state.shed[FORCE, j] <= state.caps[FORCE, j]
    ):
        return True
    _flip(layout, state, j, False)
    return False


@kernel
def take_in_turn(layout: Layout, state: State, order: Indices) -> None:
    for j in order:
        if not state.gone[j]:
            _change(layout, state, j)


@kernel
def anneal(
    layout: Layout, state: State, pillars: Indices, draws: Floats, temperature: float, best: Flags
) -> None:
    """Try to take each of the `pillars`; or if it is gone, to put it back and perhaps take a partner.

    A loss of worth passes by Metropolis's rule. `draws` (pillars, 2) are uniform, and `best` is kept as
    the `gone` of most worth.
    """
    lead = 0.0
    for i in range(len(layout.worth)):
        lead += layout.worth[i] * (int(state.gone[i]) - int(best[i]))
    for move in range(len(pillars)):
        j = pillars[move]
        if state.gone[j]:
            k = layout.partners[j, int(draws[move, 0] * layout.partners.shape[1])]
            bearable = -temperature * math.log(1 - draws[move, 1])
            swapping = not state.gone[k] and layout.worth[j] - layout.worth[k] < bearable
            if not swapping and layout.worth[j] >= bearable:
                continue
            if not _change(layout, state, j):
                continue
            lead -= layout.worth[j]
            if swapping and _change(layout, state, k):
                lead += layout.worth[k]
            elif layout.worth[j] >= bearable:
                _flip(layout, state, j, False)
                lead += layout.worth[j]
        elif _change(layout, state, j):
            lead += layout.worth[j]
        if lead > 1e-6:
            lead = 0.0
            for i in range(len(best)):
                best[i] = state.gone[i]
