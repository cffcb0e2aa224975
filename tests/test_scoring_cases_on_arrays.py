"""The edge cases of scoring, put to the estimators themselves."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import table_from_frame

from orangecontrib.discern.core import ReliefF, RReliefF
from tests.scoring_cases import ScoringCases, same


def fit(data, **parameters):
    domain = data.domain
    categorical = {j: len(x.values) for j, x in enumerate(domain.attributes) if x.is_discrete}
    algorithm = RReliefF if domain.has_continuous_class else ReliefF
    return algorithm(categorical_features=categorical or None, **parameters).fit(
        data.X,
        data.to_dense().Y if domain.class_vars else None,
        data.W if data.has_weights() else None,
    )


class TestEdgeCases(ScoringCases):
    def scores_table(self, data, n_neighbors=10):
        fitted = fit(data, n_neighbors=n_neighbors)
        columns = {
            "Feature": [feature.name for feature in data.domain.attributes],
            "Score": fitted.feature_importances_,
            "Selected": fitted.get_support().astype(float),
        }
        return table_from_frame(pd.DataFrame(columns).iloc[np.argsort(fitted.ranking_)])

    def refusal(self, data):
        with pytest.raises(ValueError) as error:
            fit(data)
        return str(error.value)


def test_whole_numbers_are_numeric_whatever_their_dtype():
    generator = np.random.default_rng(0)
    X, y = generator.integers(0, 3, (50, 3)), generator.integers(1, 6, 50)
    expected = RReliefF().fit(X * 0.37, y * 0.37).feature_importances_
    same(RReliefF().fit(X, y).feature_importances_, expected)


def test_a_data_frames_text_category_and_time_columns_score_as_their_codes():
    X = np.random.default_rng(0).integers(0, 3, (60, 3))
    y = X[:, 0] > X[:, 1]
    frame = pd.DataFrame(
        {
            "when": pd.to_datetime(1.7e9 + 86400 * X[:, 0], unit="s"),
            "text": np.array(["low", "mid", "high"], dtype=object)[X[:, 1]],
            "category": pd.Categorical(X[:, 2]),
        }
    )
    expected = ReliefF(categorical_features=[1, 2]).fit(X, y).feature_importances_
    same(ReliefF().fit(frame, y).feature_importances_, expected)
