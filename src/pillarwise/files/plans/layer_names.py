"""What a layer's name says of its outlines. It is evidence; how they nest has the last word."""

import re
from collections.abc import Collection
from enum import Enum, auto

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.wording import setting


class Role(Enum):
    PILLAR = auto()
    FAILED = auto()  # pillars that have failed
    GONE = auto()  # rock that was taken out of pillars, or the whole of them
    MAYBE_GONE = auto()  # pillars, with a word such as "robbed" among others
    WALL = auto()
    LIMIT = auto()  # a "boundary", which may be that of the workings or of something else
    FOREIGN = auto()
    UNKNOWN = auto()


WALLS = (Role.WALL, Role.LIMIT)
ROCK = (Role.PILLAR, Role.FAILED)
_TOLD = {
    "pillars": Role.PILLAR,
    "boundary": Role.WALL,
    "extracted": Role.GONE,
    "labels": Role.FOREIGN,
    "ignore": Role.FOREIGN,
}


def _words(parts: str, whole: str = "") -> re.Pattern[str]:
    """A name has the `parts` anywhere in it, or the `whole` words with no letter on either side."""
    return re.compile(parts + (f"|(?<![a-z])({whole})(?![a-z])" if whole else ""), re.IGNORECASE)


LABELS = _words("label|name|text|number|anno", "ids?|no|nos|tags?")
PICK_UPS = _words("floor|roof|back|sill|crest|hanging|foot|bottom", "top|toe|mid|hw|fw")
_PILLARS = _words("pill?ar|pilier|pfeiler|barrier|remnant|pelare", "plrs?|pil")
_FAILED = _words("failed|collapsed|crushed")
_GONE = _words(
    "extracted|robb|remov|recovered|reclaimed|retreat|pulled|depillar|goaf|slash|stoped|blasted|"
    "abgebaut|extraid|recuperad|deleted",
    "gob|gone|extr|extd|cuts?|splits?|lifts?|taken",
)
_TAKEN = _words("mined|extraction|recovery")  # of pillars; alone, these name the workings
_PLANNED = _words(r"planned|propos|design|future|to.?be(?![a-z])|to.?(rob|remove|extract)")
_STANDING = _words(r"(un|not.?|non.?)(mined|extracted|robbed|recovered)|remaining|standing")
_AS_BUILT = _words("as.?(mined|cut|built|blasted)")
_AN_ACTIVITY = _words("extraction|recovery|retreat|robbing|removal")
_FILLER = re.compile(
    r"out|off|fully|old|already|areas?|zones?|outlines?|lines?|hatch|poly\w*|mining|mine|survey\w*|level"
    r"|lvl|panel|plan|north|south|east|west|rock|ore|(?!st|nd|rd|th).{0,2}",
    re.IGNORECASE,
)
_WALL = _words("mined|perim|abutment|excavat|working|as.?built", "walls?|void|drives?|drifts?")
_LIMIT = _words("boundar|extent|limit")
_FOREIGN = _words(
    "lease|propert|claim|licen[cs]e|permit|tenement|concession|parcel|cadast|county|surface|topo|"
    "contour|building|house|title|border|frame|legend|geolog|fault|orebody|domain|defpoints|"
    "dimension|centre.?line|center.?line|station|bolt|mineral|muck|sump|stockpile|"
    "hazard.?zone|ventil|equipment|conveyor|north.?arrow|brattice|bulkhead|cut.?off|ore.?(outline|limit|bound)",
    "grid|roads?|dims?|pegs?|dykes?|dikes?|vent|grade|assets?",
)


