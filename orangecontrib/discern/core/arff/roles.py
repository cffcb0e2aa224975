"""Which attributes are the targets. ARFF does not say, so programs have conventions for it."""

import re
import warnings

from .relation import Attribute, Kind

# WEKA's filters add their own options to the name too, but without spaces.
_MEKA_MARK = re.compile(r"(?:^|(?<=[\s:]))-C +(-?\d{1,9})(?![\d.])")


def targets(name: str, attributes: list[Attribute]) -> list[int]:
    """By MEKA's mark in the relation's name; else `class`; else the last that is not a string."""
    columns = list(range(len(attributes)))
    if mark := _MEKA_MARK.search(name):
        count = int(mark[1])
        if 0 < abs(count) <= len(columns):
            return columns[:count] if count > 0 else columns[count:]
        warnings.warn(
            f"The relation's name says {mark[0]!r}, which cannot mark the targets among "
            f"{len(columns)} attributes. Check the target.",
            stacklevel=4,
        )
    named = [column for column in columns if attributes[column].name.lower() == "class"]
    return (named or [j for j in columns if attributes[j].kind is not Kind.STRING])[-1:]


def marked(name: str, attributes: list[Attribute], n_targets: int) -> str:
    """A name under which the last attributes are read as the targets, marked only if need be."""
    mark = f"-C -{n_targets}" if n_targets else ""
    if _MEKA_MARK.search(name):
        return _MEKA_MARK.sub(mark, name).rstrip(": ")
    last = list(range(len(attributes) - n_targets, len(attributes)))
    if not mark or targets(name, attributes) == last:
        return name
    return f"{name} {mark}" if ":" in name else f"{name}: {mark}"
