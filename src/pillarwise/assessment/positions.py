"""Deciding which rows of a table go on a plan by their `x` and `y`, and which way they lie."""

from dataclasses import dataclass

import numpy as np
import shapely

from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.placement import TablePlacement, outlines_of
from pillarwise.assessment.unknowns import with_worst_values
from pillarwise.errors import InputError
from pillarwise.panel.plan import MAX_PILLARS, overlaps
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.wording import counted, listed, setting, those_that_apply

_APART = 500  # pillar widths of empty ground, which no panel has across it
_DISTRICT = 100  # pillar widths of solid rock, across which workings shed nothing to speak of
_STRAYS = 0.2  # of a mine's pillars: a larger group that lies apart is a district
_ALONG_X = np.array([1.0, 0.0])
_ALONG_Y = np.array([0.0, 1.0])


@dataclass(frozen=True)
class Positions:
    """A placement for each district of two pillars or more; and `faults`, by position."""

    placements: tuple[TablePlacement, ...]
    faults: dict[int, str]
    warnings: list[str]


@dataclass(frozen=True)
class _Trial:
    """One way to lay out a mine: the ribs that do not fit, and the other pairs that overlap."""

    along: Floats
    misfits: Flags
    clashes: Indices

    @property
    def troubles(self) -> int:
        return int(self.misfits.sum()) + len(self.clashes.T)


def place_by_position(pillars: Pillars) -> Positions:
    """Lay out a table's pillars by their `x` and `y`, on a plan for each district.

    Lengths lie along y, unless they only fit along x. Ribs in a straight row lie across it.
    """
    sized = with_worst_values(pillars)
    stacked = pillars.is_kind("sill", "crown")  # they lie over one another, and share no roof
    usable = np.isfinite(sized.centres.sum(1) + sized.layout.width) & ~stacked
    if usable.sum() > MAX_PILLARS:
        raise InputError(
            f"a plan takes at most {MAX_PILLARS:,} pillars; split the table, {_opt_out()}"
        )
    districts, strays = _districts_and_strays(sized, usable)
    alone = [pillars.ids[rows[0]] for rows in districts if len(rows) == 1]
    if len(alone) > max(2, usable.sum() / 2):
        raise InputError(
            "by x and y the pillars lie hundreds of widths apart. Check for a stray coordinate, and give "
            f"them in metres, {_opt_out()}"
        )
    faults = {
        i: f"{_position(pillars, i)} lies far from the other pillars. Correct it, or leave it blank"
        for i in strays
    }
    placements = []
    misfits = 0
    for rows in districts:
        if len(rows) < 2:
            continue
        best = _best_trial(sized.take(rows))
        misfits += int(best.misfits.sum())
        faults |= _overlap_faults(pillars, rows[best.clashes])
        if (~best.misfits).sum() > 1:
            placements.append(TablePlacement.of(rows[~best.misfits], best.along, pillars))
    unplaced = pillars.ids[~usable & ~stacked].tolist()
    return Positions(tuple(placements), faults, _left_out_in_words(unplaced, alone, misfits))


def _districts_and_strays(pillars: Pillars, usable: Flags) -> tuple[list[Indices], list[int]]:
    """The positions of the pillars in each district of each mine, and of those that stray."""
    districts: list[Indices] = []
    strays: list[int] = []
    for mine in np.flatnonzero(np.bincount(pillars.mines[usable]) > 1):
        rows = np.flatnonzero(usable & (pillars.mines == mine))
        astray = _strays(pillars.take(rows))
        strays += rows[astray].tolist()
        kept = rows[~astray]
        districts += [kept[part] for part in _districts(pillars.take(kept))]
    return districts, strays


def _overlap_faults(pillars: Pillars, pairs: Indices) -> dict[int, str]:
    """A fault, by position, for both pillars of each of the `pairs` (2, count)."""
    both_ways = np.concatenate([pairs, pairs[::-1]], axis=1)
    return {
        one: f"at {_position(pillars, one)} it overlaps pillar '{pillars.ids[other]}'. Correct it, "
        f"assess each level apart, {_opt_out()}"
        for one, other in both_ways.T.tolist()
    }


def _position(pillars: Pillars, i: int) -> str:
    return f"({pillars.numbers['x'][i]:.1f}, {pillars.numbers['y'][i]:.1f})"


