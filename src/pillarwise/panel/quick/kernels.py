"""The compiled loops of quick cascades. They are in one file, since Numba's cache watches only that.

Pillars are numbered from 0, and the abutment comes after the last. Ground is in m2, force in MN and
stress in MPa.
"""

import math
from typing import NamedTuple

import numpy as np

from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.solver.jit import inline, kernel, routine

NOBODY = -1
_SETTLED = 0.005  # of a fallen pillar's own force: less than this waits
_ROUGHLY_SETTLED = 0.1  # likewise, in a wide collapse
_FEW_DEEP = 100  # up to so many, the pillars deep in a collapse pass their force on step by step
_MOST_POSTS = 100
_REGROWTH = 1.2  # of a collapse, between two searches of its whole rim


class Network(NamedTuple):
    """A plan as the kernels see it. `Lines`, `Shares` and `Heirs` say what each part is."""

    least: Floats
    by_ground: Floats
    by_force: Floats
    force: Floats
    areas: Floats
    ground: Floats
    virgin: Floats
    first_share: Indices
    first_far: Indices
    takers: Indices
    shares: Floats
    first_lot: Indices
    lots: Floats
    heirs: Indices
    centres: Floats
    to_abutment: Floats
    posts: Floats
    post_owners: Indices
    neighbours: Indices


class Trial(NamedTuple):
    """Each pillar's `strength` and `residual` stress, and whether its tributary load counts."""

    strength: Floats
    residual: Floats
    tributary: Flags


class State(NamedTuple):
    """A cascade under way. `rim` is room for a list of posts."""

    work: Floats
    marks: Indices
    rim: Indices


# The rows of its `work`, each with an element for every pillar and for the abutment.
LOAD = 0  # its stress
GROUND = 1  # inherited from fallen pillars near by
FAR_GROUND = 2  # inherited from those deep in a collapse
BORNE = 3  # the ground that lies on a fallen pillar
LEFT_GROUND = 4  # of a fallen pillar, which no listed heir stands to take
SHED = 5  # the force from fallen pillars near by
FAR_SHED = 6  # the force from those deep in a collapse
PENDING = 7  # the force that a fallen pillar has yet to pass on
LEFT_FORCE = 8  # of a fallen pillar, which no taker stands to take
ARRIVED = 9  # the left force that has reached a pillar of the rim, before it spreads
WORK_ROWS = 10

# And those of its `marks`.
DOWN = 0
ORDER = 1  # a list of the pillars that are down, in the order that they fell
NEAREST = 2  # the rock that stands nearest to a deep pillar
DEEP_BY_GROUND = 3  # none of its heirs stands
DEEP_BY_FORCE = 4  # none of its near takers stands
RIM = 5  # it stands, and faces a fallen pillar
MARK_ROWS = 6

# Counts, in places of `marks` that the abutment does not need.
FALLEN = (ORDER, -1)
DEEP = (DEEP_BY_FORCE, -1)
SEARCHED_AT = (NEAREST, -1)  # the pillars that were down at the last search of the rim
ROUNDS = (DEEP_BY_GROUND, -1)


@inline
def _clear(row: Floats) -> None:
    """A loop compiles much sooner than an assignment to a slice."""
    for i in range(len(row)):
        row[i] = 0.0


@inline
def _fail(net: Network, trial: Trial, work: Floats, marks: Indices, i: int) -> None:
    marks[DOWN, i] = 1
    marks[ORDER, marks[FALLEN]] = i
    marks[FALLEN] += 1
    work[PENDING, i] = net.force[i] + work[SHED, i] - trial.residual[i] * net.areas[i]


