"""Each pillar's depth and cover, from the level of the ground above it."""

from dataclasses import dataclass

import numpy as np
import shapely

from pillarwise.assessment.intake import Drawn
from pillarwise.assessment.inventory import Inventory, name_rows
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.rock.arrays import Flags, Floats, filled
from pillarwise.rock.layout import sizes_of
from pillarwise.rock.quantities import COLUMNS, STOPE_KINDS
from pillarwise.wording import counted, listed, setting, those_that_apply

_ROUND = 8  # places in the rooms round a pillar
_ALIKE = 0.1  # of a depth


@dataclass(frozen=True)
class Footings:
    """Where the level of the ground matters to each pillar.

    The `places` (pillars, 1 + _ROUND, 2) are in level coordinates: each pillar's centre, and then
    its rooms. They are NaN for a pillar with no position.

    `heights` are those of the void over each elevation, which is that of a stope pillar's
    underside.
    """

    places: Floats
    elevations: Floats
    heights: Floats

    @staticmethod
    def of(inventory: Inventory, drawn: Drawn | None, site: Site) -> "Footings":
        given = {
            name: filled(column, float(site.defaults.get(name, np.nan)))
            for name, column in inventory.numbers.items()
        }
        width, _, heights = sizes_of(given)
        radius = np.nan_to_num(width / 2 + filled(given["room_width"], width) / 2)
        turns = np.append(0, np.exp(2j * np.pi * np.arange(_ROUND) / _ROUND))
        spots = (given["x"] + 1j * given["y"])[:, None] + radius[:, None] * turns
        places = np.stack([spots.real, spots.imag], axis=-1)
        elevations = inventory.numbers["elevation"].copy()
        if drawn is not None:
            count = len(drawn.plan)
            places[:count] = _on_plan(drawn)
            places[count:] = np.nan
            elevations[:count] = filled(elevations[:count], drawn.levels)
        elevations = filled(elevations, given["elevation"])
        if np.isnan(places[:, 0]).any(axis=1).all():
            raise InputError("a terrain needs a plan, or a table with x and y")
        if np.isnan(elevations).all():
            raise InputError(
                "a terrain needs the pillars' elevations. Draw the plan at its levels, add a column "
                f"elevation, or give one for all {setting('defaults')}"
            )
        kinds = np.where(
            inventory.given("kind"), inventory.words["kind"], site.defaults.get("kind", "")
        )
        return Footings(places, elevations, np.where(np.isin(kinds, STOPE_KINDS), 0, heights))


def _on_plan(drawn: Drawn) -> Floats:
    """The places of drawn pillars: each centre, and points round it in the middle of its rooms."""
    plan = drawn.plan
    rooms = shapely.buffer(plan.outlines, filled(plan.gaps, plan.widths) / 2, quad_segs=1)
    shares = np.arange(_ROUND) / _ROUND
    around = shapely.line_interpolate_point(
        shapely.boundary(rooms)[:, None], shares, normalized=True
    )
    points = np.column_stack([shapely.points(plan.centres), around])
    coordinates = shapely.get_coordinates(drawn.frame.plan_to_level(points))
    return np.asarray(coordinates).reshape(len(plan), -1, 2)


def take_depths(inventory: Inventory, footings: Footings, ground: Floats) -> None:
    """Give the inventory its depths and cover, from the level [m] of the `ground` at each place.

    Where a row has a depth of its own too, the greater gives the load and the lesser the cover.
    """
    name_rows(inventory)
    given = inventory.numbers
    over = ground - footings.elevations[:, None]
    # A long pillar may pass under a valley, so the ground round it counts too.
    depth = np.maximum(over[:, 0], filled(over[:, 1:].mean(axis=1), -np.inf)).round(3)
    cover = np.fmin.reduce(over, axis=1) - np.nan_to_num(footings.heights)
    shallowest = np.fmax(footings.heights, COLUMNS["depth"].low)
    impossible = (depth <= shallowest) | (depth > COLUMNS["depth"].high)
    if impossible.sum() > np.isfinite(depth).sum() / 2:
        raise InputError(
            f"by the terrain, the pillars' floors lie {np.nanmin(depth):,.0f} to {np.nanmax(depth):,.0f} m "
            "under the ground. Are the two on one datum, and in one unit?"
        )
    inventory.headings.setdefault("depth", "terrain")
    inventory.fault(
        impossible,
        "depth",
        lambda i: (
            f"by the terrain its floor is {depth[i]:,.1f} m under the ground, which cannot be"
        ),
    )
    depth[impossible] = np.nan
    known = np.isfinite(depth)
    inventory.warnings += _warnings(
        inventory,
        missed=~known & ~impossible,
        differing=np.abs(given["depth"] / depth - 1) > _ALIKE,
    )
    inventory.understood.append(
        f"depths of {np.nanmin(depth):.0f} to {np.nanmax(depth):.0f} m, from the terrain to the floor"
    )
    least = np.fmin.reduce([cover.round(3), given["depth"], given["least_cover"]])
    given["least_cover"][known] = least.clip(COLUMNS["least_cover"].low)[known]
    given["depth"][:] = np.fmax(given["depth"], depth)
    given["elevation"][:] = footings.elevations
    for name in ("least_cover", "elevation"):
        inventory.headings.setdefault(name, "terrain")


def _warnings(inventory: Inventory, missed: Flags, differing: Flags) -> list[str]:
    ids = inventory.words["id"]
    return those_that_apply(
        (
            missed.any(),
            f"The terrain gives no depth for {counted(missed.sum(), 'pillar')}, which it does not cover "
            f"or which lack a position or an elevation: {listed(ids[missed])}.",
        ),
        (
            differing.any(),
            f"For {counted(differing.sum(), 'pillar')} the depth in the table and by the terrain differ by "
            f"over {_ALIKE:.0%}: {listed(ids[differing])}. The greater gives the load, and the lesser "
            "the cover.",
        ),
    )