def _left_out_in_words(unplaced: list[str], alone: list[str], misfits: int) -> list[str]:
    return those_that_apply(
        (unplaced, f"The plan leaves out {listed(unplaced)}, for want of a position."),
        (alone, f"The plan leaves out {listed(alone)}, far from any other pillar."),
        (
            misfits,
            f"The plan leaves out {counted(misfits, 'rib')} that would run into other pillars, so no "
            "load is shed on them. Give them a length.",
        ),
    )


def _opt_out() -> str:
    return f"or turn off the plan {setting('plan', 'whole_mine = false')}"


def _strays(pillars: Pillars) -> Flags:
    """The few pillars that lie far from the rest, beside both their own size and the plan's.

    A plan with one such point would need a grid that takes minutes or cannot be had.
    """
    centres = pillars.centres
    distances = np.hypot(*(centres - np.median(centres, axis=0)).T)
    ordered = np.sort(distances)
    least = _APART * float(np.median(pillars.layout.width))
    gaps = np.flatnonzero(np.diff(ordered) > np.maximum(least, 5 * ordered[:-1]))
    pillars_beyond = len(ordered) - 1 - gaps
    gaps = gaps[pillars_beyond <= max(1, _STRAYS * len(ordered))]
    if len(gaps):
        return np.asarray(distances > ordered[gaps[0]])
    # A blank is often typed as (0, 0).
    at_origin = ~centres.any(1) & (distances > 10 * np.median(distances) + least / 10)
    return np.asarray(at_origin)


def _districts(pillars: Pillars) -> list[Indices]:
    """Groups so far apart that each is loaded alone, so that no grid spans the ground between."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    sizes = pillars.layout
    if np.isinf(sizes.length).any():
        return [np.arange(len(pillars))]
    rooms = np.nan_to_num(sizes.room_width)
    side = max(_DISTRICT * float(np.median(sizes.width)), 2 * float((sizes.length + rooms).max()))
    squares = np.floor(pillars.centres / side)
    taken, square = np.unique(squares, axis=0, return_inverse=True)
    pairs = KDTree(taken).query_pairs(1.5, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(taken),) * 2)
    count, groups = connected_components(links, directed=False)
    return [np.flatnonzero(groups[square] == group) for group in range(count)]


def _best_trial(pillars: Pillars) -> _Trial:
    """The way to lay out the pillars that has fewest troubles."""
    sizes = pillars.layout
    endless = np.isinf(sizes.length)
    centres = pillars.centres
    directions = [_ALONG_Y]
    if (sizes.length > sizes.width).any():
        directions.append(_ALONG_X)
    if endless.all():
        offsets = centres - centres.mean(0)
        off_the_row = np.linalg.eigh(offsets.T @ offsets).eigenvectors[:, 0]
        if np.abs(offsets @ off_the_row).max() < sizes.width.min() / 2:
            directions.insert(0, off_the_row)
    else:
        _refuse_heap(centres[~endless], areas=(sizes.width * sizes.length)[~endless])
    trials = (_trial(pillars, along) for along in directions)
    return min(trials, key=lambda trial: trial.troubles)


def _trial(pillars: Pillars, along: Floats) -> _Trial:
    outlines = outlines_of(pillars, along)
    endless = np.isinf(pillars.layout.length)
    ribs = np.flatnonzero(endless)
    others = np.flatnonzero(~endless)
    misfits = np.zeros(len(pillars), dtype=bool)
    crossing, _ = shapely.STRtree(outlines[others]).query(outlines[ribs], "intersects")
    misfits[ribs[crossing]] = True
    sideways = pillars.numbers["x"] * along[1] - pillars.numbers["y"] * along[0]
    in_order = ribs[np.argsort(sideways[ribs])]
    meet = shapely.dwithin(outlines[in_order[:-1]], outlines[in_order[1:]], 0.01)
    misfits[in_order[:-1][meet]] = misfits[in_order[1:][meet]] = True
    return _Trial(along, misfits, others[overlaps(outlines[others])])


def _refuse_heap(centres: Floats, areas: Floats) -> None:
    """Refuse pillars that lie in a heap, before a search for overlaps takes the square of their count."""
    x, y = centres.T
    side = np.sqrt(np.median(areas))
    _, counts = np.unique(np.floor(x / side) + 1j * np.floor(y / side), return_counts=True)
    extent = (np.ptp(x) + side) * (np.ptp(y) + side)
    if counts.max() > 50 or (len(x) > 3 and areas.sum() > 3 * extent):
        raise InputError(
            "by x and y the pillars overlap in a heap. Are those degrees of latitude, or numbers of rows "
            f"and columns? Give them in metres, {_opt_out()}"
        )
