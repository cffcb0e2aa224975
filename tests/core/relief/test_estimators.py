import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from scipy import sparse

from orangecontrib.discern.core import ReliefF, RReliefF, TuRF
from tests.core.scikit_checks import WEIGHTS_AS_REPEATS, checks_of

test_scikit_learn_checks = checks_of(ReliefF(), RReliefF(), TuRF(), skip=WEIGHTS_AS_REPEATS)


def xor(rows=200, columns=6):
    X = np.random.default_rng(0).random((rows, columns))
    return X, (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)


def scores(estimator, X, y, **arguments):
    return estimator.fit(X, y, **arguments).feature_importances_


def test_noise_added_to_housing_ranks_near_the_end():
    housing = Table("housing")
    tables = [np.column_stack([housing.X, np.random.default_rng(s).random(506)]) for s in range(10)]
    assert np.median([RReliefF().fit(X, housing.Y).ranking_[-1] for X in tables]) >= 12


def test_best_n_and_threshold_both_apply():
    X, y = xor()
    third = np.sort(scores(ReliefF(), X, y))[-3]

    def selected(**criteria):
        return ReliefF(**criteria).fit(X, y).get_support(indices=True).tolist()

    assert selected() == selected(n_features_to_select=99) == [0, 1, 2, 3, 4, 5]
    assert selected(n_features_to_select=2) == selected(threshold=third) == [0, 1]
    assert selected(n_features_to_select=4, threshold=third) == [0, 1]
    assert len(selected(n_features_to_select=1, threshold=third)) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_neighbors", 0),
        ("n_neighbors", 2.5),
        ("n_neighbors", "many"),
        ("sigma", 0),
        ("n_samples", -1),
        ("scaling", "log"),
        ("n_features_to_select", 0),
        ("threshold", np.nan),
        ("categorical_features", [6]),
        ("categorical_features", [True]),
    ],
)
def test_a_senseless_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        ReliefF(**{name: value}).fit(*xor())


def test_every_way_to_declare_categories_gives_the_same_scores():
    random = np.random.default_rng(0)
    X = np.column_stack([random.random(60), random.integers(3, size=60)])
    X[::7, 1] = np.nan
    y = random.integers(2, size=60)
    expected = scores(ReliefF(categorical_features=[1]), X, y)
    assert not np.allclose(expected, scores(ReliefF(), X, y))
    words = pd.Series(X[:, 1]).map({0: "no", 1: "maybe", 2: "yes"})
    frame = pd.DataFrame({"number": X[:, 0], "word": words})
    for table, declared in [
        (X, [False, True]),
        (X, {1: 3}),
        (X, {1: ["no", "maybe", "yes"]}),
        (X * [1, 2.5], [-1]),
        (frame, None),
        (pd.DataFrame(X, columns=["number", "code"]), ["code"]),
        (frame.astype({"word": "category"}), None),
        (frame.to_numpy(), [1]),
        (sparse.csr_matrix(X), [1]),
    ]:
        actual = scores(ReliefF(categorical_features=declared), table, y)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)


def test_an_undeclared_value_is_named():
    with pytest.raises(ValueError, match=r"holds 2\.0"):
        ReliefF(categorical_features={0: [0, 1]}).fit([[0], [1], [2]], [0, 1, 0])


def test_a_row_of_weight_zero_is_as_good_as_absent():
    X, y = xor()
    weights = np.arange(200) >= 50
    fitted = ReliefF().fit(X, y, sample_weight=weights)
    assert fitted.n_left_out_ == 50
    np.testing.assert_array_equal(fitted.feature_importances_, scores(ReliefF(), X[50:], y[50:]))


def test_a_huge_sparse_table_is_refused_with_its_size():
    with pytest.raises(ValueError, match="100,000 rows × 100,000 columns"):
        ReliefF().fit(sparse.eye(100_000, format="csr"), np.arange(100_000) % 2)


def test_progress_and_provisional_scores_lead_to_the_result():
    X, y = xor(6000)
    shares, partial = [], []
    result = scores(ReliefF(), X, y, callback=shares.append, on_partial=partial.append)
    assert shares == sorted(shares) and len(set(shares)) > 3 and shares[-1] == 1
    np.testing.assert_allclose(partial[0], result, atol=0.02)
    np.testing.assert_array_equal(partial[-1], result)


def test_the_wrong_kind_of_target_and_a_frame_without_columns_are_named():
    X = pd.DataFrame({"x": [1.0, 2.0, 3.0]})
    with pytest.raises(ValueError, match="target should hold numbers"):
        RReliefF().fit(X, ["a", "b", "a"])
    with pytest.raises(ValueError, match="target should hold classes"):
        ReliefF().fit(X, [0.5, 1.5, 2.0])
    with pytest.raises(ValueError, match="no features"):
        ReliefF().fit(X.drop(columns="x"), [0, 1, 0])
