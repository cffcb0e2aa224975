"""Awkward tables, for both methods."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from orangecontrib.discern.core import StochasticDiscriminationClassifier
from tests.core.discrimination.tables import METHODS, mixed

X, y = mixed(300)


@pytest.fixture(params=METHODS)
def new(request):
    return partial(StochasticDiscriminationClassifier, request.param)


def assert_valid(probabilities):
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(
    "rows, labels",
    [
        (np.ones((8, 3)), [0, 0, 0, 0, 0, 0, 1, 1]),
        (np.full((8, 3), np.nan), [0, 0, 0, 0, 0, 0, 1, 1]),
        (X[:8], [4] * 8),
        (X[:1], [0]),
        (X[:2], [0, 1]),
        (np.tile(X[0], (9, 1)), [0, 0, 0, 0, 1, 1, 1, 2, 2]),
    ],
    ids=["constant", "empty columns", "one class", "one row", "two rows", "identical rows"],
)
def test_with_nothing_to_learn_it_predicts_the_class_shares(new, rows, labels):
    model = pickle.loads(pickle.dumps(new().fit(rows, labels)))
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    assert_allclose(model.predict_proba(rows), np.tile(shares, (len(rows), 1)))
    assert not model.coverage(rows).any() and not model.feature_importances_.any()
    assert len(model.rules_.ruleset) == len(model.replay(0).steps) == 0
    assert len(model.replay(0, rows, labels).steps) == len(model.covering_rules(rows[:1])) == 0


def test_repeated_rows_with_different_classes_get_their_shares():
    rows = np.repeat([[0.0], [1.0]], 200, axis=0)
    labels = np.arange(400) % 10 < np.repeat([2, 7], 200)
    chances = StochasticDiscriminationClassifier().fit(rows, labels).predict_proba([[0], [1]])
    assert_allclose(chances[:, 1], [0.2, 0.7], atol=0.05)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tiny_class(new, size):
    labels = np.where(np.arange(300) < size, 2, y)
    model = new().fit(X, labels)
    assert_valid(model.predict_proba(X))
    assert np.isfinite([model.midpoint_, model.uniformity_]).all()
    assert model.score(X, labels) > 0.7


def test_a_few_rows_in_each_class_are_enough(new):
    rows, labels = np.array([[0.0], [1], [2], [10], [11], [12]]), [0, 0, 0, 1, 1, 1]
    assert new().fit(rows, labels).predict(rows).tolist() == labels


def test_a_hundred_classes(new):
    rng = np.random.default_rng(0)
    labels = np.arange(1500) % 100
    rows = rng.normal(size=(100, 12))[labels] + 0.2 * rng.normal(size=(1500, 12))
    model = new(n_rules=200).fit(rows[:1000], labels[:1000])
    assert_valid(model.predict_proba(rows))
    assert model.score(rows[1000:], labels[1000:]) > 0.9


def test_more_classes_than_a_byte_can_number():
    labels = np.arange(1200) % 300
    rows = np.column_stack(np.divmod(labels, 20))
    model = StochasticDiscriminationClassifier(rules_per_row=4).fit(rows, labels)
    assert model.score(rows, labels) == 1


def test_unseen_categories_and_infinities_count_as_missing(new):
    frame = pd.DataFrame({"size": X[:, 0], "colour": np.where(X[:, 3] == 1, "red", "blue")})
    model = new().fit(frame, y)
    odd = pd.DataFrame({"size": [0.5, np.inf, np.nan], "colour": ["green", "red", "green"]})
    gaps = pd.DataFrame({"size": [0.5, np.nan, np.nan], "colour": [None, "red", None]})
    assert_valid(model.predict_proba(odd))
    assert_array_equal(model.predict_proba(odd), model.predict_proba(gaps))


def test_an_id_column_costs_neither_memory_nor_accuracy(new):
    rows, labels = mixed(4000)
    with_ids = np.column_stack([rows, np.arange(4000)])
    models, peaks = [], []
    for table, categorical in [(rows, [3, 4]), (rows, [3, 4]), (with_ids, [3, 4, 5])]:
        tracemalloc.start()
        models.append(new(categorical_features=categorical).fit(table[:3000], labels[:3000]))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1] + 500_000
    assert models[2].feature_importances_[5] == 0
    plain = models[1].score(rows[3000:], labels[3000:])
    assert models[2].score(with_ids[3000:], labels[3000:]) > plain - 0.02


@pytest.mark.parametrize("scale, shift", [(1e300, 0), (1e-60, 0), (1e4, 1.7e9)])
def test_the_scale_of_values_does_not_matter(new, scale, shift):
    rows = X * scale + shift
    score = new().fit(rows[:200], y[:200]).score(rows[200:], y[200:])
    assert score > new().fit(X[:200], y[:200]).score(X[200:], y[200:]) - 0.07


def test_sparse_and_read_only_tables_give_the_same_model(new):
    rows = np.nan_to_num(X).clip(0)
    rows.flags.writeable = False
    expected = new().fit(rows, y).predict_proba(rows)
    thin = sparse.csr_array(rows)
    assert_array_equal(new().fit(thin, y).predict_proba(thin), expected)


def test_rows_without_a_class_or_a_weight_are_left_out(new):
    labels, weights = np.where(np.arange(300) < 20, np.nan, y), np.arange(300) < 280
    model = new().fit(X, labels, weights)
    assert model.n_left_out_ == 40
    assert_array_equal(model.predict_proba(X), new().fit(X[20:280], y[20:280]).predict_proba(X))


def test_equal_weights_are_no_weights(new):
    weighted = new().fit(X, y, np.full(300, 0.3))
    assert_array_equal(weighted.predict_proba(X), new().fit(X, y).predict_proba(X))


@pytest.mark.parametrize("light", [0.02, 1e-200])
def test_heavy_rows_overrule_light_ones(new, light):
    rows = np.random.default_rng(0).random((900, 3))
    truth, heavy = rows[:, 0] > 0.5, np.arange(900) < 300
    model = new().fit(rows, truth == heavy, np.where(heavy, 1, light))
    assert model.score(rows, truth) > 0.9


def test_a_class_of_no_weight_to_speak_of(new):
    assert_valid(new().fit(X, y, np.where(y, 1e-200, 1)).predict_proba(X))


def test_weighting_a_class_raises_its_probability():
    plain, weighted = (
        StochasticDiscriminationClassifier().fit(X, y, 1 + extra * y).predict_proba(X)[:, 1].mean()
        for extra in (0, 9)
    )
    assert weighted > plain + 0.03
