"""A register's row for each pillar: its figures, its flags, and its reason in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pillarwise.assessment.actions import actions_for
from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.anchors import bare_strengths
from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.evaluation import Methods
from pillarwise.assessment.margins import margins_of, most_telling
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.register import STRENGTH_PREFIX
from pillarwise.assessment.site import LOW, RISKS, Site
from pillarwise.assessment.unknowns import stated_gsi
from pillarwise.assessment.writeup.checks import check_columns, to_measure
from pillarwise.assessment.writeup.inputs import input_columns
from pillarwise.assessment.writeup.reasons import reasons_for, remarks_on
from pillarwise.assessment.yielding import has_yield, yielded_fractions
from pillarwise.learning.metrics import likeliest
from pillarwise.learning.model import Model
from pillarwise.rock.arrays import Columns, Flags, Words, among
from pillarwise.rock.quantities import STATES


@dataclass(frozen=True)
class Rows:
    """The rated pillars, in input order and indexed by position; and each flag with each of its texts."""

    table: pd.DataFrame
    flag_texts: list[tuple[str, str]]


def pillar_rows(mine: Mine, ratings: Ratings, methods: Methods, further: Addendum) -> Rows:
    """A row for each rated pillar, with the columns and remarks that `further` analyses add."""
    site = mine.site
    pillars = ratings.pillars
    gsi_measured = ~np.isnan(stated_gsi(mine.pillars.numbers))
    learned = Addendum() if methods.model is None else _learned(ratings, methods.model)
    yielded = yielded_fractions(ratings, site, methods.simulator)
    no_yield = has_yield(ratings) & np.isnan(yielded) & methods.simulator.may_solve
    cautions = _gravest_first(
        *ratings.cautions,
        *further.remarks,
        *learned.remarks,
        *remarks_on(ratings, gsi_measured),
        Caution("yield_unknown", no_yield, "The simulation of its yield gave no answer."),
    )
    reasons = reasons_for(ratings, cautions, site)
    margins = margins_of(ratings, site)
    by_carter = ratings.fos == ratings.checks.crown.fos
    columns = {
        "id": pillars.ids,
        "risk": ratings.risks,
        "p_failure": ratings.p_failure,
        "fos": ratings.fos,
        "method": np.where(by_carter, "carter", ratings.strengths.method),
        "state": ratings.states,
        "observed": np.where(pillars.given("observed"), pillars.words["observed"], np.nan),
        "inspected": np.full(len(pillars), np.nan, dtype=object),
        "stress": ratings.loads.stress,
        "strength": ratings.strengths.governing,
        "yielded_fraction": yielded,
        "flags": pd.Series(reasons.flags, dtype=object),
        "reason": reasons.texts,
        "action": actions_for(ratings, cautions),
        "inspection_months": site.inspection_months[ratings.levels],
        "measure_next": _measure_next(ratings, gsi_measured, site),
        "margin_width": margins.width,
        "margin_strength": margins.strength,
        "p_unstable": (1 - ratings.p_failure - ratings.p_stable).clip(0),
        "p_stable": ratings.p_stable,
        "spread": ratings.computed.spread,
        **check_columns(ratings),
        **further.columns,
        **learned.columns,
        **input_columns(ratings, mine.account.stated),
        **{STRENGTH_PREFIX + name: column for name, column in _every_strength(ratings).items()},
    }
    table = pd.DataFrame(columns | dict(further.columns))  # an addendum may fill in an input
    rated = ratings.rated
    texts = [(each.flag, each.text) for each in cautions if each.text and each.where[rated].any()]
    return Rows(table if rated.all() else table[rated], list(dict.fromkeys(texts)))


def weights_of(pillars: pd.DataFrame) -> pd.Series:
    """Each pillar's consequence. A blank takes the heaviest; if all are blank, each weighs 1."""
    if "consequence" in pillars and pillars["consequence"].notna().any():
        return pillars["consequence"].fillna(pillars["consequence"].max())
    return pd.Series(1.0, pillars.index)


def ranked(pillars: pd.DataFrame) -> pd.DataFrame:
    """Worst first: by risk, then p_failure times any consequence, then FoS."""
    level = pd.Categorical(pillars["risk"], RISKS).codes
    expected_loss = pillars["p_failure"] * weights_of(pillars)
    order = np.lexsort((pillars["fos"], -expected_loss, -level))
    return pillars.take(order)


def _gravest_first(*cautions: Caution) -> list[Caution]:
    """The cautions that some pillar has, by the risk that they ask for."""
    raised = [caution for caution in cautions if caution.where.any()]
    return sorted(raised, key=lambda caution: -caution.least_risk)


def _measure_next(ratings: Ratings, gsi_measured: Flags, site: Site) -> Words:
    """The measurement that would tell most; None for a pillar at low risk, or seen to have failed."""
    at_risk = ratings.rated & (ratings.levels > LOW) & ~ratings.pillars.seen("failed")
    for_the_pillar = among(at_risk, most_telling(ratings, at_risk, gsi_measured, site), None)
    return to_measure(ratings, otherwise=for_the_pillar)


def _learned(ratings: Ratings, model: Model) -> Addendum:
    """A trained model's columns.

    Outside its data, its figures are shown only where they worsen the rating (safety rule 3).
    """
    view = ratings.learned
    assert view is not None
    outside = among(view.asked, model.outside(view.inputs[view.asked]), False)
    worsens = view.calls("failed") | view.calls("unstable")
    worsens |= view.p_failure >= np.maximum(ratings.computed.failure, 0.01)
    shown = view.asked & (~outside | worsens)
    states = np.array(STATES, dtype=object)[likeliest(view.chances)]
    return Addendum(
        columns={
            "model_state": np.where(shown, states, np.nan),
            "model_p_failure": np.where(shown, view.p_failure, np.nan),
            "model_p_stable": np.where(shown, view.p_stable, np.nan),
        },
        remarks=[Caution("model_outside", outside, "It lies outside the trained model's data.")],
    )


def _every_strength(ratings: Ratings) -> Columns:
    """The views that take part, and the other formulas for comparison."""
    pillars = ratings.pillars
    strengths = ratings.strengths
    bare = bare_strengths(pillars)
    if np.isnan(bare["site"]).all():
        del bare["site"]
    shown = {name: strength * strengths.on_formulas for name, strength in bare.items()}
    shown["simulation"] = np.full(len(pillars), np.nan)
    for name, strength in strengths.views.items():
        shown[name] = np.where(np.isfinite(strength), strength, shown[name])
    return shown
