"""One word of a row as a float."""

import re
from collections.abc import Callable
from functools import partial
from math import nan

from .dates import date_pattern
from .errors import shown
from .relation import Attribute, Kind
from .words import MISSING, text_of

Converter = Callable[[str], float]

# Java's other spellings of a number.
_SUFFIXED = re.compile(r"[-+.0-9eE]+[dDfF]")
_HEXADECIMAL = re.compile(r"[-+]?0x[0-9a-f.]+p[-+]?[0-9]+", re.I)


def number(word: str) -> float:
    if word == MISSING:
        return nan
    if "_" not in word:
        try:
            return float(word)
        except ValueError:
            pass
    text = text_of(word).strip()
    try:
        if _HEXADECIMAL.fullmatch(text):
            return float.fromhex(text)
        if text.isascii() and "_" not in text:
            return float(text[:-1] if _SUFFIXED.fullmatch(text) else text)
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"{shown(text)} is not a number")


class Remembered(dict[str, float]):
    """A converter's results; `__getitem__` gives a known one without running any Python."""

    def __init__(self, convert: Converter) -> None:
        self._convert = convert

    def __missing__(self, word: str) -> float:
        self[word] = value = self._convert(word)
        return value


class Converters:
    """A converter for each attribute, and the strings and UTC offsets that they have met."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        self.strings = [""]
        self.utc_offsets: dict[int, set[int]] = {}
        self._by_labels: dict[tuple[str, ...], Converter] = {}
        self.converters = [self._converter(*pair) for pair in enumerate(attributes)]

    def _converter(self, column: int, attribute: Attribute) -> Converter:
        if attribute.kind is Kind.NUMERIC:
            return number
        if attribute.kind is Kind.STRING:
            return self._string
        if attribute.kind is Kind.DATE:
            offsets = self.utc_offsets[column] = set()
            return partial(_date, date_pattern(attribute.pattern).parse, offsets)
        if attribute.labels not in self._by_labels:
            indices = {label: float(index) for index, label in enumerate(attribute.labels)}
            self._by_labels[attribute.labels] = Remembered(partial(_label, indices)).__getitem__
        return self._by_labels[attribute.labels]

    def _string(self, word: str) -> float:
        if word == MISSING:
            return nan
        self.strings.append(text_of(word))
        return len(self.strings) - 1


def _label(indices: dict[str, float], word: str) -> float:
    if word == MISSING:
        return nan
    label = text_of(word)
    if label not in indices:
        declared = [*map(shown, list(indices)[:5]), *["…"] * (len(indices) > 5)]
        raise ValueError(f"the label {shown(label)} is not declared in {{{', '.join(declared)}}}")
    return indices[label]


def _date(parse: Callable[[str], tuple[float, int]], offsets: set[int], word: str) -> float:
    if word == MISSING:
        return nan
    seconds, offset = parse(text_of(word))
    offsets.add(offset)
    return seconds