def role_of(layer: str) -> Role:
    """What a layer holds, by its name alone.

    >>> [role_of(name).name for name in ("Pillars_Extracted", "PROPERTY_BOUNDARY", "Perim")]
    ['GONE', 'FOREIGN', 'WALL']
    """
    of_pillars = _PILLARS.search(layer)
    if LABELS.search(layer) and not (of_pillars and re.search(r"no\W*\d", layer, re.IGNORECASE)):
        return Role.FOREIGN
    if of_pillars and _FAILED.search(layer):
        return Role.FAILED
    layer = _AS_BUILT.sub("as built", layer)
    if _GONE.search(layer) or (of_pillars and _TAKEN.search(layer)):
        if _PLANNED.search(layer) or _STANDING.search(layer):
            return Role.PILLAR if of_pillars else Role.FOREIGN
        if of_pillars:
            plain = _says_no_more(layer) and not _AN_ACTIVITY.search(layer)
            return Role.GONE if plain else Role.MAYBE_GONE
        if _says_no_more(layer) and not _FOREIGN.search(layer):
            return Role.GONE
        return Role.FOREIGN if _FOREIGN.search(layer) else Role.UNKNOWN
    by_words = {_PILLARS: Role.PILLAR, _FOREIGN: Role.FOREIGN, _WALL: Role.WALL, _LIMIT: Role.LIMIT}
    return next((role for words, role in by_words.items() if words.search(layer)), Role.UNKNOWN)


def _says_no_more(layer: str) -> bool:
    """Whether a name says only that rock is gone, as PILLARS_ROBBED_2019 does and
    PILLARS_NEXT_TO_GOAF does not."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", layer.rpartition("$")[2])
    kinds = (_GONE.search, _TAKEN.search, _PILLARS.search, _FILLER.fullmatch)
    return all(any(is_kind(word) for is_kind in kinds) for word in words)


def mentions_pillars(layer: str) -> bool:
    return bool(_PILLARS.search(layer))


def mentions_extraction(layer: str) -> bool:
    return bool(_GONE.search(layer))


def marks_extraction(layer: str) -> bool:
    """Whether a text or a point on this layer says that the pillar it stands in is gone."""
    of_cuts = re.search("cut|split|lift|slash", layer, re.IGNORECASE)
    return not of_cuts and role_of(LABELS.sub("", layer)) is Role.GONE


def roles_of(layers: Collection[str], hidden: Collection[str], rules: PlanRules) -> dict[str, Role]:
    """The role of each layer: as the site says, even of a hidden one, or else by its name.

    A layer of designs gives way to one of what was built.
    """
    roles = {layer: Role.FOREIGN if layer in hidden else role_of(layer) for layer in layers}
    if "" in roles:  # features that name no layer
        roles[""] = Role.PILLAR
    for kind in ((Role.PILLAR,), WALLS):
        rivals = [layer for layer in layers if roles[layer] in kind]
        designs = [
            n for n in rivals if _PLANNED.search(n) and not (_GONE.search(n) or _TAKEN.search(n))
        ]
        if len(designs) < len(rivals):
            roles |= dict.fromkeys(designs, Role.FOREIGN)
    told = [
        (rules.boundary_layers, Role.WALL, WALLS),
        (rules.extracted_layers, Role.GONE, (Role.GONE,)),
        (rules.pillar_layers, Role.PILLAR, (Role.PILLAR, Role.MAYBE_GONE)),
    ]
    for names, _, displaced in told:
        if names is not None:
            roles |= {layer: Role.FOREIGN for layer in layers if roles[layer] in displaced}
    for names, role, _ in told:
        roles |= dict.fromkeys(named(names, layers), role)
    for layer in layers:
        if layer.casefold() in rules.layers:
            roles[layer] = _TOLD[rules.layers[layer.casefold()]]
    if unclear := [layer for layer in layers if roles[layer] is Role.MAYBE_GONE]:
        raise InputError(
            f"the name of layer '{unclear[0]}' leaves open whether its pillars stand. Name it among the "
            f"layers of pillars {setting('plan', 'pillar_layers')}, or else with extracted_layers"
        )
    return roles


def how_to_name_layers() -> str:
    return f"The layers to read can be named {setting('plan', 'pillar_layers and boundary_layers')}"


def named(names: str | None, present: Collection[str]) -> list[str]:
    """The layers that a site names, as the drawing spells them."""
    wanted = {name.strip().casefold() for name in (names or "").split(",")} - {""}
    if missing := sorted(wanted - {layer.casefold() for layer in present}):
        raise InputError(
            f"found nothing on a layer '{missing[0]}'; there are {', '.join(present) or 'none'}"
        )
    return [layer for layer in present if layer.casefold() in wanted]
