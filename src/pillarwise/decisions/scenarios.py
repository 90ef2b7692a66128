"""A site's scenarios: the mine as it would be in each year, evaluated afresh."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.due import years_before
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import HIGH, Scenario
from pillarwise.decisions.edits import changed
from pillarwise.errors import InputError
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, filled
from pillarwise.wording import agreeing, counted, listed, those_that_apply

_MOST_ROWS = 5_000_000
_STALE = 0.05  # of a width: a loss since the survey that is worth a warning


@dataclass(frozen=True)
class Scaling:
    """The `rate` at which each wall retreats [m a year], and the `years` since its width was surveyed.

    Where either is `unknown`, the worst in the table stands in, for the neighbours' sake.
    """

    rate: Floats
    years: Floats
    unknown: Flags

    def width_loss(self, year: float) -> Floats:
        """What both walls will have lost between the survey and that year [m]."""
        return 2 * self.rate * (self.years + year)


def aged(mine: Mine, scenario: Scenario, scaling: Scaling, year: float) -> Mine:
    """The mine as it would be in that year of the scenario."""
    strength_left = (1 - scenario.strength_loss_rate) ** year
    if year >= scenario.flooding_year:
        strength_left *= 1 - scenario.flooding_loss
    return changed(
        mine,
        width_loss=scaling.width_loss(year),
        height_gain=scenario.bench_height if year >= scenario.bench_year else 0.0,
        strength_left=max(strength_left, 1e-12),
        surcharge=scenario.surcharge if year >= scenario.surcharge_year else 0.0,
    )


def scaling_of(pillars: Pillars, scenario: Scenario, today: date) -> Scaling:
    """The scenario's own rate; or that between a pillar's two surveys, if it is asked for and faster."""
    rate = np.full(len(pillars), scenario.scaling_rate)
    if not (scenario.scaling_rate or scenario.surveyed_scaling):
        return Scaling(rate, np.zeros(len(pillars)), np.zeros(len(pillars), dtype=bool))
    since = years_before(today, pillars, "surveyed")
    unknown = pillars.given("surveyed") & np.isnan(since)
    if scenario.surveyed_scaling:
        between = years_before(today, pillars, "earlier_surveyed") - since
        lost = (pillars.numbers["earlier_width"] - pillars.layout.width).clip(0)
        surveyed_rate = lost / 2 / np.where(between > 0, between, np.nan)
        needed = pillars.given("earlier_width") | (scenario.scaling_rate == 0)
        unknown |= needed & np.isnan(surveyed_rate)
        rate = np.fmax(rate, surveyed_rate)
    since = filled(since, 0.0)
    return Scaling(
        np.where(unknown, rate.max(), rate), np.where(unknown, since.max(), since), unknown
    )


def scenarios_addendum(evaluation: Evaluation) -> Addendum:
    """Year 0 is the register itself, unless a scenario asks for it and has something due by then."""
    mine = evaluation.mine
    site = evaluation.mine.site
    if not site.scenarios:
        return Addendum()
    count = sum(len({0, *scenario.years}) for scenario in site.scenarios)
    if len(mine.pillars) * count > _MOST_ROWS:
        raise InputError(f"the scenarios would give over {_MOST_ROWS:,} rows; report fewer years")
    today = site.date
    rated = evaluation.ratings.rated
    parts = []
    warnings = []
    for scenario in site.scenarios:
        scaling = scaling_of(mine.pillars, scenario, today)
        unknown = scaling.unknown | _cannot_bear_surcharge(mine.pillars, scenario)
        if 0 not in scenario.years:
            nobody = np.zeros_like(rated)
            parts.append(_rows(scenario, 0.0, evaluation.ratings, rated, unknown=nobody))
        label = f"Scenario '{scenario.name}'"
        for year in listener().track(scenario.years, len(scenario.years), label):
            then = evaluation.what_if(aged(mine, scenario, scaling, year)).ratings
            parts.append(_rows(scenario, year, then, rated, unknown))
        warnings += _warnings(
            mine.pillars, scenario, scaling, unknown=rated & unknown, known=rated & ~unknown
        )
    summary = pd.DataFrame(counts for counts, _ in parts)
    basis = [
        *map(described, site.scenarios),
        "Scenarios use the site's own rates and predict no date. Each year is a whole assessment of "
        "the mine as it would then be, with today's calibration.",
    ]
    if mine.pillars.given("surveyed").any():
        basis.append(f"Years count from {today}, and a pillar scales from the date of its survey.")
    return Addendum(
        tables={
            "scenarios": summary,
            "ageing": pd.concat([rows for _, rows in parts], ignore_index=True),
        },
        findings=_findings(summary, int((evaluation.ratings.fos[rated] < 1).sum())),
        warnings=warnings,
        basis=basis,
    )


def _findings(summary: pd.DataFrame, failing_today: int) -> list[str]:
    """The worst year of each scenario in which more pillars fail than do today."""
    worst_first = summary.sort_values("under_fos_1", ascending=False, kind="stable")
    worst = worst_first.drop_duplicates("scenario")
    return [
        f"In scenario '{name}', {count:,} {agreeing(count, 'is', 'are')} under a FoS of 1 by year {year:g}."
        for name, year, count in worst[["scenario", "year", "under_fos_1"]].to_numpy()
        if count > failing_today
    ]


def _cannot_bear_surcharge(pillars: Pillars, scenario: Scenario) -> Flags:
    """A given stress, with neither rooms nor a depth to say what a surcharge adds to it."""
    return (
        bool(scenario.surcharge) & np.isnan(pillars.layout.concentration) & ~pillars.given("depth")
    )


def _rows(
    scenario: Scenario, year: float, ratings: Ratings, listed_rows: Flags, unknown: Flags
) -> tuple[dict[str, object], pd.DataFrame]:
    """A year's counts, and its row for each of the `listed_rows`."""
    known = (ratings.rated & ~unknown)[listed_rows]
    fos = np.where(known, ratings.fos[listed_rows], np.nan)
    keys = {"scenario": scenario.name, "year": year}
    counts = {
        "under_fos_1": int((fos < 1).sum()),
        "high_or_critical": int((known & (ratings.levels[listed_rows] >= HIGH)).sum()),
        "unknown": int((~known).sum()),
    }
    columns = {
        "id": pd.Series(ratings.pillars.ids[listed_rows], dtype=object),
        "fos": fos,
        "p_failure": np.where(known, ratings.p_failure[listed_rows], np.nan),
        "risk": pd.Series(np.where(known, ratings.risks[listed_rows], np.nan), dtype=object),
    }
    return keys | counts, pd.DataFrame(keys | columns)


def _warnings(
    pillars: Pillars, scenario: Scenario, scaling: Scaling, unknown: Flags, known: Flags
) -> list[str]:
    stale = known & (scaling.width_loss(0) > _STALE * pillars.layout.width)
    return those_that_apply(
        (
            unknown.any(),
            f"Scenario '{scenario.name}' has no result for {counted(unknown.sum(), 'pillar')}. "
            "Surveyed scaling needs earlier_width and two past dates in order, best written as "
            f"2024-06-30; a surcharge needs the rooms or the depth. See {listed(pillars.ids[unknown])}.",
        ),
        (
            stale.any(),
            f"At the rate of scenario '{scenario.name}', {listed(pillars.ids[stale])} would have lost "
            f"over {_STALE:.0%} of the surveyed width by today. The register does not allow for that: "
            "survey again.",
        ),
    )


def described(scenario: Scenario) -> str:
    """A sentence with each rate and event that the scenario sets."""
    keys = [
        f"{name} {value:g}"
        for name, value in vars(scenario).items()
        if value and name not in ("name", "years")
    ]
    return f"Scenario '{scenario.name}': {', '.join(keys)}."
