"""Each part of the guided method does the job that it is there for."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from orangecontrib.discern.core.discrimination.calibration import fit_calibrator
from orangecontrib.discern.core.rules.growing import recipe
from tests.core.discrimination.tables import for_mixed, mixed


def halves(n_rows, n_features, **options):
    X, y = make_classification(n_rows + 3000, n_features, random_state=0, **options)
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


@pytest.mark.parametrize(
    "n_rows, n_features, options",
    [
        (1500, 30, {"n_informative": 10, "n_redundant": 0}),
        (150, 1000, {"n_informative": 5, "n_clusters_per_class": 1}),
    ],
    ids=["noise columns", "wide"],
)
def test_it_beats_the_forest(n_rows, n_features, options):
    X, y, new, truth = halves(n_rows, n_features, **options)
    ours, forest = Classifier().fit(X, y), RandomForestClassifier(random_state=0).fit(X, y)
    assert ours.score(new, truth) > forest.score(new, truth)
    losses = [brier_score_loss(truth, model.predict_proba(new)[:, 1]) for model in (ours, forest)]
    assert losses[0] < 0.85 * losses[1]


def test_a_rare_class_is_ranked_well_and_its_probabilities_add_up():
    X, y, new, truth = halves(4000, 10, n_informative=5, weights=[0.98], flip_y=0)
    chances = Classifier().fit(X, y).predict_proba(new)[:, 1]
    assert roc_auc_score(truth, chances) > 0.85
    assert chances.mean() == pytest.approx(y.mean(), rel=0.2)


def test_noise_gets_no_confidence():
    rng = np.random.default_rng(0)
    model = Classifier().fit(rng.random((1500, 10)), rng.random(1500) < 0.3)
    chances = model.predict_proba(rng.random((1000, 10)))[:, 1]
    assert chances.mean() == pytest.approx(0.3, abs=0.04) and chances.std() < 0.06


def test_a_pair_without_single_effects_is_found_among_hundreds():
    X = np.random.default_rng(0).integers(2, size=(1500, 600))
    y = X[:, 17] ^ X[:, 400]
    model = Classifier().fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.98
    assert set(np.argsort(model.feature_importances_)[-2:]) == {17, 400}


def test_gaps_are_used_when_they_tell_the_class():
    X = np.random.default_rng(0).random((600, 4))
    y = np.arange(600) % 2
    X[y == 1, 2] = np.nan
    assert Classifier().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.99


def test_cells_lose_no_accuracy():
    X, y = mixed(20_000)
    small, large = (for_mixed(rules_per_row=30).fit(X[:n], y[:n]) for n in (4000, 16_000))
    assert len(small._model.rules.cells.parent) == 1 < len(large._model.rules.cells.parent)
    assert large.score(X[16_000:], y[16_000:]) > small.score(X[16_000:], y[16_000:]) - 0.005


def test_anchors_leave_no_row_uncovered():
    X, y = mixed(500)
    model = for_mixed(rules_per_row=30).fit(X, y)
    covering = (model.coverage(X) * model.n_kept_)[np.arange(500), y]
    assert np.quantile(covering, 0.05) > 30 * (recipe.N_MEMBERS - 1) * 0.8


def test_the_calibrator_minimises_its_penalised_loss_without_a_negative_slope():
    rng = np.random.default_rng(0)
    target, weights, inputs = rng.integers(3, size=200), rng.random(200), rng.random((3, 8, 200))
    inputs[target, :4, np.arange(200)] += [0.3, 0.3, -0.3, -0.3]
    usual, firmness = np.tile([2.0, 0, 0, 0], 2), 0.05

    def loss(point):
        slopes, intercepts = point[:8], point[8:]
        logs = log_softmax(slopes @ inputs + intercepts[:, None], axis=0)[target, np.arange(200)]
        ridge = firmness * ((slopes - usual) ** 2).sum()
        return -weights @ logs + (ridge + recipe.INTERCEPT_RIDGE * intercepts @ intercepts) / 2

    found = fit_calibrator(inputs, target, weights, usual, firmness)
    best = minimize(loss, np.zeros(11), bounds=[(0, None)] * 8 + [(None, None)] * 3)
    assert loss(np.concatenate(found)) == pytest.approx(best.fun, abs=0.02)
    assert found.slopes.min() == found.slopes[2] == found.slopes[3] == 0


def test_oblique_borders_between_many_classes():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 8))
    y = (X @ rng.normal(size=(8, 6))).argmax(axis=1)
    assert Classifier().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.91


def test_single_odd_values_of_a_number_are_found():
    rng = np.random.default_rng(0)
    X = rng.integers(100, size=(10_000, 8))
    odd = np.isin(X[:, 0], [17, 42, 43, 80])
    model = Classifier().fit(X, rng.random(10_000) < np.where(odd, 0.95, 0.1 + X[:, 1] / 250))
    chances = model.predict_proba(rng.permuted(X[odd], axis=0))[:, 1]
    assert chances.mean() > 0.7


def test_held_out_probabilities_give_the_held_out_loss():
    X, y = mixed(1500, n_classes=3)
    model = for_mixed(rules_per_row=28)
    held_out = model.fit_held_out(X, y)
    losses = ((held_out - np.eye(3)[y]) ** 2).sum(axis=1)
    assert model.held_out_loss_ == pytest.approx(losses.mean())
    new, truth = mixed(3000, n_classes=3, seed=1)
    assert np.mean(held_out.argmax(axis=1) == y) == pytest.approx(model.score(new, truth), abs=0.05)


def test_the_probability_curve_rises_with_coverage():
    coverage, probability = for_mixed(rules_per_row=30).fit(*mixed(600)).probability_curve(1)
    assert (np.diff(coverage) > 0).all() and (np.diff(probability) >= 0).all()
    assert probability[0] < 0.1 and probability[-1] > 0.9


@pytest.mark.parametrize(
    "name, least", [("two-way", 0.78), ("xor-3", 0.92), ("two-way-1000-features", 0.77)]
)
def test_genetic_interactions(shared, name, least):
    X = pd.read_csv(shared / "rebate" / f"{name}.tsv.gz", sep="\t")
    y = X.pop("Class")
    model = Classifier(categorical_features=np.ones(X.shape[1], bool))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(model, X.to_numpy(), y, cv=folds).mean() > least


@pytest.mark.parametrize("n_rows", [2000, 8000])
def test_sharp_thresholds_are_found_even_for_a_rare_class(n_rows):
    X = np.random.default_rng(0).random((n_rows + 4000, 6))
    y = np.where(X[:, 1] > 0.9931, 2, X[:, 0] > 0.3712)
    model = Classifier().fit(X[:n_rows], y[:n_rows])
    assert model.score(X[n_rows:], y[n_rows:]) > 0.998
