"""How much each pillar can lose, and which input's doubt matters most."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.checks.crown import thickness_of
from pillarwise.assessment.nearby import Nearby
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.resizing import Resizing
from pillarwise.assessment.rock_mass import RockMass, resized_ratio
from pillarwise.assessment.site import Site
from pillarwise.rock import layout
from pillarwise.rock.arrays import Columns, Flags, Floats, Words, filled
from pillarwise.rock.features import CAUTIOUS, DESCRIBES, has

USUAL_DOUBT = {"ucs": 0.15, "width": 0.05, "height": 0.05, "stress": 0.1}  # shares
GSI_DOUBT = 5.0
ROCK_DOUBT, JOINT_DOUBT, BAND_DOUBT = 0.3, 0.4, 0.45  # shares of strength, where not mapped
_ROUGH_HALVINGS, _STRUCTURE_HALVINGS, _HALVINGS = 6, 10, 14


@dataclass(frozen=True)
class Margins:
    """The loss of `width` [m], and the share of `strength`, that would each bring the FoS to 1."""

    width: Floats
    strength: Floats


def margins_of(ratings: Ratings, site: Site) -> Margins:
    """A pillar that has failed has none."""
    standing = (ratings.fos >= 1) & ~ratings.pillars.seen("failed")
    nearby, rock = _some(ratings, standing)
    change = np.zeros(len(rock.ratio))  # of the rock mass's ratio, for a metre lost
    weaker = rock.ratio < 1
    if weaker.any():
        some, their_rock = nearby.take(weaker), rock.take(weaker)
        rough = _width_in_hand(some, their_rock.ratio, change[weaker], site, _ROUGH_HALVINGS)
        rough += some.sizes.width / 2 ** (_ROUGH_HALVINGS + 1)
        there = _ratio_with(layout.narrowed(some.given, rough), rough, some, their_rock, site)
        change[weaker] = (there - their_rock.ratio) / rough
    width = np.zeros(len(standing))
    width[standing] = _width_in_hand(nearby, rock.ratio, change, site, _HALVINGS)
    structure = ratings.resistance.structure.take(standing)
    if (rows := structure.affected).any():
        some = nearby.take(rows)
        rest = (rock.ratio[rows], change[rows], site, _STRUCTURE_HALVINGS)
        resizing = Resizing(structure.take(rows), some.given, site)
        in_hand = _width_in_hand(some, *rest, resizing)
        if (has(some.given, "joint") | has(some.given, "fabric")).any():
            turned = resizing.worst_for(layout.narrowed(some.given, in_hand))
            in_hand = np.minimum(in_hand, _width_in_hand(some, *rest, turned))
        width[np.flatnonzero(standing)[rows]] = in_hand
    # A crown's FoS goes as the root of its thickness.
    by_carter = thickness_of(ratings.pillars) * (1 - ratings.checks.crown.fos**-2)
    return Margins(np.fmin(width, by_carter.clip(0)), np.where(standing, 1 - 1 / ratings.fos, 0))


def most_telling(ratings: Ratings, rows: Flags, gsi_measured: Flags, site: Site) -> Words:
    """For some `rows`, the input whose doubt moves the FoS most."""
    nearby, rock = _some(ratings, rows)
    given, sizes = nearby.given, nearby.sizes
    fos = ratings.strengths.governing[rows] / nearby.stress
    means = {
        "ucs": given["ucs"],
        "width": sizes.width,
        "height": sizes.height,
        "stress": nearby.stress,
    }
    sd = {name: filled(given[f"{name}_sd"], USUAL_DOUBT[name] * means[name]) for name in means}
    taller = layout.narrowed(given, 0.0) | {"height": sizes.height + sd["height"]}
    poorer = given | {"gsi": given["gsi"] - filled(given["gsi_sd"], GSI_DOUBT)}
    poorer_ratio = _ratio_with(poorer, np.zeros(len(fos)), nearby, rock, site)
    losses = {
        "ucs": sd["ucs"] / given["ucs"],
        "width": 1 - nearby.fos(layout.narrowed(given, sd["width"]), rock.ratio, site) / fos,
        "height": 1 - nearby.fos(taller, rock.ratio, site) / fos,
        "stress": sd["stress"] / (nearby.stress + sd["stress"]),
        "gsi": np.where(gsi_measured[rows], 1 - poorer_ratio / rock.ratio, ROCK_DOUBT),
        "ldf": JOINT_DOUBT * ratings.pillars.joints_unknown[rows],
        "weak_band": BAND_DOUBT * nearby.defects.banded,
    }
    lost = 1 - nearby.defects.ratios.all
    for name in CAUTIOUS:  # a stand-in may be the whole cause of what its feature takes
        losses[name] = lost * (has(given, DESCRIBES[name]) & np.isnan(given[name]))
    for defect, chance in ratings.computed.sliding.items():
        slides = chance[rows] >= site.risk_limits[0]
        losses[f"{defect}_friction"] = np.where(slides, 1.0, losses[f"{defect}_friction"])
    few = has(given, "joint") & (given["joints_per_pillar"] < 1)
    losses["joints_per_pillar"] = few * 1.001 * losses["joint_friction"]
    losses["stress_ratio"] = 0.999 * lost * ((given["dip"] > 0) & np.isnan(given["stress_ratio"]))
    return np.asarray(np.array(list(losses), dtype=object)[np.argmax(list(losses.values()), 0)])


def _some(ratings: Ratings, rows: Flags) -> tuple[Nearby, RockMass]:
    resistance = ratings.resistance
    nearby = Nearby.of(resistance, ratings.loads)
    return nearby.take(rows), resistance.rock.take(rows)


def _ratio_with(
    values: Columns, loss: Floats, nearby: Nearby, rock: RockMass, site: Site
) -> Floats:
    """The rock mass's ratio for other inputs, whose rooms are wider by a `loss`."""
    before = resized_ratio(nearby.sizes, rock.rooms, nearby.given, site)
    after = resized_ratio(layout.resolve(values), rock.rooms + loss, values, site)
    return rock.ratio * after / before


def _width_in_hand(
    nearby: Nearby,
    ratio: Floats,
    change: Floats,
    site: Site,
    halvings: int,
    resizing: Resizing | None = None,
) -> Floats:
    safe, step = np.zeros(len(ratio)), nearby.sizes.width
    for _ in range(halvings):
        step = step / 2
        trial = safe + step
        values = layout.narrowed(nearby.given, trial)
        resized = nearby if resizing is None else nearby.with_ratios(resizing.at(values))
        safe = np.where(resized.fos(values, ratio + change * trial, site) >= 1, trial, safe)
    return safe
