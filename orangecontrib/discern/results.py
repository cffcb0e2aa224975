"""Named columns of results as an Orange table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

CLASS = "Class"


def result_table(
    name: str, columns: Mapping[Any, np.ndarray], class_var: DiscreteVariable | None = None
) -> Table:
    """A table with text as metas and numbers as features, whole ones shown without decimals.

    A column's title may also be the variable itself. One named "Class" holds codes of
    `class_var`, and gets its values and colours.
    """
    texts = {title: column for title, column in columns.items() if column.dtype == object}
    numbers = {title: column for title, column in columns.items() if title not in texts}
    features = [
        title
        if isinstance(title, DiscreteVariable)
        else class_var.copy(compute_value=None, name=CLASS)
        if title == CLASS and class_var is not None
        else ContinuousVariable(title, number_of_decimals=None if column.dtype.kind == "f" else 0)
        for title, column in numbers.items()
    ]
    table = Table.from_numpy(
        Domain(features, metas=[StringVariable(title) for title in texts]),
        np.column_stack(list(numbers.values())).astype(float),
        metas=np.column_stack(list(texts.values())) if texts else None,
    )
    table.name = name
    return table
