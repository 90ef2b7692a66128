"""A recovery in words: the finding, the risks before and after, and the assumptions."""

import numpy as np
import pandas as pd

from pillarwise.assessment.cautions import LARGE_COLLAPSE
from pillarwise.assessment.collapse import GOVERNING, WITH_ARCHING
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import HIGH, RISKS
from pillarwise.assessment.writeup.collapses import reservation
from pillarwise.assessment.writeup.inspections import inspections_addendum
from pillarwise.assessment.writeup.log import log_addendum
from pillarwise.decisions.recovery import TOO_WIDE, Recovery
from pillarwise.decisions.recovery.audit import DOUBT
from pillarwise.decisions.recovery.future import in_last_years
from pillarwise.decisions.recovery.routes import NARROWEST
from pillarwise.decisions.recovery.rules import WEAK_RISE, weaknesses
from pillarwise.decisions.recovery.spans import WIDEST
from pillarwise.rock.quantities import ROOF
from pillarwise.wording import agreeing, counted, listed, option, percent_range, those_that_apply

_MOST_NAMED = 30


def risks_table(recovery: Recovery) -> pd.DataFrame:
    """The count at each risk, and the chance of a large collapse."""
    rows = []
    for when, evaluation in {"before": recovery.today, "after": recovery.after}.items():
        ratings = evaluation.ratings
        chances = _collapse(evaluation)
        counts = np.bincount(ratings.levels[ratings.rated], minlength=len(RISKS)).tolist()
        rows.append(
            {"when": when, **dict(zip(RISKS, counts, strict=True))}
            | {"probability": chances[GOVERNING], "probability_with_arching": chances[WITH_ARCHING]}
        )
    return pd.DataFrame(rows)


def _collapse(evaluation: Evaluation) -> list[float]:
    collapses = evaluation.collapses
    assert collapses is not None
    return list(collapses.chance_of_large(evaluation.mine.placed))


def staying_table(recovery: Recovery) -> pd.DataFrame:
    """Every pillar that is not taken, with the reason."""
    reasons = np.where(recovery.reasons == "", "needed as support", recovery.reasons)
    table = pd.DataFrame({"id": recovery.today.mine.pillars.ids, "reason": reasons})
    return table.drop(index=recovery.steps.index).reset_index(drop=True)


def findings(recovery: Recovery) -> list[str]:
    risks = risks_table(recovery)
    of_the_log = log_addendum(recovery.today)
    return [
        _taken(recovery) if len(recovery.steps) else _none_taken(recovery),
        *_warning(recovery, risks),
        *_at_risk_during_the_work(recovery),
        *inspections_addendum(recovery.today).findings,
        *of_the_log.findings,
        *of_the_log.warnings,
        _before_and_after(risks) if len(recovery.steps) else f"Today: {_risks(risks.iloc[0])}.",
        *reservation(recovery.today),
        *_scenarios(recovery),
        *_weak(recovery),
        *_roof(recovery),
        *_staying(recovery),
    ]


def _taken(recovery: Recovery) -> str:
    steps = recovery.steps
    text = f"{counted(len(steps), 'pillar')} can be taken, for {steps['tonnes'].sum():,.0f} t"
    if "grade" in steps:
        text += f" at a mean grade of {np.average(steps['grade'], weights=steps['tonnes']):.3g}"
    text += f". The widest span becomes {steps['span'].max():.1f} m."
    if steps["worst_fos"].notna().any():
        worst = steps.nsmallest(1, "worst_fos").iloc[0]
        text += (
            f" Of the pillars that have a FoS of {recovery.rules.min_fos:g} today, the worst at any step "
            f"is {worst['worst_id']}, at {worst['worst_fos']:.2f}."
        )
    return text


