"""All that a fit leaves behind, and the fit itself. No training row is kept."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.calibration import Calibrator
from orangecontrib.discern.core.discrimination.cells import whole_table
from orangecontrib.discern.core.discrimination.classic import grow_classic
from orangecontrib.discern.core.discrimination.coverage import Counter, Scheme
from orangecontrib.discern.core.discrimination.guided import calibrate, grow_guided
from orangecontrib.discern.core.discrimination.replay import (
    Replay,
    Spread,
    default_stages,
    describe,
    replay_coverage,
    spread_of,
)
from orangecontrib.discern.core.discrimination.rules import Rules
from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.discrimination.training import Training, prepare
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage

_SUMMARY_ROWS = 10_000


class Model(NamedTuple):
    rules: Rules
    class_shares: np.ndarray  # (classes,)
    ruleset_classes: np.ndarray  # (rulesets,)
    spread: Spread
    summaries: list[Replay]  # of each ruleset on the training rows
    calibrator: Calibrator | None  # guided models with rules have one
    curves: np.ndarray  # (rulesets, 2, points) from `probability_curves`


def fit_model(
    data: TrainingData,
    classes: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    callback: Callback | None,
) -> Model:
    """Grow a ruleset for each of `classes`, and measure how it covers the training rows."""
    in_cells = len(data.target) > recipe.CELL_ROWS
    max_cuts = recipe.CUTS_PER_FEATURE_IN_CELLS if in_cells else recipe.CUTS_PER_FEATURE[1]
    training = prepare(data, max_cuts, rng, stage(callback, 0, 0.05))
    growing = stage(callback, 0.05, 0.85)
    calibrator, curves = None, np.zeros((len(classes), 2, 0), np.float32)
    if len(training.class_weights) < 2 or not training.conditions.n_conditions:
        rules = Rules(training.conditions, whole_table(), [])
    elif settings.guided:
        rules = grow_guided(training, settings, rng, growing)
        # Only afterwards may the held-out rows have a say in which rules stay.
        calibrator, curves = calibrate(rules, training, stage(callback, 0.85, 0.9))
    else:
        rules = grow_classic(training, classes, settings, rng, growing)
    training.whole = None
    rules = rules.only_enriched()
    spread, summaries = _measure(rules, classes, training, stage(callback, 0.9, 1))
    shares = training.class_weights / training.class_weights.sum()
    return Model(rules.trimmed(), shares, classes, spread, summaries, calibrator, curves)


def coverage_counter(rules: Rules, n_classes: int, remember: bool = False) -> Counter:
    """Counts each class's rules that cover a row."""
    return Counter(rules, Scheme(n_classes, lambda s: (s.target_class, 0)), remember)


def _measure(
    rules: Rules, classes: np.ndarray, training: Training, callback: Callback
) -> tuple[Spread, list[Replay]]:
    n_classes = len(training.class_weights)
    rows, weights = training.sample(_SUMMARY_ROWS)
    codes, target = training.codes[rows], training.target[rows]
    counts = coverage_counter(rules, n_classes).count(training.codes, stage(callback, 0, 0.6))
    n_rules = np.maximum(rules.counts(n_classes), 1)
    spreads, summaries = [], []
    for index, own_class in enumerate(classes):
        coverage = counts[own_class].astype(np.float64) / n_rules[own_class]
        spreads.append(spread_of(coverage, training.target == own_class, training.weights))
        own = rules.of_class(own_class)
        part = stage(callback, *(0.6 + 0.4 * np.array([index, index + 1]) / len(classes)))
        replayed = replay_coverage(own, default_stages(own), codes, part)
        summaries.append(describe(*replayed, target == own_class, weights))
    return Spread(*np.nan_to_num(np.hstack(spreads))), summaries
