"""The single effects: a sum of curves, one for each feature that matters, and what it leaves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.special import chdtrc, expit

from orangecontrib.discern.core.codings import Codings, Column
from orangecontrib.discern.core.interactions.views import View, deviation
from orangecontrib.discern.core.progress import Callback

_ENTRY = 0.02  # the p-value at which a feature's single effect is fitted
_CHANCE_ENTRIES = 1  # at most so many are to be expected, however wide the table
_MAX_CURVES = 600
_OBSERVATIONS_PER_CURVE = 2.5
_PENALTY = 1.0  # on log odds, to keep them finite where classes part cleanly
_TINY = 1e-7  # relative; lets curves that repeat each other be solved for
_MAX_STEPS = 25
_REFINEMENTS, _MAX_DETAILS = 3, 30  # rounds, and curves in each
_NOISE_FLOOR = 0.1  # no curve fits exactly; misses below this share of the spread count as noise


@dataclass(frozen=True)
class Leftover:
    """What a fit leaves, per observation, in float32."""

    errors: np.ndarray  # the slope of the loss, with about the variance `weights`
    weights: np.ndarray  # its curvature
    basis: np.ndarray  # (curves, observations): all that was fitted, orthonormal under `weights`


class _Fit(NamedTuple):
    values: np.ndarray  # numbers, or log odds
    errors: np.ndarray  # as in `Leftover`, like the weights
    weights: np.ndarray
    unmixing: np.ndarray  # turns the curves into the basis


def fit_single_effects(
    view: View, codings: Codings, callback: Callback
) -> tuple[Leftover, np.ndarray]:
    """Add the features that explain most of what is left, some at a time, while any does.

    Also returns the mask of those that showed an effect at some point, fitted or not.
    """
    target = view.target()
    curves = np.vstack([np.ones(len(target)), *(_curves(view, c) for c in view.controls())])
    room = len(curves) + min(view.size / _OBSERVATIONS_PER_CURVE, _MAX_CURVES)
    observed = view.observe(codings.matrix)
    squares = observed**2
    values = np.zeros(len(target))
    fitted, matter = np.zeros((2, len(codings.features)), bool)
    entry = min(_ENTRY, _CHANCE_ENTRIES / len(fitted))
    # Narrow cells would take the level of a unit for the effect of its values.
    refinements = _REFINEMENTS if 2 * view.size > len(target) else 0
    while True:
        callback(min(len(curves) / room, 1))
        fit = _fit(view, curves, target, values)
        parts = [curves]
        statistics = codings.totals(_gains(observed, squares, curves, fit)) * ~fitted
        p_values = chdtrc(np.diff(codings.bounds), statistics)
        matter |= p_values < _ENTRY
        best = np.lexsort((-statistics, p_values))[: 3 + np.count_nonzero(fitted)]
        best = best[p_values[best] < entry].tolist()
        if refinements and (not best or len(curves) >= room):
            details = _details(view, codings, fit, entry)
            parts += details.values()
            best = [position for position in details if not fitted[position]]
            matter[best], refinements = True, refinements - 1
        for position in best:
            if sum(map(len, parts)) < room:
                parts.append(_curves(view, view.column(codings.features[position])))
                fitted[position] = True
        if len(parts) == 1:
            basis = (fit.unmixing @ curves).astype(np.float32)
            return Leftover(fit.errors, fit.weights, basis), matter
        curves, values = np.vstack(parts), fit.values


def _gains(observed: np.ndarray, squares: np.ndarray, curves: np.ndarray, fit: _Fit) -> np.ndarray:
    """The χ² of each coding, given the fitted curves, which may hide most of it."""
    sizes = squares @ fit.weights
    shared = observed @ np.multiply(curves, fit.weights, dtype=np.float32).T @ fit.unmixing.T
    new = np.maximum(sizes - (shared**2).sum(axis=1), 1e-3 * sizes) + 1e-30
    return (observed @ fit.errors) ** 2 / new


def _details(view: View, codings: Codings, fit: _Fit, level: float) -> dict[int, np.ndarray]:
    """One more curve for each feature along which, cell by cell, the fit clearly misses.

    Such misses would pass for pairs of the feature with those that are like it.
    """
    errors, weights = view.spread(fit.errors), np.abs(view.spread(fit.weights))
    details: dict[int, np.ndarray] = {}
    for position, cells in codings.cells.items():
        sums, sizes = np.bincount(cells, errors), np.bincount(cells, weights)
        statistic, degrees = (sums**2 / (sizes + 1e-30)).sum(), np.count_nonzero(sizes)
        if chdtrc(degrees, statistic) < level and len(details) < _MAX_DETAILS:
            # Each cell's mean miss is shrunk by the share of it that is noise.
            detail = sums / (sizes + sizes.sum() / (statistic - degrees))
            details[position] = view.observe((detail / np.abs(detail).max())[None, cells])
    return details


def _curves(view: View, column: Column) -> np.ndarray:
    """Observations with a gap share one value of their own."""
    curves, unknown = view.observe(column.curves(view.size)), view.unknown(column.gaps)
    return np.vstack([curves * ~unknown, unknown]) if unknown.any() else curves


def _fit(view: View, curves: np.ndarray, target: np.ndarray, values: np.ndarray) -> _Fit:
    """Newton's steps on the logistic loss or on Huber's, from the values fitted so far."""
    loss = _logistic if view.has_classes else _huber
    given = view.weights()
    errors, latest = loss(target, values) * given
    for _ in range(_MAX_STEPS):
        weights = latest
        scaled = curves * np.sqrt(weights)
        gram = scaled @ scaled.T
        gram += np.diag(_TINY * gram.diagonal() + 1e-12)
        penalised = gram + np.eye(len(gram)) * _PENALTY * view.has_classes
        slopes = cho_solve(cho_factor(penalised), curves @ (weights * values + errors))
        step = slopes @ curves - values
        if view.has_classes:
            step /= max(1, np.abs(step).max() / 5)  # A long step could overshoot.
        values = values + step
        errors, latest = loss(target, values) * given
        # The next step would gain less than this, so stop well within the noise.
        if step**2 @ np.abs(latest - weights) <= 0.2 * (errors @ errors) / latest.sum():
            break
    noise = errors @ errors / latest.sum() / max(1 - len(curves) / len(target), 0.1)
    errors /= max(np.sqrt(noise), 1 if view.has_classes else _NOISE_FLOOR)
    unmixing = solve_triangular(cholesky(gram, lower=True), np.eye(len(gram)), lower=True)
    return _Fit(values, errors.astype(np.float32), weights.astype(np.float32), unmixing)


def _logistic(target: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    chances = expit(fitted)
    return np.array([target - chances, chances * (1 - chances) + 1e-9])


def _huber(target: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """As least squares, but a miss of more than four deviations counts as one of four."""
    misses = target - fitted
    limit = 4 * max(deviation(misses), _NOISE_FLOOR)
    weights = limit / np.maximum(np.abs(misses), limit)
    return np.array([misses * weights, weights])
