"""The screened search against the naive definition, on tables made to defeat a screen."""

import numpy as np
import pytest

from orangecontrib.discern.core import ReliefF, RReliefF
from orangecontrib.discern.core.relief.scoring import draw_queries
from tests import naive


def clusters(random, shape):
    centres = random.random((4, shape[1]))
    return centres[random.integers(4, size=shape[0])] + 1e-6 * random.normal(size=shape)


def outliers(random, shape):
    return random.normal(size=shape) * np.where(random.random(shape) < 0.02, 1e6, 1)


def duplicates(random, shape):
    return random.random(shape)[random.integers(shape[0] // 5 + 2, size=shape[0])]


def mostly_missing(random, shape):
    return np.where(random.random(shape) < 0.8, np.nan, random.random(shape))


def corners(random, shape):
    """Rows at opposite ends of every column: the largest sums that 16 bits must hold."""
    return random.integers(2, size=(shape[0], 1)) + 1e-3 * random.random(shape)


KINDS = {
    "uniform": lambda random, shape: random.random(shape),
    "heavy tails": lambda random, shape: random.lognormal(0, 2, shape),
    "rounded": lambda random, shape: random.normal(size=shape).round(1),
    "few values": lambda random, shape: random.integers(3, size=shape).astype(float),
    "clusters": clusters,
    "outliers": outliers,
    "duplicates": duplicates,
    "mostly missing": mostly_missing,
    "corners": corners,
}


def check(X, random, n_values=None, *, numeric, k=10, sigma=None, n_samples=None, **options):
    n_classes = options.pop("n_classes", 2)
    y = random.normal(size=len(X)) if numeric else random.integers(n_classes, size=len(X))
    y[:2] = 0, 1
    declared = None if n_values is None else {j: v for j, v in enumerate(n_values) if v}
    scaling = "rank" if options.get("ranks") else "range"
    estimator = (RReliefF if numeric else ReliefF)(k, sigma, n_samples, scaling, declared)
    estimator.set_params(as_weka=True).fit(X, y, options.get("weights"))
    queries = draw_queries(len(X), n_samples, 0)
    expected = naive.relief(
        X, y, n_values, numeric=numeric, k=k, sigma=sigma, queries=queries, **options
    )
    np.testing.assert_allclose(estimator.feature_importances_, expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_random_tables_and_options(kind, seed):
    random = np.random.default_rng([seed, list(KINDS).index(kind)])
    shape = random.choice([5, 33, 64, 150]), random.choice([1, 3, 8, 20, 45])
    X = KINDS[kind](random, shape)
    n_values = random.choice([0, 0, 2, 3, 9, 300], shape[1]) * random.integers(2)
    for j in np.flatnonzero(n_values):
        X[:, j] = random.integers(n_values[j], size=len(X))
    X[random.random(shape) < random.choice([0, 0.1])] = np.nan
    check(
        X,
        random,
        n_values,
        numeric=seed % 2,
        k=[1, 10, 40, 200, "adaptive", 10][seed // 2],
        sigma=random.choice([None, 2.0, 20.0]),
        n_classes=random.choice([2, 7]),
        weights=random.choice([0.5, 1.0, 7.0], len(X)) if seed % 3 == 0 else None,
        ranks=seed % 5 == 0,
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(3000, 6), (700, 70), (60, 3000)])
def test_large_tables(kind, shape):
    random = np.random.default_rng(shape)
    X = KINDS[kind](random, shape)
    check(X, random, numeric=False, n_samples=25)
    check(X, random, numeric=True, n_samples=25, sigma=3.0)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("k", [10, "adaptive"])
def test_hundreds_of_categorical_columns(missing, k):
    random = np.random.default_rng(0)
    n_values = random.choice([2, 3, 7], 600)
    X = random.integers(n_values, size=(80, 600)).astype(float)
    X[random.random(X.shape) < missing] = np.nan
    check(X, random, n_values, numeric=False, k=k)


def test_outliers_beside_categories():
    random = np.random.default_rng(0)
    X = np.column_stack([outliers(random, (2000, 5)), random.integers(2, size=2000)])
    check(X, random, np.array([0, 0, 0, 0, 0, 2]), numeric=False, n_samples=60)


@pytest.mark.parametrize("numeric", [False, True])
def test_more_ties_than_one_graph_holds(numeric):
    random = np.random.default_rng(0)
    X = random.integers(2, size=(1100, 2)).astype(float)
    check(X, random, np.array([2, 0]), numeric=numeric)


@pytest.mark.parametrize("shape", [(2500, 70), (60, 6000)])
def test_multisurf_in_several_passes_and_with_rows_in_doubt(shape):
    random = np.random.default_rng(0)
    check(random.random(shape), random, numeric=False, k="adaptive", n_samples=60)


@pytest.mark.parametrize("nudge", [-1e-9, 0, 1e-9])
def test_multisurf_settles_a_row_on_its_radius(nudge):
    # From the first row the distances have mean 0.5 and deviation 0.4, so the radius is 0.3.
    column = [0, 0.3 + nudge, 0.7, 0.5 - 0.1**0.5, 0.5 + 0.1**0.5, 0, 0, 1, 1]
    check(np.array(column)[:, None], np.random.default_rng(0), numeric=True, k="adaptive")
