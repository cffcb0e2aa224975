"""The best points for given rules: a linear, logistic or softmax regression on their covers.

Rows that the same rules cover share a *pattern*, and there are far fewer patterns than rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from orangecontrib.discern.core.discrimination.short import recipe

_BASE_RIDGE = 1e-3
_MOST_STEPS = 200
_MOST_HALVINGS = 20


class Solution(NamedTuple):
    """Points and what follows from them, in natural units: log odds or deviations."""

    points: np.ndarray  # (1 + rules, outputs)
    loss: float  # twice the negative log likelihood, plus the ridge; differences are like χ²
    pattern: np.ndarray  # (rows,)
    design: np.ndarray  # (patterns, 1 + rules) 1 for the base, and for each covering rule
    weights: np.ndarray  # (patterns,)
    means: np.ndarray  # (patterns, outputs)
    variances: np.ndarray
    errors: np.ndarray  # the weighted sum of goal − mean

    @property
    def is_plausible(self) -> bool:
        """Whether, with one output, each rule's points lean the way that its rows do."""
        totals = self.errors[:, 0] + self.weights * self.means[:, 0]
        excess = (totals - self.weights * totals.sum() / self.weights.sum()) @ self.design
        return self.points.shape[1] > 1 or bool((excess * self.points[:, 0] >= 0)[1:].all())


class Regression(NamedTuple):
    """`goals`, (outputs, rows), are standardised numbers or probabilities."""

    goals: np.ndarray
    weights: np.ndarray
    numeric: bool

    def solve(
        self,
        covers: Sequence[np.ndarray],
        start: np.ndarray,
        tolerance: float = 0.1,
        free: np.ndarray | bool = True,
    ) -> Solution:
        """Newton's steps from `start`, until they gain less than `tolerance` for each output.

        Each output steps as if the others stood still, which spares many classes a huge matrix.
        Only the points in the mask `free` move.
        """
        keys = np.ones(len(self.weights), np.int64)
        for place, cover in enumerate(covers, 1):
            keys += cover * np.int64(1 << place)
        pattern, keys = pd.factorize(keys)
        design = (keys[:, None] >> np.arange(len(start)) & 1).astype(np.float64)
        weights = np.bincount(pattern, self.weights)
        totals = np.array([np.bincount(pattern, goal * self.weights) for goal in self.goals]).T
        ridges = np.append(_BASE_RIDGE, np.full(len(covers), recipe.RIDGE))
        offset = self.weights @ self.goals[0] ** 2 if self.numeric else 0

        def at(points: np.ndarray) -> Solution:
            scores = design @ points
            partition, means, variances = self._link(scores)
            loss = 2 * (weights @ partition - np.vdot(totals, scores)) + (ridges @ points**2).sum()
            errors = totals - weights[:, None] * means
            return Solution(
                points, loss + offset, pattern, design, weights, means, variances, errors
            )

        best = at(start)
        moves = np.broadcast_to(free, start.shape).T[:, :, None]
        for _ in range(_MOST_STEPS):
            slopes = design.T @ best.errors - ridges[:, None] * best.points
            curvatures = (design.T * (weights * best.variances.T)[:, None]) @ design
            curvatures = curvatures * moves * moves.swapaxes(1, 2) + np.diag(ridges)
            step = np.linalg.solve(curvatures, slopes.T[:, :, None] * moves)[:, :, 0].T
            promise = np.vdot(step, slopes)
            if promise < tolerance * len(self.goals):
                break
            for halving in range(_MOST_HALVINGS):
                size = 0.5**halving
                if (trial := at(best.points + size * step)).loss < best.loss - promise * size / 2:
                    break
            else:
                break
            best = trial
        return best

    def noise(self, solution: Solution) -> float:
        """The loss that counts as 1 in a χ²."""
        return solution.loss / solution.weights.sum() if self.numeric else 1.0

    def _link(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pattern's log partition function, and its first two derivatives."""
        if self.numeric:
            return scores[:, 0] ** 2 / 2, scores, np.ones_like(scores)
        if scores.shape[1] == 1:
            partition = np.logaddexp(0, scores[:, 0])
        else:
            top = scores.max(axis=1)
            partition = top + np.log(np.exp(scores - top[:, None]).sum(axis=1))
        means = np.exp(scores - partition[:, None])
        return partition, means, means * (1 - means)
