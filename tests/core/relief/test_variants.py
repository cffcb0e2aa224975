"""MultiSURF, TuRF, rank scaling and the cross-validated ranking."""

import numpy as np
import pytest
import skrebate

from benchmarks import selection_tables as tables
from orangecontrib.discern.core import ReliefF, RReliefF, TuRF, cross_validated_ranking


@pytest.fixture
def xor():
    return tables.xor(np.random.default_rng(0))


@pytest.mark.parametrize("categorical", [False, True])
def test_multisurf_equals_scikit_rebates(categorical):
    random = np.random.default_rng(0)
    X = random.integers(3, size=(120, 9)).astype(float) if categorical else random.random((120, 9))
    y = ((X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)) * 1
    ours = ReliefF("adaptive", categorical_features=[categorical] * 9).fit(X, y)
    theirs = skrebate.MultiSURF().fit(X, y)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)


def test_rank_scaling_sees_past_an_extreme_value():
    case = tables.xor_with_outliers(np.random.default_rng(0))
    assert set(RReliefF().fit(case.X, case.y).ranking_[:2]) != {1, 2}
    assert set(RReliefF(scaling="rank").fit(case.X, case.y).ranking_[:2]) == {1, 2}


def test_turf_finds_a_pair_among_a_thousand_features(shared):
    case = tables.rebate(shared / "rebate" / "two-way-1000-features.tsv.gz")
    for categorical in None, case.categorical:
        fitted = TuRF(ReliefF(categorical_features=categorical)).fit(case.X, case.y)
        assert set(fitted.ranking_[list(case.real)]) == {1, 2}


def test_turf_is_repeated_scoring_of_the_better_half(xor):
    xor.X[:, 7] = 0
    fitted = TuRF(n_features_to_select=3).fit(xor.X, xor.y)
    left, dropped = np.delete(np.arange(20), 7), [7]
    for kept in 10, 5, 3, 0:
        order = left[np.argsort(ReliefF().fit(xor.X[:, left], xor.y).ranking_)]
        left, dropped = np.sort(order[:kept]), [*order[kept:], *dropped]
    assert np.argsort(fitted.ranking_).tolist() == dropped
    assert set(fitted.get_support(indices=True)) == set(dropped[:3])


def test_turf_takes_a_numeric_target_and_the_noise_cut(xor):
    fitted = TuRF(RReliefF(), n_features_to_select="auto").fit(xor.X, xor.y * 2.5)
    assert fitted.get_support(indices=True).tolist() == [0, 1]


@pytest.mark.parametrize("kind", [ReliefF, RReliefF])
def test_leaving_one_out_equals_refitting_without_each_row(kind, xor):
    X, y = xor.X[:12], xor.y[:12].copy()
    y[0] = 2  # a class that one fold lacks
    fits = [kind().fit(np.delete(X, row, 0), np.delete(y, row)) for row in range(12)]
    scores, ranks = [fit.feature_importances_ for fit in fits], [fit.ranking_ for fit in fits]
    expected = np.mean(scores, 0), np.std(scores, 0), np.mean(ranks, 0), np.std(ranks, 0)
    np.testing.assert_allclose(
        cross_validated_ranking(kind(), X, y, n_folds=50), expected, 0, 1e-12
    )


def test_folds_are_stratified():
    # A fold that held both of these two rows would leave one class to rank, which is an error.
    y = np.arange(20) < 2
    for seed in range(8):
        estimator = ReliefF(random_state=seed)
        result = cross_validated_ranking(estimator, y[:, None] * 1.0, y, n_folds=2)
        assert result.mean_score == pytest.approx([1])
