"""Sections through a simulated pillar, and a view of the whole of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pillarwise.report.pages import INK, Figure, figure
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.simulation.fields import OVERSTRESSED, Fields
from pillarwise.simulation.model import OF_PILLAR

_ROCK = "#c9ced3"
_PLASTIC = {
    "elastic": "#eef1f4",
    "tension": "#4a90c9",
    "partly sheared": "#f2a65a",
    "sheared": "#b2182b",
    "slipped": "#7b4ea3",
}
_RATIO = {
    "under 1.1": "#7f0f1e",
    f"1.1 to {OVERSTRESSED}": "#e4572e",
    f"{OVERSTRESSED} to 2": "#9dc3e0",
    "2 to 3": "#d6e6f2",
    "over 3": "#f7fafd",
}
_OUTLINED = {"band": "#8c5a1e", "weak_floor": "#1b7f6b", "fill": "#b59410"}
_CANNOT_YIELD = -1.0  # the class of rock that is elastic by design, and is drawn grey
_NOTICEABLE_SLIP = 2e-4  # as a strain of the zone


@dataclass(frozen=True)
class _Cut:
    """A plane through the pillar's centre: across it, or else `in_plan`."""

    fields: Fields
    in_plan: bool

    @property
    def axes(self) -> list[int]:
        return [0, 1] if self.in_plan else [0, 2]

    def of(self, values: Floats) -> Floats:
        """Values by zone as an array [across, up or along]."""
        square = 2 if self.in_plan else 1
        return np.asarray(self.fields.on_grid(values).take(self.fields.middle(square), square))

    def boxes(self, *regions: str) -> list[tuple[float, float, float, float]]:
        """Left, right, low and high of each stretch of some regions, from left to right."""
        there = self.of(self.fields.mesh.within(*regions).astype(float)) == 1
        across, up = (self.fields.lines[axis] for axis in self.axes)
        ends = np.flatnonzero(np.diff(np.pad(there.any(1), 1))).reshape(-1, 2)
        levels = np.flatnonzero(there.any(0))
        return [(across[a], across[b], up[levels[0]], up[levels[-1] + 1]) for a, b in ends]


def _yield_classes(fields: Fields) -> Floats:
    """For each zone, the place of its class in _PLASTIC."""
    slipped = fields.slip / fields.mesh.sizes.mean(0) + fields.fabric_strain > _NOTICEABLE_SLIP
    place = {name: float(k) for k, name in enumerate(_PLASTIC)}
    first_that_holds = {
        place["sheared"]: fields.sheared > 0.5,
        place["slipped"]: slipped,
        _CANNOT_YIELD: np.isnan(fields.strength_ratio),
        place["partly sheared"]: fields.sheared > 0,
        place["tension"]: fields.yielded > 0,
    }
    return np.select(list(first_that_holds.values()), list(first_that_holds), place["elastic"])


def _legend_of_yield(fields: Fields) -> dict[str, str]:
    may_slip = fields.model.materials.joint or fields.model.materials.pillar.fabric
    return {name: colour for name, colour in _PLASTIC.items() if may_slip or name != "slipped"}


def plastic_zone(fields: Fields, in_plan: bool = False) -> Figure:
    return _classed(_Cut(fields, in_plan), _yield_classes(fields), _legend_of_yield(fields))


def strength_ratio(fields: Fields, in_plan: bool = False) -> Figure:
    ratio = fields.strength_ratio
    classes = np.where(
        np.isnan(ratio), _CANNOT_YIELD, np.digitize(ratio, [1.1, OVERSTRESSED, 2, 3])
    )
    return _classed(_Cut(fields, in_plan), classes, _RATIO)


