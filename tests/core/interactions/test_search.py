"""Pairs that are there get named, and additive tables have none."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import interactions as benchmark
from benchmarks.interactions import named
from benchmarks.selection_tables import rebate
from orangecontrib.discern.core import find_interactions
from orangecontrib.discern.core.interactions import search, views


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("heterogeneous", {(16, 17), (18, 19)}),
        ("two-way-1000-features", {(998, 999)}),
        ("imbalanced", {(18, 19)}),
        ("numeric-target", {(18, 19)}),
        ("xor-3", set()),
    ],
)
def test_rebate(shared, name, pairs):
    case = rebate(shared / "rebate" / f"{name}.tsv.gz")
    assert named(case.X, case.y, ()) == named(case.X, case.y, case.categorical) == pairs


def test_the_result_is_a_frame_with_the_strongest_first(random):
    X = random.normal(size=(800, 6))
    y = X[:, 4] * X[:, 1] + 0.5 * X[:, 0] * X[:, 2] + X[:, 5] + random.normal(size=800)
    pairs = find_interactions(X, y)
    assert list(pairs) == ["first", "second", "strength", "p_value"]
    assert len(pairs) == 15
    assert pairs[["first", "second"]].values[:2].tolist() == [[1, 4], [0, 2]]
    assert (pairs.p_value <= 0.05).tolist() == [True] * 2 + [False] * 13
    assert pairs.strength.is_monotonic_decreasing
    assert 5 in pairs.attrs["single_effects"]
    assert 3 not in pairs.attrs["single_effects"]


def test_strength_is_the_share_of_the_leftover(random):
    X = random.choice([-1.0, 1.0], (5000, 3))
    y = X[:, 0] * X[:, 1] + 3 * X[:, 2] + random.normal(0, 3**0.5, 5000)
    assert find_interactions(X, y).strength[0] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("kind", ["Correlated by 0.5 to 0.95", "Panel, 40 × 20", "Series of 300"])
def test_few_additive_tables_have_a_pair(kind):
    trials = [
        benchmark.trial(benchmark.SIMULATED[kind], target, seed, with_pair=False)
        for target in benchmark.TARGETS.values()
        for seed in range(6)
    ]
    assert sum(trials) <= 2


@pytest.mark.parametrize("to_target", [lambda sums: sums, lambda sums: sums > 1])
def test_a_sum_without_noise_has_no_pair(random, to_target):
    X = random.normal(size=(3000, 1)) + 0.5 * random.normal(size=(3000, 4))
    assert named(X, to_target(X[:, 0] ** 2 + np.sin(2 * X[:, 1]) + X[:, 2]), ()) == set()


def test_a_wave_and_a_category_of_many_values_are_single_effects(random):
    X = random.normal(size=(4000, 1)) + 0.5 * random.normal(size=(4000, 6))
    assert named(X, np.sin(4 * X[:, 0]) + random.normal(0, 0.2, 4000), ()) == set()
    towns = random.integers(400, size=4000)
    places = random.normal(size=(400, 5))[towns]
    y = places[:, 0] + random.normal(0, 0.2, 4000)
    assert named(np.c_[towns, places[:, 1:]], y, (0,), unit=None) == set()


def test_a_stand_in_for_a_gap_is_no_pair(random):
    X = np.exp(random.normal(size=(6000, 1)) + 0.4 * random.normal(size=(6000, 3)))
    y = 3 * np.log(X[:, 0]) + random.normal(size=6000)
    X[random.random(6000) < 0.4, 0] = np.nan
    assert named(X, y, ()) == set()


def test_a_near_copy_does_not_share_a_pair(random):
    X = random.normal(size=(2000, 5))
    X[:, 2] = X[:, 0] + random.normal(0, 0.4, 2000)
    assert named(X, X[:, 0] * X[:, 1] + random.normal(size=2000), ()) == {(0, 1)}


@pytest.fixture
def countries(shared):
    """The indicators of a real panel, and what names the pairs for a target made of them."""
    frame = pd.read_csv(shared / "panels" / "road-emissions.csv")
    X, rows = frame.loc[:, "population":], {"groups": frame.country, "times": frame.year}

    def pairs(y, seed):
        y = y + np.random.default_rng(seed).normal(0, 0.1, len(y))
        return {(X.columns[a], X.columns[b]) for a, b in named(X, y, (), **rows)}

    return X, pairs


def test_the_tails_of_a_curve_over_few_units_are_no_pair(countries):
    X, pairs = countries
    assert not any(pairs(np.log(X.population * X.gdp_per_capita_usd), seed) for seed in range(6))


@pytest.mark.parametrize(
    ("pair", "is_clear"),
    [
        (("life_expectancy", "fertility_rate"), True),
        (("life_expectancy", "employment_ratio_pct"), True),
        (("death_rate", "exports_pct_gdp"), False),
        (("infant_mortality", "agricultural_land_pct"), False),
    ],
)
def test_a_look_alike_is_not_named_for_a_pair_that_fits_better(countries, pair, is_clear):
    X, pairs = countries
    scores = (X - X.mean()) / X.std()
    found = pairs(scores[pair[0]] * scores[pair[1]], 0)
    assert found == {pair} if is_clear else found <= {pair}


def test_outliers_and_gaps_hide_no_pair(random):
    X = random.random((500, 20))
    y = ((X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)) + random.normal(0, 0.2, 500)
    X[0, 0] = y[1] = 1e9
    X[2, 1], y[3] = np.inf, np.nan
    X[random.random(X.shape) < 0.1] = np.nan
    assert named(X, y, ()) == {(0, 1)}


@pytest.mark.parametrize("changed", [lambda y: y + 1e9, lambda y: y * 1e300, lambda y: y * (y > 2)])
def test_the_target_may_be_far_from_zero_or_mostly_zero(random, changed):
    X = random.normal(size=(2000, 5))
    assert named(X, changed(X[:, 0] * X[:, 1] + random.normal(0, 0.3, 2000)), ()) == {(0, 1)}


@pytest.mark.parametrize("n_classes", [3, 7])
def test_text_categories_and_many_classes(random, n_classes):
    codes = random.integers(n_classes, size=(3000, 4))
    letters = np.array(list("abcdefg"))
    y = letters[(codes[:, 1] + codes[:, 3]) % n_classes]
    assert named(pd.DataFrame(letters[codes]), y, ()) == {(1, 3)}


def test_a_pair_within_units_is_found_and_one_between_few_is_not_claimed(random):
    groups, times = np.divmod(np.arange(900), 30)
    levels, moves = random.normal(size=(30, 13))[groups], random.normal(0, 0.1, (900, 13))
    X, y = (levels + moves)[:, 1:], 3 * (levels + moves)[:, 0]
    assert named(X[:, :3], y, (), groups=np.arange(900), time=None), "taken as independent"
    assert named(X, y, (), groups=groups, times=times) == set()
    X += random.normal(size=X.shape)
    table = pd.DataFrame(X).add_prefix("x").assign(country=groups, year=1990 + times)
    pairs = find_interactions(table, y + X[:, 2] * X[:, 5])
    assert pairs.attrs["dependence"].unit == "country"
    assert pairs[pairs.p_value <= 0.05][["first", "second"]].values.tolist() == [[2, 5]]
    assert pairs.second.max() < 12


def test_copies_of_rows_are_no_evidence(random):
    X, y = random.normal(size=(100, 8)), random.normal(size=100)
    assert named(np.repeat(X, 8, axis=0), np.repeat(y, 8), ()) == set()


def test_weights_say_which_rows_count(random):
    X = random.normal(size=(1000, 3))
    first_half = np.arange(1000) < 500
    y = X[:, 0] * np.where(first_half, X[:, 1], X[:, 2]) + random.normal(size=1000)
    assert named(X, y, (), sample_weight=np.where(first_half, 5, 0.001)) == {(0, 1)}


def test_the_sample_of_a_long_table_keeps_a_rare_class(random, monkeypatch):
    monkeypatch.setattr(views, "MAX_OBSERVATIONS", 300)
    X = random.normal(size=(10_000, 4))
    assert named(X, (X[:, 1] * X[:, 2] > 0) & (np.arange(10_000) % 50 == 0), ()) == {(1, 2)}


@pytest.mark.parametrize(
    ("y", "numbers"),
    [
        (np.arange(260) % 26, False),
        (np.arange(260) % 3 * 1.0, False),
        (pd.Series(np.arange(260) % 13 / 2, dtype="category"), False),
        (["a", "b", None], False),
        (np.arange(260), True),
        (np.arange(260) % 26 * 10, True),
        ([0.5, 1, np.nan], True),
    ],
)
def test_the_kind_of_target_is_guessed(y, numbers):
    assert search._holds_numbers(y) is numbers


@pytest.mark.parametrize(
    ("shape", "y", "message"),
    [
        ((50, 1), np.arange(50.0), "among 2 to 50,000 features, and the data has 1"),
        ((2, 50_001), [0, 1], "the data has 50,001"),
        ((50, 3), np.ones(50), "only one value"),
        ((8, 3), np.arange(8) / 3, "too few rows"),
        ((50, 3), np.arange(50).astype(str), "too few of each class"),
    ],
)
def test_refusals(random, shape, y, message):
    with pytest.raises(ValueError, match=message):
        find_interactions(random.normal(size=shape), y)


def test_features_that_cannot_pair_give_no_pair(random):
    x = random.normal(size=60)
    assert find_interactions(np.c_[x, np.ones(60), x * np.nan], x).empty
    apart = np.c_[np.where(x > 0, x, np.nan), np.where(x > 0, np.nan, x)]
    assert find_interactions(apart, random.normal(size=60)).values.tolist() == [[0, 1, 0, 1]]


def test_progress_rises_to_one(random):
    shares = []
    find_interactions(random.normal(size=(90, 200)), np.arange(90) % 3, callback=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
