"""The training rows in the form in which rules are grown from them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData, rest_weights
from orangecontrib.discern.core.parallel import Shared
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.rules.growing.cuts import learn_conditions
from orangecontrib.discern.core.simd.bitsets import padded

_LEAST_WEIGHT = 1e-30  # kernels sum weights as float32


class Table(NamedTuple):
    """The rows of one cell, for kernels."""

    met: np.ndarray  # (conditions, words) the rows that meet each condition
    codes: np.ndarray  # (rows, features)
    starts: np.ndarray  # as in Conditions
    categorical: np.ndarray
    feature_of_level: np.ndarray
    has_missing: np.ndarray  # (features,)
    weights: np.ndarray  # (rows, padded) float32
    weighted: bool  # False if all weights are 1
    is_part: bool  # False if the cell is the whole table


@dataclass
class Training(Shared):
    """Rows sorted by class, so that a class lies in few blocks, and shuffled within it."""

    conditions: Conditions
    codes: np.ndarray
    has_missing: np.ndarray
    target: np.ndarray
    weights: np.ndarray  # their mean is 1
    folds: np.ndarray  # the member that holds each row out
    origin: np.ndarray  # where each row was before they were arranged
    whole: Table | None = None  # kept here when all rulesets grow from the same cell

    def __post_init__(self) -> None:
        self.class_weights = np.bincount(self.target, self.weights)
        self.class_shares = self.class_weights / self.class_weights.sum()
        self.rest_weights = rest_weights(self.class_weights)
        self.weighted = bool((self.weights != 1).any())

    @property
    def can_learn(self) -> bool:
        return np.count_nonzero(self.class_weights) > 1 and self.conditions.n_conditions > 0

    def prepare_whole(self) -> None:
        self.whole = self.table(np.arange(len(self.target)))

    def table(self, rows: np.ndarray) -> Table:
        """The cell that holds these rows."""
        codes = self.codes.take(rows, axis=0)
        weights = np.zeros(padded(len(codes)), np.float32)
        weights[: len(codes)] = self.weights[rows]
        met = self.conditions.bitsets(codes, np.arange(len(codes)))
        _, categorical, starts, _ = self.conditions
        flags = self.weighted, len(codes) < len(self.codes)
        return Table(
            met,
            codes,
            starts,
            categorical,
            self.conditions.feature_of_level,
            self.has_missing,
            weights,
            *flags,
        )

    def at_most(self, limit: int) -> "Training":
        """The `sample` as a table of its own."""
        if len(self.target) <= limit:
            return self
        rows, weights = self.sample(limit)
        columns = {
            name: getattr(self, name)[rows] for name in ("codes", "target", "folds", "origin")
        }
        return replace(self, **columns, weights=weights / weights.mean(), whole=None)

    def sample(self, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """About `limit` rows, sparing small classes, with weights that make up for the others."""
        sizes = np.bincount(self.target)
        if len(self.target) <= limit:
            return np.arange(len(self.target)), self.weights
        quotas = np.minimum(sizes, np.maximum(sizes * limit // sizes.sum(), limit // len(sizes)))
        quotas = np.maximum(quotas, 1)
        starts = np.cumsum(sizes) - sizes
        rows = np.concatenate(list(map(np.arange, starts, starts + quotas)))
        target, weights = self.target[rows], self.weights[rows]
        return rows, weights * (self.class_weights / np.bincount(target, weights))[target]


def prepare(
    data: TrainingData,
    folds: np.ndarray,
    max_cuts: int,
    rng: np.random.Generator,
    callback: Callback,
) -> Training:
    """Choose the conditions, then encode and arrange the rows."""
    conditions = learn_conditions(data, max_cuts, rng, stage(callback, 0, 0.5))
    codes = conditions.encode(data.values, stage(callback, 0.5, 1))
    order = rng.permutation(len(codes))
    order = order[np.argsort(data.target[order], kind="stable")]
    weights = data.weights[order] / data.weights.max()
    weights = np.maximum(weights / weights.mean(), _LEAST_WEIGHT)
    has_missing = data.summary.n_missing[conditions.columns] > 0
    return Training(
        conditions,
        codes.take(order, axis=0),
        has_missing,
        data.target[order],
        weights,
        folds[order],
        order,
    )
