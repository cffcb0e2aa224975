import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.discern.coverage import coverage_table, replay
from orangecontrib.discern.rules import find_rules, rules_table
from tests.learning_cases import (
    METHODS,
    cover_matrix,
    mixed,
    mixed_model,
    ruleless,
    separable,
    small_learner,
    with_values_reversed,
)

each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_each_step_is_the_coverage_by_the_first_printed_rules(method):
    model, data = mixed_model(method), mixed(seed=1)
    rules = rules_table(model)[find_rules(model, "high")]
    covered = cover_matrix(rules[np.isnan(rules.get_column("Points"))], data)
    found = replay(model, "high", data)
    assert (found.steps[0], found.steps[-1]) == (1, len(covered))
    assert found.coverage[-1] == pytest.approx(model.coverage(data)[:, 2])
    high = data.Y == 2
    for step, n_rules in enumerate(found.steps):
        coverage, curves, bins = (
            covered[:n_rules].mean(axis=0),
            found.curves[step],
            found.histogram(step),
        )
        assert found.coverage[step] == pytest.approx(coverage)
        assert float(curves["Class mean"]) == pytest.approx(coverage[high].mean())
        assert float(curves["Rest mean"]) == pytest.approx(coverage[~high].mean())
        assert float(curves["Uniformity"]) == pytest.approx(coverage[high].std(), abs=1e-6)
        assert float(curves["Error"]) == pytest.approx(
            np.mean((coverage > float(curves["Midpoint"])) != high)
        )
        edges = [*bins.get_column("From"), bins.get_column("To")[-1]]
        for name, rows in (("Class share", high), ("Rest share", ~high)):
            expected = np.histogram(coverage[rows], edges)[0] / rows.sum()
            assert bins.get_column(name) == pytest.approx(expected)


@each_method
def test_the_summary_is_the_replay_of_the_training_rows(method):
    model = mixed_model(method)
    summary = replay(model, "low")
    on_rows = replay(model, "low", mixed(), summary.steps)
    assert np.allclose(summary.curves.X, on_rows.curves.X, atol=1e-5)
    assert np.allclose(summary.histograms.X, on_rows.histograms.X, atol=2e-3)
    with pytest.raises(ValueError, match="no rows"):
        summary.rows_between(0, 1)


def test_only_the_guided_method_has_a_rising_curve_of_probability():
    probability = replay(mixed_model("guided"), "low").probabilities.get_column("Probability")
    assert (np.diff(probability) >= 0).all()
    assert 0 <= probability[0] < 0.5 < probability[-1] <= 1
    assert not len(replay(mixed_model("classic"), "low").probabilities)


def test_classes_are_matched_by_name():
    model, data = mixed_model(), mixed()
    expected = replay(model, "high", data).curves.X
    assert np.array_equal(replay(model, "high", with_values_reversed(data)).curves.X, expected)


def test_a_class_that_the_model_does_not_know_is_part_of_the_rest():
    data = mixed()
    renamed = Domain(data.domain.attributes, DiscreteVariable("risk", ("new", "other", "high")))
    found = replay(mixed_model(), "high", Table.from_numpy(renamed, data.X, data.Y))
    assert np.array_equal(found.curves.X, replay(mixed_model(), "high", data).curves.X)


def test_rows_without_a_class_are_covered_but_not_counted():
    model, data = mixed_model(), mixed().copy()
    with data.unlocked():
        data.Y[:20] = np.nan
    found = replay(model, "high", data)
    assert found.n_unlabelled == 20
    assert len(found.rows_between(0, 1)) == len(data)
    assert np.allclose(found.curves.X, replay(model, "high", data[20:]).curves.X)


def test_without_any_class_all_rows_are_the_rest():
    model, data = mixed_model(), mixed().transform(Domain(mixed().domain.attributes))
    found = replay(model, "high", data)
    assert not found.is_labelled
    assert float(found.curves[-1]["Rest mean"]) == pytest.approx(model.coverage(data)[:, 2].mean())
    assert np.isnan(found.curves.get_column("Error")).all()


def test_row_weights_enter_the_means():
    model, data = mixed_model(), mixed().copy()
    with data.unlocked():
        data.set_weights()
        data.W[:] = np.arange(len(data))
    high = data.Y == 2
    expected = np.average(model.coverage(data)[high, 2], weights=data.W[high])
    assert replay(model, "high", data).curves.get_column("Class mean")[-1] == pytest.approx(
        expected
    )


@pytest.mark.parametrize("data", [None, ruleless()])
def test_a_ruleset_without_rules_has_no_steps(data):
    assert not len(replay(small_learner()(ruleless()), "a", data).steps)


@pytest.mark.parametrize(
    "data",
    [mixed(), separable(), separable().to_sparse(), separable().to_sparse(sparse_metas=True)],
)
def test_coverage_columns_are_added_beside_earlier_ones(data):
    model = small_learner()(data)
    n_metas, n_classes = len(data.domain.metas), len(model.ruleset_classes)
    once = coverage_table(model, data)
    twice = coverage_table(model, once)
    assert once.domain.metas[n_metas].name == f"Coverage ({model.ruleset_classes[0]})"
    assert np.array_equal(twice.ids, data.ids)
    columns = np.column_stack([twice.get_column(meta) for meta in twice.domain.metas[n_metas:]])
    assert columns.shape[1] == 2 * n_classes
    assert np.array_equal(columns, np.tile(model.coverage(data), 2))
