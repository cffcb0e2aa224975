"""Short Rules in scripts: the printed card is the model, and the comparison is honest."""

import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from Orange.preprocess.preprocess import Preprocess

from orangecontrib.discern import comparison
from orangecontrib.discern.comparison import compare, unseen_rows
from orangecontrib.discern.modelling import ShortRulesLearner
from orangecontrib.discern.scorecard import Scorecard
from tests.learning_cases import (
    covers,
    mixed,
    mixed_model,
    numeric,
    separable,
    table,
    with_values_reversed,
)

DATA = Path(__file__).parent / "data"


def two_classes(seed=0):
    data = mixed(seed=seed)
    domain = Domain(data.domain.attributes, DiscreteVariable("ill", ("no", "yes")))
    return Table.from_numpy(domain, data.X, (data.Y > 0) * 1.0)


@cache
def fitted(make):
    return ShortRulesLearner()(make())


def by_hand(card, data):
    """Which lines apply to each row, by their text alone."""
    return np.array([np.ones(len(data), bool), *(covers(rule, data) for rule in card.rules[1:])]).T


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("class_name", [None, "no"])
def test_the_card_gives_the_probability_of_either_class(class_name):
    model, data = fitted(two_classes), two_classes(seed=1)
    card = Scorecard(model, class_name)
    assert card.subject == f"ill = {class_name or 'yes'}"
    points = list(map(number, card.point_texts))
    assert points[1:] == sorted(points[1:], reverse=True)
    odds = 2 ** (by_hand(card, data) @ points / 10)
    assert_allclose(odds / (1 + odds), model(data, model.Probs)[:, int(class_name is None)])
    assert card.probabilities[10] == pytest.approx(2 / 3)


def test_the_card_gives_the_probabilities_of_many_classes():
    model, data = fitted(mixed), mixed(seed=1)
    card = Scorecard(model)
    lines = [dict(re.findall(r"(\S+) ([+−]\d+)", text)) for text in card.point_texts]
    points = [[number(line.get(name, "0")) for name in card.classes] for line in lines]
    odds = 2 ** (by_hand(card, data) @ points / 10)
    assert_allclose(odds / odds.sum(axis=1, keepdims=True), model(data, model.Probs))


def test_the_printed_card_gives_the_number():
    model, data = fitted(numeric), numeric(seed=1)
    card = Scorecard(model)
    points = [number(line.split()[0]) for line in str(card).splitlines()[1:-1]]
    assert_allclose(by_hand(card, data) @ points, model(data), rtol=1e-14)


@pytest.mark.parametrize("make", [two_classes, mixed, numeric])
def test_the_table_counts_each_line_in_training_and_held_out_rows(make):
    training, test = make(), make(seed=1).copy()
    with test.unlocked():
        test.Y[:9] = np.nan
        test.set_weights()
        test.W[:] = 1 + np.arange(len(test)) % 3
    card = Scorecard(fitted(make))
    lines = card.table(training, test)
    kind = "mean" if make is numeric else "share"
    own = lines.get_column("Class") if make is mixed else np.ones(len(lines))
    for title, data, weights in ("Training", training, np.ones(150)), ("Held-out", test, test.W):
        for line, rows in enumerate(by_hand(card, data).T):
            assert_array_equal(card.rows(data, [line]), np.flatnonzero(rows))
            rows &= ~np.isnan(data.Y)
            size = "Held-out weight" if data is test else "Training rows"
            assert lines[line][size] == weights[rows].sum()
            outcomes = data.Y[rows] if make is numeric else data.Y[rows] == own[line]
            expected = np.average(outcomes, weights=weights[rows])
            assert lines[line][f"{title} {kind}"].value == pytest.approx(expected)


def test_values_are_matched_by_name():
    card, data = Scorecard(fitted(mixed)), mixed(seed=1)
    assert_array_equal(card.table(data).X, card.table(with_values_reversed(data)).X)


def test_a_new_category_counts_as_missing_and_the_card_says_so():
    def towns(names, codes):
        domain = Domain([DiscreteVariable("town", names)], DiscreteVariable("y", ("no", "yes")))
        return Table.from_numpy(domain, codes[:, None], (codes > 0) * 1.0)

    card = Scorecard(ShortRulesLearner()(towns(tuple("abcd"), np.arange(200.0) % 4)))
    new, missing = card.covers(towns(("new",), np.array([0, np.nan])))
    assert len(new) > 1
    assert_array_equal(new, missing)
    assert "not seen in training counts as missing" in str(card)


def test_the_points_for_a_date_have_a_unit():
    data = numeric()
    domain = Domain(data.domain.attributes, TimeVariable("due", have_date=True))
    card = Scorecard(ShortRulesLearner()(Table.from_numpy(domain, data.X, 1e9 + 1e6 * data.Y)))
    assert str(card).startswith("Points for due, in seconds\n")
    assert "since the start of 1970" in card.instructions


