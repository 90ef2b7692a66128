"""Units that input may come in, as factors to the units used throughout."""

import math
import re
import unicodedata

GRAVITY = 9.81  # m/s2

_FOOT = 0.3048
_PSI = 0.006894757293168
_PCF = 16.018463373960

FACTORS: dict[str, dict[str, float]] = {
    "m": {
        **dict.fromkeys(["m", "metre", "metres", "meter", "meters"], 1.0),
        **dict.fromkeys(["ft", "feet", "foot", "'", "fuss", "pieds", "pies"], _FOOT),
        **dict.fromkeys(["in", "inch", "inches"], 0.0254),
        "mm": 1e-3, "cm": 1e-2, "km": 1e3, "yd": 0.9144,
    },
    "MPa": {
        "mpa": 1.0, "n/mm2": 1.0, "mn/m2": 1.0, "gpa": 1e3, "kpa": 1e-3, "kn/m2": 1e-3, "pa": 1e-6,
        "psi": _PSI, "ksi": 1e3 * _PSI, "psf": _PSI / 144, "bar": 0.1,
        "kg/cm2": 0.0980665, "kgf/cm2": 0.0980665,
    },
    "kg/m3": {
        "kg/m3": 1.0, "kgm-3": 1.0, "t/m3": 1e3, "g/cm3": 1e3, "g/cc": 1e3,
        "kn/m3": 1e3 / GRAVITY, "mn/m3": 1e6 / GRAVITY, "lb/ft3": _PCF, "pcf": _PCF,
    },
    "degrees": {
        **dict.fromkeys(["degrees", "degree", "deg", "°", "o"], 1.0),
        "rad": math.degrees(1),
    },
    "fraction": {"-": 1.0, "fraction": 1.0, "ratio": 1.0, "%": 0.01, "percent": 0.01, "pct": 0.01},
    "": {"-": 1.0, "ratio": 1.0, "m/m": 1.0, "%": 0.01},
}  # fmt: skip


def spelling(unit: str) -> str:
    """A unit as FACTORS spells it.

    >>> spelling("kg / m³"), spelling("t_m3"), spelling("kN/m^3")
    ('kg/m3', 't/m3', 'kn/m3')
    """
    plain = unicodedata.normalize("NFKC", unit).casefold().replace("_", "/")
    return re.sub(r"[\s^.·]", "", plain).replace("−", "-").replace("–", "-")
