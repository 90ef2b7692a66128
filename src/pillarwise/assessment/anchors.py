"""Which field formulas anchor each pillar's strength: by its kind, and by the site's choice (safety rule 2).

The choice travels among the pillars' columns, so that it follows them wherever they are sampled.
"""

from collections.abc import Mapping

import numpy as np

from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError, did_you_mean
from pillarwise.rock.arrays import Columns, Flags, Floats, Words, filled
from pillarwise.rock.crown import STEEP_ENOUGH
from pillarwise.rock.formulas import FORMULAS, METHODS, field_strengths, power_law
from pillarwise.wording import listed

OF_KIND = {"potvin": ("stope_rib",), "sjoberg": ("sill", "crown")}
"""The formulas for steep orebodies, and the kinds of pillar that each was made for."""
SITE_TERMS = ("k", "k_ucs", "width_exponent", "height_exponent")
ANCHOR_INPUTS = (
    "ucs",
    *(f"by_{name}" for name in OF_KIND),
    *(f"site_{term}" for term in SITE_TERMS),
)


def anchor_columns(kinds: Words, domains: Words, site: Site) -> Columns:
    """`by_potvin` and `by_sjoberg` are 1 or 0. `site_k` and so on are NaN where the site has no formula."""
    columns: Columns = {
        f"by_{name}": np.isin(kinds, its).astype(float) for name, its in OF_KIND.items()
    }
    terms = np.full((len(SITE_TERMS), len(kinds)), np.nan)
    if formulas := site.site_formulas:
        for name in dict.fromkeys(domains.tolist()):
            if own := formulas.get(name.casefold(), formulas.get("")):
                terms[:, domains == name] = [[getattr(own, term)] for term in SITE_TERMS]
    return columns | {f"site_{term}": row for term, row in zip(SITE_TERMS, terms, strict=True)}


def unused_formulas(domains: Words, site: Site) -> list[str]:
    """A warning of site formulas that no pillar takes. One that seems misspelt is an error."""
    if not site.site_formulas:
        return []
    named = {name.casefold() for name in set(domains.tolist())}
    unused = sorted(site.site_formulas.keys() - named - {""})
    for name in unused:
        if hint := did_you_mean(name, named - site.site_formulas.keys() - {""}):
            raise InputError(f"[site_formula.{name}] names no domain of the input{hint}")
    return [f"No pillar is in domain {listed(unused)}, which has a site formula."] if unused else []


def allows_for_dip(given: Mapping[str, Floats]) -> Flags:
    """Where a formula's own cases were as steep, so that the shear of the dip must not count again."""
    return _in_stope(given) & (given["dip"] >= STEEP_ENOUGH)


def by_site(given: Mapping[str, Floats], width: Floats, height: Floats) -> Floats:
    """The strength [MPa] by the site's own formula; NaN where it has none."""
    k = filled(given["site_k"], given["site_k_ucs"] * given["ucs"])
    return power_law(width, height, k, given["site_width_exponent"], given["site_height_exponent"])


def bare_strengths(pillars: Pillars) -> Columns:
    """Strength [MPa] by every formula and the site's, whether it applies or not: for comparison."""
    width, height = pillars.layout.width, pillars.layout.height
    ucs = pillars.numbers["ucs"]
    published = {name: formula(width, height, ucs) for name, formula in FORMULAS.items()}
    return published | {"site": by_site(pillars.numbers, width, height)}


def anchor_strengths(
    formula: str, given: Mapping[str, Floats], width: Floats, height: Floats, ldf: Floats
) -> Columns:
    """Strength [MPa] by each formula that anchors a rating; infinite where it does not apply.

    In a steep orebody, the formula of a pillar's kind takes the place of Esterhuizen's, and bears any
    `ldf`. Lunder-Pakalnis stands in where the site's `formula` does not reach.
    """
    ucs = given["ucs"]
    in_stope = _in_stope(given)
    if formula != "site" and not in_stope.any():
        return field_strengths(formula, width, height, ucs, ldf)
    strengths = field_strengths("lunder_pakalnis", width, height, ucs, ldf)
    if formula == "site":
        own = by_site(given, width, height)
        replaces = ~np.isnan(given["site_width_exponent"])
    else:
        own = field_strengths(formula, width, height, ucs, ldf)[formula]
        replaces = ~(in_stope & (formula == "esterhuizen"))
    strengths["lunder_pakalnis"] = np.where(replaces, np.inf, strengths["lunder_pakalnis"])
    strengths.pop(formula, None)
    strengths = {formula: np.where(replaces, own, np.inf), **strengths}  # first, to win a tie
    if "esterhuizen" in strengths:
        strengths["esterhuizen"] = np.where(in_stope, np.inf, strengths["esterhuizen"])
    for name in OF_KIND:
        strength = FORMULAS[name](*METHODS[name].held(width, height, ucs)) * filled(ldf, 1.0)
        strengths[name] = np.where(given[f"by_{name}"] > 0, strength, np.inf)
    return strengths


def _in_stope(given: Mapping[str, Floats]) -> Flags:
    return given["by_potvin"] + given["by_sjoberg"] > 0
