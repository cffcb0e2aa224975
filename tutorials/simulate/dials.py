"""The table of lesson 2."""

import numpy as np
from Orange.data import DiscreteVariable, Table

from orangecontrib.discern.tutorials.simulate.tables import as_table


def xor(n_rows: int = 400, seed: int = 0) -> Table:
    """A lamp is on when just one of the dials C and H is above 50. Dial E leans with the lamp."""
    random = np.random.default_rng(seed)
    dials = {f"dial {letter}": random.uniform(0, 100, n_rows) for letter in "ABCDEFGHIJ"}
    on = (dials["dial C"] > 50) ^ (dials["dial H"] > 50)
    dials["dial E"] = 0.85 * dials["dial E"] + 15 * on
    return as_table(
        "Simulated dials and a lamp",
        "Random dials; the lamp follows from a rule.",
        dials,
        DiscreteVariable("lamp", ("off", "on")),
        on,
    )
