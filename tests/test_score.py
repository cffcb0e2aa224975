import pickle
import subprocess
import sys

import numpy as np
import pytest
from Orange.data import Table
from Orange.widgets.data.owrank import OWRank
from Orange.widgets.tests.base import WidgetTest
from scipy import sparse

from orangecontrib.discern import core, ranker
from orangecontrib.discern.score import ReliefScorer
from tests.scoring_cases import ScoringCases, by_feature, same, table, xor


class TestEdgeCases(ScoringCases):
    def scores_table(self, data, n_neighbors=10):
        return ReliefScorer(n_neighbors=n_neighbors).score_table(data)

    def refusal(self, data):
        with pytest.raises(ValueError) as error:
            ReliefScorer()(data)
        return str(error.value)


@pytest.mark.parametrize("name", ["heart_disease", "housing"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"n_neighbors": 4, "sigma": 2},
        {"n_samples": 40, "random_state": 3},
        {"n_neighbors": "adaptive", "scaling": "rank"},
    ],
)
def test_scores_are_the_estimators(name, parameters):
    data = Table(name)
    algorithm = core.ReliefF if name == "heart_disease" else core.RReliefF
    categorical = [feature.is_discrete for feature in data.domain.attributes]
    fitted = algorithm(categorical_features=categorical, **parameters).fit(data.X, data.Y)
    same(ReliefScorer(**parameters)(data), fitted.feature_importances_)


def test_row_weights_count():
    data, weights = xor(50), np.arange(50.0)
    scores = ReliefScorer()(table(data.X, data.Y, weights=weights))
    same(scores, core.ReliefF().fit(data.X, data.Y, weights).feature_importances_)
    assert not np.allclose(scores, ReliefScorer()(data))


def test_turf_orders_the_table_by_its_ranking():
    data = xor(columns=30)
    fitted = core.TuRF(core.ReliefF(), step=0.3, n_features_to_select=4).fit(data.X, data.Y)
    scores = ReliefScorer(turf_keep=4, turf_step=0.3).score_table(data)
    assert list(scores.get_column("Feature")) == [f"x{j}" for j in np.argsort(fitted.ranking_)]


def test_one_feature_gets_its_score_in_the_whole_table():
    data, scorer = xor(), ReliefScorer()
    scores = scorer(data)
    assert scores.shape == (5,)
    assert scores[1] > 0.05
    for feature in data.domain["x1"], "x1", 1:
        assert scorer(data, feature) == scorer.score_data(data, feature) == scores[1]


@pytest.mark.parametrize("feature", ["y", "absent", 17])
def test_what_is_not_a_feature_is_refused(feature):
    with pytest.raises(ValueError, match="not among the features"):
        ReliefScorer()(xor(), feature)


def test_another_process_gives_the_same_scores():
    scorer, data = ReliefScorer(n_samples=50), Table("zoo")
    code = "import pickle, sys; f, x = pickle.load(sys.stdin.buffer); print(f(x).tolist())"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps((scorer, data))
    )
    assert printed.decode().strip() == str(scorer(data).tolist())


def test_the_table_holds_the_noise_test_the_folds_and_the_selection():
    data = xor()
    scores = ReliefScorer(n_features_to_select="auto").score_table(data, n_folds=4)
    folds = core.cross_validated_ranking(core.ReliefF(), data.X, data.Y, n_folds=4)
    fitted = core.ReliefF(n_features_to_select="auto").fit(data.X, data.Y)
    expected = {
        "Score": fitted.feature_importances_,
        "Rank": fitted.ranking_,
        "Beats noise": [1, 1, 0, 0, 0],
        "p-value": fitted.p_values_,
        "Direction": [1] * 5,  # neither
        "Mean score": folds.mean_score,
        "Score deviation": folds.score_deviation,
        "Mean rank": folds.mean_rank,
        "Rank deviation": folds.rank_deviation,
        "Selected": [1, 1, 0, 0, 0],
    }
    assert [column.name for column in scores.domain.attributes] == list(expected)
    assert scores.get_column("Rank").tolist() == [1, 2, 3, 4, 5]
    for column, values in expected.items():
        same([by_feature(scores, column)[f"x{j}"] for j in range(5)], values)


def test_selecting_by_noise_needs_the_test():
    with pytest.raises(ValueError, match="test_noise=True"):
        ReliefScorer().rank(xor()).select("auto")


def test_progress_rises_to_one_over_all_stages():
    shares = []
    ReliefScorer().score_table(xor(), n_folds=3, progress_callback=shares.append)
    assert len(shares) > 3
    assert np.diff(shares).min() > -1e-12
    assert shares[-1] == pytest.approx(1)


def test_the_callback_cancels_by_raising():
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ReliefScorer()(xor(), progress_callback=cancel)


def test_partial_rankings_are_provisional_until_all_rows_are_scored(monkeypatch):
    monkeypatch.setattr(ranker, "SECONDS_BETWEEN_PARTIALS", 0)
    partials = []
    final = ReliefScorer().rank(xor(6000), test_noise=True, on_partial=partials.append)
    assert partials[0].is_provisional
    assert sorted(partials[0].ranks[:2]) == [1, 2]
    assert not partials[-1].is_provisional
    assert partials[-1].scores is final.scores


def test_a_sparse_table_too_large_to_make_dense_is_refused_with_its_size():
    domain = xor(2, columns=2000).domain
    huge = Table.from_numpy(domain, sparse.csr_matrix((200_000, 2000)), np.arange(200_000) % 2)
    with pytest.raises(ValueError, match="200,000 rows × 2,000 columns"):
        ReliefScorer()(huge)


class TestInRank(WidgetTest):
    def scores_in_rank(self, data):
        rank = self.create_widget(OWRank)
        self.send_signal(rank.Inputs.scorer, ReliefScorer(), 1, widget=rank)
        self.send_signal(rank.Inputs.data, data, widget=rank)
        self.wait_until_finished(rank, timeout=60_000)
        assert not rank.Error.active
        return np.array([row[-1] for row in rank.ranksModel.tolist()])

    def test_it_scores_either_kind_of_target(self):
        for data in Table("heart_disease"), Table("housing"):
            same(self.scores_in_rank(data), ReliefScorer()(data))

    def test_data_without_a_target_gets_blank_scores(self):
        data = Table.from_numpy(None, xor().X)
        assert np.isnan(self.scores_in_rank(data)).all()


def test_ordinary_mistakes_are_named():
    iris = Table("iris")
    with pytest.raises(TypeError, match="table_from_frame"):
        ReliefScorer()(iris.to_pandas_dfs()[0])
    with pytest.raises(TypeError, match="positional"):
        ReliefScorer(2)
    with pytest.raises(ValueError, match="True or False for each of the 4"):
        ReliefScorer().rank(iris).features([3, 2, 1, 0])
