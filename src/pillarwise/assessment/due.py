"""How old each inspection is, and when the next one is due."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import RISKS, Site
from pillarwise.rock.arrays import Flags, Floats, Indices, Words

_YEAR = 365.25  # days


def years_before(today: date, pillars: Pillars, column: str) -> Floats:
    """The age of each date in a column; NaN for one that is blank, was not understood, or is to come."""
    if not pillars.given(column).any():
        return np.full(len(pillars), np.nan)
    texts = pd.Series(pillars.words[column], dtype=str)
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    years = (pd.Timestamp(today, tz="UTC") - dates.dt.floor("D")).dt.days.to_numpy(float) / _YEAR
    return np.where(years >= 0, years, np.nan)


@dataclass(frozen=True)
class Ages:
    """The `years` since each pillar was inspected. One that is `unclear` has a date that cannot be used."""

    years: Floats
    unclear: Flags
    site: Site

    @staticmethod
    def of(pillars: Pillars, site: Site) -> "Ages":
        """The ages on the site's date. An inspection made since its own `today` counts as new."""
        latest = max(site.date, date.today())
        years = years_before(latest, pillars, "inspected") - (latest - site.date).days / _YEAR
        return Ages(years.clip(0), pillars.given("inspected") & np.isnan(years), site)

    @property
    def old(self) -> Flags:
        return (self.years > self.site.old_inspection) | self.unclear

    def days_left(self, levels: Indices) -> Floats:
        """Days until the next inspection at these risks; NaN without a date, or without an interval."""
        interval = np.floor(self.site.inspection_months[levels] * _YEAR / 12)
        return np.asarray(interval - np.round(self.years * _YEAR))

    def overdue(self, levels: Indices) -> Flags:
        return self.days_left(levels) < 0

    @property
    def overdue_at_every_risk(self) -> Flags:
        """The inspections that are overdue however their pillars turn out to be rated."""
        count = len(self.years)
        by_risk = [self.overdue(np.full(count, level)) for level in range(len(RISKS))]
        return np.asarray(np.all(by_risk, axis=0))

    def due(self, levels: Indices) -> Words:
        """The date of the next inspection, or None."""
        days = self.days_left(levels)
        dates = np.datetime64(self.site.date) + np.nan_to_num(days).astype("timedelta64[D]")
        return np.where(np.isnan(days), np.array(None), dates.astype(str).astype(object))
