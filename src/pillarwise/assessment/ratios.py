"""The ratios of pillars whose structure has no blanks left: by simulation, and by NIOSH's tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.simulator import Simulator, StructureAnswers, first_trouble
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, filled, taken
from pillarwise.rock.features import has, is_stated
from pillarwise.rock.niosh import large_discontinuity_factor
from pillarwise.simulation.proportions import proportions_of, without


@dataclass(frozen=True)
class Ratios(ByPillar):
    """Factors on a pillar's sound strength.

    `all` is for all its structure and support, and `unjointed` for all but its joints. NIOSH's
    `ldf` stands for those joints in its own formula; it is NaN if none are mapped.
    """

    all: Floats
    unjointed: Floats
    ldf: Floats

    @staticmethod
    def none(count: int) -> "Ratios":
        return Ratios(np.ones(count), np.ones(count), np.full(count, np.nan))


@dataclass(frozen=True)
class StructureEffect(ByPillar):
    """The `ratios`, and the factor in them that is the `credit` for support.

    They are NaN where a solve had `trouble`, which then says why.
    """

    ratios: Ratios
    credit: Floats
    by_surrogate: Flags
    trouble: Words


def effect_of(
    settled: Columns, given: Mapping[str, Floats], simulator: Simulator, site: Site
) -> StructureEffect:
    """What their structure does to pillars. `given` are their inputs, before blanks were `settled`.

    Where only some pillars have a joint, they are rated by their mean, as NIOSH rates them.
    """
    proportions = proportions_of(settled)
    answers = simulator.ratios(proportions)
    with_joint = _ratio(answers, settled["relief"], site)

    unjointed = with_joint.copy()
    trouble = answers.trouble.copy()
    jointed = has(settled, "joint")
    if jointed.any():
        all_but_joints = without(taken(settled, jointed), "joint", "joints")
        others = simulator.ratios(proportions_of(all_but_joints))
        unjointed[jointed] = _ratio(others, settled["relief"][jointed], site)
        trouble[jointed] = first_trouble(others.trouble, trouble[jointed])

    share_jointed = filled(np.minimum(settled["joints_per_pillar"], 1), 1.0)
    taken_by_joint = np.maximum(unjointed - with_joint, 0)
    ratios = Ratios(
        all=unjointed - share_jointed * taken_by_joint,
        unjointed=unjointed,
        ldf=_niosh_factor(proportions, settled, given),
    )
    return StructureEffect(
        ratios, credit=_credit(answers, site), by_surrogate=answers.by_surrogate, trouble=trouble
    )


def estimated_ratios(settled: Columns, given: Mapping[str, Floats], site: Site) -> Ratios:
    """The surrogates' nearest ratios, even outside their domain. They show trends, and rate nothing."""
    return effect_of(settled, given, Simulator(estimates=True), site).ratios


def _credit(answers: StructureAnswers, site: Site) -> Floats:
    """The factor on strength for support, which is credited with a share of its simulated gain."""
    return 1 + site.support_credit * answers.gain / answers.flawed


def _ratio(answers: StructureAnswers, relief: Floats, site: Site) -> Floats:
    """The factor on sound strength. A lighter load's `relief` cannot take it over 1; support can."""
    return np.minimum(answers.flawed * relief, 1) * _credit(answers, site)


def _niosh_factor(proportions: Columns, settled: Columns, given: Mapping[str, Floats]) -> Floats:
    """NIOSH's ldf at the worst dip to the seam that the input allows; NaN with no joints mapped."""
    mapped = is_stated(given, "joint")
    if not mapped.any():
        return np.full(len(mapped), np.nan)
    dip = given["joint_dip"]
    # With no direction, the joint may dip with the seam or against it.
    has_direction = ~np.isnan(given["joint_direction"])
    flattest = np.where(has_direction, proportions["joint_dip"], np.abs(dip - given["dip"]))
    steepest = np.where(has_direction, proportions["joint_dip"], dip + given["dip"])
    # With no dip, it may have any.
    flattest = np.where(np.isnan(dip), 0, filled(flattest, 0.0))
    steepest = np.where(np.isnan(dip), 90, filled(steepest, 0.0))
    ldf = large_discontinuity_factor(
        dips=(flattest, steepest),
        width_to_height=settled["width"] / settled["height"],
        joints_per_pillar=filled(settled["joints_per_pillar"], 0.0),
    )
    return np.where(mapped, ldf, np.nan)
