"""The published method: enrichment, the choice in a batch, and the decision at the midpoint."""

from itertools import combinations

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orangecontrib.discern.core import StochasticDiscriminationClassifier
from orangecontrib.discern.core.rules.growing.uniformity import best_subset
from tests import naive
from tests.core.discrimination.tables import for_mixed, mixed


@numba.njit
def choose(overlaps, dots, size, room, moments, n_rules, aim):
    return best_subset(overlaps, dots, size, room, moments, n_rules, aim > 0, aim)


def one_condition_rules(X, y, weights=None, **parameters):
    model = StochasticDiscriminationClassifier(
        "classic", "none", target_class=1, max_length=1, **parameters
    )
    return model.fit(X, y, weights)


def flagged(of_class, of_rest):
    """One column that is 1 in so many of the 10 rows of the class and of the 20 others."""
    flags = np.concatenate([np.arange(10) < of_class, np.arange(20) < of_rest])
    return flags[:, None].astype(float), np.arange(30) < 10


def test_six_of_ten_against_eleven_of_twenty_is_enriched():
    rules = one_condition_rules(*flagged(6, 11), n_rules=5).rules_
    assert [rules.OPERATORS[operator] for operator in rules.operator] == [">"] * 5
    assert_allclose(rules.class_share, 0.6)
    assert_allclose(rules.rest_share, 0.55)


@pytest.mark.parametrize("counts", [(6, 12), (1, 0)], ids=["equal shares", "a single row"])
def test_what_is_not_enriched(counts):
    model = one_condition_rules(*flagged(*counts), n_rules=5)
    assert model.n_kept_[0] == 0 and model.budget_exhausted_[0]
    assert_allclose(model.predict_proba([[1.0]]), [[2 / 3, 1 / 3]])


def test_weights_decide_what_is_enriched():
    X, y = flagged(6, 11)
    rules = one_condition_rules(X, y, np.where(~y & (X[:, 0] == 1), 2.0, 1.0), n_rules=1).rules_
    assert_allclose([rules.class_share[0], rules.rest_share[0]], [4 / 10, 9 / 31], rtol=1e-6)


def test_the_five_point_subsets_of_ten_points():
    X = np.array([np.isin(range(10), subset) for subset in combinations(range(10), 5)]).T
    model = one_condition_rules(X, np.arange(10) < 5, n_rules=5000)
    subsets = np.unique(naive.rule_covers(model.rules_, X.astype(float)), axis=0)
    assert len(subsets) == 126
    expected = np.repeat([9 / 14, 5 / 14], 5)
    assert_allclose(subsets.mean(axis=0), expected)
    assert_allclose(model.coverage(X)[:, 0], expected, atol=0.03)
    assert_allclose(model.midpoint_, 0.5)


@pytest.mark.parametrize("aim", [0.0, 3.0])
@pytest.mark.parametrize("seed", range(12))
def test_the_best_subset_is_that_of_brute_force(seed, aim):
    rng = np.random.default_rng(seed)
    size, room = rng.integers(1, 8, 2).tolist()
    ruleset, batch = rng.random((seed, 40)) < 0.3, rng.random((size, 40)) < 0.3
    weights, counts = rng.uniform(0.1, 2, 40), ruleset.sum(axis=0)
    moments = weights.sum(), weights @ counts, weights @ counts**2
    overlaps, dots = (batch * weights) @ batch.T, batch @ (weights * counts)
    chosen, first, second = choose(overlaps, dots, size, room, moments, seed, aim)

    costs = naive.subset_costs(ruleset, batch, weights, aim)
    assert chosen == min((mask for mask in costs if mask.bit_count() <= room), key=costs.get)
    counts = counts + batch[chosen >> np.arange(size) & 1 == 1].sum(axis=0)
    assert_allclose([first, second], [weights @ counts, weights @ counts**2])


@pytest.mark.parametrize("target", [0, 1])
def test_one_ruleset_decides_at_its_midpoint(target):
    X, y = mixed(400)
    model = for_mixed("classic", target_class=target).fit(X, y)
    new = mixed(1000, seed=1)[0]
    coverage = model.coverage(new)
    assert coverage.shape == (1000, 1) and model.n_kept_.tolist() == [100]
    assert_array_equal(model.predict(new) == target, coverage[:, 0] > model.midpoint_[0])
    rising = model.predict_proba(new)[np.argsort(coverage[:, 0]), target]
    assert (np.diff(rising) >= 0).all()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_class_that_passes_its_midpoint_by_most_wins(n_classes):
    X, y = mixed(400, n_classes)
    model = for_mixed("classic").fit(X, y)
    leads = (model.coverage(X) - model.midpoint_) / (model.class_coverage_ - model.rest_coverage_)
    assert_array_equal(model.predict(X), leads.argmax(axis=1))


def test_rules_have_one_to_max_length_conditions():
    X = np.random.default_rng(0).random((300, 50))
    model = StochasticDiscriminationClassifier("classic", "none", max_length=3)
    assert set(model.fit(X, X[:, 0] > 0.5).rules_.lengths) == {1, 2, 3}
