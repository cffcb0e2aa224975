"""The classifier's fit, from the training rows to the model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from orangecontrib.discern.core.discrimination.base import Request
from orangecontrib.discern.core.discrimination.classic import grow_classic
from orangecontrib.discern.core.discrimination.deciding import decide, undecided
from orangecontrib.discern.core.discrimination.guided import grow_guided
from orangecontrib.discern.core.discrimination.holdout import hold_out, hold_out_nothing
from orangecontrib.discern.core.discrimination.model import Findings, Model
from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.cells import whole_table
from orangecontrib.discern.core.rules.counting import class_counter
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.cuts import cut_limit
from orangecontrib.discern.core.rules.growing.jobs import run_jobs
from orangecontrib.discern.core.rules.growing.levels import count_levels
from orangecontrib.discern.core.rules.growing.training import Training, prepare
from orangecontrib.discern.core.rules.replay import (
    SUMMARY_STEPS,
    Spread,
    Stages,
    default_steps,
    describe,
    moments_of,
    replay_coverage,
    replay_order,
    spread_of,
)
from orangecontrib.discern.core.rules.rules import Rules

_SUMMARY_ROWS = 5000
_RULESETS_AT_ONCE = 32
_COUNTS_AT_ONCE = 2**22  # rows × classes


def fit_model(request: Request, settings: Settings) -> tuple[Model, np.ndarray]:
    """The model, and the held-out probabilities of each given row."""
    classes, rng, callback = settings.ruleset_classes, request.rng, request.callback
    holdout = hold_out(request) if settings.guided else hold_out_nothing(request.data)
    data = holdout.data
    data = replace(data, weights=data.weights * settings.class_factors[data.target])
    max_cuts = cut_limit(data, fine=settings.guided and len(data.target) > recipe.FEW_ROWS)
    training = prepare(data, holdout.folds, max_cuts, rng, stage(callback, 0, 0.05))
    decision = None
    if not training.can_learn:
        rules, effort = run_jobs([], training, whole_table(), settings.plan, callback)
    elif settings.guided:
        rules, effort = grow_guided(training, settings, rng, stage(callback, 0.05, 0.6))
        # Only afterwards may the held-out rows have a say in which rules stay.
        if len(rules):
            decision = decide(
                rules, training, data.values, settings.plan, rng, stage(callback, 0.6, 0.9)
            )
    else:
        rules, effort = grow_classic(training, classes, settings, rng, stage(callback, 0.05, 0.9))
    training.whole = None
    rules = rules.only_enriched()
    sample = training.sample(_SUMMARY_ROWS)
    summaries, moments = _summarise(rules, classes, training, *sample, stage(callback, 0.9, 0.94))
    if len(sample[0]) < len(training.target):
        moments = _moments_of_all(rules, classes, training, stage(callback, 0.94, 1))
    spread = Spread(*np.nan_to_num(spread_of(moments)))
    shares = training.class_shares

    decision = decision or undecided(
        shares, len(classes), training.origin if settings.guided else training.origin[:0]
    )
    n_columns, (by_shares, by_coverage, loss) = data.values.shape[1], decision.losses
    credits = [(by_shares - by_coverage, rules.importances(n_columns))]
    if decision.additive:
        credits.append((by_coverage - loss, decision.additive.rules.credit(n_columns)))
    findings = Findings.of(
        credits, count_levels(training, data.values), loss if settings.guided else np.nan
    )
    model = Model(
        rules.trimmed(),
        effort,
        shares,
        classes,
        spread,
        summaries,
        decision.calibrator,
        decision.curves,
        decision.additive,
        findings,
    )
    return model, holdout.for_given_rows(decision.rows, decision.held_out)


def _summarise(
    rules: Rules,
    classes: np.ndarray,
    training: Training,
    rows: np.ndarray,
    weights: np.ndarray,
    callback: Callback,
) -> tuple[list[Stages], np.ndarray]:
    """The replay of each ruleset on some training rows, and the moments at its end."""
    codes, target = training.codes[rows], training.target[rows]
    orders = replay_order(rules, classes)
    steps = [default_steps(len(order), SUMMARY_STEPS) for order in orders]
    summaries, moments = [], []
    for part, progress in _parts(len(classes), _RULESETS_AT_ONCE, callback):
        replays = replay_coverage(rules, orders[part], steps[part], codes, progress)
        for own, counts, replayed in zip(classes[part], steps[part], replays, strict=True):
            summaries.append(describe(counts, *replayed, target == own, weights))
            final = replayed[1][-1:].sum(axis=0, keepdims=True)  # zeros if there are no rules
            moments.append(moments_of(final, target == own, weights))
    return summaries, np.concatenate(moments, axis=2)


def _moments_of_all(
    rules: Rules, classes: np.ndarray, training: Training, callback: Callback
) -> np.ndarray:
    """The moments of each ruleset's coverage in all training rows."""
    n_classes = len(training.class_weights)
    counter = class_counter(rules, n_classes)
    n_rules = np.bincount(rules.labels.target_class, minlength=n_classes).clip(1)
    moments = np.zeros((3, 2, n_classes))
    for part, progress in _parts(len(training.target), _COUNTS_AT_ONCE // n_classes, callback):
        target, weights = training.target[part], training.weights[part]
        for own, counts in enumerate(counter.count(training.codes[part], progress)):
            coverage = counts.astype(np.float64) / n_rules[own]
            moments[:, :, [own]] += moments_of(coverage, target == own, weights)
    return moments[:, :, classes]


def _parts(count: int, size: int, callback: Callback) -> Iterator[tuple[slice, Callback]]:
    for start in range(0, count, size):
        stop = min(start + size, count)
        yield slice(start, stop), stage(callback, start / count, stop / count)
