"""The fast path: all rows of a block at once, as array operations on its bytes."""

from contextlib import suppress
from operator import call

import numpy as np
from scipy import sparse

from .cells import Converters
from .relation import Kind
from .words import MISSING

_LONGEST_COMPARED = 64  # bytes
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], "<u8")
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Bulk:
    def __init__(self, cells: Converters) -> None:
        self._width = len(cells.attributes)
        self._is_numeric = np.array([each.kind is Kind.NUMERIC for each in cells.attributes])
        self._converters = np.array(cells.converters, dtype=object)
        # Columns with the same labels share a number; those without labels have 0.
        numbers: dict[tuple[str, ...], int] = {(): 0}
        self._label_sets = np.array(
            [numbers.setdefault(each.labels, len(numbers)) for each in cells.attributes], np.uint64
        )

    def parse(self, rows: list[str]) -> np.ndarray | sparse.csr_matrix | None:
        """The values of rows without weights; None if one is faulty, or only some are sparse."""
        try:
            words = _Words("\n".join(["", *rows, ""]), len(rows) * (2 * self._width + 2))
            return self._sparse(words) if rows[0][0] == "{" else self._dense(words)
        except ValueError:
            return None

    def _dense(self, words: "_Words") -> np.ndarray:
        _require(np.diff(words.row_starts) == self._width)
        columns = np.tile(np.arange(self._width), len(words.row_starts) - 1)
        return self._values(words, np.arange(len(columns)), columns).reshape(-1, self._width)

    def _sparse(self, words: "_Words") -> sparse.csr_matrix:
        first, last = words.row_starts[:-1], words.row_starts[1:] - 1
        initials = words.text[words.starts]
        _require((initials[first] == ord("{")) & (initials[last] == ord("}")))
        _require((last - first) % 2 == 1)
        at_index = np.delete(np.arange(len(initials)), np.r_[first, last])[::2]
        columns = words.whole_numbers(at_index)
        _require(columns < self._width)
        matrix = sparse.csr_matrix(
            (
                self._values(words, at_index + 1, columns),
                columns,
                np.r_[0, np.cumsum((last - first) // 2)],
            ),
            shape=(len(first), self._width),
        )
        _require(matrix.has_canonical_format)
        return matrix

    def _values(self, words: "_Words", chosen: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The `chosen` words as cells of `columns`."""
        values = np.full(len(chosen), np.nan)
        is_numeric = self._is_numeric[columns]
        is_missing = (words.lengths == 1) & (words.text[words.starts] == ord(MISSING))
        is_done = is_numeric & is_missing[chosen]
        is_number = is_numeric & ~is_done
        with suppress(ValueError):  # the converters know Java's other spellings
            values[is_number] = words.floats(chosen[is_number])
            is_done = is_numeric

        labels = np.flatnonzero(self._label_sets.astype(bool)[columns])
        twins = labels[words.twins(chosen[labels], self._label_sets[columns[labels]])]
        is_done[labels] = twins != labels

        rest = np.flatnonzero(~is_done)
        converted = map(call, self._converters[columns[rest]].tolist(), words.pick(chosen[rest]))
        values[rest] = np.fromiter(converted, float, len(rest))
        values[labels] = values[twins]
        return values


class _Words:
    """Where the words and the rows are in a text that starts and ends with a line break."""

    def __init__(self, source: str, most: int) -> None:
        self._source = source
        self.text = text = np.frombuffer(source.encode("ascii", "surrogateescape"), np.uint8)
        in_word = text > ord(" ")
        is_edge = in_word[1:] != in_word[:-1]
        _require(np.count_nonzero(is_edge) <= 2 * most)
        edges = np.flatnonzero(is_edge)
        self.starts, self.lengths = edges[::2] + 1, edges[1::2] - edges[::2]
        self.row_starts = np.searchsorted(self.starts, np.flatnonzero(text == ord("\n")))

    def pick(self, chosen: np.ndarray) -> list[str]:
        starts = self.starts[chosen]
        bounds = zip(starts.tolist(), (starts + self.lengths[chosen]).tolist(), strict=True)
        return [self._source[start:end] for start, end in bounds]

    def floats(self, chosen: np.ndarray) -> np.ndarray:
        if len(chosen) == 0:
            return np.empty(0)
        is_chosen = np.zeros(len(self.starts), bool)
        is_chosen[chosen] = True
        # Each word comes with the spaces after it.
        is_kept = is_chosen.repeat(np.diff(self.starts, append=len(self.text)))
        line = self.text[self.starts[0] :][is_kept].tobytes().replace(b"\n", b" ").decode("ascii")
        return np.loadtxt([line], comments=None)

    def twins(self, chosen: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """For each `chosen` word, which of them can stand for it: an equal one of its group.

        Equal words share one as a rule. After a hash collision a word stands for itself.
        """
        starts, lengths = self.starts[chosen], self.lengths[chosen]
        padded = np.concatenate([self.text, np.zeros(_LONGEST_COMPARED + 8, np.uint8)])
        eight_bytes = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        keys, hashes = [groups], groups * _HASH_FACTOR
        for at in range(0, min(lengths.max(initial=0), _LONGEST_COMPARED), 8):
            keys.append(eight_bytes[starts + at] & _FIRST_BYTES.take(lengths - at, mode="clip"))
            hashes = (hashes ^ keys[-1]) * _HASH_FACTOR
        slots = (hashes >> np.uint64(48)).astype(int)
        own, table = np.arange(len(chosen)), np.empty(2**16, int)
        table[slots] = own
        twins = table[slots]
        is_equal = (lengths < _LONGEST_COMPARED) & np.all([key[twins] == key for key in keys], 0)
        return np.where(is_equal, twins, own)

    def whole_numbers(self, chosen: np.ndarray) -> np.ndarray:
        starts, lengths = self.starts[chosen], self.lengths[chosen]
        _require(lengths < 10)
        numbers = np.zeros(len(chosen), int)
        for at in range(lengths.max(initial=0)):
            digits = self.text.take(starts + at, mode="clip") - np.uint8(ord("0"))
            _require((digits < 10) | (lengths <= at))
            numbers = np.where(lengths > at, numbers * 10 + digits, numbers)
        return numbers


def _require(condition: np.ndarray | np.bool_ | bool) -> None:
    if not np.all(condition):
        raise ValueError("the rows must be read one by one")
