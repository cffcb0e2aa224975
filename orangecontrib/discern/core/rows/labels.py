"""What is known about a table besides its numbers, and what its names suggest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Any


@dataclass(frozen=True)
class Labels:
    """Names and types settle doubts about units and time; metas may hold either."""

    names: Sequence[str] = ()  # of the features
    dates: Sequence[int] = ()  # the features that hold dates
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)  # behind the codes
    metas: Mapping[str, Any] = field(default_factory=dict)  # other columns, with every row


class Trust(IntEnum):
    """How strongly a column's name or role says that it identifies a unit."""

    NONE = 0
    SOME = 1  # also the name of many an ordinary feature
    MUCH = 2


def _words(name: str) -> list[str]:
    """Those of a name in lower case, also if it is written in snake_case or camelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


_SUBJECTS = {"subject", "subj", "patient", "participant", "person", "individual", "respondent"}
_SUBJECTS |= {"animal", "speaker", "entity"}
_TAGS = {"id", "no", "nr", "number", "code", "name"}
_UNITS = {"id", "code", "name", "iso", "geo", "unit", "country", "nation", "economy", "state"}
_UNITS |= {"province", "region", "county", "district", "city", "firm", "company", "site"}
_UNITS |= {"station", "school"}
_TIMES = {"year", "yr", "date", "datetime", "time", "timestamp", "period", "quarter", "month"}
_TIMES |= {"week", "day", "hour", "hr", "wave", "visit", "session"}


@lru_cache(maxsize=1024)
def trust_in(name: str) -> Trust:
    words = _words(name)
    if words == ["id"] or (words and words[0] in _SUBJECTS and set(words[1:]) <= _TAGS):
        return Trust.MUCH
    return Trust.SOME if _ends_with(words, _UNITS) else Trust.NONE


def names_unit(name: str) -> bool:
    """Whether it is a name that no ordinary feature of a few values has."""
    return noun_in(name) in {*_SUBJECTS, "country", "firm", "company"} and trust_in(name) > 0


@lru_cache(maxsize=1024)
def names_time(name: str) -> bool:
    words = _words(name)
    if name in ("t", "trend"):
        return True
    return _ends_with(words, _TIMES) or (set(words[1:]) <= _TAGS and _ends_with(words[:1], _TIMES))


def _ends_with(words: list[str], nouns: set[str]) -> bool:
    """Not "miles per day", which is a measure."""
    return bool(words) and words[-1] in nouns and "per" not in words


def noun_in(name: str) -> str | None:
    """What a column's name says that it counts, such as "country" for `CountryCode`."""
    nouns = (_SUBJECTS | _UNITS | _TIMES) - _TAGS - {"subj", "iso", "geo", "yr", "hr"}
    return next((word for word in reversed(_words(name)) if word in nouns), None)
