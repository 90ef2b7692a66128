"""The structure and support that a pillar's columns describe: what is there, and what stands for a blank."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from pillarwise.rock.arrays import Columns, Flags, Floats, filled
from pillarwise.rock.quantities import STRUCTURE

DEFECTS = ("joint", "fabric", "band", "floor")
DEFINED_BY = {
    "joint": ("joint_dip", "joints_per_pillar"),
    "fabric": ("fabric_dip",),
    "band": ("band_thickness",),
    "floor": ("floor_thickness",),
    "fill": ("fill_height",),
}
"""The quantities that say whether a feature is there."""
DESCRIBES = {
    name: feature
    for feature, defining in DEFINED_BY.items()
    for name in STRUCTURE
    if name.startswith(f"{feature}_") and name not in defining
}
"""Each other quantity of a feature, which means nothing without it."""

CAUTIOUS = {
    "joint_friction": 30.0,
    "joint_cohesion": 0.1,
    "fabric_friction": 30.0,
    "fabric_cohesion": 1.0,
    "band_friction": 12.0,
    "band_cohesion": 0.1,
    "floor_friction": 12.0,
    "floor_cohesion": 0.1,
}
"""Assumptions, in degrees and MPa: a smooth, clean joint; a weak foliation; and clay."""
FILL_PLACED_AT = 0.9
"""Of the pillar's strength without it. Fill that comes earlier does more, so this errs low."""
_FOR_A_BLANK = CAUTIOUS | {
    "joints_per_pillar": 1.0,
    "fill_ucs": 0.0,
}


def is_stated(given: Mapping[str, Floats], feature: str) -> Flags:
    """Whether the input says that a feature is there, or that it is not."""
    return _any_given(given, DEFINED_BY[feature])


def has(given: Mapping[str, Floats], feature: str) -> Flags:
    """Whether a feature is there. A count, a thickness or a height of 0 says that it is not."""
    if feature == "joint":
        return np.asarray(is_stated(given, feature) & (given["joints_per_pillar"] != 0))
    if feature == "fabric":
        return is_stated(given, feature)
    return given[DEFINED_BY[feature][0]] > 0


def stray(given: Mapping[str, Floats]) -> Iterator[tuple[str, Flags]]:
    """Each quantity that describes a feature, and where it is given with no word of that feature."""
    for name, feature in DESCRIBES.items():
        if (described := ~np.isnan(given[name])).any():
            yield name, described & ~is_stated(given, feature)


def is_described(given: Mapping[str, Floats], feature: str) -> Flags:
    """Whether the input gives any of a feature's quantities."""
    return _any_given(given, _quantities_of(feature))


def _quantities_of(feature: str) -> list[str]:
    return [*DEFINED_BY[feature], *(name for name, of in DESCRIBES.items() if of == feature)]


def _any_given(given: Mapping[str, Floats], names: Iterable[str]) -> Flags:
    return np.asarray(np.any([~np.isnan(given[name]) for name in names], axis=0))


def features_of(given: Mapping[str, Floats]) -> Columns:
    """The STRUCTURE of pillars: NaN for a feature that is not there, and stand-ins for its blanks.

    A dip, direction or level that is not known stays NaN, since the worst depends on the pillar.
    """
    features = {"confinement": np.where(given["confinement"] > 0, given["confinement"], np.nan)}
    for feature in DEFINED_BY:
        there = has(given, feature)
        for name in _quantities_of(feature):
            value = filled(given[name], _FOR_A_BLANK.get(name, np.nan))
            features[name] = np.where(there, value, np.nan)
    return features


def contradictions(
    given: Mapping[str, Floats], height: Floats
) -> Iterator[tuple[str, Flags, Callable[[int], str]]]:
    """Each quantity that may not fit in a pillar, the pillars where it does not, and why for any one."""
    band = given["band_thickness"]
    fill = given["fill_height"]
    yield (
        "band_thickness",
        band >= height,
        lambda i: f"a band {band[i]:g} m thick does not fit in a pillar {height[i]:g} m high",
    )
    yield (
        "fill_height",
        fill > height * (1 + 1e-6),
        lambda i: f"fill {fill[i]:g} m high would be above the roof, which is at {height[i]:g} m",
    )
