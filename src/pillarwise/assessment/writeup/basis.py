"""The basis of a register, in words (safety rule 11)."""

from collections.abc import Sequence

import numpy as np

from pillarwise.assessment import margins
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.scatter import scattered
from pillarwise.assessment.site import Site
from pillarwise.assessment.writeup import structure
from pillarwise.assessment.writeup.checks import skipped_checks
from pillarwise.learning.model import ORIGINS
from pillarwise.rock.formulas import METHODS, SLENDER
from pillarwise.rock.load import LOWEST_STRESS_RATIO, WORST_STRESS_RATIO
from pillarwise.rock.probability import FAILED_BELOW, STABLE_ABOVE
from pillarwise.simulation.basis import BY_RULE, YIELD_IS_NO_PROBABILITY
from pillarwise.version import VERSION
from pillarwise.wording import decisive, those_that_apply

_NEVER_CHECKED = ("the buckling of pillars", "rockburst")


def not_checked(evaluation: Evaluation, with_surface: bool) -> str:
    """The sentence that lists every check that did not run."""
    plans = evaluation.plans
    skipped = those_that_apply(
        (not any(plan.workings for plan in plans), "whole-mine loads"),
        (not plans, "the load that failures shed"),
        (evaluation.collapses is None, "the chance of a collapse"),
        (not with_surface, "subsidence"),
    )
    names = [*skipped_checks(evaluation.ratings), *skipped, *_NEVER_CHECKED]
    return f"Not checked: {'; '.join(names)}."


def assumptions(
    evaluation: Evaluation, further: Sequence[str], unchecked: str, seed: int | None
) -> list[str]:
    """Every assumption, with the `further` ones of any analyses and the sentence of what is
    `unchecked`.
    """
    return [
        *_of_formulas(evaluation.mine.site),
        *_of_rock_mass(evaluation),
        *_of_unknown_defects(evaluation),
        *_of_model(evaluation),
        *structure.assumptions(evaluation),
        *_of_probability(evaluation),
        *_of_load(evaluation),
        *further,
        *of_advice(evaluation),
        *of_defaults(evaluation),
        "Unchecked against their original sources: the formulas' ranges, their acceptance limits other "
        "than 1.4, and the formulas shown for comparison only.",
        unchecked,
        of_the_run(seed),
    ]


def of_the_run(seed: int | None) -> str:
    if seed is None:
        return (
            f"Computed by pillarwise {VERSION}. No random numbers are drawn, so there is no seed."
        )
    return f"Computed by pillarwise {VERSION}. Random seed {seed}."


def of_defaults(evaluation: Evaluation) -> list[str]:
    used = evaluation.mine.account.defaults_used
    if not used:
        return []
    values = "; ".join(f"{name} {value}" for name, value in used.items())
    moves_a_rating = used.keys() & {*evaluation.mine.site.defaults, "density"}
    return [decisive(f"Defaults used: {values}.", moves_a_rating)]


def _of_formulas(site: Site) -> list[str]:
    formula = "the site's formula" if site.formula == "site" else METHODS[site.formula].title
    anchor = decisive(
        f"Strength starts from {formula}, or from Esterhuizen where that is lower and joints are "
        f"given or w/h <= {SLENDER}. It uses the least width, which for an outline is its inscribed "
        f"circle. The state is failed below a FoS of {FAILED_BELOW} and stable above {STABLE_ABOVE}."
    )
    return [anchor, _of_site_formulas(site)] if site.site_formulas else [anchor]


def _of_rock_mass(evaluation: Evaluation) -> list[str]:
    site = evaluation.mine.site
    ratings = evaluation.ratings
    rock = ratings.resistance.rock
    has = ratings.pillars.given
    by_surrogate = int((rock.error_sd > 0).sum())
    return those_that_apply(
        (
            has("gsi").any(),
            decisive(
                f"The formulas are assumed to be for rock of GSI {site.reference_gsi:g}. Poorer or disturbed "
                "rock lowers strength as it does in a 3D simulation; better rock does not raise it. Yield is "
                "read at the rated FoS.",
                (rock.ratio < 1).any(),
            ),
        ),
        (has("gsi").any(), BY_RULE),
        (has("gsi").any(), YIELD_IS_NO_PROBABILITY),
        (
            by_surrogate,
            f"For {by_surrogate:,} of {has('gsi').sum():,} pillars with a GSI, that correction comes from a "
            f"surrogate of the simulator. Its error, sd {rock.error_sd.max(initial=0):.3f}, is added to the "
            "model error.",
        ),
        (
            (has("gsi") & np.isnan(ratings.loads.concentration)).any(),
            "Where the rooms are not known, the simulation takes them as wide as the pillar.",
        ),
        (
            ((has("rmr") | has("q")) & ~evaluation.mine.pillars.given("gsi")).any(),
            decisive(
                "Where there is no gsi, it is the lower of RMR - 5 and 9 ln Q + 44. Those relations are "
                "unchecked against their original source."
            ),
        ),
        (not has("gsi").all(), decisive("Where a domain has no gsi at all, good rock is assumed.")),
    )


