"""Conditions and rules as text, in the names, values and dates of the user's table."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Variable

_RULES_AT_ONCE = 2000

_TEMPLATES = {
    ">": "{name} > {value}",
    "<=": "{name} ≤ {value}",
    "==": "{name} = {value}",
    "!=": "{name} ≠ {value}",
    "known": "{name} is known",
    "missing": "{name} is missing",
}

# Conditions on one feature read as one. The key is the operator, whether the condition
# continues the one before it, and whether the next one continues it.
_JOINED_TEMPLATES = {
    (">", False, True): "{value} < {name}",
    ("<=", True, False): " ≤ {value}",
    ("!=", False, True): "{name} not in {{{value}",
    ("!=", True, True): ", {value}",
    ("!=", True, False): ", {value}}}",
}


def condition_text(variable: Variable, operator: str, value: float) -> str:
    """One condition, such as `age > 54.5`."""
    if operator == "!=" and len(variable.values) == 2:
        operator, value = "==", 1 - value
    return _TEMPLATES[operator].format(name=variable.name, value=_value_text(variable, value))


def rule_texts(
    rules: Any, features: Sequence[Variable], callback: Callable[[float], object]
) -> np.ndarray:
    """Each rule of the core's `RuleTable`, such as `40 < age ≤ 54.5 and gender = male`."""
    opens_rule = np.zeros(len(rules.feature), bool)
    opens_rule[rules.offsets[:-1]] = True
    continues = ~opens_rule & (rules.feature == np.roll(rules.feature, 1))
    places = opens_rule, continues, np.roll(continues, -1)
    # A million conditions are a few thousand distinct ones, so each is worded once.
    value_codes, values = pd.factorize(rules.value, use_na_sentinel=False)
    shape = len(features), len(rules.OPERATORS), max(len(values), 1), 2, 2, 2
    kinds, distinct = pd.factorize(
        np.ravel_multi_index((rules.feature, rules.operator, value_codes, *places), shape)
    )
    wordings = [
        _piece(features[feature], rules.OPERATORS[operator], values[code], *map(bool, place))
        for feature, operator, code, *place in np.transpose(
            np.unravel_index(distinct, shape)
        ).tolist()
    ]
    piece_of_kind = np.array(wordings, dtype=object)
    texts = np.empty(len(rules.ruleset), dtype=object)
    for first in range(0, len(texts), _RULES_AT_ONCE):
        callback(first / len(texts))
        offsets = rules.offsets[first : first + _RULES_AT_ONCE + 1]
        pieces = piece_of_kind[kinds[offsets[0] : offsets[-1]]].tolist()
        spans = pairwise((offsets - offsets[0]).tolist())
        texts[first : first + _RULES_AT_ONCE] = ["".join(pieces[start:end]) for start, end in spans]
    return texts


def _piece(
    variable: Variable,
    operator: str,
    value: float,
    opens_rule: bool,
    continues: bool,
    continued: bool,
) -> str:
    """A condition's part of the text of its rule."""
    if continues or continued:
        template = _JOINED_TEMPLATES[operator, continues, continued]
        text = template.format(name=variable.name, value=_value_text(variable, value))
    else:
        text = condition_text(variable, operator, value)
    return text if opens_rule or continues else f" and {text}"


def _value_text(variable: Variable, value: float) -> str:
    if np.isnan(value):
        return ""
    if variable.is_discrete:
        return variable.values[int(value)]
    if variable.is_time and (variable.have_date or variable.have_time):
        return variable.repr_val(value)
    # Not the variable's own format: a rounded threshold would be another rule.
    return repr(float(value)).removesuffix(".0")
