"""Selection by Relief as an Orange preprocessor, which cross-validation redoes in each fold."""

import warnings

from Orange.data import Table
from Orange.preprocess import Preprocess

from orangecontrib.discern import core
from orangecontrib.discern.ranker import Progress, Ranker


class SelectByRelief(Ranker, Preprocess):
    """Keeps the features that Relief selects, best first. It takes the parameters of `Ranker`.

    When no feature qualifies it warns and keeps the best, as most learners fail without any.
    """

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Table:
        ranking = self._rank_for_selection(data, progress_callback)
        selected = ranking.select(self.n_features_to_select, self.threshold)
        if not selected.any():
            warnings.warn(core.NONE_SELECTED, stacklevel=2)
            selected = ranking.select(1) if ranking.usable.any() else ranking.ranks == 1
        return ranking.reduce(data, selected)
