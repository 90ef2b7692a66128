"""What a column heading means: which quantity, in which unit."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pillarwise.rock.quantities import COLUMNS, SCATTERED
from pillarwise.rock.quantity import Quantity
from pillarwise.rock.units import FACTORS, spelling

_BRACKET = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_SEPARATOR = re.compile(r"[\s,_/:-]+")
_SD = ("sd", "std", "stdev", "stddev", "standarddeviation")
_MEASURED = re.compile(
    r"(?<![a-z])(actual|as[-_ ]?(built|mined)|surveyed|measured|current|after benching|benched)(?![a-z])",
    re.IGNORECASE,
)
_GOVERNING = {
    "height": re.compile(r"(?<![a-z])max(imum)?(?![a-z])", re.IGNORECASE),
    "width": re.compile(r"(?<![a-z])min(imum)?(?![a-z])", re.IGNORECASE),
}
_FILLERS = ("", "pillar", "mean", "average", "avg")


def key(name: str) -> str:
    """A name without case, spaces or punctuation, but for the slash of w/h."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[^\w/]|_", "", re.sub(r"(?<=\w)\s*:\s*(?=\w)", "/", plain))


_NAMES = {
    filler + key(name): quantity.name
    for filler in reversed(_FILLERS)
    for quantity in COLUMNS.values()
    for name in (quantity.name, *quantity.aliases)
}
_NAMES |= {
    spelled: f"{name}_sd"
    for alias, name in _NAMES.items()
    if name in SCATTERED
    for sd in _SD
    for spelled in (alias + sd, sd + alias)
}
_LAYERS = {
    **dict.fromkeys(
        map(key, ("band", "parting", "weak_band", *COLUMNS["weak_band"].aliases)), "band_thickness"
    ),
    **dict.fromkeys(map(key, ("weak floor", "soft floor", "clay floor")), "floor_thickness"),
}


@dataclass(frozen=True)
class Meaning:
    """`unit` is as written, and empty where the heading states none.

    A column that is said to be `measured` replaces one of the same quantity that is not.
    """

    quantity: Quantity
    unit: str = ""
    measured: bool = False

    @property
    def factor(self) -> float | None:
        """What converts the column to the quantity's unit; None if its unit is not understood."""
        return self.quantity.factor(self.unit) if self.unit and self.quantity.numeric else 1.0


def is_unit(text: str) -> bool:
    return any(spelling(text.strip("()[] ")) in units for units in FACTORS.values())


def interpret(heading: str, mapped: Mapping[str, str]) -> Meaning | None:
    """The meaning of a heading. `mapped` is the site's word on headings, by their `key`.

    >>> meaning = interpret("Pillar width, W [ft]", {})
    >>> meaning.quantity.name, meaning.unit
    ('width', 'ft')
    """
    heading = unicodedata.normalize("NFKC", heading).strip()
    name = _BRACKET.sub(" ", heading).strip()
    notes = _BRACKET.findall(heading)
    if (target := mapped.get(key(heading), mapped.get(key(name)))) is not None:
        meaning = interpret(target, {})
        if meaning is None or meaning.unit:
            return meaning
        return Meaning(meaning.quantity, _unit_in(heading, meaning.quantity))
    if (meaning := _as_thickness(name, notes) or _by_name(name, notes)) is not None:
        return meaning
    for quantity, extreme in _GOVERNING.items():
        if extreme.search(name):
            plain = interpret(extreme.sub(" ", heading).strip(" _-,."), {})
            if plain and plain.quantity.name == quantity:
                return replace(plain, measured=True)
    if not _MEASURED.search(heading):
        return None
    plain = interpret(_MEASURED.sub(" ", heading).strip(" _-,"), {})
    return replace(plain, measured=True) if plain and plain.quantity.numeric else None


def stated_unit(group: str, heading: str) -> str:
    """The unit in a `group` of columns, if it suits a heading that states none of its own."""
    meaning = interpret(heading, {})
    if meaning is None or meaning.unit:
        return ""
    unit = _unit_in(group, meaning.quantity)
    return unit if meaning.quantity.factor(unit) else ""


def _unit_in(heading: str, quantity: Quantity) -> str:
    """A unit anywhere in a heading: best one of the quantity's own, or else any in brackets or at the end."""
    name = _BRACKET.sub(" ", heading).strip()
    plain = [*_BRACKET.findall(heading), *(unit for _, unit in _splits(name))]
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading)[1:]
    own = [unit for unit in [*plain, *words] if quantity.factor(unit) and unit.casefold() != "in"]
    return next(iter(own), "") or next(filter(is_unit, plain), "")


def _as_thickness(name: str, notes: list[str]) -> Meaning | None:
    """With a unit of length, "Clay band (mm)" is the thickness of what it names."""
    for stem, unit in [*((name, note) for note in notes), *_splits(name)]:
        if (found := _LAYERS.get(key(stem))) and COLUMNS[found].factor(unit):
            return Meaning(COLUMNS[found], unit)
    return None


def _by_name(name: str, notes: list[str]) -> Meaning | None:
    for stem, unit in [(name, ""), *(s for s in _splits(name) if is_unit(s[1]))]:
        if (found := _quantity_name(stem)) is not None:
            if any(key(note) in _SD for note in notes) and found in SCATTERED:
                found += "_sd"
            # "Width (W)" repeats the name and "GSI (0-100)" gives a scale. The rest is a unit.
            units = [n.strip() for n in notes if not _is_remark(n, found)]
            measured = any(map(_MEASURED.fullmatch, notes))
            return Meaning(COLUMNS[found], " ".join([unit, *units]).strip(), measured)
    return None


def _is_remark(note: str, name: str) -> bool:
    repeats_name = _NAMES.get(key(note)) == name.removesuffix("_sd")
    scale = re.fullmatch(r"\s*0\s*[-–]\s*1(00)?\s*", note) is not None
    qualifies = _MEASURED.fullmatch(note) is not None
    return repeats_name or scale or qualifies or key(note) in _SD or not note.strip()


def _quantity_name(stem: str) -> str | None:
    """The quantity that `stem` names once ("Pillar width") or twice ("Pillar width, W")."""
    if key(stem) in _NAMES:
        return _NAMES[key(stem)]
    for words, symbol in _splits(stem):
        found = _NAMES.get(key(words))
        if found and (found == _NAMES.get(key(symbol)) or (found, symbol) == ("depth", "H")):
            return found
    return None


def _splits(text: str) -> list[tuple[str, str]]:
    """The ways to cut the end off a heading, as in "density_t_m3" and "depth in ft"."""
    cuts = [(text[: m.start()], text[m.end() :]) for m in _SEPARATOR.finditer(text)][-4:]
    glued = [(text[:-1], text[-1:])] if text.endswith(("%", "°")) else []
    return glued + [(head.removesuffix(" in"), tail) for head, tail in cuts]
