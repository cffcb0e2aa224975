"""How the coverage of a class and of the rest part as a ruleset grows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rules.counting import Counter, Scheme
from orangecontrib.discern.core.rules.rules import Rules

N_BINS = 32
_CURVE_POINTS = 24
SUMMARY_STEPS = 14
_STEPS = 30


class Stages(NamedTuple):
    """Coverage under the first rules of a ruleset, for several numbers of rules."""

    steps: np.ndarray  # (steps,) the numbers of rules
    coverage: np.ndarray | None  # (steps, rows); the training summary has none
    edges: np.ndarray  # (steps, bins + 1)
    histograms: np.ndarray  # (steps, 2, bins) shares of the class and of the rest
    class_mean: np.ndarray
    rest_mean: np.ndarray
    midpoint: np.ndarray  # between the means in training
    uniformity: np.ndarray
    error: np.ndarray  # the share of rows on the wrong side of the midpoint


class Spread(NamedTuple):
    """The mean and standard deviation of coverage in the class and the rest, per ruleset."""

    class_mean: np.ndarray
    rest_mean: np.ndarray
    uniformity: np.ndarray
    rest_deviation: np.ndarray

    @property
    def midpoint(self) -> np.ndarray:
        return (self.class_mean + self.rest_mean) / 2


def moments_of(coverage: np.ndarray, in_class: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Σw, Σwc and Σwc² for each row of `coverage`, in the class and in the rest: (3, 2, rows)."""
    sides = np.array([weights * in_class, weights * ~in_class])
    first, second = sides @ coverage.T, sides @ np.square(coverage).T
    return np.array([sides.sum(axis=1, keepdims=True) + 0 * first, first, second])


def spread_of(moments: np.ndarray) -> Spread:
    """NaN for a side without rows."""
    means, squares = moments[1:] / np.where(moments[0] > 0, moments[0], np.nan)
    variances = squares - means**2
    # What rounding leaves of an exact 0 would look like a spread once its root is taken.
    return Spread(*means, *np.sqrt(np.where(variances < 1e-12 * squares, 0, variances)))


def replay_order(rules: Rules, classes: np.ndarray) -> list[np.ndarray]:
    """For each of the classes, its rules in the order in which a replay adds them."""
    labels = rules.labels
    order = np.lexsort((labels.phase, labels.target_class))
    counts = np.bincount(labels.target_class, minlength=classes.max() + 1)
    stops = counts.cumsum()
    return [order[stops[own] - counts[own] : stops[own]] for own in classes]


def default_steps(n_rules: int, count: int = _STEPS) -> np.ndarray:
    """Up to `count` numbers of rules, from one to all. Most changes early."""
    steps = np.unique(np.rint(n_rules ** np.linspace(0, 1, count)).astype(np.int64))
    return steps if n_rules else steps[:0]


def _checked_steps(steps: Any, n_rules: int) -> np.ndarray:
    steps = np.asarray(steps)
    if steps.ndim != 1 or steps.dtype.kind not in "iu":
        raise ValueError("steps must be a list of whole numbers.")
    if (np.diff(steps.astype(np.int64), prepend=0) < 1).any() or (steps > n_rules).any():
        raise ValueError(f"steps must rise, from at least 1 to at most {n_rules} rules.")
    return steps.astype(np.int64)


def replay_on(
    rules: Rules,
    own_class: int,
    steps: Any,
    codes: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
) -> Stages:
    """A class's ruleset on some rows. Those of weight 0 get a coverage, and count for nothing."""
    (order,) = replay_order(rules, np.array([own_class]))
    steps = default_steps(len(order)) if steps is None else _checked_steps(steps, len(order))
    midpoint, coverage = next(replay_coverage(rules, [order], [steps], codes))
    counted = weights > 0
    described = describe(steps, midpoint, coverage[:, counted], in_class[counted], weights[counted])
    return described._replace(coverage=coverage)


def replay_coverage(
    rules: Rules,
    orders: list[np.ndarray],
    steps: list[np.ndarray],
    codes: np.ndarray,
    callback: Callback | None = None,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each ruleset, the midpoint and the rows' coverage at each of its steps."""
    firsts = np.cumsum([0, *map(len, steps)])
    n_slots = int(firsts[-1])
    slots = np.full(len(rules), n_slots, np.min_scalar_type(n_slots))
    for order, own, first in zip(orders, steps, firsts, strict=False):
        stages = np.repeat(first + np.arange(len(own)), np.diff(own, prepend=0))
        slots[order[: len(stages)]] = stages
    counts = Counter(rules, Scheme(n_slots, slots), slots < n_slots).count(codes, callback)[:, 0]
    for order, own, first in zip(orders, steps, firsts, strict=False):
        shares = rules.labels.class_share[order].astype(np.float64) + rules.labels.rest_share[order]
        coverage = counts[first : first + len(own)].astype(np.float64)
        for stage in range(1, len(own)):
            coverage[stage] += coverage[stage - 1]
        coverage /= own[:, None]
        yield shares.cumsum()[own - 1] / 2 / own, coverage


def describe(
    steps: np.ndarray,
    midpoint: np.ndarray,
    coverage: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
) -> Stages:
    """The histograms and curves of rows with a weight above 0, without their coverage."""
    low, high = np.zeros(len(steps)), np.ones(len(steps))
    error = np.full(len(steps), np.nan)
    if len(weights):
        low, high = coverage.min(axis=1), coverage.max(axis=1)
        error = ((coverage > midpoint[:, None]) != in_class) @ weights / weights.sum()
    # Coverage moves in steps of one rule. Bins a whole number of rules wide hold equally many.
    widths = np.ceil((np.rint((high - low) * steps) + 1) / N_BINS) / steps
    low = low - 0.5 / steps
    bins = ((coverage - low[:, None]) * (1 / widths[:, None])).astype(np.int64)
    bins += N_BINS * ~in_class
    histograms = np.array([np.bincount(row, weights, 2 * N_BINS) for row in bins], np.float64)
    histograms = histograms.reshape(len(steps), 2, N_BINS)
    histograms /= np.maximum(histograms.sum(axis=2, keepdims=True), 1e-300)
    edges = low[:, None] + widths[:, None] * np.arange(N_BINS + 1)
    class_mean, rest_mean, uniformity, _ = spread_of(moments_of(coverage, in_class, weights))
    return Stages(
        steps, None, edges, histograms, class_mean, rest_mean, midpoint, uniformity, error
    )


def probability_curves(
    coverage: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each class, the mean coverage and probability in equal ranges of coverage.

    The arguments are (classes, rows). The result is (classes, 2, points), NaN in empty ranges.
    """
    n_classes = len(coverage)
    highest = np.maximum(coverage.max(axis=1, keepdims=True), 1e-300)
    # On a square-root scale, as probability rises fastest at low coverage.
    points = (np.sqrt(coverage / highest) * (_CURVE_POINTS - 1)).astype(np.int64)
    points = (points + _CURVE_POINTS * np.arange(n_classes)[:, None]).ravel()
    mass, *sums = (
        np.bincount(points, (values * weights).ravel(), n_classes * _CURVE_POINTS)
        for values in (np.ones_like(coverage), coverage, probabilities)
    )
    curves = (sums / np.where(mass > 0, mass, np.nan)).reshape(2, n_classes, _CURVE_POINTS)
    return curves.transpose(1, 0, 2).astype(np.float32)
