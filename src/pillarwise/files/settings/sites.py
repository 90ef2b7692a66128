"""Site files."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from pillarwise.assessment.site import RISKS, PlanRules, Reading, Remedies, Scenario, Site
from pillarwise.errors import InputError, did_you_mean, located
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.documents import section, toml_document
from pillarwise.files.settings.formulas import site_formulas
from pillarwise.files.tables.conditions import CONDITIONS
from pillarwise.files.tables.headings import interpret
from pillarwise.rock.formulas import METHODS
from pillarwise.rock.quantities import COLUMNS, checked, plain_key
from pillarwise.rock.quantity import Quantity as Q
from pillarwise.rock.quantity import by_name, plain_word

SiteLike = PathLike | Mapping[str, Any] | Site | None
_MOST_SCENARIOS = 20
_MOST_YEARS = 50

# The keys are laid out as a table: name, meaning, unit, and the least and greatest value.
# fmt: off
SITE_KEYS = by_name(
    Q("name", "Name of the site, for the report", kind="text"),
    Q("formula", "The strength formula that always takes part in the rating", kind="choice",
      words={n: (n.replace("_", "-"),) for n, m in METHODS.items() if m.may_govern}, default=Site.formula),
    Q("model_sd", "Standard deviation of ln(true FoS / computed FoS)", "", 0.05, 1, default=Site.model_sd),
    Q("reference_gsi", "GSI of the rock behind the formulas; only poorer rock is corrected", "", 40, 95,
      default=Site.reference_gsi),
    Q("band_factor", "Share of strength that a weak band of unknown make leaves", "fraction", 0.01, 1,
      default=Site.band_factor),
    Q("band_sd", "Standard deviation of the logarithm of that", "", 0, 2, default=Site.band_sd),
    Q("joint_factor", "Median factor on the strength of a slender pillar with unmapped joints, in its "
                      "probabilities", "fraction", 0.01, 1, default=Site.joint_factor),
    Q("joint_sd", "Standard deviation of the logarithm of that", "", 0, 2, default=Site.joint_sd),
    Q("structure_sd", "Standard deviation of the logarithm of a simulated ratio for a joint, fabric, "
                      "band, weak floor or dip", "", 0, 2, default=Site.structure_sd),
    Q("support_credit", "Share of the simulated gain from fill or confinement that is credited",
      "fraction", 0, 1, default=Site.support_credit),
    Q("wide_room_share", "Share of its cover from which a room makes the risk moderate", "fraction",
      0.01, 1, default=Site.wide_room_share),
    Q("roof_strength_share", "Share of roof_ucs at which the roof's arch crushes", "fraction", 0.05, 1,
      default=Site.roof_strength_share),
    Q("check_sd", "Standard deviation of ln(true FoS / computed FoS) for the roof's crushing and the "
                  "floor's bearing", "", 0.05, 1, default=Site.check_sd),
    Q("buckling_sd", "The same for the load at which the roof snaps through", "", 0.05, 2,
      default=Site.buckling_sd),
    Q("bulking", "Share by which fallen rock grows in volume", "fraction", 0.05, 1, default=Site.bulking),
    Q("angle_of_draw", "From the vertical, out to the edge of a hazard zone", "degrees", 0, 70,
      default=Site.angle_of_draw),
    Q("residual_none_up_to", "The w/h up to which a failed pillar carries nothing", "", 0, 100,
      default=Site.residual_none_up_to),
    Q("residual_full_from", "The w/h from which a failed pillar keeps its whole strength", "", 0, 1000,
      default=Site.residual_full_from),
    Q("old_inspection", "Years after which an inspection is too old to be good news", "", 0.1, 200,
      default=Site.old_inspection),
    Q("today", "The date from which scenarios and due dates count, as 2024-06-30; the day of the run "
               "if absent",
      kind="text"),
    Q("sheet", "Sheet of the workbook to read", kind="text"),
    Q("decimal", "Decimal mark, where a table leaves it open", kind="choice",
      words={".": ("point",), ",": ("comma",)}),
    Q("encoding", "Encoding of a text table, such as cp1251", kind="text"),
)
RISK_KEYS = by_name(*(
    Q(risk, f"The p_failure from which risk is {risk}", "fraction", 1e-12, 0.5, default=limit)
    for risk, limit in zip(RISKS[1:], Site.risk_limits, strict=True)
))
INSPECTION_KEYS = by_name(*(
    Q(risk, f"Months between inspections at {risk} risk", "", 0.01, 600) for risk in RISKS
))
PLAN_KEYS = by_name(
    Q("unit", "Unit of the plan's coordinates, in place of what the file says", kind="choice",
      words={"m": ("metres", "meters"), "mm": (), "cm": (), "ft": ("feet",), "in": ("inches",)}),
    Q("crs", "Coordinate system of the plan, such as EPSG:32750, in place of what the file says",
      kind="text"),
    Q("pillar_layers", "Layers, or Surpac string numbers, that hold the pillars", kind="text"),
    Q("boundary_layers", "Layers that hold the mined area and its solid islands", kind="text"),
    Q("label_layers", "Layers that hold the pillars' names", kind="text"),
    Q("extracted_layers", "Layers that hold extracted pillars, and cuts in pillars", kind="text"),
    Q("lowest_elevation", "Of the level to read, in the drawing's unit", "", -1e8, 1e8),
    Q("highest_elevation", "Of the level to read, in the drawing's unit", "", -1e8, 1e8),
    Q("whole_mine", "Whether to place the pillars of a table by x and y, and compute their loads",
      kind="switch", default=True),
    Q("credit_arching", "Whether a whole-mine load under the tributary one may govern", kind="switch",
      default=False),
    Q("stiffness_ratio", "Modulus of the seam over that of roof and floor", "", 0.05, 5,
      default=PlanRules.stiffness_ratio),
    Q("shared_error", "Share of the error's variance that is common to a domain", "fraction", 0, 1,
      default=PlanRules.shared_error),
    Q("cell", "Size of the grid's cells; chosen for the plan if absent", "m", 0.02, 50),
)
REMEDY_KEYS = by_name(
    Q("cemented_ucs", "Strength of cemented fill", "MPa", 0.05, 50, default=Remedies.cemented_ucs),
    Q("concrete_ucs", "Strength of concrete fill", "MPa", 0.05, 50, default=Remedies.concrete_ucs),
    Q("confinement", "Pressure that bolts or straps put on the walls", "MPa", 0.001, 5,
      default=Remedies.confinement),
    Q("highest_fill", "Share of a pillar's height that fill can reach", "fraction", 0.2, 1,
      default=Remedies.highest_fill),
    Q("repose", "Angle at which fill spreads", "degrees", 10, 90, default=Remedies.repose),
    Q("loose_cost", "Cost of a cubic metre of loose fill", "", 1e-6, 1e9),
    Q("cemented_cost", "Likewise of cemented fill", "", 1e-6, 1e9),
    Q("concrete_cost", "Likewise of concrete", "", 1e-6, 1e9),
    Q("confinement_cost", "Cost of confining a square metre of a pillar's wall", "", 1e-6, 1e9),
    Q("wall_cost", "Cost of a square metre of wall to hold fill", "", 1e-6, 1e9),
)
SCENARIO_KEYS = by_name(
    Q("name", "Name of the scenario", kind="text"),
    Q("years", "The years from today to report, as a list", "", 0, 1000),
    Q("scaling_rate", "Retreat of each wall in a year", "m", 0, 2),
    Q("surveyed_scaling", "Take each pillar's retreat from its two surveys, if that is "
                          "faster", kind="switch"),
    Q("strength_loss_rate", "Share of the remaining strength that is lost in a year", "fraction", 0, 0.5),
    Q("flooding_loss", "Share of strength that flooding takes; buoyancy is not credited", "fraction",
      0, 0.95),
    Q("flooding_year", "When the flooding comes", "", 0, 1000, default=0),
    Q("bench_height", "Height that benching adds", "m", 0, 100),
    Q("bench_year", "When the benching is done", "", 0, 1000, default=0),
    Q("surcharge", "Load added on the surface", "MPa", 0, 20),
    Q("surcharge_year", "When it is added", "", 0, 1000, default=0),
)
# fmt: on
_PER_PILLAR = (
    "id",
    "x",
    "y",
    "observed",
    "inspected",
    "stress",
    "width_to_height",
    "earlier_width",
)
LAYER_ROLES = ("pillars", "boundary", "extracted", "labels", "ignore")
DEFAULT_KEYS = {name: q for name, q in COLUMNS.items() if name not in _PER_PILLAR}
_SECTIONS = {
    "defaults": DEFAULT_KEYS,
    "risk": RISK_KEYS,
    "inspection": INSPECTION_KEYS,
    "plan": PLAN_KEYS,
    "remediation": REMEDY_KEYS,
}


def read_site(source: SiteLike) -> Site:
    if isinstance(source, Site):
        return source
    with toml_document({} if source is None else source) as document:
        columns = _columns(section(document, "columns"))
        scenarios = _scenarios(document)
        words = _conditions(section(document, "conditions"))
        layers = _layers(section(document, "layers"))
        formulas = site_formulas(section(document, "site_formula"))
        parts = {}
        for name, known in _SECTIONS.items():
            with located(f"[{name}]"):
                parts[name] = checked(section(document, name), known)
        for name in ("defaults", "plan"):
            if stray := [key for key in document if key in _SECTIONS[name]]:
                raise InputError(f"put {', '.join(stray)} under a line that reads [{name}]")
        limits = _risk_limits(parts["risk"])
        keys = checked(document, SITE_KEYS)
        reading = Reading(
            columns=columns,
            sheet=keys.pop("sheet", None),
            decimal=keys.pop("decimal", None),
            encoding=keys.pop("encoding", None),
            conditions=words,
        )
        if formulas:
            keys.setdefault("formula", "site")
        elif keys.get("formula") == "site":
            raise InputError(
                'formula = "site" needs its terms under a line that reads [site_formula]'
            )
        if "today" in keys:
            keys["today"] = _date(keys["today"])
        site = Site(
            site_formulas=formulas,
            risk_limits=limits,
            defaults=parts["defaults"],
            reading=reading,
            plan=PlanRules(layers=layers, **parts["plan"]),
            remedies=_remedies(parts["remediation"]),
            inspection=parts["inspection"],
            scenarios=scenarios,
            **keys,
        )
        if not site.residual_none_up_to < site.residual_full_from:
            raise InputError("residual_none_up_to must be under residual_full_from")
        return site


def _risk_limits(given: Mapping[str, Any]) -> tuple[float, float, float]:
    """The p_failure from which risk is moderate, high and critical."""
    moderate, high, critical = (given.get(risk, key.default) for risk, key in RISK_KEYS.items())
    if not moderate < high < critical:
        raise InputError("[risk] limits must rise from moderate to high to critical")
    return moderate, high, critical


def _remedies(given: Mapping[str, float]) -> Remedies:
    remedies = Remedies(**given)
    prices = [
        given[name] for name in ("loose_cost", "cemented_cost", "concrete_cost") if name in given
    ]
    if prices != sorted(prices) or remedies.cemented_ucs > remedies.concrete_ucs:
        raise InputError(
            "[remediation]: costs and strengths must not fall from loose to cemented to concrete"
        )
    if remedies.wall_cost and not remedies.cemented_cost:
        raise InputError("[remediation]: wall_cost needs cemented_cost, to be weighed against")
    return remedies


def _date(text: str) -> date:
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise InputError(f"today: {text!r} is not a date; write it as 2024-06-30") from None


def _columns(given: Mapping[str, Any]) -> dict[str, str]:
    columns = {str(heading): str(target) for heading, target in given.items()}
    for heading, target in columns.items():
        if target != "ignore" and interpret(target, {}) is None:
            raise InputError(
                f"[columns] maps '{heading}' to '{target}', which is not a quantity"
                + did_you_mean(target, COLUMNS)
            )
    return columns


def _conditions(given: Mapping[str, Any]) -> dict[str, str]:
    words = {plain_word(str(word)): plain_word(str(state)) for word, state in given.items()}
    for word, state in words.items():
        if state not in CONDITIONS:
            raise InputError(
                f"[conditions] maps '{word}' to '{state}', which is not one of {', '.join(CONDITIONS)}"
            )
    return words


def _layers(given: Mapping[str, Any]) -> dict[str, str]:
    for layer, role in given.items():
        if plain_word(str(role)) not in LAYER_ROLES:
            raise InputError(
                f"[layers] maps '{layer}' to '{role}', which is not one of {', '.join(LAYER_ROLES)}"
            )
    return {str(layer).casefold(): plain_word(str(role)) for layer, role in given.items()}


def _scenarios(document: dict[str, Any]) -> tuple[Scenario, ...]:
    given = document.pop("scenario", [])
    tables = [given] if isinstance(given, Mapping) else given
    if not isinstance(tables, list) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError("each scenario is a line [[scenario]] with keys below it")
    found = tuple(_scenario(table, number) for number, table in enumerate(tables, 1))
    if not len({scenario.name for scenario in found}) == len(found) <= _MOST_SCENARIOS:
        raise InputError(f"give at most {_MOST_SCENARIOS} scenarios, each with its own name")
    return found


def _scenario(table: Mapping[str, Any], number: int) -> Scenario:
    with located(f"scenario {number}"):
        rest = {plain_key(key): value for key, value in table.items()}
        years = rest.pop("years", None)
        keys: dict[str, Any] = {"name": f"scenario {number}"} | checked(rest, SCENARIO_KEYS)
        if not isinstance(years, list) or not 0 < len(years) <= _MOST_YEARS:
            raise InputError(f"give 1 to {_MOST_YEARS} years to report, as years = [10, 25, 50]")
        if not any(
            value for key, value in keys.items() if key != "name" and not key.endswith("_year")
        ):
            raise InputError("nothing happens in it. No rate has a default: give your own")
        return Scenario(years=tuple(sorted(set(map(SCENARIO_KEYS["years"].check, years)))), **keys)
