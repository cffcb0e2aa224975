"""Slow, obvious versions of the algorithms, against which the fast ones are checked."""

import itertools
import math

import numpy as np
from scipy.stats import rankdata

TIE = 1e-10


def differences(X, n_values):
    """A function from a row's index to its differences from all rows, by feature."""
    X = np.array(X, float)
    usable = np.array([len(set(column[~np.isnan(column)])) > 1 for column in X.T])
    for j in np.flatnonzero(usable):
        if not n_values[j]:
            X[:, j] = (X[:, j] - np.nanmin(X[:, j])) / (np.nanmax(X[:, j]) - np.nanmin(X[:, j]))
    categorical = np.array(n_values) > 0

    def from_row(i):
        missing = np.isnan(X) | np.isnan(X[i])
        known = np.where(np.isnan(X), X[i], X)
        gap = np.where(np.isnan(known), 1, np.maximum(known, 1 - known))
        numbers = np.where(missing, gap, np.abs(X - X[i]))
        categories = np.where(missing, 1 - 1 / np.maximum(n_values, 1), X[i] != X)
        return np.where(usable, np.where(categorical, categories, numbers), 0)

    return from_row


def influences(distances, k, sigma):
    """The influence of each candidate. Tied ones share that of the ranks that they occupy."""
    k = min(k, len(distances))
    by_rank = np.zeros(len(distances))
    by_rank[:k] = 1 if sigma is None else np.exp(-((np.arange(k) / sigma) ** 2))
    result = np.zeros(len(distances))
    if k == 0:
        return result
    kth = np.sort(distances)[k - 1]
    distances = np.where(np.abs(distances - kth) <= TIE, kth, distances)
    rank = 0
    left = np.ones(len(distances), bool)
    while rank < k:
        tied = left & (distances <= distances[left].min() + TIE)
        result[tied] = by_rank[rank : rank + tied.sum()].mean()
        rank += tied.sum()
        left &= ~tied
    return result / result.sum()


def neighbour_influences(distances, candidates, labels, k, sigma):
    """Each row's influence on one query row. Those of a class with any neighbour sum to 1."""
    result = np.zeros(len(distances))
    for label in set(labels[candidates]):
        rows = candidates & (labels == label)
        if k == "adaptive":
            radius = distances[candidates].mean() - distances[candidates].std() / 2
            near = distances[rows] < radius - TIE
            result[rows] = near / max(near.sum(), 1)
        else:
            result[rows] = influences(distances[rows], k, sigma)
    return result


def relief(
    X, y, n_values=None, *, numeric, k=10, sigma=None, weights=None, queries=None, ranks=False
):
    """ReliefF or, for a `numeric` target, RReliefF. Every row has a target and a weight."""
    X, y = np.array(X, float), np.array(y, float)
    n_values = np.zeros(X.shape[1], int) if n_values is None else n_values
    weights = np.ones(len(y)) if weights is None else weights
    queries = np.arange(len(y)) if queries is None else queries
    if ranks:
        X = np.where(n_values, X, rankdata(X, axis=0, nan_policy="omit"))
        y = rankdata(y) if numeric else y
    from_row = differences(X, n_values)
    share = {c: weights[y == c].sum() / weights.sum() for c in set(y)}

    scores, n_a, n_ca = np.zeros((3, X.shape[1]))
    n_c = 0.0
    for i in queries:
        a = from_row(i)
        distances = a.sum(axis=1)
        others = np.arange(len(y)) != i
        radius = distances[others].mean() - distances[others].std() / 2
        for c in [None] if numeric else share:
            rows = others if numeric else others & (y == c)
            if k == "adaptive":
                near = distances[rows] < radius - TIE
                d = weights[i] * near / max(near.sum(), 1)
            else:
                d = weights[i] * influences(distances[rows], k, sigma)
            if numeric:
                t = np.abs(y[rows] - y[i]) / (y.max() - y.min())
                n_c += d @ t
                n_a += d @ a[rows]
                n_ca += (d * t) @ a[rows]
            else:
                scores += (-1 if c == y[i] else share[c] / (1 - share[y[i]])) * (d @ a[rows])

    m = weights[queries].sum()
    if not numeric:
        return scores / m
    unlike = n_ca / n_c if n_c else 0
    return unlike - ((n_a - n_ca) / (m - n_c) if m - n_c > 1e-12 * m else 0)


