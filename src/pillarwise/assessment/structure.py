"""What joints, fabric, bands, a weak floor and dip take from a pillar, and what support gives back.

The ratio is the simulated strength of the pillar with them, over that of the same pillar flat and sound
(safety rule 2). The rock mass has a ratio of its own, so nothing counts twice.

A pillar's structure is "settled" once its blanks are filled: a strength by a cautious one, and a dip,
direction or level by the worst. `ratios.py` then finds the ratios of what is settled.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.assessment.anchors import allows_for_dip, anchor_strengths
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.ratios import Ratios, StructureEffect, effect_of, estimated_ratios
from pillarwise.assessment.rock_mass import RockMass, rock_of
from pillarwise.assessment.simulator import Simulator, first_trouble
from pillarwise.assessment.site import Site
from pillarwise.rock import load
from pillarwise.rock.arrays import (
    ByPillar,
    Columns,
    Flags,
    Floats,
    Indices,
    Numbers,
    Words,
    among,
    filled,
    taken,
)
from pillarwise.rock.features import DEFECTS, features_of, has, is_stated
from pillarwise.rock.formulas import lowest
from pillarwise.rock.layout import Layout
from pillarwise.simulation.structure_surrogate import ERROR_SD
from pillarwise.simulation.worst import with_worst

_TELLING = 0.8  # the ratio under which a defect may explain why a pillar has failed
_FULL_SHEAR = 0.35  # the share of shear from which dip carries the whole model error


@dataclass(frozen=True)
class Structure(ByPillar):
    """What structure and support do to each pillar.

    The `ratios` are NaN where a solve had `trouble`. `credit` is the factor in them that support
    gives, and `error_sd` the model error in their logarithm.

    `settled` has the columns that `proportions_of` takes, with NaN for a pillar that is not
    `affected`. It is empty if none is.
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
        """For pillars that are flat, sound and unsupported."""
        return Structure(
            ratios=Ratios.none(count),
            credit=np.ones(count),
            error_sd=np.zeros(count),
            affected=np.zeros(count, dtype=bool),
            by_surrogate=np.zeros(count, dtype=bool),
            trouble=np.full(count, "", dtype=object),
            settled={},
        )

    @property
    def weakened(self) -> Flags:
        """The pillars from which structure takes so much that it may explain a failure."""
        return np.asarray(np.fmin(self.ratios.all / self.credit, self.ratios.ldf) < _TELLING)

    @property
    def sheared(self) -> Flags:
        """The pillars that bear shear from the dip of their seam."""
        if not self.settled:
            return np.zeros_like(self.affected)
        return np.abs(self.settled["shear_share"]) > 0


def structure_of(pillars: Pillars, rock: RockMass, site: Site, simulator: Simulator) -> Structure:
    """Settle the structure of each pillar that has any, and find its ratios."""
    affected = _affected(pillars, rock)
    if not affected.any():
        return Structure.none(len(pillars))
    given = taken(pillars.numbers, affected)
    unsettled = _unsettled(
        given,
        sizes=pillars.layout.take(affected),
        rock=rock.take(affected),
        banded=pillars.banded[affected],
        site=site,
    )
    settled, effect = _worst_case(unsettled, given, simulator, site)
    return Structure(
        ratios=Ratios(
            all=among(affected, effect.ratios.all, 1.0),
            unjointed=among(affected, effect.ratios.unjointed, 1.0),
            ldf=among(affected, effect.ratios.ldf),
        ),
        credit=among(affected, effect.credit, 1.0),
        error_sd=among(affected, _error_sd(settled, effect.by_surrogate, site), 0.0),
        affected=affected,
        by_surrogate=among(affected, effect.by_surrogate, False),
        trouble=among(affected, effect.trouble, ""),
        settled={name: among(affected, column) for name, column in settled.items()},
    )


def formula_strength(sizes: Columns, given: Mapping[str, Floats], site: Site) -> Floats:
    """The lowest formula's strength [MPa] at this width and height, before any factor for joints."""
    mapped = is_stated(given, "joint") | ~np.isnan(given["ldf"])
    ldf = np.where(mapped, 1.0, np.nan)  # 1 takes nothing, but brings in Esterhuizen's formula
    return lowest(anchor_strengths(site.formula, given, sizes["width"], sizes["height"], ldf))


def _affected(pillars: Pillars, rock: RockMass) -> Flags:
    """The pillars with a defect, mapped joints, support or shear, and enough input to be rated."""
    given = pillars.numbers
    sizes = pillars.layout
    supported = has(given, "fill") | (given["confinement"] > 0)
    may_dip = ((given["dip"] > 0) | (given["dip_sd"] > 0)) & ~allows_for_dip(given)
    sheared = may_dip & ((sizes.stress_ratio != 1) | (given["stress_ratio_sd"] > 0))
    has_structure = pillars.has_defect | is_stated(given, "joint") | supported | sheared
    can_be_rated = np.isfinite(sizes.width + sizes.height + given["ucs"] + rock.ratio)
    return np.asarray(has_structure & can_be_rated)


