"""How the guided method turns coverage into probabilities."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.coverage import Scheme
from orangecontrib.discern.core.discrimination.rules import Rules

_N_GRADES = 32
_SIZE_POWERS = (0.0, 0.5, -0.5)
_MAX_NEWTON_STEPS = 50


def evidence_scheme(n_classes: int) -> Scheme:
    """Per class and kind: covering rules, the same favouring large and small ones, near misses."""
    sizes = float(recipe.SIZE_RATIO) ** np.arange(_N_GRADES)
    return Scheme(
        n_slots=n_classes * len(recipe.KINDS),
        place=lambda s: (s.target_class * len(recipe.KINDS) + s.kind, s.grades),
        factors=(sizes[:, None] ** _SIZE_POWERS).astype(np.float32),
        near_misses=True,
    )


def evidence_scales(rules: Rules, n_classes: int) -> np.ndarray:
    """One over the mean of each sum in the rows of its own class: (classes, inputs).

    Near misses are scaled as the plain count is.
    """
    scheme = evidence_scheme(n_classes)
    by_grade = np.zeros((scheme.n_slots, _N_GRADES))
    for segment in rules.segments:
        slot, grades = scheme.place(segment)
        by_grade[slot] += np.bincount(grades, segment.shares[:, 0], _N_GRADES)
    means = by_grade @ scheme.factors
    means = np.column_stack([means, means[:, 0]]).reshape(n_classes, -1)
    return np.divide(1, means, out=np.zeros_like(means), where=means > 0)


def as_inputs(sums: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Turn the sums, in place, into the softmax's inputs: (classes, inputs, rows)."""
    inputs = sums.reshape(*scales.shape, -1)
    inputs *= scales[:, :, None].astype(np.float32)
    return np.sqrt(inputs, out=inputs)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from scores of shape (classes, rows)."""
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


class Calibrator(NamedTuple):
    """A softmax whose slopes all classes share, so that a rare class needs no fit of its own."""

    slopes: np.ndarray  # (inputs,)
    intercepts: np.ndarray  # (classes,)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(classes, rows), from (classes, inputs, rows)."""
        return softmax(np.einsum("cir,i->cr", inputs, self.slopes) + self.intercepts[:, None])


def fit_calibrator(inputs: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Calibrator:
    """Maximise the likelihood, with a ridge, by Newton's method.

    scikit-learn's logistic regression cannot share slopes among classes.
    """
    n_classes, n_inputs, n_rows = inputs.shape
    inputs = inputs.astype(np.float64)
    rows = np.arange(n_rows)
    centre = np.zeros(n_inputs + n_classes)
    centre[: n_inputs : len(_SIZE_POWERS) + 1] = recipe.PRIOR_SLOPE
    ridge = np.repeat([recipe.SLOPE_RIDGE, recipe.INTERCEPT_RIDGE], [n_inputs, n_classes])
    observed = np.concatenate(
        [weights @ inputs[target, :, rows], np.bincount(target, weights, n_classes)]
    )

    def assess(point: np.ndarray) -> tuple[float, np.ndarray]:
        chances = Calibrator(point[:n_inputs], point[n_inputs:]).probabilities(inputs)
        surprise = -weights @ np.log(chances[target, rows] + 1e-300)
        return surprise + ridge @ (point - centre) ** 2 / 2, chances

    point = centre
    loss, chances = assess(point)
    for _ in range(_MAX_NEWTON_STEPS):
        expected, curvature = _moments(inputs, chances, weights)
        gradient = expected - observed + ridge * (point - centre)
        move = np.linalg.solve(curvature + np.diag(ridge), gradient)
        if move @ gradient < 0.01:  # twice the log-likelihood that is left to gain
            break
        while (trial := assess(point - move))[0] > loss:
            move /= 2
        point, (loss, chances) = point - move, trial
    return Calibrator(point[:n_inputs], point[n_inputs:])


def _moments(
    inputs: np.ndarray, chances: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance, summed over rows, of the drawn class's inputs and indicator."""
    means = np.vstack([np.einsum("cir,cr->ir", inputs, chances), chances])
    mass = chances * weights
    weighted = inputs * mass[:, None]
    cross = weighted.sum(axis=2)
    squares = (weighted @ inputs.transpose(0, 2, 1)).sum(axis=0)
    products = np.block([[squares, cross.T], [cross, np.diag(mass.sum(axis=1))]])
    return means @ weights, products - (means * weights) @ means.T
