import re
from collections import Counter

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.discern.rules import (
    covered_data,
    distinct_rules,
    explain,
    find_rules,
    rules_table,
    rulesets_table,
)
from tests.learning_cases import (
    METHODS,
    TYPED,
    cover_matrix,
    covers,
    mixed,
    mixed_model,
    numeric,
    numeric_model,
    ruleless,
    small_learner,
    with_values_reversed,
)

each_method = pytest.mark.parametrize("method", METHODS)


def enriched_rules(model):
    return rules_table(model)[np.isnan(model.estimator.rules_.points)]


def coverage_by_text(model, data):
    rules = enriched_rules(model)
    covered, classes = cover_matrix(rules, data), rules.get_column("Class")
    return np.column_stack([covered[classes == code].mean(axis=0) for code in model.ruleset_codes])


@each_method
def test_the_printed_rules_give_the_coverage_of_old_and_new_rows(method):
    model = mixed_model(method)
    for data in (mixed(), mixed(seed=1)):
        assert coverage_by_text(model, data) == pytest.approx(model.coverage(data))


def test_the_printed_rules_of_a_large_table_give_its_coverage():
    model = small_learner()(mixed(5000))
    assert coverage_by_text(model, mixed()) == pytest.approx(model.coverage(mixed()))


@each_method
def test_the_shares_are_those_of_the_printed_rules(method):
    data, rules = mixed(), enriched_rules(mixed_model(method))
    covered, in_class = cover_matrix(rules, data), rules.get_column("Class")[:, None] == data.Y
    own, rest = ((covered & side).sum(axis=1) / side.sum(axis=1) for side in (in_class, ~in_class))
    assert rules.get_column("Class share") == pytest.approx(own, abs=1e-4)
    assert rules.get_column("Rest share") == pytest.approx(rest, abs=1e-4)
    assert rules.get_column("Enrichment") == pytest.approx(own - rest, abs=1e-4)
    assert (own > rest).all()


def test_each_feature_is_named_once_with_ranges_and_dates():
    rules = rules_table(mixed_model())
    texts = rules.get_column("Rule")
    for text, length in zip(texts, rules.get_column("Length"), strict=True):
        counts = [text.count(feature.name) for feature in mixed().domain.attributes]
        assert max(counts) == 1
        assert sum(counts) == length
    everything = "\n".join(texts)
    assert re.search(rf'\d < "{TYPED}" ≤ -?\d', everything)
    assert re.search(r"born > 19\d\d-\d\d-\d\d( and|\n)", everything)
    assert "smokes ≠" not in everything


@each_method
def test_the_rulesets_sum_up_the_training_rows(method):
    data, model = mixed(), mixed_model(method)
    for code, ruleset in enumerate(rulesets_table(model)):
        coverage = model.coverage(data)[:, code]
        own, rest = coverage[code == data.Y], coverage[code != data.Y]
        points = model.estimator.rules_.points[find_rules(model, ruleset[0].value)]
        assert ruleset["Generated"] >= ruleset["Kept"] == np.isnan(points).sum()
        assert float(ruleset["Uniformity"]) == pytest.approx(own.std())
        assert float(ruleset["Midpoint"]) == pytest.approx((own.mean() + rest.mean()) / 2)


def test_rules_are_found_by_class_and_feature():
    model = mixed_model()
    expected = [
        index
        for index, rule in enumerate(rules_table(model))
        if rule["Class"] == "high" and "colour" in rule["Rule"].value
    ]
    assert find_rules(model, "high", "colour").tolist() == expected != []


@each_method
def test_covered_data_is_what_the_printed_rules_cover(method):
    model, data = mixed_model(method), with_values_reversed(mixed(seed=1))
    chosen = [0, 7, model.n_rules - 1]
    covered = cover_matrix(rules_table(model)[chosen], data)
    assert np.array_equal(covered_data(model, data, chosen).ids, data.ids[covered.any(axis=0)])
    both = covered_data(model, data, chosen[:2], require_all=True)
    assert np.array_equal(both.ids, data.ids[covered[:2].all(axis=0)])
    assert not len(covered_data(model, data, [], require_all=True))


