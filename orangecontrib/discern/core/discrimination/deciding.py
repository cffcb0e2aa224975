"""How the guided method learns to decide: it weighs the coverage, then corrects what is left."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.discrimination.calibration import fit_calibrator
from orangecontrib.discern.core.discrimination.evidence import (
    SIZE_POWERS,
    Calibrator,
    as_inputs,
    evidence_means,
    evidence_scheme,
)
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.additive import Additive
from orangecontrib.discern.core.rules.counting import Counter
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.correction import Correction, Corrector, correctable
from orangecontrib.discern.core.rules.growing.jobs import Plan
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.rules.growing.trends import fit_trends, mean_trend
from orangecontrib.discern.core.rules.replay import probability_curves
from orangecontrib.discern.core.rules.rules import N_KINDS, Rules

_MAX_CALIBRATION_CELLS = 250_000  # rows × classes


class Decision(NamedTuple):
    """What turns coverage into probabilities, and how that served the held-out rows."""

    calibrator: Calibrator | None
    additive: Additive | None
    curves: np.ndarray  # from `probability_curves`
    rows: np.ndarray  # those held out, as in `Training.origin`
    held_out: np.ndarray  # (rows, classes) their probabilities
    losses: list[float]  # their Brier score by the class shares, before the correction, and after


def undecided(shares: np.ndarray, n_rulesets: int, rows: np.ndarray) -> Decision:
    """For a model with nothing to weigh. These held-out `rows` get the class shares."""
    curves, loss = np.zeros((n_rulesets, 2, 0), np.float32), float(1 - shares @ shares)
    return Decision(None, None, curves, rows, np.tile(shares, (len(rows), 1)), [loss] * 3)


def decide(
    rules: Rules,
    training: Training,
    values: np.ndarray,
    plan: Plan,
    rng: np.random.Generator,
    callback: Callback,
) -> Decision:
    """Everything here is fitted to what each row gets from the member that never saw it."""
    n_classes = len(training.class_weights)
    training = correctable(training, n_classes)
    trends = fit_trends(training, values, None)
    inputs, coverage = _held_out_evidence(rules, training, stage(callback, 0, 0.2))
    for member, trend in enumerate(trends):
        rows = np.flatnonzero(training.folds == member)
        inputs[:, -1, rows] = trend.scores(read_only(values[training.origin[rows]]))
    weighing = _weigh_evidence(inputs, training)
    scores = weighing.scores(inputs)

    correction = _correct(scores, training, plan, rng, stage(callback, 0.2, 1))
    both = np.stack([scores, correction.held_out], axis=1)
    mix = Calibrator(np.array([1.0, 0.0]), np.zeros(n_classes))
    if correction.rules.n_rules:
        mix = _calibrate(both, training, np.array(recipe.USUAL_MIX), recipe.MIX_RIDGE)
    chances = softmax(mix.scores(both), axis=0)
    slopes, intercepts = (part * mix.slopes[0] for part in weighing)
    intercepts += mix.intercepts + mix.slopes[1] * _base_scores(training)

    truth = training.target == np.arange(n_classes)[:, None]
    losses = [
        float(np.average(((own - truth) ** 2).sum(axis=0), weights=training.weights))
        for own in (training.class_shares[:, None], softmax(scores, axis=0), chances)
    ]
    return Decision(
        Calibrator(slopes[:-1], intercepts),
        Additive(
            mean_trend(trends).times(slopes[-1]), correction.rules.times(mix.slopes[1]).trimmed()
        ),
        probability_curves(coverage, chances, training.weights),
        training.origin,
        chances.T,
        losses,
    )


def _weigh_evidence(inputs: np.ndarray, training: Training) -> Calibrator:
    """Near misses may count against a class, but never by as much as covering rules count for it.

    Covering rules are among the near misses too, and a root rises most slowly where it is highest.
    So one more covering rule never lowers a score.
    """
    n_inputs, n_sums = inputs.shape[1], len(SIZE_POWERS) + 1
    alone = np.eye(n_inputs)
    covering, near = alone[:-1:n_sums], alone[n_sums - 1 :: n_sums]
    blends = np.vstack([alone, covering - recipe.MOST_AGAINST * near])
    usual = np.append(recipe.PRIOR_SLOPE * covering.sum(axis=0), np.zeros(N_KINDS))
    slopes, intercepts = _calibrate(
        blends.astype(np.float32) @ inputs, training, usual, recipe.SLOPE_RIDGE
    )
    return Calibrator(slopes @ blends, intercepts)


def _calibrate(
    inputs: np.ndarray, training: Training, usual: np.ndarray, firmness: float
) -> Calibrator:
    limit = min(recipe.ROWS_FOR_CALIBRATION, _MAX_CALIBRATION_CELLS // len(inputs))
    rows, weights = training.sample(limit)
    return fit_calibrator(inputs.take(rows, 2), training.target[rows], weights, usual, firmness)


def _base_scores(training: Training) -> np.ndarray:
    """The class shares make up for the part of the scores that correcting rules start without."""
    return np.log(training.class_shares).round(6) * (1 - recipe.HEAD_START)


def _correct(
    scores: np.ndarray, training: Training, plan: Plan, rng: np.random.Generator, callback: Callback
) -> Correction:
    """Correcting rules start from only a part of the scores, and so give a second opinion.

    From the whole, they would learn to undo what held-out rows have added to other rows' scores.
    """
    is_small = len(training.target) <= recipe.FEW_ROWS
    tactics = recipe.FOR_CLASSES_IN_FEW_ROWS if is_small else recipe.FOR_CLASSES
    corrector = Corrector(
        training, None, tactics.suited(len(training.target), plan.max_length), rng, plan.n_jobs
    )
    base = _base_scores(training)[:, None]
    starts = [recipe.HEAD_START * scores + base] * recipe.N_MEMBERS
    rules, held_out = corrector.correct(starts, callback)
    return Correction(rules, held_out + base)


def _held_out_evidence(
    rules: Rules, training: Training, callback: Callback
) -> tuple[np.ndarray, np.ndarray]:
    """The softmax's inputs, (classes, inputs, rows) with room for one more, and the coverage."""
    n_classes, n_members = len(training.class_weights), recipe.N_MEMBERS
    scheme = evidence_scheme(rules, n_classes)
    means = evidence_means(rules, scheme, n_members)
    inputs = np.empty((n_classes, means.shape[2] + 1, len(training.target)), np.float32)
    n_covering = np.empty((n_classes, len(training.target)), np.float32)
    for member in range(n_members):
        rows = np.flatnonzero(training.folds == member)
        part = stage(callback, member / n_members, (member + 1) / n_members)
        sums = Counter(rules, scheme, rules.labels.member == member).count(
            training.codes[rows], part
        )
        n_covering[:, rows] = sums[:, 0].reshape(n_classes, N_KINDS, len(rows)).sum(axis=1)
        inputs[:, :-1, rows] = as_inputs(sums, means[member])
    n_rules = np.bincount(rules.labels.target_class, minlength=n_classes) / n_members
    return inputs, np.minimum(n_covering / np.maximum(n_rules, 1)[:, None], 1)
