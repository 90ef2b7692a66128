"""The generalised Hoek-Brown criterion (Hoek, Carranza-Torres and Corkum, 2002). Stress in MPa."""

import math
from dataclasses import dataclass

import numpy as np

from pillarwise.rock.arrays import Floats


@dataclass(frozen=True)
class RockMass:
    """s1 = s3 + ucs (mb s3 / ucs + s) ** a."""

    ucs: float
    mb: float
    s: float
    a: float

    @classmethod
    def from_gsi(cls, ucs: float, gsi: float, mi: float, disturbance: float = 0.0) -> "RockMass":
        return cls(
            ucs=ucs,
            mb=mi * math.exp((gsi - 100) / (28 - 14 * disturbance)),
            s=math.exp((gsi - 100) / (9 - 3 * disturbance)),
            a=0.5 + (math.exp(-gsi / 15) - math.exp(-20 / 3)) / 6,
        )

    @property
    def tension(self) -> float:
        """The tensile strength [MPa], as a positive number."""
        return self.s * self.ucs / self.mb

    def mohr_coulomb(self, confinement: float) -> tuple[float, float]:
        """Cohesion [MPa] and friction [degrees] of the best line up to a minor stress [MPa]."""
        a = self.a
        sigma_3n = confinement / self.ucs
        power = (self.s + self.mb * sigma_3n) ** (a - 1)
        slope = 6 * a * self.mb * power
        intercept = ((1 + 2 * a) * self.s + (1 - a) * self.mb * sigma_3n) * power
        divisor = (1 + a) * (2 + a)
        cohesion = self.ucs * intercept / (divisor * math.sqrt(1 + slope / divisor))
        friction = math.degrees(math.asin(slope / (2 * divisor + slope)))
        return cohesion, friction


def hoek_diederichs(intact_modulus: float, gsi: float, disturbance: float = 0.0) -> float:
    """Modulus of the rock mass (Hoek and Diederichs, 2006), in the unit of `intact_modulus`."""
    sigmoid = 1 / (1 + math.exp((60 + 15 * disturbance - gsi) / 11))
    return intact_modulus * (0.02 + (1 - disturbance / 2) * sigmoid)


def residual_gsi(gsi: float) -> float:
    """GSI of broken rock: the shortcut of Cai et al. (2007), GSI exp(-0.0134 GSI).

    It peaks at GSI 74.6 and is held there, so that better rock never has a lower residual.
    """
    gsi = min(gsi, 1 / 0.0134)
    return gsi * math.exp(-0.0134 * gsi)


def gsi_from_rmr(rmr: Floats) -> Floats:
    """Hoek, Kaiser and Bawden (1995): Bieniawski's RMR of 1989, less 5. Not checked against the book."""
    return rmr - 5


def gsi_from_q(q: Floats) -> Floats:
    """The same authors: 9 ln Q' + 44, where Q' leaves out water and stress. Not checked either."""
    return np.asarray(9 * np.log(q) + 44)


def q_from_gsi(gsi: Floats) -> Floats:
    """The inverse of `gsi_from_q`."""
    return np.exp((gsi - 44) / 9)
