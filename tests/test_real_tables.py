"""Gaps, units and time, through the scripts."""

from pathlib import Path

import numpy as np
import pytest
from Orange.data import Domain, Table, table_from_frame
from Orange.evaluation import CrossValidationFeature
from Orange.preprocess import SelectBestFeatures
from Orange.regression import MeanLearner

import orangecontrib.discern.arff  # noqa: F401
from benchmarks import panel_tables
from orangecontrib.discern.misread import MisreadWarning
from orangecontrib.discern.preprocess import SelectByRelief
from orangecontrib.discern.score import ReliefScorer

FAULTS = Path(__file__).parent / "data" / "faults"


def names(variables):
    return [variable.name for variable in variables]


def panel(country_as_text=False):
    X, y, _ = panel_tables.panel(np.random.default_rng(0), 30, 12, "both", True, n_features=5)
    data = table_from_frame(X.assign(y=y).reset_index(drop=True), force_nominal=not country_as_text)
    return data.transform(Domain(data.domain.attributes[:-1], data.domain["y"], data.domain.metas))


@pytest.mark.parametrize("country_as_text", [False, True])
def test_a_panel_is_described_and_its_unit_and_time_go_on_as_metas(country_as_text):
    data = panel(country_as_text)
    ranking = ReliefScorer().rank(data, test_noise=True)
    assert ranking.description == "30 countries over 12 years"
    assert "neighbours come from other units" in ranking.unlike_weka
    assert ranking.matters[data.domain.index("x0")] == "both"
    scores = ranking.to_table(ranking.beats_noise)
    assert sorted(scores.get_column("Feature")) == [f"x{number}" for number in range(5)]
    assert 0.05 < scores.get_column("Gaps").mean() < 0.15
    reduced = SelectByRelief(n_features_to_select="auto")(data).domain
    assert (sorted(names(reduced.attributes)), names(reduced.metas)) == (
        ["x0", "x1"],
        ["country", "year"],
    )


def test_the_fold_column_tests_on_unseen_units_and_the_preprocessor_still_sees_them():
    data = panel()
    folded = ReliefScorer().rank(data).with_folds(data)
    assert names(folded.domain.metas) == ["Fold", "country", "year"]
    assert ReliefScorer().rank(folded).with_folds(folded).domain == folded.domain
    seen = []

    def preprocessor(training):
        seen.append(ReliefScorer().rank(training).dependence.n_units)
        return training

    validation = CrossValidationFeature(feature=folded.domain["Fold"])
    validation(folded, [MeanLearner()], preprocessor=preprocessor)
    assert seen == [27] * 10


def test_unrelated_walks_do_not_beat_noise():
    ranking = ReliefScorer().rank(Table(str(FAULTS / "random_walks.arff")), test_noise=True)
    assert ranking.dependence.kind == "series"
    assert not ranking.beats_noise.any()


def test_oranges_own_selector_passes_over_an_empty_column():
    selected = SelectBestFeatures(ReliefScorer(), k=2)(Table(str(FAULTS / "empty_column.arff")))
    assert names(selected.domain.attributes) == ["copy", "noise"]


def test_a_script_is_warned_of_numbers_read_as_text(tmp_path):
    lines = [f"{row / 7},{'n/a' if row == 3 else row * 1.5},{row % 5}" for row in range(40)]
    (tmp_path / "table.csv").write_text("\n".join(["a,income,y", *lines]))
    data = Table(str(tmp_path / "table.csv"))
    data = data.transform(Domain(data.domain.attributes[:-1], data.domain["y"], data.domain.metas))
    with pytest.warns(MisreadWarning, match="income.*n/a"):
        ReliefScorer()(data)


def test_a_ranking_is_resumed_only_as_far_as_it_holds():
    iris, housing = Table("iris"), Table("housing")
    first = ReliefScorer().rank(iris, test_noise=True, n_folds=10)
    again = ReliefScorer().rank(iris, n_folds=2, resume=first)
    assert again.scores is first.scores
    assert again.p_values is None
    fresh = ReliefScorer().rank(iris, n_folds=2)
    np.testing.assert_array_equal(again.stability, fresh.stability)
    other = ReliefScorer(n_neighbors=3).rank(iris, test_noise=True, resume=again)
    assert other.p_values is first.p_values
    np.testing.assert_array_equal(other.scores, ReliefScorer(n_neighbors=3)(iris))
    for data in housing, iris[:120]:
        resumed = ReliefScorer().rank(data, resume=first)
        np.testing.assert_array_equal(resumed.scores, ReliefScorer()(data))
