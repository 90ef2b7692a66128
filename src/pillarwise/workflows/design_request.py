"""What `design` is asked for, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pillarwise.assessment.evaluation import Methods
from pillarwise.assessment.site import Site
from pillarwise.decisions.design.brief import Brief
from pillarwise.decisions.design.limits import Target
from pillarwise.decisions.years import last_years
from pillarwise.errors import InputError
from pillarwise.rock.quantities import COLUMNS, DESIGN_KEYS, checked
from pillarwise.rock.quantity import Quantity, by_name
from pillarwise.wording import option

_OPTIONS = by_name(
    Quantity("target_fos", "", "", 0.5, 100),
    Quantity("target_p_failure", "", "fraction", 1e-15, 0.5),
    replace(COLUMNS["room_width"], name="max_span"),
    Quantity("length_to_width", "", "", 1, 20),
    Quantity("panel_width", "", "m", 1, 5000),
    Quantity("panel_length", "", "m", 1, 10_000),
)


@dataclass(frozen=True)
class Request:
    """A size that is None is solved for, or not asked for. `inputs` has the site's defaults too, and
    `goals` the targets that were given. The `ignored` scenarios are not in the brief's site."""

    brief: Brief
    width: float | None
    room_width: float | None
    max_span: float | None
    panel_width: float | None
    panel_length: float
    inputs: dict[str, Any]
    goals: dict[str, float]
    ignored: list[str]


def request_of(
    quantities: Mapping[str, Any],
    options: Mapping[str, Any],
    site: Site,
    methods: Methods,
    *,
    allow_slender: bool,
    no_scenarios: bool,
) -> Request:
    asked = checked(options, _OPTIONS)
    goals = {
        name: asked[key] for name in ("fos", "p_failure") if (key := f"target_{name}") in asked
    }
    if not goals:
        raise InputError(
            f"give a target, with {option('target_fos')} or {option('target_p_failure')}"
        )
    given = checked(quantities, DESIGN_KEYS)
    # A default width is that of the pillars that stand, and so is a default room if one is sought.
    unused = {"width", "room_width"} if "width" in given or "max_span" in asked else {"width"}
    usable = DESIGN_KEYS.keys() - unused
    inputs: dict[str, Any] = {
        name: value for name, value in site.defaults.items() if name in usable
    }
    inputs |= given
    if missing := [name for name in ("height", "depth", "ucs") if name not in inputs]:
        raise InputError(f"a design needs {', '.join(missing)}")
    _check_together(given, inputs, asked)
    rules = replace(site, scenarios=()) if no_scenarios else site
    values = {name: value for name, value in given.items() if name not in ("width", "room_width")}
    target = Target(goals.get("fos", 0.0), goals.get("p_failure", 1.0), allow_slender)
    brief = Brief(
        values=values,
        site=rules,
        methods=methods,
        target=target,
        years=last_years(rules),
        length_to_width=asked.get("length_to_width"),
    )
    return Request(
        brief=brief,
        width=inputs.get("width"),
        room_width=inputs.get("room_width"),
        max_span=asked.get("max_span"),
        panel_width=asked.get("panel_width"),
        panel_length=asked.get("panel_length", math.inf),
        inputs=inputs,
        goals=goals,
        ignored=[scenario.name for scenario in site.scenarios] if no_scenarios else [],
    )


def _check_together(
    given: Mapping[str, Any], inputs: Mapping[str, Any], asked: Mapping[str, float]
) -> None:
    by_ratio = "length_to_width" in asked
    in_panels = "panel_width" in asked
    faults = [
        (
            "width" in given and "room_width" in given,
            "with both width and room_width there is nothing to solve for: leave one out, or rate "
            "that pillar with assess",
        ),
        (
            given.get("room_width", 0) > asked.get("max_span", math.inf),
            f"room_width is more than {option('max_span')}",
        ),
        (
            not by_ratio and given.get("width", 0) > inputs.get("length", math.inf),
            "width is the lesser side of a pillar, so it cannot be more than length",
        ),
        (
            by_ratio and ("length" in given or given.get("shape") in ("square", "rib")),
            f"{option('length_to_width')} goes with neither a length nor the shape square or rib",
        ),
        (
            "panel_length" in asked and not in_panels,
            f"{option('panel_length')} needs {option('panel_width')}",
        ),
        (
            in_panels and inputs.get("kind", "room") != "room",
            f"panels are of the kind room, not {inputs.get('kind')}",
        ),
        (
            in_panels and "target_p_failure" not in asked and asked["target_fos"] < 1,
            "a barrier stops nothing at a FoS under 1: give a higher target",
        ),
    ]
    if found := [text for applies, text in faults if applies]:
        raise InputError("\n".join(found))
