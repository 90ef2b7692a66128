"""From what a user gives to a pillar's sizes and load, always on the heavier side.

The input has `width` or `width_to_height`, and so on, with NaN for what is not given. `length` is
infinite for a rib. Everything broadcasts, so that sampled inputs take the same path.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.rock import load
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Numbers, filled
from pillarwise.rock.formulas import is_slender, width_to_height

_LEAST_LEFT = 0.001  # of a width, however much of it is lost


@dataclass(frozen=True)
class Layout(ByPillar):
    """A pillar as one of an endless regular layout.

    Lengths in m, stresses in MPa; NaN where the input does not settle a value.
    """

    width: Floats
    length: Floats
    height: Floats
    concentration: Floats
    virgin_normal: Floats
    dip: Numbers
    stress_ratio: Floats
    tributary_stress: Floats
    stress: Floats

    @property
    def room_width(self) -> Floats:
        return load.room_width_for(self.width, self.length, self.concentration)

    @property
    def width_to_height(self) -> Floats:
        return width_to_height(self.width, self.height)

    @property
    def slender(self) -> Flags:
        return is_slender(self.width, self.height)


def sizes_of(given: Mapping[str, Numbers]) -> tuple[Floats, Floats, Floats]:
    """The least width, the length and the height."""
    side = given["width"]
    height = given["height"]
    if np.isnan(side).any() or np.isnan(height).any():
        side = filled(side, given["width_to_height"] * height)
        height = filled(height, side / given["width_to_height"])
    other_side = filled(given["length"], side)
    return np.minimum(side, other_side), np.maximum(side, other_side), np.asarray(height)


def resolve(given: Mapping[str, Numbers]) -> Layout:
    """The sizes and the load that the input gives. Of `room_width` and `extraction`, the heavier
    counts.
    """
    width, length, height = sizes_of(given)
    concentration = np.fmax(
        load.concentration(width, length, given["room_width"]), 1 / (1 - given["extraction"])
    )
    ratio = filled(given["stress_ratio"], load.assumed_stress_ratio(given["dip"]))
    vertical = load.vertical_stress(given["depth"], given["density"])
    normal = load.normal_stress(vertical, ratio, given["dip"])
    tributary = normal * concentration
    return Layout(
        width=width,
        length=length,
        height=height,
        concentration=concentration,
        virgin_normal=normal,
        dip=given["dip"],
        stress_ratio=ratio,
        tributary_stress=tributary,
        stress=filled(given["stress"], tributary),
    )


def narrowed(given: Mapping[str, Floats], loss: Numbers) -> Columns:
    """The inputs of pillars that have lost so much width [m], at fixed centres.

    Every wall retreats by half the loss. So the rooms widen, and the same load rests on less rock.
    A negative loss widens a pillar, at most until it nearly fills its rooms.
    """
    width, length, height = sizes_of(given)
    spare = filled(given["room_width"], np.inf) * (1 - _LEAST_LEFT)
    loss = np.clip(loss, -spare, (1 - _LEAST_LEFT) * width)
    area_left = (1 - loss / width) * (1 - loss / length)
    moved = {**given, "width": width - loss, "height": height}
    moved["width_to_height"] = given["width_to_height"] * np.nan
    if _any_given(given["length"]):
        moved["length"] = np.where(np.isnan(given["length"]), np.nan, length - loss)
    if _any_given(given["room_width"]):
        moved["room_width"] = given["room_width"] + loss
    if _any_given(given["extraction"]):
        moved["extraction"] = np.maximum(1 - (1 - given["extraction"]) * area_left, _LEAST_LEFT)
    if _any_given(given["stress"]):
        moved["stress"] = given["stress"] / area_left
    return moved


def _any_given(column: Floats) -> bool:
    """Whether a column has any value. One with none is left alone, which spares sampling much work."""
    return not np.isnan(column).all()


def seam_stresses(pillar: Layout) -> tuple[Floats, Floats, Floats]:
    """Virgin stress along the dip, along the strike and across the seam, without the shear.

    A given pillar stress under the tributary one, or without a depth, scales all three to suit.
    """
    across = np.fmin(pillar.virgin_normal, pillar.stress / pillar.concentration)
    vertical = across / load.normal_stress(1.0, pillar.stress_ratio, pillar.dip)
    horizontal = vertical * pillar.stress_ratio
    return vertical + horizontal - across, horizontal, across


INPUTS = (
    "width", "length", "height", "width_to_height", "room_width", "extraction", "depth", "density",
    "dip", "stress_ratio", "stress",
)  # fmt: skip
"""The quantities that `resolve` reads."""


def not_square(width: Floats, length: Floats) -> Flags:
    """Whether the sides differ by more than a pillar that is called square can."""
    return np.maximum(width, length) > 1.25 * np.minimum(width, length)


def ratio_conflicts(width: Numbers, height: Numbers, ratio: Numbers) -> Floats:
    """How far a stated w/h lies from width / height, in units of what rounding can explain.

    The ratio is taken as rounded to the digits that it shows, and the lengths to 0.1 m.
    """
    shown = np.where(np.isclose(np.round(ratio, 1), ratio), 0.05, 0.005)
    true = np.divide(width, height)
    return np.abs(true - ratio) / (shown + true * (0.05 / width + 0.05 / height))
