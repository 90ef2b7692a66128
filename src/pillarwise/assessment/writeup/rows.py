"""A register's row for each pillar: its figures, its flags, and its reason in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.actions import SPREADING, actions_for
from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.anchors import OF_KIND, by_site
from pillarwise.assessment.cautions import Caution, room_widths
from pillarwise.assessment.evaluation import Methods
from pillarwise.assessment.margins import margins_of, most_telling
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.register import COMPUTED_PREFIX, STRENGTH_PREFIX
from pillarwise.assessment.scatter import scattered
from pillarwise.assessment.site import LOW, RISKS
from pillarwise.assessment.unknowns import stated_gsi
from pillarwise.assessment.writeup.checks import check_columns, to_measure, with_checks
from pillarwise.assessment.writeup.structure import corrections
from pillarwise.assessment.yielding import has_yield, yielded_fractions
from pillarwise.learning.metrics import likeliest
from pillarwise.learning.model import Model
from pillarwise.rock.arrays import Columns, Flags, Words, filled
from pillarwise.rock.formulas import FORMULAS, METHODS
from pillarwise.rock.probability import STABLE_ABOVE
from pillarwise.rock.quantities import ROOF, SCATTERED, STATES, STRUCTURE

_FILLED_IN = ("width", "length", "height", "gsi", "consequence")
_OPTIONAL = [
    *("mine", "domain", "panel", "kind", "x", "y", "elevation", "consequence"),
    *("depth", "least_cover", "density", "dip", "stress_ratio"),
    *("gsi", "rmr", "q", "mi", "disturbance", "ldf", "weak_band", "residual_stress"),
    *STRUCTURE,
    *ROOF,
    *("grade", "keep", "treated", "surveyed", "earlier_width", "earlier_surveyed"),
    *(f"{name}_sd" for name in SCATTERED),
]


@dataclass(frozen=True)
class Rows:
    """The rated pillars, in input order and indexed by position; and each flag with each of its texts."""

    table: pd.DataFrame
    flag_texts: list[tuple[str, str]]


def pillar_rows(mine: Mine, ratings: Ratings, methods: Methods, further: Addendum) -> Rows:
    site, pillars = mine.site, ratings.pillars
    gsi_measured = ~np.isnan(stated_gsi(mine.pillars.numbers))
    learned = Addendum() if methods.model is None else _learned(ratings, methods.model)
    yielded = yielded_fractions(ratings, site, methods.simulator)
    no_yield = has_yield(ratings) & np.isnan(yielded) & methods.simulator.may_solve
    found = [
        *ratings.cautions,
        *further.remarks,
        *learned.remarks,
        *_remarks(ratings, gsi_measured),
        Caution("yield_unknown", no_yield, "The simulation of its yield gave no answer."),
    ]
    found = sorted((c for c in found if c.where.any()), key=lambda caution: -caution.least_risk)
    flags, sentences = _spell_out(found, len(pillars))
    spreads = np.zeros(len(pillars), dtype=bool)
    for caution in found:
        spreads |= caution.where & (caution.flag in SPREADING)
    at_risk = ratings.rated & (ratings.levels > LOW) & ~pillars.seen("failed")
    measure_next = np.full(len(pillars), None, dtype=object)
    measure_next[at_risk] = most_telling(ratings, at_risk, gsi_measured, site)
    margins = margins_of(ratings, site)
    months = np.array([site.inspection.get(risk, np.nan) for risk in RISKS], dtype=float)
    method = ratings.strengths.method
    figures = with_checks(_figures(ratings, method), ratings, site)
    columns = {
        "id": pillars.ids,
        "risk": ratings.risks,
        "p_failure": ratings.p_failure,
        "fos": ratings.fos,
        "method": np.where(ratings.fos == ratings.checks.crown.fos, "carter", method),
        "state": ratings.states,
        "observed": np.where(pillars.given("observed"), pillars.words["observed"], np.nan),
        "inspected": np.full(len(pillars), np.nan, dtype=object),
        "stress": ratings.loads.stress,
        "strength": ratings.strengths.governing,
        "yielded_fraction": yielded,
        "flags": pd.Series(flags, dtype=object),
        "reason": [a + b for a, b in zip(figures, sentences, strict=True)],
        "action": actions_for(ratings, spreads),
        "inspection_months": months[ratings.levels],
        "measure_next": to_measure(ratings, measure_next),
        "margin_width": margins.width,
        "margin_strength": margins.strength,
        "p_unstable": (1 - ratings.p_failure - ratings.p_stable).clip(0),
        "p_stable": ratings.p_stable,
        "spread": ratings.computed.spread,
        **check_columns(ratings),
        **further.columns,
        **learned.columns,
        **_inputs(ratings, mine.account.stated),
        **{STRENGTH_PREFIX + name: column for name, column in _every_strength(ratings).items()},
    }
    table = pd.DataFrame(columns | dict(further.columns))  # an addendum may fill in an input
    texts = [(c.flag, c.text) for c in found if c.text and (c.where & ratings.rated).any()]
    return Rows(table if ratings.rated.all() else table[ratings.rated], list(dict.fromkeys(texts)))


def weights_of(pillars: pd.DataFrame) -> pd.Series:
    """Each one's consequence. Unknown is not light."""
    if "consequence" in pillars and pillars["consequence"].notna().any():
        return pillars["consequence"].fillna(pillars["consequence"].max())
    return pd.Series(1.0, pillars.index)


