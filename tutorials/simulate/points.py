"""The table of lesson 5."""

import numpy as np
from Orange.data import DiscreteVariable, Table

from orangecontrib.discern.tutorials.simulate.tables import as_table


def islands(n_rows: int = 600, seed: int = 0) -> Table:
    """Points of a square map, on a large island, on a small one or at sea."""
    random = np.random.default_rng(seed)
    east, north = random.uniform(0, 100, (2, n_rows))
    large = np.hypot(east - 66, north - 66) < 31
    small = np.hypot(east - 19, north - 19) < 17
    return as_table(
        "Simulated islands",
        "Random points of a map with two round islands.",
        {"east": east, "north": north},
        DiscreteVariable("place", ("sea", "land")),
        large | small,
    )
