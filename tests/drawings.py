"""A made-up panel of nine 8 m pillars at 14 m centres, and ways to draw it."""

import ezdxf
import numpy as np
import pytest
from conftest import by_id

import pillarwise

CENTRES = {f"A{k + 1}": (10.0 + 14 * (k % 3), 10.0 + 14 * (k // 3)) for k in range(9)}
DEFAULTS = {"height": 6, "depth": 250, "ucs": 120, "density": 2700}
MIDDLE_STRESS = 2700 * 9.81 * 250 / 1e6 * (14 / 8) ** 2  # tributary area, by hand


def box(west, south, east, north):
    return np.array([(west, south), (east, south), (east, north), (west, north)], dtype=float)


def square(centre, side=8.0):
    return box(-side / 2, -side / 2, side / 2, side / 2) + centre


WALL = box(0, 0, 48, 48)


class Sketch:
    """A DXF drawing of the panel, without the pillars to `skip`."""

    def __init__(self, skip=(), pillars="PILLARS", wall="PERIM", units=6, scale=1.0):
        self.document, self.scale = ezdxf.new(units=units), scale
        self.space = self.document.modelspace()
        if wall:
            self.line(WALL, wall)
        for name, centre in CENTRES.items():
            if name not in skip:
                self.line(square(centre), pillars)
                self.text(name, centre)

    def line(self, points, layer, close=True, **attributes):
        points, attributes = np.asarray(points) * self.scale, {"layer": layer, **attributes}
        add = self.space.add_polyline3d if points.shape[1] == 3 else self.space.add_lwpolyline
        return add(points.tolist(), close=close, dxfattribs=attributes)

    def text(self, words, at):
        self.space.add_text(
            words, dxfattribs={"insert": np.multiply(at, self.scale), "layer": "ID"}
        )

    def saved(self, folder):
        self.document.saveas(folder / "plan.dxf")
        return folder / "plan.dxf"

    def register(self, folder, **plan):
        return register_of(self.saved(folder), **plan)


def register_of(path, out=None, **plan):
    return pillarwise.assess(path, {"defaults": DEFAULTS, "plan": plan}, cascades=False, out=out)


def assert_is_the_panel(register, named=True):
    pillars = by_id(register)
    assert pillars["width"].to_numpy() == pytest.approx([8] * 9, rel=0.003)
    assert pillars["tributary_stress"].max() == pytest.approx(MIDDLE_STRESS, rel=0.005)
    assert pillars["tributary_stress"].min() > 0.98 * MIDDLE_STRESS
    assert not named or sorted(pillars.index) == list(CENTRES)


def assert_same_loads(register, other):
    one, two = (each.pillars.sort_values(["x", "y"]) for each in (register, other))
    for name in ("width", "stress"):
        assert one[name].to_numpy() == pytest.approx(two[name].to_numpy(), rel=0.01)
