"""Coverage and probabilities of new rows."""

from collections.abc import Callable

import numpy as np

from orangecontrib.discern.core.discrimination.calibration import (
    as_inputs,
    evidence_means,
    evidence_scheme,
)
from orangecontrib.discern.core.discrimination.classic import midpoint_probabilities
from orangecontrib.discern.core.discrimination.coverage import Counter, class_counter
from orangecontrib.discern.core.discrimination.model import Model

_SCORES_AT_ONCE = 2**20  # rows × classes
_CODES_AT_ONCE = 2**23  # rows × features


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
        return self._in_parts(self._coverage, values, len(self.n_rules))

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """(rows, classes)"""
        if not self.n_rules.any():
            return np.tile(self._model.class_shares, (len(values), 1))
        return self._in_parts(self._probabilities, values, self._n_classes)

    def _in_parts(
        self, function: Callable[[np.ndarray], np.ndarray], values: np.ndarray, width: int
    ) -> np.ndarray:
        result = np.empty((len(values), width))
        n_features = len(self._model.rules.conditions.columns)
        n_rows = min(_SCORES_AT_ONCE // self._n_classes, _CODES_AT_ONCE // (n_features + 1)) + 1
        for start in range(0, len(values), n_rows):
            codes = self._model.rules.conditions.encode(values[start : start + n_rows])
            result[start : start + n_rows] = function(codes).T
        return result

    def _coverage(self, codes: np.ndarray) -> np.ndarray:
        counts = self._covering.count(codes)[self._model.ruleset_classes, 0]
        return counts / np.maximum(self.n_rules, 1)[:, None]

    def _probabilities(self, codes: np.ndarray) -> np.ndarray:
        model = self._model
        if model.calibrator:
            inputs = as_inputs(self._evidence.count(codes), self._means)
            return model.calibrator.probabilities(inputs)
        return midpoint_probabilities(self._coverage(codes), model.spread, model.ruleset_classes)
