"""How much each pillar can lose, and which input's doubt matters most."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.checks.crown import thickness_of
from pillarwise.assessment.nearby import Nearby
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.ratios import Ratios
from pillarwise.assessment.resizing import Resizing
from pillarwise.assessment.rock_mass import RockMass, resized_ratio
from pillarwise.assessment.site import MODERATE, Site
from pillarwise.assessment.structure import Structure
from pillarwise.rock import layout
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, among, filled, taken
from pillarwise.rock.features import CAUTIOUS, DESCRIBES, has

USUAL_DOUBT = {"ucs": 0.15, "width": 0.05, "height": 0.05, "stress": 0.1}  # shares
GSI_DOUBT = 5.0
# Shares of strength, where the rock, the joints or a band are not mapped.
ROCK_DOUBT = 0.3
JOINT_DOUBT = 0.4
BAND_DOUBT = 0.45
# Steps of the search for a margin. Those that ask a surrogate take fewer.
_HALVINGS = 14
_STRUCTURE_HALVINGS = 10
_ROUGH_HALVINGS = 6


@dataclass(frozen=True)
class Margins:
    """The loss of `width` [m], and the share of `strength`, that would each bring the FoS to 1."""

    width: Floats
    strength: Floats


def margins_of(ratings: Ratings, site: Site) -> Margins:
    """Each pillar's margins; 0 for one that has failed, or is computed to."""
    standing = (ratings.fos >= 1) & ~ratings.pillars.seen("failed")
    nearby = Nearby.of(ratings.resistance, ratings.loads).take(standing)
    rock = ratings.resistance.rock.take(standing)
    narrowing = _Narrowing(nearby, rock.ratio, _ratio_per_metre(nearby, rock, site))
    width = narrowing.width_in_hand(site, _HALVINGS)
    structure = ratings.resistance.structure.take(standing)
    if (rows := structure.affected).any():
        width[rows] = _with_structure(narrowing.take(rows), structure.take(rows), site)
    # A crown's FoS goes as the root of its thickness.
    by_carter = thickness_of(ratings.pillars) * (1 - ratings.checks.crown.fos**-2)
    return Margins(
        width=np.fmin(among(standing, width, 0.0), by_carter.clip(0)),
        strength=np.where(standing, 1 - 1 / ratings.fos, 0),
    )


@dataclass(frozen=True)
class _Narrowing(ByPillar):
    """Pillars that lose width. Their rock mass's ratio changes by so much for each metre lost."""

    nearby: Nearby
    rock_ratio: Floats
    ratio_per_metre: Floats

    def width_in_hand(self, site: Site, halvings: int, resizing: Resizing | None = None) -> Floats:
        """The most width [m] that each can lose and keep a FoS of 1, by bisection.

        Without a `resizing`, the ratios of their structure are held.
        """
        nearby = self.nearby
        safe = np.zeros(len(self.rock_ratio))
        step = nearby.sizes.width
        for _ in range(halvings):
            step = step / 2
            trial = safe + step
            values = layout.narrowed(nearby.given, trial)
            resized = nearby if resizing is None else nearby.with_ratios(resizing.at(values))
            fos = resized.fos(values, self.rock_ratio + self.ratio_per_metre * trial, site)
            safe = np.where(fos >= 1, trial, safe)
        return safe


def _ratio_per_metre(nearby: Nearby, rock: RockMass, site: Site) -> Floats:
    """The change in the rock mass's ratio for a metre of width lost, up to a rough margin."""
    weaker = rock.ratio < 1
    if not weaker.any():
        return np.zeros(len(weaker))
    nearby = nearby.take(weaker)
    rock = rock.take(weaker)
    ratio_held = _Narrowing(nearby, rock.ratio, np.zeros(len(rock.ratio)))
    half_the_last_step = nearby.sizes.width / 2 ** (_ROUGH_HALVINGS + 1)
    loss = ratio_held.width_in_hand(site, _ROUGH_HALVINGS) + half_the_last_step
    there = _ratio_with(layout.narrowed(nearby.given, loss), loss, nearby, rock, site)
    return np.asarray(among(weaker, (there - rock.ratio) / loss, 0.0))


def _with_structure(narrowing: _Narrowing, structure: Structure, site: Site) -> Floats:
    """The width in hand [m], where the ratios of structure move with it.

    The worst way for a plane to lie may be another in the narrower pillar, so that is tried too.
    """
    given = narrowing.nearby.given
    resizing = Resizing(structure, given, site)
    width = narrowing.width_in_hand(site, _STRUCTURE_HALVINGS, resizing)
    if not (has(given, "joint") | has(given, "fabric")).any():
        return width
    turned = resizing.worst_for(layout.narrowed(given, width))
    return np.minimum(width, narrowing.width_in_hand(site, _STRUCTURE_HALVINGS, turned))


def most_telling(ratings: Ratings, rows: Flags, gsi_measured: Flags, site: Site) -> Words:
    """For some `rows`, the input whose doubt moves the FoS most."""
    nearby = Nearby.of(ratings.resistance, ratings.loads).take(rows)
    rock = ratings.resistance.rock.take(rows)
    given = nearby.given
    sizes = nearby.sizes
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
        "ldf": np.where(ratings.pillars.joints_unknown[rows], JOINT_DOUBT, 0.0),
        "weak_band": np.where(nearby.defects.banded, BAND_DOUBT, 0.0),
    }
    sliding = taken(ratings.computed.sliding, rows)
    losses |= _losses_by_structure(given, nearby.defects.ratios, sliding, site)
    names = np.array(list(losses), dtype=object)
    return np.asarray(names[np.argmax(list(losses.values()), axis=0)])


def _losses_by_structure(given: Columns, ratios: Ratios, sliding: Columns, site: Site) -> Columns:
    """By input, the share of the FoS that may be lost because it is blank or in doubt."""
    lost = 1 - ratios.all
    losses = {}
    for name in CAUTIOUS:  # a stand-in may be the whole cause of what its feature takes
        stands_in = has(given, DESCRIBES[name]) & np.isnan(given[name])
        losses[name] = np.where(stands_in, lost, 0.0)
    for defect, chance in sliding.items():
        slides = chance >= site.limit_of(MODERATE)
        losses[f"{defect}_friction"] = np.where(slides, 1.0, losses[f"{defect}_friction"])
    # These two only settle ties. Which pillars have a joint comes before its friction, and the
    # stress ratio after any stand-in.
    few_joints = has(given, "joint") & (given["joints_per_pillar"] < 1)
    losses["joints_per_pillar"] = np.where(few_joints, 1.001 * losses["joint_friction"], 0.0)
    open_ratio = (given["dip"] > 0) & np.isnan(given["stress_ratio"])
    losses["stress_ratio"] = np.where(open_ratio, 0.999 * lost, 0.0)
    return losses


def _ratio_with(
    values: Columns, loss: Floats, nearby: Nearby, rock: RockMass, site: Site
) -> Floats:
    """The rock mass's ratio for other inputs, whose rooms are wider by a `loss`."""
    before = resized_ratio(nearby.sizes, rock.rooms, nearby.given, site)
    after = resized_ratio(layout.resolve(values), rock.rooms + loss, values, site)
    return rock.ratio * after / before