def relief_on_known_pairs(X, y, n_values, units, *, numeric, k=10, weights=None):
    """The default scores: gaps have no say, and neighbours come from other units."""
    weights = np.ones(len(y)) if weights is None else weights
    gaps, filled = np.isnan(X), X.copy()
    for j in np.flatnonzero(~gaps.all(axis=0)):
        known = X[~gaps[:, j], j]
        usual = np.bincount(known.astype(int)).argmax() if n_values[j] else np.median(known)
        filled[gaps[:, j], j] = usual
    from_row = differences(filled, n_values)
    labels = np.zeros(len(y), int) if numeric else y
    shares = np.bincount(labels, weights) / weights.sum()

    sums, known_weights = np.zeros((2, 2, X.shape[1]))  # for unlike and like targets
    totals = np.zeros(2)
    for i in range(len(y)):
        a = from_row(i)
        d = weights[i] * neighbour_influences(a.sum(axis=1), units != units[i], labels, k, None)
        if numeric:
            t = np.abs(y - y[i]) / np.ptp(y)
            sides = np.array([d * t, d * (1 - t)])
        else:
            sides = np.array([d * (y != y[i]) * shares[y] / (1 - shares[y[i]]), d * (y == y[i])])
        known = ~(gaps | gaps[i])
        sums += sides @ (a * known)
        known_weights += sides @ known
        totals += sides.sum(axis=1)
    m = weights.sum()
    divisors = np.array([totals[0], m - totals[0]] if numeric else [m, m])
    means = sums / np.where(known_weights > 0, known_weights, np.inf)
    unlike, like = means * (totals / np.where(divisors > 0, divisors, np.inf))[:, None]
    judged = ((known_weights > 0) | (totals[:, None] == 0)).all(axis=0)
    return (unlike - like) * judged * np.sqrt(1 - gaps.mean(axis=0))


def rule_covers(rules, X):
    """For a rule table and encoded rows, whether each rule covers each row: (rules, rows)."""
    known = ~np.isnan(X)
    covers = np.ones((len(rules.ruleset), len(X)), bool)
    for rule, feature, operator, value in zip(
        rules.rule_of_condition, rules.feature, rules.operator, rules.value, strict=True
    ):
        column = X[:, feature]
        match rules.OPERATORS[operator]:
            case ">":
                covers[rule] &= column > value
            case "<=":
                covers[rule] &= column <= value
            case "==":
                covers[rule] &= column == value
            case "!=":
                covers[rule] &= (column != value) & known[:, feature]
            case "known":
                covers[rule] &= known[:, feature]
            case "missing":
                covers[rule] &= ~known[:, feature]
    return covers


def gain(errors, curvatures, ridge):
    """Of a rule whose rows have these sums."""
    return np.sign(errors) * errors**2 / (curvatures + ridge)


def newton_steps(covers, sweeps, sides, scores, target, weights, tactics):
    """The points of correcting rules in the order grown, and the held-out loss before each sweep.

    `scores` has a row for each class, or one for numbers; `weights` one to learn and one to test.
    """
    scores, numeric = scores.copy(), len(scores) == 1
    truth = target[None] if numeric else target == np.arange(len(scores))[:, None]
    points, losses = [], []

    def fitted():
        return scores if numeric else np.exp(scores) / np.exp(scores).sum(axis=0)

    for sweep in range(sweeps.max() + 1):
        losses.append(((truth - fitted()) ** 2).sum(axis=0) @ weights[1])
        for side in range(max(len(scores), 2)):
            output, sign = (0, 2 * side - 1) if numeric else (side, 1)
            errors = sign * weights[0] * (truth - fitted())[output]
            curvatures = weights[0] * (1 if numeric else fitted()[side] * (1 - fitted()[side]))
            for rows in covers[(sweeps == sweep) & (sides == side)]:
                step = errors[rows].sum() / (curvatures[rows].sum() + tactics.ridge)
                points.append(tactics.rate * min(step, tactics.longest_step))
                errors[rows] -= points[-1] * curvatures[rows]
                scores[output, rows] += sign * points[-1]
    return points, losses


def uniformity(covers, weights):
    """The standard deviation of coverage, from (rules, rows of the class)."""
    return np.sqrt(np.cov(covers.mean(axis=0), aweights=weights, ddof=0))


def subset_costs(ruleset, batch, weights, aim):
    """The cost of adding each non-empty subset of a batch to a ruleset, by the subset's mask."""
    costs = {}
    for mask in range(1, 2 ** len(batch)):
        covers = np.vstack([ruleset, batch[[i for i in range(len(batch)) if mask >> i & 1]]])
        costs[mask] = (
            weights @ (covers.sum(axis=0) - aim) ** 2 if aim else uniformity(covers, weights)
        )
    return costs


def shapley_values(predict, row, background):
    """By the definition: each feature's gain, over every set of the others that may precede it."""
    count = len(row)
    sets = np.array(list(itertools.product((False, True), repeat=count)))
    mixed = np.where(sets[:, None], row, background).reshape(-1, count)
    worth = np.array([each.mean(axis=0) for each in np.split(predict(mixed), len(sets))])
    values = []
    for has in sets.T:
        weights = [1 / (count * math.comb(count - 1, size)) for size in sets[~has].sum(axis=1)]
        values.append(weights @ (worth[has] - worth[~has]))
    return np.array(values)


def gain_of_rule(cover, others, slopes, curvatures, excess, ridge):
    """Newton's estimate of what a rule gains beside `others`, (rows, rules), for all outputs."""
    shared = curvatures.mean(axis=1)
    design = np.column_stack([np.ones(len(cover)), others]) * np.sqrt(shared)[:, None]
    stand_in = design @ np.linalg.lstsq(design, cover * np.sqrt(shared), rcond=None)[0]
    rest = cover - stand_in / np.sqrt(shared)
    if (cover @ excess) * (rest @ slopes[:, 0]) < 0:
        return 0
    free = shared @ rest**2 / (shared @ cover) + 0.001
    return np.sum((rest @ slopes) ** 2 / (free * (cover @ curvatures) + ridge))
