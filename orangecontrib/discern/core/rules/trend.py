"""The straight-line part of a model, which follows slopes that rules could only climb in steps."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel

_INPUTS_AT_ONCE = 2**16


class Inputs(NamedTuple):
    """Each is a number held within bounds, or 0 or 1 for one category; then centred and scaled.

    A missing number counts as the centre.
    """

    columns: np.ndarray
    categorical: np.ndarray
    low: np.ndarray  # or the category
    high: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    def of(self, values: np.ndarray) -> np.ndarray:
        """(rows, inputs), from a read-only table of encoded values."""
        inputs = np.empty((len(values), len(self.columns)))
        _fill(self, values, inputs)
        return inputs


class Trend(NamedTuple):
    """A score for each class, or the one number."""

    inputs: Inputs
    slopes: np.ndarray  # (inputs, outputs)
    intercepts: np.ndarray  # (outputs,)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(outputs, rows)"""
        scores = np.empty((len(values), len(self.intercepts)))
        n_rows = _INPUTS_AT_ONCE // (len(self.slopes) + 1) + 1
        for start in range(0, len(values), n_rows):
            rows = slice(start, start + n_rows)
            scores[rows] = self.inputs.of(values[rows]) @ self.slopes
        return (scores + self.intercepts).T

    def credit(self, n_columns: int) -> np.ndarray:
        """Each column's squared slopes, by inputs of like spread."""
        inputs = self.inputs
        shares = np.where(inputs.categorical, inputs.centre, 0)
        variances = np.where(inputs.categorical, shares * (1 - shares), 1)
        return np.bincount(inputs.columns, variances * (self.slopes**2).sum(axis=1), n_columns)

    def times(self, factor: float) -> "Trend":
        """With all scores multiplied. At 0, no input is left."""
        kept = slice(None if factor else 0)
        inputs = Inputs(*(column[kept] for column in self.inputs))
        return Trend(inputs, self.slopes[kept] * factor, self.intercepts * factor)


@lean_kernel
def _fill(inputs: Inputs, values: np.ndarray, result: np.ndarray) -> None:
    columns, categorical, low, high, centre, scale = inputs
    for row in range(len(values)):
        for index in range(len(columns)):
            value = values[row, np.uint64(columns[index])]
            number = min(max(value, low[index]), high[index]) if value == value else centre[index]
            number = np.float64(value == low[index]) if categorical[index] else number
            result[row, index] = (number - centre[index]) * scale[index]
