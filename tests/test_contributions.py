import numpy as np
import pytest
from Orange.data import Domain, StringVariable, Table

from orangecontrib.discern.contributions import contributions_table
from orangecontrib.discern.modelling import StochasticDiscriminationLearner
from orangecontrib.discern.rules import explain
from tests.learning_cases import (
    mixed,
    mixed_model,
    numeric,
    numeric_model,
    separable,
    small_learner,
    version_1,
    with_values_reversed,
)


def totals(table):
    return table.get_column("Base rate") + table.X.sum(axis=1)


def test_each_row_adds_up_to_the_probability_of_its_predicted_class_or_the_given_one():
    model, data = mixed_model(), mixed(seed=1)[:8]
    table, probabilities = contributions_table(model, data), model(data, model.Probs)
    assert totals(table) == pytest.approx(probabilities.max(axis=1))
    assert table.get_column("Probability") == pytest.approx(totals(table))
    assert np.array_equal(table.get_column("Class"), model(data))
    assert np.array_equal(table.ids, data.ids)
    assert np.array_equal(table.get_column("note"), data.get_column("note"))

    table = contributions_table(model, with_values_reversed(data), "high", mixed())
    assert np.array_equal(table.X, model.estimator.contributions(data.X, mixed().X)[:, :, 2])
    base_rate = model(mixed(), model.Probs)[:, 2].mean()
    assert table.get_column("Base rate") == pytest.approx(base_rate)


def test_numbers_add_up_whatever_else_the_table_holds():
    model, data = numeric_model(), numeric(seed=1)[:5]
    clashing = data.add_column(StringVariable("Prediction"), np.full(5, "mine", object))
    table = contributions_table(model, clashing)
    assert totals(table) == pytest.approx(model(data))
    assert table.get_column("Prediction (1)") == pytest.approx(model(data))
    for rows in data[:0], data[0], data.transform(Domain(data.domain.attributes[:2])):
        assert totals(contributions_table(model, rows)) == pytest.approx(model(rows))
    with pytest.raises(ValueError, match="no class 'high'"):
        contributions_table(model, data, "high")


def test_a_class_without_rows_takes_no_other_ones_place():
    data = separable(classes="abc").copy()
    with data.unlocked():
        data.Y[:] *= 2
    model = small_learner()(data)
    assert not contributions_table(model, data[:3], "b").X.any()
    found = totals(contributions_table(model, data[:3].to_sparse(), "c"))
    assert found == pytest.approx(model(data[:3], model.Probs)[:, 2])


def test_an_explanation_names_the_rows_values_by_the_size_of_their_contributions():
    row = mixed(seed=1)[4]
    why, table = explain(mixed_model(), row), contributions_table(mixed_model(), row)
    moves = why.conditions.get_column("Contribution")
    assert moves.tolist() == [table[0][name] for name in why.conditions.get_column("Feature")]
    assert (np.diff(np.abs(moves)) <= 0).all()
    assert why.base_rate + moves.sum() == pytest.approx(why.probability)
    assert f"colour = {row['colour']}" in why.conditions.get_column("Condition")


def test_a_model_of_format_1_needs_a_background():
    model, rows = version_1()
    with pytest.raises(ValueError, match="Give background rows"):
        contributions_table(model, rows[:2])
    assert np.isnan(explain(model, rows[0]).base_rate)
    table = contributions_table(model, rows[:2], background=rows)
    assert totals(table) == pytest.approx(model(rows[:2], model.Probs).max(axis=1))


def test_youth_is_no_reason_for_heart_disease():
    patients = Table("heart_disease")
    model = StochasticDiscriminationLearner()(patients)
    young = patients[patients.get_column("age") <= 45]
    ill = contributions_table(model, young, "1")
    assert ill.get_column("age").mean() < 0
    assert ill.get_column("age").max() < 0.02
    is_silent = young.get_column("chest pain") == young.domain["chest pain"].to_val("asymptomatic")
    assert np.array_equal(ill.get_column("chest pain") > 0, is_silent)
