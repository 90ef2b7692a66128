"""The probability of each state, from model error, what is unknown, and the `_sd` columns."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pillarwise.assessment.loading import Loads
from pillarwise.assessment.nearby import Nearby
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.resizing import trends_of
from pillarwise.assessment.site import Site
from pillarwise.assessment.sliding import sliding_chances
from pillarwise.rock import layout, probability
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Indices, filled
from pillarwise.rock.quantities import COLUMNS, SCATTERED
from pillarwise.threads import thread_count

_LIMITS = (probability.FAILED_BELOW, probability.STABLE_ABOVE)
_ROWS_AT_ONCE = 256  # keeps the sampled arrays in the processor's cache
_SHAPING = ("width", "height", "width_to_height")


@dataclass(frozen=True)
class Chances(ByPillar):
    """`spread` is the sd of ln(FoS) that would give the same probabilities without any scatter.

    `sliding` has, by defect, the chance of sliding on it. The others are no less than that.
    """

    failure: Floats
    not_stable: Floats
    spread: Floats
    sliding: Mapping[str, Floats]


def allowances(pillars: Pillars, site: Site) -> tuple[Floats, Floats]:
    """For unmapped joints and bands of unknown make: a factor on the median FoS, and an sd of its
    logarithm besides the model error (safety rule 5). The band's own factor is in the FoS already."""
    joints = pillars.joints_unknown
    further_sd = np.hypot(joints * site.joint_sd, pillars.banded * site.band_sd)
    return np.where(joints, site.joint_factor, 1.0), further_sd


def scattered(given: Mapping[str, Floats]) -> dict[str, Flags]:
    """For each input, the rows in which its standard deviation has something to act on."""
    usable = {name: np.isfinite(given[name]) for name in SCATTERED}
    usable["width_to_height"] &= np.isnan(given["width"] + given["height"])
    for always_settled in ("stress", "width", "height", "stress_ratio"):
        usable[always_settled][:] = True
    return {name: usable[name] & (given[f"{name}_sd"] > 0) for name in SCATTERED}


def chances_of(resistance: Resistance, loads: Loads, fos: Floats, site: Site) -> Chances:
    pillars, rock, factors = resistance.pillars, resistance.rock, resistance.factors
    slender, banded = pillars.layout.slender, pillars.banded
    special = slender | resistance.flawed  # they get no good news
    model_sd = np.where(special, np.maximum(factors.model_sd, site.model_sd), factors.model_sd)
    joint_factor, further_sd = allowances(pillars, site)
    median_factor = joint_factor * factors.doubt.of(slender, resistance.flawed)
    further_sd = np.hypot(further_sd, resistance.structure.error_sd)
    sd = np.sqrt(model_sd**2 + rock.error_sd**2 + further_sd**2)
    below = np.array([probability.below(limit, fos * median_factor, sd) for limit in _LIMITS])
    nearby = Nearby.of(resistance, loads)
    trends = trends_of(resistance.structure, nearby.given, site)

    def integrate(names: list[str], rows: Indices) -> None:
        column = rows[:, None]  # broadcasts against the sampled points
        some, their_rock = nearby.take(column), rock.take(column)

        def fos_at(points: Floats) -> Floats:
            normals = dict(zip(names, points, strict=True))
            values = _moved(some.given, some.sizes, normals)
            ratio = their_rock.ratio_at(values, some.given, site)
            moved = some
            if resistance.structure.affected[rows].any():
                ratios = trends.take(column).moved(
                    some.defects.ratios, some.sizes, layout.resolve(values)
                )
                moved = some.with_ratios(ratios)
            strength, stress = moved.under(values, ratio, site)
            if "stress" in normals:
                stress = _move("stress", stress, some.given, normals)
            return strength * median_factor[column] / stress

        for chances, limit in zip(below, _LIMITS, strict=True):
            chances[rows] = probability.below_with_scatter(
                limit, fos_at, len(rows), len(names), sd[rows]
            )

    with ThreadPoolExecutor(thread_count()) as pool:
        jobs = [
            pool.submit(integrate, *batch) for batch in _batches(nearby.given, np.isfinite(fos))
        ]
    for job in jobs:
        job.result()
    spread = np.maximum(_spread(below), sd)
    # More doubt brings any probability towards a half. That must not flatter a failing pillar.
    without_unknowns = fos / np.where(banded, site.band_factor, 1.0)
    for chances, limit in zip(below, _LIMITS, strict=True):
        plain = probability.below(limit, without_unknowns, model_sd)
        chances[further_sd > 0] = np.maximum(chances, plain)[further_sd > 0]
    sliding = sliding_chances(pillars, loads.stress / resistance.structure.credit)
    for chance in sliding.values():
        below = np.maximum(below, chance)
    return Chances(below[0], below.max(0), spread, sliding)


def _move(name: str, mean: Floats, given: Columns, normals: Columns) -> Floats:
    moved = mean + given[f"{name}_sd"] * normals[name]
    return np.clip(moved, COLUMNS[name].low, COLUMNS[name].high)


def _moved(given: Columns, central: layout.Layout, normals: Columns) -> Columns:
    """A width moves at fixed centres. An input with a scatter of its own does not follow it."""
    values = dict(given)
    means = given | {"stress_ratio": central.stress_ratio}
    if not normals.keys().isdisjoint(_SHAPING):
        shape = {name: given[name] for name in _SHAPING}
        for name in normals.keys() & _SHAPING:
            shape[name] = _move(name, filled(given[name], getattr(central, name)), given, normals)
        width, _, height = layout.sizes_of({**shape, "length": np.inf})
        loss = filled(given["width"], central.width) - width
        values = layout.narrowed(given, loss) | {"height": height}
        means["length"] = central.length
    for name in normals.keys() - {*_SHAPING}:
        values[name] = given[name] if name == "stress" else _move(name, means[name], given, normals)
    return values


def _batches(given: Columns, usable: Flags) -> list[tuple[list[str], Indices]]:
    """Rows grouped by which inputs scatter, so that no row's answer depends on its neighbours."""
    patterns = usable * sum(rows * 2**bit for bit, rows in enumerate(scattered(given).values()))
    batches = []
    for pattern in np.setdiff1d(patterns, [0]):
        names = [name for bit, name in enumerate(SCATTERED) if pattern >> bit & 1]
        rows = np.flatnonzero(patterns == pattern)
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        batches += [(names, rows[start : start + _ROWS_AT_ONCE]) for start in starts]
    return batches


def _spread(below: Floats) -> Floats:
    """From the probabilities of being under each limit; 0 where those are too near 1 to tell."""
    gap = np.diff(ndtri(below.clip(1e-200, 1 - 1e-9)), axis=0)[0]
    telling = (gap > 0) & (below.max(0) < 1 - 1e-6)
    return np.asarray(np.log(_LIMITS[1] / _LIMITS[0]) / np.where(telling, gap, np.inf))
