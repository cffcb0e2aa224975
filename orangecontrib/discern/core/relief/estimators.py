"""ReliefF and RReliefF as scikit-learn feature selectors."""

from typing import Any

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData, training_data
from orangecontrib.discern.core.parameters import require_count, require_number
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.scoring import (
    OnPartial,
    scaled,
    score_features,
    usable_features,
)
from orangecontrib.discern.core.relief.selection import rank_features
from orangecontrib.discern.core.relief.selector import ReliefSelector


class _Relief(ReliefSelector):
    _numeric_target: bool

    def __init__(
        self,
        n_neighbors: int | str = 10,
        sigma: float | None = None,
        n_samples: int | None = None,
        scaling: str = "range",
        categorical_features: Any = None,
        n_features_to_select: int | str | None = None,
        threshold: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.n_samples = n_samples
        self.scaling = scaling
        self.categorical_features = categorical_features
        self.n_features_to_select = n_features_to_select
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, TrainingData]:
        require_count("n_neighbors", self.n_neighbors, "adaptive")
        require_count("n_samples", self.n_samples, None)
        require_number("sigma", self.sigma, above=0)
        if self.scaling not in ("range", "rank"):
            raise ValueError(f"scaling must be 'range' or 'rank', not {self.scaling!r}.")
        data = training_data(self, X, y, sample_weight, numeric_target=self._numeric_target)
        if len(data.target) < 2:
            raise ValueError("Relief compares rows, but only one row (one sample) has a target.")
        if data.target.min() == data.target.max():
            kind = "value" if self._numeric_target else "class"
            raise ValueError(f"The target is constant: it has only one {kind}.")
        return self, data

    def _rank(
        self, data: TrainingData, callback: Callback, on_partial: OnPartial | None
    ) -> tuple[np.ndarray, np.ndarray]:
        usable = usable_features(data)
        data = scaled(self, data, callback)
        scores = score_features(self, data, np.flatnonzero(usable), callback, on_partial)
        return scores, rank_features(scores, usable)


class ReliefF(_Relief):
    """Scores features by how they differ between neighbouring rows of like and unlike class.

    Parameters
    ----------
    n_neighbors : int or "adaptive"
        Neighbours per class; 1 on two classes is the original Relief. "adaptive" is MultiSURF.
    sigma : float or None
        Weight the neighbour of rank r = 0, 1, … by exp(−(r/sigma)²). None: all count equally.
    n_samples : int or None
        Query rows to draw; neighbours still come from all rows. None: every row.
    scaling : "range" or "rank"
        "rank" first replaces numbers by their ranks, so that outliers cannot flatten a feature.
    categorical_features : mask, indices, column names, {index: declared values} or None
        A data frame's text, boolean and category columns are categorical in any case.
    n_features_to_select : int, "auto" or None
        Keep the best so many, those that beat noise, or all usable features.
    threshold : float or None
        Keep only features that score strictly above it.
    random_state : int, RandomState or None
        For `n_samples` and the noise test.
    n_jobs : int or None
        Workers, as in joblib. Results do not depend on it.

    Attributes
    ----------
    feature_importances_ : the scores, from −1 to 1.
    ranking_ : each feature's rank; 1 is best.
    p_values_ : with "auto", the chance that any column of noise would look as real.
    usable_ : the features with at least two distinct known values; the others score 0.
    n_left_out_ : rows without a target or with weight 0.
    n_infinite_ : infinite values, which count as missing.
    """

    _numeric_target = False


class RReliefF(_Relief):
    """Relief for a numeric target. The parameters and attributes are those of `ReliefF`."""

    _numeric_target = True
