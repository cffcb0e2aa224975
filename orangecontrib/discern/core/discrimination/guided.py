"""The guided method: members grow rules around anchors."""

import math
from collections.abc import Iterator

import numpy as np

from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.cells import whole_table
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.jobs import Job, run_jobs
from orangecontrib.discern.core.rules.growing.pairs import favoured_features
from orangecontrib.discern.core.rules.growing.partitions import Partitioner
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.rules.growing.workspace import ORDER
from orangecontrib.discern.core.rules.rules import Effort, Rules

_CLASSES_PER_JOB = 8


def grow_guided(
    training: Training, settings: Settings, rng: np.random.Generator, callback: Callback
) -> tuple[Rules, Effort]:
    """The rulesets of every member, for every class."""
    # The way to a cell is the start of its rules, and may take half of their length.
    n_rows, most_depth = len(training.target), settings.plan.max_length // 2
    partitioner = (
        Partitioner(training, most_depth, rng) if n_rows > recipe.CELL_ROWS and most_depth else None
    )
    if partitioner is None:
        training.prepare_whole()
    favour = favoured_features(training) * (
        recipe.PAIR_DRAWS_IN_CELLS if partitioner else recipe.PAIR_DRAWS
    )
    n_partitions = recipe.N_PARTITIONS if partitioner else 1

    jobs = []
    for member, in_member in enumerate(_member_rows(training, rng)):
        for partition in range(n_partitions):
            for cell, depth, rows in (
                partitioner.partition(in_member) if partitioner else [(0, 0, None)]
            ):
                callback(0.03 * (member + partition / n_partitions) / recipe.N_MEMBERS)
                here = slice(None) if rows is None else rows
                sizes = np.bincount(training.target[here][in_member[here]])
                for orders in _orders(sizes, len(favour), bool(partitioner), settings):
                    seed = rng.integers(2**62)
                    jobs.append(
                        Job(orders, seed, in_member[here], favour, member, cell, depth, rows)
                    )
    cells = partitioner.cells if partitioner else whole_table()
    return run_jobs(jobs, training, cells, settings.plan, stage(callback, 0.03, 1))


def _member_rows(training: Training, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """For each member, which rows it learns from.

    The search for conditions counts rows. So that it follows the weights, a row lighter than is
    usual in its class takes part with a chance in proportion to its weight.
    """
    sizes = np.bincount(training.target)
    folds = training.folds
    indispensable = sizes[training.target] <= 2  # a rule needs two rows
    chances = np.ones(len(folds))
    if training.weighted:
        by_class = np.split(training.weights, np.cumsum(sizes)[:-1])
        usual = [np.minimum(w, np.quantile(w, 0.95, method="lower")).mean() for w in by_class]
        chances = training.weights / np.array(usual)[training.target]
    for member in range(recipe.N_MEMBERS):
        yield (folds != member) & (rng.random(len(folds)) < chances) | indispensable


def _orders(
    sizes: np.ndarray, n_features: int, in_cells: bool, settings: Settings
) -> Iterator[np.ndarray]:
    """The rulesets to grow in a cell with these class sizes, in lists of one job each."""
    factor, power = recipe.RULE_LIMIT
    goal = settings.rules_per_row * (recipe.GOAL_SHARE_IN_CELLS if in_cells else 1)
    n_classes = max(np.count_nonzero(sizes), 2)
    classes = np.flatnonzero(sizes > 1)
    sizes = sizes[classes]
    kind = recipe.Kind(*np.array(recipe.KINDS_IN_CELLS if in_cells else recipe.KINDS).T[:, :, None])
    orders = np.zeros((len(recipe.KINDS), len(classes)), ORDER)
    orders["target_class"] = classes
    orders["guided"] = True
    orders["kind"] = np.arange(len(recipe.KINDS))[:, None]
    orders["goal"] = kind.goal_share * goal
    orders["max_rules"] = np.ceil(factor * orders["goal"] * sizes**power)
    if not in_cells:
        orders["min_rules"] = orders["goal"] * recipe.LEAST_RULES_PER_GOAL / n_classes
    orders["max_attempts"] = recipe.GUIDED_ATTEMPTS_PER_RULE * orders["max_rules"]
    orders["max_failures"] = recipe.MAX_FAILURES_IN_A_ROW
    orders["n_candidates"] = np.maximum(2, np.rint(kind.candidates * recipe.breadth(n_features)))
    orders["penalty"] = kind.penalty
    least_cover = kind.least_cover * sizes**recipe.LEAST_COVER_POWER
    orders["least_cover"] = np.maximum(2, np.rint(least_cover))
    orders["impurity"] = kind.impurity
    orders["adaptive"] = kind.adaptive
    n_lists = math.ceil(len(classes) / _CLASSES_PER_JOB)
    for first in range(n_lists):
        yield orders[:, first::n_lists].flatten()