def _of_unknown_defects(evaluation: Evaluation) -> list[str]:
    site = evaluation.mine.site
    pillars = evaluation.ratings.pillars
    return those_that_apply(
        (
            pillars.banded.any(),
            decisive(
                f"A weak band of unknown make is assumed to leave {site.band_factor:.0%} of the "
                f"strength, with sd {site.band_sd:g} in its logarithm."
            ),
        ),
        (
            pillars.joints_unknown.any(),
            decisive(
                "A slender pillar with unmapped joints keeps its FoS, but its probabilities assume a "
                f"joint factor of median {site.joint_factor:g}, with sd {site.joint_sd:g} in its "
                "logarithm."
            ),
        ),
        (
            True,
            "Weak bands, fabric and weak floors count only where the input reports them; and so do "
            "large joints, unless a pillar is slender.",
        ),
    )


def _of_site_formulas(site: Site) -> str:
    texts = []
    for domain, terms in site.site_formulas.items():
        k = f"{terms.k_ucs:g} UCS" if np.isnan(terms.k) else f"{terms.k:g} MPa"
        place = f" in domain {domain}" if domain else ""
        texts.append(f"{k} x w^{terms.width_exponent:g} / h^{terms.height_exponent:g}{place}")
    rest = "" if "" in site.site_formulas else " Other domains take Lunder-Pakalnis."
    return decisive(
        f"The site's formula, with w and h in metres, is {'; '.join(texts)}. Its range is not known.{rest}"
    )


def _of_model(evaluation: Evaluation) -> list[str]:
    if (model := evaluation.methods.model) is None:
        return []
    text = (
        f"A model trained on {len(model.cases.ids):,} cases is the third view. Its probability of failure "
        f"counts where it is the higher, so it can only worsen a rating. {ORIGINS[model.cases.origin]}"
    )
    return [decisive(text)]


def _of_probability(evaluation: Evaluation) -> list[str]:
    site = evaluation.mine.site
    ratings = evaluation.ratings
    moderate, high, critical = site.risk_limits
    varied = [name for name, rows in scattered(ratings.pillars.numbers).items() if rows.any()]
    assumed = evaluation.calibration.factors.model_sd == site.model_sd
    return those_that_apply(
        (
            assumed.any(),
            decisive(
                "Model error is an assumption, not fitted to this site: ln(true FoS / computed FoS) is "
                f"normal with mean 0 and sd {site.model_sd:g}."
            ),
        ),
        (True, "p_failure is the probability that load exceeds strength today, not a yearly rate."),
        (
            True,
            decisive(
                f"Risk is moderate from a p_failure of {moderate:g}, high from {high:g} and critical from "
                f"{critical:g}. Observed damage, weak bands, slenderness, dip and extrapolation raise it."
            ),
        ),
        (
            varied,
            f"Scatter in {', '.join(varied)} is normal, independent and held within the possible range. "
            "A width varies at fixed centres.",
        ),
    )


def _of_load(evaluation: Evaluation) -> list[str]:
    pillars = evaluation.ratings.pillars
    placed = evaluation.mine.placed
    has = pillars.given
    computed = ~has("stress")
    return those_that_apply(
        ((~computed & ~placed).any(), decisive("A given stress is used as it is.")),
        (
            (~computed & placed).any(),
            "A given stress is taken to be for the mine with every pillar standing. It gains what "
            "failures shed on it.",
        ),
        (
            (computed & ~placed).any(),
            decisive(
                "Where no stress is given, a pillar carries its tributary area of an endless regular layout. "
                "Beside failed or robbed pillars it carries more."
            ),
        ),
        (
            (computed & ~has("length")).any(),
            decisive("A pillar with no length is square, not a rib."),
        ),
        (
            (has("room_width") & has("extraction")).any(),
            "Where room_width and extraction are both given, the one with the heavier load is used.",
        ),
        (
            ((pillars.numbers["dip"] > 0) & ~has("stress_ratio")).any(),
            decisive(
                f"A dipping seam with no stress_ratio takes the load of {WORST_STRESS_RATIO:g}, and the "
                f"lower FoS of that and {LOWEST_STRESS_RATIO:g}."
            ),
        ),
    )


def of_advice(evaluation: Evaluation) -> list[str]:
    intervals = evaluation.mine.site.inspection
    months = ", ".join(f"{risk} {value:g}" for risk, value in intervals.items())
    doubts = ", ".join(f"{name} {share:.0%}" for name, share in margins.USUAL_DOUBT.items())
    return [
        f"Months between inspections, from the site's table: {months}."
        if months
        else "No inspection intervals are given: they are the site's to set.",
        "The measurement to make next is the one whose doubt moves the FoS most. Without an _sd, the "
        f"doubt is taken as {doubts} and {margins.GSI_DOUBT:g} points of GSI; as {margins.ROCK_DOUBT:.0%} "
        f"of strength for unmapped GSI, {margins.JOINT_DOUBT:.0%} for the unmapped joints of a slender "
        f"pillar, and {margins.BAND_DOUBT:.0%} for a weak band.",
    ]
