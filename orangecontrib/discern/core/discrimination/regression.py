"""The regressor's fit: correcting rules from the mean and from a trend, mixed by held-out rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from orangecontrib.discern.core.discrimination.base import Request
from orangecontrib.discern.core.discrimination.holdout import hold_out
from orangecontrib.discern.core.discrimination.model import Findings, RegressionModel
from orangecontrib.discern.core.discrimination.settings import checked_max_length
from orangecontrib.discern.core.progress import stage
from orangecontrib.discern.core.rules.additive import Additive
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.correction import Corrector, correctable
from orangecontrib.discern.core.rules.growing.cuts import cut_limit
from orangecontrib.discern.core.rules.growing.levels import count_levels
from orangecontrib.discern.core.rules.growing.training import prepare
from orangecontrib.discern.core.rules.growing.trends import fit_trends, mean_trend
from orangecontrib.discern.core.rules.points import joined


def fit_regression(request: Request, estimator: Any) -> tuple[RegressionModel, np.ndarray]:
    """The model, and the held-out prediction for each given row."""
    max_length = checked_max_length(estimator)
    rng, callback = request.rng, request.callback
    holdout = hold_out(request)
    data = holdout.data
    numbers, mean, deviation = standardised(data.target, data.weights)
    sides = replace(data, target=(numbers > 0).astype(np.int64))
    training = prepare(
        sides, holdout.folds, cut_limit(data, fine=True), rng, stage(callback, 0, 0.05)
    )
    training = correctable(training, n_outputs=1)
    numbers, weights = numbers[training.origin], training.weights / training.weights.sum()
    trends = fit_trends(training, data.values, numbers)
    trend = mean_trend(trends)
    lines = np.array([own.scores(data.values)[:, training.origin] for own in trends])
    line = lines[training.folds, 0, np.arange(len(numbers))]
    rules, share, guesses = joined(training.conditions, []), 0.0, np.zeros(len(numbers))

    if training.can_learn:
        tactics = recipe.FOR_NUMBERS.suited(len(numbers), max_length)
        corrector = Corrector(training, numbers, tactics, rng, estimator.n_jobs)
        plain = corrector.correct(np.zeros_like(lines), stage(callback, 0.1, 0.55))
        sloped = corrector.correct(lines, stage(callback, 0.55, 1))
        guesses = plain.held_out[0]
        lead = line + sloped.held_out[0] - guesses
        share = _best_share(lead, numbers - guesses, weights)
        guesses = guesses + share * lead
        parts = [plain.rules.times((1 - share) * deviation), sloped.rules.times(share * deviation)]
        rules = joined(training.conditions, parts)

    loss, line_loss = (float(weights @ (numbers - own) ** 2) for own in (guesses, line))
    bounds = np.where([data.target.min() >= 0, data.target.max() <= 0], 0, [-np.inf, np.inf])
    guesses = guesses.clip(*(bounds - mean) / (deviation or 1))
    n_columns = data.values.shape[1]
    by_trend = share * max(1 - line_loss, 0)
    findings = Findings.of(
        [(by_trend, trend.credit(n_columns)), (1 - loss - by_trend, rules.credit(n_columns))],
        count_levels(training, data.values),
        float(weights @ (numbers - guesses) ** 2) * deviation * deviation,
    )
    trend = trend.times(share * deviation)
    additive = Additive(trend._replace(intercepts=trend.intercepts + mean), rules.trimmed())
    held_out = holdout.for_given_rows(training.origin, (mean + deviation * guesses).clip(*bounds))
    return RegressionModel(additive, bounds, findings), held_out


def standardised(target: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float, float]:
    """With the mean and the deviation. Scaling comes first, so that no square overflows."""
    if target.min() == target.max():
        return np.zeros(len(target)), float(target[0]), 0.0
    size, shares = np.abs(target).max(), weights / weights.max()
    mean = np.average(target / size, weights=shares)
    numbers = target / size - mean
    deviation = max(np.sqrt(np.average(numbers**2, weights=shares)), 1e-6 * np.abs(numbers).max())
    return numbers / deviation, float(mean * size), float(deviation * size)


def _best_share(lead: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> float:
    """How much of `lead` best makes up for the errors, drawn towards a half."""
    best = (weights * lead * errors).sum() / ((weights * lead**2).sum() + 1e-300)
    return round(0.5 + recipe.TRUST_IN_MIX * (float(np.clip(best, 0, 1)) - 0.5), 3)
