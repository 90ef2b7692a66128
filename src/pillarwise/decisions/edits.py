"""Changes to a mine. Each gives the Mine that the input would, were the change typed into it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from pillarwise.assessment.mine import Mine
from pillarwise.errors import InputError, did_you_mean
from pillarwise.rock import layout, load
from pillarwise.rock.arrays import Columns, Floats, Numbers, filled


def without(mine: Mine, names: Sequence[str]) -> Mine:
    """With some pillars taken off the plan. A name that is no id may list several, with commas."""
    on_plan = dict.fromkeys(mine.pillars.ids[mine.placed].tolist())
    if not on_plan:
        raise InputError(
            "taking a pillar away needs a plan, or a table of two or more with x and y"
        )
    wanted = []
    for name in names:
        wanted += [name] if name in on_plan else [part.strip() for part in name.split(",")]
    if unknown := [name for name in wanted if name and name not in on_plan]:
        raise InputError(
            f"no pillar on the plan is called '{unknown[0]}'{did_you_mean(unknown[0], on_plan)}"
        )
    chosen = set(wanted)
    removed = mine.pillars.removed | np.array([name in chosen for name in mine.pillars.ids])
    return replace(mine, pillars=replace(mine.pillars, removed=removed))


def changed(
    mine: Mine,
    *,
    width_loss: Numbers = 0.0,
    height_gain: Numbers = 0.0,
    strength_left: Numbers = 1.0,
    load_factor: Numbers = 1.0,
    surcharge: float = 0.0,
) -> Mine:
    """Each change is one number, or one for each pillar.

    Width [m] is lost at fixed centres. `strength_left` is a share of the UCS. The load grows by a
    `surcharge` [MPa] on the surface, and is then multiplied by `load_factor`; the depth stays.
    """
    given = _resized(mine.pillars.numbers, width_loss, height_gain)
    for name in ("ucs", "site_k"):  # a site's formula may have no UCS in it
        given[name] = given[name] * strength_left
    if surcharge:
        sizes = layout.resolve(given)
        across = load.normal_stress(surcharge, sizes.stress_ratio, sizes.dip)
        heavier = 1 + surcharge / load.vertical_stress(given["depth"], given["density"])
        given["density"] = given["density"] * filled(heavier, 1.0)
        stress = given["stress"]
        given["stress"] = filled(
            stress + across * sizes.concentration, stress * filled(heavier, 1.0)
        )
    given["density"] = given["density"] * load_factor
    given["stress"] = given["stress"] * load_factor
    return mine.edited(given)


def _resized(given: Mapping[str, Floats], width_loss: Numbers, height_gain: Numbers) -> Columns:
    """A size that follows from w/h still does, so that any scatter in w/h still acts."""
    touched = np.not_equal(width_loss, 0) | np.not_equal(height_gain, 0)
    if not touched.any():
        return dict(given)
    new = layout.narrowed(given, width_loss)
    new["height"] = new["height"] + height_gain
    by_ratio = np.isnan(given["width"] + given["height"])
    new["width_to_height"] = np.where(by_ratio, new["width"] / new["height"], np.nan)
    for name in ("width", "height"):
        new[name] = np.where(np.isnan(given[name]), np.nan, new[name])
    return {
        name: column if column is given[name] else np.where(touched, column, given[name])
        for name, column in new.items()
    }