def ranked(pillars: pd.DataFrame) -> pd.DataFrame:
    """Worst first: by risk, then p_failure times any consequence, then FoS."""
    level = pd.Categorical(pillars["risk"], RISKS).codes
    order = np.lexsort((pillars["fos"], -pillars["p_failure"] * weights_of(pillars), -level))
    return pillars.take(order)


def computed_inputs(rows: pd.DataFrame, mine: Mine) -> pd.DataFrame:
    """The inputs that the `rows` show although nobody gave them. They are indexed by position.

    With these, a register that is read again can tell its own figures from ones typed over them.
    """
    given = {name: column[rows.index] for name, column in mine.pillars.numbers.items()}
    own_extraction = np.isclose(given["extraction"], rows["extraction"])
    drawn = any(placement.drawn for placement in mine.placements)
    computed = {name: np.isnan(given[name]) for name in _FILLED_IN} | {
        "width_to_height": ~np.isnan(given["width"] + given["height"]),
        "extraction": ~own_extraction,
        # Where a table cannot show the outlines or the extraction that was given, the rooms stand in.
        "room_width": np.isnan(given["room_width"])
        & (np.isnan(given["extraction"]) | own_extraction)
        & (not drawn),
        "ldf": (given["ldf"] != np.asarray(rows.get("ldf"))) & pd.notna(rows.get("ldf")),
        "stress": given["stress"] != rows["stress"].to_numpy(),
    }
    return pd.DataFrame(
        {
            COMPUTED_PREFIX + name: rows[name].where(where)
            for name, where in computed.items()
            if name in rows and (name == "stress" or where.any())
        }
    )


def _figures(ratings: Ratings, method: Words) -> list[str]:
    """The first sentence of each reason, and what the calibration did."""
    pillars, strengths = ratings.pillars, ratings.strengths
    titles = np.array([METHODS[name].title for name in strengths.anchor.tolist()], dtype=object)
    ldf = np.fmin(pillars.numbers["ldf"], ratings.resistance.structure.ratios.ldf)
    bears_ldf = np.isin(strengths.anchor, ["esterhuizen", *OF_KIND])
    factored = (ldf < 1) & bears_ldf & ~strengths.by_own_joint
    titles[factored] += [f" with an ldf of {factor:.2f}" for factor in ldf[factored].tolist()]
    corrected = method == "simulation"
    titles[corrected] += corrections(ratings, corrected)
    stress = ratings.loads.stress
    figures = (titles, strengths.governing, stress, strengths.governing / stress)
    texts = [
        f"{title}: strength {strength:.1f} MPa, load {load:.1f} MPa, FoS {fos:.2f}."
        for title, strength, load, fos in zip(*(column.tolist() for column in figures), strict=True)
    ]
    for i in np.flatnonzero(np.abs(strengths.calibration - 1) > 1e-9).tolist():
        texts[i] += (
            f" Calibrated to the inspections: strength times {strengths.calibration[i]:.2f}."
        )
    doubt = ratings.resistance.factors.doubt.of(pillars.layout.slender, ratings.resistance.flawed)
    for i in np.flatnonzero(doubt < 1).tolist():
        texts[i] += (
            f" Calibrated in its probability alone: pillars like it have failed, as if they had "
            f"{doubt[i]:.2f} of this strength."
        )
    return texts


