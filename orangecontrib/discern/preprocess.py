"""Selection by Relief as an Orange preprocessor, which cross-validation redoes in each fold."""

from Orange.data import Table
from Orange.preprocess import Preprocess

from orangecontrib.discern.ranker import Progress, Ranker


class SelectByRelief(Ranker, Preprocess):
    """Keeps the features that Relief selects, best first. It takes the parameters of `Ranker`.

    When no feature qualifies it keeps the best one, because most learners fail without any.
    """

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Table:
        ranking = self.rank(
            data,
            test_noise=self.n_features_to_select == "auto",
            progress_callback=progress_callback,
        )
        selected = ranking.select(self.n_features_to_select, self.threshold)
        return ranking.reduce(data, selected if selected.any() else ranking.ranks == 1)
