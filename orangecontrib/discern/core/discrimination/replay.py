"""How the coverage of a class and of the rest part as a ruleset grows."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.coverage import Counter, Scheme
from orangecontrib.discern.core.discrimination.rules import N_PHASES, Rules
from orangecontrib.discern.core.progress import Callback

N_BINS = 32
_CURVE_POINTS = 24

# The phases before which the training summary takes stock; most changes early.
_SUMMARY_PHASES = np.unique(np.geomspace(2, N_PHASES, 24).round().astype(np.int64) - 1) + 1
_STEP_OF_PHASE = np.searchsorted(_SUMMARY_PHASES, np.arange(N_PHASES), side="right")


class Replay(NamedTuple):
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


def spread_of(coverage: np.ndarray, in_class: np.ndarray, weights: np.ndarray) -> Spread:
    """Of each row of `coverage`, given which of its columns are in the class. NaN if none are."""
    moments = []
    for side in (in_class, ~in_class):
        values, shares = coverage[:, side], weights[side] / weights[side].sum()
        mean = values @ shares if side.any() else np.full(len(coverage), np.nan)
        moments.append((mean, np.sqrt((values - mean[:, None]) ** 2 @ shares) + 0 * mean))
    (class_mean, uniformity), (rest_mean, rest_deviation) = moments
    return Spread(class_mean, rest_mean, uniformity, rest_deviation)


def replay_positions(rules: Rules) -> np.ndarray:
    """For each rule of one class, segment after segment, the number that a replay takes before."""
    phases = np.concatenate([np.zeros(0, np.uint16), *(s.phases for s in rules.segments)])
    positions = np.empty(len(phases), np.int64)
    positions[np.argsort(phases.astype(np.uint16), kind="stable")] = np.arange(len(phases))
    return positions


def default_stages(rules: Rules) -> list[np.ndarray]:
    """For each segment of one class, the step of the summary at which each rule comes in."""
    stages = [_STEP_OF_PHASE[segment.phases] for segment in rules.segments]
    reached = np.zeros(len(_SUMMARY_PHASES), bool)
    for stage in stages:
        reached[stage] = True
    numbers = (np.cumsum(reached) - 1).astype(np.uint8)
    return [numbers[stage] for stage in stages]


def stages_at(rules: Rules, steps: np.ndarray) -> list[np.ndarray]:
    """The same for given numbers of rules. Rules past the last get the number of steps."""
    stages = np.searchsorted(steps, replay_positions(rules), side="right")
    return np.split(stages, np.cumsum([len(s.lengths) for s in rules.segments]))[:-1]


def replay_coverage(
    rules: Rules, stages: list[np.ndarray], codes: np.ndarray, callback: Callback | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The number of rules, the midpoint and the rows' coverage at each stage of one class."""
    n_steps = 1 + max((int(stage.max(initial=0)) for stage in stages if len(stage)), default=-1)
    n_rules, halves = np.zeros(n_steps, np.int64), np.zeros(n_steps)
    stage_of = {}
    for segment, stage in zip(rules.segments, stages, strict=True):
        stage_of[id(segment)] = stage
        n_rules += np.bincount(stage, minlength=n_steps)
        halves += np.bincount(stage, segment.shares[:, 0] + segment.shares[:, 1], n_steps) / 2
    steps = n_rules.cumsum()
    scheme = Scheme(n_steps, lambda segment: (stage_of[id(segment)], 0))
    counts = Counter(rules, scheme).count(codes, callback)[:, 0]
    for stage in range(1, n_steps):
        counts[stage] += counts[stage - 1]
    return steps, halves.cumsum() / steps, counts / steps[:, None]


def describe(
    steps: np.ndarray,
    midpoint: np.ndarray,
    coverage: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
) -> Replay:
    """The histograms and curves of rows with a weight above 0, without their coverage."""
    low, high = np.zeros(len(steps)), np.ones(len(steps))
    error = np.full(len(steps), np.nan)
    if len(weights):
        low, high = coverage.min(axis=1), coverage.max(axis=1)
        error = ((coverage > midpoint[:, None]) != in_class) @ weights / weights.sum()
    # Coverage moves in steps of one rule. Bins a whole number of rules wide hold equally many.
    widths = np.ceil((np.rint((high - low) * steps) + 1) / N_BINS) / steps
    low = low - 0.5 / steps
    bins = ((coverage - low[:, None]) / widths[:, None]).astype(np.int64)
    bins += N_BINS * ~in_class
    histograms = np.array([np.bincount(row, weights, 2 * N_BINS) for row in bins], np.float64)
    histograms = histograms.reshape(len(steps), 2, N_BINS)
    histograms /= np.maximum(histograms.sum(axis=2, keepdims=True), 1e-300)
    edges = low[:, None] + widths[:, None] * np.arange(N_BINS + 1)
    class_mean, rest_mean, uniformity, _ = spread_of(coverage, in_class, weights)
    return Replay(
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
