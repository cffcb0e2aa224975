"""The cut on rows that are not independent."""

import numpy as np
import pytest

from benchmarks import panel_tables as tables
from orangecontrib.discern.core import (
    SIGNIFICANCE,
    ReliefF,
    RReliefF,
    TuRF,
    cross_validated_ranking,
    noise_test,
)


def algorithm(case):
    return RReliefF if case.y.dtype.kind == "f" else ReliefF


def selections(make, count):
    for seed in range(count):
        case = make(np.random.default_rng(seed))
        p_values = noise_test(algorithm(case)(random_state=seed), case.X, case.y)
        yield set(case.X.columns[p_values <= SIGNIFICANCE])


@pytest.mark.parametrize("name", tables.NOISE)
def test_noise_is_rarely_selected(name):
    # 2 are expected, and more than 7 would come up less than once in a thousand sets of tables.
    assert sum(map(bool, selections(tables.NOISE[name], 40))) <= 7


def test_real_indicators_do_not_explain_other_units_targets(shared):
    for name, make in tables.real_noise(shared / "panels").items():
        assert sum(map(bool, selections(make, 15))) <= 4, name


@pytest.mark.parametrize(
    "name",
    ["40 × 10, both", "40 × 10, only together", "10 × 20, both", "30 subjects × 8, only together"],
)
def test_effects_are_found(name):
    assert sum(found == {"x0", "x1"} for found in selections(tables.SIGNAL[name], 12)) >= 8


def test_between_and_within_are_told_apart():
    for effect in "between", "within":
        case = tables.panel(np.random.default_rng(0), 120, 12, effect)
        fitted = RReliefF(n_features_to_select="auto").fit(case.X, case.y)
        found = (fitted.p_between_[2] <= SIGNIFICANCE, fitted.p_within_[2] <= SIGNIFICANCE)
        assert found == (effect == "between", effect == "within")


def test_many_units_and_a_category():
    random = np.random.default_rng(0)
    case = tables.panel(random, 300, 3, n_features=5)
    kinds = np.repeat(random.integers(3, size=300), 3)
    X = case.X.assign(kind=np.array(list("abc"))[kinds])
    fitted = RReliefF(n_features_to_select="auto").fit(X, case.y * np.exp(kinds == 1))
    assert fitted.get_feature_names_out().tolist() == ["kind"]


@pytest.mark.parametrize("ranker", [RReliefF(), RReliefF("adaptive"), TuRF(RReliefF())])
def test_the_road_emissions_study(shared, ranker):
    X, y, _ = tables.real_panel(shared / "panels", "road-emissions")
    ranker.fit(X, y)
    assert {"population", "gdp_usd"} <= set(X.columns[ranker.ranking_ <= 3])
    assert X.columns[~ranker.usable_].tolist() == ["country", "iso3", "year"]
    assert (ranker.dependence_.n_units, ranker.dependence_.n_periods) == (43, 31)


def test_a_shuffled_column_with_real_gaps_stays_out_of_the_best_five(shared):
    X, y, _ = tables.real_panel(shared / "panels", "world-transport")
    values = X["military_expenditure_percent_of_gdp"].to_numpy(copy=True)
    values[values == values] = np.random.default_rng(0).permutation(values[values == values])
    X = X.assign(shuffled=values)
    best = X.columns[np.argsort(RReliefF().fit(X, y).ranking_)]
    assert "shuffled" not in best[:5]
    assert "gdp" in best[0] or "energy" in best[0]


def test_units_and_times_may_be_given_beside_the_table():
    X, y, _ = tables.panel(np.random.default_rng(0), 20, 8, "both", n_features=4)
    found = RReliefF(n_features_to_select="auto").fit(X, y)
    given = RReliefF(n_features_to_select="auto")
    given.fit(X.iloc[:, 2:].to_numpy(), y, groups=X["country"], times=X["year"])
    np.testing.assert_array_equal(given.feature_importances_, found.feature_importances_[2:])
    np.testing.assert_array_equal(given.p_values_, found.p_values_[2:])


def test_as_weka_scores_a_panel_like_any_table():
    X, y, _ = tables.panel(np.random.default_rng(0), 20, 8, "both", n_features=4)
    plain = RReliefF(unit=None, time=None).fit(X, y)
    assert plain.dependence_ is None
    weka = RReliefF(as_weka=True).fit(X, y)
    np.testing.assert_array_equal(weka.feature_importances_, plain.feature_importances_)


def test_the_cross_validated_ranking_leaves_out_whole_units():
    X, y, _ = tables.panel(np.random.default_rng(0), 4, 12, "both", n_features=3)
    parts = [X["country"] != country for country in X["country"].unique()]
    scores = [RReliefF().fit(X[part], y[part]).feature_importances_ for part in parts]
    folded = cross_validated_ranking(RReliefF(), X, y)
    np.testing.assert_allclose(folded.mean_score, np.mean(scores, axis=0))


def test_replicates_keep_their_evidence():
    X = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], 3, axis=0)
    y = 10 * X[:, 0] + np.random.default_rng(0).normal(size=12)
    assert (noise_test(RReliefF(), X, y) <= SIGNIFICANCE).tolist() == [True, False]


def test_the_years_that_a_unit_lacks_do_not_order_a_column_that_is_mostly_zero():
    def make(random):
        X, y, _ = tables.panel(random, 150, 4, n_features=2)
        X["rare"] = (random.random(600) < 0.01 + 0.03 * (X["year"] - 1990)) * 1.0
        late = np.repeat(y[::4] < np.median(y), 4) & (X["year"] < 1992)
        return tables.Case(X[~late], y[~late])

    assert sum("rare" in found for found in selections(make, 20)) <= 2