@routine
def _share_ground(net: Network, trial: Trial, work: Floats, marks: Indices) -> None:
    """Give each lot of a fallen pillar to its first heir that stands, less what fallen rock bears.

    A lot whose heirs are all down is left over. A pillar with only such lots is deep in a collapse.
    """
    fallen = marks[ORDER, : marks[FALLEN]]
    _clear(work[GROUND])
    any_bears = False
    for j in fallen:
        work[BORNE, j] = net.ground[j]
        any_bears |= trial.residual[j] > 0
    for j in fallen:
        if any_bears and trial.residual[j] <= 0 and not marks[DEEP_BY_GROUND, j]:
            for lot in range(net.first_lot[j], net.first_lot[j + 1]):
                work[BORNE, _bearer(net, trial, marks, j, lot)] += net.lots[lot]
    for j in fallen:
        if marks[DEEP_BY_GROUND, j]:
            passed_on = _passed_on(net, trial, work, marks, j) if any_bears else 1.0
            work[LEFT_GROUND, j] = net.ground[j] * passed_on
            continue
        work[LEFT_GROUND, j] = 0.0
        marks[DEEP_BY_GROUND, j] = 1
        for lot in range(net.first_lot[j], net.first_lot[j + 1]):
            area = net.lots[lot]
            k = 0
            if any_bears:
                area *= _passed_on(net, trial, work, marks, _bearer(net, trial, marks, j, lot))
            while net.heirs[lot, k] != NOBODY and marks[DOWN, net.heirs[lot, k]]:
                k += 1
            if net.heirs[lot, k] == NOBODY:
                work[LEFT_GROUND, j] += area
            else:
                work[GROUND, net.heirs[lot, k]] += area
                marks[DEEP_BY_GROUND, j] = 0


@inline
def _bearer(net: Network, trial: Trial, marks: Indices, owner: int, lot: int) -> int:
    """The nearest rock to a lot that carries anything; the abutment's number if none is listed."""
    bearer = owner
    k = 0
    while bearer != NOBODY and marks[DOWN, bearer] and trial.residual[bearer] <= 0:
        bearer = net.heirs[lot, k]
        k = k + 1
    return len(net.areas) if bearer == NOBODY else bearer


@inline
def _passed_on(net: Network, trial: Trial, work: Floats, marks: Indices, j: int) -> float:
    """The share of the ground that lies on some rock which that does not keep from its heirs."""
    if not marks[DOWN, j] or trial.residual[j] <= 0:
        return 1.0
    return float(max(0.0, 1 - trial.residual[j] * net.areas[j] / net.virgin[j] / work[BORNE, j]))


@routine
def _share_force(net: Network, work: Floats, marks: Indices) -> bool:
    """One Gauss-Seidel sweep: each fallen pillar passes on what it cannot bear. Whether any did.

    In a wide collapse that would take thousands of sweeps, so the force that reaches a pillar with
    no standing taker near by is left over.
    """
    fallen = marks[ORDER, : marks[FALLEN]]
    wide = marks[DEEP] > _FEW_DEEP
    moved = False
    settled = _ROUGHLY_SETTLED if wide else _SETTLED
    for j in fallen:
        force = work[PENDING, j]
        if force <= settled * net.force[j]:
            continue
        work[PENDING, j] = 0.0
        if wide and marks[DEEP_BY_FORCE, j]:
            work[LEFT_FORCE, j] += force
            continue
        moved = True
        standing = 0
        for entry in range(net.first_share[j], net.first_share[j + 1]):
            i = net.takers[entry]
            down = marks[DOWN, i]
            # A fallen taker passes it on. This is the hottest loop, so it has no branch.
            work[SHED + down * (PENDING - SHED), i] += force * net.shares[entry]
            standing += (1 - down) * (entry < net.first_far[j])
        if not standing and not marks[DEEP_BY_FORCE, j]:
            marks[DEEP_BY_FORCE, j] = 1
            marks[DEEP] += 1
    return moved


@routine
def _share_what_is_left(net: Network, work: Floats, marks: Indices, rim: Indices) -> bool:
    """Give what is left over to the nearest rock that stands. Whether there was any.

    The whole rim is searched only now and then as a collapse grows; in between, what a rim pillar
    had goes to one of its heirs. Force spreads from there, as it would have on its way.
    """
    fallen = marks[ORDER, : marks[FALLEN]]
    posts = NOBODY
    found = False
    afresh = len(fallen) > _REGROWTH * marks[SEARCHED_AT]
    for j in fallen:
        if work[LEFT_GROUND, j] + work[LEFT_FORCE, j] <= 0:
            continue
        if not found:
            found = True
            for row in (FAR_GROUND, FAR_SHED, ARRIVED):
                _clear(work[row])
        nearest = marks[NEAREST, j]
        if nearest != NOBODY and nearest < len(net.areas):
            if afresh:
                nearest = NOBODY
            elif marks[DOWN, nearest]:
                nearest = _nearer_heir(net, marks, j, nearest, NOBODY, np.inf)
        if nearest == NOBODY:
            if posts == NOBODY:
                posts = _list_rim(net, marks, rim)
            nearest = _nearest_on_rim(net, marks, j, rim[:posts])
        marks[NEAREST, j] = nearest
        work[FAR_GROUND, nearest] += work[LEFT_GROUND, j]
        work[ARRIVED, nearest] += work[LEFT_FORCE, j]
    if found:
        marks[SEARCHED_AT] = len(fallen) if afresh else marks[SEARCHED_AT]
        _spread_arrivals(net, work, marks)
    return found


