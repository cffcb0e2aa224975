"""Conditions and rules as text, in the names, values and dates of the user's table.

A condition has one spelling, the shortest. A name or value that would read as part of a condition
stands in quotes.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Variable
from Orange.util import dummy_callback

_RULES_AT_ONCE = 2000

_COMPARES = re.compile("[<>=≤≥≠]")
_AMBIGUOUS = re.compile(f"{_COMPARES.pattern}| and |^$")


def outcome_text(variable: Variable, value: float) -> str:
    """That a variable has a value, such as `diameter narrowing = 1`, `age = 63`, or is missing."""
    name = _quoted(variable.name)
    if not np.isfinite(value):
        return f"{name} is missing"
    if not variable.is_discrete:
        return f"{name} = {variable.repr_val(value)}"
    category = variable.values[int(value)]
    if _COMPARES.search(variable.name) and set(variable.values) == {"0", "1"}:
        return f"{name} is {'true' if category == '1' else 'false'}"
    return f"{name} = {_quoted(category)}"


def rule_texts(
    rules: Any, features: Sequence[Variable], callback: Callable[[float], object] = dummy_callback
) -> np.ndarray:
    """Each rule of the core's `RuleTable`, such as `40 < age ≤ 54.5 and gender = male`."""
    # A clause is all that a rule asks of one feature.
    starts = np.flatnonzero(
        np.diff(rules.rule_of_condition, prepend=-1) | np.diff(rules.feature, prepend=-1)
    )
    stops = np.append(starts, len(rules.feature))[1:]
    # A million clauses are a few thousand distinct ones, so each is worded once.
    kinds = _kinds_of_clauses(rules, starts, stops)
    examples = np.zeros(kinds.max(initial=-1) + 1, np.int64)
    examples[kinds] = np.arange(len(kinds))
    wordings = np.empty(len(examples), object)
    for kind, (start, stop) in enumerate(zip(starts[examples], stops[examples], strict=True)):
        operators = [rules.OPERATORS[each] for each in rules.operator[start:stop].tolist()]
        variable = features[rules.feature[start]]
        wordings[kind] = _clause(variable, operators, rules.value[start:stop].tolist())

    first_clauses = np.searchsorted(starts, rules.offsets)
    texts = np.empty(len(rules.ruleset), object)
    for first in range(0, len(texts), _RULES_AT_ONCE):
        callback(first / len(texts))
        offsets = first_clauses[first : first + _RULES_AT_ONCE + 1]
        clauses = wordings[kinds[offsets[0] : offsets[-1]]].tolist()
        texts[first : first + _RULES_AT_ONCE] = [
            " and ".join(clauses[start:stop]) or "always"
            for start, stop in pairwise((offsets - offsets[0]).tolist())
        ]
    return texts


def _kinds_of_clauses(rules: Any, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Numbers from 0, equal for clauses that have the same conditions."""
    value_codes, values = pd.factorize(rules.value, use_na_sentinel=False)
    conditions, distinct = pd.factorize(
        (rules.feature * len(rules.OPERATORS) + rules.operator) * len(values) + value_codes
    )
    kinds, longer = conditions[starts], np.arange(len(starts))
    for place in range(1, (stops - starts).max(initial=0)):
        longer = longer[starts[longer] + place < stops[longer]]
        continued = kinds[longer] * len(distinct) + conditions[starts[longer] + place]
        kinds[longer] = kinds.max() + 1 + pd.factorize(continued)[0]
    return pd.factorize(kinds)[0]


def _clause(variable: Variable, operators: list[str], values: list[float]) -> str:
    name, operator = _quoted(variable.name), operators[0]
    if operator in ("known", "missing"):
        return f"{name} is {operator}"
    if operator == "==":
        return outcome_text(variable, values[0])
    if operator == "!=":
        return _excluding(variable, set(map(int, values)))
    cuts = [_cut_text(variable, value) for value in values]
    if len(cuts) == 2:
        return f"{cuts[0]} < {name} ≤ {cuts[1]}"
    return f"{name} {'>' if operator == '>' else '≤'} {cuts[0]}"


def _excluding(variable: Variable, excluded: set[int]) -> str:
    """By the categories that are ruled out or by those that remain, whichever are fewer."""
    name = _quoted(variable.name)
    if len(variable.values) <= 2 * len(excluded):
        left = set(range(len(variable.values))) - excluded
        if len(left) == 1:
            return outcome_text(variable, left.pop())
        return f"{name} in {_listed(variable, left)}"
    if len(excluded) == 1:
        return f"{name} ≠ {_quoted(variable.values[min(excluded)])}"
    return f"{name} not in {_listed(variable, excluded)}"


def _listed(variable: Variable, codes: Collection[int]) -> str:
    values = [variable.values[code] for code in sorted(codes)]
    texts = [f'"{value}"' if ", " in value else _quoted(value) for value in values]
    return f"{{{', '.join(texts)}}}"


def _quoted(text: str) -> str:
    return f'"{text}"' if _AMBIGUOUS.search(text) else text


def _cut_text(variable: Variable, value: float) -> str:
    if variable.is_time and (variable.have_date or variable.have_time):
        return variable.repr_val(value)
    # Not the variable's own format: a rounded threshold would be another rule.
    return repr(value).removesuffix(".0")
