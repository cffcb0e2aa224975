"""The table of lesson 3."""

import numpy as np
from Orange.data import DiscreteVariable, Table

from orangecontrib.discern.tutorials.simulate.tables import as_table


def noise(n_rows: int = 60, n_columns: int = 1000, seed: int = 0) -> Table:
    """Random whole numbers from 0 to 99, and two groups that have nothing to do with them."""
    random = np.random.default_rng(seed)
    return as_table(
        "Simulated noise",
        "Random numbers that have nothing to do with the group.",
        {f"x{column + 1}": random.integers(100, size=n_rows) for column in range(n_columns)},
        DiscreteVariable("group", ("A", "B")),
        np.arange(n_rows) % 2,
    )
