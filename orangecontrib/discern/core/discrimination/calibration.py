"""Fitting the softmax that weighs the evidence of the guided rules."""

import numpy as np
from scipy.optimize import nnls

from orangecontrib.discern.core.discrimination.evidence import Calibrator
from orangecontrib.discern.core.rules.growing import recipe

_MAX_NEWTON_STEPS = 50
_CLOSE_ENOUGH = 0.04  # twice the log-likelihood that is left to gain


def fit_calibrator(
    inputs: np.ndarray, target: np.ndarray, weights: np.ndarray, usual: np.ndarray, firmness: float
) -> Calibrator:
    """Maximise the likelihood by Newton's method, with a ridge that draws slopes to the `usual`.

    No slope is negative, so evidence for a class never counts against it. scikit-learn's logistic
    regression can neither promise that nor share slopes among classes.
    """
    n_classes, n_inputs, n_rows = inputs.shape
    inputs = inputs.astype(np.float64)
    rows = np.arange(n_rows)
    true_cells = target * n_rows + rows
    centre = np.append(usual, np.zeros(n_classes))
    ridge = np.repeat([firmness, recipe.INTERCEPT_RIDGE], [n_inputs, n_classes])
    observed = np.concatenate(
        [weights @ inputs[target, :, rows], np.bincount(target, weights, n_classes)]
    )

    def assess(point: np.ndarray) -> tuple[float, np.ndarray]:
        chances = point[:n_inputs] @ inputs + point[n_inputs:, None]
        chances -= chances.max(axis=0)
        np.exp(chances, out=chances)
        chances /= chances.sum(axis=0)
        surprise = -weights @ np.log(chances.take(true_cells) + 1e-300)
        return surprise + ridge @ (point - centre) ** 2 / 2, chances

    point = centre
    loss, chances = assess(point)
    for _ in range(_MAX_NEWTON_STEPS):
        expected, curvature = _moments(inputs, chances, weights)
        gradient = expected - observed + ridge * (point - centre)
        move = _newton_move(curvature + np.diag(ridge), gradient, point[:n_inputs])
        if move @ gradient < _CLOSE_ENOUGH:
            break
        while (trial := assess(point - move))[0] > loss:
            move /= 2
        point, (loss, chances) = point - move, trial
    point = point.round(6)  # hides how each processor's algebra rounds
    return Calibrator(np.maximum(point[:n_inputs], 0), point[n_inputs:])


def _newton_move(curvature: np.ndarray, gradient: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """What to subtract to reach the lowest point of the quadratic at which no slope is negative.

    The best intercepts follow from the slopes, which leaves a small least-squares problem.
    """
    count = len(slopes)
    cross = curvature[count:, :count]
    solved = np.linalg.solve(curvature[count:, count:], np.column_stack([cross, gradient[count:]]))
    root = np.linalg.cholesky(curvature[:count, :count] - cross.T @ solved[:, :-1])
    pull = np.linalg.solve(root, gradient[:count] - cross.T @ solved[:, -1])
    move = slopes - nnls(root.T, root.T @ slopes - pull, maxiter=100 * count)[0]
    return np.append(move, solved[:, -1] - solved[:, :-1] @ move)


def _moments(
    inputs: np.ndarray, chances: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance, summed over rows, of the drawn class's inputs and indicator."""
    means = np.vstack([np.einsum("cir,cr->ir", inputs, chances), chances])
    mass = chances * weights
    cross = (inputs @ mass[:, :, None])[:, :, 0]
    squares = sum((own * share) @ own.T for own, share in zip(inputs, mass, strict=True))
    count = inputs.shape[1]
    products = np.diag(np.append(np.zeros(count), mass.sum(axis=1)))
    products[:count, :count] = squares
    products[count:, :count], products[:count, count:] = cross, cross.T
    return means @ weights, products - (means * weights) @ means.T
