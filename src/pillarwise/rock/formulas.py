"""Published strength formulas for hard-rock pillars.

Each takes the least `width` and the `height` [m] and the intact `ucs` [MPa], as numbers or arrays,
and gives the strength [MPa]. The constants hold for those units only. docs/theory.md says how well
each has been checked.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from pillarwise.rock.arrays import Columns, Flags, Floats, Numbers, filled


def lunder_pakalnis(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Lunder and Pakalnis (1997): 0.44 ucs (0.68 + 0.52 kappa).

    The confinement term reaches zero at w/h 0.25 and is undefined below; it is held at zero there.

    >>> print(f"{lunder_pakalnis(6.0, 3.0, 125.0):.1f}")
    76.6
    """
    ratio = width / height
    confinement = 0.46 * np.maximum(np.log10(ratio + 0.75), 0) ** (1.4 / ratio)
    kappa: Floats = 2 * np.sqrt(confinement) / (1 - confinement)  # tan(arccos((1 - C) / (1 + C)))
    return 0.44 * ucs * (0.68 + 0.52 * kappa)


def esterhuizen(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Esterhuizen et al. (2011), for US stone mines, before the joint factor `ldf`."""
    return 0.65 * ucs * width**0.30 / height**0.59


def hedley_grant(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Hedley and Grant (1972), with Elliot Lake's 133 MPa scaled by ucs / 230."""
    return 0.578 * ucs * width**0.5 / height**0.75


def von_kimmelmann(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Von Kimmelmann et al. (1984), with Selebi-Phikwe's 65 MPa scaled by ucs / 94."""
    return 0.691 * ucs * width**0.46 / height**0.66


def krauland_soder(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Krauland and Soder (1987), for the Black Angel mine."""
    return 0.354 * ucs * (0.778 + 0.222 * width / height)


def potvin(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Potvin, Hudyma and Miller (1989), for rib pillars between open stopes."""
    return 0.42 * ucs * width / height


def sjoberg(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """Sjoberg (1992), for sill pillars at Zinkgruvan."""
    return 0.308 * ucs * (0.778 + 0.222 * width / height)


def platmine_merensky(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """PlatMine, for the Merensky Reef alone: it has no ucs term."""
    return 86 * width**0.76 / height**0.36


def platmine_ug2(width: Floats, height: Floats, ucs: Floats) -> Floats:
    """PlatMine, for the UG2 Reef alone: it has no ucs term."""
    return 67 * width**0.67 / height**0.32


def power_law(
    width: Floats, height: Floats, k: Floats, width_exponent: Floats, height_exponent: Floats
) -> Floats:
    """The form of a site's own formula, with `k` in MPa."""
    return k * width**width_exponent / height**height_exponent


@dataclass(frozen=True)
class Method:
    """A source of pillar strength, the range behind it and the FoS that its users accept.

    One that `may_govern` can be a site's `formula`.
    """

    title: str
    acceptance: float
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    may_govern: bool = False

    def limits(self, quantity: str) -> tuple[float, float]:
        return self.ranges.get(quantity, (0.0, np.inf))

    def held(self, width: Floats, height: Floats, ucs: Floats) -> tuple[Floats, Floats, Floats]:
        """The same pillars, but no wider, lower or stronger than any behind the method."""
        height = np.maximum(height, self.limits("height")[0])
        width = np.minimum(width, self.limits("width_to_height")[1] * height)
        return width, height, np.minimum(ucs, self.limits("ucs")[1])


FORMULAS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    formula.__name__: formula
    for formula in (
        lunder_pakalnis,
        esterhuizen,
        hedley_grant,
        von_kimmelmann,
        krauland_soder,
        potvin,
        sjoberg,
        platmine_merensky,
        platmine_ug2,
    )
}

_RATIO = "width_to_height"
_NO_LIMIT_OF_ITS_OWN = 1.4  # the class limit of Lunder and Pakalnis stands in

METHODS = {
    "lunder_pakalnis": Method(
        "Lunder-Pakalnis", 1.4, {_RATIO: (0.4, 4.5), "ucs": (70, 316)}, may_govern=True
    ),
    "esterhuizen": Method("Esterhuizen", 1.8, {_RATIO: (0.3, 3.5)}, may_govern=True),
    "hedley_grant": Method(
        "Hedley-Grant", 1.5, {_RATIO: (0.7, 2.5), "height": (2.5, 6)}, may_govern=True
    ),
    "site": Method("The site's formula", _NO_LIMIT_OF_ITS_OWN, may_govern=True),
    "von_kimmelmann": Method("Von Kimmelmann", _NO_LIMIT_OF_ITS_OWN),
    "krauland_soder": Method("Krauland-Soder", _NO_LIMIT_OF_ITS_OWN),
    "potvin": Method("Potvin", _NO_LIMIT_OF_ITS_OWN, {_RATIO: (0.4, 1.4)}),
    "sjoberg": Method("Sjoberg", _NO_LIMIT_OF_ITS_OWN),
    "platmine_merensky": Method("PlatMine Merensky", _NO_LIMIT_OF_ITS_OWN),
    "platmine_ug2": Method("PlatMine UG2", _NO_LIMIT_OF_ITS_OWN),
    "simulation": Method(
        "3D simulation", _NO_LIMIT_OF_ITS_OWN, {_RATIO: (0.25, 4.5), "gsi": (15, 95)}
    ),
}

SLENDER = 0.8
"""The w/h at or below which US stone-mine pillars have collapsed by the dozen."""


def width_to_height(width: Numbers, height: Numbers) -> Floats:
    """w/h, rounded so that 2.4 / 3 and 24 ft / 30 ft fall on the limit 0.8 and not beside it."""
    return np.asarray(width / height).round(9)


def is_slender(width: Floats, height: Floats) -> Flags:
    """Whether w/h is at most SLENDER, with the same allowance for rounding."""
    return width <= (SLENDER + 5e-10) * height


def field_strengths(
    formula: str, width: Floats, height: Floats, ucs: Floats, ldf: Numbers = np.nan
) -> Columns:
    """Strength [MPa] by each formula that anchors a rating; infinite where it does not apply.

    The site's `formula` always applies. Esterhuizen's does too where a pillar is slender or has an
    `ldf`. A pillar that is too wide or too strong for a formula is taken at that formula's limit.
    """

    def by(name: str) -> Floats:
        return FORMULAS[name](*METHODS[name].held(width, height, ucs))

    if formula == "esterhuizen":
        return {formula: by(formula) * filled(ldf, 1.0)}
    strengths = {formula: by(formula)}
    applies = is_slender(width, height) | ~np.isnan(ldf)
    if applies.any():
        strengths["esterhuizen"] = np.where(applies, by("esterhuizen") * filled(ldf, 1.0), np.inf)
    return strengths


def lowest(strengths: Mapping[str, Floats]) -> Floats:
    """Each pillar's lowest strength."""
    return reduce(np.minimum, strengths.values())
