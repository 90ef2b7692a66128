"""What a register says of structure and support: in each row's reason, and among its assumptions."""

import numpy as np

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import Site
from pillarwise.assessment.sliding import DIP_SD, FRICTION_SD
from pillarwise.assessment.structure import Structure
from pillarwise.rock.arrays import Flags, bit_patterns
from pillarwise.rock.features import CAUTIOUS, DEFECTS, DESCRIBES, FILL_PLACED_AT
from pillarwise.rock.quantities import COLUMNS
from pillarwise.wording import counted, decisive, listed, those_that_apply


def corrections(ratings: Ratings, rows: Flags) -> list[str]:
    """For some rows, the ratios that simulation multiplies the formula by."""
    pillars = ratings.pillars
    structure = ratings.resistance.structure
    by_own_joint = ratings.strengths.by_own_joint
    causes = {name: pillars.has(name) for name in DEFECTS} | {
        "joint": by_own_joint,
        "dip": structure.sheared,
    }
    codes = bit_patterns(causes.values())
    names = {
        code: listed([name for bit, name in enumerate(causes) if code >> bit & 1], len(causes))
        for code in np.unique(codes).tolist()
    }
    ratio = np.where(by_own_joint, structure.ratios.all, structure.ratios.unjointed)
    credit = np.where(codes, structure.credit, ratio)
    columns = (ratings.resistance.rock.ratio, codes, ratio / credit, credit)
    texts = []
    for rock, code, left, gain in zip(*(column[rows].tolist() for column in columns), strict=True):
        factors = []
        if rock < 1 or (not code and gain == 1):
            factors.append(f"{rock:.2f} for its rock mass")
        if code:
            decimals = 2 if left >= 0.095 else 3
            factors.append(f"{left:.{decimals}f} for its {names[code]}")
        if gain > 1:
            factors.append(f"{gain:.2f} for its support")
        texts.append(f" times {' and '.join(factors)}, by 3D simulation")
    return texts


def assumptions(evaluation: Evaluation) -> list[str]:
    """What is assumed of structure and support; nothing, if no pillar has any."""
    site = evaluation.mine.site
    pillars = evaluation.ratings.pillars
    structure = evaluation.ratings.resistance.structure
    if not structure.affected.any():
        return []
    return [
        *_of_simulation(pillars, structure, site),
        *_of_joints(pillars),
        *_of_blanks(pillars),
        *_of_sliding_and_support(pillars, structure, site),
    ]


def _of_simulation(pillars: Pillars, structure: Structure, site: Site) -> list[str]:
    weakened = pillars.has_defect | structure.sheared
    simulated = int((structure.affected & ~structure.by_surrogate).sum())
    return those_that_apply(
        (
            weakened.any(),
            decisive(
                "Joints, fabric, bands, a weak floor and the shear of a dipping seam lower strength as "
                "they do in a 3D simulation, where nothing stops the roof from riding sideways. That "
                f"ratio is assumed to have an error of sd {site.structure_sd:g} in its logarithm, besides "
                "the model error."
            ),
        ),
        (
            True,
            f"Of {counted(structure.affected.sum(), 'pillar')} with structure or support, "
            f"{simulated:,} were simulated, and the others rated by surrogates of the simulator, "
            "whose error is added. Their yield is that of a sound pillar at the same FoS.",
        ),
        (
            structure.sheared.any(),
            "A pillar in a dipping seam has its width down the dip, and bears its tributary shear.",
        ),
    )


def _of_joints(pillars: Pillars) -> list[str]:
    jointed = pillars.has("joint")
    return those_that_apply(
        (
            jointed.any(),
            decisive(
                "Joints count by the lower of one simulated plane through the centre, and NIOSH's ldf on "
                "Esterhuizen's formula. NIOSH's tables are unchecked against their source. Dips are from "
                "the horizontal."
            ),
        ),
        (
            (jointed & (pillars.numbers["joints_per_pillar"] < 1)).any(),
            "With under one joint for each pillar, the rating is for their mean. A pillar that has "
            "one is weaker: map which do, and give each its own joints_per_pillar.",
        ),
    )


def _of_blanks(pillars: Pillars) -> list[str]:
    cautious = [
        f"{name} {value:g} {COLUMNS[name].unit}"
        for name, value in CAUTIOUS.items()
        if (pillars.has(DESCRIBES[name]) & ~pillars.given(name)).any()
    ]
    worst = [
        name
        for name in ("joint_dip", "joint_direction", "fabric_direction", "band_level")
        if (pillars.has(name.partition("_")[0]) & ~pillars.given(name)).any()
    ]
    return those_that_apply(
        (
            cautious,
            decisive(f"Cautious strengths stand in for blanks: {listed(cautious, len(cautious))}."),
        ),
        (worst, decisive(f"The worst is taken for a blank {listed(worst, len(worst))}.")),
    )


def _of_sliding_and_support(pillars: Pillars, structure: Structure, site: Site) -> list[str]:
    has = pillars.has
    return those_that_apply(
        (
            (has("joint") | has("fabric") | (has("band") & structure.sheared)).any(),
            "p_failure is at least the chance of sliding on a plane, with a doubt of sd "
            f"{FRICTION_SD:g} degrees in its friction and {DIP_SD:g} in its dip. Flooding and other "
            "losses of strength leave a plane's own strength as it is.",
        ),
        (
            (structure.credit > 1).any(),
            decisive(
                f"Fill and confinement are credited with {site.support_credit:.0%} of their simulated "
                f"gain, as a lower bound. Fill is taken to be placed at {FILL_PLACED_AT:.0%} of the "
                "pillar's strength, all round it."
            ),
        ),
    )
