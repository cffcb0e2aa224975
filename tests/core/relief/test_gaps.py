"""Gaps earn no score, and neighbours come from other units."""

import numpy as np
import pytest

from benchmarks import selection_tables
from orangecontrib.discern.core import ReliefF, RReliefF, TuRF
from tests import naive


@pytest.mark.parametrize("seed", range(24))
def test_scores_follow_their_definition(seed):
    random = np.random.default_rng(seed)
    numeric, k = seed % 2, [1, 10, "adaptive"][seed % 3]
    n_rows, width = random.choice([12, 42, 129]), random.choice([1, 5, 19])
    n_values = random.choice([0, 0, 2, 5], width)
    X = np.where(n_values, random.integers(n_values.clip(1), size=(n_rows, width)), 0.0)
    X += (n_values == 0) * random.lognormal(size=X.shape)
    # Each three rows share their gaps, which thus tell nothing about the class.
    gaps = random.random(X.shape) < random.choice([0, 0.1, 0.8], width)
    X[gaps[np.arange(n_rows) // 3]] = np.nan
    y = random.normal(size=n_rows) if numeric else np.arange(n_rows) % 3
    units = random.integers(4, size=n_rows) if seed % 4 < 2 else np.arange(n_rows)
    weights = random.choice([0.5, 2.0], n_rows)
    declared = {j: count for j, count in enumerate(n_values) if count}
    estimator = (RReliefF if numeric else ReliefF)(k, categorical_features=declared, time=None)
    estimator.fit(X, y, weights, groups=units)
    expected = naive.relief_on_known_pairs(
        X, y, n_values, units, numeric=numeric, k=k, weights=weights
    )
    np.testing.assert_allclose(estimator.feature_importances_, expected, rtol=0, atol=1e-11)


def gaps_that_tell(random, numeric, is_category):
    """Column 0 is real. Column 1 is noise, and missing in the rows with the highest targets."""
    X = random.random((300, 6))
    y = X[:, 0] + random.normal(0, 0.4, 300)
    if is_category:
        X[:, 1] = random.integers(3, size=300)
    X[y > np.quantile(y, 0.7), 1] = np.nan
    return X, y if numeric else y > np.quantile(y, 0.7) + random.normal(0, 0.1, 300)


@pytest.mark.parametrize("is_category", [False, True])
@pytest.mark.parametrize("algorithm", [ReliefF, RReliefF])
def test_gaps_earn_neither_score_nor_selection(algorithm, is_category):
    estimator = algorithm(
        n_features_to_select="auto", categorical_features=[1] * is_category or None
    )
    selected, scores = [], []
    for seed in range(12):
        X, y = gaps_that_tell(np.random.default_rng(seed), algorithm is RReliefF, is_category)
        scores.append(estimator.fit(X, y).feature_importances_)
        selected.append(estimator.get_support())
    real, gappy, *noise = np.mean(scores, axis=0)
    assert gappy < max(0, *noise) + 0.15 * real
    assert np.sum(selected, axis=0)[0] == 12
    assert np.sum(selected, axis=0)[1] <= 1
    assert estimator.gap_shares_ == pytest.approx([0, 0.3, 0, 0, 0, 0])


def test_a_real_feature_is_kept_although_its_many_gaps_go_with_the_target():
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 8))
    y = 0.6 * X[:, 0] + X[:, 1] + random.normal(size=1000)
    X[X[:, 1] < 1, ::2] = np.nan
    fitted = RReliefF(n_features_to_select="auto").fit(X, y)
    assert fitted.get_support(indices=True).tolist() == [0, 1]


@pytest.mark.parametrize("ranker", [ReliefF(), ReliefF("adaptive"), TuRF(n_features_to_select=4)])
def test_an_interaction_shows_through_a_tenth_of_gaps(ranker):
    random = np.random.default_rng(0)
    case = selection_tables.xor(random)
    case.X[random.random(case.X.shape) < 0.1] = np.nan
    assert sorted(ranker.fit(case.X, case.y).ranking_[:2]) == [1, 2]
