"""Finding units, time and copies, and leaving ordinary tables alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from benchmarks import panel_tables as tables
from orangecontrib.discern.core import Labels, ReliefF, RReliefF
from orangecontrib.discern.core.rows.keys import Key, groupings
from orangecontrib.discern.core.rows.scales import centred_ranks

SERIES = {"electricity", "eye_state", "noaa_weather", "bike_sharing", "wind"}


def study(X, y, labels=None, **parameters):
    algorithm = RReliefF if y.dtype.kind == "f" else ReliefF
    return algorithm(**parameters).study(X, y, labels=labels)


def found(X, y, labels=None, **parameters):
    dependence = study(X, y, labels, **parameters).structure.dependence
    return dependence and (dependence.kind, dependence.unit, dependence.time, dependence.n_units)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(2, 30), (12, 6), (60, 2), (28, 25)])
def test_a_panel_in_any_order(random, shape):
    case = tables.panel(random, *shape, ragged=shape[1] > 20)
    for X, y, _ in case, tables.shuffled(random, case), tables.in_classes(case):
        assert found(X, y) == ("panel", "country", "year", shape[0])


def test_a_panel_without_names_or_without_one_of_its_columns(random):
    case = tables.panel(random, 20, 9)
    X, y, _ = tables.shuffled(random, tables.nameless(case))
    assert found(X.to_numpy(), y) == ("panel", 0, 1, 20)
    assert found(*tables.without(case, "country")[:2]) == ("panel", None, "year", 20)
    assert found(*tables.without(case, "year")[:2]) == ("repeated", "country", None, 20)


def test_metas_and_dates(random):
    X, y, _ = tables.panel(random, 20, 9)
    labels = Labels(metas={"where": X["country"], "when": pd.to_datetime(X["year"], format="%Y")})
    assert found(X.iloc[:, 2:], y, labels) == ("panel", "where", "when", 20)


def test_a_second_name_of_the_unit_is_no_feature_but_its_area_is(random):
    X, y, _ = tables.panel(random, 20, 9, n_features=3)
    area = np.repeat(random.integers(10**6, size=20), 9)
    X = X.assign(short=X["country"].str.lower(), area=area)
    assert X.columns[list(study(X, y).structure.columns)].tolist() == ["country", "year", "short"]


def test_a_code_with_gaps_is_still_a_second_name(random):
    X, y, _ = tables.panel(random, 20, 9, n_features=3)
    X = X.assign(iso3=X["country"].str.lower().mask(X["country"] == "C3"))
    assert X.columns[list(study(X, y).structure.columns)].tolist() == ["country", "year", "iso3"]


def test_a_data_frames_index_may_hold_unit_and_time(random):
    X, y, _ = tables.shuffled(random, tables.panel(random, 20, 9))
    assert found(X.set_index(["country", "year"]), y) == ("panel", "country", "year", 20)


def test_a_few_countries_without_their_years(random):
    X, y, _ = tables.without(tables.panel(random, 4, 30), "year")
    assert found(X, y) == ("repeated", "country", None, 4)


@pytest.mark.parametrize("n_units", [1, 5])
@pytest.mark.parametrize("pattern", ["%b %Y", "%d.%m.%Y", "%m/%d/%Y", "wave {}"])
def test_periods_written_as_text_are_put_in_order(random, n_units, pattern):
    X, y, _ = tables.shuffled(random, tables.panel(random, n_units, 30))
    steps = X.pop("year").to_numpy() - 1990
    months = pd.date_range("2000-01-01", periods=30, freq="MS")
    X = X.assign(period=[months[step].strftime(pattern.format(step)) for step in steps])
    np.testing.assert_array_equal(study(X, y).structure.times, steps)


def test_a_series_by_its_order_or_by_its_time(random):
    X, y, _ = tables.walks(random, 50)
    assert found(X, y) == ("series", None, None, 1)
    dated = tables.shuffled(random, tables.Case(X.assign(year=np.arange(1970, 2020)), y))
    assert found(*dated[:2]) == ("series", None, "year", 1)


def ordinary_tables(random):
    X = random.normal(size=(360, 6))
    y = X[:, 0] + X[:, 1] + random.normal(size=360)
    yield X[np.argsort(y)], np.sort(y)
    yield X[np.argsort(X[:, 0])], y[np.argsort(X[:, 0])]
    yield np.column_stack([np.arange(360.0), X[:, 2]]), y + np.arange(360) / 50
    make, dose = np.divmod(np.arange(360), 18)
    yield np.column_stack([make, dose, X]), y + dose + 3 * random.normal(size=20)[make]
    age = random.permutation(make)
    yield np.column_stack([age, X + age[:, None]]), y + age
    yield pd.DataFrame(X).add_prefix("x").assign(year=random.integers(1990, 2020, 360)), y


def test_sorted_tables_grids_and_strong_categories_are_ordinary(random):
    assert [found(X, y) for X, y in ordinary_tables(random)] == [None] * 6


def test_the_reference_tables_are_ordinary(shared, random):
    paths = [path for path in (shared / "tables").rglob("*.npz") if path.stem not in SERIES]
    assert len(paths) > 40
    for path in paths:
        with np.load(path) as table:
            X, y, categorical, names = (table[k] for k in ("X", "y", "categorical", "names"))
        y = y * 1.0 if "regression" in path.parts else y.astype(int)
        for order in slice(None), random.permutation(len(y)):
            for labels in None, Labels(names.tolist()):
                assert not found(X[order], y[order], labels, categorical_features=categorical), path


def test_the_users_choice_holds(random):
    X, y, _ = tables.panel(random, 20, 9)
    assert found(X, y, time=None) == ("repeated", "country", None, 20)
    assert found(X, y, unit="year", time=None) == ("repeated", "year", None, 9)
    assert found(X, y, unit=0, time=1) == ("panel", "country", "year", 20)
    assert found(X, y, unit=None, time=None) is None


def test_a_wrong_choice_is_named(random):
    X, y, _ = tables.panel(random, 20, 9)
    with pytest.raises(ValueError, match="unit is 'nation', but the data has no such column"):
        study(X, y, unit="nation")
    with pytest.raises(ValueError, match="both unit and time"):
        study(X, y, unit="year", time=1)
    with pytest.raises(ValueError, match="180 rows, but groups"):
        RReliefF().fit(X, y, groups=[1, 2])


def n_units(X, y):
    structure = study(X, y).whole_structure
    assert structure.dependence is None
    return len(y) if structure.units is None else structure.units.max() + 1


def test_copies_and_near_copies_are_one_unit(random):
    assert n_units(*tables.survey(random, 1, 7)[:2]) == 150
    assert 195 <= n_units(*tables.near_copies(random, 1, rounded=True)[:2]) <= 200
    assert 195 <= n_units(*tables.near_copies(random, 0.1, rounded=False)[:2]) <= 200
    X, y, _ = tables.survey(random, 2, 2)
    assert n_units(X.assign(row=np.arange(300)), y) == 150


def test_subjects_whose_rows_are_merely_similar_are_units(random):
    subjects = random.normal(size=(100, 5))
    y = np.repeat(subjects[:, 0] + 1.5 * random.normal(size=100) > 0, 5)
    rows = random.permutation(500)
    X = np.repeat(subjects, 5, axis=0) + random.normal(0, 0.1, (500, 5))
    assert 75 <= n_units(X[rows], y[rows]) <= 105


@pytest.mark.parametrize("n_kinds", [4, 50])
def test_a_price_list_is_no_set_of_copies(random, n_kinds):
    kinds = random.integers(n_kinds, size=1000)
    assert n_units(kinds[:, None], random.random(n_kinds)[kinds]) == 1000


def test_repeats_that_chance_explains_are_separate(random):
    X = random.integers(3, size=(900, 3))
    assert n_units(X, (X[:, 0] + random.normal(size=900) > 1) * 1) == 900
    assert n_units(X, random.normal(size=900)) == 900


def test_folds_follow_units_time_and_classes(random):
    X, y, _ = tables.panel(random, 23, 9)
    y[:9] = np.nan
    folds = study(X, y).folds(5).reshape(23, 9)
    assert (folds == folds[:, :1]).all()
    assert sorted(np.bincount(folds[:, 0] + 1)) == [1, 4, 4, 4, 5, 5]
    assert study(*tables.walks(random, 50)[:2]).folds(5).tolist() == sorted(list(range(5)) * 10)
    y = np.arange(100) % 10 == 0
    assert np.bincount(study(random.random((100, 3)), y).folds(5)[y]).tolist() == [2] * 5


@pytest.mark.parametrize("step", [1, 7919])
def test_the_tally_is_an_analysis_of_variance(random, step):
    codes, scores = random.integers(40, size=300), centred_ranks(random.random((300, 1)))[:, 0]
    (grouping,) = groupings([Key(codes * float(step) - 5)], np.ascontiguousarray(scores))
    sizes = np.bincount(codes)
    between = pd.Series(scores).groupby(codes).transform("mean").var(ddof=0)
    assert grouping.size == 40
    assert grouping.imbalance == pytest.approx(sizes.std() / sizes.mean())
    assert grouping.likeness == pytest.approx(1 - (1 - between) * 299 / 260)


def test_centred_ranks_are_scipys(random):
    values = np.where(random.random((50, 4)) < 0.2, np.nan, random.integers(9, size=(50, 4)))
    ranks = rankdata(values, axis=0, nan_policy="omit")
    ranks = np.nan_to_num(ranks - np.nanmean(ranks, axis=0))
    np.testing.assert_allclose(centred_ranks(values), ranks / ranks.std(axis=0))
