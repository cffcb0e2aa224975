import pickle

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer
from tests.scoring_cases import noise, table, xor


def names(data):
    return [feature.name for feature in data.domain.attributes]


def test_it_keeps_the_best_first_with_target_metas_weights_and_all_rows():
    data = Table("zoo").copy()
    with data.unlocked():
        data.set_weights(2)
        data.Y[0] = np.nan
    reduced = SelectByRelief(n_features_to_select=3)(data)
    best = np.argsort(-ReliefScorer()(data))[:3]
    assert names(reduced) == [data.domain[column].name for column in best]
    np.testing.assert_array_equal(reduced.X, data.X[:, best])
    for part in "Y", "metas", "W", "ids":
        np.testing.assert_array_equal(getattr(reduced, part), getattr(data, part))


def test_a_threshold_of_zero_counts_alone_and_with_a_number():
    data = xor(40, columns=8)
    positive = (ReliefScorer()(data) > 0).sum()
    assert 2 <= positive < 8
    assert len(names(SelectByRelief(threshold=0)(data))) == positive
    assert len(names(SelectByRelief(threshold=0, n_features_to_select=8)(data))) == positive
    assert len(names(SelectByRelief(threshold=0, n_features_to_select=1)(data))) == 1


@pytest.mark.parametrize("n_classes", [2, 0])
def test_auto_keeps_a_pair_that_matters_only_together(n_classes):
    reduced = SelectByRelief(n_features_to_select="auto")(xor(n_classes=n_classes))
    assert sorted(names(reduced)) == ["x0", "x1"]


def test_by_default_it_drops_only_what_is_unusable():
    data = xor(40, columns=3)
    padded = table(np.column_stack([data.X, np.ones(40)]), data.Y)
    assert sorted(names(SelectByRelief()(padded))) == ["x0", "x1", "x2"]


def test_when_nothing_beats_noise_the_best_feature_stays():
    data = noise()
    assert not ReliefScorer().rank(data, test_noise=True).beats_noise.any()
    best = f"x{ReliefScorer()(data).argmax()}"
    assert names(SelectByRelief(n_features_to_select="auto")(data)) == [best]


@pytest.mark.parametrize("number", [0, -1, "all"])
def test_a_senseless_number_is_refused(number):
    with pytest.raises(ValueError, match="n_features_to_select"):
        SelectByRelief(n_features_to_select=number)(xor())


def test_a_saved_model_applies_the_selection_to_new_rows():
    data = Table("iris")
    learner = LogisticRegressionLearner(preprocessors=[SelectByRelief(n_features_to_select=2)])
    model = pickle.loads(pickle.dumps(learner(data[::2])))
    assert sorted(names(model)) == ["petal length", "petal width"]
    assert (model(data[1::2]) == data.Y[1::2]).mean() > 0.9


def test_keeping_a_feature_that_did_not_qualify_is_said():
    with pytest.warns(UserWarning, match="No feature was selected"):
        assert len(SelectByRelief(threshold=1)(Table("iris")).domain.attributes) == 1
