"""Tables on which Relief tools commonly fail, and the checks of their right results.

`ScoringCases` is run through every interface: a subclass says how to get the scores.
"""

import re

import numpy as np
import pandas as pd
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    Table,
    TimeVariable,
    table_from_frame,
)


def variable(name, n_values):
    if n_values:
        return DiscreteVariable(name, [f"v{code}" for code in range(n_values)])
    return ContinuousVariable(name)


def table(X, y, n_values=0, n_classes=2, weights=None):
    """Features x0, x1, ... and a target y; 0 values or classes stand for a numeric variable."""
    X = np.asarray(X)
    counts = np.broadcast_to(n_values, X.shape[1])
    features = [variable(f"x{column}", count) for column, count in enumerate(counts)]
    return Table.from_numpy(Domain(features, variable("y", n_classes)), X, np.asarray(y), W=weights)


def xor(rows=200, columns=5, n_classes=2, seed=0):
    """Only x0 and x1 matter, and only together."""
    X = np.random.default_rng(seed).random((rows, columns))
    return table(X, (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5), n_classes=n_classes)


def noise(rows=60, columns=8, seed=0):
    return table(np.random.default_rng(seed).random((rows, columns)), np.arange(rows) % 2)


def unscorable_tables():
    """Each table that cannot be scored, with words that its message must hold."""
    data = xor(20)
    features, target = data.domain.attributes, data.domain.class_var
    return [
        (data.transform(Domain(features)), "no target|requires y"),
        (data.transform(Domain(features[1:], [features[0], target])), "several target|1d array"),
        (data.transform(Domain([], target)), "no features|0 feature"),
        (data[:0], "no rows"),
        (data[:1], "row|sample"),
        (table(data.X, np.full(20, np.nan)), "target values are missing"),
        (table(data.X, np.ones(20)), "constant|one class|same"),
        (table(data.X, np.full(20, 3.5), n_classes=0), "constant|same"),
    ]


def same(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9, equal_nan=False)


def by_feature(scores_table, column):
    """A column of a Scores table as {feature name: value}."""
    names, values = scores_table.get_column("Feature"), scores_table.get_column(column)
    return dict(zip(names, values, strict=True))


