"""Each pillar's reason in words: its figures first, and then a sentence for each flag."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.assessment.anchors import OF_KIND
from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.scatter import scattered
from pillarwise.assessment.site import Site
from pillarwise.assessment.writeup.checks import with_checks
from pillarwise.assessment.writeup.structure import corrections
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.formulas import METHODS
from pillarwise.rock.probability import STABLE_ABOVE

_DIFFER_WIDELY = 1.5  # the highest view over the lowest


@dataclass(frozen=True)
class Reasons:
    """For each pillar, the names of its flags and its whole reason."""

    flags: list[tuple[str, ...]]
    texts: list[str]


def reasons_for(ratings: Ratings, cautions: list[Caution], site: Site) -> Reasons:
    """Each pillar's figures and checks, and then the sentences of its `cautions` in their order."""
    figures = with_checks(_figures(ratings), ratings, site)
    spelled = _spelled_out(cautions, len(figures))
    texts = [opening + rest for opening, rest in zip(figures, spelled.texts, strict=True)]
    return Reasons(spelled.flags, texts)


def _titles(ratings: Ratings) -> Words:
    """Where each strength comes from: its formula, with any ldf and any correction by simulation."""
    strengths = ratings.strengths
    titles = np.array([METHODS[name].title for name in strengths.anchor.tolist()], dtype=object)
    ldf = ratings.resistance.ldf
    bears_ldf = np.isin(strengths.anchor, ["esterhuizen", *OF_KIND])
    factored = (ldf < 1) & bears_ldf & ~strengths.by_own_joint
    titles[factored] += [f" with an ldf of {factor:.2f}" for factor in ldf[factored].tolist()]
    corrected = strengths.method == "simulation"
    titles[corrected] += corrections(ratings, corrected)
    return titles


def _figures(ratings: Ratings) -> list[str]:
    """The first sentence of each reason, and what the calibration did."""
    strengths = ratings.strengths
    stress = ratings.loads.stress
    columns = (_titles(ratings), strengths.governing, stress, strengths.governing / stress)
    texts = [
        f"{title}: strength {strength:.1f} MPa, load {load:.1f} MPa, FoS {fos:.2f}."
        for title, strength, load, fos in zip(*(column.tolist() for column in columns), strict=True)
    ]
    for i in np.flatnonzero(strengths.calibrated).tolist():
        factor = strengths.calibration[i]
        texts[i] += f" Calibrated to the inspections: strength times {factor:.2f}."
    doubt = ratings.resistance.doubt
    for i in np.flatnonzero(doubt < 1).tolist():
        texts[i] += (
            " Calibrated in its probability alone: pillars like it have failed, as if they had "
            f"{doubt[i]:.2f} of this strength."
        )
    return texts


def remarks_on(ratings: Ratings, gsi_measured: Flags) -> Iterator[Caution]:
    """Flags that explain a rating, and raise no risk."""
    pillars = ratings.pillars
    strengths = ratings.strengths
    text = "That is from an earlier register: no later inspection has cleared it."
    yield Caution("damage_carried", pillars.carried, text)
    for name, strength in strengths.views.items():
        method = METHODS[name]
        short = (strength / ratings.loads.stress < method.acceptance) & (ratings.fos > STABLE_ABOVE)
        if name != "simulation":  # a formula knows nothing of support
            short &= ratings.resistance.structure.credit == 1
        text = f"Under the FoS of {method.acceptance} accepted for {method.title}."
        yield Caution("below_acceptance", short, text)
    views = np.array(list(strengths.views.values()))
    highest = np.where(np.isinf(views), 0, views).max(axis=0)
    text = "The methods that apply differ widely; the lowest strength is used."
    sound = strengths.governing / np.minimum(ratings.resistance.structure.ratios.all, 1)
    yield Caution("views_differ", highest > _DIFFER_WIDELY * sound, text)
    text = "The simulated load has no peak, so strength is read at a set plastic strain."
    yield Caution("no_peak", ratings.resistance.rock.no_peak, text)
    with_length = (pillars.words["shape"] == "rib") & np.isfinite(pillars.layout.length)
    text = "A rib with a length is loaded as a rectangular pillar."
    yield Caution("rib_has_length", with_length, text)
    yield Caution("good_rock_assumed", ~pillars.given("gsi"), "No GSI: good rock is assumed.")
    text = "No GSI: it takes the lower quartile of its domain."
    yield Caution("gsi_assumed", pillars.given("gsi") & ~gsi_measured, text)
    for name, used in scattered(pillars.numbers).items():
        text = f"{name}_sd is not used: there is no {name} for it to act on."
        yield Caution("sd_unused", (pillars.numbers[f"{name}_sd"] > 0) & ~used, text)


def _spelled_out(cautions: list[Caution], count: int) -> Reasons:
    """Each row's flags and their sentences, worded once for each combination that occurs."""
    combinations = np.zeros(count, dtype=np.intp)
    for caution in cautions:  # numbered afresh each time, since there may be over 64 cautions
        combinations, _ = pd.factorize(2 * combinations + caution.where)
    by_row = combinations.tolist()
    flags = {}
    texts = {}
    for combination, row in dict(zip(by_row, range(count), strict=True)).items():
        raised = [caution for caution in cautions if caution.where[row]]
        flags[combination] = tuple(dict.fromkeys(caution.flag for caution in raised))
        texts[combination] = "".join(f" {caution.text}" for caution in raised if caution.text)
    return Reasons([flags[each] for each in by_row], [texts[each] for each in by_row])
