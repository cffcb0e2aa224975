"""Fitting a trend: ridge regression for numbers, and Fisher's discriminant for classes."""

import numpy as np

from orangecontrib.discern.core.columns import read_only
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.cuts import rounded
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.rules.trend import Inputs, Trend

_ROWS_FOR_BOUNDS = 1024
_CELLS = 2**22  # rows × inputs
_GRAIN = 2.0**-16  # results are rounded to this, which hides how each processor's algebra rounds


def fit_trends(training: Training, values: np.ndarray, numbers: np.ndarray | None) -> list[Trend]:
    """Each member's trend.

    `values` are the rows that `training.origin` refers to. Without `numbers`, classes are fitted.
    """
    inputs = _choose_inputs(training, values)
    rows, weights = training.sample(max(_CELLS // (len(inputs.columns) + 1), recipe.MOST_INPUTS))
    table = inputs.of(read_only(values[training.origin[rows]]))
    basis = None
    if table.shape[1] > len(table):  # Slopes can only lie in the directions that the rows span.
        basis = np.linalg.qr(table.T)[0]
        table = table @ basis
    folds = training.folds[rows]
    if numbers is None:
        truth = training.target[rows, None] == np.arange(len(training.class_weights))
        slopes, intercepts = _discriminants(*_moments(table, truth, weights, folds))
    else:
        slopes, intercepts = _regressions(table, numbers[rows], weights, folds)
    slopes = slopes if basis is None else basis @ slopes
    slopes, intercepts = (np.rint(part / _GRAIN) * _GRAIN for part in (slopes, intercepts))

    return [Trend(inputs, *own) for own in zip(slopes, intercepts, strict=True)]


def mean_trend(trends: list[Trend]) -> Trend:
    inputs, slopes, intercepts = zip(*trends, strict=True)
    return Trend(inputs[0], np.mean(slopes, axis=0), np.mean(intercepts, axis=0))


def _choose_inputs(training: Training, values: np.ndarray) -> Inputs:
    """All numbers and the commonest categories, or nothing if the table is both long and wide."""
    conditions, n_rows = training.conditions, len(training.target)
    sample = np.arange(0, n_rows, -(-n_rows // _ROWS_FOR_BOUNDS))
    numeric = conditions.columns[~conditions.categorical]
    if min(n_rows, len(numeric)) > recipe.MOST_INPUTS:
        numeric = numeric[:0]
    cells = np.sort(values[training.origin[sample, None], numeric].T, axis=1)
    n_known = np.maximum((cells == cells).sum(axis=1), 1)
    low, high = (
        cells[np.arange(len(cells)), at] for at in (n_known // 100, (n_known - 1) - n_known // 100)
    )
    with np.errstate(all="ignore"):
        span = high - low
        usable = (span > 1e-290) & (span < 1e307)
    cells, numeric, low, high, span, n_known = (
        part[usable] for part in (cells, numeric, low, high, span, n_known)
    )
    reach = recipe.TREND_REACH
    places = ((cells - low[:, None]) / span[:, None]).clip(-reach, 1 + reach)
    mean = np.nansum(places, axis=1) / n_known
    deviation = np.sqrt(np.nansum((places - mean[:, None]) ** 2, axis=1) / n_known)
    # Rounded, so that a saved model gives away no row's value.
    bounds = (rounded(low + share * span, span / 16) for share in (-reach, 1 + reach, mean))
    numbers = numeric, np.zeros(len(numeric), bool), *bounds, 1 / (deviation * span)

    features = np.flatnonzero(conditions.categorical)
    levels = training.codes[sample[:, None], features] + conditions.starts[features]
    is_known = levels < conditions.starts[features + 1] - 1
    counts = np.bincount(levels[is_known], minlength=len(conditions.values))
    commonest = np.argsort(-counts, kind="stable")[: recipe.TREND_CATEGORIES]
    levels = np.sort(commonest[counts[commonest] > 1])
    code, ones = conditions.values[levels], np.ones(len(levels))
    columns = conditions.columns[conditions.feature_of_level[levels]]
    categories = (
        columns,
        ones > 0,
        code,
        code,
        counts[levels] / len(sample),
        ones * recipe.CATEGORY_SCALE,
    )
    return Inputs(*map(np.concatenate, zip(numbers, categories, strict=True)))


def _moments(
    table: np.ndarray, truth: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each member, sums over its rows: of inputs × inputs, inputs × truth, and the truth."""
    sums = []
    for fold in range(recipe.N_MEMBERS):
        rows = folds == fold
        roots = np.sqrt(weights[rows, None])
        own, aims = table[rows] * roots, truth[rows] * roots
        sums.append((own.T @ own, own.T @ aims, (aims * roots).sum(axis=0)))
    squares, products, totals = (sum(part) - np.array(part) for part in zip(*sums, strict=True))
    return squares, products, totals


def _discriminants(
    squares: np.ndarray, products: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each member, the log-likelihoods of normal classes that share a covariance."""
    means = products / (totals[:, None] + 1)  # a class with few rows is drawn to the centre
    within = squares - means @ products.swapaxes(1, 2)
    weight, n_inputs = totals.sum(axis=1)[:, None, None] + 1, means.shape[1]
    ridge = recipe.DISCRIMINANT_RIDGE * n_inputs / weight + 1e-3
    slopes = np.linalg.solve(within / weight + ridge * np.eye(n_inputs), means)
    return slopes, -(slopes * means).sum(axis=1) / 2


def _regressions(
    table: np.ndarray, numbers: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each member, the line with the ridge that serves the held-out rows best."""
    truth = np.column_stack([numbers, np.ones(len(numbers))])
    squares, products, totals = _moments(table, truth, weights, folds)
    weight = np.maximum(totals[:, 1:], 1e-300)
    means, mean = products[:, :, 1:] / weight[:, None], totals[:, :1] / weight
    squares -= means @ products[:, :, 1:].swapaxes(1, 2)
    products = products[:, :, :1] - means * totals[:, :1, None]
    lines, losses = [], []
    for ridge in recipe.TREND_RIDGES:
        slopes = np.linalg.solve(squares + ridge * np.eye(table.shape[1]), products)
        intercepts = mean - (slopes * means).sum(axis=1)
        guesses = (table @ slopes[:, :, 0].T + intercepts.T)[np.arange(len(table)), folds]
        lines.append((slopes, intercepts))
        losses.append(np.float32(weights @ (guesses - numbers) ** 2))
    return lines[np.argmin(losses)]
