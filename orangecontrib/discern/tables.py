"""Orange tables as the arguments of the core's estimators."""

from typing import Any

import numpy as np
from Orange.data import Domain, Instance, Table


def require_table(data: object) -> None:
    if not isinstance(data, Table):
        raise TypeError(
            f"Expected an Orange Table, not {type(data).__name__}. Convert a data frame with "
            "Orange.data.table_from_frame, or use the estimators in orangecontrib.discern.core."
        )


def as_table(data: Table | Instance) -> Table:
    """A table as it is, and one row as a table."""
    if isinstance(data, Instance):
        return Table.from_list(data.domain, [data])
    require_table(data)
    return data


def declared_values(domain: Domain) -> dict[int, int]:
    """The core's `categorical_features`: each categorical column with its number of values."""
    return {
        column: len(variable.values)
        for column, variable in enumerate(domain.attributes)
        if variable.is_discrete
    }


def fit_arguments(data: Table) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """X, y and the row weights of a table with features and one target."""
    require_table(data)
    domain = data.domain
    if not domain.class_vars:
        raise ValueError("The data has no target variable.")
    if len(domain.class_vars) > 1:
        raise ValueError("The data has several target variables; choose one.")
    if not domain.attributes:
        raise ValueError("The data has no features.")
    target = data.get_column(domain.class_var)
    return data.X, target, data.W.ravel() if data.has_weights() else None
