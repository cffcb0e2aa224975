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
        if feature is None:
            return self.rank(data, progress_callback=progress_callback).scores
        require_table(data)
        if feature not in data.domain or data.domain[feature] not in data.domain.attributes:
            raise ValueError(f"{str(feature)!r} is not among the features of the data.")
        scores = self.rank(data, progress_callback=progress_callback).scores
        return float(scores[data.domain.index(feature)])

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
        ranking = self.rank(
            data,
            test_noise=test_noise or self.n_features_to_select == "auto",
            n_folds=n_folds,
            progress_callback=progress_callback,
        )
        return ranking.to_table(ranking.select(self.n_features_to_select, self.threshold))
