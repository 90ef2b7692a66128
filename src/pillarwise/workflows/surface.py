"""Reading what lies above a mine, and joining it to the pillars."""

from dataclasses import replace

import numpy as np
import shapely

from pillarwise.assessment.intake import Drawn, mine_of
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import Site
from pillarwise.assessment.terrain import Footings, take_depths
from pillarwise.errors import InputError
from pillarwise.files.plans.elevations import LEVEL
from pillarwise.files.surface.assets import read_assets
from pillarwise.files.surface.coordinates import apart
from pillarwise.files.surface.terrain import read_ground_levels
from pillarwise.files.tables.meanings import meanings_of
from pillarwise.files.tables.reread import REREAD
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.panel.frame import Frame

_NEAR = 200.0  # m from the workings: assets so near are never refused
_STRAY = 20_000.0  # m: one so far off is taken to be misplaced


def mine_under(
    terrain: TableLike | None,
    assets: TableLike | None,
    cells: Sheet,
    inventory: Inventory,
    drawn: Drawn | None,
    site: Site,
) -> Mine:
    """The mine that was read, with its depths from any terrain and with any assets above it."""
    frame = _frame_of(cells, drawn, site)
    if drawn is None and REREAD in cells.form and (inventory.numbers["dip"] > LEVEL).any():
        raise InputError(
            "in the register of a dipping mine, x and y may be in the plane of the seam, and so not under "
            "the same ground. Give the terrain and the assets with the mine's own plan or table"
        )
    if terrain is not None:
        _add_terrain(inventory, drawn, terrain, frame, site)
    mine = mine_of(inventory, site, drawn)
    return mine if assets is None else _with_assets(mine, assets, frame)


def _frame_of(cells: Sheet, drawn: Drawn | None, site: Site) -> Frame:
    """That of the plan. A table is in the unit of its `x`, and in the site's coordinate system."""
    if drawn is not None:
        return drawn.frame
    units = [m.factor for m in meanings_of(cells, site.reading).values() if m.quantity.name == "x"]
    return Frame(next(iter(units), None) or 1.0, site.plan.crs)


def _add_terrain(
    inventory: Inventory, drawn: Drawn | None, terrain: TableLike, frame: Frame, site: Site
) -> None:
    footings = Footings.of(inventory, drawn, site)
    placed = np.isfinite(footings.places).all(axis=2)
    found = read_ground_levels(
        terrain, footings.places[placed], frame, replace(site.reading, sheet=None)
    )
    ground = np.full(placed.shape, np.nan)
    ground[placed] = found.levels
    inventory.source |= {f"terrain_{name}": value for name, value in found.source.items()}
    inventory.understood.append(f"terrain: {found.understood}")
    inventory.warnings += found.warnings
    take_depths(inventory, footings, ground)


def _with_assets(mine: Mine, source: TableLike, frame: Frame) -> Mine:
    """The mine with its assets. They are refused if all are further off than it is wide or deep."""
    given = mine.pillars.numbers
    crowns = mine.lone_crowns
    depths = given["depth"][mine.placed | crowns]
    if not len(depths):
        raise InputError(
            "assets need a plan; or x and y for a crown or for two or more pillars, with whole_mine left on"
        )
    if np.isnan(depths).all():
        raise InputError("assets need the pillars' depths, or a terrain")
    assets = read_assets(source, frame, replace(mine.site.reading, sheet=None))
    if len(assets.faults) == len(assets.ids):
        raise InputError(f"none of the assets can be placed: {next(iter(assets.faults.values()))}")
    shapes = [each.plan.boundary for each in mine.placements]
    shapes += list(shapely.points(given["x"][crowns], given["y"][crowns]))
    workings = shapely.union_all(mine.frame.plan_to_level(shapes))
    distances = shapely.distance(assets.shapes, workings.envelope)
    if np.nanmin(distances) > max(workings.envelope.length / 2, 2 * np.nanmax(depths), _NEAR):
        raise apart("the assets", tuple(shapely.total_bounds(assets.shapes)), workings.bounds)
    strays = {
        i: f"it lies {distances[i] / 1000:,.0f} km from the workings. Check its coordinates"
        for i in np.flatnonzero(distances > _STRAY).tolist()
    }
    shapes_left = np.where(distances > _STRAY, np.array(None), assets.shapes)
    assets = replace(assets, shapes=shapes_left, faults={**assets.faults, **strays})
    account = replace(
        mine.account,
        source={**mine.account.source, **{f"assets_{k}": v for k, v in assets.source.items()}},
        understood=(*mine.account.understood, assets.understood),
        warnings=(*mine.account.warnings, *assets.warnings),
    )
    return replace(mine, assets=assets, account=account)
