"""The rules of a Stochastic Discrimination model as tables: what the Rules widget shows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Instance, Table, Variable
from Orange.util import dummy_callback

from orangecontrib.discern.classification import StochasticDiscriminationModel, for_classes
from orangecontrib.discern.contributions import contributions, row_contributions
from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.results import CLASS, result_table
from orangecontrib.discern.tables import as_table
from orangecontrib.discern.wording import rule_texts

MAX_LISTED_RULES = 3_000_000


class Explanation(NamedTuple):
    """Why a row got its class or number."""

    prediction: str | float
    probability: float | None  # of the predicted class
    classes: Table | None  # per ruleset: the probability, and how many of its rules cover the row
    rules: Table  # those that cover the row
    conditions: Table  # the row's values with their contributions, the largest first
    base_rate: float  # to which the contributions are added


def rulesets_table(model: StochasticDiscriminationModel) -> Table:
    """One row per ruleset: its size, and its coverage of the training rows."""
    estimator = for_classes(model).estimator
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
    model: RuleModel, progress_callback: Callable[[float], object] = dummy_callback
) -> Table:
    """One row per rule, with its points and the shares of the training rows that it covers."""
    rules = _listable(model).rules_
    return _tabulated(model, rules, np.arange(model.n_rules), progress_callback)


def _tabulated(
    model: RuleModel, rules: Any, indices: np.ndarray, callback: Callable[[float], object]
) -> Table:
    if isinstance(model, StochasticDiscriminationModel):
        figures = {
            CLASS: model.ruleset_codes[rules.ruleset],
            "Length": rules.lengths,
            "Class share": rules.class_share,
            "Rest share": rules.rest_share,
            "Enrichment": rules.enrichment,
        }
    else:
        raises = rules.ruleset == 1
        figures = {
            "Length": rules.lengths,
            "Above mean": np.where(raises, rules.class_share, rules.rest_share),
            "Below mean": np.where(raises, rules.rest_share, rules.class_share),
        }
    columns = {
        "Index": indices,
        **figures,
        "Points": rules.points,
        "Rule": rule_texts(rules, model.domain.attributes, callback),
    }
    return result_table("Rules", columns, model.domain.class_var)


def distinct_rules(rules: Table) -> Table:
    """Of a `rules_table`, each rule of a class once, with its Copies and the Points of them all."""
    kinds = pd.factorize(rules.get_column("Rule"))[0]
    if CLASS in rules.domain:
        kinds = pd.factorize(kinds * len(rules.domain[CLASS].values) + rules.get_column(CLASS))[0]
    # Kinds are numbered as they first appear, so the rules stay in their order.
    _, first, copies = np.unique(kinds, return_index=True, return_counts=True)
    points = pd.Series(rules.get_column("Points")).groupby(kinds).sum(min_count=1)
    distinct = rules[first].add_column(ContinuousVariable("Copies", number_of_decimals=0), copies)
    with distinct.unlocked(distinct.X):
        distinct.set_column("Points", points.to_numpy())
    return distinct


def find_rules(
    model: RuleModel,
    class_name: str | None = None,
    feature: Variable | str | None = None,
) -> np.ndarray:
    """The indices of the rules that are for a class and have a condition on a feature."""
    rules = _listable(model).rules_
    wanted = np.ones(len(rules.ruleset), bool)
    if class_name is not None:
        wanted &= rules.ruleset == for_classes(model).ruleset_of(class_name)
    if feature is not None:
        names = [variable.name for variable in model.domain.attributes]
        name = feature.name if isinstance(feature, Variable) else feature
        if name not in names:
            raise ValueError(f"{name!r} is not among the features of the model.")
        wanted &= rules.using(names.index(name))
    return np.flatnonzero(wanted)


def covered_data(
    model: RuleModel,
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
    model: RuleModel,
    row: Table | Instance,
    rules: Table | None = None,
    class_name: str | None = None,
    background: Table | None = None,
) -> Explanation:
    """Explain the prediction for one row. Pass `rules_table(model)` if it is at hand.

    The contributions are as in `contributions_table`. They are unknown for a model that was
    saved in format 1, unless there is a background.
    """
    row = as_table(row)
    if rules is not None and not np.array_equal(
        rules.get_column("Index"), np.arange(model.n_rules)
    ):
        raise ValueError("rules must be the whole of rules_table(model), in its order.")
    if len(row) != 1:
        raise ValueError(f"An explanation is for one row, but the data has {len(row)}.")
    estimator, values = _listable(model), model.features_of(row)
    indices = estimator.covering_rules(values)
    if rules is None:
        covering = _tabulated(model, estimator.rules_.take(indices), indices, dummy_callback)
    else:
        covering = rules[indices]
    moves, base_rate = np.full(values.shape[1], np.nan), np.nan
    if background is not None or estimator.frequencies_ is not None:
        found = contributions(model, row, class_name, background)
        moves, base_rate = found.values[0], float(found.base_rates[0])
    reasons = covering, row_contributions(model, row, moves), base_rate
    predicted = model.predict(values)[0]
    if not isinstance(model, StochasticDiscriminationModel):
        return Explanation(float(predicted), None, None, *reasons)
    class_var, codes = model.domain.class_var, model.ruleset_codes
    n_covering = np.bincount(covering.get_column(CLASS).astype(int), minlength=len(predicted))
    classes = {
        CLASS: codes,
        "Probability": predicted[codes],
        "Covering rules": n_covering[codes],
        "Coverage": estimator.coverage(values)[0],
        "Midpoint": estimator.midpoint_,
    }
    return Explanation(
        class_var.values[predicted.argmax()],
        float(predicted.max()),
        result_table("Classes", classes, class_var),
        *reasons,
    )


def _rule_indices(model: RuleModel, rules: Table | Sequence[int] | np.ndarray) -> np.ndarray:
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


def _listable(model: RuleModel) -> Any:
    """The estimator, unless spelling out its rules would exhaust the memory."""
    if model.n_rules > MAX_LISTED_RULES:
        raise ValueError(
            f"The model has {model.n_rules:,} rules, and at most {MAX_LISTED_RULES:,} can be "
            "listed. Fit it with fewer rules per row, or on a sample of the rows."
        )
    return model.estimator
