"""Tables, models and checks that the tests of the learner and of its widgets share."""

import operator
import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from Orange.base import Model
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)

from orangecontrib.discern.classification import StochasticDiscriminationLearner
from orangecontrib.discern.regression import StochasticDiscriminationRegressionLearner

METHODS = "guided", "classic"
TYPED = "<b>x</b>"
TYPED_CLASS = "<i>mid</i>"
DAY = 86_400


@cache
def mixed(n_rows=150, seed=0):
    """Simulated rows with every kind of feature, gaps, three classes and markup in names."""
    rng = np.random.default_rng(seed)
    domain = Domain(
        [
            ContinuousVariable(TYPED, number_of_decimals=1),
            DiscreteVariable("colour", ("red", "green", "blue", "grey")),
            DiscreteVariable("smokes", ("no", "yes")),
            TimeVariable("born", have_date=1),
            TimeVariable("seen", have_date=1, have_time=1),
        ],
        DiscreteVariable("risk", ("low", TYPED_CLASS, "high")),
        [StringVariable("note")],
    )
    X = np.column_stack(
        [
            rng.normal(size=n_rows),
            rng.integers(4, size=n_rows),
            rng.integers(2, size=n_rows),
            rng.integers(-400, 400, n_rows) * DAY,
            1.6e9 + rng.integers(100, size=n_rows),
        ]
    )
    y = np.digitize(X[:, 0] + (X[:, 1] == 2) + (X[:, 3] > 0), (0.2, 1.3)).astype(float)
    X[rng.random(X.shape) < 0.07] = np.nan
    notes = np.array([[f"note {row}"] for row in range(n_rows)], dtype=object)
    return Table.from_numpy(domain, X, y, notes)


def small_learner(method="guided", **parameters):
    return StochasticDiscriminationLearner(method, rules_per_row=5, n_rules=60, **parameters)


@cache
def mixed_model(method="guided"):
    return small_learner(method)(mixed())


@cache
def numeric(n_rows=150, seed=0):
    """The rows of `mixed`, with a number as the target."""
    data = mixed(n_rows, seed)
    domain = Domain(data.domain.attributes, ContinuousVariable("cost"), data.domain.metas)
    noise = np.random.default_rng(seed).normal(size=n_rows)
    return Table.from_numpy(domain, data.X, 100 + 10 * data.Y + noise, data.metas)


@cache
def numeric_model():
    return StochasticDiscriminationRegressionLearner()(numeric())


def version_1():
    """A model that was saved in format 1, and rows for it."""
    folder = Path(__file__).parent / "data"
    model = pickle.loads((folder / "guided-v1.pkcls").read_bytes())
    with np.load(folder / "models-v1.npz") as then:
        return model, Table.from_numpy(Domain(model.domain.attributes), then["X"])


def table(X, y, classes="ab"):
    X = np.array(X, float)
    features = [ContinuousVariable(f"x{column}") for column in range(X.shape[1])]
    domain = Domain(features, DiscreteVariable("y", tuple(classes)))
    return Table.from_numpy(domain, X, np.array(y, float))


@cache
def separable(n_rows=60, classes="ab", seed=0):
    X = np.random.default_rng(seed).normal(size=(n_rows, 3))
    return table(X, X[:, 0] > 0, classes)


def ruleless():
    return table(np.ones((4, 2)), [0, 0, 0, 1])


def with_values_reversed(data):
    """The same rows, as if read from a file that lists each variable's values backwards."""

    def reverse(variable):
        if variable.is_discrete:
            return DiscreteVariable(variable.name, variable.values[::-1])
        return variable

    def codes(variable):
        column = data.get_column(variable)
        return len(variable.values) - 1 - column if variable.is_discrete else column

    features, target = data.domain.attributes, data.domain.class_var
    return Table.from_numpy(
        Domain(list(map(reverse, features)), reverse(target), data.domain.metas),
        np.column_stack(list(map(codes, features))),
        codes(target),
        data.metas,
    )


def covers(rule, data):
    """Which rows meet a printed rule. It reads the text, and knows nothing of the model."""
    return np.all([_meets(condition, data) for condition in rule.split(" and ")], axis=0)


def _meets(condition, data):
    condition = condition.replace('"', "")
    if found := re.fullmatch(r"(.+) < (.+) ≤ (.+)", condition):
        low, name, high = found.groups()
        return covers(f"{name} > {low} and {name} ≤ {high}", data)
    if found := re.fullmatch(r"(.+) not in \{(.+)\}", condition):
        return covers(" and ".join(f"{found[1]} ≠ {value}" for value in found[2].split(", ")), data)
    if found := re.fullmatch(r"(.+) in \{(.+)\}", condition):
        return np.any([covers(f"{found[1]} = {value}", data) for value in found[2].split(", ")], 0)
    name, sign, text = re.fullmatch(r"(.+) (>|≤|=|≠|is) (.+)", condition).groups()
    variable, column = data.domain[name], data.get_column(name)
    known = ~np.isnan(column)
    if sign == "is":
        return {"known": known, "missing": ~known}[text]
    value = variable.parse(text) if variable.is_time else variable.to_val(text)
    compare = {">": operator.gt, "≤": operator.le, "=": operator.eq, "≠": operator.ne}[sign]
    return known & compare(column, value)


