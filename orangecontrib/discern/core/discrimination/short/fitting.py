"""A short list's fit, from the training rows to the rounded points."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from orangecontrib.discern.core.discrimination.base import Request
from orangecontrib.discern.core.discrimination.holdout import hold_out
from orangecontrib.discern.core.discrimination.regression import standardised
from orangecontrib.discern.core.discrimination.short import recipe
from orangecontrib.discern.core.discrimination.short.model import (
    POINTS_TO_DOUBLE,
    ShortList,
    covers,
    in_points,
    n_outputs,
)
from orangecontrib.discern.core.discrimination.short.regression import Regression, Solution
from orangecontrib.discern.core.discrimination.short.search import Rule, Search
from orangecontrib.discern.core.discrimination.short.teacher import teach
from orangecontrib.discern.core.discrimination.short.thresholds import round_conditions
from orangecontrib.discern.core.inputs import TrainingData, rest_weights
from orangecontrib.discern.core.progress import stage
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.rules.growing.training import prepare
from orangecontrib.discern.core.rules.points import PointRules

_TOLERANCE = 3e-3  # of the final loss


class _Scale(NamedTuple):
    """The way from natural units to steps of the points."""

    origin: float = 0.0
    factor: float = POINTS_TO_DOUBLE / np.log(2)
    exponent: int = 0

    @classmethod
    def of_numbers(cls, mean: float, deviation: float) -> Self:
        """A step is a power of ten, and large enough for a float to hold their sum exactly."""
        longest = max(deviation / recipe.STEPS_IN_DEVIATION, abs(mean) * 1e-13, 1e-300)
        exponent = int(np.floor(np.log10(longest)))
        return cls(mean / 10.0**exponent, deviation / 10.0**exponent, exponent)

    def steps(self, solution: Solution) -> np.ndarray:
        """Whole numbers. The base score makes up for what rounding does to the mean."""
        exact = solution.points * self.factor
        steps = np.rint(exact)
        shares = solution.weights @ solution.design / solution.weights.sum()
        steps[0] = np.rint(self.origin + exact[0] + shares[1:] @ (exact - steps)[1:])
        if steps.shape[1] > 1:
            steps[0] -= steps[0].min()
        return steps.astype(np.int64)


def fit_short_list(request: Request, n_rules: int, max_length: int) -> ShortList:
    rng, callback = request.rng, request.callback
    data, folds, _ = hold_out(request)
    if data.classes is None:
        numbers, mean, deviation = standardised(data.target, data.weights)
        by_side = replace(data, target=(numbers > 0).astype(np.int64))
        data, width, scale = replace(data, target=numbers), 1, _Scale.of_numbers(mean, deviation)
    else:
        by_side, width, scale = data, n_outputs(len(data.classes)), _Scale()
    training = prepare(by_side, folds, recipe.MOST_CUTS, rng, stage(callback, 0, 0.05))
    training = training.at_most(min(recipe.MOST_ROWS, recipe.MOST_SUMS // width))
    target = data.target[training.origin]
    goals = target[None] if width == 1 else target == np.arange(width)[:, None]
    regression = Regression(goals.astype(np.float64), training.weights, data.classes is None)

    conditions = training.conditions
    rules: list[Rule] = []
    masks = []
    if training.can_learn:
        lesson = teach(data, training, regression, rng, stage(callback, 0.05, 0.5))
        dates = {*data.dates, *(request.labels.dates if request.labels else ())}
        chief = _of_chief_features(conditions, lesson.importances)
        conditions, digits = round_conditions(chief, lesson.real, dates)
        search = Search(lesson, conditions, digits, max_length, rng)
        rules = search.run(n_rules, stage(callback, 0.5, 1))
        if rules:
            regression, masks = lesson.regression, [search.cover(rule) for rule in rules]
    steps = scale.steps(_final(regression, masks))
    return _listed(by_side, conditions, rules, steps, scale.exponent)


def _of_chief_features(conditions: Conditions, importances: np.ndarray) -> Conditions:
    order = np.argsort(-importances[conditions.columns], kind="stable")
    chief = np.isin(conditions.feature_of_level, order[: recipe.MOST_FEATURES])
    return conditions.only(np.repeat(chief, 2))[0]


def _final(regression: Regression, masks: list[np.ndarray]) -> Solution:
    """The points in full. With many classes, a rule gives none to those that it says little of."""
    start = np.zeros((1 + len(masks), len(regression.goals)))
    solution = regression.solve(masks, start, _TOLERANCE)
    if start.shape[1] == 1:
        return solution
    # Only differences between classes count, so the middle one's points may as well be 0.
    points = solution.points - np.quantile(solution.points, 0.5, 1, method="lower", keepdims=True)
    covered = solution.design.T @ (solution.weights[:, None] * solution.means)
    # What the loss would rise by, were a class to lose its points alone.
    cost = 2 * covered * (np.exp(-points) - 1 + points)
    free = (cost > recipe.LEAST_FOR_A_CLASS) | (np.arange(len(points)) == 0)[:, None]
    return regression.solve(masks, points * free, _TOLERANCE, free)


def _listed(
    by_side: TrainingData,
    conditions: Conditions,
    rules: list[Rule],
    steps: np.ndarray,
    exponent: int,
) -> ShortList:
    """The rules that have points, by the class that they speak for and the strongest first."""
    own = steps[1:]
    if steps.shape[1] == 1:
        ruleset, strength = (own[:, 0] > 0).astype(np.int64), own[:, 0]
        order = np.argsort(-strength, kind="stable")
        strength = strength if by_side.classes is None else np.abs(strength)
    else:
        ruleset, strength = own.argmax(axis=1), own.max(axis=1)
        order = np.lexsort((-strength, ruleset))
    order = order[own[order].any(axis=1)]
    listed = PointRules(
        conditions,
        np.array([term for place in order for term in sorted(rules[place])], np.uint32),
        np.array([len(rules[place]) for place in order], np.uint8),
        ruleset[order].astype(np.uint16),
        in_points(strength[order], exponent),
        *np.zeros((2, len(order)), np.float32),
    ).trimmed()
    sides, weights = by_side.target, by_side.weights / by_side.weights.max()
    totals = np.bincount(sides, weights, 2)
    for rule, cover in enumerate(covers(listed, by_side.values)):
        covered, side = np.bincount(sides, weights * cover, 2), listed.ruleset[rule]
        listed.class_share[rule] = covered[side] / totals[side]
        listed.rest_share[rule] = rest_weights(covered)[side] / rest_weights(totals)[side]
    return ShortList(listed, steps[np.append(0, order + 1)], np.array(exponent))
