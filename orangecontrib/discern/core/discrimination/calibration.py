"""Fitting the softmax that weighs the evidence of the guided rules."""

import numpy as np

from orangecontrib.discern.core.discrimination.evidence import SIZE_POWERS, Calibrator
from orangecontrib.discern.core.rules.growing import recipe

_MAX_NEWTON_STEPS = 50
_CLOSE_ENOUGH = 0.04  # twice the log-likelihood that is left to gain


def fit_calibrator(inputs: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Calibrator:
    """Maximise the likelihood, with a ridge, by Newton's method.

    scikit-learn's logistic regression cannot share slopes among classes.
    """
    n_classes, n_inputs, n_rows = inputs.shape
    inputs = inputs.astype(np.float64)
    rows = np.arange(n_rows)
    centre = np.zeros(n_inputs + n_classes)
    centre[: n_inputs : len(SIZE_POWERS) + 1] = recipe.PRIOR_SLOPE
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
