"""Numbers: what the regressor learns, that its printed rules add up, and awkward targets."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import root_mean_squared_error as rmse

from orangecontrib.discern.core import StochasticDiscriminationRegressor as Regressor
from tests import naive
from tests.core.discrimination.tables import MIXED_CATEGORIES, mixed_numbers

X, y = mixed_numbers(700)
NEW, TRUTH = mixed_numbers(1500, seed=1)


@pytest.fixture(scope="module")
def model():
    return Regressor(MIXED_CATEGORIES).fit(X, y)


def test_it_beats_boosted_trees():
    rows, target = make_friedman1(3000, noise=1, random_state=0)
    ours, trees = (
        rmse(target[1000:], learner.fit(rows[:1000], target[:1000]).predict(rows[1000:]))
        for learner in (Regressor(), HistGradientBoostingRegressor())
    )
    assert ours < 0.92 * trees


def test_a_prediction_is_the_trend_and_the_points_of_the_printed_rules(model):
    rules, rows = model.rules_, NEW[:530]
    covers = naive.rule_covers(rules, rows)
    assert_allclose(model.predict(rows), model.trend(rows) + rules.points @ covers)
    assert_array_equal(rules.points > 0, rules.ruleset == 1)
    assert_array_equal(model.covered_rows(rows, [3, 5, 8]), covers[[3, 5, 8]].sum(axis=0))
    assert_array_equal(model.covering_rules(rows[:1]), np.flatnonzero(covers[:, 0]))


def test_the_shares_of_a_rule_are_of_the_rows_on_each_side_of_the_mean(model):
    covers, own = (
        naive.rule_covers(model.rules_, X),
        (y > y.mean()) == model.rules_.ruleset[:, None],
    )
    assert_allclose(model.rules_.class_share, (covers & own).sum(axis=1) / own.sum(axis=1), 1e-5)
    assert_allclose(model.rules_.rest_share, (covers & ~own).sum(axis=1) / (~own).sum(axis=1), 1e-5)


def test_importances_name_the_deciding_columns(model):
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert set(np.argsort(-model.feature_importances_)[:3]) == {0, 1, 3}


def test_held_out_predictions_tell_how_new_rows_fare(model):
    target = np.where(np.arange(700) < 5, np.nan, y)
    fitted = Regressor(MIXED_CATEGORIES)
    held_out = fitted.fit_held_out(X, target)
    assert_array_equal(np.isnan(held_out), np.isnan(target))
    assert fitted.held_out_loss_ == pytest.approx(np.nanmean((held_out - target) ** 2))
    assert fitted.held_out_loss_**0.5 == pytest.approx(rmse(TRUTH, fitted.predict(NEW)), rel=0.2)


def test_rows_drawn_from_the_frequencies_are_like_the_training_rows(model):
    drawn = model.frequencies_.draw(20_000, 5, np.random.default_rng(0))
    assert_allclose(np.isnan(drawn).mean(axis=0), np.isnan(X).mean(axis=0), atol=0.01)
    for summary in np.nanmean, np.nanstd:
        assert_allclose(summary(drawn, axis=0), summary(X, axis=0), atol=0.04)


def test_noise_gets_about_the_mean():
    noise = np.random.default_rng(0).normal(size=700)
    assert Regressor().fit(X, noise).predict(NEW).std() < 0.15


def test_a_trend_over_dates_goes_on_for_a_while():
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=420), "other": X[:420, 2]})
    target = np.arange(420) + np.random.default_rng(0).normal(size=420)
    predictions = Regressor().fit(frame[:400], target[:400]).predict(frame[400:])
    assert_allclose(predictions, np.arange(400, 420), atol=6)


def test_a_skewed_target_is_predicted_without_bias():
    predictions = Regressor(MIXED_CATEGORIES).fit(X, np.exp(y / 2)).predict(NEW)
    assert predictions.mean() == pytest.approx(np.exp(TRUTH / 2).mean(), rel=0.1)
    assert rmse(np.exp(TRUTH / 2), predictions) < 0.75 * np.exp(TRUTH / 2).std()


@pytest.mark.parametrize("sign", [1, -1])
def test_predictions_do_not_cross_zero_if_no_target_does(sign):
    rng = np.random.default_rng(0)
    rows, new = rng.normal(size=(2, 1000, 4))
    target = sign * np.exp(1.5 * rows[:, 0] + 0.5 * rng.normal(size=1000))
    model = Regressor()
    held_out = model.fit_held_out(rows, target)
    predictions = pickle.loads(pickle.dumps(model)).predict(new)
    assert (sign * predictions).min() == 0 <= (sign * held_out).min()
    assert model.held_out_loss_ == pytest.approx(np.mean((held_out - target) ** 2))
    some = np.argsort(sign * predictions)[[0, 1, -1]]
    moves = model.contributions(new[some], rows[:20]).sum(axis=1)
    assert_allclose(model.predict(rows[:20]).mean() + moves, predictions[some], atol=1e-9)


def test_a_wild_value_in_a_new_row_gives_no_wild_prediction(model):
    assert abs(model.predict([[1e300, -1e12, 0, 1, 1]])[0]) < 2 * np.abs(y).max()


@pytest.mark.parametrize("scale, shift", [(1e150, 0), (1e-200, 0), (1, 1.7e9)])
def test_the_scale_of_the_target_does_not_matter(model, scale, shift):
    predictions = (
        Regressor(MIXED_CATEGORIES).fit(X, y * scale + shift).predict(NEW) - shift
    ) / scale
    assert rmse(TRUTH, predictions) < 1.05 * rmse(TRUTH, model.predict(NEW))


@pytest.mark.parametrize("light", [0.02, 1e-200])
def test_heavy_rows_overrule_light_ones(light):
    heavy = np.arange(700) < 350
    model = Regressor(MIXED_CATEGORIES).fit(X, np.where(heavy, y, -y), np.where(heavy, 1, light))
    assert model.score(NEW, TRUTH) > 0.6


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(300, 3))
    rows = factors @ rng.normal(size=(3, 700)) + rng.normal(size=(300, 700))
    assert Regressor().fit(rows[:60], factors[:60, 0]).score(rows[60:], factors[60:, 0]) > 0.9


@pytest.mark.parametrize(
    "rows, target",
    [
        (X[:1], [3]),
        (X[:9], [3] * 9),
        (np.ones((4, 2)), [1, 2, 3, 6]),
        (X[:4] * np.nan, [1, 2, 3, 6]),
    ],
    ids=["one row", "one value", "constant columns", "empty columns"],
)
def test_with_nothing_to_learn_it_predicts_the_mean(rows, target):
    model = pickle.loads(pickle.dumps(Regressor().fit(rows, target)))
    assert_allclose(model.predict(rows), 3, atol=1e-4)
    assert model.n_rules_ == len(model.rules_.points) == 0 and not model.feature_importances_.any()


@pytest.mark.parametrize("n_rows", [2, 3, 6, 12])
def test_a_tiny_table_gives_predictions_near_its_targets(n_rows):
    target = y[:n_rows]
    predictions = Regressor().fit(X[:n_rows], target).predict(NEW)
    assert np.abs(predictions - target.mean()).max() <= 2 * np.ptp(target)
