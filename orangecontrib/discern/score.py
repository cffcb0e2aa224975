"""Relief as an Orange scorer, for scripts and the Rank widget."""

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.score import Scorer

from orangecontrib.discern.ranker import Progress, Ranker
from orangecontrib.discern.tables import require_table


class ReliefScorer(Ranker, Scorer):
    """Scores features with ReliefF or RReliefF, whichever the target calls for.

    It takes the parameters of `Ranker`. The selection shows only in `score_table`.
    """

    name = friendly_name = "Relief"
    class_type = feature_type = Variable
    supports_sparse_data = True
    preprocessors = ()

    def __call__(
        self,
        data: Table,
        feature: Variable | str | int | None = None,
        progress_callback: Progress | None = None,
    ) -> np.ndarray | float:
        """The scores of all features, or the score that one of them has in the whole table."""
        if feature is not None:
            require_table(data)
            if feature not in data.domain or data.domain[feature] not in data.domain.attributes:
                raise ValueError(f"{str(feature)!r} is not among the features of the data.")
        ranking = self.rank(data, progress_callback=progress_callback)
        scores = ranking.scores
        # Orange ranks by these numbers alone, and the 0 of an empty column would beat a real one.
        if not self.as_weka and (lowest := scores.min()) < 0:
            scores = np.where(ranking.usable, scores, lowest - 1e-6)
        return scores if feature is None else float(scores[data.domain.index(feature)])

    def score_data(
        self, data: Table, feature: Variable | str | int | None = None
    ) -> np.ndarray | float:
        """As a call, but all scores come as one row, which is what the Rank widget needs."""
        scores = self(data, feature)
        return np.atleast_2d(scores) if feature is None else scores

    def score_table(
        self,
        data: Table,
        *,
        test_noise: bool = True,
        n_folds: int | None = None,
        progress_callback: Progress | None = None,
    ) -> Table:
        """The Scores output of the Relief widget: one row per feature, best first."""
        ranking = self._rank_for_selection(data, progress_callback, test_noise, n_folds=n_folds)
        return ranking.to_table(ranking.select(self.n_features_to_select, self.threshold))
