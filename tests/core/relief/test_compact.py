"""The compact set."""

import numpy as np
import pytest
from Orange.data import Table

from benchmarks.relief_tables import Problem
from orangecontrib.discern.core import ReliefF, RReliefF, TuRF
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer


@pytest.fixture
def random():
    return np.random.default_rng(0)


def compact(X, y, categorical=(), **rows):
    return Problem(X, y, categorical).estimator(n_features_to_select="compact").fit(X, y, **rows)


def kept(fitted):
    return np.flatnonzero(fitted.get_support()).tolist()


def redundant(random, n_rows=600):
    """Columns 0 to 3 say the same, and so do 4 and 5. Then come noise and an empty column."""
    income, urban = random.normal(size=(2, n_rows))
    X = np.c_[
        income, np.exp(income), income, income, urban, -urban, random.normal(size=(n_rows, 4))
    ]
    X[:, 2:4] += random.normal(0, 0.1, (n_rows, 2))
    X[:, -1] = np.nan
    return X, income + urban + random.normal(0, 0.5, n_rows)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_one_of_each_set_of_copies_stays_and_stands_in(random, n_classes):
    X, y = redundant(random)
    if n_classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    fitted = compact(X, y)
    income, urban = kept(fitted)
    assert (income < 4, urban in (4, 5)) == (True, True)
    expected = np.array([income] * 4 + [urban] * 2 + [-1] * 4)
    expected[[income, urban]] = -1
    np.testing.assert_array_equal(fitted.stand_ins_, expected)


def test_the_copy_with_fewer_gaps_stays_whatever_its_codes(random):
    codes = random.integers(5, size=500)
    X = np.c_[codes, random.permutation(5)[codes], random.normal(size=500)]
    X[:150, 0] = np.nan
    fitted = compact(X, codes % 2 + random.normal(0, 0.5, 500), categorical=(0, 1))
    assert (kept(fitted), fitted.stand_ins_.tolist()) == ([1], [1, -1, -1])


@pytest.mark.parametrize("n_parts", [2, 3])
def test_all_parts_of_an_interaction_stay(random, n_parts):
    X = random.integers(2, size=(600, 7)) * 1.0
    y = X[:, :n_parts].sum(axis=1).astype(int) % 2
    X[:, -1] = y + random.normal(0, 1.5, 600)  # a weak hint, which adds nothing to them
    assert kept(compact(X, y)) == list(range(n_parts))


def test_features_that_are_alike_both_stay_if_their_difference_matters(random):
    level, gap = random.normal(size=(2, 800))
    X = np.c_[level, level + 0.3 * gap]
    assert kept(compact(X, level + gap + random.normal(0, 0.3, 800))) == [0, 1]


def test_a_feature_that_only_tells_units_apart_is_no_stand_in_for_a_cause(random):
    groups = np.repeat(np.arange(60), 10)
    cause, own, other = random.normal(size=(3, 60))[:, groups]
    X = np.c_[cause, cause + 0.7 * other] + random.normal(0, 0.01, (600, 2))
    y = cause + 0.5 * own + random.normal(0, 0.1, 600)
    assert kept(compact(X, y, groups=groups)) == [0]


def test_a_feature_that_the_noise_test_missed_stays_if_prediction_needs_it(random):
    X = random.normal(size=(600, 8))
    study = RReliefF().study(X, X[:, 0] + X[:, 1] + random.normal(0, 0.5, 600))
    verdict = study.test()._replace(p_values=np.arange(8.0))
    assert np.flatnonzero(study.compact(study.score(), verdict).kept).tolist() == [0, 1]


def test_noise_leaves_nothing(random):
    fitted = compact(random.normal(size=(200, 6)), random.normal(size=200))
    assert (kept(fitted), set(fitted.stand_ins_)) == ([], {-1})


def test_estimators_scripts_and_threads_agree(random):
    X, y = redundant(random, 300)
    fitted, shares = RReliefF(n_features_to_select="compact", n_jobs=2), []
    fitted.fit(X, y, callback=shares.append)
    assert np.diff(shares).min() > -1e-9
    assert TuRF(RReliefF(), n_features_to_select="compact").fit(X, y).get_support().sum() == 2

    table = Problem(X, y).table()
    reduced = SelectByRelief(n_features_to_select="compact")(table)
    assert sorted(each.name for each in reduced.domain.attributes) == [
        f"x{j}" for j in kept(fitted)
    ]
    scores = ReliefScorer(n_features_to_select="compact").score_table(table)
    rows = {row["Feature"].value: row for row in scores}
    assert {rows["x4"]["Stand-in"].value, rows["x5"]["Stand-in"].value} in ({"", "x4"}, {"", "x5"})
    assert [rows[name]["Direction"].value for name in ("x4", "x5")] == ["rises", "falls"]


def test_a_later_fit_forgets_the_set():
    iris = Table("iris")
    fitted = ReliefF(n_features_to_select="compact").fit(iris.X, iris.Y)
    assert 1 <= fitted.compact_.sum() < 4
    assert not hasattr(fitted.set_params(n_features_to_select=2).fit(iris.X, iris.Y), "compact_")