@inline
def _nearest_on_rim(net: Network, marks: Indices, j: int, posts: Indices) -> int:
    """Of a long rim only some posts are tried, and then the heirs of the nearest."""
    nearest = len(net.areas)
    least = net.to_abutment[j] ** 2
    step = len(posts) // _MOST_POSTS + 1
    for k in range(j % step, len(posts), step):
        square = _square(net.posts, posts[k], net.centres, j)
        if square < least:
            nearest = net.post_owners[posts[k]]
            least = square
    if step == 1 or nearest == len(net.areas):
        return nearest
    return _nearer_heir(net, marks, j, nearest, nearest, least)


@inline
def _nearer_heir(net: Network, marks: Indices, j: int, of: int, nearest: int, least: float) -> int:
    """The standing heir `of` a pillar that is nearest to j, if the square of that is under the `least`."""
    lot = net.first_lot[of]
    for k in range(net.heirs.shape[1]):
        i = net.heirs[lot, k]
        if i != NOBODY and i < len(net.areas) and not marks[DOWN, i]:
            square = _square(net.centres, i, net.centres, j)
            if square < least:
                nearest = i
                least = square
    return len(net.areas) if nearest != NOBODY and net.to_abutment[j] ** 2 < least else nearest


@inline
def _square(points: Floats, i: int, others: Floats, j: int) -> float:
    return float((points[i, 0] - others[j, 0]) ** 2 + (points[i, 1] - others[j, 1]) ** 2)


@routine
def _spread_arrivals(net: Network, work: Floats, marks: Indices) -> None:
    """Among a rim pillar and its standing takers. It keeps as much as the nearest of them takes if they
    are alike, and nearly all if it is much the larger."""
    for j in range(len(net.areas)):
        if work[ARRIVED, j] <= 0:
            continue
        entries = range(net.first_share[j], net.first_share[j + 1])
        taken = 0.0
        kept = 1e-9
        for entry in entries:
            i = net.takers[entry]
            taken += net.shares[entry] * (1 - marks[DOWN, i])
            kept = max(kept, net.shares[entry] * (net.areas[j] / net.areas[i]) ** 2)
        work[FAR_SHED, j] += work[ARRIVED, j] * kept / (kept + taken)
        for entry in entries:
            work[FAR_SHED, net.takers[entry]] += (
                work[ARRIVED, j] * net.shares[entry] / (kept + taken)
            )


@routine
def _list_rim(net: Network, marks: Indices, rim: Indices) -> int:
    """List the posts of the standing pillars that face a fallen one, and count them."""
    for i in range(len(net.areas)):
        marks[RIM, i] = 0
    for pair in range(net.neighbours.shape[1]):
        one, other = net.neighbours[0, pair], net.neighbours[1, pair]
        if marks[DOWN, one] != marks[DOWN, other]:
            marks[RIM, other if marks[DOWN, one] else one] = 1
    count = 0
    for post in range(len(net.post_owners)):
        rim[count] = post
        count += marks[RIM, net.post_owners[post]]
    return count


@routine
def _fail_overloaded(net: Network, trial: Trial, work: Floats, marks: Indices) -> bool:
    before = marks[FALLEN]
    for i in range(len(net.areas)):
        ground = net.by_ground[0, i] + net.by_ground[1, i] * (work[GROUND, i] + work[FAR_GROUND, i])
        force = net.by_force[0, i] + net.by_force[1, i] * (work[SHED, i] + work[FAR_SHED, i])
        work[LOAD, i] = max(force, ground, net.least[i]) if trial.tributary[i] else force
    for i in range(len(net.areas)):
        if work[LOAD, i] > trial.strength[i] and not marks[DOWN, i]:
            _fail(net, trial, work, marks, i)
    return bool(marks[FALLEN] > before)


