"""What is known about a table besides its numbers, and what its names suggest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


@dataclass(frozen=True)
class Labels:
    """Names and types settle doubts about units and time; metas may hold either."""

    names: Sequence[str] = ()  # of the features
    dates: Sequence[int] = ()  # the features that hold dates
    metas: Mapping[str, Any] = field(default_factory=dict)  # other columns, with every row


class Trust(IntEnum):
    """How strongly a column's name or role says that it identifies a unit."""

    NONE = 0
    SOME = 1  # also the name of many an ordinary feature
    MUCH = 2


def _words(*words: str) -> re.Pattern[str]:
    """Whole words, also in snake_case and camelCase."""
    start, end = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))", r"(?![a-z])(?!(?<=[A-Z])[A-Z])"
    return re.compile(f"{start}(?i:{'|'.join(words)}){end}")


_SUBJECT = re.compile(
    r"(subj(ect)?|patient|participant|person|individual|respondent|animal|speaker|unit|entity)"
    r"[\W_]*(id|no|nr|number|code|name)?\W*|id",
    re.IGNORECASE,
)
_UNIT = _words(
    *("id", "code", "iso", "geo", "name", "country", "nation", "economy", "state", "province"),
    *("region", "county", "district", "city", "firm", "company", "site", "station", "school"),
)
_TIME = _words(
    *("year", "yr", "date", "datetime", "time", "timestamp", "period", "quarter", "month", "week"),
    *("day", "wave", "visit", "session"),
)


def trust_in(name: str) -> Trust:
    if _SUBJECT.fullmatch(name):
        return Trust.MUCH
    return Trust.SOME if _UNIT.search(name) else Trust.NONE


def names_time(name: str) -> bool:
    return _TIME.search(name) is not None