def movement(fields: Fields) -> Figure:
    """How far each zone has moved across the width. Slip and squeezing show as steps in it."""
    cut = _Cut(fields, in_plan=False)
    corners = [fields.mesh.corner(*corner) for corner in np.ndindex(2, 2, 2)]
    moved = 1000 * cut.of(fields.displacement[0, corners].mean(0))
    if fields.model.mirrored[0]:
        moved[: len(moved) // 2] *= -1
    bar = {"title": {"text": "mm", "side": "top"}, "thickness": 12}
    style = {
        "colorscale": "RdBu",
        "zmid": 0,
        "colorbar": bar,
        "hovertemplate": "%{z:.2f} mm<extra></extra>",
    }
    return _section(cut, moved, style, keys=[])


def _classed(cut: _Cut, classes: Floats, legend: dict[str, str]) -> Figure:
    """Zones coloured by their class in `legend`."""
    colours = [_ROCK, *legend.values()]
    scale = [[(i + end) / len(colours), c] for i, c in enumerate(colours) for end in (0, 1)]
    style = {
        "zmin": -1.5,
        "zmax": len(legend) - 0.5,
        "colorscale": scale,
        "showscale": False,
        "hoverinfo": "none",
    }
    keys = [
        {
            "x": [None],
            "y": [None],
            "mode": "markers",
            "name": name,
            "marker": {"symbol": "square", "size": 12, "color": colour, "line": {"width": 1}},
        }
        for name, colour in legend.items()
    ]
    return _section(cut, cut.of(classes), style, keys)


def _section(
    cut: _Cut, values: Floats, style: dict[str, Any], keys: list[dict[str, Any]]
) -> Figure:
    fields = cut.fields
    x, y = (fields.lines[axis] for axis in cut.axes)
    walls = np.array(cut.boxes(*OF_PILLAR))
    left, low = walls[:, [0, 2]].min(0)
    right, high = walls[:, [1, 3]].max(0)
    margin = 0.3 * min(right - left, high - low)
    if fields.mesh.within("neighbours").any():
        margin = np.inf if cut.in_plan else np.ptp(x) / 4
    floor = min([low, *(box[2] for box in cut.boxes("weak_floor"))])
    across = [max(x[0], left - 2 * margin), min(x[-1], right + 2 * margin)]
    up = [max(y[0], max(floor, low - 3 * margin) - margin), min(y[-1], high + margin)]
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    return figure(
        [{"type": "heatmap", "x": x, "y": y, "z": values.T, **style}, *keys, *_outlines(cut)],
        {"title": "Across, m", "range": across, **plain},
        {
            "title": "Along, m" if cut.in_plan else "Height, m",
            "range": up,
            "scaleanchor": "x",
            **plain,
        },
        height=380,
    )


def _outlines(cut: _Cut) -> list[dict[str, Any]]:
    """Of the pillar and each region beside plain rock; and the trace of the joint."""

    def line(
        name: str, points: list[Any], colour: str, width: float, dash: str = "solid"
    ) -> dict[str, Any]:
        x, y = zip(*points, strict=True)
        style = {"color": colour, "width": width, "dash": dash}
        return {
            "x": x,
            "y": y,
            "name": name,
            "mode": "lines",
            "line": style,
            "showlegend": bool(name),
            "hoverinfo": "skip",
        }

    def points_round(*regions: str) -> list[Any]:
        points: list[Any] = []
        for left, right, low, high in cut.boxes(*regions):
            corners = [(left, low), (right, low), (right, high), (left, high)]
            points += [*corners, corners[0], (None, None)]
        return points

    model = cut.fields.model
    is_as_drawn = cut.in_plan and model.outline is not None
    walls = list(model.outline.exterior.coords) if is_as_drawn else points_round(*OF_PILLAR)
    lines = [line("", walls, INK, width=1)]
    for region, colour in _OUTLINED.items():
        if (points := points_round(region)) and not cut.in_plan:
            lines.append(line(region.replace("_", " "), points, colour, width=2))
    if model.materials.joint is not None:
        a, b = np.array(model.materials.joint.normal)[cut.axes]
        reach = max(np.ptp(axis) for axis in cut.fields.lines) / max(np.hypot(a, b), 1e-9)
        name = "joint" if model.materials.has_own_joint else "fabric"
        ends = [(b * reach, -a * reach), (-b * reach, a * reach)]
        lines.append(line(name, ends, INK, width=2, dash="dash"))
    return lines


def plastic_zone_in_3d(fields: Fields) -> Figure:
    """The whole pillar with a quarter cut away. A rib is drawn as long as it is wide."""
    classes = fields.on_grid(np.where(fields.in_pillar, _yield_classes(fields), np.nan))
    lines = fields.lines
    if fields.mesh.plane:
        walls = _Cut(fields, in_plan=False).boxes(*OF_PILLAR)[0]
        lines[1] = np.array([walls[0], 0, walls[1]])
    classes[fields.middle(0) :, fields.middle(1) :] = np.nan
    traces = []
    for kind, (name, colour) in enumerate(_legend_of_yield(fields).items()):
        corners = _outer_faces(classes == kind, ~np.isnan(classes))
        first = np.arange(0, corners.shape[1], 4)
        points = {axis: line[at] for axis, line, at in zip("xyz", lines, corners, strict=True)}
        traces.append(
            {
                "type": "mesh3d",
                **points,
                "i": np.tile(first, 2),
                "j": np.append(first + 1, first + 2),
                "k": np.append(first + 2, first + 3),
                "color": colour,
                "name": name,
                "showlegend": True,
                "flatshading": True,
                "hoverinfo": "name",
                "lighting": {"ambient": 0.65, "diffuse": 0.5},
            }
        )
    titles = {"xaxis": "Across, m", "yaxis": "Along, m", "zaxis": "Height, m"}
    scene = {"aspectmode": "data", "camera": {"eye": {"x": 1.7, "y": 1.4, "z": 1.0}}}
    layout = {
        "scene": scene | {axis: {"title": {"text": text}} for axis, text in titles.items()},
        "height": 380,
        "margin": dict.fromkeys("lrtb", 0),
        "legend": {"orientation": "h"},
    }
    return {"data": traces, "layout": layout}


def _outer_faces(chosen: Flags, solid: Flags) -> Indices:
    """The grid lines (3, corners) of the faces of the chosen zones that no solid zone hides, by fours."""
    unit = np.eye(3, dtype=np.intp)
    faces = []
    for axis, side in np.ndindex(3, 2):
        hidden = np.roll(np.pad(solid, 1), 1 - 2 * side, axis)[1:-1, 1:-1, 1:-1]
        along = unit[axis - 1]
        across = unit[axis - 2]
        corners = side * unit[axis] + [np.zeros_like(along), along, along + across, across]
        faces.append(np.argwhere(chosen & ~hidden)[:, None] + corners)
    return np.concatenate(faces).reshape(-1, 3).T
