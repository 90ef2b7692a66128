"""What arithmetic misses: flags that hold a pillar at some least risk (safety rules 5 to 8)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.anchors import allows_for_dip
from pillarwise.assessment.learned import LearnedView
from pillarwise.assessment.loading import Loads, tributary_stress
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import CRITICAL, HIGH, LOW, MODERATE, Site
from pillarwise.assessment.strengths import Strengths
from pillarwise.rock.arrays import ByPillar, Flags, Floats
from pillarwise.rock.features import DEFINED_BY, DESCRIBES, is_stated, stray
from pillarwise.rock.formulas import METHODS, SLENDER
from pillarwise.rock.load import room_width_for

STEEP = 20.0  # degrees
STOPE = 45.0  # degrees: past any room-and-pillar mine
_FLAGS = {"joint": "joint", "fabric": "fabric", "band": "weak_band", "floor": "weak_floor"}
LARGE_COLLAPSE = 12
"""Pillars. So many slender ones, side by side, have collapsed together in stone mines."""


@dataclass(frozen=True)
class Caution:
    """A `flag` on some pillars, the sentence that it adds to their reasons, and their least risk."""

    flag: str
    where: Flags
    text: str
    least_risk: int = LOW


@dataclass(frozen=True)
class Surroundings(ByPillar):
    """What a pillar's own row does not say. It is `clustered` among enough slender pillars for a large
    collapse. It is `adrift` if it has no position, in a mine where failures shed load."""

    clustered: Flags
    adrift: Flags


def room_widths(pillars: Pillars, loads: Loads) -> Floats:
    """The rooms [m] that would give each pillar its tributary area in a regular layout."""
    sizes = pillars.layout
    return room_width_for(sizes.width, sizes.length, loads.concentration).round(9)


def of_inspection(pillars: Pillars) -> Iterator[Caution]:
    yield Caution("observed_failed", pillars.seen("failed"), "Observed as failed.", CRITICAL)
    yield Caution("observed_unstable", pillars.seen("unstable"), "Observed as unstable.", HIGH)
    text = "Its notes speak of damage, but it is not recorded as unstable or failed."
    yield Caution("damage_noted", pillars.damage_noted, text, MODERATE)


def of_load(pillars: Pillars, loads: Loads, fos: Floats, adrift: Flags) -> Iterator[Caution]:
    text = "It has no position, so the load that failures in its mine shed on it is not known."
    yield Caution("not_on_plan", adrift, text, MODERATE)
    text = "It fails under the load that other failures shed."
    yield Caution("cascade", loads.step > 1, text, CRITICAL)
    text = "It cannot carry its load."
    yield Caution("collapse", pillars.given("gsi") & (fos < 1), text, CRITICAL)
    share = loads.stress / tributary_stress(pillars, loads)
    given = pillars.given("stress")
    text = "The given stress is under half the tributary stress. Is it the virgin stress?"
    yield Caution("below_tributary", given & (share < 0.5), text, MODERATE)
    text = "The given stress is well under the tributary stress."
    yield Caution("below_tributary", given & (share >= 0.5) & (share < 0.9), text)


def of_structure(pillars: Pillars, clustered: Flags, site: Site) -> Iterator[Caution]:
    """`clustered` pillars are among enough slender ones for a large collapse."""
    text = (
        f"A weak band of unknown make crosses it, so strength is taken at {site.band_factor:.0%}."
    )
    yield Caution("weak_band", pillars.banded, text, HIGH)
    unmapped = pillars.joints_unknown
    text = f"One of {LARGE_COLLAPSE} or more slender pillars that may collapse together."
    yield Caution("slender_cluster", clustered & unmapped, text, HIGH)
    yield Caution("slender_cluster", clustered & ~unmapped, text, MODERATE)
    text = f"Slender (w/h <= {SLENDER}): one joint can halve its strength."
    yield Caution("slender", pillars.slender, text, MODERATE)
    text = "Its joints are not mapped, which its probability allows for."
    yield Caution("joints_unmapped", unmapped, text, MODERATE)
    dip = np.where(allows_for_dip(pillars.numbers), 0, pillars.numbers["dip"])
    text = f"Dip over {STEEP:g} degrees: its strength allows for the shear of the stress ratio."
    yield Caution("steep_dip", (dip > STEEP) & ((dip <= STOPE) | pillars.in_stope), text)
    text = (
        f"Dip over {STOPE:g} degrees: shear is allowed for, but the formulas are for flatter seams. "
        "If it is a stope rib, a sill or a crown, give its kind."
    )
    yield Caution("steep_dip", (dip > STOPE) & ~pillars.in_stope, text, MODERATE)


def of_defects(pillars: Pillars) -> Iterator[Caution]:
    """Each defect that a pillar has, and what is assumed of it. Its figures say what it takes."""
    for defect, flag in _FLAGS.items():
        yield Caution(flag, pillars.has(defect), "")
        blank = ~(pillars.given(f"{defect}_friction") & pillars.given(f"{defect}_cohesion"))
        text = f"Its {defect} has a cautious strength where none is given."
        yield Caution("strength_assumed", pillars.has(defect) & blank, text)
    text = "Its FoS is a mean over pillars with a joint and without. Map which have one."
    yield Caution("joint", pillars.has("joint") & (pillars.numbers["joints_per_pillar"] < 1), text)


def of_support(pillars: Pillars, credit: Floats) -> Iterator[Caution]:
    yield Caution("supported", credit > 1, "")
    text = "Its fill earns no strength: it is loose or low, or beside a band of unknown make."
    yield Caution("fill_not_credited", pillars.has("fill") & (credit <= 1), text)


def of_uncounted(pillars: Pillars) -> Iterator[Caution]:
    """Features that the input describes or speaks of, without the quantity that would make them count."""
    described = {feature: np.zeros(len(pillars), dtype=bool) for feature in DEFINED_BY}
    for name, where in stray(pillars.numbers):
        described[DESCRIBES[name]] |= where
    del described["band"]  # that is a band of unknown make
    for feature, where in described.items():
        text = f"Its {feature} is described, but does not count without {DEFINED_BY[feature][0]}."
        yield Caution("feature_unused", where, text, LOW if feature == "fill" else MODERATE)
    text = "Its joint_dip does not count, since joints_per_pillar is 0."
    yield Caution("feature_unused", pillars.given("joint_dip") & ~pillars.has("joint"), text)
    otherwise = {"band": pillars.banded, "joint": pillars.given("ldf") | pillars.has("fabric")}
    for defect, noted in pillars.defects_noted.items():
        heeded = is_stated(pillars.numbers, defect) | otherwise.get(defect, False)
        kind = _FLAGS[defect].replace("_", " ")
        text = (
            f"The table speaks of a {kind}, which does not count without {DEFINED_BY[defect][0]}."
        )
        yield Caution("defect_noted", noted & ~heeded, text, MODERATE)


def of_sliding(chances: Mapping[str, Floats], site: Site) -> Iterator[Caution]:
    for defect, chance in chances.items():
        cause = (
            "the seam's shear is" if defect == "band" else "it daylights or nearly, and its dip is"
        )
        text = f"It may slide on its {defect}: {cause} near or past what friction holds."
        yield Caution("may_slide", chance >= site.limit_of(MODERATE), text, MODERATE)


def of_ranges(pillars: Pillars, strengths: Strengths) -> Iterator[Caution]:
    """Inputs outside the range of any view that takes part, not just the lowest.

    On the weak side of its range a view may be wrongly high; on the strong side it is held at its
    limit.
    """
    sizes = pillars.layout
    values = {**pillars.numbers, "width_to_height": sizes.width_to_height, "height": sizes.height}
    held = np.zeros(len(pillars), dtype=bool)
    for name, strength in strengths.views.items():
        method = METHODS[name]
        takes_part = np.isfinite(strength)
        for quantity, (low, high) in method.ranges.items():
            weaker = values[quantity] < low
            stronger = values[quantity] > high
            if quantity == "height":
                weaker, stronger = stronger, weaker
            shown = "w/h" if quantity == "width_to_height" else quantity
            text = f"Outside the range of {method.title} ({shown} {low:g} to {high:g})."
            yield Caution("outside_range", takes_part & weaker, text, MODERATE)
            if name != "simulation":
                held |= takes_part & stronger
    text = "Wider or stronger than a formula's cases, so it is rated at that formula's limit."
    yield Caution("held_at_limit", held, text)


def of_model(view: LearnedView) -> Iterator[Caution]:
    for state, least_risk in [("failed", CRITICAL), ("unstable", HIGH)]:
        text = f"The trained model calls it {state}."
        yield Caution(f"model_{state}", view.calls(state), text, least_risk)
    yield Caution("model_not_applied", ~view.asked, "The trained model lacks an input for it.")
