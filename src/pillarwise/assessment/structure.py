"""What joints, fabric, bands, a weak floor and dip take from a pillar, and what support gives back.

The ratio is the simulated strength of the pillar with them, over that of the same pillar flat and sound
(safety rule 2). The rock mass has a ratio of its own, so nothing counts twice.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.anchors import allows_for_dip, anchor_strengths
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.ratios import Found, Ratios, ratios_of
from pillarwise.assessment.rock_mass import RockMass, rock_of
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.rock import load
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Numbers, Words, filled, taken
from pillarwise.rock.features import DEFECTS, features_of, has, is_stated
from pillarwise.rock.formulas import lowest
from pillarwise.rock.layout import Layout
from pillarwise.simulation.structure_surrogate import ERROR_SD
from pillarwise.simulation.worst import with_worst

_TELLING = 0.8  # the ratio under which a defect may explain why a pillar has failed
_FULL_SHEAR = 0.35  # the share of shear from which dip carries the whole model error


@dataclass(frozen=True)
class Structure(ByPillar):
    """The `ratios` are NaN where a solve had `trouble`. `credit` is the part that support gives.

    `error_sd` is the model error in their logarithm. `settled` has the pillars that are `affected`, as
    `proportions_of` takes them and with no blanks. It is empty if none is.
    """

    ratios: Ratios
    credit: Floats
    error_sd: Floats
    affected: Flags
    by_surrogate: Flags
    trouble: Words
    settled: Mapping[str, Floats]

    @staticmethod
    def none(count: int) -> "Structure":
        nobody, trouble = np.zeros(count, bool), np.full(count, "", object)
        return Structure(
            Ratios.none(count), np.ones(count), np.zeros(count), nobody, nobody, trouble, {}
        )

    @property
    def weakened(self) -> Flags:
        return np.asarray(np.fmin(self.ratios.all / self.credit, self.ratios.ldf) < _TELLING)

    @property
    def sheared(self) -> Flags:
        return np.abs(self.settled["shear_share"]) > 0 if self.settled else self.affected


def structure_of(pillars: Pillars, rock: RockMass, site: Site, simulator: Simulator) -> Structure:
    given = pillars.numbers
    sizes = pillars.layout
    none = Structure.none(len(pillars))
    supported = has(given, "fill") | (given["confinement"] > 0)
    may_dip = ((given["dip"] > 0) | (given["dip_sd"] > 0)) & ~allows_for_dip(given)
    sheared = may_dip & ((sizes.stress_ratio != 1) | (given["stress_ratio_sd"] > 0))
    affected = pillars.has_defect | is_stated(given, "joint") | supported | sheared
    affected &= np.isfinite(sizes.width + sizes.height + given["ucs"] + rock.ratio)
    if not affected.any():
        return none
    their = taken(given, affected)
    unsettled = _unsettled(
        their, sizes.take(affected), rock.take(affected), pillars.banded[affected], site
    )
    settled = with_worst(unsettled)
    found = ratios_of(settled, their, simulator, site)
    if (open_ratio := (their["dip"] > 0) & np.isnan(their["stress_ratio"])).any():
        settled, found = _or_at_lowest_stress_ratio(
            unsettled, settled, found, open_ratio, their, simulator, site
        )

    def spread(values: Floats | Flags | Words, usual: Floats | Flags | Words) -> Floats:
        whole = usual.copy()
        whole[affected] = values
        return np.asarray(whole)

    return Structure(
        ratios=Ratios(*map(spread, vars(found.ratios).values(), vars(none.ratios).values())),
        credit=spread(found.credit, none.credit),
        error_sd=spread(_error_sd(settled, found.quick, site), none.error_sd),
        affected=affected,
        by_surrogate=spread(found.quick, none.by_surrogate).astype(bool),
        trouble=spread(found.trouble, none.trouble).astype(object),
        settled={name: spread(column, none.ratios.ldf) for name, column in settled.items()},
    )


def by_formula(pillars: Columns, given: Mapping[str, Floats], site: Site) -> Floats:
    """The formulas' strength, before any factor for joints."""
    mapped = np.where(is_stated(given, "joint") | ~np.isnan(given["ldf"]), 1.0, np.nan)
    return lowest(
        anchor_strengths(site.formula, given, pillars["width"], pillars["height"], mapped)
    )


