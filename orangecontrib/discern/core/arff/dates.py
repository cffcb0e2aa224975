"""Dates in the patterns of Java's SimpleDateFormat, read strictly and in English, as WEKA does.

`strptime` is no substitute: it reads `S`, `yy`, `k`, `K` and zones differently or not at all.
"""

import re
from datetime import date, timedelta
from functools import lru_cache

from .errors import shown
from .limits import MAX_DATE_PATTERN

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_PART = re.compile(r"(?P<field>([A-Za-z])\2*)|'(?P<quoted>(?:[^']|'')++)'|''|[^']", re.DOTALL)
_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"
_RANGES = {"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59)}
_RANGES |= {"S": (0, 999), "u": (1, 7), "D": (1, 366)}
_EPOCH = date(1970, 1, 1).toordinal()


def _numbered(names: str) -> dict[str, int]:
    return {name[:end]: n for n, name in enumerate(names.split(), 1) for end in (3, None)}


_NAMES = {
    "M": _numbered(
        "january february march april may june july august september october november december"
    ),
    "E": _numbered("monday tuesday wednesday thursday friday saturday sunday"),
    "a": {"am": 0, "pm": 12},
    "G": {"ad": 1},
}
# Hours east of Greenwich. Abbreviations are not standardised; these are read as Java reads them.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
_ZONES |= {"eet": 2, "eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}
_ZONES |= {"nzst": 12, "nzdt": 13, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7}
_ZONES |= {"mdt": -6, "pst": -8, "pdt": -7, "hst": -10}
_OFFSET = r"(?:gmt)?[+-](?:\d\d:?\d\d|\d:\d\d|\d\d)"


class DatePattern:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_DATE_PATTERN:
            raise ValueError(f"the limit for a date pattern is {MAX_DATE_PATTERN} characters")
        self.text = text
        self._fields: list[tuple[str, int]] = []  # letter and count, one for each group
        parts = _parts(text)
        expression = ""
        for part, following in zip(parts, [*parts[1:], ""], strict=False):
            if isinstance(part, str):
                expression += re.escape(part)
            else:
                self._fields.append(part)
                abuts = isinstance(following, tuple) and _is_number(*following)
                expression += rf"[ \t]*+((?>{_expression(*part, abuts)}))"
        # WEKA ignores whatever follows the pattern. We allow only what does not change the time.
        self._match = re.compile(expression + r"(?:\.0+)?Z?\s*", re.I | re.ASCII).fullmatch
        letters = {letter for letter, _ in self._fields}
        if letters & set("wWF") and not letters & set("dD"):
            raise ValueError(f"the date pattern {shown(text)} counts weeks, which vary by country")
        self.has_time = bool(letters & set("HkKhmsS"))
        self.has_date = bool(letters & set("yMdDEu")) or not self.has_time

    def parse(self, text: str) -> tuple[float, int]:
        """Seconds since 1970 UTC, and the text's offset from UTC in seconds."""
        match = self._match(text)
        if not match:
            raise ValueError(f"{shown(text)} does not match the date pattern {shown(self.text)}")
        try:
            fields = {
                letter: _value(letter, count, found)
                for (letter, count), found in zip(self._fields, match.groups(), strict=True)
            }
            hours = (_day(fields).toordinal() - _EPOCH) * 24 + _hour(fields)
        except (ValueError, OverflowError) as error:
            raise ValueError(
                f"{shown(text)} is not a valid date in the pattern {shown(self.text)} ({error})"
                + self._cure()
            ) from None
        offset = fields.get("z", 0)
        seconds = hours * 3600 + fields.get("m", 0) * 60 + fields.get("s", 0) - offset
        return (seconds * 1000 + fields.get("S", 0)) / 1000, offset

    def _cure(self) -> str:
        """Beside a month, D is surely a slip for d."""
        letters = {letter for letter, _ in self._fields}
        if letters & set("MDd") != set("MD"):
            return ""
        lowered = str.maketrans("YD", "yd")
        meant = _PART.sub(
            lambda part: part[0].translate(lowered if part["field"] else {}), self.text
        )
        return f". For the day of the month, change the pattern to {shown(meant)}"


date_pattern = lru_cache(maxsize=64)(DatePattern)


def _parts(pattern: str) -> list[str | tuple[str, int]]:
    """Literal texts, and fields as a letter and its count; synonyms get one letter."""
    parts: list[str | tuple[str, int]] = []
    position = 0
    while position < len(pattern):
        part = _PART.match(pattern, position)
        if not part:
            raise ValueError(f"a quote in the date pattern {shown(pattern)} is not closed")
        if field := part["field"]:
            letter = field[0]
            if letter not in _LETTERS:
                raise ValueError(f"{letter!r} has no meaning in the date pattern {shown(pattern)}")
            parts.append(({"Y": "y", "L": "M", "Z": "z", "X": "z"}.get(letter, letter), len(field)))
        else:
            parts.append((part["quoted"] or part[0]).replace("''", "'"))
        position = part.end()
    return parts


def _is_number(letter: str, count: int) -> bool:
    return count < 3 if letter == "M" else letter not in "EaGz"


def _expression(letter: str, count: int, abuts: bool) -> str:
    if _is_number(letter, count):
        # The count is a width only where nothing else separates two numbers.
        return rf"\d{{1,{count if abuts else 9}}}"
    if letter == "z":
        return _OFFSET + "|[a-z]{1,5}"
    return "|".join(sorted(_NAMES[letter], key=len, reverse=True))


def _value(letter: str, count: int, text: str) -> int:
    if letter == "z":
        return _utc_offset(text.lower())
    if not text.isdigit():
        return _NAMES[letter][text.lower()]
    value = int(text)
    if letter in _RANGES:
        low, high = _RANGES[letter]
        if not low <= value <= high:
            raise ValueError(f"{letter * count} must be in {low}..{high}")
    elif letter == "y" and count <= 2 and len(text) == 2:
        earliest = date.today().year - 80
        return earliest + (value - earliest) % 100
    return value


def _utc_offset(zone: str) -> int:
    if zone in _ZONES:
        return _ZONES[zone] * 3600
    if zone.isalpha():
        raise ValueError(f"the zone {zone.upper()} is unknown or ambiguous; give it as +hhmm")
    digits = zone.lstrip("gmt+-").replace(":", "")
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    if hours > 23 or minutes > 59:
        raise ValueError("the offset from UTC is out of range")
    return (hours * 3600 + minutes * 60) * (-1 if "-" in zone else 1)


def _day(fields: dict[str, int]) -> date:
    year = fields.get("y", 1970)
    day = date(year, fields.get("M", 1), fields.get("d", 1))
    if "D" in fields:
        day = date.fromordinal(date(year, 1, 1).toordinal() + fields["D"] - 1)
        if (year, fields.get("M", day.month), fields.get("d", day.day)) != day.timetuple()[:3]:
            raise ValueError("D is the day of the year, and does not agree with the rest")
    weekday = fields.get("E") or fields.get("u")
    if weekday and not fields.keys() & {"d", "D"}:
        return day + timedelta((weekday - day.isoweekday()) % 7)
    if weekday and "y" in fields and weekday != day.isoweekday():
        raise ValueError("it is another day of the week")
    return day


def _hour(fields: dict[str, int]) -> int:
    half = fields.get("a", 0)
    hour = fields.get("H", fields.get("k", fields.get("K", fields.get("h", 0)) % 12 + half)) % 24
    if "a" in fields and not half <= hour < half + 12:
        raise ValueError("H counts 24 hours, and does not agree with AM or PM")
    return hour
