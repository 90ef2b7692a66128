"""Subsidence against cutde's values, and against closed forms for rectangles."""

from dataclasses import astuple

import numpy as np
import pytest
import shapely

from pillarwise import progress
from pillarwise.panel.cells import cells_of
from pillarwise.panel.plan import Plan, rectangles
from pillarwise.panel.subsidence import Void, greatest_by_area, worst_on

UTM = 512_345.678 + 7_123_456.789j
TURN = np.exp(0.6j)
# From cutde, for a 100 m square that closes by 1: subsidence at the centre, above the edge and
# 100 m from the centre, then horizontal displacement above the edge.
CUTDE = {
    25: (0.92987, 0.47824, 0.01448, 0.27653),
    50: (0.70089, 0.39988, 0.05637, 0.19909),
    100: (0.33611, 0.24035, 0.09466, 0.08930),
    200: (0.10808, 0.09507, 0.06647, 0.02163),
}


def squares(count, side):
    x, y = (np.mgrid[:count, :count].reshape(2, -1) - (count - 1) / 2) * side
    return rectangles(x, y, side, side)


def void_of(cells, closures=1.0, depths=50.0):
    ones = np.ones(len(cells))
    return Void(np.array(cells), closures * ones, depths * ones)


def one_area(void):
    return np.zeros(len(void.cells), dtype=np.intp)


def moved(shapes):
    """Rotated, and shifted to UTM coordinates."""
    return shapely.transform(
        shapes, lambda points: (points @ [1, 1j] * TURN + UTM).view(float).reshape(-1, 2)
    )


def closed_form(void, x, y):
    """The four movements over upright rectangles, from the kernel's integral to each corner.

    Tilt and strain are central differences.
    """

    def field(x, y):
        total = 0
        bounds = shapely.bounds(void.cells)
        for (x0, y0, x1, y1), closure, h in zip(bounds, void.closures, void.depths, strict=True):
            for corner_x, corner_y, sign in ((x0, y0, 1), (x1, y1, 1), (x0, y1, -1), (x1, y0, -1)):
                a, b = np.broadcast_arrays(corner_x - x, corner_y - y)
                r = np.sqrt(a**2 + b**2 + h**2)
                u, v = h**2 * b / (a**2 + h**2) / r, h**2 * a / (b**2 + h**2) / r
                w = np.arctan(a * b / (h * r)) + (a * u + b * v) / h
                total = total + sign * closure / (2 * np.pi) * np.array([w, -u, -v])
        return total

    step = void.depths.min() / 1000
    w, u, v = field(x, y)
    by_x = (field(x + step, y) - field(x - step, y)) / (2 * step)
    by_y = (field(x, y + step) - field(x, y - step)) / (2 * step)
    strain = abs(by_x[1] + by_y[2]) + np.hypot(by_x[1] - by_y[2], by_y[1] + by_x[2])
    return np.array([w, np.hypot(by_x[0], by_y[0]), strain / 2, np.hypot(u, v)])


def greatest_on_grid(void, x, y):
    return closed_form(void, x, y[:, None]).max((1, 2))


def table(movement):
    return np.array(astuple(movement))


@pytest.mark.parametrize("depth", CUTDE)
@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("place", [np.array, moved])
def test_a_square_moves_the_surface_as_cutde_finds(depth, count, place):
    void = void_of(place(squares(count, 100 / count)), depths=depth)
    found = worst_on(void, one_area(void), place(shapely.points([0, 50, 100], 0)))
    assert [*found.subsidence, found.displacement[1]] == pytest.approx(CUTDE[depth], rel=1e-3)
    greatest = greatest_by_area(void, one_area(void))
    assert greatest.subsidence[0] == pytest.approx(CUTDE[depth][0], rel=1e-3)


@pytest.mark.parametrize("depth", [2, 25, 200, 2000])
def test_movement_at_points_is_the_closed_forms(depth):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 50)) * (60 + depth)
    void = void_of(moved(squares(10, 10)), depths=depth)
    expected = closed_form(void_of(squares(1, 100), depths=depth), x, y)
    found = table(worst_on(void, one_area(void), moved(shapely.points(x, y))))
    assert found == pytest.approx(expected, rel=2e-3, abs=2e-7)