def _unsettled(given: Columns, sizes: Layout, rock: RockMass, banded: Flags, site: Site) -> Columns:
    """As `proportions_of` takes them, but for blanks. `relief` is the rated load over that of this case."""
    pillars = features_of(given) | rock_of(given, site)
    pillars |= {
        "width": sizes.width,
        "length": sizes.length,
        "height": sizes.height,
        "room_width": rock.rooms,
    }
    pillars["gsi"] = filled(pillars["gsi"], site.reference_gsi)
    pillars["sound"] = by_formula(pillars, given, site) * rock.ratio
    pillars["dip"], pillars["relief"] = given["dip"], np.ones(len(banded))
    pillars["shear_share"] = _shear_share(sizes.stress_ratio, given)
    # Nothing says what support does for a band of unknown make.
    return pillars | {
        name: np.where(banded, np.nan, pillars[name]) for name in ("fill_height", "confinement")
    }


def _or_at_lowest_stress_ratio(
    unsettled: Columns,
    settled: Columns,
    found: Found,
    rows: Flags,
    given: Columns,
    simulator: Simulator,
    site: Site,
) -> tuple[Columns, Found]:
    """The worse of the two ends of the range, for some `rows`. Estimates tell where to look."""
    their, estimating = taken(given, rows), Simulator(estimates=True)
    other = with_worst(_at_lowest_stress_ratio(taken(unsettled, rows), their))
    usual = found.ratios.take(rows)
    if not found.quick[rows].all():
        usual = ratios_of(taken(settled, rows), their, estimating, site).ratios
    estimate = ratios_of(other, their, estimating, site).ratios
    worse = (estimate.all < usual.all) | (estimate.unjointed < usual.unjointed)
    if not worse.any():
        return settled, found
    other, places = taken(other, worse), np.flatnonzero(rows)[worse]
    theirs = ratios_of(other, taken(their, worse), simulator, site)
    ratios = found.ratios
    governs = theirs.ratios.all < ratios.all[places]
    ratios.all[places] = np.minimum(ratios.all[places], theirs.ratios.all)
    ratios.unjointed[places] = np.minimum(ratios.unjointed[places], theirs.ratios.unjointed)
    found.trouble[places] = np.where(theirs.trouble != "", theirs.trouble, found.trouble[places])
    found.credit[places[governs]] = theirs.credit[governs]
    settled = {name: column.copy() for name, column in settled.items()}
    for name, column in settled.items():
        column[places[governs]] = other[name][governs]
    return settled, found


def _at_lowest_stress_ratio(pillars: Columns, given: Columns) -> Columns:
    """The load is then lighter, unless it is given. But its shear is the other way, and may be more."""
    dip = given["dip"]
    return pillars | {
        "shear_share": _shear_share(load.LOWEST_STRESS_RATIO, given),
        "relief": np.where(np.isnan(given["stress"]), 1 / load.at_lowest_stress_ratio(dip), 1.0),
    }


def _shear_share(stress_ratio: Numbers, given: Columns) -> Floats:
    shear = load.shear_share(stress_ratio, given["dip"]).round(9)
    return np.where(allows_for_dip(given), 0.0, shear)


def _error_sd(settled: Columns, quick: Flags, site: Site) -> Floats:
    """It is whole for any defect, and grows to that with the shear, and with the share of joints."""
    shares = [has(settled, name) * 1.0 for name in DEFECTS if name != "joint"]
    shares += [
        filled(settled["joints_per_pillar"], 0.0),
        np.abs(settled["shear_share"]) / _FULL_SHEAR,
    ]
    whole = np.hypot(site.structure_sd, quick * ERROR_SD)
    return np.asarray(whole * np.minimum(np.max(shares, axis=0), 1))
