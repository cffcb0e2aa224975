"""Conditions and rules as text, in the names, values and dates of the user's table."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Variable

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


def rule_texts(rules: Any, features: Sequence[Variable]) -> np.ndarray:
    """Each rule of the core's `RuleTable`, such as `40 < age ≤ 54.5 and gender = male`."""
    opens_rule = np.zeros(len(rules.feature), bool)
    opens_rule[rules.offsets[:-1]] = True
    continues = ~opens_rule & (rules.feature == np.roll(rules.feature, 1))
    conditions = pd.DataFrame(
        {
            "feature": rules.feature,
            "operator": rules.operator,
            "value": rules.value,
            "opens_rule": opens_rule,
            "continues": continues,
            "continued": np.roll(continues, -1),
        }
    )
    # A million conditions are a few thousand distinct ones, so each is worded once.
    kinds = conditions.groupby(list(conditions), dropna=False, sort=False).ngroup()
    wordings = [
        _piece(features[feature], rules.OPERATORS[operator], *others)
        for feature, operator, *others in conditions[~kinds.duplicated()].itertuples(index=False)
    ]
    pieces = np.array(wordings, dtype=object)[kinds].tolist()
    spans = pairwise(rules.offsets.tolist())
    return np.array(["".join(pieces[start:end]) for start, end in spans], dtype=object)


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
