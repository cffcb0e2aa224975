"""ReliefF and RReliefF as scikit-learn feature selectors."""

from typing import Any

from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.relief.selector import ReliefSelector
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.relief.study import Study
from orangecontrib.discern.core.rows.labels import Labels
from orangecontrib.discern.core.rows.structure import find_dependence


class _Relief(ReliefSelector):
    _numeric_target: bool
    # Estimators that version 0.1 pickled lack these.
    as_weka: bool = False
    unit: Any = "auto"
    time: Any = "auto"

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
        as_weka: bool = False,
        unit: Any = "auto",
        time: Any = "auto",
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
        self.as_weka = as_weka
        self.unit = unit
        self.time = time

    def study(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        times: Any = None,
        labels: Labels | None = None,
    ) -> Study:
        settings = Settings(
            n_neighbors=self.n_neighbors,
            sigma=self.sigma,
            n_samples=self.n_samples,
            scaling=self.scaling,
            as_weka=self.as_weka,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        data = training_data(self, X, y, sample_weight, numeric_target=self._numeric_target)
        if len(data.target) < 2:
            raise ValueError("Relief compares rows, but only one row (one sample) has a target.")
        if data.target.min() == data.target.max():
            kind = "value" if self._numeric_target else "class"
            raise ValueError(f"The target is constant: it has only one {kind}.")
        structure = find_dependence(data, groups, times, self.unit, self.time, labels)
        return Study(data, structure, settings)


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
    n_features_to_select : int, "auto", "compact" or None
        Keep the best so many, those that beat noise, the fewest of these that predict about as
        well, or all usable features.
    threshold : float or None
        Keep only features that score strictly above it.
    random_state : int, RandomState or None
        For `n_samples` and the noise test.
    n_jobs : int or None
        Workers, as in joblib. Results do not depend on it.
    as_weka : bool
        WEKA's scores and order, also with gaps, units and time.
    unit, time : "auto", a column's name or index, or None
        The columns that say whose row it is and when. "auto" looks for them; None: there is none.

    Attributes
    ----------
    feature_importances_ : the scores, from −1 to 1.
    ranking_ : each feature's rank; 1 is best. With any selection, those that beat noise lead.
    p_values_ : with any selection, the chance that any column of noise would look as real.
    p_between_, p_within_ : the same between and within units; None for independent rows.
    compact_, stand_ins_ : with "compact", its mask, and the kept feature that replaces each other.
    dependence_ : the units and time that were found; None for independent rows.
    gap_shares_ : each feature's share of missing cells.
    usable_ : the features that vary and name no unit or time; the others score 0.
    n_left_out_ : rows without a target or with weight 0.
    n_infinite_ : infinite values, which count as missing.
    """

    _numeric_target = False


class RReliefF(_Relief):
    """Relief for a numeric target. The parameters and attributes are those of `ReliefF`."""

    _numeric_target = True
