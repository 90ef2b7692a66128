"""The ratios of pillars whose structure has no blanks left: by simulation, and by NIOSH's tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, filled, taken
from pillarwise.rock.features import has, is_stated
from pillarwise.rock.niosh import large_discontinuity_factor
from pillarwise.simulation.proportions import proportions_of, without


@dataclass(frozen=True)
class Ratios(ByPillar):
    """Factors on a pillar's sound strength: with `all` its structure and support, and with all but its
    joints (`unjointed`). NIOSH's `ldf` stands for those in its own formula; it is NaN if none are mapped."""

    all: Floats
    unjointed: Floats
    ldf: Floats

    @staticmethod
    def none(count: int) -> "Ratios":
        return Ratios(np.ones(count), np.ones(count), np.full(count, np.nan))


@dataclass(frozen=True)
class Found:
    """Ratios, with the `credit` for support in them. They are from the surrogates where they are `quick`."""

    ratios: Ratios
    credit: Floats
    quick: Flags
    trouble: Words


def ratios_of(
    settled: Columns, given: Mapping[str, Floats], simulator: Simulator, site: Site
) -> Found:
    """Where only some pillars have a joint, they are rated by their mean, as NIOSH rates them."""

    def rated(proportions: Columns, relief: Floats) -> tuple[Floats, Floats, Flags, Words]:
        found = simulator.ratios(proportions)
        credit = 1 + site.support_credit * found.gain / found.flawed
        return np.minimum(found.flawed * relief, 1) * credit, credit, found.quick, found.trouble

    proportions, jointed = proportions_of(settled), has(settled, "joint")
    ratio, credit, quick, trouble = rated(proportions, settled["relief"])
    unjointed = ratio.copy()
    if jointed.any():
        rest = proportions_of(without(taken(settled, jointed), "joint", "joints"))
        unjointed[jointed], _, _, other_trouble = rated(rest, settled["relief"][jointed])
        trouble[jointed] = np.where(other_trouble != "", other_trouble, trouble[jointed])
    share = filled(np.minimum(settled["joints_per_pillar"], 1), 1.0)
    ratio = unjointed - share * np.maximum(unjointed - ratio, 0)
    return Found(
        Ratios(ratio, unjointed, _niosh(proportions, settled, given)), credit, quick, trouble
    )


def _niosh(proportions: Columns, settled: Columns, given: Mapping[str, Floats]) -> Floats:
    """At the worst dip to the seam that the input allows."""
    if not (mapped := is_stated(given, "joint")).any():
        return np.full(len(mapped), np.nan)
    dip = given["joint_dip"]
    seam = given["dip"]
    known = ~np.isnan(given["joint_direction"])
    low = np.where(known, proportions["joint_dip"], np.abs(dip - seam))
    high = np.where(known, proportions["joint_dip"], dip + seam)
    dips = (
        np.where(np.isnan(dip), 0, filled(low, 0.0)),
        np.where(np.isnan(dip), 90, filled(high, 0.0)),
    )
    count = filled(settled["joints_per_pillar"], 0.0)
    ldf = large_discontinuity_factor(dips, settled["width"] / settled["height"], count)
    return np.where(mapped, ldf, np.nan)
