"""Which features beat noise, by the test that suits how the rows relate."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parameters import generator
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.gaps import telling_gaps, with_draws
from orangecontrib.discern.core.relief.noise.dependent import between_units, within_units
from orangecontrib.discern.core.relief.noise.engine import shuffle_test
from orangecontrib.discern.core.relief.noise.known_rows import known_rows_test
from orangecontrib.discern.core.relief.noise.targets import N_TARGETS
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.rows.structure import Structure
from orangecontrib.discern.core.rows.views import Panel, one_row_each, unit_table

_ROWS_PER_QUERY, _LEAST_ROWS = 10, 20_000  # tested when `n_samples` is given
_SHARE_FOR_KNOWN_ROWS = 0.1  # of the chance of a false selection
_LEAST_UNITS = 6  # fewer cannot be shuffled in enough ways to show anything
_MANY_UNITS = 250  # from which neighbours among the units' means can show interactions


class Verdict(NamedTuple):
    """Per feature, the chance that some feature of a table of noise would look as real.

    With units or time, `p_values` is the smaller of `between` and `within`, which allow for both
    questions having been asked. One that the table cannot answer is 1 throughout.
    """

    p_values: np.ndarray
    between: np.ndarray | None = None
    within: np.ndarray | None = None


def judge(
    data: TrainingData, structure: Structure, settings: Settings, callback: Callback
) -> Verdict:
    """The noise test. Row weights play no part: they are not repeats, so they add no evidence."""
    random = generator(settings.random_state)
    if structure.dependence is None:
        if structure.units is not None:
            data = one_row_each(data, structure.units, random)
        return Verdict(_test_independent(data, structure.columns, settings, random, callback))

    n_features = data.values.shape[1]
    usable = structure.usable(data)
    answers = {}
    if usable.any():
        panel = Panel(data, structure, np.flatnonzero(usable))
        if panel.n_units >= _MANY_UNITS and structure.units is not None:
            means = unit_table(data, structure.units, panel, random)
            progress = stage(callback, 0, 0.5)
            answers["between"] = _test_independent(means, (), settings, random, progress)
        elif panel.n_units >= _LEAST_UNITS:
            answers["between"] = between_units(panel, n_features, random)
        if views := panel.within():
            progress = stage(callback, 0.5, 1)
            answers["within"] = within_units(panel, views, n_features, random, progress)
    between, within = (
        np.minimum(answers.get(question, np.ones(n_features)) * max(len(answers), 1), 1)
        for question in ("between", "within")
    )
    return Verdict(np.minimum(between, within), between, within)


def _test_independent(
    data: TrainingData,
    left_out: tuple[int, ...],
    settings: Settings,
    random: np.random.Generator,
    callback: Callback,
) -> np.ndarray:
    limit = max(_ROWS_PER_QUERY * (settings.n_samples or len(data.target)), _LEAST_ROWS)
    if len(data.target) > limit:
        data = data.take(random.choice(len(data.target), limit, replace=False))
    if left_out:
        width = data.values.shape[1]
        data = data.holding(np.where(np.isin(range(width), left_out), 0, data.values))
    telling = telling_gaps(data)
    p_values = shuffle_test(with_draws(data, telling, random), settings, random, callback)
    if len(telling):
        p_values = np.minimum(p_values / (1 - _SHARE_FOR_KNOWN_ROWS), 1)
        among_known = known_rows_test(data, telling) / _SHARE_FOR_KNOWN_ROWS
        p_values[telling] = np.minimum(p_values[telling], among_known.clip(1 / N_TARGETS))
    return p_values
