"""A site's own strength formula, and those of its domains."""

from collections.abc import Mapping
from typing import Any

from pillarwise.assessment.site import SiteFormula
from pillarwise.errors import InputError, located
from pillarwise.rock.quantities import checked
from pillarwise.rock.quantity import Quantity as Q
from pillarwise.rock.quantity import by_name

FORMULA_KEYS = by_name(
    Q("k", "Strength of a cube of one metre", "MPa", 0.1, 600),
    Q("k_ucs", "The same as a share of the UCS, in place of k", "fraction", 0.01, 1),
    Q("width_exponent", "Power of the width in metres", "", 0, 2),
    Q("height_exponent", "Power of the height in metres, by which strength is divided", "", 0, 2),
)
_CONSTANTS = {"k", "k_ucs"}


def site_formulas(given: Mapping[str, Any]) -> dict[str, SiteFormula]:
    """From [site_formula]. Each [site_formula.DOMAIN] takes from it the terms that it leaves out."""
    domains = {name: terms for name, terms in given.items() if isinstance(terms, Mapping)}
    with located("[site_formula]"):
        common = checked({k: v for k, v in given.items() if k not in domains}, FORMULA_KEYS)
        stands_alone = common.keys() & _CONSTANTS or (common and not domains)
        formulas = {"": _formula(common)} if stands_alone else {}
    for name, terms in domains.items():
        with located(f"[site_formula.{name}]"):
            own = checked(terms, FORMULA_KEYS)
            replaced = _CONSTANTS if own.keys() & _CONSTANTS else set()
            if (domain := name.strip().casefold()) in formulas:
                raise InputError("that domain has a formula already")
            formulas[domain] = _formula(
                {k: v for k, v in common.items() if k not in replaced} | own
            )
    return formulas


def _formula(terms: Mapping[str, float]) -> SiteFormula:
    if len(terms.keys() & _CONSTANTS) != 1:
        raise InputError("give one of k, in MPa, and k_ucs, as a share of the UCS")
    if missing := sorted(FORMULA_KEYS.keys() - _CONSTANTS - terms.keys()):
        raise InputError(f"give {' and '.join(missing)}")
    return SiteFormula(**terms)