def cover_matrix(rules, data):
    """For each row of a table of rules, the rows of the data that its text covers."""
    meets = cache(lambda condition: _meets(condition, data))
    texts = rules.get_column("Rule")
    return np.array([np.all(list(map(meets, text.split(" and "))), axis=0) for text in texts])


class LearningCases:
    """Awkward tables. A subclass defines `fit(data, method)` and `refusal(data)`."""

    def models(self, data):
        return [self.fit(data, method) for method in METHODS]

    def test_a_declared_class_without_rows_gets_a_column_of_zeros(self):
        data = separable(classes="abc").copy()
        with data.unlocked():
            data.Y[:] *= 2
        for model in self.models(data):
            values, probabilities = model(data, model.ValueProbs)
            assert probabilities.shape == (len(data), 3)
            assert probabilities.sum(axis=1) == pytest.approx(1)
            assert not probabilities[:, 1].any()
            assert np.mean(values == data.Y) > 0.8
            assert model.ruleset_classes == ("a", "c")

    def test_tables_with_nothing_to_learn_give_the_class_shares(self):
        for data, shares in (
            (ruleless(), [0.75, 0.25]),
            (table([[1], [2], [3]], [1, 1, 1]), [0, 1]),
            (table([[1], [2]], [0, 1]), [0.5, 0.5]),
            (table([[1, 5]] * 5, [0, 1, 1, 0, 1]), [0.4, 0.6]),
        ):
            for model in self.models(data):
                assert model(data, model.Probs) == pytest.approx(np.tile(shares, (len(data), 1)))

    def test_classes_of_one_and_two_rows(self):
        data = separable(classes="abcd").copy()
        with data.unlocked():
            data.Y[:3] = 2, 3, 3
        for model in self.models(data):
            assert model(data, model.Probs).sum(axis=1) == pytest.approx(1)

    def test_new_categories_and_gaps_get_a_valid_prediction(self):
        domain = Domain([DiscreteVariable("colour", ("pink", "red")), ContinuousVariable(TYPED)])
        strange = Table.from_numpy(domain, np.array([[0, np.nan]]))
        empty = Table.from_numpy(mixed().domain.copy(), np.full((1, 5), np.nan), [0], [[""]])
        for model in self.models(mixed()):
            probabilities = model(strange, model.Probs)
            assert probabilities.sum() == pytest.approx(1)
            assert probabilities == pytest.approx(model(empty, model.Probs))

    def test_an_id_column_does_no_harm(self):
        plain = separable(600)
        ids = DiscreteVariable("id", [f"row {row}" for row in range(600)])
        data = plain.add_column(ids, np.arange(600.0))
        with_ids, without = (self.fit(rows[:400], "guided") for rows in (data, plain))
        accuracy = np.mean(with_ids(data[400:]) == data.Y[400:])
        assert accuracy >= np.mean(without(plain[400:]) == plain.Y[400:]) - 0.03

    def test_rows_without_a_class_are_left_out(self):
        data = separable().copy()
        with data.unlocked():
            data.Y[:5] = np.nan
        with_gaps, without = self.fit(data, "guided"), self.fit(data[5:], "guided")
        assert np.array_equal(with_gaps.coverage(data), without.coverage(data))

    def test_row_weights_count(self):
        data = ruleless()
        with data.unlocked():
            data.set_weights()
            data.W[:] = 1, 1, 1, 9
        for model in self.models(data):
            assert model(data[0], model.Probs) == pytest.approx([0.25, 0.75])

    def test_a_sparse_table_gives_the_model_of_the_dense_one(self):
        data = separable()
        sparse = data.to_sparse()
        from_sparse, from_dense = self.fit(sparse, "guided"), self.fit(data, "guided")
        assert from_sparse(sparse, Model.Probs) == pytest.approx(from_dense(data, Model.Probs))

    def test_unusable_tables_are_refused_with_the_cause(self):
        data = separable()
        features, target = data.domain.attributes, data.domain.class_var
        for rows, cause in (
            (data.transform(Domain(features)), "no target"),
            (data.transform(Domain(features, [target, target.renamed("z")])), "target"),
            (data.transform(Domain([], target)), "no features"),
            (data[:0], "no rows"),
            (table([[1], [2]], [np.nan, np.nan]), "missing"),
        ):
            assert cause in self.refusal(rows)
