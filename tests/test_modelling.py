"""The learner for numbers, and the fitter that takes either kind of target."""

import pickle

import numpy as np
import pytest
from Orange.data import Domain, StringVariable, Table
from Orange.preprocess import Normalize

from orangecontrib.discern.core import StochasticDiscriminationRegressor
from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.regression import StochasticDiscriminationRegressionLearner
from tests.learning_cases import mixed, numeric, numeric_model, separable, small_learner, table


def test_the_regressors_parameters_and_predictions_are_the_estimators():
    data, params = numeric(), StochasticDiscriminationRegressionLearner().params
    estimator = StochasticDiscriminationRegressor({1: 4, 2: 2}, n_jobs=-1)
    assert params | {"categorical_features": {1: 4, 2: 2}} == estimator.get_params()
    assert np.array_equal(numeric_model()(data), estimator.fit(data.X, data.Y).predict(data.X))


def test_a_saved_regressor_predicts_the_same_and_holds_no_rows():
    data, model = numeric(), numeric_model()
    saved = pickle.dumps(model)
    assert np.array_equal(pickle.loads(saved)(data), model(data))
    assert b"note 7" not in saved
    assert not any(value.tobytes() in saved for value in data.Y)


def test_the_fitter_hands_each_learner_its_own_parameters():
    fitter = StochasticDiscriminationLearner(rules_per_row=5, max_length=2)
    fitter.name = "Mine"
    own = small_learner(max_length=2), StochasticDiscriminationRegressionLearner(max_length=2)
    for data, learner in zip((mixed(), numeric()), own, strict=True):
        shares = []
        model = fitter(data, shares.append)
        assert np.array_equal(model(data), learner(data)(data))
        assert model.name == "Mine"
        assert any(0.2 < share < 0.9 for share in shares)
        assert fitter(data).estimator.rules_.lengths.max() == 2
        assert np.array_equal(fitter.score_data(data), learner.score_data(data))


def test_the_fitter_is_made_anew_by_its_repr_its_parameters_and_a_pickle():
    fitter = StochasticDiscriminationLearner(Normalize(), method="classic", max_length=2)
    assert (
        repr(fitter) == "StochasticDiscriminationLearner"
        "(method='classic', max_length=2, preprocessors=Normalize())"
    )
    assert type(fitter)(**fitter.params).params == fitter.params
    assert repr(pickle.loads(pickle.dumps(fitter))) == repr(fitter)
    with pytest.raises(TypeError, match="no parameter 'max_lenght'"):
        StochasticDiscriminationLearner(max_lenght=2)


def test_a_wrong_target_is_named():
    features, targets = mixed().domain.attributes[:2], mixed().domain.attributes[2:]
    for learner, data, cause in (
        (StochasticDiscriminationLearner(), mixed().transform(Domain(features)), "no target"),
        (StochasticDiscriminationLearner(), mixed().transform(Domain(features, targets)), "many"),
        (small_learner(), numeric(), "Categorical"),
        (StochasticDiscriminationRegressionLearner(), mixed(), "Numeric target"),
    ):
        with pytest.raises(ValueError, match=cause):
            learner(data)


def test_classes_are_weighted_by_name():
    data = table(np.ones((40, 1)), [0] * 30 + [1] * 10, "abc")
    for weights in {"b": 3, "c": 5}, {1: 3}, "balanced":
        model = small_learner(class_weight=weights)(data)
        assert model(data[0], model.Probs) == pytest.approx([0.5, 0.5, 0], abs=0.03)
    with pytest.raises(ValueError, match="'z' is not a value of 'y'"):
        small_learner(class_weight={"z": 2})(separable())


def test_subjects_named_in_a_meta_are_held_out_together():
    """Each patient has a level of their own, which says nothing about other patients."""
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.repeat(np.arange(40), 8))
    X = rng.normal(size=(40, 3))[patient] + 0.3 * rng.normal(size=(320, 3))
    y = rng.normal(size=40)[patient] + 0.1 * rng.normal(size=320)
    names = np.array([f"P{number}" for number in patient], object)
    data = Table.from_numpy(None, X, y).add_column(StringVariable("patient"), names)
    assert StochasticDiscriminationLearner()(data).estimator.held_out_loss_ > 0.85 * y.var()
