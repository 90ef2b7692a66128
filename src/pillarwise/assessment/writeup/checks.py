"""What a register says of the roof, floor and crown: columns, reasons, findings and assumptions."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.checks.roof import CONE, FRICTION
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import HIGH, MODERATE, Site
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.voussoir import DESIGN_LIMIT
from pillarwise.wording import Danger, agreeing, counted, decisive, listed, those_that_apply

_UNCHECKED = {"roof": "roof spans", "floor": "floor punching", "crown": "crown pillars"}


def check_columns(ratings: Ratings) -> dict[str, Any]:
    """`roof_fos` and so on, for each check that ran on some pillar."""
    columns: dict[str, Any] = {}
    for mode, check in ratings.checks.by_mode.items():
        if check.ran.any():
            figures = {"fos": check.fos, "capacity": check.capacity, "demand": check.demand}
            figures |= {"p_failure": np.where(check.ran, check.p_failure, np.nan), **check.details}
            columns |= {f"{mode}_{name}": values for name, values in figures.items()}
    return {"mode": ratings.modes, **columns} if columns else {}


def with_checks(figures: list[str], ratings: Ratings, site: Site) -> list[str]:
    """Each reason's figures, with those of its checks. The way to fail that governs comes first."""
    modes = ratings.modes
    for mode, check in ratings.checks.by_mode.items():
        rows = check.ran | (check.p_failure >= site.limit_of(MODERATE))
        sentences = _IN_WORDS[mode](check.take(rows))
        for i, text in zip(np.flatnonzero(rows), sentences, strict=True):
            figures[i] = f"{text} {figures[i]}" if modes[i] == mode else f"{figures[i]} {text}"
    return figures


def _figures_of(check: Check, *details: str) -> Iterator[tuple[float, ...]]:
    """For each pillar: the FoS, the capacity, the demand, and then these `details`."""
    columns = [check.fos, check.capacity, check.demand, *(check.details[name] for name in details)]
    return zip(*(column.tolist() for column in columns), strict=True)


def _roof_in_words(check: Check) -> Iterator[str]:
    for fos, strength, thrust, span, buckling_fos, sag in _figures_of(
        check, "span", "buckling_fos", "deflection"
    ):
        if math.isnan(fos):
            yield "Roof: it may fall, even at the best of what is not given."
            continue
        if not math.isclose(fos, buckling_fos, rel_tol=1e-5, abs_tol=1e-8):
            how = f"strength {strength:.1f} MPa, thrust {thrust:.1f} MPa"
        elif math.isnan(sag):
            how = "it snaps through"
        else:
            how = f"it sags {1000 * sag:.0f} mm towards buckling"
        yield f"Roof: over {span:.1f} m, {how}, FoS {fos:.2f}."


def _floor_in_words(check: Check) -> Iterator[str]:
    for fos, capacity, _ in _figures_of(check):
        yield f"Floor: bearing capacity {capacity:.1f} MPa, FoS {fos:.2f}."


def _crown_in_words(check: Check) -> Iterator[str]:
    for fos, critical, scaled in _figures_of(check):
        yield f"Crown, by Carter: critical span {critical:.1f} m, scaled span {scaled:.1f} m, FoS {fos:.2f}."


_IN_WORDS = {"roof": _roof_in_words, "floor": _floor_in_words, "crown": _crown_in_words}


def to_measure(ratings: Ratings, otherwise: Words) -> Words:
    """Where a check governs, or the want of one, the measurement that would tell most."""
    roof = ratings.checks.roof
    modes = ratings.modes
    by_roof = (modes == "roof") | (ratings.flagged("shallow_cover") & ratings.set_by_a_flag)
    rules = [
        *((by_roof & lacking, name) for name, lacking in roof.lacking.items()),
        (by_roof, "roof_bed"),
        (modes == "floor", "floor_cohesion"),
        ((modes == "crown") | ratings.checks.crown.lacking["q"], "q"),
    ]
    chosen = otherwise.copy()
    worth_measuring = pd.notna(otherwise)
    for where, name in reversed(rules):  # so that the first that holds is written last
        chosen[where & worth_measuring] = name
    return chosen


