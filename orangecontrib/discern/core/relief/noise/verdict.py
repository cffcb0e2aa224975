"""Which features beat noise, by the test that suits how the rows relate."""

from typing import Any

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.noise.engine import shuffle_test
from orangecontrib.discern.core.rows.copies import independent_rows

_ROWS_PER_QUERY, _LEAST_ROWS = 10, 20_000  # tested when `n_samples` is given


def p_values(settings: Any, data: TrainingData, callback: Callback) -> np.ndarray:
    random = generator(settings.random_state)
    rows = independent_rows(data, random)
    if settings.n_samples is not None:
        rows = rows[: max(_ROWS_PER_QUERY * settings.n_samples, _LEAST_ROWS)]
    return shuffle_test(data.take(rows), settings, random, callback)
