"""The share of a crushed pillar's force that each other pillar takes, from a few whole-mine solves.

Pillars far apart hardly affect each other, so they share a solve, and what each pillar then takes is put
down to the nearest of them. That loses no force, but folds the long tail of each influence onto its near
part. One more solve measures the tail, and it is moved out again, onto a few pillars that stand for the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from pillarwise.panel.quick.pieces import pieces_of
from pillarwise.panel.seam import Seam, Workings
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.threads import in_threads, thread_count

SOLVES = 48
_FAR_TAKERS = 24
_CELLS_ACROSS = 1.5
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Shares:
    """Sparse shares [j, i] of pillar j's force that i takes, from `near` by and from `far` off.

    Together they never sum to more than 1. Thin cover bends, so that near pillars take more than the whole
    force while further ones are relieved: a pillar's `leverage` is the factor for that.
    """

    near: Any
    far: Any
    leverage: Floats


def shares_of(workings: Workings, missing: Flags) -> Shares:
    cell = max(workings.usual_width / _CELLS_ACROSS, workings.usual_cell)
    probe = _Probe.of(Seam(workings, cell, ride=False, threads=1), missing)
    near, far = _near(probe, len(missing)), _far(probe, len(missing))
    in_all = near.sum(axis=1).clip(1e-9, 1)
    entries = np.diff(near.indptr)
    near.data = (near.data - np.repeat(far.sum(axis=1) / entries.clip(1), entries)).clip(0)
    near.eliminate_zeros()
    leverage = ((near.sum(axis=1) + far.sum(axis=1)) / in_all).clip(1)
    return Shares((near / leverage[:, None]).tocsr(), (far / leverage[:, None]).tocsr(), leverage)


@dataclass(frozen=True)
class _Probe:
    """The standing pillars in pieces: where each lies, whose it is, and the shares (cells, pieces) that
    it covers."""

    places: Floats
    owners: Indices
    cover: Any
    closure: Callable[[Flags], Floats]
    pitch: float

    @staticmethod
    def of(seam: Seam, missing: Flags) -> "_Probe":
        entries = seam.grid.cover.tocoo()
        pitch = seam.workings.plan.pitch
        cells, pillars, shares = (
            part[~missing[entries.col]] for part in (*entries.coords, entries.data)
        )
        points = np.column_stack(np.divmod(cells, seam.grid.shape[1])) * seam.grid.cell
        piece, places, owners = pieces_of(points, pillars, pitch)
        cover = coo_array((shares, (cells, piece)), (entries.shape[0], len(owners))).tocsc()
        return _Probe(places, owners, cover, seam.crushing(missing), pitch)

    def taken(self, crushed: Flags) -> Floats:
        """In proportion to the force that each piece takes; a crushed one takes less than none."""
        return np.asarray(
            (self.closure(crushed) @ self.cover) - crushed[self.owners] * self.cover.sum(0)
        )


def _near(probe: _Probe, count: int) -> Any:
    """By Betti's theorem, what j takes from the crushing of i is what i takes from that of j."""
    solve_of = _solves(probe.places, probe.owners, count)

    def solved(solve: int) -> tuple[Floats, Indices]:
        sources = solve_of[probe.owners] == solve
        nearest = KDTree(probe.places[sources]).query(probe.places)[1]
        return probe.taken(solve_of == solve), probe.owners[sources][nearest]

    solves = range(solve_of.max() + 1)
    found = in_threads(solved, solves, "Losing pillars")
    forces, sources = map(np.concatenate, zip(*found, strict=True))
    takers = np.tile(probe.owners, len(solves))
    own = takers == sources
    lost = -np.bincount(takers[own], forces[own], count)
    shares = forces[~own] / lost[takers[~own]]
    return coo_array((shares, (takers[~own], sources[~own])), (count, count)).tocsr()


def _solves(places: Floats, owners: Indices, count: int) -> Indices:
    """For each pillar, the solve whose nearest other pillar is furthest off; -1 if it has no pieces."""
    ranks = list(range(1, min(len(places), 2 * SOLVES) + 1))
    distances, nearest = KDTree(places).query(places, ranks, workers=thread_count())
    firsts = np.searchsorted(owners, np.arange(count + 1))
    solve_of = np.full(count, -1)
    # The long ones come first, since they are near to so many.
    for pillar in np.argsort(-np.diff(firsts), kind="stable")[: len(np.unique(owners))]:
        own = slice(firsts[pillar], firsts[pillar + 1])
        clearance = np.full(SOLVES + 1, np.inf)
        np.minimum.at(clearance, solve_of[owners[nearest[own].ravel()]], distances[own].ravel())
        solve_of[pillar] = clearance[:-1].argmax()
    return solve_of


def _far(probe: _Probe, count: int) -> Any:
    """Equal parts of the tail, on a spiral about each piece. A part that meets no pillar stays near."""
    share, radii = _tail(probe, count)
    turns = _GOLDEN * (np.arange(len(radii)) + 0.5 * np.arange(len(probe.owners))[:, None])
    points = (probe.places @ [1, 1j])[:, None] + radii * np.exp(2j * np.pi * turns)
    apart, nearest = KDTree(probe.places).query(np.stack([points.real, points.imag], axis=-1))
    givers, takers = np.broadcast_arrays(probe.owners[:, None], probe.owners[nearest])
    met = (apart < 0.75 * probe.pitch) & (givers != takers)
    shares = share / _FAR_TAKERS / np.bincount(probe.owners)[givers[met]]
    return coo_array((shares, (givers[met], takers[met])), (count, count)).tocsr()


def _tail(probe: _Probe, count: int) -> tuple[float, Floats]:
    """The share of a usual pillar's force that goes beyond its nearest SOLVES, and how far equal parts go."""
    if len(np.unique(probe.owners)) <= SOLVES:
        return 0.0, np.zeros(0)
    sizes = np.bincount(probe.owners)[probe.owners]
    off_centre = np.hypot(*(probe.places - np.median(probe.places, axis=0)).T)
    middle = np.lexsort((off_centre, sizes))[0]
    taken = probe.taken(np.arange(count) == probe.owners[middle])
    distances = np.hypot(*(probe.places - probe.places[middle]).T)
    order = np.argsort(distances)[SOLVES:]
    lost = -taken[probe.owners == probe.owners[middle]].sum()
    beyond = np.maximum.accumulate(np.cumsum(taken[order]) / lost).clip(0)
    parts = beyond[-1] * (np.arange(_FAR_TAKERS) + 0.5) / _FAR_TAKERS
    return float(beyond[-1]), distances[order][np.searchsorted(beyond, parts)]
