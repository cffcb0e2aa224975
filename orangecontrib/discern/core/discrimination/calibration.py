"""How the guided method turns coverage into probabilities."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.coverage import Scheme
from orangecontrib.discern.core.discrimination.rules import Rules

# Saved models depend on these two, and on the recipe's SIZE_RATIO and number of KINDS.
_N_GRADES = 16
_SIZE_POWERS = (0.0, 0.5, -0.5)
_LEAST_MEAN = 1e-6  # below it, rules cover only rows of no weight to speak of
_MAX_NEWTON_STEPS = 50
_CLOSE_ENOUGH = 0.04  # twice the log-likelihood that is left to gain


def evidence_scheme(rules: Rules, n_classes: int) -> Scheme:
    """Per class and kind: covering rules, the same favouring large and small ones, near misses."""
    labels, n_slots = rules.labels, n_classes * len(recipe.KINDS)
    slots = (
        labels.target_class.astype(np.min_scalar_type(n_slots)) * len(recipe.KINDS) + labels.kind
    )
    sizes = float(recipe.SIZE_RATIO) ** np.arange(_N_GRADES)
    factors = (sizes[:, None] ** _SIZE_POWERS).astype(np.float32)
    return Scheme(n_slots, slots, labels.grade, factors, near_misses=True)


def evidence_means(rules: Rules, scheme: Scheme, n_members: int) -> np.ndarray:
    """The mean of each sum in the rows of its own class: (members, classes, inputs).

    For near misses, that of the plain count stands in.
    """
    labels = rules.labels
    groups = (labels.member.astype(np.intp) * scheme.n_slots + scheme.slots) * _N_GRADES
    by_grade = np.bincount(
        groups + labels.grade, labels.class_share, n_members * scheme.n_slots * _N_GRADES
    )
    means = by_grade.reshape(-1, _N_GRADES) @ scheme.factors
    means = np.column_stack([means, means[:, 0]])
    return means.reshape(n_members, -1, len(recipe.KINDS) * scheme.n_sums)


def as_inputs(sums: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Turn the sums, in place, into the softmax's inputs: (classes, inputs, rows)."""
    inputs = sums.reshape(*means.shape, sums.shape[-1])
    scales = np.divide(1, means, out=np.zeros_like(means), where=means > _LEAST_MEAN)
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
        if move @ gradient < _CLOSE_ENOUGH:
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
    cross = (inputs @ mass[:, :, None])[:, :, 0]
    squares = sum((own * share) @ own.T for own, share in zip(inputs, mass, strict=True))
    products = np.block([[squares, cross.T], [cross, np.diag(mass.sum(axis=1))]])
    return means @ weights, products - (means * weights) @ means.T