class ScoringCases:
    def scores_table(self, data, n_neighbors=10):
        """The Scores table, with every usable feature selected."""
        raise NotImplementedError

    def refusal(self, data):
        """The message for a table that cannot be scored."""
        raise NotImplementedError

    def scores(self, data, **parameters):
        scores = by_feature(self.scores_table(data, **parameters), "Score")
        return np.array([scores[feature.name] for feature in data.domain.attributes])

    def test_rows_without_a_target_are_left_out(self):
        X = np.random.default_rng(0).random((8, 3))
        X[6] = 50  # would stretch every range
        y = np.array([0, 1, 0, 1, 1, 0, np.nan, np.nan])
        for n_classes in 2, 0:
            whole = table(X, y, n_classes=n_classes)
            same(self.scores(whole), self.scores(whole[:6]))

    def test_tables_that_cannot_be_scored_get_their_cause_named(self):
        for data, cause in unscorable_tables():
            assert re.search(cause, self.refusal(data))

    def test_empty_and_constant_columns_score_zero_rank_last_and_are_not_selected(self):
        data = xor(40)
        gaps = np.where(np.arange(40) % 3, 1.0, np.nan)
        X = np.column_stack([data.X, np.full(40, np.nan), np.full(40, 7.0), gaps, gaps])
        padded = table(X, data.Y, n_values=[0] * 8 + [3])
        same(self.scores(padded), [*self.scores(data), 0, 0, 0, 0])
        result = self.scores_table(padded)
        assert result.get_column("Score")[:5].min() < 0, "a usable feature should score below them"
        assert set(result.get_column("Feature")[5:]) == {"x5", "x6", "x7", "x8"}
        assert result.get_column("Selected").tolist() == [1] * 5 + [0] * 4

    def test_a_copy_of_the_class_scores_one(self):
        three, rare = np.arange(30) % 3, np.arange(400) < 4
        for y, n_classes, k in (three, 3, 3), (three, 3, 15), (three, 3, 500), (rare, 2, 10):
            X = np.column_stack([y, np.random.default_rng(0).random((len(y), 2))])
            same(self.scores(table(X, y, [n_classes, 0, 0], n_classes), n_neighbors=k)[0], 1)

    def test_an_empty_class_and_a_class_of_one_row_follow_the_definition(self):
        # Rows at 0 and 0.25 are one class, the row at 1 another: (0.75 + 0.5 + 0.875) / 3.
        same(self.scores(table([[0.0], [1.0], [4.0]], [0, 0, 2], n_classes=3)), [2.125 / 3])

    def test_the_order_of_tied_rows_and_of_columns_does_not_matter(self):
        X, y = np.hsplit(np.random.default_rng(1).integers(0, 2, (12, 4)), [3])
        scores = self.scores(table(X, y, 2), n_neighbors=2)
        same(self.scores(table(X[::-1], y[::-1], 2), n_neighbors=2), scores)
        same(self.scores(table(X[:, ::-1], y, 2), n_neighbors=2)[::-1], scores)

    def test_types_come_from_the_domain_and_never_from_the_values(self):
        generator = np.random.default_rng(0)
        X, y = generator.integers(0, 3, (50, 3)), generator.integers(1, 6, 50)
        scores = self.scores(table(X, y, n_classes=0))
        same(scores, self.scores(table(X * 0.37 + 0.1, y * 0.37 + 0.1, n_classes=0)))
        assert not np.allclose(scores, self.scores(table(X, y, n_values=3, n_classes=0)))
        assert not np.allclose(scores, self.scores(table(X, y, n_classes=6)))

    def test_huge_and_tiny_values_and_time_stamps_score_as_when_rescaled(self):
        data = xor(50, 3)
        features = [*data.domain.attributes[:2], TimeVariable("when", have_date=1, have_time=1)]
        X = data.X * [1e300, 1e-60, 3e7] + [0, 0, 1.7e9]
        extreme = Table.from_numpy(Domain(features, data.domain.class_var), X, data.Y)
        same(self.scores(extreme), self.scores(data))

    def test_an_infinite_value_counts_as_missing(self):
        infinite, missing = xor(40), xor(40)
        with infinite.unlocked(), missing.unlocked():
            infinite.X[[3, 4], [0, 2]] = np.inf, -np.inf
            missing.X[[3, 4], [0, 2]] = np.nan
        same(self.scores(infinite), self.scores(missing))

    def test_a_data_frame_and_a_sparse_table_score_as_the_plain_one(self):
        X = np.random.default_rng(0).integers(0, 3, (60, 3))
        data = table(X, X[:, 0] > X[:, 1], n_values=[0, 3, 3])
        frame = pd.DataFrame(
            {
                "x0": X[:, 0],
                "x1": np.array(["low", "mid", "high"], dtype=object)[X[:, 1]],
                "x2": pd.Categorical(X[:, 2]),
                "y": pd.Categorical(data.Y),
            }
        )
        converted = table_from_frame(frame, force_nominal=True)
        *features, target = converted.domain.attributes
        same(self.scores(converted.transform(Domain(features, target))), self.scores(data))
        same(self.scores(data.to_sparse()), self.scores(data))
        same(self.scores(data.to_sparse(sparse_class=True)), self.scores(data))

    def test_a_read_only_table_is_left_as_it_was(self):
        X = np.random.default_rng(0).random((30, 3))
        data = table(X.copy(), np.arange(30) % 2, weights=np.arange(30.0))
        with data.unlocked():  # Orange would replace an infinity given to the constructor
            data.X[0] = X[0] = np.inf, np.nan, 1
        for array in data.X, data.Y, data.W:
            array.flags.writeable = False
        assert np.isfinite(self.scores(data)).all()
        np.testing.assert_array_equal(data.X, X)
        np.testing.assert_array_equal(data.W, np.arange(30.0))
