"""What inspections say of each pillar, in the words and columns that mines use for it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.files.tables.cells import BLANKS, NOES, TICKS, texts_of
from pillarwise.files.tables.extracted import EXTRACTED, OTHER_THINGS, says_extracted
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.sheets import Row
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.quantities import COLUMNS, DAMAGED, STATES
from pillarwise.rock.quantity import plain_word
from pillarwise.wording import setting

_DAMAGE = (
    r"spall(ing|ed|s)?|slab(bing|bed|s)|hour[- ]?glass(ing|ed)?( shaped?)?|crack(ed|ing|s)?|fractur(ed|ing)"
    r"|slough(ing|ed)|scaling|yield(ing|ed)|damaged?|deteriorat(ing|ed|ion)|distress(ed)?|fretting"
    r"|necking|bulging|failing|unstable|instable"
)
_FAILURE = r"fail(ed|ure)|collapsed?|crushed|fallen|destroyed|caved"
_DEGREES = ("minor", "slight", "light", "some", "moderate", "major", "heavy", "severe", "extensive")
_DEGREE = rf"(?:(?:{'|'.join(_DEGREES)}|corner|rib|wall)(?:ly)? )*"
_UNSEEN = re.compile(
    r"no access|inaccessible|not (inspected|seen|visited|accessible|observed|assessed)|uninspected"
)
_WORDS = {
    "": rf"{_UNSEEN.pattern}|flooded|n/i|ni|standing|in[- ](place|situ)|existing|active|remaining",
    "stable": rf"stable|ok(ay)?|(very )?good|excellent|intact|sound|undamaged|no ({_DAMAGE})",
    "unstable": rf"{_DEGREE}({_DAMAGE})|(very )?poor",
    "failed": rf"((partly|partially|fully|totally) )?({_FAILURE})",
}
_SIGNS = (
    r"split(ting|s)?(?![- ]?sets?)|open fractures?|tak(es|ing) (on )?(weight|load)|rock noises?|popping"
    r"|falls? of (ground|roof|rock)|(rock|roof|ground)[- ]?falls?"
    r"|spitting|(rock|strain)[- ]?burst(s|ing)?|robbed|part(ly|ially) (extracted|mined)"
)
"""What is no condition by itself, but is cause to look at a pillar."""
_MENTION = re.compile(rf"\b({_DAMAGE}|{_FAILURE}|{_SIGNS})\b")
_DENIAL = re.compile(r"\b(no|not|without|never|free of|nil|none)\b")
_DENIAL_AFTER = re.compile(
    r"[^:]*[:=?]\s*0([.,]0+)?|[- ]free\W*"
    r"|.*\b(no|nil|none|absent|(not|never|none) (been )?(seen|observed|present|found|noted|evident"
    r"|visible|reported|apparent|recorded))\W*"
)
"""The rest of a clause after its subject, as in "Cracks: no" or "spalling was not seen"."""
_END_OF_CLAUSE = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|;| but ")  # a decimal mark is none
_HEADING = re.compile(
    r"(pillar|visual|observed)?((condition|stability|state|inspect(ion)?|insp|damage)\w*|cond)"
)
_SCALE = re.compile(r"[0-6]")
_NONE = "none"
MAY_BE_OBSERVED = {"level", "status", "condition", "stability", "class", "label", "inspection"}
"""A mine's `Level` is a depth and Liang's is a state, so these are judged by what they hold."""
CONDITIONS = (*STATES, EXTRACTED, _NONE)
"""What a site file may map a word to."""


@dataclass(frozen=True)
class Conditions:
    """A column of inspections: each row's state or "", and by position the cells that are neither."""

    states: Words
    faults: dict[int, str]


def state_of(word: str, mapped: Mapping[str, str]) -> str | None:
    """The state that a cell stands for; "" for no observation, and None if it is not known."""
    word = plain_word(word)
    if word in mapped:
        return "" if mapped[word] in (_NONE, EXTRACTED) else mapped[word]
    if word in BLANKS or says_extracted(word):
        return ""
    usual = next((state for state, pattern in _WORDS.items() if re.fullmatch(pattern, word)), None)
    return COLUMNS["observed"].choose(word) if usual is None else usual


def read_conditions(heading: str, cells: Row, mapped: Mapping[str, str]) -> Conditions:
    """The state in each cell."""
    words = with_ticks_spelled_out(heading, texts_of(cells), mapped)
    states = {word: state_of(word, mapped) for word in set(words)}
    faults = {i: not_a_state(word) for i, word in enumerate(words) if states[word] is None}
    return Conditions(np.array([states[word] or "" for word in words], dtype=object), faults)


