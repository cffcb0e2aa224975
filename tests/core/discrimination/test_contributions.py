import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest

from orangecontrib.discern.core import (
    StochasticDiscriminationClassifier,
    StochasticDiscriminationRegressor,
)
from orangecontrib.discern.core.rules.shapley import MOST_STEPS, Background, shapley_values
from tests import naive

each_kind = pytest.mark.parametrize("kind", ["guided", "classic", "number"])


@cache
def fitted(kind):
    """Simulated rows with a product, a category, gaps, and a constant as the last column."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6))
    X[:, 3], X[:, 5] = rng.integers(3, size=400), 1
    y = X[:, 0] + X[:, 1] * X[:, 2] + (X[:, 3] == 1)
    X[:, :5][rng.random((400, 5)) < 0.05] = np.nan
    if kind == "number":
        model = StochasticDiscriminationRegressor([3]).fit(X, y)
        return X, model, model.predict
    model = StochasticDiscriminationClassifier(kind, categorical_features=[3], rules_per_row=8)
    return X, model.fit(X, np.digitize(y, (-0.3, 1))), model.predict_proba


@each_kind
def test_they_are_close_to_the_exact_values(kind):
    X, model, predict = fitted(kind)
    for row, found in zip(X[:4], model.contributions(X[:4], X[100:160]), strict=True):
        exact = naive.shapley_values(predict, row, X[100:160])
        assert np.corrcoef(found.ravel(), exact.ravel())[0, 1] > 0.99
        assert not found[5].any()


@each_kind
@pytest.mark.parametrize("n_background", [1, 7, 400, 1200])
def test_they_lead_from_the_mean_of_the_background_to_the_prediction(kind, n_background):
    X, model, predict = fitted(kind)
    background = np.resize(X, (n_background, 6))
    found = model.contributions(X[:3], background)
    assert found.sum(axis=1) + predict(background).mean(axis=0) == pytest.approx(predict(X[:3]))
    if kind != "number":
        assert found.sum(axis=2) == pytest.approx(0, abs=1e-12)


@each_kind
def test_without_a_background_they_are_much_the_same_and_depend_on_the_row_alone(kind):
    X, model, predict = fitted(kind)
    found = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2).contributions(X[:6])
    assert np.corrcoef(found.ravel(), model.contributions(X[:6], X).ravel())[0, 1] > 0.98
    base_rates = predict(X[:6]) - found.sum(axis=1)
    assert np.ptp(base_rates, axis=0) == pytest.approx(0, abs=1e-12)
    assert np.array_equal(model.contributions(X[4:5])[0], found[4])


@pytest.mark.parametrize(
    "kind", [StochasticDiscriminationClassifier, StochasticDiscriminationRegressor]
)
def test_the_base_rate_is_the_observed_one_although_features_go_together(kind):
    """Three near-copies are all high in 3 rows of 10, but drawn apart in fewer than 1."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 1)) + 0.5 * rng.normal(size=(2000, 3))
    y, weights = (X.min(axis=1) > 0).astype(int), np.where(X[:, 0] > 1, 0.5, 1)
    model = kind().fit(X, y, weights)
    base_rate = model.predict_encoded(X[:1])[0] - model.contributions(X[:1])[0].sum(axis=0)
    assert base_rate == pytest.approx(model.base_rate_, abs=1e-5)
    assert np.ravel(base_rate)[-1] == pytest.approx(np.average(y, weights=weights), abs=0.01)


def test_a_frame_is_read_as_in_predicting():
    frame = pd.DataFrame({"town": list("abc") * 20, "noise": np.arange(60.0) % 7})
    model = StochasticDiscriminationRegressor().fit(frame, 9.0 * (frame.town == "b"))
    assert model.contributions(frame[:2], frame) == pytest.approx(
        np.array([[-3, 0], [6, 0]]), abs=0.3
    )
    assert model.contributions(frame[:0]).shape == (0, 2)
    with pytest.raises(ValueError, match="background has no rows"):
        model.contributions(frame, frame[:0])


def test_with_thousands_of_features_the_work_is_bounded_and_the_used_ones_are_right():
    rng, n_predicted = np.random.default_rng(0), []
    slopes = np.where(np.arange(3000) % 100 == 7, 1, 1e-4) * rng.normal(size=3000)
    background = rng.normal(size=(20, 3000))

    def predict(rows):
        n_predicted.append(len(rows))
        return rows @ slopes

    row = rng.normal(size=(1, 3000))
    found = shapley_values(
        predict, row, Background.of(predict, background), slopes**2, lambda share: None
    )[0]
    exact = slopes * (row[0] - background.mean(axis=0))
    assert sum(n_predicted) < 100 * MOST_STEPS
    assert found == pytest.approx(exact, abs=0.15)
    assert found.sum() == pytest.approx(exact.sum())
