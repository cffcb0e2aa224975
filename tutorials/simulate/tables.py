"""What the simulations share."""

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable


def as_table(
    name: str, description: str, columns: dict[str, np.ndarray], target: Variable, y: np.ndarray
) -> Table:
    """Numeric columns, rounded as a person would note them, and a target."""
    X = np.column_stack(list(columns.values()))
    table = Table.from_numpy(
        Domain([ContinuousVariable(column) for column in columns], target),
        np.where(X > 200, X.round(), X.round(2)),
        y,
    )
    table.attributes = {"Name": name, "Description": description}
    return table
