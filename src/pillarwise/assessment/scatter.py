"""The probability of each state, from model error, what is unknown, and the `_sd` columns."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pillarwise.assessment.loading import Loads
from pillarwise.assessment.nearby import Nearby
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.resizing import Trends, trends_of
from pillarwise.assessment.rock_mass import RockMass
from pillarwise.assessment.site import Site
from pillarwise.assessment.sliding import sliding_chances
from pillarwise.rock import layout, probability
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Indices, bit_patterns, filled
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


@dataclass(frozen=True)
class Allowance:
    """What the probabilities allow for unmapped joints, bands of unknown make and structure.

    `joint_factor` is on the median FoS; a band's own factor is in the FoS already. `further_sd` is
    in its logarithm, besides the model error (safety rule 5).
    """

    joint_factor: Floats
    further_sd: Floats


def allowance_for(resistance: Resistance, site: Site) -> Allowance:
    pillars = resistance.pillars
    unmapped = pillars.joints_unknown
    joint_sd = np.where(unmapped, site.joint_sd, 0.0)
    band_sd = np.where(pillars.banded, site.band_sd, 0.0)
    return Allowance(
        joint_factor=np.where(unmapped, site.joint_factor, 1.0),
        further_sd=np.hypot(np.hypot(joint_sd, band_sd), resistance.structure.error_sd),
    )


def scattered(given: Mapping[str, Floats]) -> dict[str, Flags]:
    """For each input, the rows in which its standard deviation has something to act on."""
    usable = {name: np.isfinite(given[name]) for name in SCATTERED}
    usable["width_to_height"] &= np.isnan(given["width"] + given["height"])
    for always_settled in ("stress", "width", "height", "stress_ratio"):
        usable[always_settled][:] = True
    return {name: usable[name] & (given[f"{name}_sd"] > 0) for name in SCATTERED}


def chances_of(resistance: Resistance, loads: Loads, fos: Floats, site: Site) -> Chances:
    """Each pillar's chance of failing, and of not being stable, by mechanics alone."""
    pillars = resistance.pillars
    model_sd = _model_sd(resistance, site)
    allowance = allowance_for(resistance, site)
    median_factor = allowance.joint_factor * resistance.doubt
    sd = np.sqrt(model_sd**2 + resistance.rock.error_sd**2 + allowance.further_sd**2)
    below = _below_limits(fos * median_factor, sd)

    scatter = _Scatter.of(resistance, loads, median_factor, sd, site)
    with ThreadPoolExecutor(thread_count()) as pool:
        batches = _batches(scatter.nearby.given, np.isfinite(fos))
        jobs = [(rows, pool.submit(scatter.below_limits, names, rows)) for names, rows in batches]
    for rows, job in jobs:
        below[:, rows] = job.result()
    spread = np.maximum(_spread(below), sd)

    # More doubt brings any probability towards a half. That must not flatter a failing pillar.
    fos_without_unknowns = fos / np.where(pillars.banded, site.band_factor, 1.0)
    without_unknowns = _below_limits(fos_without_unknowns, model_sd)
    below = np.where(allowance.further_sd > 0, np.maximum(below, without_unknowns), below)

    sliding = sliding_chances(pillars, loads.stress / resistance.structure.credit)
    for chance in sliding.values():
        below = np.maximum(below, chance)
    return Chances(failure=below[0], not_stable=below.max(0), spread=spread, sliding=sliding)


def _model_sd(resistance: Resistance, site: Site) -> Floats:
    """The model error. A calibration may not lower it for a slender or a flawed pillar."""
    calibrated = resistance.factors.model_sd
    gets_no_good_news = resistance.pillars.layout.slender | resistance.flawed
    return np.where(gets_no_good_news, np.maximum(calibrated, site.model_sd), calibrated)


def _below_limits(median_fos: Floats, sd: Floats) -> Floats:
    """The chances (limits, pillars) that the true FoS is under each of the _LIMITS."""
    return np.array([probability.below(limit, median_fos, sd) for limit in _LIMITS])


@dataclass(frozen=True)
class _Scatter:
    """Pillars whose inputs scatter. `sd` is all the other doubt in ln(FoS)."""

    nearby: Nearby
    rock: RockMass
    trends: Trends
    has_structure: Flags
    median_factor: Floats
    sd: Floats
    site: Site

    @staticmethod
    def of(
        resistance: Resistance, loads: Loads, median_factor: Floats, sd: Floats, site: Site
    ) -> "_Scatter":
        nearby = Nearby.of(resistance, loads)
        return _Scatter(
            nearby=nearby,
            rock=resistance.rock,
            trends=trends_of(resistance.structure, nearby.given, site),
            has_structure=resistance.structure.affected,
            median_factor=median_factor,
            sd=sd,
            site=site,
        )

    def below_limits(self, names: list[str], rows: Indices) -> Floats:
        """As `_below_limits`, for some `rows` in which the inputs of these `names` scatter."""
        column = rows[:, None]  # broadcasts against the sampled points
        central = self.nearby.take(column)
        rock = self.rock.take(column)
        trends = self.trends.take(column) if self.has_structure[rows].any() else None

        def median_fos_at(points: Floats) -> Floats:
            normals = dict(zip(names, points, strict=True))
            values = _moved(central.given, central.sizes, normals)
            moved = central
            if trends is not None:
                ratios = trends.moved(central.defects.ratios, central.sizes, layout.resolve(values))
                moved = central.with_ratios(ratios)
            rock_ratio = rock.ratio_at(values, central.given, self.site)
            strength, stress = moved.under(values, rock_ratio, self.site)
            if "stress" in normals:
                stress = _move("stress", stress, central.given, normals)
            return strength * self.median_factor[column] / stress

        return np.array(
            [
                probability.below_with_scatter(
                    limit, median_fos_at, rows=len(rows), inputs=len(names), model_sd=self.sd[rows]
                )
                for limit in _LIMITS
            ]
        )


def _move(name: str, mean: Floats, given: Columns, normals: Columns) -> Floats:
    """One input at the sampled points, held within its possible range."""
    moved = mean + given[f"{name}_sd"] * normals[name]
    return np.clip(moved, COLUMNS[name].low, COLUMNS[name].high)


def _moved(given: Columns, central: layout.Layout, normals: Columns) -> Columns:
    """All the inputs at the sampled points, which are standard `normals`.

    A width moves at fixed centres. An input with a scatter of its own does not follow it. A stress
    is left for the caller to move, once the load is known.
    """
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
    patterns = np.where(usable, bit_patterns(scattered(given).values()), 0)
    batches = []
    for pattern in np.setdiff1d(patterns, [0]):
        names = [name for bit, name in enumerate(SCATTERED) if pattern >> bit & 1]
        rows = np.flatnonzero(patterns == pattern)
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        batches += [(names, rows[start : start + _ROWS_AT_ONCE]) for start in starts]
    return batches


def _spread(below: Floats) -> Floats:
    """The sd of ln(FoS) that gives these chances of being under each limit.

    It is 0 where those are too near 1 to tell.
    """
    gap = np.diff(ndtri(below.clip(1e-200, 1 - 1e-9)), axis=0)[0]
    telling = (gap > 0) & (below.max(0) < 1 - 1e-6)
    return np.asarray(np.log(_LIMITS[1] / _LIMITS[0]) / np.where(telling, gap, np.inf))
