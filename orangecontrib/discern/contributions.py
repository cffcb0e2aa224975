"""How far each feature moves a row's prediction from the base rate, as Orange tables."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, Instance, Table
from Orange.data.util import get_unique_names
from Orange.util import dummy_callback

from orangecontrib.discern.classification import StochasticDiscriminationModel, class_code
from orangecontrib.discern.learning import RuleModel
from orangecontrib.discern.results import result_table
from orangecontrib.discern.tables import as_table
from orangecontrib.discern.wording import outcome_text


class Contributions(NamedTuple):
    """To a number, or to the probability of one class for each row."""

    values: np.ndarray  # (rows, features)
    predicted: np.ndarray  # (rows,)
    classes: np.ndarray | None  # (rows,) indices among the target's values

    @property
    def base_rates(self) -> np.ndarray:
        return self.predicted - self.values.sum(axis=1)


def contributions(
    model: RuleModel,
    data: Table | Instance,
    class_name: str | None = None,
    background: Table | None = None,
    progress_callback: Callable[[float], object] = dummy_callback,
) -> Contributions:
    """To the probability of a class, by default of each row's predicted one, or to a number."""
    X, estimator = model.features_of(data), model.estimator
    others = None if background is None else model.features_of(background)
    predicted = model.predict(X)
    if not isinstance(model, StochasticDiscriminationModel):
        if class_name is not None:
            raise ValueError(f"The model predicts a number, so it has no class {class_name!r}.")
        return Contributions(estimator.contributions(X, others, progress_callback), predicted, None)
    classes = predicted.argmax(axis=1)
    if class_name is not None:
        classes[:] = class_code(model.domain.class_var, class_name)
    by_class = model.by_declared_class(estimator.contributions(X, others, progress_callback))
    rows = np.arange(len(classes))
    return Contributions(by_class[rows, :, classes], predicted[rows, classes], classes)


def contributions_table(
    model: RuleModel,
    data: Table | Instance,
    class_name: str | None = None,
    background: Table | None = None,
    progress_callback: Callable[[float], object] = dummy_callback,
) -> Table:
    """The data's rows, with each feature's contribution in place of its value.

    The meta Base rate and the contributions add up to the meta Probability, which is that of the
    meta Class, or for numbers to Prediction. The data's targets and metas stay.
    """
    data = as_table(data)
    found = contributions(model, data, class_name, background, progress_callback)
    names = [feature.name for feature in model.domain.attributes]
    kept = data.transform(
        Domain(
            [],
            [each for each in data.domain.class_vars if each.name not in names],
            [each for each in data.domain.metas if each.name not in names],
        )
    )
    domain = Domain([*map(ContinuousVariable, names)], kept.domain.class_vars, kept.domain.metas)
    table = Table.from_numpy(domain, found.values, kept.Y, kept.metas, data.W, ids=data.ids)
    added = {"Base rate": found.base_rates}
    if found.classes is None:
        added["Prediction"] = found.predicted
    else:
        added |= {"Probability": found.predicted, "Class": found.classes}
    for title, column in added.items():
        name = get_unique_names(table.domain, title)
        variable = ContinuousVariable(name)
        if title == "Class":
            variable = model.domain.class_var.copy(compute_value=None, name=name)
        table = table.add_column(variable, column, to_metas=True)
    table.name = "Contributions"
    return table


def row_contributions(model: RuleModel, row: Table, values: np.ndarray) -> Table:
    """One row's own values as conditions, with their contributions; the largest first."""
    features, own = model.domain.attributes, model.data_to_model_domain(row).to_dense().X[0]
    order = np.argsort(-np.abs(values), kind="stable").tolist()
    columns = {
        "Contribution": values[order],
        "Condition": np.array([outcome_text(features[at], own[at]) for at in order], object),
        "Feature": np.array([features[at].name for at in order], object),
    }
    return result_table("Contributions", columns)
