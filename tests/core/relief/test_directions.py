"""The direction of each feature's effect."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.discern.core import ReliefF
from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.relief.directions import directions
from orangecontrib.discern.core.rows.structure import find_structure


def found(X, y, categorical=None, **rows):
    reader = ReliefF(categorical_features=categorical)
    data = training_data(reader, X, y, None, numeric_target=y.dtype.kind == "f")
    return directions(data, find_structure(data, **rows)).tolist()


@pytest.mark.parametrize("n_rows", [400, 30_000])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda x: x, 1),
        (lambda x: -np.exp(2 * x), -1),
        (lambda x: 3.0 * (x > 1), 1),
        (lambda x: np.maximum(-x, 0), -1),
        (np.square, 0),
        (lambda x: -((x - 0.4) ** 2), 0),
        (lambda x: np.sin(3 * x), 0),
        (np.zeros_like, 0),
    ],
)
def test_shapes_with_gaps(shape, expected, n_rows):
    random = np.random.default_rng(1)
    X = random.normal(size=(n_rows, 2))
    y = shape(X[:, 0]) + random.normal(0, 0.3, n_rows)
    X[::7, 0] = np.nan
    assert found(X, y) == [expected, 0]


def test_only_two_classes_or_categories_have_an_order():
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    X = np.column_stack([x, x < 0.5, np.digitize(x, [-1, 1]), np.ones(300), x * np.nan])
    noisy = x + random.normal(size=300)
    assert found(X, np.where(noisy > 0, "no", "yes"), [1, 2]) == [-1, 1, 0, 0, 0]
    assert found(X, np.digitize(noisy, [-1, 1]), [1, 2]) == [0] * 5


def test_a_sample_of_a_long_table_keeps_the_rare_class():
    random = np.random.default_rng(0)
    y = (np.arange(300_000) % 10_000 == 1).astype(int)
    assert found(random.normal(y, 1)[:, None], y) == [1]


@pytest.mark.parametrize("n_units", [1, 30])
def test_a_shared_trend_gives_no_direction_and_hides_none(n_units):
    random = np.random.default_rng(0)
    steps = random.normal(1, 1, (n_units, 80, 21))
    steps[..., 0] -= 0.8 * (steps[..., 1] - 1)
    cells = steps.cumsum(axis=1).reshape(-1, 21)
    groups, times = np.divmod(np.arange(len(cells)), 80)
    signs = found(cells[:, 1:], cells[:, 0], groups=groups, times=times)
    assert signs[0] == -1
    assert np.count_nonzero(signs[1:]) <= 1


def test_a_trend_that_differs_between_and_within_units_is_neither():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 10)
    level, move = random.normal(size=(40, 1))[groups], random.normal(0, 0.3, (400, 1))
    X = np.hstack([level + move, level - move, level])
    assert found(X, (level - move)[:, 0] + random.normal(0, 0.1, 400), groups=groups) == [0, 1, 1]


@pytest.mark.parametrize(("is_true_u", "expected"), [(True, 0), (False, 1)])
def test_a_u_between_units_counts_only_if_they_move_along_it(is_true_u, expected):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(300), 6)
    level, move = np.linspace(-1.4, 2.2, 300)[groups], random.normal(0, 0.1, 1800)
    y = (level + move) ** 2 if is_true_u else level**2 + move
    y += random.normal(0, 0.05, 1800)
    assert found((level + move)[:, None], y, groups=groups) == [expected]


def test_a_trend_within_nearly_all_countries_outweighs_a_faint_one_between_them(shared):
    frame = pd.read_csv(shared / "panels" / "road-emissions.csv")
    X = frame[["gdp_per_capita_usd", "gdp_growth_pct", "unemployment_pct"]].to_numpy()
    rows = {"groups": frame.country, "times": frame.year}
    assert found(X, frame.road_co2_kt.to_numpy(), **rows) == [1, 1, -1]