@pytest.mark.parametrize("depth", [5, 25, 200, 2000])
def test_greatest_movement_is_the_closed_forms(depth):
    void = void_of(moved(squares(10, 10)), depths=depth)
    x = np.arange(0, 50 + depth, depth / 40)
    expected = greatest_on_grid(void_of(squares(1, 100), depths=depth), x, x)
    assert table(greatest_by_area(void, one_area(void)))[:, 0] == pytest.approx(expected, rel=3e-3)


def test_thin_cover_over_a_wide_mine_has_no_ripple():
    void = void_of(moved(squares(50, 28)), closures=2.0, depths=3.0)
    # Closed forms for the edge of a half-plane.
    greatest = greatest_by_area(void, one_area(void))
    assert greatest.subsidence[0] == pytest.approx(2, rel=1e-3)
    assert greatest.tilt[0] == pytest.approx(2 * 2 / (np.pi * 3), rel=3e-3)
    assert greatest.displacement[0] == pytest.approx(2 / np.pi, rel=3e-3)
    road = moved(shapely.linestrings([[(-300, -200), (300, 250)]]))
    inside = worst_on(void, one_area(void), road)
    assert max(inside.tilt[0], inside.strain[0]) < 1e-5


def test_a_hill_over_uneven_closures_is_the_closed_forms():
    cells = squares(4, 15)
    void = void_of(cells, np.random.default_rng(1).uniform(1, 3, 16), np.geomspace(8, 160, 16))
    x = np.arange(-45, 45, 0.4)
    expected = greatest_on_grid(void, x, x)
    assert table(greatest_by_area(void, one_area(void)))[:, 0] == pytest.approx(expected, rel=5e-3)
    lease = np.array([shapely.box(-45, -45, 45, 45)])
    assert table(worst_on(void, one_area(void), lease))[:, 0] == pytest.approx(expected, rel=5e-3)


def test_the_peak_of_strain_over_a_narrow_strip_of_solid_is_found():
    x, y = np.mgrid[:30, :30].reshape(2, -1)
    cells = rectangles(14.0 * x, 36.0 * y, 14, 36)
    hole = 15 * 30 + 15
    void = void_of(np.delete(cells, hole), depths=20.0)
    whole_less_hole = void_of([shapely.union_all(cells), cells[hole]], np.array([1, -1]), 20.0)
    expected = closed_form(whole_less_hole, 14.0 * 15, 36.0 * 15)[2]
    assert greatest_by_area(void, one_area(void)).strain[0] == pytest.approx(expected, rel=5e-3)


def test_a_hole_in_a_cell_does_not_close():
    ring = shapely.box(-500, -500, 500, 500).difference(shapely.box(-50, -50, 50, 50))
    void = void_of([ring], depths=25)
    found = worst_on(void, one_area(void), shapely.points([(0, 0)]))
    assert found.subsidence[0] == pytest.approx(1 - CUTDE[25][0], abs=2e-4)


def test_each_shape_takes_the_worst_of_all_areas_or_any_one():
    cells = squares(3, 60)
    void = void_of(cells, np.linspace(1, 2, 9), 40.0)
    house = shapely.box(-5, -8, 12, 6)
    road = shapely.LineString([(-200, 20), (200, 20)])
    both = shapely.GeometryCollection([shapely.MultiPolygon([house]), road])
    choices = [void, *(void_of([c], w, 40.0) for c, w in zip(cells, void.closures, strict=True))]
    grids = [
        (np.linspace(-5, 12, 35), np.linspace(-8, 6, 29)),
        (np.linspace(-200, 200, 801), np.array([20.0])),
    ]
    expected = [np.max([greatest_on_grid(v, *grid) for v in choices], axis=0) for grid in grids]
    expected.append(np.maximum(*expected))
    found = table(worst_on(void, np.arange(9), np.array([house, road, both])))
    assert found == pytest.approx(np.transpose(expected), rel=3e-3)


def test_a_shape_leaves_out_its_holes():
    void = void_of(squares(1, 100), depths=25)
    yard = shapely.box(-300, -300, 300, 300).difference(shapely.box(-100, -100, 100, 100))
    found = worst_on(void, one_area(void), np.array([yard]))
    assert found.subsidence[0] == pytest.approx(CUTDE[25][2], rel=3e-3)


