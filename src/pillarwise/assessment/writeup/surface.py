"""What a register says of each area of a mine, and of the ground and the assets above it."""

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.areas import Areas, areas_of
from pillarwise.assessment.assets import Assets
from pillarwise.assessment.cautions import LARGE_COLLAPSE
from pillarwise.assessment.collapse import GOVERNING, WITH_ARCHING, count_of_any
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.site import MODERATE, Site
from pillarwise.assessment.surface import Surface
from pillarwise.assessment.writeup.collapses import left_out
from pillarwise.panel.subsidence import Movement, greatest_by_area, worst_on
from pillarwise.rock.arrays import Floats, filled
from pillarwise.wording import counted, listed, percent, percent_range, those_that_apply

_ASSET_WEIGHT = 10  # times that of open ground, for an asset with no consequence of its own
_MOVEMENTS = ("subsidence", "tilt", "strain")


def areas_addendum(evaluation: Evaluation, surface: Surface | None) -> Addendum:
    areas = areas_of(evaluation.mine)
    site = evaluation.mine.site
    table = pd.DataFrame({"area": areas.names, **_chances(evaluation, areas, surface)})
    if surface is not None:
        movement = greatest_by_area(surface.void, areas.of_pillar[surface.rows])
        table = table.assign(**_columns(movement))
    worst_first = [name for name in ("probability", "p_subsidence", "subsidence") if name in table]
    table = table.sort_values(worst_first, ascending=False, kind="stable", ignore_index=True)
    names = np.append(areas.names, np.nan)[areas.of_pillar]
    return Addendum(
        columns={"collapse_area": names} if len(table) > 1 else {},
        tables={"areas": table},
        findings=_area_findings(table, site),
        basis=[] if surface is None else _basis(evaluation),
    )


def _chances(evaluation: Evaluation, areas: Areas, surface: Surface | None) -> dict[str, Floats]:
    """Each area's count of pillars, and its chances of a large collapse and of subsidence."""
    placed = np.flatnonzero(areas.of_pillar >= 0)
    members = [rows.to_numpy() for _, rows in pd.Series(placed).groupby(areas.of_pillar[placed])]
    present = ~evaluation.mine.pillars.removed
    columns = {"pillars": np.array([present[rows].sum() for rows in members])}
    collapses = evaluation.collapses if surface is None else surface.collapses
    if collapses is None:
        return columns
    if evaluation.plans:
        large = np.transpose([collapses.chance_of_large(rows) for rows in members])
        # What stands in for many unrated pillars says nothing of them.
        unrated = np.array([(present & ~evaluation.ratings.rated)[rows].sum() for rows in members])
        large[:, unrated >= np.clip(columns["pillars"] / 2, 1, LARGE_COLLAPSE)] = np.nan
        columns |= {
            "probability": large[GOVERNING],
            "probability_with_arching": large[WITH_ARCHING],
        }
    if surface is not None:
        counts = np.array([count_of_any(collapses.subsides, rows)[GOVERNING] for rows in members])
        caving = pd.Series(surface.caving).groupby(areas.of_pillar[surface.rows]).max().to_numpy()
        columns["p_subsidence"] = np.maximum(collapses.share_of(counts), caving)
    return columns


def _columns(movement: Movement) -> dict[str, Floats]:
    return {name: getattr(movement, name) for name in _MOVEMENTS}


def _area_findings(table: pd.DataFrame, site: Site) -> list[str]:
    worst = table.iloc[0]
    texts = []
    if len(table) > 1 and worst.get("probability", 0) >= site.limit_of(MODERATE):
        chance = percent_range(worst["probability_with_arching"], worst["probability"])
        texts.append(f"It is likeliest in area '{worst['area']}', at {chance}.")
    if "p_subsidence" not in table:
        return texts
    likely = table[table["p_subsidence"] >= site.limit_of(MODERATE)]
    if len(likely):
        deepest = likely.nlargest(1, "subsidence").iloc[0]
        place = f"area '{deepest['area']}'" if len(table) > 1 else "the workings"
        sinking = f"the ground above could sink by {deepest['subsidence']:.2f} m"
        texts.append(f"If all of {place} gave way, {sinking}.")
    return texts


def _basis(evaluation: Evaluation) -> list[str]:
    return [
        "Subsidence, tilt and strain are those of an elastic trough, if the whole void closes but for any "
        "fill. A real trough is narrower and deeper, and a shallow collapse can drop as a plug. Each "
        "pillar's part of the void is taken as level, at its own depth.",
        of_hazard_zones(evaluation),
    ]


