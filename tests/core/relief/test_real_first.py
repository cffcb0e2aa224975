"""Whatever is selected, the features that beat noise come first."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from orangecontrib.discern.core import RReliefF, TuRF


def decisive_and_wild():
    """Near rows never differ in column 0, and one value flattens column 1."""
    random = np.random.default_rng(0)
    X = random.random((400, 6))
    X[:, 0] = random.integers(2, size=400)
    y = 3 * X[:, 0] + 2 * X[:, 1] + random.normal(0, 0.5, 400)
    X[0, 1] = 1e9
    return X, y


@pytest.mark.parametrize(
    "selector", [RReliefF(n_features_to_select=2), TuRF(RReliefF(), n_features_to_select=2)]
)
def test_best_n_keeps_what_the_scores_miss(selector):
    selector.fit(*decisive_and_wild())
    assert selector.get_support(indices=True).tolist() == [0, 1]
    assert selector.feature_importances_[2:].max() > selector.feature_importances_[:2].min()


def test_wekas_order_goes_by_score_alone():
    X, y = decisive_and_wild()
    X[:, 5] = 1
    for wanted in 2, "auto":
        fitted = RReliefF(n_features_to_select=wanted, as_weka=True).fit(X, y)
        assert (np.diff(fitted.feature_importances_[np.argsort(fitted.ranking_)]) <= 0).all()
        assert fitted.get_support().sum() == 2


def test_a_pipeline_is_never_left_without_columns():
    random = np.random.default_rng(0)
    X, y = random.random((60, 4)), random.random(60)
    pipeline = make_pipeline(RReliefF(n_features_to_select="auto"), Ridge())
    with pytest.warns(UserWarning, match="No feature was selected"):
        assert pipeline.fit(X, y).predict(X).shape == (60,)
    selector = pipeline[0]
    assert not selector.get_support().any()
    assert selector.get_feature_names_out().tolist() == [f"x{selector.ranking_.argmin()}"]
