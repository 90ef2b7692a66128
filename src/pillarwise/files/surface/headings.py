"""What the headings and attributes of surveyors' files mean."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pillarwise.errors import InputError
from pillarwise.rock.units import FACTORS
from pillarwise.wording import listed

# For each meaning, its words in groups. A column of an earlier group is preferred.
_WORDS = {
    "x": ["x easting eastings east este rechtswert", "e", "longitude lon long lng"],
    "y": ["y northing northings north norte hochwert", "n", "latitude lat"],
    "z": ["z elevation elevations elev ele el rl contour cota", "level height altitude alt h höhe"],
    "id": ["id", "name", "asset structure building label text", "description no number"],
    "consequence": ["consequence consequences consequenc"],
}
_MEANINGS = {
    word: (name, rank)
    for name, groups in _WORDS.items()
    for rank, group in enumerate(groups)
    for word in group.split()
}
_DEGREES = 2  # the rank of longitude and latitude
_FILLER = re.compile(
    r"coord(inate)?s?|point|pos(ition)?|grid|local|mine|ground|surface|terrain|topo|natural|spot|"
    r"reduced|value|weight|in|above|sea|mean|datum|a?m?sl|ahd|a?od|navd|ngvd|utm|wgs|mga|gda|nad|"
    r"zone|epsg|us|survey|deg(rees)?|decimal|dd|\d+[a-z]?"
)
_UNITS = {**FACTORS["m"], "usft": 1200 / 3937, "ftus": 1200 / 3937}
_GLUED = re.compile(r"\b(m|ft)(?=(?:rl|ahd|a?od|a?m?sl|e|n)\b)|\b([xyz])(?=coord|pos)")
_BRACKET = re.compile(r"[(\[{](.*?)[)\]}]")


@dataclass(frozen=True)
class Heading:
    """`unit` is as `FACTORS` spells it, or empty. `unknown` is a remark that may be another unit."""

    text: str
    name: str
    rank: int
    unit: str
    unknown: str

    @property
    def in_degrees(self) -> bool:
        return self.name in ("x", "y") and self.rank == _DEGREES

    @property
    def factor(self) -> float | None:
        """The stated unit in metres."""
        if self.unknown and not self.unit:
            raise InputError(
                f"column '{self.text}': '{self.unknown}' is not a known unit; write m or ft"
            )
        return _UNITS.get(self.unit)


def heading_of(text: str) -> Heading | None:
    """The meaning of a heading, if all its words outside brackets agree on one.

    >>> [(h.name, h.unit) for h in map(heading_of, ["Easting (ft)", "mRL", "Asset ID"])]
    [('x', 'ft'), ('z', 'm'), ('id', '')]
    """
    plain = unicodedata.normalize("NFKC", text)
    words = _words(_BRACKET.sub(" ", plain))
    notes = _words(" ".join(_BRACKET.findall(plain)))
    units = [word for word in [*words, *notes] if word in _UNITS and word != "in"]
    if notes == ["in"]:
        units = notes
    telling = [word for word in words if word not in _UNITS and not _FILLER.fullmatch(word)]
    if not telling or not set(telling) <= set(_MEANINGS):
        return None
    name, rank = min(_MEANINGS[word] for word in telling)
    if any(_MEANINGS[word][0] != name for word in telling):
        return None
    unknown = [word for word in notes if word not in _MEANINGS and not _FILLER.fullmatch(word)]
    return Heading(text, name, rank, next(iter(units), ""), " ".join(unknown))


def recognise(text: str) -> str | None:
    heading = heading_of(text)
    return heading.name if heading else None


def columns_of(name: str, headings: Sequence[str]) -> list[tuple[int, Heading]]:
    """The columns with that meaning and their positions, the likeliest first."""
    found = [(j, h) for j, h in enumerate(map(heading_of, headings)) if h and h.name == name]
    return sorted(found, key=lambda column: column[1].rank)


def column_of(name: str, headings: Sequence[str]) -> tuple[int, Heading] | None:
    """The likeliest column. Two that are as likely are refused."""
    found = columns_of(name, headings)
    rivals = [f"'{heading.text}'" for _, heading in found if heading.rank == found[0][1].rank]
    if len(rivals) > 1:
        raise InputError(f"columns {listed(rivals)} could each be {name}; rename all but one")
    return found[0] if found else None


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", text).casefold()
    spaced = re.sub(r"(?<=\b\w)\.(?=\w\b)", "", spaced)  # R.L. and a.s.l.
    return re.findall(r"[^\W\d]+|\d+[a-z]?\b|\d+|'", _GLUED.sub(r"\g<0> ", spaced))
