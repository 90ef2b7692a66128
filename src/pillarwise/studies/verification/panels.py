"""Whole-mine loads: against closed forms and statics, and the quick cascades against the full solve."""

import math
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy.special import ellipk
from shapely import affinity

from pillarwise.panel.elastic import by_increments, remembering
from pillarwise.panel.ground import Ground
from pillarwise.panel.plan import Plan, rectangles, surroundings
from pillarwise.panel.seam import Seam, Workings
from pillarwise.rock.arrays import Floats
from pillarwise.studies.verification.check import Check, worst

_ENDLESS = 1e6  # m: one cell this long is a section
_MOST_EXCESS = 0.15


def regular_panel(rows: int, columns: int, depth: float, angle: float = 0) -> Workings:
    """Pillars 6 m square and 4 m high between 8 m rooms, under a virgin stress of 1."""
    x, y = 14.0 * np.indices((rows, columns)).reshape(2, -1)
    side = np.full(len(x), 6.0)
    outlines = rectangles(x, y, side, side)
    boundary = surroundings(outlines, side + 2)
    *turned, edge = (affinity.rotate(shape, angle, (0, 0)) for shape in [*outlines, boundary])
    return Workings(Plan(np.array(turned), edge), side - 2, side / 6, depth)


def _intact(workings: Workings, cell: float | None = None) -> Floats:
    return Seam(workings, cell or workings.usual_cell).stresses(
        np.zeros(len(workings.plan), dtype=bool)
    )


def closed_forms(quick: bool) -> Iterator[Check]:
    """In units where the virgin stress and E / (1 - nu^2) are 1, with rigid rock round the openings."""
    count = 101
    slot = Ground((1, count), (_ENDLESS, 2 / count), math.inf, ride=False).solve(
        0, np.ones((1, count))
    )
    yield Check("Slot of half-span 1: centre closure", "Sneddon", 4.0, float(slot.max()), 0.01)
    y, x = (np.indices((count, count)) - count // 2) * 2 / count
    disc = Ground((count, count), (2 / count, 2 / count), math.inf).solve(
        0, np.ones((count, count)), free=np.hypot(x, y) < 1
    )
    yield Check("Disc of radius 1: centre closure", "Sneddon", 8 / math.pi, float(disc.max()), 0.01)
    mined = np.abs(np.arange(-22.875, 23, 0.25))[None] > 3
    ground = Ground(mined.shape, (_ENDLESS, 0.25), math.inf, ride=False)
    rib = 1 - ground.stresses(ground.solve(0, np.ones(mined.shape), free=mined))[0][~mined].mean()
    yield Check(
        "Rigid rib, 6 m between 20 m rooms: stress",
        "closed form",
        math.pi * 23 / (6 * ellipk(1 - 9 / 529)),
        float(rib),
        0.01,
    )


def layouts(quick: bool) -> Iterator[Check]:
    count = 11 if quick else 21
    middle = _intact(regular_panel(count, count, (14 * count + 8) / 10))[count**2 // 2]
    yield Check(
        "Panel ten depths wide: stress in the middle", "tributary area", 196 / 36, middle, 0.02
    )
    panel = regular_panel(8, 12, 60)
    usual = _intact(panel, 1.0)
    for angle in (17, 45):
        change = _intact(regular_panel(8, 12, 60, angle), 1.0) / usual - 1
        yield Check(
            f"Panel turned by {angle} degrees: worst change, six cells across",
            "unturned",
            0,
            worst(change),
            0.025,
        )
    # A speck of mined ground at a corner moves the grid under the same pillars.
    for title, reach, limit in [
        ("shifted on its grid", 3.4, 0.025),
        ("in a grid twice as wide, so no wrap-around", 200, 0.002),
    ]:
        speck = rectangles(
            *np.array([[-11 - reach + 0.005], [-11 - reach + 0.005], [0.01], [0.01]])
        )[0]
        wider = Workings(
            Plan(panel.plan.outlines, panel.plan.boundary.union(speck)),
            panel.heights,
            panel.virgin,
            60,
        )
        yield Check(
            f"Panel {title}: worst change",
            "as it was",
            0,
            worst(_intact(wider, 1.0) / usual - 1),
            limit,
        )


def cascades(quick: bool) -> Iterator[Check]:
    """A quick solve must put no less on a survivor than the full one does, and not much more."""
    count = 9 if quick else 20
    nobody = np.zeros(count**2, dtype=bool)
    none = np.zeros(count**2)
    distance = np.abs(np.indices((count, count)) - count // 2).max(0).ravel()
    losses = [distance <= reach for reach in (0, 1, count // 4, count // 2 - 2)]
    for ratio in (4.0,) if quick else (1.0, 4.0):
        panel = regular_panel(count, count, 14 * count / ratio, angle=10)
        full = Seam(panel, 1.0)
        stresses = full.stresses(nobody)
        truths = [full.stresses(down) for down in losses]
        elastic = by_increments(remembering(cache(partial(Seam, panel, 2.0))), stresses, nobody)
        errors = np.concatenate(
            [
                elastic(down, none)[~down] / true[~down] - 1
                for down, true in zip(losses, truths, strict=True)
            ]
        )
        title = f"Cascade, coarse grid, span / depth {ratio:g}"
        yield Check(f"{title}: worst shortfall", "full solve", 0, min(errors.min(), 0), 0.002)
        yield Check(f"{title}: worst excess", "full solve", 0, errors.max(), _MOST_EXCESS)
