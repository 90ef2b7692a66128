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
from pillarwise.files.surface.assets import read_assets
from pillarwise.files.surface.coordinates import apart
from pillarwise.files.surface.terrain import read_ground_levels
from pillarwise.files.tables.meanings import meanings_of
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.panel.frame import Frame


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
    """Assets that are all further from the workings than those are wide or deep are refused."""
    depths = mine.pillars.numbers["depth"][mine.placed]
    if not mine.placements:
        raise InputError("assets need a plan, or a table of two or more pillars with x and y")
    if np.isnan(depths).all():
        raise InputError("assets need the pillars' depths, or a terrain")
    assets = read_assets(source, frame, replace(mine.site.reading, sheet=None))
    if len(assets.faults) == len(assets.ids):
        raise InputError(f"none of the assets can be placed: {next(iter(assets.faults.values()))}")
    workings = mine.frame.plan_to_level([each.plan.boundary for each in mine.placements])
    bounds = shapely.total_bounds(workings)
    reach = max(np.hypot(*(bounds[2:] - bounds[:2])), 2 * np.nanmax(depths))
    if not shapely.STRtree(assets.shapes).query(workings, "dwithin", reach).size:
        raise apart("the assets", tuple(shapely.total_bounds(assets.shapes)), tuple(bounds))
    account = replace(
        mine.account,
        source={**mine.account.source, **{f"assets_{k}": v for k, v in assets.source.items()}},
        understood=(*mine.account.understood, assets.understood),
        warnings=(*mine.account.warnings, *assets.warnings),
    )
    return replace(mine, assets=assets, account=account)