def _none_taken(recovery: Recovery) -> str:
    rules = recovery.rules
    reasons = recovery.reasons
    spans = recovery.spans
    circle = "A span is the widest open circle, so even an intact crossing counts by its diagonal."
    if spans.max() > rules.max_span:
        return (
            f"No pillar can be taken: the limit of {rules.max_span:g} m on the span already rules out "
            f"everything, since there is one of {spans.max():.1f} m today, beside "
            f"{recovery.today.mine.pillars.ids[spans.argmax()]}. {circle}"
        )
    if recovery.spared:
        return "No pillar can be taken without putting an asset in a worse risk class."
    if (reasons == "").any():
        return (
            f"No pillar can be taken: the loss of any that is free to go would leave another under a "
            f"FoS of {rules.min_fos:g}, or add load to a weak one."
        )
    if (reasons == TOO_WIDE).any():
        limit = f"the limit of {rules.max_span:g} m, or " if np.isfinite(rules.max_span) else ""
        return (
            "No pillar can be taken: the span rules out all that are free to go. The loss of any would "
            f"open more than {limit}the roof allows; the widest today is {spans.max():.1f} m. {circle}"
        )
    return "No pillar can be taken: each must stay, for the reasons below."


def _warning(recovery: Recovery, risks: pd.DataFrame) -> list[str]:
    before, after = recovery.today.ratings, recovery.after.ratings
    high = after.rated & (after.levels >= HIGH)
    raised = after.pillars.ids[high & (before.levels < HIGH)].tolist()
    was_likely, likely = risks["probability"] >= recovery.today.mine.site.risk_limits[HIGH - 1]
    causes = those_that_apply(
        (high.any(), f"{counted(high.sum(), 'pillar')} would stand at high or critical risk"),
        (raised, f"this recovery puts {listed(raised)} there"),
        (likely, "the chance of a large collapse would be high"),
    )
    advice = f" Try a higher FoS, with {option('min_fos')}."
    if not raised and (was_likely or not likely):
        advice = " The mine is at high risk today, too: see to that first."
    text = f"WARNING: the result is at high risk: {'; '.join(causes)}.{advice}"
    return those_that_apply((causes and len(recovery.steps), text))


def _at_risk_during_the_work(recovery: Recovery) -> list[str]:
    """Pillars at high risk today that the last step's ratings no longer show."""
    before, after = recovery.today.ratings, recovery.after.ratings
    hidden = before.rated & (before.levels >= HIGH) & ~(after.rated & (after.levels >= HIGH))
    if not hidden.any():
        return []
    ids = before.pillars.ids[hidden].tolist()
    return [
        f"WARNING: {counted(len(ids), 'pillar')} {agreeing(len(ids), 'is', 'are')} at high risk today "
        f"({listed(ids)}), and the crews would work among them. Assess the mine, and see to that first. "
        "Fewer are at high risk afterwards only because fewer stand: taking pillars makes none safer."
    ]


def _scenarios(recovery: Recovery) -> list[str]:
    texts = []
    for year, ratings in in_last_years(recovery.after).items():
        unknown = ratings.rated & year.scaling(recovery.after.mine).unknown
        if unknown.any():
            texts.append(
                f"There is no result for {counted(unknown.sum(), 'pillar')} {year.in_words}: surveyed "
                "scaling needs earlier_width and two past dates in order."
            )
        if (known := ratings.rated & ~unknown).any():
            high = int((known & (ratings.levels >= HIGH)).sum())
            warning = "WARNING: " if high else ""
            texts.append(
                f"{warning}What is left has a least FoS of "
                f"{ratings.fos[known].min():.2f} {year.in_words}, with "
                f"{counted(high, 'pillar')} at high or critical risk."
            )
    return texts


def _risks(row: pd.Series) -> str:
    counts = ", ".join(f"{row[risk]:,} {risk}" for risk in reversed(RISKS))
    chance = percent_range(row["probability_with_arching"], row["probability"])
    return f"{counts}; the chance of a large collapse is {chance}"


def _before_and_after(risks: pd.DataFrame) -> str:
    return f"Risks before: {_risks(risks.iloc[0])}. After: {_risks(risks.iloc[1])}."


def _weak(recovery: Recovery) -> list[str]:
    ids = recovery.today.mine.pillars.ids
    named = [
        f"{listed(names, _MOST_NAMED)} {agreeing(len(names), 'is', 'are')} {weakness}"
        for weakness in weaknesses(recovery.today, recovery.rules)
        if (names := ids[recovery.reasons == weakness].tolist())
    ]
    text = (
        f"Weak pillars and their neighbours stay, and no weak one gains over {WEAK_RISE:.1%} in load: "
        f"{'; '.join(named)}."
    )
    return those_that_apply((named, text))


