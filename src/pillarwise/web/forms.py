"""The fields of the app's forms, from the quantities as they are declared."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pillarwise.files.settings import sites
from pillarwise.files.settings.formulas import FORMULA_KEYS
from pillarwise.files.tables.conditions import CONDITIONS
from pillarwise.rock.quantities import COLUMNS, DESIGN_KEYS, ROOF, STRUCTURE
from pillarwise.rock.quantity import Quantity as Q
from pillarwise.rock.quantity import by_name
from pillarwise.web.words import LABELS

_UNITS = {
    "m": ["m", "ft", "mm", "cm"],
    "MPa": ["MPa", "psi", "kPa", "GPa"],
    "kg/m3": ["kg/m3", "t/m3", "kN/m3", "lb/ft3"],
    "fraction": ["fraction", "%"],
}
_USUAL = (
    "id",
    "width",
    "length",
    "height",
    "room_width",
    "extraction",
    "depth",
    "stress",
    "ucs",
    "gsi",
    "density",
    "dip",
    "domain",
    "observed",
    "inspected",
    "x",
    "y",
)
_TARGET = Q("target_p_failure", "Greatest probability of failure to leave", "fraction", 1e-9, 0.5)

STUDIES = {
    "remediation": by_name(
        _TARGET, Q("budget", "Most to spend: in the site's costs, or else in m3", "", 0, 1e15)
    ),
    "recovery": by_name(
        Q("min_fos", "Least factor of safety of any pillar at any step", "", 1, 100),
        Q("max_span", "Widest open circle", "m", 0.1, 2000),
        Q("access", "A pillar's id, or a point x,y; several with ; between them", kind="text"),
    ),
    "design": by_name(
        Q("target_fos", "Least factor of safety", "", 0, 100),
        replace(_TARGET, help="Greatest probability of failure"),
        Q("max_span", "Widest room that is allowed, where the room is solved for", "m", 0.1, 2000),
        Q("length_to_width", "Make pillars so many times as long as they are wide", "", 0, 1000),
        Q("panel_width", "Size barriers for panels so wide", "m", 0, 1e5),
        Q("panel_length", "Length of those panels; long if blank", "m", 0, 1e5),
        Q("allow_slender", "Let w/h be 0.8 or less", kind="switch"),
        Q("no_scenarios", "Leave the site's scenarios out", kind="switch"),
    )
    | DESIGN_KEYS,
}
"""What each study's form may hold. Its workflow has the last word on their ranges."""


@dataclass(frozen=True)
class Field:
    """`choices` are its possible words, and `units` those that a column of it may have."""

    name: str
    label: str
    help: str
    unit: str
    default: str
    choices: list[str]
    units: list[str]
    group: str


@dataclass(frozen=True)
class Forms:
    fields: dict[str, list[Field]]
    layer_roles: tuple[str, ...] = sites.LAYER_ROLES
    conditions: tuple[str, ...] = CONDITIONS


def every_form() -> Forms:
    declared: dict[str, Mapping[str, Q]] = {
        "columns": COLUMNS,
        "site": sites.SITE_KEYS,
        "defaults": sites.DEFAULT_KEYS,
        "risk": sites.RISK_KEYS,
        "inspection": sites.INSPECTION_KEYS,
        "plan": sites.PLAN_KEYS,
        "remediation": sites.REMEDY_KEYS,
        "site_formula": FORMULA_KEYS,
        "scenario": sites.SCENARIO_KEYS,
        **{f"study of {name}": keys for name, keys in STUDIES.items()},
    }
    return Forms({name: list(map(_field, keys.values())) for name, keys in declared.items()})


def _field(quantity: Q) -> Field:
    return Field(
        name=quantity.name,
        label=LABELS.get(quantity.name, quantity.name.replace("_", " ")),
        help=quantity.help,
        unit=quantity.symbol,
        default=_default_as_typed(quantity),
        choices=["yes", "no"] if quantity.kind == "switch" else list(quantity.words),
        units=[unit for unit in _UNITS.get(quantity.unit, []) if quantity.factor(unit)],
        group=_group(quantity.name),
    )


def _default_as_typed(quantity: Q) -> str:
    default = quantity.default
    if default is None:
        return ""
    if quantity.kind == "switch":
        return "yes" if default else "no"
    return f"{default:g}" if isinstance(default, float) else str(default)


def _group(name: str) -> str:
    if name in _USUAL or name not in COLUMNS:
        return "Usual"
    if name.endswith("_sd"):
        return "Scatter"
    return "Joints, bands, floor, roof and support" if name in (*STRUCTURE, *ROOF) else "Others"
