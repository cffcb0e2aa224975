"""Tables on which a learner may contradict its rules, or trust rows that are no new evidence."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from orangecontrib.discern.core import StochasticDiscriminationRegressor as Regressor
from orangecontrib.discern.core import arff
from tests.core.discrimination.tables import mixed

FAULTS = Path(__file__).parents[2] / "data" / "faults"

# The Titanic's passengers and crew (Dawson, 1995), by class, age, sex and survival.
TITANIC_CELLS = np.array(list(product(range(4), range(2), range(2), range(2))))
TITANIC_COUNTS = np.ravel(
    [
        [0, 5, 0, 1, 118, 57, 4, 140],
        [0, 11, 0, 13, 154, 14, 13, 80],
        [35, 13, 17, 14, 387, 75, 89, 76],
        [0, 0, 0, 0, 670, 192, 3, 20],
    ]
)


def fault(name):
    with (FAULTS / f"{name}.arff").open("rb") as file:
        values = arff.read(file).values
    return values[:, :-1], values[:, -1]


@pytest.mark.parametrize("scale", [1, 7, 1_000_003], ids=["counts", "times 7", "a census"])
def test_a_table_of_counts_predicts_as_the_written_out_one(scale):
    counts = TITANIC_COUNTS * scale + (TITANIC_COUNTS > 0) * (scale > 7)
    X, y = TITANIC_CELLS[:, :3], TITANIC_CELLS[:, 3]
    rows = np.repeat(np.arange(32), TITANIC_COUNTS)
    counted = Classifier(categorical_features=range(3)).fit(X, y, counts)
    written = Classifier(categorical_features=range(3)).fit(X[rows], y[rows])
    assert min(model.score(X[rows], y[rows]) for model in (counted, written)) > 0.78
    assert np.abs(counted.predict_proba(X[rows]) - written.predict_proba(X[rows])).mean() < 0.015


@pytest.mark.parametrize("total", [1, 100])
def test_a_small_table_of_shares_keeps_its_signal(total):
    X, y = TITANIC_CELLS[:, :3], TITANIC_CELLS[:, 3]
    model = Classifier(categorical_features=range(3)).fit(X, y, TITANIC_COUNTS * total / 2201)
    assert model.score(X, y, TITANIC_COUNTS) > 0.78


def test_weights_that_are_no_counts_do_not_turn_the_model_round():
    X, y = TITANIC_CELLS[:, :3], TITANIC_CELLS[:, 3]
    with_noise = np.column_stack([X, np.random.default_rng(0).random(16).repeat(2)])
    model = Classifier(categorical_features=range(3)).fit(with_noise, y, TITANIC_COUNTS / 2201)
    assert model.score(with_noise, y, TITANIC_COUNTS) > 0.67


@pytest.mark.parametrize(
    "X, y, counts, shares",
    [
        ([[0], [1]], [0, 1], [500, 500], [0, 1]),
        ([[0], [1]], [0, 1], [500.5, 499.5], [0, 1]),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], [100] * 4, [0, 1, 1, 0]),
        ([[0], [0], [1], [1]], [1, 0, 1, 0], [300, 700, 600, 400], [0.3, 0.3, 0.6, 0.6]),
        ([[0], [0], [1], [1]], [1, 0, 1, 0], [300.5, 700, 600, 400], [0.3, 0.3, 0.6, 0.6]),
    ],
    ids=["equal", "nearly equal", "xor", "round", "fractional"],
)
def test_a_small_table_of_counts_gives_its_shares(X, y, counts, shares):
    assert_allclose(Classifier().fit(X, y, counts).predict_proba(X)[:, 1], shares, atol=0.03)


@pytest.mark.parametrize("distinct", [False, True], ids=["repeated records", "each record once"])
def test_survey_weights_give_no_confidence_about_noise(distinct):
    rng = np.random.default_rng(0)
    rows = rng.integers([3, 3, 3, 3, 3, 2], size=(300, 6))
    rows = np.unique(rows, axis=0) if distinct else rows
    X, y, weights = rows[:, :5], rows[:, 5], rng.integers(500, 5000, len(rows))
    assert Classifier().fit(X, y, weights).predict_proba(X).max(axis=1).mean() < 0.62


def test_small_whole_weights_of_measured_rows_give_no_confidence_about_noise():
    rng = np.random.default_rng(0)
    X, y, weights = rng.random((100, 1)), rng.integers(2, size=100), rng.integers(1, 20, 100)
    assert Classifier().fit(X, y, weights).predict_proba(X).max(axis=1).mean() < 0.62


def test_counts_of_many_categories_that_decide_the_class_are_learnt():
    X, counts = np.arange(60)[:, None], np.random.default_rng(0).poisson(20, 60)
    y = X[:, 0] % 2
    assert Classifier(categorical_features=[0]).fit(X, y, counts).score(X, y) == 1


@pytest.mark.parametrize("weight", [2, 100])
@pytest.mark.parametrize(
    "X",
    [
        np.random.default_rng(0).integers(2, size=(60, 3)),
        np.random.default_rng(0).random((20, 1)),
        np.array(list(np.ndindex(3, 3, 3, 3))),
    ],
    ids=["categories", "one measurement", "a full design"],
)
def test_equal_whole_weights_of_an_ordinary_table_are_no_weights(X, weight):
    y = np.random.default_rng(1).integers(2, size=len(X))
    weighted = Classifier().fit(X, y, np.full(len(X), weight))
    assert_array_equal(weighted.predict_proba(X), Classifier().fit(X, y).predict_proba(X))


def test_noisy_rows_are_never_mostly_predicted_wrongly():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(100, 4)), rng.integers(2, size=100)
        model = Classifier(random_state=seed).fit(X, y)
        assert model.score(X, y) >= 0.5
        slopes = model._model.calibrator.slopes.reshape(2, 4)  # of each kind, near misses last
        assert slopes[:, :3].min() >= 0 and (slopes[:, 0] >= -slopes[:, 3]).all()
        assert not (model.rules_.points < 0).any()


def test_rows_without_signal_get_about_the_class_shares():
    X, y = fault("inverted")
    model = Classifier().fit(X, y)
    assert model.score(X, y) >= 0.5
    assert_allclose(model.predict_proba(X), np.tile(model.class_shares_, (12, 1)), atol=0.2)


def test_probabilities_approach_the_observed_shares():
    rng = np.random.default_rng(0)
    X, chances = rng.integers([3, 4], size=(40_000, 2)), rng.uniform(0.05, 0.95, (3, 4))
    y = rng.random(40_000) < chances[tuple(X.T)]
    model = Classifier(categorical_features=[0, 1]).fit(X, y)
    groups = np.array(list(np.ndindex(3, 4)))
    observed = [y[(group == X).all(axis=1)].mean() for group in groups]
    assert_allclose(model.predict_proba(groups)[:, 1], observed, atol=0.02)


def test_a_column_of_500_categories_is_learnt():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(500, size=25_000), rng.normal(size=(25_000, 3))])
    chances = rng.beta(0.5, 0.5, 500)[X[:, 0].astype(int)]
    y = rng.random(25_000) < chances
    model = Classifier(categorical_features=[0]).fit(X[:20_000], y[:20_000])
    ours, best = model.predict_proba(X[20_000:])[:, 1], chances[20_000:]
    assert roc_auc_score(y[20_000:], ours) > roc_auc_score(y[20_000:], best) - 0.025


def test_copies_of_a_rare_class_act_as_weights():
    X, y = fault("oversampled")
    rows, counts = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
    rare = np.random.default_rng(0).normal([1.5, 1.5, 0, 0], size=(2000, 4))
    copied, weighted, balanced, plain = (
        model.predict(rare).mean()
        for model in (
            Classifier().fit(X, y),
            Classifier().fit(rows[:, :4], rows[:, 4], counts),
            Classifier(class_weight="balanced").fit(rows[:, :4], rows[:, 4]),
            Classifier().fit(rows[:, :4], rows[:, 4]),
        )
    )
    assert copied == pytest.approx(weighted, abs=0.1)
    assert min(copied, balanced) > max(0.55, plain + 0.15)


def subjects(seed, spread):
    """Five similar rows for each of 200 subjects, whose class the features only half tell."""
    rng = np.random.default_rng(seed)
    centres, groups = rng.normal(size=(200, 8)), np.arange(1000) // 5
    y = centres[:, 0] + 1.5 * rng.normal(size=200) > 0
    return centres[groups] + spread * rng.normal(size=(1000, 8)), y[groups], groups


@pytest.mark.parametrize("spread, given", [(0.05, False), (0.4, True)], ids=["found", "given"])
def test_the_rows_of_a_subject_give_no_false_confidence(spread, given):
    X, y, groups = subjects(0, spread)
    new, truth, _ = subjects(1, spread)
    model = Classifier().fit(X, y, groups=groups if given else None)
    assert model.predict_proba(new).max(axis=1).mean() < model.score(new, truth) + 0.1


def test_a_regressor_holds_out_whole_groups():
    X, y, groups = subjects(0, 0.4)
    loss = Regressor().fit(X, y, groups=groups).held_out_loss_
    assert loss > 0.19 > Regressor().fit(X, y, groups=np.arange(1000)).held_out_loss_


def test_class_weights_multiply_row_weights():
    X, y = mixed(300)
    by_class = Classifier(class_weight={1: 2.5}).fit(X, y)
    assert_array_equal(
        by_class.predict_proba(X), Classifier().fit(X, y, 1 + 1.5 * y).predict_proba(X)
    )
    balanced = Classifier(class_weight="balanced").fit(X, X[:, 1] > 1)
    assert_allclose(balanced.class_shares_, 0.5)


@pytest.mark.parametrize("class_weight", ["even", {1: -1}, {1: None}, {"one": 2}], ids=str)
def test_a_senseless_class_weight_is_named(class_weight):
    with pytest.raises(ValueError, match="class_weight"):
        Classifier(class_weight=class_weight).fit(*mixed(30))


@pytest.mark.parametrize("max_length", [1, 2, 3])
@pytest.mark.parametrize("new", [Classifier, Regressor])
def test_max_length_holds_on_a_table_that_is_large_enough_for_cells(new, max_length):
    rules = new(max_length=max_length).fit(*mixed(12_000)).rules_
    assert np.diff(rules.offsets).max() == max_length
