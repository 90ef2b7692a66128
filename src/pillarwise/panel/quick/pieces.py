"""Pillars in pieces of about the usual size. A long pillar is near to many others, which its centre
would not say."""

import numpy as np

from pillarwise.rock.arrays import Floats, Indices


def pieces_of(points: Floats, owners: Indices, size: float) -> tuple[Indices, Floats, Indices]:
    """Each pillar's points in groups no larger than a `size`: the group of each point, and the middle
    and the owner of each group, in the order of the owners."""
    corners = np.full((owners.max() + 1, 2), np.inf)
    np.minimum.at(corners, owners, points)
    squares = ((points - corners[owners]) // size).astype(np.intp)
    keys = np.ravel_multi_index((owners, *squares.T), (len(corners), *(squares.max(0) + 1)))
    _, first, piece = np.unique(keys, return_index=True, return_inverse=True)
    middles = np.column_stack([np.bincount(piece, axis) for axis in points.T])
    return piece, middles / np.bincount(piece)[:, None], owners[first]