def _remarks(ratings: Ratings, gsi_measured: Flags) -> Iterator[Caution]:
    pillars, strengths = ratings.pillars, ratings.strengths
    text = "That is from an earlier register: no later inspection has cleared it."
    yield Caution("damage_carried", pillars.carried, text)
    for name, strength in strengths.views.items():
        method = METHODS[name]
        short = (strength / ratings.loads.stress < method.acceptance) & (ratings.fos > STABLE_ABOVE)
        short &= (name == "simulation") | (ratings.resistance.structure.credit == 1)
        text = f"Under the FoS of {method.acceptance} accepted for {method.title}."
        yield Caution("below_acceptance", short, text)
    highest = np.max([np.where(np.isinf(s), 0, s) for s in strengths.views.values()], axis=0)
    text = "The methods that apply differ widely; the lowest strength is used."
    sound = strengths.governing / np.minimum(ratings.resistance.structure.ratios.all, 1)
    yield Caution("views_differ", highest > 1.5 * sound, text)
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


def _learned(ratings: Ratings, model: Model) -> Addendum:
    """Outside its data a model's figures are shown only where they worsen the rating (safety rule 3)."""
    view = ratings.learned
    assert view is not None
    outside = np.zeros(len(view.asked), dtype=bool)
    outside[view.asked] = model.outside(view.inputs[view.asked])
    worsens = view.calls("failed") | view.calls("unstable")
    worsens |= view.chances[:, -1] >= np.maximum(ratings.computed.failure, 0.01)
    shown = view.asked & (~outside | worsens)
    states = np.array(STATES, dtype=object)[likeliest(view.chances)]
    return Addendum(
        columns={
            "model_state": np.where(shown, states, np.nan),
            "model_p_failure": np.where(shown, view.chances[:, -1], np.nan),
            "model_p_stable": np.where(shown, view.chances[:, 0], np.nan),
        },
        remarks=[Caution("model_outside", outside, "It lies outside the trained model's data.")],
    )


def _spell_out(found: list[Caution], count: int) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each row's flags and sentences, worded once for each combination that occurs."""
    codes = np.zeros(count, dtype=np.intp)
    for caution in found:
        codes = pd.factorize(2 * codes + caution.where)[0]
    examples = dict(zip(codes.tolist(), range(count), strict=True))
    raised = {
        code: [caution for caution in found if caution.where[row]] for code, row in examples.items()
    }
    flags = {code: tuple(dict.fromkeys(c.flag for c in some)) for code, some in raised.items()}
    texts = {code: "".join(f" {c.text}" for c in some if c.text) for code, some in raised.items()}
    return [flags[code] for code in codes.tolist()], [texts[code] for code in codes.tolist()]


def _every_strength(ratings: Ratings) -> Columns:
    """The views that take part, and the other formulas for comparison."""
    pillars, strengths = ratings.pillars, ratings.strengths
    sizes = pillars.layout.width, pillars.layout.height, pillars.numbers["ucs"]
    shown = {name: formula(*sizes) * strengths.on_formulas for name, formula in FORMULAS.items()}
    if not np.isnan(own := by_site(pillars.numbers, *sizes[:2])).all():
        shown["site"] = own * strengths.on_formulas
    shown["simulation"] = np.full(len(pillars), np.nan)
    for name, strength in strengths.views.items():
        shown[name] = np.where(np.isfinite(strength), strength, shown[name])
    return shown


def _inputs(ratings: Ratings, stated: frozenset[str]) -> dict[str, Any]:
    """The inputs as understood (safety rule 11)."""
    pillars, loads = ratings.pillars, ratings.loads
    sizes, given = pillars.layout, pillars.numbers
    rib = np.isinf(sizes.length)
    tributary = sizes.virgin_normal * loads.concentration
    origins = np.array(["given", "whole_mine", "tributary"], dtype=object)
    origin = np.select([pillars.given("stress"), loads.stress == loads.elastic], [0, 1], 2)
    shed = {"shed_stress": loads.stress - given["stress"]}
    structure = ratings.resistance.structure
    columns = {**given, **pillars.words, "ldf": np.fmin(given["ldf"], structure.ratios.ldf)}
    if np.isfinite(columns["ldf"]).any():
        stated |= {"ldf"}
    if pillars.given("gsi").any():
        stated |= {"gsi"}
    return {
        "row": pillars.rows,
        "shape": np.select([rib, sizes.length > sizes.width], ["rib", "rectangular"], "square"),
        "width": sizes.width,
        "length": np.where(rib, np.nan, sizes.length),
        "height": sizes.height,
        "width_to_height": sizes.width_to_height,
        "room_width": filled(sizes.room_width.round(9), room_widths(pillars, loads)),
        "extraction": 1 - 1 / loads.concentration,
        "tributary_stress": tributary,
        "stress_from": origins[origin],
        **(shed if (shed["shed_stress"] > 0).any() else {}),
        "ucs": given["ucs"],
        **({"structure_ratio": structure.ratios.all} if structure.affected.any() else {}),
        **{name: columns[name] for name in _OPTIONAL if name in stated},
    }
