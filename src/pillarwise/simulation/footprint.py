"""A model in plan: its grid lines, and where the pillar and its neighbours stand on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pillarwise.rock.arrays import Floats
from pillarwise.rock.structure import SKEW_RIB_LENGTH
from pillarwise.simulation import grid
from pillarwise.simulation.case import Case

_RECTANGULAR = 0.995  # of its bounds: an outline that fills them so far has a rectangle's grid
SLIVER = 0.02  # of a zone: less than this of rock or fill is left out


@dataclass(frozen=True)
class Footprint:
    """`pillar` and `neighbours` are the shares of each zone [y, x] that they take up.

    `corner_size` is the size of a zone at the pillar's wall. `plane` means plane strain.
    """

    x: Floats
    y: Floats
    pillar: Floats
    corner_size: float
    plane: bool = False
    neighbours: Floats | None = None


def footprint_of(case: Case, mirrored: tuple[bool, bool, bool]) -> Footprint:
    return _regular(case, mirrored) if case.geometry.outline is None else _drawn(case)


def _regular(case: Case, mirrored: tuple[bool, bool, bool]) -> Footprint:
    geometry = case.geometry
    toes = grid.toe_widths(case)
    x, across, size = _one_way(case, geometry.width, toes[0], mirrored[0])
    if geometry.shape == "rib" and mirrored[1]:
        return Footprint(x, np.array([0, size]), across[None], size, plane=True)
    length = SKEW_RIB_LENGTH * geometry.width if geometry.shape == "rib" else geometry.length
    y, along, _ = _one_way(case, length, toes[1], mirrored[1])
    return Footprint(x, y, np.outer(along, across), size)


def _one_way(case: Case, side: float, toe: float, mirrored: bool) -> tuple[Floats, Floats, float]:
    """The lines along one axis, the pillar's share of each zone, and the size of one at its wall."""
    lines = grid.across_pillar(case, side)
    size = float(lines[-1] - lines[-2])
    lines = grid.with_toe(case, lines, toe)
    if case.stages.test != "platen":
        room = grid.across_room(case, case.geometry.room_width / 2, grid.wall_size(case))
        lines = np.append(lines, side / 2 + room)
    if not mirrored:
        lines = grid.unfolded(lines)
    return lines, (np.abs(lines[1:] + lines[:-1]) < side).astype(float), size


def _drawn(case: Case) -> Footprint:
    """Among its neighbours; or else alone, with half a room all round its bounds."""
    import shapely
    from scipy.ndimage import binary_dilation

    outline = case.geometry.outline
    boundaries = case.boundaries
    inside = list(grid.across_outline(case))
    if outline.area > _RECTANGULAR * outline.envelope.area:
        for axis, lines in enumerate(inside):
            half = grid.across_pillar(case, lines[-1] - lines[0])
            inside[axis] = (lines[0] + lines[-1]) / 2 + grid.unfolded(half)
    size = float(inside[0][1] - inside[0][0])
    for axis, toe in enumerate(grid.toe_widths(case)[:2]):
        far_end = grid.with_toe(case, inside[axis], toe)
        inside[axis] = -grid.with_toe(case, -far_end[::-1], toe)[::-1]
    rooms = case.geometry.room_width / 2 * np.array([-1, -1, 1, 1])
    window = boundaries.window or outline.bounds + rooms
    slowly = 1 if boundaries.window is None else 1.5
    x, y = (
        _extended(case, lines, window[axis], window[axis + 2], size, slowly)
        for axis, lines in enumerate(inside)
    )
    cells = shapely.box(x[None, :-1], y[:-1, None], x[None, 1:], y[1:, None])
    pillar = shares_of(outline, cells)
    if boundaries.neighbours is None:
        return Footprint(x, y, pillar, size)
    apart = ~binary_dilation(pillar > 0, np.ones((3, 3)))  # or their nodes would join them
    return Footprint(x, y, pillar, size, neighbours=shares_of(boundaries.neighbours, cells) * apart)


def _extended(
    case: Case, lines: Floats, low: float, high: float, size: float, slowly: float
) -> Floats:
    if case.stages.test == "platen":
        return lines
    before = grid.across_room(case, max(lines[0] - low, size), size, slowly)
    after = grid.across_room(case, max(high - lines[-1], size), size, slowly)
    return np.concatenate([lines[0] - before[::-1], lines, lines[-1] + after])


def shares_of(rock: Any, cells: Any) -> Floats:
    """The share of each rectangular cell that some `rock` takes up."""
    import shapely

    shares = shapely.area(shapely.intersection(cells, rock)) / shapely.area(cells)
    return np.where(shares > SLIVER, shares.round(9), 0.0)