def test_nothing_moves_where_nothing_closes():
    cells = [*squares(1, 100), shapely.box(50, 0, 90, 40), shapely.Polygon()]
    void = void_of(cells, np.array([1.0, 0.0, 1.0]))
    areas = np.array([1, 0, 2])
    assert greatest_by_area(void, areas).subsidence == pytest.approx([0, CUTDE[50][0], 0], rel=1e-3)
    assert table(worst_on(void, areas, np.array([], dtype=object))).shape == (4, 0)
    assert not table(worst_on(void, areas, np.array([shapely.Polygon()]))).any()
    assert not table(greatest_by_area(void_of(cells, 0.0), areas)).any()
    assert not table(worst_on(void_of(cells, 0.0), areas, shapely.points([(0, 0)]))).any()


@pytest.mark.parametrize(("closure", "depth"), [(1, 0), (1, np.nan), (np.nan, 50), (-1, 50)])
def test_an_impossible_void_is_refused(closure, depth):
    void = void_of(squares(1, 100), closure, depth)
    with pytest.raises(ValueError, match="must"):
        greatest_by_area(void, one_area(void))


def test_the_search_is_heard():
    heard = []
    listener = progress.Listener()
    listener.pulse = heard.append
    void = void_of(squares(1, 100))
    with progress.heard_by(listener):
        greatest_by_area(void, one_area(void))
    assert heard


GRID = shapely.buffer(squares(6, 14), -3, join_style="mitre")
MINE = shapely.box(-42, -42, 42, 42)
BARRIER = shapely.box(45, -40, 75, 40)
WIDER = shapely.box(-42, -42, 80, 42)
ELL = shapely.Polygon([(-30, -30), (30, -30), (30, -22), (-22, -22), (-22, 30), (-30, 30)])
PLANS = {
    "grid": (GRID, MINE),
    "barrier": ([*GRID, BARRIER], WIDER),
    "one": (GRID[:1], MINE),
    "two": (GRID[:2], MINE),
    "row": (GRID[:6], MINE),
    "touching": ([*squares(3, 10), shapely.box(15, -15, 42, 3)], MINE),
    "bent": ([ELL, shapely.box(-21, -21, -19, -19), shapely.box(0, 0, 8, 8)], MINE),
    "holes and parts": (
        [*GRID, shapely.box(110, 10, 118, 18)],
        MINE.difference(shapely.box(-2, -20, 2, 20)).union(shapely.box(100, 0, 130, 30)),
    ),
}


@pytest.mark.parametrize("name", PLANS)
@pytest.mark.parametrize("place", [lambda shapes: shapes, moved])
def test_cells_tile_the_mine_and_hold_their_pillars(name, place):
    outlines, boundary = PLANS[name]
    plan = Plan(place(np.array(outlines)), place(boundary))
    cells = cells_of(plan)
    assert shapely.is_valid(cells).all()
    assert {cell.geom_type for cell in cells} <= {"Polygon", "MultiPolygon"}
    assert shapely.area(cells).sum() == pytest.approx(boundary.area, rel=1e-6)
    assert shapely.union_all(cells).area == pytest.approx(boundary.area, rel=1e-6)
    assert shapely.area(shapely.difference(plan.outlines, cells)).max() < 1e-4


def test_cells_meet_midway_between_walls():
    cells = cells_of(Plan(np.array([*GRID, BARRIER]), WIDER))
    # By symmetry, each small pillar has a square of the grid's pitch. Beside the barrier, parabolas
    # cut 0.75 m2 from two corners, and the line may be out by a tenth of a pillar's width.
    assert shapely.area(cells[:30]) == pytest.approx(14**2)
    assert shapely.area(cells[30:36]) == pytest.approx(14**2 - 1.5, abs=0.8 * 14)


@pytest.mark.parametrize("twin", [GRID[7], BARRIER])
def test_pillars_that_coincide_share_no_ground(twin):
    cells = cells_of(Plan(np.array([*GRID, BARRIER, twin]), WIDER))
    assert shapely.area(cells).sum() == pytest.approx(WIDER.area, rel=1e-6)
    assert shapely.is_empty(cells).sum() == 1
