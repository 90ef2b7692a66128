"""Flags for what the checks found, and for what they could not run on (safety rule 5)."""

from collections.abc import Iterator

import numpy as np

from pillarwise.assessment.cautions import Caution, room_widths
from pillarwise.assessment.checks import Checks
from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.checks.crown import thickness_of
from pillarwise.assessment.checks.roof import may_sink
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import HIGH, LOW, MODERATE, Site
from pillarwise.rock.crown import STEEP_ENOUGH

_OPENING_SLACK = 0.99  # for its sampling, so that a plain room counts as just its width
_FAILURES = {"roof": "roof_fall", "floor": "floor_punching", "crown": "crown_failure"}


def of_checks(checks: Checks, pillars: Pillars, loads: Loads, site: Site) -> Iterator[Caution]:
    for mode, check in checks.by_mode.items():
        yield Caution(_FAILURES[mode], check.p_failure >= site.limit_of(MODERATE), "")
        yield Caution(_FAILURES[mode], check.fos < 1, "", HIGH)
    yield from _of_unchecked_roof(checks.roof, pillars, loads, site)
    yield from _of_unchecked_crown(checks.crown, pillars)
    text = "Its cover is thin enough for a fall to reach the surface as a sinkhole."
    yield Caution("sinkhole", may_sink(pillars, site), text)
    for name, lacking in checks.floor.lacking.items():
        text = f"Its floor is not checked for bearing without {name}."
        yield Caution("floor_unchecked", lacking & pillars.has("floor"), text)


def _of_unchecked_roof(
    check: Check, pillars: Pillars, loads: Loads, site: Site
) -> Iterator[Caution]:
    """Rooms that are wide for their cover, and what the check of their roof lacks.

    The rooms of a pillar that fails in a cascade are those of the collapse, and say nothing more.
    """
    rooms = np.fmax(room_widths(pillars, loads), loads.opening * _OPENING_SLACK)
    over_cover = np.where((loads.step > 1) | ~check.skipped, np.nan, rooms / pillars.cover)
    text = "Its rooms are wider than their cover, and the roof is not checked."
    yield Caution("shallow_cover", over_cover > 1, text, HIGH)
    share = site.wide_room_share
    text = f"Its rooms are wider than {share:.0%} of their cover, and the roof is not checked."
    yield Caution("shallow_cover", (over_cover > share) & (over_cover <= 1), text, MODERATE)
    for name, lacking in check.lacking.items():
        text = f"Its roof is not checked without {name}."
        yield Caution("roof_unchecked", lacking & pillars.has_roof, text, LOW)


def _of_unchecked_crown(check: Check, pillars: Pillars) -> Iterator[Caution]:
    """As with a roof, it is worse where the span is wider than the rock over it is thick."""
    thin = pillars.layout.height > thickness_of(pillars)
    text = "It is over twice as thick as it is deep. If its depth is to its underside, give least_cover."
    in_the_air = thickness_of(pillars) > 2 * pillars.numbers["depth"]
    yield Caution("crown_unchecked", check.ran & in_the_air, text, MODERATE)
    causes = {
        "Its crown is not checked without q, rmr or gsi.": check.lacking["q"],
        f"Its crown is not checked: Carter's method holds from a dip of {STEEP_ENOUGH:g} degrees. Over "
        "a flatter working, check the roof of its rooms.": pillars.numbers["dip"] < STEEP_ENOUGH,
    }
    for text, cause in causes.items():
        yield Caution("crown_unchecked", check.skipped & cause & thin, text, HIGH)
        yield Caution("crown_unchecked", check.skipped & cause & ~thin, text, MODERATE)
