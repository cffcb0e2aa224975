"""Finds numbers that Orange read as text, because of one odd cell or the way they are written."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, StringVariable, Table
from Orange.data.variable import MISSING_VALUES

SAMPLED_CELLS = 300
NAMED_COLUMNS = 5
MOST_WORDS = 3  # distinct cells that are no number at all; with more, the column holds codes

_PLAIN = r"(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
_SEPARATED = r"\d+,\d+(e[+-]?\d+)?|\d{1,3}([,.'’\s]\d{2,3})*[,.'’\s]\d{3}([.,]\d+)?"
_NUMBER = f"({_PLAIN}|{_SEPARATED})"
_SIGNS = r"[-+−–<>≤≥~≈$€£¥₹%‰*()\s]*"
# A letter straight after a whole number makes a code, such as 12A, unless it is a multiplier.
_UNIT = r"((?<=[.,]\d)|(?<=[.,]\d\d)|\s)[^\W\d]{1,3}|(?-i:[kM])"


class _Kind(NamedTuple):
    """A kind of cell that keeps Orange from reading its column as numbers."""

    pattern: re.Pattern[str]
    fewest_numbers: int  # distinct ones; with fewer, the column may well be a category
    cure: str


def _kind(pattern: str, fewest_numbers: int, cure: str) -> _Kind:
    return _Kind(re.compile(pattern, re.IGNORECASE | re.DOTALL), fewest_numbers, cure)


_READABLE = re.compile(f"[+-]?({_PLAIN}|inf|infinity|nan)", re.IGNORECASE)
_GAP = _kind(
    r"[-–—.…:_*?/]+|: \w+|n[./]?[ad]\.?|null|missing|no data|not available|#.+[!?a]",
    3,
    "In the file, leave such cells empty.",
)
_SEPARATORS = _kind(
    f"[+-]?({_SEPARATED})",
    4,
    "Open the file with CSV File Import, and set its number separators.",
)
_ADORNED = _kind(
    f"{_SIGNS}{_NUMBER}({_UNIT})?{_SIGNS}", 10, "In the file, keep only the number in such cells."
)
_WORD = _kind(".*", 10, "In the file, correct or empty such cells.")
_ONE_HEADER = "In the file, keep only one line above the numbers: the names of the columns."
_WHOLE_NUMBERS_BESIDE_WORDS = 30  # chromosomes run from 1 to 22, X and Y


class MisreadWarning(UserWarning):
    """Some columns of a table hold numbers, but Orange read them as text."""


class Misread(NamedTuple):
    name: str
    cell: str  # one that Orange could not read as a number
    cure: str


def misread_columns(table: Table) -> list[Misread]:
    """The text and categorical columns that would be numbers but for some of their cells."""
    found = []
    for variable in (*table.domain.variables, *table.domain.metas):
        offence = None
        if isinstance(variable, DiscreteVariable):
            offence = _offence(tuple(variable.values))
        elif isinstance(variable, StringVariable):
            offence = _offence_in_text(table, variable)
        if offence:
            found.append(Misread(variable.name, *offence))
    return found


def misread_message(columns: Sequence[Misread]) -> str:
    """A line that names the columns, and one for each cure with the cells that call for it."""
    subject = f"“{columns[0].name}”"
    if len(columns) > 1:
        subject += f" and {len(columns) - 1:,} more"
    first = columns[0].cell
    lines = [f"Orange read the numbers in {subject} as text, because of cells such as “{first}”."]
    for cure in dict.fromkeys(column.cure for column in columns):
        cases = [f"“{each.name}” has “{each.cell}”" for each in columns if each.cure == cure]
        if len(cases) > NAMED_COLUMNS:
            cases[NAMED_COLUMNS:] = [f"and so on in {len(cases) - NAMED_COLUMNS:,} more"]
        lines.append(cure if len(columns) == 1 else f"{', '.join(cases)}. {cure}")
    return "\n".join(lines)


def _offence_in_text(table: Table, variable: StringVariable) -> tuple[str, str] | None:
    """Judge by a sample, and read the rest only if the sample is all numbers."""
    column = table.get_column(variable)
    filled = column[column != ""]
    sample = _distinct(filled[:: len(filled) // SAMPLED_CELLS + 1])
    if all(map(_READABLE.fullmatch, sample)) and not _are_codes(sample):
        unread = filled[np.isnan(pd.to_numeric(filled, errors="coerce"))]
        sample += _distinct(unread[:SAMPLED_CELLS])
    offence = _offence(sample)
    if offence and offence == (column[0], _WORD.cure):
        return offence[0], _ONE_HEADER
    return offence


def _distinct(cells: Iterable[object]) -> tuple[str, ...]:
    texts = dict.fromkeys(str(cell).strip() for cell in cells if cell is not None)
    return tuple(text for text in texts if text not in MISSING_VALUES)


@lru_cache(maxsize=16)  # thousands of genotypes have the same few values
def _offence(cells: tuple[str, ...]) -> tuple[str, str] | None:
    """An offending cell and its cure, if these distinct cells are those of a numeric column."""
    numbers: list[str] = []
    offenders: dict[_Kind, list[str]] = {_SEPARATORS: [], _ADORNED: [], _GAP: [], _WORD: []}
    for cell in _distinct(cells):
        kind = None
        if not _READABLE.fullmatch(cell):
            kind = next(each for each in offenders if each.pattern.fullmatch(cell))
            offenders[kind].append(cell)
        if kind not in (_GAP, _WORD):
            numbers.append(cell)
        if len(offenders[_WORD]) > MOST_WORDS:
            return None
    kinds = [kind for kind in offenders if offenders[kind]]
    if not kinds or _are_codes(numbers):
        return None
    fewest = max(kind.fewest_numbers for kind in kinds)
    if _WORD in kinds and all(map(str.isdigit, numbers)):
        fewest = _WHOLE_NUMBERS_BESIDE_WORDS
    return (offenders[kinds[0]][0], kinds[0].cure) if len(numbers) >= fewest else None


def _are_codes(numbers: Sequence[str]) -> bool:
    """Postcodes, telephone numbers and the like: padded with zeros, or all equally long."""
    if any(re.match(r"0\d", number) for number in numbers):
        return True
    lengths = set(map(len, numbers))
    is_whole = all(number.replace(" ", "").removeprefix("+").isdigit() for number in numbers)
    return is_whole and len(lengths) == 1 and lengths.pop() >= 5
