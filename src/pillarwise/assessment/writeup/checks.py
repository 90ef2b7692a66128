"""What a register says of the roof, floor and crown: columns, reasons, findings and assumptions."""

from typing import Any

import numpy as np

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.checks.roof import FRICTION
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import HIGH, Site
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
        rows = check.ran | (check.p_failure >= site.risk_limits[0])
        for i, text in zip(np.flatnonzero(rows), _in_words(mode, check.take(rows)), strict=True):
            figures[i] = f"{text} {figures[i]}" if modes[i] == mode else f"{figures[i]} {text}"
    return figures


def _in_words(mode: str, check: Check) -> list[str]:
    def roof(i: int, fos: float, capacity: float, demand: float) -> str:
        if fos != fos:
            return "Roof: it may fall, even at the best of what is not given."
        how = f"strength {capacity:.1f} MPa, thrust {demand:.1f} MPa"
        if np.isclose(fos, check.details["buckling_fos"][i]):
            sag = check.details["deflection"][i]
            how = (
                "it snaps through"
                if sag != sag
                else f"it sags {1000 * sag:.0f} mm towards buckling"
            )
        return f"Roof: over {check.details['span'][i]:.1f} m, {how}, FoS {fos:.2f}."

    def floor(i: int, fos: float, capacity: float, demand: float) -> str:
        return f"Floor: bearing capacity {capacity:.1f} MPa, FoS {fos:.2f}."

    def crown(i: int, fos: float, capacity: float, demand: float) -> str:
        return f"Crown, by Carter: critical span {capacity:.1f} m, scaled span {demand:.1f} m, FoS {fos:.2f}."

    word = {"roof": roof, "floor": floor, "crown": crown}[mode]
    rows = zip(check.fos.tolist(), check.capacity.tolist(), check.demand.tolist(), strict=True)
    return [word(i, *row) for i, row in enumerate(rows)]


def to_measure(ratings: Ratings, otherwise: Words) -> Words:
    """Where a check governs, or the want of one, the measurement that would tell most."""
    roof, modes = ratings.checks.roof, ratings.modes
    by_roof = (modes == "roof") | (ratings.flagged("shallow_cover") & ratings.set_by_a_flag)
    rules = [
        *((by_roof & lacking, name) for name, lacking in roof.lacking.items()),
        (by_roof, "roof_bed"),
        (modes == "floor", "floor_cohesion"),
        ((modes == "crown") | ratings.checks.crown.lacking["q"], "q"),
    ]
    chosen = otherwise.copy()
    for where, name in reversed(rules):
        chosen[where & np.not_equal(otherwise, np.array(None))] = name
    return chosen


def skipped_checks(ratings: Ratings) -> list[str]:
    """Each check that did not run on every pillar that it applies to, and what would let it."""
    names = []
    for mode, check in ratings.checks.by_mode.items():
        skipped, ran = check.skipped & ratings.rated, check.ran & ratings.rated
        needs = [name for name, rows in check.lacking.items() if (rows & skipped).any()]
        if skipped.any():
            some = f" at {counted(skipped.sum(), 'pillar')}" if ran.any() else ""
            names.append(_UNCHECKED[mode] + some + (f" (give {listed(needs)})" if needs else ""))
        elif mode == "crown" and not ran.any():
            names.append(f"{_UNCHECKED[mode]} (none has that kind)")
    stopes = (ratings.pillars.in_stope & ratings.rated).any()
    return names + those_that_apply((stopes, "the walls and backs of stopes"))


def checks_addendum(evaluation: Evaluation) -> Addendum:
    ratings, site = evaluation.ratings, evaluation.mine.site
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
    checks, pillars = ratings.checks, ratings.pillars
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
                "to arch. "
                f"It is assumed to crush at {site.roof_strength_share:.0%} of roof_ucs (sd "
                f"{site.check_sd:g} in "
                f"the logarithm), under at least the thrust that grips joints of {FRICTION:g} degrees. Its "
                f"FoS against buckling is to the design limit of {DESIGN_LIMIT} %, and its probability that "
                f"of snapping through (sd {site.buckling_sd:g}). Wedges, and buckling under horizontal "
                "stress, are not covered."
            ),
        ),
        (
            ratings.flagged("sinkhole").any(),
            f"Fallen rock is assumed to bulk by {site.bulking:.0%}, so a fall may reach the surface through "
            f"{3 / site.bulking:.3g} times the height of the void. Without a least_cover, the depth is "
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
