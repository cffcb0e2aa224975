"""A checked table, with all that Relief can be asked about it."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.compact import CompactSet, compact_set
from orangecontrib.discern.core.relief.directions import directions
from orangecontrib.discern.core.relief.noise.verdict import Verdict, judge
from orangecontrib.discern.core.relief.rounds import Scores, score_in_rounds
from orangecontrib.discern.core.relief.scoring import OnPartial
from orangecontrib.discern.core.relief.selection import SIGNIFICANCE, put_first
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.structure import Structure


class CrossValidatedRanking(NamedTuple):
    """Per feature, the mean and the population standard deviation over the folds."""

    mean_score: np.ndarray
    score_deviation: np.ndarray
    mean_rank: np.ndarray
    rank_deviation: np.ndarray


@dataclass(frozen=True, eq=False)
class Study:
    """Each `callback` gets the share done, and cancels by raising."""

    data: TrainingData
    structure: Structure  # without copies, which only tests and folds need
    settings: Settings

    @cached_property
    def whole_structure(self) -> Structure:
        return self.structure.with_copies(self.data)

    @property
    def gap_shares(self) -> np.ndarray:
        return self.data.summary.n_missing / len(self.data.target)

    def score(
        self, callback: Callback | None = None, on_partial: OnPartial | None = None
    ) -> Scores:
        return score_in_rounds(
            self.data, self.structure, self.settings, stage(callback), on_partial
        )

    def test(self, callback: Callback | None = None) -> Verdict:
        return judge(self.data, self.whole_structure, self.settings, stage(callback))

    def ranks(self, scores: Scores, verdict: Verdict | None) -> np.ndarray:
        """The final ranks: features that beat noise come first, except in WEKA's order."""
        if verdict is None or self.settings.as_weka:
            return scores.ranks
        return put_first(verdict.p_values <= SIGNIFICANCE, scores.ranks)

    @cached_property
    def directions(self) -> np.ndarray:
        return directions(self.data, self.whole_structure)

    def compact(
        self, scores: Scores, verdict: Verdict, callback: Callback | None = None
    ) -> CompactSet:
        real = self.structure.usable(self.data) & (verdict.p_values <= SIGNIFICANCE)
        random, n_jobs = generator(self.settings.random_state), self.settings.n_jobs
        return compact_set(
            self.data, self.whole_structure, real, scores.ranks, random, n_jobs, stage(callback)
        )

    def folds(self, n_folds: int) -> np.ndarray:
        """The fold of each row given, or −1 for one that was left out."""
        if not isinstance(n_folds, Integral) or n_folds < 2:
            raise ValueError(f"n_folds must be a whole number from 2, not {n_folds!r}.")
        folds = np.full(self.data.n_given, -1)
        random = generator(self.settings.random_state)
        folds[self.data.rows] = deal_folds(self.data, self.whole_structure, int(n_folds), random)
        return folds

    def cross_validate(
        self, n_folds: int, callback: Callback | None = None
    ) -> CrossValidatedRanking:
        """Score and rank the training part of each fold."""
        folds = self.folds(n_folds)[self.data.rows]
        count = folds.max() + 1
        rankings = []
        for fold in range(count):
            training, structure = self.data.take(folds != fold), self.structure.take(folds != fold)
            # Without its one odd row a target can be constant, and then there is nothing to rank.
            if len(training.target) and training.target.min() < training.target.max():
                progress = stage(callback, fold / count, (fold + 1) / count)
                rankings.append(score_in_rounds(training, structure, self.settings, progress)[:2])
        if len(rankings) < 2:
            raise ValueError("There are too few rows with different targets to cross-validate.")
        scores, ranks = np.array(rankings).transpose(1, 0, 2)
        return CrossValidatedRanking(scores.mean(0), scores.std(0), ranks.mean(0), ranks.std(0))