def test_rules_may_be_given_as_a_mask_or_as_rows_of_their_table():
    model, data = mixed_model(), mixed(seed=1)
    rules, chosen = rules_table(model), [5, model.n_rules - 1]
    expected = data.ids[cover_matrix(rules[chosen], data).any(axis=0)]
    for given in rules[chosen], np.isin(np.arange(model.n_rules), chosen):
        assert np.array_equal(covered_data(model, data, given).ids, expected)
    assert len(covered_data(model, data, rules[5])) == cover_matrix(rules[5:6], data).sum()


def test_distinct_rules_count_their_copies():
    rules = rules_table(small_learner()(Table("titanic")))
    counts = Counter((rule["Class"].value, rule["Rule"].value) for rule in rules)
    distinct = distinct_rules(rules)
    assert len(distinct) == len(counts) < len(rules)
    found = {(rule["Class"].value, rule["Rule"].value): rule["Copies"] for rule in distinct}
    assert found == counts
    assert np.array_equal(rules[distinct.get_column("Index").astype(int)].metas, distinct.metas)


@each_method
def test_an_explanation_agrees_with_the_prediction_and_the_printed_rules(method):
    model, row = mixed_model(method), mixed(seed=1)[4:5]
    explanation, rules = explain(model, row[0]), rules_table(model)
    probabilities = model(row, model.Probs)[0]
    assert explanation.prediction == row.domain.class_var.values[int(model(row)[0])]
    assert explanation.probability == pytest.approx(probabilities.max())
    assert explanation.classes.get_column("Probability") == pytest.approx(probabilities)
    covering = rules[cover_matrix(rules, row)[:, 0]]
    assert np.array_equal(explanation.rules.X, covering.X, equal_nan=True)
    assert np.array_equal(explanation.rules.metas, covering.metas)
    assert np.array_equal(explain(model, row, rules).rules.metas, covering.metas)
    counts = np.bincount(covering.get_column("Class").astype(int), minlength=3)
    assert np.array_equal(explanation.classes.get_column("Covering rules"), counts)


def test_the_points_of_the_printed_rules_and_the_trend_give_the_number():
    model, data = numeric_model(), numeric(seed=1)
    for rules in rules_table(model), distinct_rules(rules_table(model)):
        points = rules.get_column("Points") @ cover_matrix(rules, data)
        assert model.estimator.trend(data.X) + points == pytest.approx(model(data))
    covered, is_above = cover_matrix(rules, numeric()), numeric().Y.mean() < numeric().Y
    for title, side in ("Above mean", is_above), ("Below mean", ~is_above):
        assert rules.get_column(title) == pytest.approx(covered[:, side].mean(axis=1), abs=1e-4)
    assert np.array_equal(
        covered_data(model, data, rules[3]).ids, data.ids[covers(rules[3]["Rule"].value, data)]
    )


def test_a_model_without_rules_gives_empty_tables():
    model = small_learner()(ruleless())
    explanation = explain(model, ruleless()[0])
    assert len(rules_table(model)) == len(explanation.rules) == 0
    assert not explanation.conditions.get_column("Contribution").any()
    assert (explanation.prediction, explanation.probability) == ("a", 0.75)


def test_too_many_rules_are_refused_with_advice(monkeypatch):
    monkeypatch.setattr("orangecontrib.discern.rules.MAX_LISTED_RULES", 10)
    with pytest.raises(ValueError, match="at most 10 can be listed"):
        rules_table(mixed_model())


def test_the_rules_can_be_saved_as_a_table(tmp_path):
    rules, path = rules_table(mixed_model()), str(tmp_path / "rules.tab")
    rules.save(path)
    assert np.array_equal(Table(path).get_column("Rule"), rules.get_column("Rule"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: find_rules(model, "none"), "no ruleset for 'none'"),
        (lambda _: find_rules(numeric_model(), "high"), "model of classes"),
        (lambda _: rulesets_table(numeric_model()), "model of classes"),
        (lambda model: find_rules(model, feature="age"), "'age' is not among"),
        (lambda model: covered_data(model, mixed(), [-1]), "indices 0 to"),
        (lambda model: covered_data(model, mixed(), [model.n_rules]), "indices 0 to"),
        (lambda model: covered_data(model, mixed(), [0.5]), "indices 0 to"),
        (lambda model: covered_data(model, mixed(), [True, False]), "one entry for each"),
        (lambda model: explain(model, mixed()), "one row"),
        (lambda model: explain(model, mixed()[0], rules_table(model)[::-1]), "in its order"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(mixed_model())
