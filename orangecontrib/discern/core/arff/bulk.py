"""The fast path: all rows of a block at once, as array operations on its bytes."""

from operator import call

import numpy as np
from scipy import sparse

from .cells import Cells
from .floats import parse_floats
from .relation import Kind
from .words import MISSING


class Bulk:
    def __init__(self, cells: Cells) -> None:
        self._width = len(cells.attributes)
        self._is_numeric = np.array([each.kind is Kind.NUMERIC for each in cells.attributes])
        self._converters = np.array(cells.converters, dtype=object)

    def parse(self, rows: list[str]) -> np.ndarray | sparse.csr_matrix | None:
        """The values of rows without weights; None if one is faulty, or only some are sparse."""
        text = "\n".join(["", *rows, ""]).encode("ascii", "surrogateescape")
        try:
            words = _Words(np.frombuffer(text, np.uint8), len(rows) * (2 * self._width + 2))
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
        values, is_done = np.empty(len(chosen)), np.zeros(len(chosen), bool)
        is_numeric = self._is_numeric[columns]
        numbers = chosen[is_numeric]
        starts, lengths = words.starts[numbers], words.lengths[numbers]
        parsed, is_certain = parse_floats(words.text, starts, lengths)
        is_missing = (lengths == 1) & (words.text[starts] == ord(MISSING))
        parsed[is_missing] = np.nan
        values[is_numeric], is_done[is_numeric] = parsed, is_certain | is_missing

        rest = np.flatnonzero(~is_done)
        converted = map(call, self._converters[columns[rest]].tolist(), words.pick(chosen[rest]))
        values[rest] = np.fromiter(converted, float, len(rest))
        return values


class _Words:
    """Where the words and the rows are in a text that starts and ends with a line break."""

    def __init__(self, text: np.ndarray, most: int) -> None:
        self.text = text
        in_word = text > ord(" ")
        is_edge = in_word[1:] != in_word[:-1]
        _require(np.count_nonzero(is_edge) <= 2 * most)
        edges = np.flatnonzero(is_edge)
        self.starts, self.lengths = edges[::2] + 1, edges[1::2] - edges[::2]
        self.row_starts = np.searchsorted(self.starts, np.flatnonzero(text == ord("\n")))

    def pick(self, chosen: np.ndarray) -> list[str]:
        return self._joined(chosen).decode("ascii", "surrogateescape").split()

    def whole_numbers(self, chosen: np.ndarray) -> np.ndarray:
        _require(self.lengths[chosen] < 10)
        _require(not self._joined(chosen).translate(None, b"0123456789 \n"))
        return parse_floats(self.text, self.starts[chosen], self.lengths[chosen])[0].astype(int)

    def _joined(self, chosen: np.ndarray) -> bytes:
        """The `chosen` words (in increasing order), each with the separator that follows it."""
        starts = self.starts[chosen]
        bounds = np.column_stack([starts, starts + self.lengths[chosen] + 1]).ravel()
        runs = np.diff(bounds, prepend=0, append=len(self.text))
        return self.text[np.repeat((np.arange(len(runs)) & 1).astype(bool), runs)].tobytes()


def _require(condition: np.ndarray | np.bool_ | bool) -> None:
    if not np.all(condition):
        raise ValueError("the rows must be read one by one")