def skipped_checks(ratings: Ratings) -> list[str]:
    """Each check that did not run on every pillar that it applies to, and what would let it."""
    names = []
    for mode, check in ratings.checks.by_mode.items():
        skipped = check.skipped & ratings.rated
        ran = check.ran & ratings.rated
        needs = [name for name, rows in check.lacking.items() if (rows & skipped).any()]
        if skipped.any():
            some = f" at {counted(skipped.sum(), 'pillar')}" if ran.any() else ""
            names.append(_UNCHECKED[mode] + some + (f" (give {listed(needs)})" if needs else ""))
        elif mode == "crown" and not ran.any():
            names.append(f"{_UNCHECKED[mode]} (none has that kind)")
    stopes = (ratings.pillars.in_stope & ratings.rated).any()
    return names + those_that_apply((stopes, "the walls and backs of stopes"))


def checks_addendum(evaluation: Evaluation) -> Addendum:
    ratings = evaluation.ratings
    site = evaluation.mine.site
    return Addendum(findings=_findings(ratings, site), basis=_basis(ratings, site))


def _findings(ratings: Ratings, site: Site) -> list[str]:
    standing = ratings.rated & ~ratings.pillars.seen("failed") & (ratings.loads.step == 0)
    roof, floor, crown = (
        standing & check.at_high_risk(site) for check in ratings.checks.by_mode.values()
    )
    thin = ratings.flagged("shallow_cover", HIGH) & ratings.rated
    sinks = roof & ratings.flagged("sinkhole")

    def names(rows: Flags) -> str:
        return listed(ratings.pillars.ids[rows])

    return those_that_apply(
        (roof.any(), Danger(f"The roof is at high risk of falling beside {names(roof)}.")),
        (
            sinks.any(),
            Danger(
                f"Beside {'those' if sinks.sum() == roof.sum() else names(sinks)}, a fall could reach the "
                "surface as a sinkhole: keep people off the ground above."
            ),
        ),
        (floor.any(), Danger(f"The floor is at high risk of giving way under {names(floor)}.")),
        (
            crown.any(),
            Danger(
                f"{agreeing(crown.sum(), 'Crown', 'Crowns')} {names(crown)} may cave: keep people off "
                "the ground above."
            ),
        ),
        (
            thin.any(),
            Danger(
                f"The rooms beside {counted(thin.sum(), 'pillar')} are wider than their cover: a roof fall "
                "could reach the surface, and the roof is not checked."
            ),
        ),
    )


def _basis(ratings: Ratings, site: Site) -> list[str]:
    checks = ratings.checks
    pillars = ratings.pillars
    return those_that_apply(
        (
            any(check.ran.any() for check in checks.by_mode.values()),
            "p_failure is the highest of the pillar's own and those of its checks; mode says which.",
        ),
        (
            checks.roof.ran.any(),
            decisive(
                "The roof is a voussoir beam of the lowest bed, unsupported, across the widest circle on a "
                "plan or a table's crossing. It bears its own weight, and any cover that is too thin "
                f"to arch. It is assumed to crush at {site.roof_strength_share:.0%} of roof_ucs "
                f"(sd {site.check_sd:g} in the logarithm), "
                f"under at least the thrust that grips joints of {FRICTION:g} degrees. Its "
                f"FoS against buckling is to the design limit of {DESIGN_LIMIT} %, and its probability that "
                f"of snapping through (sd {site.buckling_sd:g}). Wedges, and buckling under horizontal "
                "stress, are not covered."
            ),
        ),
        (
            ratings.flagged("sinkhole").any(),
            f"Fallen rock is assumed to bulk by {site.bulking:.0%}, so a fall may reach the surface through "
            f"{CONE / site.bulking:.3g} times the height of the void. Without a least_cover, the depth is "
            "taken to be all rock, over the roof.",
        ),
        (
            ratings.flagged("shallow_cover").any(),
            "Until the roof is checked, risk is at least high beside a room that is wider than its cover, "
            f"and is assumed moderate from {site.wide_room_share:.0%} of it.",
        ),
        (
            checks.floor.ran.any(),
            "The floor's bearing capacity is Prandtl's, raised for a thin layer, with an assumed sd of "
            f"{site.check_sd:g} in its logarithm. Its factors are unchecked against their original source.",
        ),
        (
            pillars.in_stope.any(),
            "Stope ribs are rated by Potvin, and sills and crowns by Sjoberg, where that is under the "
            "site's formula. Their height is across the orebody. Those formulas come from steep orebodies, "
            "so dip takes no more off them there.",
        ),
        (
            checks.crown.ran.any(),
            "A crown's FoS is the lower of that and Carter's, whose constants are unchecked against their "
            "original source. Without a length, it is endless along the strike.",
        ),
        (
            (checks.crown.ran & ~pillars.given("q")).any(),
            "Where a crown has no q, that is taken from its GSI, which allows for neither water nor low "
            "stress. Give q where the rock is wet or loose.",
        ),
    )
