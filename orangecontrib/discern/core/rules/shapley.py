"""Shapley values: each feature's part in the way from the base rate to a row's prediction.

A walk starts at a background row and takes over the row's values one at a time, in a random
order. The change in the prediction at each step goes to that feature, and walks are averaged.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from orangecontrib.discern.core.parallel import run_tasks
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.frequencies import Frequencies

MOST_STEPS = 256  # in a walk; with more features, the least used ones move together in one step
_STEPS_PER_ROW = 16_384
_CELLS_PER_ROW = 2**26  # steps × features
_FEWEST_WALKS, _AMPLE_WALKS, _MOST_WALKS = 16, 128, 512
_STAND_INS = 2048
_STEEPEST_TILT = 5  # or a base rate out of their reach would put all weight on one stand-in
_CELLS_AT_ONCE = 2**19

Predict: TypeAlias = Callable[[np.ndarray], np.ndarray]


class Background(NamedTuple):
    """The rows against which others are explained."""

    rows: np.ndarray
    predicted: np.ndarray  # (rows,) or (rows, classes)
    weights: np.ndarray  # they add up to 1

    @classmethod
    def of(cls, predict: Predict, rows: np.ndarray) -> "Background":
        if not len(rows):
            raise ValueError("The background has no rows.")
        return cls(rows, predict(rows), np.full(len(rows), 1 / len(rows)))

    @property
    def outputs(self) -> np.ndarray:
        return self.predicted.reshape(len(self.rows), -1)


def stand_ins(
    predict: Predict, frequencies: Frequencies, n_features: int, base_rate: np.ndarray
) -> Background:
    """A background for a model that has no rows. It is the same every time.

    Its columns are drawn independently, which shifts the mean prediction. So its rows get the most
    even weights that restore `base_rate`: those exponential in the prediction.
    """
    n_rows = int(np.clip(_CELLS_AT_ONCE // n_features, _AMPLE_WALKS, _STAND_INS))
    drawn = Background.of(predict, frequencies.draw(n_rows, n_features, np.random.default_rng(0)))
    offsets = drawn.outputs - base_rate
    if not np.isfinite(offsets).all() or not offsets.any():
        return drawn
    offsets /= np.abs(offsets).max()
    offsets /= np.sqrt(np.square(offsets).sum(axis=1).mean())

    def cost(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        """It is least where its slope, the weighted mean offset, is 0."""
        return logsumexp(offsets @ tilt), softmax(offsets @ tilt) @ offsets

    flat = np.zeros(offsets.shape[1])
    bounds = [(-_STEEPEST_TILT, _STEEPEST_TILT)] * len(flat)
    tilt = minimize(cost, flat, jac=True, bounds=bounds, tol=1e-12).x
    return drawn._replace(weights=softmax(offsets @ tilt))


def shapley_values(
    predict: Predict,
    rows: np.ndarray,
    background: Background,
    importances: np.ndarray,
    callback: Callback,
    n_jobs: int | None = None,
) -> np.ndarray:
    """(rows, features), and then any further axis that `predict` gives.

    Each row takes the same walks, so its values do not depend on the other rows.
    """
    walks = _Walks(predict, background, importances)
    values = np.empty((*rows.shape, *background.predicted.shape[1:]))

    def collect(index: int, found: np.ndarray) -> None:
        values[index] = found.reshape(values.shape[1:])
        callback((index + 1) / len(rows))

    run_tasks(walks.to, [(row,) for row in rows], collect, n_jobs)
    return values


class _Walks:
    """Where the walks start, and in which order they take their steps."""

    def __init__(self, predict: Predict, background: Background, importances: np.ndarray) -> None:
        predicted, n_features = background.outputs, background.rows.shape[1]
        n_steps = min(n_features, MOST_STEPS)
        n_walks = np.clip(_STEPS_PER_ROW // n_steps, _AMPLE_WALKS, _MOST_WALKS)
        n_walks = max(min(n_walks, _CELLS_PER_ROW // (n_steps * n_features)), _FEWEST_WALKS)
        # At even intervals along the predictions, so that the starts resemble the whole.
        ranked = np.lexsort((predicted.max(axis=1), predicted.argmax(axis=1)))
        places = (np.arange(n_walks) + 0.5) / n_walks
        starts = ranked[np.searchsorted(background.weights[ranked].cumsum(), places)]
        # Neighbours take opposite orders: what one overstates of a pair, the other understates.
        keys = np.random.default_rng(1).random((n_walks, n_steps))
        keys[1::2] = -keys[:-1:2]
        self._order = np.argsort(keys, axis=1, kind="stable")  # the step at each turn
        self._turns = np.argsort(self._order, axis=1).astype(np.uint8)  # the turn of each step
        self._starts, self._at_start = background.rows[starts], predicted[starts]
        self._shortfall = self._at_start.mean(axis=0) - background.weights @ predicted
        self._predict, self._importances = predict, importances

    def to(self, row: np.ndarray) -> np.ndarray:
        """(features, outputs)"""
        (n_walks, n_steps), starts = self._order.shape, self._starts
        differs = (starts != row) & ~(np.isnan(starts) & np.isnan(row))
        step_of, part = _steps(self._importances * differs.mean(axis=0))
        turns = self._turns[:, step_of]
        # A step that changes no value needs no prediction.
        is_taken = np.zeros((n_walks, n_steps), bool)
        is_taken[np.nonzero(differs)[0], turns[differs]] = True
        walk, turn = np.nonzero(is_taken)

        after = np.empty((len(walk), self._at_start.shape[1]))
        count = max(_CELLS_AT_ONCE // len(row), MOST_STEPS)
        for first in range(0, len(walk), count):
            some = slice(first, first + count)
            mixed = starts[walk[some]]
            np.copyto(mixed, row, where=turns[walk[some]] <= turn[some, None].astype(np.uint8))
            after[some] = self._predict(mixed).reshape(len(mixed), -1)
        opens_walk = np.diff(walk, prepend=-1) != 0
        changes = after - np.where(opens_walk[:, None], self._at_start[walk], np.roll(after, 1, 0))

        step = self._order[walk, turn]
        means = np.column_stack([np.bincount(step, each, n_steps) for each in changes.T]) / n_walks
        # The walks start a little off the base rate. The steps that change most make up for it.
        spread = np.bincount(step, np.abs(changes).sum(axis=1), n_steps)
        means += np.outer(_shares(spread), self._shortfall)
        return means[step_of] * part[:, None]


def _steps(relevance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The step in which each feature moves, and the feature's part of that step."""
    step_of, part = np.arange(len(relevance)), np.ones(len(relevance))
    if len(relevance) > MOST_STEPS:
        ranked = np.argsort(-relevance, kind="stable")
        step_of[ranked] = step_of.clip(max=MOST_STEPS - 1)
        least = ranked[MOST_STEPS - 1 :]
        part[least] = _shares(relevance[least])
    return step_of, part


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
