"""The classic method: blind rules, and a decision at the midpoint."""

import numpy as np

from orangecontrib.discern.core.discrimination import recipe
from orangecontrib.discern.core.discrimination.calibration import softmax
from orangecontrib.discern.core.discrimination.cells import whole_table
from orangecontrib.discern.core.discrimination.jobs import Effort, Job, run_jobs
from orangecontrib.discern.core.discrimination.replay import Spread
from orangecontrib.discern.core.discrimination.rules import Rules
from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.discrimination.training import Training
from orangecontrib.discern.core.discrimination.workspace import ORDER
from orangecontrib.discern.core.progress import Callback

_LEAST_VARIANCE = 0.01  # in squared gaps; keeps probabilities graded when training rows part fully
_TIE_BREAK = 1e-9


def grow_classic(
    training: Training,
    classes: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
    callback: Callback,
) -> tuple[Rules, Effort]:
    """One ruleset for each of the classes."""
    training.prepare_whole()
    classes = classes[np.bincount(training.target)[classes] > 1]
    orders = np.zeros((len(classes), 1), ORDER)
    orders["target_class"] = classes[:, None]
    orders["max_rules"] = settings.n_rules
    budget = recipe.CLASSIC_ATTEMPTS_PER_RULE * max(settings.n_rules, 100)
    orders["max_attempts"] = orders["max_failures"] = budget
    all_rows = np.ones(len(training.target), bool)
    jobs = [Job(order, rng.integers(2**62), all_rows, np.zeros(1)) for order in orders]
    return run_jobs(jobs, training, whole_table(), settings, callback)


def midpoint_probabilities(coverage: np.ndarray, spread: Spread, classes: np.ndarray) -> np.ndarray:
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
        return softmax(scores / (2 * variance))  # two leads hold much the same evidence
    scores = np.zeros((max(len(classes), 2), coverage.shape[1]))
    scores[classes[useful]] = leads / variance + np.where(leads > 0, _TIE_BREAK, -_TIE_BREAK)
    return softmax(scores)
