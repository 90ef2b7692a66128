"""What the inspections add to a register: the calibration, what it moved, and what disagrees."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pillarwise.assessment.addendum import Addendum, joined
from pillarwise.assessment.anchors import bare_strengths
from pillarwise.assessment.calibration import ENOUGH, LEAST_DAMAGED, Fit, estimates
from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.due import Ages
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.posterior import FAILED, STABLE, UNSEEN, UNSTABLE, Estimate
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.scatter import allowance_for
from pillarwise.assessment.site import CRITICAL
from pillarwise.assessment.strengths import HIGHEST_FACTOR
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.rock.formulas import METHODS
from pillarwise.rock.probability import FAILED_BELOW, STABLE_ABOVE
from pillarwise.wording import agreeing, counted, decisive, listed, those_that_apply

RATED = "rated"
"""In place of a method: the strength that rates the pillars, whichever view gives it."""
_SURPRISE = 0.05


def inspections_addendum(evaluation: Evaluation) -> Addendum:
    calibration = evaluation.calibration
    if not calibration.fits:
        return Addendum()
    ratings = evaluation.ratings
    in_strength = ratings.strengths.calibrated | (ratings.resistance.doubt < 1)
    in_model_sd = calibration.factors.model_sd != evaluation.mine.site.model_sd
    calibrated = (in_strength | in_model_sd) & ratings.rated
    disagreements = disagreements_of(evaluation)
    worse = disagreements["id"][disagreements["than_computed"] == "worse"].tolist()
    alarmed = _alarmed(evaluation)
    alarmed_ids = ratings.pillars.ids[alarmed].tolist()
    inspected = int((calibration.inspections.states != UNSEEN).sum())
    fitted = Addendum(
        remarks=[
            Caution("calibrated", in_strength, ""),  # its factor is with the figures
            Caution("calibrated", in_model_sd & ~in_strength, "Calibrated in its model error."),
            Caution("seen_stable", alarmed, "It was seen to be stable, which contradicts this."),
        ],
        tables={"calibration": pd.DataFrame(_fit_rows(evaluation)), "disagreements": disagreements},
        findings=_contradictions(alarmed_ids, worse, _remedy(evaluation, alarmed)),
        basis=[decisive(_basis(inspected, calibration.asked), calibrated.any())],
    )
    if calibration.asked or calibrated.any():
        return joined([fitted, _of_calibration(evaluation, calibrated)])
    return fitted


def _alarmed(evaluation: Evaluation) -> Flags:
    """The pillars that were lately seen to be stable, yet whose p_failure is critical."""
    ratings = evaluation.ratings
    pillars = ratings.pillars
    site = evaluation.mine.site
    if pillars.removed.any():  # they were seen with the removed pillars standing
        return np.zeros(len(pillars), dtype=bool)
    lately_stable = pillars.seen("stable") & ~Ages.of(pillars, site).old
    return lately_stable & (ratings.p_failure >= site.limit_of(CRITICAL)) & ratings.rated


def _of_calibration(evaluation: Evaluation, calibrated: Flags) -> Addendum:
    """The calibration's factors, and the risks that they moved."""
    ratings = evaluation.ratings
    pillars = ratings.pillars
    strength = ratings.strengths.calibration
    doubt = ratings.resistance.doubt
    moved = _moved(after=ratings, before=evaluation.uncalibrated())
    findings = [_effect(moved, strength[calibrated], doubt[calibrated])]
    lowered = (strength * doubt < 1) & ratings.rated
    uninspected = int((lowered & ~pillars.given("observed")).sum())
    if uninspected and len(moved) and not pillars.seen("stable").any():
        findings.append(
            f"No pillar is recorded as stable, so the {uninspected:,} with no inspection are judged by "
            "the damaged ones alone. Record those that are sound."
        )
    model_sd = evaluation.calibration.factors.model_sd
    return Addendum(
        columns={"calibration_factor": strength, "model_sd": model_sd},
        tables={"calibrated": moved},
        findings=findings,
    )


def _computed_fos(evaluation: Evaluation) -> Floats:
    """The FoS before calibration, and under the load that the inspection speaks of."""
    joint_factor = allowance_for(evaluation.ratings.resistance, evaluation.mine.site).joint_factor
    return np.asarray(np.exp(evaluation.calibration.inspections.log_fos) / joint_factor)


def _fit_rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    """A row for each fit, and for plain pillars one more for each method alone."""
    calibration = evaluation.calibration
    ratings = evaluation.ratings
    pillars = ratings.pillars
    strengths = ratings.strengths
    computed = strengths.governing / strengths.calibration
    bare = bare_strengths(pillars)
    alone = {name: strength for name, strength in bare.items() if METHODS[name].may_govern}
    alone["simulation"] = np.where(pillars.given("gsi"), computed, np.nan)
    for fit in calibration.fits:
        yield _fit_row(evaluation, fit, RATED, fit.factor, fit.sd)
        if fit.kind != "plain":
            continue
        for name, strength in alone.items():
            rows = fit.rows[np.isfinite(strength[fit.rows])]
            if len(rows):
                seen = calibration.inspections.take(rows)
                shift = np.log(strength[rows] / computed[rows])
                found = estimates(replace(seen, log_fos=seen.log_fos + shift), evaluation.mine.site)
                yield _fit_row(evaluation, replace(fit, rows=rows), name, *found)


