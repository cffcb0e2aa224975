"""The lines after `@data` as a matrix and its row weights."""

from array import array
from collections.abc import Sequence
from math import inf
from operator import call

import numpy as np
from scipy import sparse

from .bulk import Bulk
from .cells import Converters, number
from .errors import ArffError, shown
from .limits import MAX_OMITTED_STRINGS
from .relation import Kind
from .words import text_of

# More of Orange works with dense tables, so a sparse file of at most this many cells becomes one.
_SMALL = 10_000


class Rows:
    def __init__(self, cells: Converters) -> None:
        self._cells = cells
        self._width = len(cells.attributes)
        self._n_strings = sum(attribute.kind is Kind.STRING for attribute in cells.attributes)
        self._without_labels = {
            column
            for column, attribute in enumerate(cells.attributes)
            if attribute.kind is Kind.NOMINAL and not attribute.labels
        }
        self._bulk = Bulk(cells)
        self._parts: list[np.ndarray | sparse.csr_matrix] = []
        self._weights = array("d")
        self._is_weighted = False

    def add(self, first_line: int, lines: list[str]) -> None:
        """Read a block of lines, as `words.blocks` gives them."""
        numbered = [(n, row) for n, line in enumerate(lines, first_line) if (row := line.strip())]
        if not numbered:
            return
        rows, weights = zip(*(_split_weight(row) for _, row in numbered), strict=True)
        part = None if self._without_labels else self._bulk.parse(list(rows))
        try:
            self._weights.extend([_weight(word) for word in weights])
        except ValueError:
            part = None
        self._is_weighted |= any(weights)
        self._parts.append(self._parse_one_by_one(numbered) if part is None else part)
        if len(self._weights) * self._n_strings - len(self._cells.strings) > MAX_OMITTED_STRINGS:
            raise ArffError(
                f"the limit is {MAX_OMITTED_STRINGS:,} string cells without a value",
                numbered[-1][0],
            )

    def weights(self) -> np.ndarray | None:
        return np.array(self._weights) if self._is_weighted else None

    def values(self) -> np.ndarray | sparse.csr_matrix:
        """All rows; sparse if they are many and leave out more than half of their cells."""
        n_cells = len(self._weights) * self._width
        if n_cells > max(_SMALL, 2 * sum(part.size for part in self._parts)):
            values = sparse.vstack([sparse.csr_matrix(part) for part in self._parts], format="csr")
            values.eliminate_zeros()
            return values
        parts = [part if isinstance(part, np.ndarray) else _filled(part) for part in self._parts]
        return np.concatenate([np.empty((0, self._width)), *parts])

    def _parse_one_by_one(self, numbered: list[tuple[int, str]]) -> sparse.csr_matrix:
        """Reads every form of row, and raises the error of the first faulty one."""
        values, indices, ends = array("d"), array("i"), [0]
        converters = self._cells.converters
        for line, row in numbered:
            row, weight = _split_weight(row)
            # One word more than a sparse row can have is enough to refuse any longer one.
            words = row.split(None, 2 * self._width + 3)[: 2 * self._width + 3]
            columns: Sequence[int] = range(self._width)
            if words[0] == "{":
                columns, words = self._sparse_cells(line, words)
            elif len(words) != self._width:
                raise self._count_error(line, words)
            try:
                values.extend(map(call, map(converters.__getitem__, columns), words))
            except ValueError as error:
                raise self._error(str(error), line, columns[len(values) - ends[-1]]) from None
            try:
                _weight(weight)
            except ValueError as error:
                raise ArffError(str(error), line, self._width + 1) from None
            indices.extend(columns)
            ends.append(len(values))
        return sparse.csr_matrix(
            (np.array(values), np.array(indices), ends), shape=(len(numbered), self._width)
        )

    def _sparse_cells(self, line: int, words: list[str]) -> tuple[list[int], list[str]]:
        """The columns and the values of `{ index value index value … }`."""
        columns: list[int] = []
        for position in range(1, len(words), 2):
            if words[position] == "}":
                if position + 1 < len(words):
                    raise ArffError("only a weight in braces may follow a sparse row", line)
                if left_out := self._without_labels.difference(columns):
                    cause = "a cell that is left out means the first label, but none is declared"
                    raise self._error(cause, line, min(left_out))
                return columns, words[2::2]
            try:
                column = self._index(words[position])
            except ValueError as error:
                raise ArffError(str(error), line) from None
            if columns and column <= columns[-1]:
                cause = f"sparse indices must increase, but {column} follows {columns[-1]}"
                raise self._error(cause, line, column)
            if words[position + 1 : position + 2] in ([], ["}"]):
                raise self._error(f"the sparse index {column} has no value", line, column)
            self._check_cell(line, column, words[position + 1])
            columns.append(column)
        raise ArffError("the sparse row is not closed with '}' on its line", line)

    def _index(self, word: str) -> int:
        text = text_of(word)
        if not (text.isascii() and text.isdigit()):
            raise ValueError(f"{shown(text)} is not a sparse index; values with spaces need quotes")
        if len(text) > 20 or int(text) >= self._width:
            raise ValueError(
                f"the sparse index {shown(text)} is out of range; the last is {self._width - 1}"
            )
        return int(text)

    def _count_error(self, line: int, words: list[str]) -> ArffError:
        """Why a dense row has the wrong number of cells."""
        expected = f"the header declares {self._width}"
        for column, word in enumerate(words):
            if word[0] in '"{}':
                self._check_cell(line, column, word)
        if len(words) > self._width:
            extra = shown(text_of(words[self._width]))
            cause = (
                f"too many cells: {expected}, and {extra} is one more. "
                "Decimals need a point, and values with spaces or commas need quotes"
            )
        else:
            cause = (
                f"too few cells: {expected}, the row has {len(words)}. "
                "Separate cells with commas, and write ? for a missing one"
            )
        return self._error(cause, line, min(len(words), self._width))

    def _check_cell(self, line: int, column: int, word: str) -> None:
        try:
            text_of(word)
        except ValueError as error:
            raise self._error(str(error), line, column) from None

    def _error(self, cause: str, line: int, column: int) -> ArffError:
        name = self._cells.attributes[column].name if column < self._width else None
        return ArffError(cause, line, column + 1, name)


def _split_weight(row: str) -> tuple[str, str | None]:
    """A row without its final `{ weight }`, and that weight."""
    if row[-1] == "}":
        cells, _, weight = row[:-1].rpartition("{")
        if cells and len(words := weight.split(None, 1)) == 1:
            return cells, words[0]
    return row, None


def _weight(word: str | None) -> float:
    if word is None:
        return 1.0
    try:
        if 0 <= (weight := number(word)) < inf:
            return weight
    except ValueError:
        pass
    raise ValueError(f"the row weight {shown(text_of(word))} is not a number of 0 or more")


def _filled(part: sparse.csr_matrix) -> np.ndarray:
    """Like `toarray`, which adds cells to zeros and so loses the sign of -0.0."""
    entries = part.tocoo()
    filled = np.zeros(part.shape)
    filled[entries.row, entries.col] = entries.data
    return filled