def of_hazard_zones(evaluation: Evaluation) -> str:
    """How the zones are drawn and graded, for a register's assumptions."""
    return (
        "Hazard zones reach out from the workings at an assumed angle of draw of "
        f"{evaluation.mine.site.angle_of_draw:g} degrees, and are graded like risk. The surface moves if "
        f"{LARGE_COLLAPSE} adjoining pillars are down, or half of a smaller mine, or a group that is wider "
        "than its cover; or if a roof falls under thin cover. A roof that is not checked counts only "
        "where its rooms raise the risk, with the least probability of that risk. Ground over a group of "
        "unrated pillars is at high risk at least."
    )


def assets_addendum(evaluation: Evaluation, surface: Surface, assets: Assets) -> Addendum:
    mine = evaluation.mine
    usable = np.flatnonzero(pd.notna(assets.shapes))
    shapes = assets.shapes[usable]
    given = mine.pillars.numbers["consequence"]
    least, weights = _weights(given, assets.consequences[usable])
    exposure = surface.exposure(shapes, weights)
    movement = worst_on(surface.void, areas_of(mine).of_pillar[surface.rows], shapes)
    cells = shapely.STRtree(surface.void.cells)
    _, distances = cells.query_nearest(shapes, return_distance=True, all_matches=False)
    found = {
        "p_affected": exposure.chances[GOVERNING],
        "p_affected_with_arching": exposure.chances[WITH_ARCHING],
        **_columns(movement),
        "sinkhole": exposure.sinkhole,
        "distance": distances,
    }
    table = pd.DataFrame({"id": pd.Series(assets.ids, dtype=object)})
    table = table.join(pd.DataFrame(found, index=usable))
    table["fault"] = pd.Series(assets.faults, dtype=object)
    table = table.sort_values(
        ["p_affected", "subsidence"],
        ascending=False,
        na_position="first",
        kind="stable",
        ignore_index=True,
    )
    consequence = np.full(len(given), np.nan)
    consequence[surface.rows] = np.maximum(exposure.weight, least)
    return Addendum(
        columns={"consequence": filled(given, consequence)},
        tables={"assets": table},
        findings=_asset_findings(table, evaluation, any_in_reach=bool(exposure.weight.any())),
        basis=[
            "An asset is affected if it is within the angle of draw of ground that moves. Where a pillar "
            "has no consequence, it takes the sum of those of the assets above it, each fading to nothing "
            f"at that angle, and at least {least:g}."
        ],
    )


def _weights(of_pillars: Floats, of_assets: Floats) -> tuple[float, Floats]:
    """The weight of open ground, and each asset's. One that has none is as heavy as any."""
    lightest = float(filled(np.fmin.reduce(of_pillars), 1.0))
    heaviest = filled(
        np.fmax.reduce(of_assets), np.fmax(_ASSET_WEIGHT * lightest, np.fmax.reduce(of_pillars))
    )
    weights = filled(of_assets, heaviest)
    return min(lightest, float(weights.min()) / _ASSET_WEIGHT), weights


def _asset_findings(table: pd.DataFrame, evaluation: Evaluation, any_in_reach: bool) -> list[str]:
    unplaced = table["id"][table["fault"].notna()].tolist()
    exposed = table[table["p_affected"] >= evaluation.mine.site.limit_of(MODERATE)]
    unchecked = evaluation.ratings.checks.roof.skipped & evaluation.ratings.flagged("sinkhole")
    over_thin_cover = table["id"][table["sinkhole"] > 0].tolist() if unchecked.any() else []
    texts = []
    if len(exposed):
        texts.append(
            f"On the surface, {listed(exposed['id'].tolist())} could be affected; the highest chance is "
            f"{percent(exposed['p_affected'].max())}. If all the workings closed, "
            f"subsidence there would reach {exposed['subsidence'].max():.2f} m."
        )
    elif table["p_affected"].isna().all():
        texts.append("The chance that each asset is affected was not computed.")
    elif any_in_reach and not left_out(evaluation).any():
        limit = percent(evaluation.mine.site.limit_of(MODERATE))
        texts.append(
            f"No asset that was placed has a chance of {limit} of being affected by a collapse."
        )
    return texts + those_that_apply(
        (
            not any_in_reach,
            "No asset lies within the angle of draw of the workings; the nearest is "
            f"{table['distance'].min():,.0f} m from them. Check their coordinates and their unit.",
        ),
        (
            over_thin_cover,
            f"A sinkhole could open at {listed(over_thin_cover)}, since the cover is thin. Its chance is "
            "not known until the roof is checked.",
        ),
        (
            unplaced,
            f"{counted(len(unplaced), 'asset')} could not be placed, and must not be taken as safe: "
            f"{listed(unplaced)}.",
        ),
    )
