"""Tributary areas on the rock that stands, against a raster: an independent way to the same areas."""

import numpy as np
import pytest
import shapely
from scipy.ndimage import distance_transform_edt

from pillarwise.panel.plan import Plan
from pillarwise.panel.shedding import Shedding

PIXEL = 0.05


def by_raster(plan, standing):
    """Give each pixel to the nearest rock. The abutment is the number after the last pillar."""
    left, bottom, right, top = plan.boundary.buffer(1).bounds
    x, y = np.meshgrid(np.arange(left, right, PIXEL), np.arange(bottom, top, PIXEL))
    x, y = x + PIXEL / 3, y + PIXEL / 3
    rock = np.where(shapely.contains_xy(plan.boundary, x, y), -1, len(plan))
    for i in np.flatnonzero(standing):
        rock[shapely.contains_xy(plan.outlines[i], x, y)] = i
    nearest = distance_transform_edt(rock < 0, return_distances=False, return_indices=True)
    return np.bincount(rock[tuple(nearest)].ravel(), minlength=len(plan))[: len(plan)] * PIXEL**2


def beside_barriers(seed):
    """Small turned pillars in a lane between two barriers, one of which meets the abutment."""
    random = np.random.default_rng(seed)
    lane = random.uniform(9, 16)
    small = [
        shapely.affinity.rotate(shapely.Point(lane / 2, y).buffer(half, cap_style="square"), angle)
        for y, half, angle in random.uniform((-0.5, 1, 0), (0.5, 2.5, 90), (5, 3))
        + np.outer(6 + 9 * np.arange(5), (1, 0, 0))
    ]
    barriers = [shapely.box(-20, 2, 0, 46), shapely.box(lane, 3, lane + 15, 45)]
    return Plan(np.array([*small, *barriers]), shapely.box(-24, -1, lane + 15, 49))


@pytest.mark.parametrize("seed", range(4))
def test_areas_are_right_to_2_percent_beside_barriers_as_pillars_go(seed):
    plan = beside_barriers(seed)
    areas, down = Shedding(plan.tributary), np.zeros(7, dtype=bool)
    for lost in ([], [2], [1], [5]):
        down[lost] = True
        found = areas(down, np.zeros(7))
        assert found[~down] == pytest.approx(by_raster(plan, ~down)[~down], rel=0.02)


def test_earlier_questions_do_not_change_an_answer():
    plan = beside_barriers(0)
    areas, asked = Shedding(plan.tributary), np.isin(np.arange(7), [1, 2])
    bearable = np.where(np.arange(7) == 2, 20.0, 0)
    for down in ([1], [1, 2], [1, 2, 3], [4], [2]):
        areas(np.isin(np.arange(7), down), np.zeros(7))
    assert areas(asked, bearable) == pytest.approx(Shedding(plan.tributary)(asked, bearable))
