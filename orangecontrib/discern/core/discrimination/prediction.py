"""Coverage and probabilities of new rows."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from orangecontrib.discern.core.discrimination.evidence import (
    as_inputs,
    evidence_means,
    evidence_scheme,
)
from orangecontrib.discern.core.discrimination.model import Model
from orangecontrib.discern.core.rules.counting import Counter, class_counter
from orangecontrib.discern.core.rules.replay import Spread

_LEAST_VARIANCE = 0.01  # in squared gaps; keeps probabilities graded when training rows part fully
_TIE_BREAK = 1e-9
_SCORES_AT_ONCE = 2**20  # rows × classes
_CODES_AT_ONCE = 2**23  # rows × features


def in_parts(
    function: Callable[[np.ndarray], np.ndarray], values: np.ndarray, width: int
) -> np.ndarray:
    """(rows, width), from a function that gives (width, rows) and is fed few enough rows."""
    result = np.empty((len(values), width))
    n_rows = min(_SCORES_AT_ONCE // width, _CODES_AT_ONCE // values.shape[1]) + 1
    for start in range(0, len(values), n_rows):
        result[start : start + n_rows] = function(values[start : start + n_rows]).T
    return result


class Predictor:
    """A model with its rules arranged for counting. Methods take read-only, encoded values."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._n_classes = n_classes = len(model.class_shares)
        counts = np.bincount(model.rules.labels.target_class, minlength=n_classes)
        self.n_rules = counts[model.ruleset_classes]
        self._covering = class_counter(model.rules, n_classes)
        if model.calibrator:
            scheme = evidence_scheme(model.rules, n_classes)
            self._evidence = Counter(model.rules, scheme)
            n_members = int(model.rules.labels.member.max(initial=0)) + 1
            self._means = evidence_means(model.rules, scheme, n_members).sum(axis=0)

    def coverage(self, values: np.ndarray) -> np.ndarray:
        """(rows, rulesets)"""
        return in_parts(self._coverage, values, len(self.n_rules))

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """(rows, classes)"""
        if not (self.n_rules.any() or self._model.additive):
            return np.tile(self._model.class_shares, (len(values), 1))
        return in_parts(self._probabilities, values, self._n_classes)

    def _coverage(self, values: np.ndarray) -> np.ndarray:
        codes = self._model.rules.conditions.encode(values)
        counts = self._covering.count(codes)[self._model.ruleset_classes, 0]
        return counts / np.maximum(self.n_rules, 1)[:, None]

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        model = self._model
        if not model.calibrator:
            coverage = self._coverage(values)
            return _midpoint_probabilities(coverage, model.spread, model.ruleset_classes)
        sums = self._evidence.count(model.rules.conditions.encode(values))
        scores = model.calibrator.scores(as_inputs(sums, self._means))
        if model.additive:
            scores += model.additive.scores(values)
        return softmax(scores, axis=0)


def _midpoint_probabilities(
    coverage: np.ndarray, spread: Spread, classes: np.ndarray
) -> np.ndarray:
    """(classes, rows), from the coverage, (rulesets, rows), of the rulesets for `classes`.

    A ruleset's lead is how far coverage passes its midpoint, in gaps between its two means. The
    probabilities are those of normal curves with equal variance, so the greatest lead wins.
    """
    gaps = spread.class_mean - spread.rest_mean
    useful = gaps > 0
    leads = (coverage[useful] - spread.midpoint[useful, None]) / gaps[useful, None]
    variances = (spread.uniformity**2 + spread.rest_deviation**2)[useful] / 2 / gaps[useful] ** 2
    variance = max(variances.mean(), _LEAST_VARIANCE)
    if len(leads) > 1:
        # A class without rules is as unlikely as one whose rules say no.
        scores = np.full(coverage.shape, -0.5)
        scores[useful] = leads
        return softmax(scores / (2 * variance), axis=0)  # two leads hold much the same evidence
    scores = np.zeros((max(len(classes), 2), coverage.shape[1]))
    scores[classes[useful]] = leads / variance + np.where(leads > 0, _TIE_BREAK, -_TIE_BREAK)
    return softmax(scores, axis=0)
