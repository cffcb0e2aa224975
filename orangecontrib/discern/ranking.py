"""What Relief found in a table: scores, ranks, and how far to trust them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from orangecontrib.discern import core


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every array has one entry per feature, in the order of `domain.attributes`."""

    domain: Domain
    scores: np.ndarray
    ranks: np.ndarray  # 1 is the best
    estimator: Any = None  # the fitted one; None while the scores are provisional
    p_values: np.ndarray | None = None
    stability: Any = None  # mean_score, score_deviation, mean_rank and rank_deviation over folds

    @classmethod
    def provisional(cls, domain: Domain, scores: np.ndarray) -> Self:
        """The ranking by the rows scored so far."""
        return cls(domain, scores.copy(), np.argsort(-scores, kind="stable").argsort() + 1)

    @property
    def is_provisional(self) -> bool:
        return self.estimator is None

    @cached_property
    def names(self) -> np.ndarray:
        return np.array([feature.name for feature in self.domain.attributes], dtype=object)

    @property
    def n_left_out(self) -> int:
        """The rows without a target or with a weight of 0."""
        return self.estimator.n_left_out_

    @property
    def n_infinite(self) -> int:
        """The infinite values, which counted as missing."""
        return self.estimator.n_infinite_

    @property
    def usable(self) -> np.ndarray:
        """The features with at least two distinct known values."""
        return self.estimator.usable_

    @property
    def beats_noise(self) -> np.ndarray:
        return self.select("auto")

    @property
    def underrated(self) -> np.ndarray:
        """The features that beat noise, yet score 0 or less or rank below one that does not."""
        real = self.beats_noise
        first_doubtful = self.ranks[~real].min(initial=len(real))
        return real & ((self.ranks > first_doubtful) | (self.scores <= 0))

    def select(
        self, n_features_to_select: int | str | None = None, threshold: float | None = None
    ) -> np.ndarray:
        """The mask of the best N or, with "auto", of those that beat noise; above `threshold`."""
        if n_features_to_select == "auto" and self.p_values is None:
            raise ValueError("The features were not tested against noise; pass test_noise=True.")
        return core.select_features(self.estimator, n_features_to_select, threshold, self.p_values)

    def features(self, selected: np.ndarray) -> list[Variable]:
        """The variables in a mask, best first."""
        selected = self._mask(selected)
        order = np.argsort(self.ranks)
        attributes = self.domain.attributes
        return [attributes[column] for column in order[selected[order]].tolist()]

    def reduce(self, data: Table, selected: np.ndarray) -> Table:
        """`data` with the selected features, best first, and its target and metas."""
        domain = data.domain
        return data.transform(Domain(self.features(selected), domain.class_vars, domain.metas))

    def to_table(self, selected: np.ndarray) -> Table:
        """One row per feature, best first."""
        columns = {
            ContinuousVariable("Score"): self.scores,
            ContinuousVariable("Rank", number_of_decimals=0): self.ranks,
        }
        if self.p_values is not None:
            columns[_yes_or_no("Beats noise")] = self.beats_noise
            columns[ContinuousVariable("p-value")] = self.p_values
        if self.stability is not None:
            columns[ContinuousVariable("Mean score")] = self.stability.mean_score
            columns[ContinuousVariable("Score deviation")] = self.stability.score_deviation
            columns[ContinuousVariable("Mean rank")] = self.stability.mean_rank
            columns[ContinuousVariable("Rank deviation")] = self.stability.rank_deviation
        columns[_yes_or_no("Selected")] = self._mask(selected)
        order = np.argsort(self.ranks)
        table = Table.from_numpy(
            Domain(list(columns), metas=[StringVariable("Feature")]),
            np.column_stack(list(columns.values()))[order],
            metas=self.names[order, None],
        )
        table.name = "Feature Scores"
        return table

    def _mask(self, selected: np.ndarray) -> np.ndarray:
        mask = np.asarray(selected)
        if mask.dtype != bool or mask.shape != self.ranks.shape:
            raise ValueError(
                f"Expected True or False for each of the {len(self.ranks)} features, "
                "as select() returns."
            )
        return mask


def _yes_or_no(name: str) -> DiscreteVariable:
    return DiscreteVariable(name, ("No", "Yes"))
