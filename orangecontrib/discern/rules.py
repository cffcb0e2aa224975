"""The rules of a Stochastic Discrimination model as tables: what the Rules widget shows."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Instance, Table, Variable
from Orange.util import dummy_callback

from orangecontrib.discern.classification import StochasticDiscriminationModel
from orangecontrib.discern.results import CLASS, result_table
from orangecontrib.discern.tables import as_table
from orangecontrib.discern.wording import clause_text, rule_texts

MAX_LISTED_RULES = 3_000_000


class Explanation(NamedTuple):
    """Why a row got its class."""

    prediction: str
    probability: float
    classes: Table  # per ruleset: the probability, and how many of its rules cover the row
    rules: Table  # those that cover the row
    conditions: Table  # per class, what these rules ask for, the most frequent first


def rulesets_table(model: StochasticDiscriminationModel) -> Table:
    """One row per ruleset: its size, and its coverage of the training rows."""
    estimator = model.estimator
    columns = {
        CLASS: model.ruleset_codes,
        "Generated": estimator.n_generated_,
        "Kept": estimator.n_kept_,
        "Uniformity": np.where(estimator.n_kept_ > 0, estimator.uniformity_, np.nan),
        "Class mean": estimator.class_coverage_,
        "Rest mean": estimator.rest_coverage_,
        "Midpoint": estimator.midpoint_,
        "Ran out of attempts": estimator.budget_exhausted_,
    }
    return result_table("Rulesets", columns, model.domain.class_var)


def rules_table(
    model: StochasticDiscriminationModel,
    progress_callback: Callable[[float], object] = dummy_callback,
) -> Table:
    """One row per rule, with the shares of the training rows that it covers."""
    rules = _listable(model).rules_
    columns = {
        "Index": np.arange(len(rules.ruleset)),
        CLASS: model.ruleset_codes[rules.ruleset],
        "Length": rules.lengths,
        "Class share": rules.class_share,
        "Rest share": rules.rest_share,
        "Enrichment": rules.enrichment,
        "Rule": rule_texts(rules, model.domain.attributes, progress_callback),
    }
    return result_table("Rules", columns, model.domain.class_var)


def distinct_rules(rules: Table) -> Table:
    """Of a `rules_table`, each rule of a class once, with the number of its Copies."""
    class_var = rules.domain[CLASS]
    seen: dict[str, int] = {}
    texts = np.fromiter(map(seen.setdefault, rules.get_column("Rule"), range(len(rules))), int)
    kinds = texts * len(class_var.values) + rules.get_column(CLASS).astype(int)
    _, first, copies = np.unique(kinds, return_index=True, return_counts=True)
    order = np.argsort(first)
    distinct = rules[first[order]]
    column = ContinuousVariable("Copies", number_of_decimals=0)
    return distinct.add_column(column, copies[order])


def find_rules(
    model: StochasticDiscriminationModel,
    class_name: str | None = None,
    feature: Variable | str | None = None,
) -> np.ndarray:
    """The indices of the rules that are for a class and have a condition on a feature."""
    rules = _listable(model).rules_
    wanted = np.ones(len(rules.ruleset), bool)
    if class_name is not None:
        wanted &= rules.ruleset == model.ruleset_of(class_name)
    if feature is not None:
        names = [variable.name for variable in model.domain.attributes]
        name = feature.name if isinstance(feature, Variable) else feature
        if name not in names:
            raise ValueError(f"{name!r} is not among the features of the model.")
        wanted &= rules.using(names.index(name))
    return np.flatnonzero(wanted)


def covered_data(
    model: StochasticDiscriminationModel,
    data: Table,
    rules: Table | Sequence[int] | np.ndarray,
    require_all: bool = False,
) -> Table:
    """The rows that any of some rules covers, or that all of them do.

    The rules are rows of `rules_table(model)`, their indices, or a mask over all of them.
    """
    indices = _rule_indices(model, rules)
    counts = _listable(model).covered_rows(model.features_of(data), indices)
    return data[counts >= (max(len(indices), 1) if require_all else 1)]


def explain(
    model: StochasticDiscriminationModel, row: Table | Instance, rules: Table | None = None
) -> Explanation:
    """Explain the prediction for one row. Pass `rules_table(model)` if it is at hand."""
    row = as_table(row)
    if rules is not None and not np.array_equal(
        rules.get_column("Index"), np.arange(model.n_rules)
    ):
        raise ValueError("rules must be the whole of rules_table(model), in its order.")
    if len(row) != 1:
        raise ValueError(f"An explanation is for one row, but the data has {len(row)}.")
    estimator, class_var = _listable(model), model.domain.class_var
    values = model.features_of(row)
    probabilities = model.predict(values)[0]
    covering = estimator.covering_rules(values)
    n_covering = np.bincount(estimator.rules_.ruleset[covering], minlength=len(estimator.n_kept_))
    classes = {
        CLASS: model.ruleset_codes,
        "Probability": probabilities[model.ruleset_codes],
        "Covering rules": n_covering,
        "Coverage": estimator.coverage(values)[0],
        "Midpoint": estimator.midpoint_,
    }
    return Explanation(
        class_var.values[probabilities.argmax()],
        float(probabilities.max()),
        result_table("Classes", classes, class_var),
        (rules_table(model) if rules is None else rules)[covering],
        _recurring_conditions(model, values, n_covering),
    )


def _rule_indices(
    model: StochasticDiscriminationModel, rules: Table | Sequence[int] | np.ndarray
) -> np.ndarray:
    if isinstance(rules, Table | Instance):
        rules = as_table(rules).get_column("Index")
    given = np.asarray(rules)
    if given.dtype == bool:
        if given.shape != (model.n_rules,):
            raise ValueError(f"A mask needs one entry for each of the {model.n_rules} rules.")
        return np.flatnonzero(given)
    indices = np.unique(given)
    if ((indices < 0) | (indices >= model.n_rules) | (indices % 1 != 0)).any():
        raise ValueError(f"The model's rules have the indices 0 to {model.n_rules - 1}.")
    return indices.astype(np.int64)


def _listable(model: StochasticDiscriminationModel) -> Any:
    """The estimator, unless spelling out its rules would exhaust the memory."""
    if model.n_rules > MAX_LISTED_RULES:
        raise ValueError(
            f"The model has {model.n_rules:,} rules, and at most {MAX_LISTED_RULES:,} can be "
            "listed. Fit it with fewer rules per row, or on a sample of the rows."
        )
    return model.estimator


def _recurring_conditions(
    model: StochasticDiscriminationModel, values: np.ndarray, n_covering: np.ndarray
) -> Table:
    estimator, features = model.estimator, model.domain.attributes
    # Counted by wording: of a feature with two values, "≠ no" and "= yes" are one condition.
    found: Counter[tuple[int, str]] = Counter()
    for ruleset in np.flatnonzero(n_covering):
        recurring = estimator.recurring_conditions(values, ruleset)
        for feature, operator, value, count in zip(*recurring, strict=True):
            text = clause_text(
                features[feature], [estimator.rules_.OPERATORS[operator]], [float(value)]
            )
            found[ruleset, text] += count
    ranked = found.most_common()
    rulesets = np.array([ruleset for (ruleset, _), _ in ranked], int)
    counts = np.array([count for _, count in ranked], int)
    columns = {
        CLASS: model.ruleset_codes[rulesets],
        "Rules": counts,
        "Share": counts / n_covering[rulesets],
        "Condition": np.array([text for (_, text), _ in ranked], object),
    }
    return result_table("Conditions", columns, model.domain.class_var)
