"""Shapley values of any function of a few features, against a background of rows."""

import math
from collections.abc import Callable

import numpy as np

from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats

EXACT_UP_TO = 8  # features
_ORDERS = 16  # with more features: so many random orders, each also reversed


def shapley_values(
    function: Callable[[Floats], Floats], rows: Floats, background: Floats
) -> tuple[float, Floats]:
    """The mean over the background, and the values (rows, features) that add up from it to each row.

    A feature that is absent from a coalition takes the background's values.
    """
    count = rows.shape[1]
    coalitions, weights = _every_coalition(count) if count <= EXACT_UP_TO else _some_orders(count)
    at_once = max(1, 200_000 // (len(coalitions) * len(background)))
    starts = range(0, len(rows), at_once)
    values = [np.zeros((0, count))]
    for start in listener().track(starts, len(starts), "Explaining"):
        mixed = np.where(coalitions[:, None], rows[start : start + at_once, None, None], background)
        worth = function(mixed.reshape(-1, count)).reshape(mixed.shape[:3]).mean(2)
        values.append(worth @ weights)
    return float(function(background).mean()), np.concatenate(values)


def _every_coalition(count: int) -> tuple[Flags, Floats]:
    """The coalitions, and the weight (coalition, feature) of each in each feature's value."""
    members = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    by_others = np.array([1 / (count * math.comb(count - 1, k)) for k in range(count)])
    return members, np.where(members, 1, -1) * by_others[members.sum(1, keepdims=True) - members]


def _some_orders(count: int) -> tuple[Flags, Floats]:
    """As `_every_coalition`, but only those met by adding the features in some random orders."""
    places = np.random.default_rng(0).permuted(np.tile(np.arange(count), (_ORDERS, 1)), axis=1)
    places = np.concatenate([places, count - 1 - places])[:, None]
    sizes = np.arange(count + 1)[:, None]
    weights = ((places == sizes - 1).astype(float) - (places == sizes)) / len(places)
    return (places < sizes).reshape(-1, count), weights.reshape(-1, count)