def _fit_row(
    evaluation: Evaluation, fit: Fit, method: str, factor: Estimate, sd: Estimate
) -> dict[str, Any]:
    ratings = evaluation.ratings
    first = fit.rows[0]
    most = 1.0
    if fit.kind == "plain":
        most = HIGHEST_FACTOR / ratings.resistance.rock.ratio[fit.rows].min()
    named = {"mine": ratings.pillars.words["mine"][first]} if ratings.pillars.mines.any() else {}
    in_use = getattr(evaluation.calibration.factors.strength, fit.kind)[first]
    return {
        "method": method,
        **named,
        "domain": ratings.pillars.words["domain"][first],
        "pillars": fit.kind,
        "observations": len(fit.rows),
        "damaged": int((evaluation.calibration.inspections.states[fit.rows] > STABLE).sum()),
        "factor": factor.median,
        "factor_low": factor.low,
        "factor_high": factor.high,
        "sd": sd.median,
        "sd_low": sd.low,
        "sd_high": sd.high,
        "applied_factor": min(fit.asked.strength, most),
        "applied_sd": fit.asked.model_sd,
        "factor_in_use": min(in_use, most),
    }


def disagreements_of(evaluation: Evaluation) -> pd.DataFrame:
    """The pillars whose state, or one further from the computed, had under a 5 % chance."""
    pillars = evaluation.ratings.pillars
    states = evaluation.calibration.inspections.states
    fos = _computed_fos(evaluation)
    failed, not_stable = (
        ndtr(np.log(limit / fos) / evaluation.mine.site.model_sd)
        for limit in (FAILED_BELOW, STABLE_ABOVE)
    )
    or_worse = np.select([states == FAILED, states == UNSTABLE], [failed, not_stable], 1.0)
    or_better = np.select([states == STABLE, states == UNSTABLE], [1 - not_stable, 1 - failed], 1.0)
    table = pd.DataFrame(
        {
            "id": pillars.ids,
            "domain": pillars.words["domain"],
            "observed": pillars.words["observed"],
            "fos": fos,
            "than_computed": np.where(or_worse < or_better, "worse", "better"),
            "chance": np.minimum(or_worse, or_better).clip(1e-300),
            "weak_band": pillars.has_any_band,
        }
    )
    odd = table[(table["chance"] < _SURPRISE) & evaluation.ratings.rated]
    return odd.sort_values(["than_computed", "chance"], ascending=[False, True], ignore_index=True)


def _moved(after: Ratings, before: Ratings) -> pd.DataFrame:
    """The pillars whose risk the calibration changed, those that rose first."""
    table = pd.DataFrame(
        {
            "id": after.pillars.ids,
            "risk_before": before.risks,
            "risk": after.risks,
            "fos_before": before.fos,
            "fos": after.fos,
            "moved": np.where(after.levels > before.levels, "up", "down"),
        }
    )
    order = np.lexsort((after.fos, -after.levels, after.levels < before.levels))
    moved = (after.levels != before.levels) & after.rated
    return table.take(order[moved[order]]).reset_index(drop=True)


def _effect(moved: pd.DataFrame, strength: Floats, doubt: Floats) -> str:
    """What the calibration did, in words. `strength` and `doubt` are the calibrated pillars' factors."""
    if not len(strength):
        return "The calibration changed nothing."
    least, most = (f"{end(strength * doubt):.2f}" for end in (np.min, np.max))
    span = least if least == most else f"{least} to {most}"
    where = ", in the probabilities alone," if (strength == 1).all() and (doubt < 1).any() else ""
    up, down = (int((moved["moved"] == way).sum()) for way in ("up", "down"))
    effects = those_that_apply(
        (up, f"raises the risk of {counted(up, 'pillar')}"),
        (down, f"lowers the risk of {counted(down, 'pillar')}"),
    )
    return (
        f"Calibration to the inspections{where} puts strength at {span} times the computed one, which "
        f"{' and '.join(effects) or 'changes no risk'}."
    )


def _remedy(evaluation: Evaluation, alarmed: Flags) -> str:
    """Where to look for the cause, when pillars that stand are rated as failing."""
    by_cascade = (evaluation.ratings.loads.step[alarmed] > 1).any()
    if by_cascade and not evaluation.mine.site.plan.credit_arching:
        return (
            "They fail in a cascade that credits no arching, and that had not happened when they were "
            "seen: check the pillars at its first step"
        )
    if evaluation.calibration.asked:
        return "Check their inputs"
    return "Check their inputs, and consider calibrating"


def _contradictions(alarmed: list[str], damaged: list[str], remedy: str) -> list[str]:
    return those_that_apply(
        (
            damaged,
            f"The inspections contradict the computed strengths: {listed(damaged)} "
            f"{agreeing(len(damaged), 'is', 'are')} more damaged than computed. Find the cause before "
            "relying on the ratings of pillars like them.",
        ),
        (
            alarmed,
            f"The inspections contradict the ratings: {counted(len(alarmed), 'pillar')} seen to be "
            f"stable {agreeing(len(alarmed), 'is', 'are')} rated critical ({listed(alarmed)}). {remedy}.",
        ),
    )


def _basis(count: int, asked: bool) -> str:
    if asked:
        return (
            f"Strength and model error are calibrated to {count:,} inspected pillars, by domain. A "
            f"factor over 1 needs {ENOUGH} observations, is taken at its lower 5 % bound, and stops "
            f"at {HIGHEST_FACTOR} times the formula. Slender and flawed pillars get none."
        )
    return (
        f"Where the {count:,} inspected pillars show a domain to be weaker than computed, with at least "
        f"{LEAST_DAMAGED} damaged, its strength is lowered to the factor's upper 95 % bound. A full "
        "calibration, which also uses good news, was not asked for."
    )