@kernel
def follow(net: Network, trial: Trial, state: State, lost: Indices, stops: Flags) -> int:
    """Take some pillars as `lost`, and fail others until the rest bear their loads.

    It ends early once one of the `stops` falls, and returns that; or else NOBODY.
    """
    work, marks, rim = state
    for i in lost:
        _fail(net, trial, work, marks, i)
    any_tributary = False
    looked_at = marks[FALLEN]
    for counts in trial.tributary:
        any_tributary |= counts
    failing = True
    moved = True
    handing_on = False
    while marks[FALLEN] < len(net.areas):
        marks[ROUNDS] += 1
        if failing and any_tributary:
            _share_ground(net, trial, work, marks)
        else:  # the force is dear to share, so it waits while the ground alone fails pillars
            moved = _share_force(net, work, marks)
        # What is left over is dear too, so it waits until the rest fails no more.
        if handing_on or not failing:
            handing_on = _share_what_is_left(net, work, marks, rim)
        was_idle = not (failing or moved)
        failing = _fail_overloaded(net, trial, work, marks)
        moved |= failing
        if was_idle and not failing:
            break
        for i in marks[ORDER, looked_at : marks[FALLEN]]:
            if stops[i]:
                return int(i)
        looked_at = marks[FALLEN]
    return NOBODY


@inline
def _root(groups: Indices, i: int) -> int:
    while groups[i] != i:
        groups[i] = groups[groups[i]]
        i = groups[i]
    return i


@kernel
def sum_groups(neighbours: Indices, state: State, values: Floats, totals: Floats) -> None:
    """Add to each fallen pillar's `totals` the sums of `values` over its group, found by union-find.

    Both are (pillars, kinds), and `totals` starts at 0. The rim's marks are used for the groups.
    """
    marks = state.marks
    fallen = marks[ORDER, : marks[FALLEN]]
    groups = marks[RIM]
    for i in fallen:
        groups[i] = i
    for pair in range(neighbours.shape[1]):
        one, other = neighbours[0, pair], neighbours[1, pair]
        if marks[DOWN, one] and marks[DOWN, other]:
            groups[_root(groups, other)] = _root(groups, one)
    for kind in range(values.shape[1]):
        for i in fallen:
            totals[_root(groups, i), kind] += values[i, kind]
        for i in fallen:
            totals[i, kind] = totals[_root(groups, i), kind]


@kernel
def list_heirs(
    points: Floats,
    owners: Indices,
    reach: Floats,
    walls: tuple[Floats, Indices, Floats, float, float],
    heirs: Indices,
    squares: Floats,
    near: Indices,
) -> None:
    """For each point, the other rock within its `reach`, nearest first, as far as the abutment.

    `walls` are points and their owners, in the order of a key: the number of their strip along x times
    a height, plus y. The keys, the strips' width and that height follow. `heirs` starts as NOBODY.
    `squares`, which starts infinite, and `near` are room to work in, for each pillar and the abutment.
    """
    places, rock, keys, width, height = walls
    abutment = len(squares) - 1
    for p in range(len(points)):
        x = points[p, 0]
        y = points[p, 1]
        count = 0
        for strip in range(math.floor((x - reach[p]) / width), int((x + reach[p]) / width) + 1):
            wall = 0
            last = len(keys)
            while wall < last:
                middle = (wall + last) // 2
                if keys[middle] < strip * height + max(y - reach[p], 0):
                    wall = middle + 1
                else:
                    last = middle
            while wall < len(keys) and keys[wall] < strip * height + min(y + reach[p], height):
                square = (places[wall, 0] - x) ** 2 + (places[wall, 1] - y) ** 2
                i = rock[wall]
                if square < min(squares[i], reach[p] ** 2) and i != owners[p]:
                    near[count] = i
                    count += squares[i] == np.inf
                    squares[i] = square
                wall += 1
        for k in range(min(count, heirs.shape[1] - 1)):
            for other in range(k + 1, count):
                if squares[near[other]] < squares[near[k]]:
                    near[k], near[other] = near[other], near[k]
            heirs[p, k] = near[k]
            if near[k] == abutment:
                break
        for k in range(count):
            squares[near[k]] = np.inf
