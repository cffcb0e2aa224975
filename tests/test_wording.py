from types import SimpleNamespace

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, TimeVariable

from orangecontrib.discern.core.rules.conditions import OPERATORS
from orangecontrib.discern.core.rules.listing import RuleTable
from orangecontrib.discern.wording import outcome_text, rule_texts

FEATURES = SimpleNamespace(
    age=ContinuousVariable("age", number_of_decimals=0),
    three=DiscreteVariable("a", tuple("012")),
    five=DiscreteVariable("town", ("A", "B", "C", "D, E", "F")),
    sugar=DiscreteVariable("sugar > 120", ("1", "0")),
    binned=DiscreteVariable("pay", ("< 5", "≥ 5")),
    born=TimeVariable("born", have_date=1),
)


def worded(*rules):
    """Each rule is a list of (feature, operator, value)."""
    names, conditions = list(vars(FEATURES)), [each for rule in rules for each in rule]
    blank = np.zeros(len(rules))
    table = RuleTable(
        ruleset=blank,
        class_share=blank,
        rest_share=blank,
        offsets=np.cumsum([0, *map(len, rules)]),
        feature=np.array([names.index(name) for name, _, _ in conditions], int),
        operator=np.array([OPERATORS.index(sign) for _, sign, _ in conditions], np.uint8),
        value=np.array([value for _, _, value in conditions], float),
        points=blank,
    )
    return rule_texts(table, list(vars(FEATURES).values())).tolist()


def test_each_condition_has_its_simplest_spelling():
    expected = [
        ("a = 1", [("three", "==", 1)]),
        ("a = 1", [("three", "!=", 0), ("three", "!=", 2)]),
        ("a ≠ 0", [("three", "!=", 0)]),
        ("always", []),
        ("town not in {A, B}", [("five", "!=", 0), ("five", "!=", 1)]),
        ('town in {"D, E", F}', [("five", "!=", code) for code in range(3)]),
        ('"sugar > 120" is false', [("sugar", "==", 1)]),
        ('"sugar > 120" is false', [("sugar", "!=", 0)]),
        ('pay = "≥ 5"', [("binned", "!=", 0)]),
        ("age > 40.25 and a is known", [("age", ">", 40.25), ("three", "known", np.nan)]),
        ("40.25 < age ≤ 54", [("age", ">", 40.25), ("age", "<=", 54)]),
        ("born ≤ 1970-01-02", [("born", "<=", 86_400)]),
    ]
    assert worded(*(rule for _, rule in expected)) == [text for text, _ in expected]
    assert worded() == []


@pytest.mark.parametrize(
    ("value", "text"), [(63, "age = 63"), (np.nan, "age is missing"), (np.inf, "age is missing")]
)
def test_a_value_is_named_with_its_variable(value, text):
    assert outcome_text(FEATURES.age, value) == text
