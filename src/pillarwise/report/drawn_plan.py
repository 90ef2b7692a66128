"""A plan for paper, laid out for the SVG of parts.html: areas, names that never overlap, and a scale."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import shapely

from pillarwise.report.pages import INK
from pillarwise.report.screen_data import lines_of

Window: TypeAlias = tuple[float, float, float, float]
"""West, south, east and north, in metres."""

WIDTH = 690  # pixels, which fit between the margins of A4 and Letter
FONT = 8.5
LETTER = 0.62 * FONT
_FILLED = 0.97  # the share of the page's width or height that the window takes
_ALWAYS_NAMED = 12  # of the first, however small they are


@dataclass(frozen=True)
class Layer:
    shapes: Any
    fill: str
    stroke: str = INK


@dataclass(frozen=True)
class Named:
    """A `text` may have lines. It may cover its shape, so it is set on that one's `fill`.

    It is left out if it is wider than so many times its shape: that is its `reach`.
    """

    shape: Any
    text: str
    fill: str
    reach: float = 3.0


@dataclass(frozen=True)
class Name:
    x: float
    y: float
    text: str
    fill: str

    @property
    def ink(self) -> str:
        is_dark = int(self.fill[3:5], 16) < 128  # by its green
        return "#fff" if is_dark else "#111"


@dataclass(frozen=True)
class Area:
    path: str
    fill: str
    stroke: str


@dataclass(frozen=True)
class DrawnPlan:
    """In pixels from the top left. The scale `bar` stands for `bar_length` metres."""

    title: str
    width: int
    height: int
    areas: list[Area]
    names: list[Name]
    bar: float
    bar_length: str
    font: float = FONT


def drawn_plan(
    title: str,
    layers: Sequence[Layer],
    named: Sequence[Named],
    window: Window,
    most_height: int,
) -> DrawnPlan:
    """Of the `named`, the first has the first claim to room."""
    west, south, east, north = window
    scale = _FILLED * min(WIDTH / (east - west), most_height / (north - south))
    height = max(60, round((north - south) * scale / _FILLED))
    middle = np.array([west + east, south + north]) / 2

    def on_page(shapes: Any) -> Any:
        moved = shapely.transform(
            np.asarray(shapes, dtype=object),
            lambda points: (points - middle) * [scale, -scale] + [WIDTH / 2, height / 2],
        )
        return shapely.clip_by_rect(moved, 0, 0, WIDTH, height)

    areas = [
        Area(_path(on_page(layer.shapes)), layer.fill, layer.stroke)
        for layer in layers
        if len(layer.shapes)
    ]
    shapes = on_page([each.shape for each in named])
    names = list(_names(shapes, named))
    length = _round_length(WIDTH / 5 / scale)
    return DrawnPlan(
        title=title,
        width=WIDTH,
        height=height,
        areas=areas,
        names=names,
        bar=round(length * scale, 1),
        bar_length=f"{length:g}",
    )


def _path(shapes: Any) -> str:
    rings = [ring for shape in lines_of(shapes, 0.15) for ring in shape]
    return "".join(f"M{' '.join(f'{value:.1f}' for value in ring[:-2])}Z" for ring in rings)


def _names(shapes: Any, named: Sequence[Named]) -> Iterator[Name]:
    """A name that is far larger than its pillar would hide the colours, so only the first have one."""
    shown = np.flatnonzero(~shapely.is_empty(shapes))
    centres = shapely.get_coordinates(shapely.point_on_surface(shapes[shown])).tolist()
    sizes = np.sqrt(shapely.area(shapes[shown])).tolist()
    taken = np.empty((0, 4))  # the x, y, width and height of each name so far
    for place, (i, (x, y), size) in enumerate(zip(shown.tolist(), centres, sizes, strict=True)):
        lines = named[i].text.split("\n")
        width = LETTER * max(map(len, lines))
        height = FONT * len(lines)
        if place >= _ALWAYS_NAMED and named[i].reach * size < max(width, 2 * FONT):
            continue
        x = min(max(x, width / 2), WIDTH - width / 2)
        overlaps = (2 * np.abs(taken[:, :2] - [x, y]) < taken[:, 2:] + [width, height]).all(axis=1)
        if overlaps.any():
            continue
        taken = np.vstack([taken, [x, y, width, height]])
        for k, line in enumerate(lines):
            baseline = y - height / 2 + (k + 0.85) * FONT
            yield Name(round(x, 1), round(baseline, 1), line, named[i].fill)


def _round_length(most: float) -> float:
    """The greatest length of 1, 2 or 5 times a power of ten that is at `most` so long.

    >>> _round_length(73.0), _round_length(240.0)
    (50.0, 200.0)
    """
    power = 10.0 ** math.floor(math.log10(most))
    return max(step * power for step in (1, 2, 5) if step * power <= most)