def with_ticks_spelled_out(heading: str, words: Words, mapped: Mapping[str, str]) -> Words:
    """Under a heading such as "Spalling", a tick or a degree of it becomes that state, and a no a blank.

    The column is of one kind of damage, so a word such as "ok" shows no pillar stable, and is a no.
    Any other word stays, to be read or refused as in any column of conditions.
    """
    if not (state := state_in_heading(heading)):
        return words
    affirming = TICKS | (set(_DEGREES) - set(mapped))
    good = {plain_word(word) for word in set(words) if state_of(word, mapped) == "stable"}
    spelled = dict.fromkeys(good | NOES, "") | dict.fromkeys(affirming, state)
    return np.array([spelled.get(plain_word(word), word) for word in words], dtype=object)


def not_a_state(word: str) -> str:
    """The fault of a cell for which `state_of` has no answer."""
    return (
        f"'{word}' is not one of {', '.join(STATES)}, or a usual word for them; say what it means "
        + setting("conditions")
    )


def holds_inspections(heading: str, cells: Row, mapped: Mapping[str, str]) -> bool:
    """Whether a column that no heading explains looks like inspections.

    Under a heading such as "Condition", one state or a short scale is enough. Under any other, all of
    its words must be states, and one of them damage.
    """
    if OTHER_THINGS.search(heading) and not re.search("pillar|rib", heading, re.IGNORECASE):
        return False
    words = {plain_word(word) for word in set(texts_of(cells))} - BLANKS
    if state_in_heading(heading):
        spelled = with_ticks_spelled_out(heading, np.array(list(words), dtype=object), mapped)
        return any(state_of(word, mapped) in DAMAGED for word in spelled)
    suggestive = _HEADING.fullmatch(key(heading)) is not None
    if suggestive and words and all(map(_SCALE.fullmatch, words)):
        return True
    if not suggestive and len(words) > 30:
        return False
    named = [state_of(word, mapped) for word in words if suggestive or not _SCALE.fullmatch(word)]
    if suggestive or key(heading).removeprefix("pillar") in MAY_BE_OBSERVED:
        return any(named)
    understood = sum(state is not None for state in named)
    return understood == len(words) and not set(named).isdisjoint(DAMAGED)


def worst_of(columns: Iterable[Words]) -> Words:
    order = {state: rank for rank, state in enumerate(("", *STATES))}
    ranks = np.max([[order[state] for state in column] for column in columns], axis=0)
    return np.asarray(np.array(list(order), dtype=object)[ranks])


def mentions_damage(notes: Words) -> Flags:
    return mentioning(_MENTION, notes)


def mentioning(subject: re.Pattern[str], notes: Words) -> Flags:
    """The notes that speak of a subject, in a clause that does not deny it.

    >>> notes = np.array(["no spalling or cracks", "cracks not seen", "cracked and not bolted"])
    >>> mentions_damage(notes).tolist()
    [False, False, True]
    """

    def mentions(note: str) -> bool:
        clauses = _END_OF_CLAUSE.split(note.casefold())
        return any(_affirms(subject, clause) for clause in clauses)

    found = {note for note in set(notes.tolist()) if isinstance(note, str) and mentions(note)}
    return np.array([note in found for note in notes.tolist()], dtype=bool)


def _affirms(subject: re.Pattern[str], clause: str) -> bool:
    """A denial of something else, as in "no bolts and cracked", is no denial of the subject."""
    if (found := subject.search(clause)) is None:
        return False
    before = re.split(r" and | with | - ", clause[: found.start()])[-1]
    after = clause[found.end() :].partition(" with ")[0]
    return not (_DENIAL.search(before) or _DENIAL_AFTER.fullmatch(after))


def state_in_heading(heading: str) -> str:
    """The damaged state that a heading such as "Failed?" or "Spalling" asks about, or else ""."""
    word = plain_word(heading).rstrip("?").removeprefix("pillar ").strip()
    if not word.endswith(("ed", "stable", "ing")):
        return ""
    state = state_of(word, {}) or ""
    return state if state in DAMAGED else ""


def says_unseen(notes: str) -> bool:
    """Whether a clause of some notes says that the pillar was not seen at all.

    >>> says_unseen("Not seen - no access"), says_unseen("no access to the north side")
    (True, False)
    """
    return any(
        _UNSEEN.fullmatch(clause.strip()) for clause in re.split(r"[.,;:-]", notes.casefold())
    )
