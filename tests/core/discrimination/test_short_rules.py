"""A short list is short, round and exact, finds what is there, and keeps quiet about noise."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from orangecontrib.discern.core import ShortRulesClassifier, ShortRulesRegressor
from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.discrimination.short import recipe
from orangecontrib.discern.core.discrimination.short.regression import Regression
from orangecontrib.discern.core.discrimination.short.search import Search
from orangecontrib.discern.core.discrimination.short.teacher import Lesson
from orangecontrib.discern.core.rules.conditions import from_levels
from tests import naive
from tests.core.discrimination.tables import mixed
from tests.core.scikit_checks import WEIGHTS_AS_REPEATS, checks_of

CATEGORIES = {3: 3, 4: 6}

test_scikit_learn_checks = checks_of(
    ShortRulesClassifier(n_rules=3), ShortRulesRegressor(n_rules=4), skip=WEIGHTS_AS_REPEATS
)


def conditions_of(model):
    rules = model.rules_
    operators = [rules.OPERATORS[operator] for operator in rules.operator]
    return set(zip(rules.feature.tolist(), operators, rules.value.tolist(), strict=True))


def covers_by_hand(model, X):
    rules = np.arange(model.n_rules_)
    return np.array([np.isin(rules, model.rules_.covering(row)) for row in model.encode(X)])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_points_add_up_to_the_probabilities(n_classes):
    X, y = mixed(400, n_classes)
    model = ShortRulesClassifier(6, 2, CATEGORIES).fit(X, y)
    assert 1 < model.n_rules_ <= 6
    assert np.diff(model.rules_.offsets).max() <= 2
    assert not (model.points_ % 1).any()
    covers = covers_by_hand(model, X)
    assert_array_equal(covers, model.covers(X))
    scores = model.base_score_ + covers @ model.points_
    assert_array_equal(scores, model.decision_function(X))
    odds = 2 ** (np.column_stack([0 * scores, scores]) / 10 if n_classes == 2 else scores / 10)
    assert_allclose(model.predict_proba(X), odds / odds.sum(axis=1, keepdims=True))
    assert model.score(*mixed(400, n_classes, seed=1)) > 1.5 / n_classes
    own = y == model.rules_.ruleset[:, None]
    assert_allclose(model.rules_.class_share, (covers.T & own).sum(1) / own.sum(1), rtol=1e-6)
    assert_allclose(model.rules_.rest_share, (covers.T & ~own).sum(1) / (~own).sum(1), rtol=1e-6)


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-7, 0), (1e12, 0), (0.01, 1e6)])
def test_the_printed_points_add_up_to_the_very_number(unit, shift):
    X, y = mixed(200, 50)
    model = ShortRulesRegressor(categorical_features=CATEGORIES).fit(X, y * unit + shift)
    base, *points = (Decimal(str(each)) for each in (model.base_score_, *model.points_))
    assert max(len(each.normalize().as_tuple().digits) for each in points) <= 3
    sums = [float(base + sum(np.array(points)[row])) for row in covers_by_hand(model, X)]
    assert_array_equal(model.predict(X), sums)
    assert model.score(X, y * unit + shift) > 0.7


def test_planted_rules_come_back_with_their_round_thresholds():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, [100, 1, 5000, 1], (5000, 4))
    y = 20 * ((X[:, 0] > 60) & (X[:, 1] <= 0.5)) - 8 * (X[:, 2] > 3500) + rng.normal(size=5000)
    model = ShortRulesRegressor().fit(X, y)
    assert conditions_of(model) == {(0, ">", 60), (1, "<=", 0.5), (2, ">", 3500)}
    assert_allclose(model.points_, [20, -8], atol=0.5)
    assert model.feature_importances_[3] == 0


@pytest.mark.parametrize(("n_levels", "unit"), [(4, 1), (5, 10), (10, 1)])
def test_every_step_of_a_small_scale_can_be_cut_at_a_whole_value(n_levels, unit):
    X = unit * np.repeat(np.arange(n_levels), 40)[:, None]
    for level in unit * np.arange(1, n_levels - 1):
        model = ShortRulesClassifier().fit(X, X[:, 0] == level)
        assert model.score(X, X[:, 0] == level) == 1
        assert not (model.rules_.value % unit).any()


def test_a_date_is_cut_at_the_start_of_a_year():
    days = pd.DataFrame({"day": pd.date_range("2015-03-07 11:30", periods=600, freq="5D")})
    model = ShortRulesClassifier().fit(days, days.day > "2020-01-01")
    assert pd.Timestamp("2020-01-01").timestamp() in model.rules_.value
    assert not (model.rules_.value % 86_400).any()


def test_a_gap_can_be_the_reason():
    X = np.random.default_rng(0).normal(size=(200, 3))
    X[::4, 1] = np.nan
    model = ShortRulesClassifier(n_rules=1).fit(X, np.isnan(X[:, 1]))
    assert [condition[:2] for condition in conditions_of(model)] == [(1, "missing")]


def test_features_that_matter_only_together_are_found_among_many():
    X = np.random.default_rng(0).integers(2, size=(1500, 150))
    y = X[:, 17] ^ X[:, 120]
    assert ShortRulesClassifier().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) == 1


def test_noise_gets_next_to_no_points():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 10)), rng.integers(2, size=2000)
    assert ShortRulesClassifier().fit(X, y).predict_proba(X)[:, 1].std() < 0.07


def test_points_lean_the_way_that_their_rows_do():
    rng = np.random.default_rng(0)
    first = rng.random(5000) < 0.5
    second = first & (rng.random(5000) < 0.5)  # its rows are high, though lower than the first's
    X, y = np.column_stack([first, second]), 10 * first - 3 * second + rng.normal(size=5000)
    model = ShortRulesRegressor().fit(X, y)
    assert ((y - y.mean()) @ model.covers(X) * model.points_ > 0).all()
    assert model.score(X, y) > 0.9


def test_made_up_rows_keep_features_that_rise_together():
    rng = np.random.default_rng(0)
    level, y = rng.normal(size=(2, 400))
    X = level[:, None] + 0.01 * y[:, None] * np.linspace(-1, 1, 10)
    assert ShortRulesRegressor().fit(X[:200], y[:200]).score(X[200:], y[200:]) > -0.3


def test_weights_count_and_their_scale_does_not():
    X = np.tile([[0], [0], [1], [1]], (50, 1))
    y, weights = np.tile([0, 1, 0, 1], 50), np.tile([4.5, 0.5, 0.5, 4.5], 50)
    model = ShortRulesClassifier().fit(X, y, weights)
    assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.1, 0.9], atol=0.05)
    assert_array_equal(ShortRulesClassifier().fit(X, y, weights / 1024).points_, model.points_)


def test_a_rare_class_survives_the_sampling_of_a_large_table(monkeypatch):
    monkeypatch.setattr(recipe, "MOST_ROWS", 500)
    X = np.random.default_rng(0).random((8000, 2))
    y = X[:, 0] > 0.98
    model = ShortRulesClassifier().fit(X, y)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.02, abs=0.01)
    assert model.predict(X)[y].mean() > 0.6


def test_tables_with_nothing_to_learn():
    shares = ShortRulesClassifier().fit(np.ones((4, 2)), list("aaab")).predict_proba([[1, 1]])
    assert_allclose(shares, [[0.75, 0.25]], atol=0.01)
    assert ShortRulesClassifier().fit([[1], [2]], ["a", "a"]).predict_proba([[3]]).tolist() == [[1]]
    for number in (0, 2.75, -1e20):
        model = ShortRulesRegressor().fit([[1], [2]], [number] * 2)
        assert model.n_rules_ == len(model.rules_.points) == 0
        assert model.predict([[5]]) == pytest.approx([number], rel=1e-12)


@pytest.mark.parametrize("wrong", [{"n_rules": 0}, {"n_rules": 51}, {"max_length": 9}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        ShortRulesClassifier(**wrong).fit([[0], [1]], [0, 1])


def test_progress_rises_and_a_cancelled_fit_leaves_no_model():
    shares = []
    model = ShortRulesClassifier(categorical_features=CATEGORIES)
    model.fit(*mixed(100), callback=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        model.fit(*mixed(100), callback=lambda share: 1 / (share < 0.7))
    assert not hasattr(model, "rules_")


def test_a_saved_list_is_small_and_the_same_and_damage_is_noticed():
    X, y = mixed(2000, 3)
    model = ShortRulesClassifier(categorical_features=CATEGORIES).fit(X, y)
    saved = pickle.dumps(model)
    assert len(saved) < 3000
    assert_array_equal(pickle.loads(saved).predict_proba(X), model.predict_proba(X))
    state = model.export_state()
    with pytest.raises(pickle.UnpicklingError, match="damaged"):
        ShortRulesClassifier.from_state(state | {"steps": state["steps"][1:]})


def test_the_points_are_those_of_a_logistic_regression():
    rng = np.random.default_rng(0)
    covers, y, weights = rng.random((5, 300)) < 0.3, rng.integers(3, size=300), rng.random(300)
    y[covers[0]] = 1
    regression = Regression((y == np.arange(3)[:, None]) * 1.0, weights, numeric=False)
    solution = regression.solve(covers, np.zeros((6, 3)), tolerance=1e-9)
    peer = LogisticRegression(C=1 / recipe.RIDGE, tol=1e-9).fit(covers.T, y, weights)
    assert_allclose(solution.means[solution.pattern], peer.predict_proba(covers.T), atol=1e-3)


@pytest.mark.parametrize(("n_outputs", "numeric"), [(1, True), (1, False), (9, False)])
def test_the_gains_are_the_naive_ones(n_outputs, numeric):
    rng = np.random.default_rng(n_outputs)
    X, weights = read_only(mixed(700)[0][:, [0, 3, 4]].copy()), rng.uniform(0.5, 1.5, 700)
    levels = np.array([-1, 0, 0.5, np.inf, 0, 1, 2, np.inf, 1, 4, np.inf])
    conditions = from_levels(np.arange(3), np.array([False, True, True]), levels)
    goals = rng.dirichlet(np.ones(n_outputs + (n_outputs == 1)), 700).T[:n_outputs]
    regression = Regression(goals, weights, numeric)
    search = Search(
        Lesson(X[:600], X[600:], regression, np.ones(3)), conditions, 0 * np.arange(11), 3, rng
    )
    others = [search.cover(frozenset(rule)) for rule in ([2], [5, 11])]
    solution = regression.solve(others, np.zeros((3, n_outputs)))
    slopes = weights[:, None] * (goals.T - solution.means[solution.pattern])
    curvatures = weights[:, None] * solution.variances[solution.pattern]
    excess = weights * (goals[0] - np.average(goals[0], weights=weights)) * (n_outputs == 1)
    for rule in frozenset(), frozenset([1, 17]):
        covers = [search.cover(rule | {condition}) for condition in range(22)]
        expected = [
            naive.gain_of_rule(
                cover, np.transpose(others), slopes, curvatures, excess, recipe.RIDGE
            )
            if cover[:600].sum() >= recipe.LEAST_ROWS
            else 0
            for cover in covers
        ]
        assert_allclose(search.scorer(solution)(rule), expected, rtol=1e-3, atol=1e-6)