def _unsettled(given: Columns, sizes: Layout, rock: RockMass, banded: Flags, site: Site) -> Columns:
    """The columns that `proportions_of` takes, still blank where a dip, direction or level is open.

    `sound` is the strength [MPa] without structure. `relief` is the load that the pillar is rated
    under, over the load of this case.
    """
    columns = features_of(given) | rock_of(given, site)
    columns |= {
        "width": sizes.width,
        "length": sizes.length,
        "height": sizes.height,
        "room_width": rock.rooms,
        "gsi": filled(columns["gsi"], site.reference_gsi),
        "dip": given["dip"],
        "relief": np.ones(len(banded)),
        "shear_share": _shear_share(sizes.stress_ratio, given),
    }
    columns["sound"] = formula_strength(columns, given, site) * rock.ratio
    # Nothing says what support does for a band of unknown make.
    for support in ("fill_height", "confinement"):
        columns[support] = np.where(banded, np.nan, columns[support])
    return columns


def _worst_case(
    unsettled: Columns, given: Columns, simulator: Simulator, site: Site
) -> tuple[Columns, StructureEffect]:
    """The pillars with every blank at its worst, and what their structure then does.

    A dipping seam with no `stress_ratio` is rated at the highest of its range. The lowest is tried
    too, but only where the surrogates say that it is worse, since it may need a solve.
    """
    settled = with_worst(unsettled)
    effect = effect_of(settled, given, simulator, site)
    rows = np.flatnonzero((given["dip"] > 0) & np.isnan(given["stress_ratio"]))
    if not len(rows):
        return settled, effect

    inputs = taken(given, rows)
    at_lowest = with_worst(_at_lowest_stress_ratio(taken(unsettled, rows), inputs))
    if effect.by_surrogate[rows].all():
        usual = effect.ratios.take(rows)
    else:
        usual = estimated_ratios(taken(settled, rows), inputs, site)
    estimate = estimated_ratios(at_lowest, inputs, site)
    worse = (estimate.all < usual.all) | (estimate.unjointed < usual.unjointed)
    if not worse.any():
        return settled, effect

    rows = rows[worse]
    at_lowest = taken(at_lowest, worse)
    other = effect_of(at_lowest, taken(inputs, worse), simulator, site)
    governs = other.ratios.all < effect.ratios.all[rows]
    settled = {
        name: _replaced(column, rows[governs], at_lowest[name][governs])
        for name, column in settled.items()
    }
    return settled, _lower_of(effect, other, rows, governs)


def _lower_of(
    effect: StructureEffect, other: StructureEffect, rows: Indices, governs: Flags
) -> StructureEffect:
    """The `effect`, lowered to the `other` that some `rows` have, and with its credit if it `governs`."""
    own = effect.take(rows)
    lower_all = np.minimum(own.ratios.all, other.ratios.all)
    lower_unjointed = np.minimum(own.ratios.unjointed, other.ratios.unjointed)
    is_lowered = (lower_all < own.ratios.all) | (lower_unjointed < own.ratios.unjointed)
    by_surrogate = own.by_surrogate | (is_lowered & other.by_surrogate)
    return StructureEffect(
        ratios=Ratios(
            all=_replaced(effect.ratios.all, rows, lower_all),
            unjointed=_replaced(effect.ratios.unjointed, rows, lower_unjointed),
            ldf=effect.ratios.ldf,
        ),
        credit=_replaced(effect.credit, rows[governs], other.credit[governs]),
        by_surrogate=_replaced(effect.by_surrogate, rows, by_surrogate),
        trouble=_replaced(effect.trouble, rows, first_trouble(other.trouble, own.trouble)),
    )


def _replaced(column: NDArray[Any], rows: Indices, values: NDArray[Any]) -> NDArray[Any]:
    """A copy of the column, with these values in some rows."""
    column = column.copy()
    column[rows] = values
    return column


def _at_lowest_stress_ratio(pillars: Columns, given: Columns) -> Columns:
    """The same pillars at the lowest stress ratio.

    The load is then lighter, unless it is given. But its shear is the other way, and may be more.
    """
    dip = given["dip"]
    return pillars | {
        "shear_share": _shear_share(load.LOWEST_STRESS_RATIO, given),
        "relief": np.where(np.isnan(given["stress"]), 1 / load.at_lowest_stress_ratio(dip), 1.0),
    }


def _shear_share(stress_ratio: Numbers, given: Columns) -> Floats:
    """Shear over normal stress on the seam; 0 where the formula allows for the dip already."""
    shear = load.shear_share(stress_ratio, given["dip"]).round(9)
    return np.where(allows_for_dip(given), 0.0, shear)


def _error_sd(settled: Columns, by_surrogate: Flags, site: Site) -> Floats:
    """The sd of the error in ln(ratio).

    A fabric, band or floor brings the whole of it. Joints and shear bring a share, which grows with
    them, so that a trace of either does not add it all.
    """
    shares = [has(settled, name).astype(float) for name in DEFECTS if name != "joint"]
    shares.append(filled(settled["joints_per_pillar"], 0.0))
    shares.append(np.abs(settled["shear_share"]) / _FULL_SHEAR)
    whole = np.hypot(site.structure_sd, np.where(by_surrogate, ERROR_SD, 0.0))
    return np.asarray(whole * np.minimum(np.max(shares, axis=0), 1))
