"""The ways in which a table, or a text on a plan, says that a pillar has been taken out."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np

from pillarwise.errors import InputError
from pillarwise.files.tables.cells import TICKS, texts_of
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.sheets import Row
from pillarwise.rock.arrays import Flags
from pillarwise.rock.quantity import plain_word
from pillarwise.wording import setting

EXTRACTED = "extracted"
_WORDS = r"extracted|robbed|mined[-_ ]?out|removed|recovered|pulled|stoped[-_ ]out|gone"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_STATEMENT = re.compile(
    rf"([a-z]{{0,3}}[-_ ]?\d+\W+)?(pillars?[_ ])?(was )?(fully )?({_WORDS})"
    rf"( (and|&) (back)?filled)?( in| on)?([\W\d]|{_MONTH})*"
)
_HEADING = re.compile(rf"(date|year|is)?(pillar)?({_WORDS})(date|year|on|in|y/n)?|(is)?mined")
_STATUS = re.compile(r"(pil[a-z]*|plr|current|mining|extraction)?(stat(us|e)?|condition)")
_NOTES = re.compile(r"(notes?|comments?|remarks?|desc(ription)?|history|type|class|category)?")
_OF_ANYTHING = re.compile(r"\W*(removed|recovered|pulled|gone)", re.IGNORECASE)
OTHER_THINGS = re.compile(
    r"bolt|mesh|support|crete|(?<![a-z])(vent|cable|core|pump|stope|cell|roof|floor)|barricade|sample|meter"
    r"|instrument|sensor|monitor|loose|muck",
    re.IGNORECASE,
)
"""A column or a layer with such a name speaks of something else than the pillar."""
_UNCLEAR = re.compile(
    r"(back)?filled|(partly|partial(ly)?|part)( (extracted|robbed|mined|recovered))?"
)
_BITS = {"0", "0.0", "1", "1.0"}
_YES_AND_MORE = re.compile(r"yes\W.*")
_DATE = re.compile(r"^(19|2[01])\d\d\b|\b(19|2[01])\d\d$|\d[-/.]\w+[-/.]\d")


def says_extracted(text: str) -> bool:
    """Whether that is all that a text says, but for a name and a date that is past.

    >>> [says_extracted(t) for t in ("C3 (mined out)", "Robbed May 2019", "to be extracted")]
    [True, True, False]
    """
    statement = len(text) < 80 and _STATEMENT.fullmatch(text.casefold().strip())
    return bool(statement) and not {"%", "?"} & set(text) and not _is_ahead(text)


def asks_if_extracted(heading: str) -> bool:
    """Whether a heading is such as "Extracted" or "Date robbed", so that its cells are ticks or dates."""
    return bool(_HEADING.fullmatch(key(heading)))


def says_only_that_it_went(text: str) -> bool:
    """Whether a text is such as "gone" or "removed", which may be said of a collapse, or of a bolt."""
    return bool(_OF_ANYTHING.match(text))


def wonders_if_extracted(text: str) -> bool:
    return "?" in text and says_extracted(text.replace("?", ""))


def _is_ahead(text: str) -> bool:
    """Whether the last year in a text is yet to come."""
    return any(int(year) > date.today().year for year in re.findall(r"\b2[01]\d\d\b", text)[-1:])


def extracted_in(
    heading: str, cells: Row, mapped: Mapping[str, str], few: bool = True
) -> tuple[Flags, dict[int, str]]:
    """The rows that a column marks as extracted; and by position, those that it leaves unclear.

    In a list of every pillar only a `few` can be, or else the column means something else.
    """
    if OTHER_THINGS.search(heading):
        return np.zeros(len(cells), dtype=bool), {}
    texts = texts_of(cells).tolist()
    words = {text: plain_word(text) for text in set(texts)}
    holds_ticks = asks_if_extracted(heading)
    is_status = holds_ticks or bool(_STATUS.fullmatch(key(heading)))

    gone = _stated(words, mapped, is_status)
    if holds_ticks:
        gone |= _ticked(words)
    elif not (is_status or _NOTES.fullmatch(key(heading))):
        gone = {text for text in gone if words[text] in mapped or not says_only_that_it_went(text)}
    rows = np.array([text in gone for text in texts], dtype=bool)
    only_mined = "mined" in (key(heading), *(words[text] for text in gone))
    if few and len(rows) > 1 and rows.mean() > (0.5 if only_mined else 0.999):
        raise InputError(
            f"column '{heading}' seems to say that most pillars are extracted. If it does not, map it to "
            f'"ignore" {setting("columns")}'
        )

    unclear = {
        text
        for text, word in words.items()
        if word not in mapped
        and (
            wonders_if_extracted(text)
            or (is_status and _UNCLEAR.fullmatch(word))
            or (holds_ticks and text not in gone and _YES_AND_MORE.fullmatch(word))
        )
    }
    cause = f"leaves open what stands of it; say what it means {setting('conditions')}"
    return rows, {i: f"'{text}' {cause}" for i, text in enumerate(texts) if text in unclear}


def _stated(words: Mapping[str, str], mapped: Mapping[str, str], is_status: bool) -> set[str]:
    """The texts that say in words that a pillar is extracted. `words` has the plain form of each."""
    return {
        text
        for text, word in words.items()
        if mapped.get(word) == EXTRACTED
        or (word not in mapped and (says_extracted(text) or (is_status and word == "mined")))
    }


def _ticked(words: Mapping[str, str]) -> set[str]:
    """The texts that are ticks or past dates. Among amounts, such as tonnes, no number is either."""
    dated = {text for text in words if _DATE.search(text)}
    ticks = {text for text, word in words.items() if word in TICKS}
    holds_amounts = any(re.search(r"\d", words[text]) for text in words.keys() - dated - _BITS)
    if holds_amounts:
        return {text for text in ticks if words[text] not in _BITS}
    return ticks | {text for text in dated if not _is_ahead(text)}
