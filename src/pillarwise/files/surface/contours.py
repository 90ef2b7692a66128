"""From lines on the ground to points, close enough that triangles do not cut across the lines."""

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats, Indices

_LONGEST_STEP = 2.0  # m
_MOST_ADDED = 2_000_000
_RUN = 16  # points that are tested for crossing together
_CLEARANCE = 5.0  # m in level; sloppy contours cross their neighbours by less


def densified(points: Floats, lines: Indices) -> tuple[Floats, Indices]:
    """More points (n, 3) [m] along each line, and their lines. `lines` numbers those of `points`."""
    spans = np.diff(points, axis=0, append=points[-1:])
    spans[np.diff(lines, append=-1) != 0] = 0
    spans[np.isnan(spans[:, 2])] = 0
    lengths = np.hypot(spans[:, 0], spans[:, 1])
    if not (total := lengths.sum()):
        return points, lines
    spacing = np.ptp(points[:, :2], axis=0).prod() / total
    step = max(min(_LONGEST_STEP, spacing / 4), total / _MOST_ADDED)
    pieces = np.maximum(np.ceil(lengths / step), 1).astype(np.intp)
    starts = np.repeat(np.arange(len(points)), pieces)
    shares = (np.arange(len(starts)) - (pieces.cumsum() - pieces)[starts]) / pieces[starts]
    return points[starts] + shares[:, None] * spans[starts], lines[starts]


def refuse_crossings(points: Floats, lines: Indices) -> None:
    """Lines that cross far above one another are of two surfaces, such as the ground and a mine."""
    first = np.searchsorted(lines, lines)
    last = np.searchsorted(lines, lines, side="right") - 1
    places = np.arange(len(lines))
    starts = places[((places - first) % _RUN == 0) & (places < last)]
    if not len(starts):
        return
    runs = points[np.minimum(starts[:, None] + np.arange(_RUN + 1), last[starts, None])]
    low, high = runs[..., 2].min(axis=1), runs[..., 2].max(axis=1)
    shapes = shapely.linestrings(runs[..., :2])
    tree = shapely.STRtree(shapes)
    for batch in np.array_split(np.arange(len(shapes)), len(shapes) // 1000 + 1):
        asked, lower = tree.query(shapes[batch])
        clear = low[batch[asked]] - high[lower] > _CLEARANCE
        upper, lower = batch[asked[clear]], lower[clear]
        meeting = shapely.intersects(shapes[upper], shapes[lower])
        upper, lower = upper[meeting], lower[meeting]
        if len(crossing := np.flatnonzero(shapely.crosses(shapes[upper], shapes[lower]))):
            above, below = upper[crossing[0]], lower[crossing[0]]
            x, y = shapely.get_coordinates(shapes[above].intersection(shapes[below]))[0]
            raise InputError(
                f"lines at levels {high[below]:,.1f} m and {low[above]:,.1f} m cross at ({x:.1f}, "
                f"{y:.1f}) m on the plan's grid, so one is not the ground. Move it to another layer"
            )