def _roof(recovery: Recovery) -> list[str]:
    ratings = recovery.today.ratings
    skipped = ratings.checks.roof.skipped & ratings.rated & recovery.today.mine.placed
    lacking = [name for name in ROOF if ratings.checks.roof.lacking[name][skipped].any()]
    uncovered = skipped & np.isnan(ratings.pillars.cover)
    return those_that_apply(
        (
            skipped.any(),
            f"The roof is not checked beside {counted(skipped.sum(), 'pillar')}, and may fall at these "
            f"spans. No step opens a span there that is wider than its cover. To check it, measure "
            f"{listed(lacking)}.",
        ),
        (
            uncovered.any(),
            f"The cover is not known over {counted(uncovered.sum(), 'pillar')}, and so limits no span. "
            f"Give a depth, or set {option('max_span')}.",
        ),
    )


def _staying(recovery: Recovery) -> list[str]:
    counts = staying_table(recovery)["reason"].value_counts()
    parts = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
    return those_that_apply(
        (parts, f"Not taken: {parts}."),
        (
            recovery.spared,
            f"{counted(recovery.spared, 'more pillar')} could go but for the assets, one of which would "
            "then be in a worse risk class.",
        ),
    )


def assumptions(recovery: Recovery) -> list[str]:
    """Those of the recovery itself, apart from those of its ratings."""
    return [
        *_of_the_limits(recovery),
        *_of_the_ore(recovery),
        *_of_the_routes(recovery),
        _of_the_assets(recovery.today.mine),
        *_of_the_search(recovery.steps),
    ]


def _of_the_limits(recovery: Recovery) -> list[str]:
    rules = recovery.rules
    limit = f" No span passes {rules.max_span:g} m." if np.isfinite(rules.max_span) else ""
    texts = [
        f"At every step, each pillar that has a FoS of {rules.min_fos:g} today keeps it.{limit} No step "
        f"makes a roof or a floor that is checked fail, or opens over {WIDEST} times the pillars' "
        "spacing. A span is the diameter of the widest open circle."
    ]
    if recovery.today.mine.site.scenarios:
        texts.append(
            "Each pillar has in hand the share of its FoS that the site's worst scenario would take from it "
            "as the mine stands today. What is left is then rated at the end of each scenario."
        )
    return texts


def _of_the_ore(recovery: Recovery) -> list[str]:
    texts = [
        "A pillar is taken whole, and nothing takes its place. Blast damage, air blast, ventilation "
        "and the support of the working place are left out.",
        "Tonnes are the area of rock times its height and density, with no loss or dilution. The "
        "density is the one that gives the load.",
    ]
    if "grade" in recovery.steps:
        texts.append(
            "The search weighs tonnes times grade. A blank grade is no known value, so its pillar stays."
        )
    return texts


def _of_the_routes(recovery: Recovery) -> list[str]:
    texts = []
    if not recovery.entries:
        texts.append(
            "No access was given, so the edge of the workings is assumed to be open all round. That is "
            f"seldom so, and the order depends on it: give the way in with {option('access')}."
        )
    texts.append(
        "The order retreats towards the access. Nobody travels through ground that a step has opened, "
        f"beside a pillar that is failed or gone, or through a gap of under {NARROWEST:g} m. Every other "
        "room is assumed to be passable. So is a crossing that has lost a corner pillar, on the side of "
        "those that stand: it must be supported."
    )
    return texts


def _of_the_assets(mine: Mine) -> str:
    if mine.assets is None:
        return "No assets were given, so nothing on the surface is protected."
    return (
        f"Pillars within {mine.site.angle_of_draw:g} degrees of draw of an asset stay, and no "
        "asset's chance of being affected moves to a worse risk class."
    )


def _of_the_search(steps: pd.DataFrame) -> list[str]:
    texts = []
    if not steps["in_full"].all():
        texts.append(
            f"{steps['in_full'].sum():,} of the {len(steps):,} steps, the last among them, are confirmed "
            "by a full evaluation. The others have their own tributary loads and spans, and elastic loads "
            f"that are corrected by those evaluations, with {DOUBT:.0%} of each rise in hand."
        )
    texts.append(
        f"A large collapse is of {LARGE_COLLAPSE} or more adjoining pillars, or of all that stand on a "
        "smaller plan. The search finds a good plan, and does not prove that it is the best."
    )
    return texts
