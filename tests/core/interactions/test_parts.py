"""The screen and the test of one pair, against their plain forms."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata

from orangecontrib.discern.core import RReliefF
from orangecontrib.discern.core.codings import column_of
from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.interactions import screen
from orangecontrib.discern.core.interactions.additive import fit_single_effects
from orangecontrib.discern.core.interactions.verdict import Judge
from orangecontrib.discern.core.interactions.views import views
from orangecontrib.discern.core.progress import stage
from orangecontrib.discern.core.rows.structure import Structure


@pytest.fixture(scope="module")
def parts():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 1)) + random.normal(size=(400, 12))
    X[:, :4] = np.digitize(X[:, :4], [-2, -1, 0, 1])
    X[:, 4] = X[:, 4] > 0
    y = X[:, 0] + X[:, 5] ** 2 + random.normal(size=400)
    X[random.random(X.shape) < 0.1] = np.nan
    data = training_data(RReliefF(categorical_features=[0, 1]), X, y, None, numeric_target=True)
    (view,) = views(data, Structure())
    codings = view.codings(stage(None))
    return view, codings, fit_single_effects(view, codings, stage(None))[0]


@pytest.mark.parametrize("is_categorical", [False, True])
@pytest.mark.parametrize(
    "levels", [[0, 1], [0, 2, 31, 7], [1, 2, 32], [-1, 0, 1], [0.5, 1, 9, 1e300]]
)
def test_codings_are_standardised_and_uncorrelated(levels, is_categorical):
    values = np.random.default_rng(0).choice([*levels, np.nan], 200)
    known = values == values
    codings = column_of(values, is_categorical).codings()
    assert len(codings) == min(len(levels) - 1, 7 if is_categorical else 2)
    assert not codings[:, ~known].any()
    rows = np.vstack([np.ones(known.sum()), codings[:, known]])
    np.testing.assert_allclose(rows @ rows.T / known.sum(), np.eye(len(rows)), atol=1e-5)
    if not is_categorical:
        assert np.corrcoef(rows[1], rankdata(values[known]))[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("at_once", [5, 128])
def test_the_screen_orders_pairs_as_a_loop_does(parts, monkeypatch, at_once):
    view, codings, leftover = parts
    variances = (leftover.errors**2 + leftover.weights) / 2

    def score(pair):
        products = np.array([a * b for a in codings.of(pair[0]) for b in codings.of(pair[1])])
        ratio = ((products @ leftover.errors) ** 2).sum() / (products**2 @ variances).sum()
        return (ratio**0.5 - 1) * len(products) ** 0.5

    monkeypatch.setattr(screen, "_FEATURES_AT_ONCE", at_once)
    expected = sorted(combinations(range(12), 2), key=score, reverse=True)
    for count in 10, 100:
        found = screen.promising_pairs(view, codings, leftover, count, stage(None))
        assert list(map(tuple, found.tolist())) == expected[:count]


def test_products_are_what_least_squares_leaves_on_the_complete_rows(parts):
    view, codings, leftover = parts
    first, second = codings.of(5), codings.of(7)
    gaps = np.isnan(view.data.values[:, [5, 7]]).any(axis=1)
    products = Judge(view, leftover).products(first, second, gaps)
    assert not products[:, gaps].any()
    roots = np.sqrt(leftover.weights[~gaps])
    powers = [own[0] ** power for own in (first, second) for power in (1, 2, 3, 4)]
    singles = (np.vstack([leftover.basis, *powers])[:, ~gaps] * roots).T
    plainest = (first[0] * second[0])[~gaps] * roots
    rest = plainest - singles @ np.linalg.lstsq(singles, plainest, rcond=1e-4)[0]
    np.testing.assert_allclose(products[0, ~gaps] * roots, rest / np.linalg.norm(rest), atol=5e-3)
    gram = products * leftover.weights @ products.T
    np.testing.assert_allclose(gram, np.eye(len(products)), atol=0.02)