def test_a_declared_class_without_rows_is_not_on_the_card():
    data = separable(classes="abc")
    model = ShortRulesLearner()(data)
    assert Scorecard(model).subject == "y = b"
    assert not model(data, model.Probs)[:, 2].any()
    with pytest.raises(ValueError, match="'c'"):
        Scorecard(model, "c")
    with pytest.raises(TypeError, match="Short Rules"):
        Scorecard(mixed_model())


@pytest.mark.parametrize(("make", "name"), [(mixed, "classes"), (numeric, "numbers")])
def test_a_frozen_model_reads_and_predicts_as_when_it_was_saved(make, name):
    model = pickle.loads((DATA / f"short-{name}-v2.pkcls").read_bytes())
    with np.load(DATA / "short-v2.npz") as frozen:
        data = Table.from_numpy(Domain(make().domain.attributes), frozen["X"])
        assert_allclose(model(data, int(name == "classes")), frozen[name], rtol=1e-12)
        assert_array_equal(Scorecard(model).points, frozen[f"{name}.points"])


def test_a_saved_model_holds_no_rows():
    model = ShortRulesLearner()(mixed())
    model.instances = mixed()
    saved = pickle.dumps(model)
    assert b"note" not in saved
    assert not any(value.tobytes() in saved for value in mixed().X[:, 0] if not np.isnan(value))


def noisy_units(n_units, n_repeats, jitter, named):
    """Simulated rows whose class can be told only by recognising their unit."""
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(n_units), n_repeats)
    X = rng.normal(size=(n_units, 4))[units] + jitter * rng.normal(size=(len(units), 4))
    data = table(X, rng.permutation(n_units)[units] % 2)
    names = np.array([f"p{unit}" for unit in units], object)
    return data.add_column(StringVariable("patient"), names) if named else data


@pytest.mark.parametrize(("jitter", "named"), [(0, False), (0.1, True)])
def test_copies_and_units_are_held_out_together(jitter, named):
    result = compare(ShortRulesLearner(n_rules=3), noisy_units(80, 4, jitter, named))
    assert result.table[0]["Full model"] < 0.7
    assert ("80 patients" in result.method) == named


def as_counts(data):
    cells, counts = np.unique(np.column_stack([data.X, data.Y]), axis=0, return_counts=True)
    return Table.from_numpy(data.domain, cells[:, :-1], cells[:, -1], W=counts * 1.0)


def test_a_table_of_counts_costs_what_it_would_written_out():
    people, learner = Table("titanic"), ShortRulesLearner(n_rules=3)
    result = compare(learner, as_counts(people))
    assert_allclose(result.table.X, compare(learner, people).table.X, atol=0.03)
    assert "2,201 held-out rows" in result.method


def test_other_counts_of_the_same_rows_are_held_out_but_the_same_counts_are_not():
    people = Table("titanic")
    training, test = as_counts(people[::3]), as_counts(people[1::3])
    assert len(unseen_rows(test, training)) == len(test)
    for same in training, as_counts(people[::3]):
        with pytest.raises(ValueError, match="Every test row is a training row"):
            compare(ShortRulesLearner(), training, same)


def test_preprocessors_never_see_the_held_out_rows(monkeypatch):
    class Spy(Preprocess):
        def __call__(self, data):
            seen.append(set(data.ids))
            return data

    monkeypatch.setattr(comparison, "ENOUGH_ROWS", 40)
    seen, data = [], numeric()
    result = compare(ShortRulesLearner(Spy(), n_rules=3), data)
    assert "60 held-out rows in 2 of 5 folds" in result.method
    assert list(map(len, seen)) == [120] * 4
    assert seen[:2] == seen[2:]


def test_with_test_data_the_figures_are_those_of_the_very_list():
    data, model = two_classes(seed=1), fitted(two_classes)
    result = compare(ShortRulesLearner(), two_classes(), data)
    short, full, difference = result.table.X[1]
    assert short == pytest.approx(np.mean(model(data) == data.Y))
    assert difference == pytest.approx(short - full)


def test_training_rows_and_their_copies_are_not_held_out():
    data = separable()
    assert_array_equal(unseen_rows(data, data[:40]).ids, data.ids[40:])
    assert len(unseen_rows(table(data.X, data.Y), data[:40])) == 20
    people = Table("titanic")  # whose equal rows are different people
    assert len(unseen_rows(people[::2], people[1::2])) == len(people[::2])


def test_what_cannot_be_compared_is_refused_with_the_cause():
    data, learner = separable(), ShortRulesLearner()
    with pytest.raises(ValueError, match="too few"):
        compare(learner, data[:6])
    other = separable(seed=1).transform(Domain(data.domain.attributes, ContinuousVariable("z")))
    with pytest.raises(ValueError, match="No held-out row has a value of 'y'"):
        compare(learner, data, other)
