"""The guided method: members grow rules around anchors, and held-out rows calibrate them."""

import math
from collections.abc import Iterator

import numpy as np

from orangecontrib.discern.core.discrimination.calibration import fit_calibrator
from orangecontrib.discern.core.discrimination.evidence import (
    Calibrator,
    as_inputs,
    evidence_means,
    evidence_scheme,
)
from orangecontrib.discern.core.discrimination.settings import Settings
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rules.cells import whole_table
from orangecontrib.discern.core.rules.counting import Counter
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.jobs import Job, run_jobs
from orangecontrib.discern.core.rules.growing.pairs import favoured_features
from orangecontrib.discern.core.rules.growing.partitions import Partitioner
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.rules.growing.workspace import ORDER
from orangecontrib.discern.core.rules.replay import probability_curves
from orangecontrib.discern.core.rules.rules import Effort, Rules

_CLASSES_PER_JOB = 8
_MAX_CALIBRATION_CELLS = 250_000  # rows × classes


def grow_guided(
    training: Training, settings: Settings, rng: np.random.Generator, callback: Callback
) -> tuple[Rules, Effort]:
    """The rulesets of every member, for every class."""
    n_rows = len(training.target)
    partitioner = Partitioner(training, rng) if n_rows > recipe.CELL_ROWS else None
    if partitioner is None:
        training.prepare_whole()
    favour = favoured_features(training)
    n_partitions = recipe.N_PARTITIONS if partitioner else 1

    jobs = []
    for member, in_member in enumerate(_member_rows(training, rng)):
        for partition in range(n_partitions):
            for cell, rows in partitioner.partition(in_member) if partitioner else [(0, None)]:
                callback(0.03 * (member + partition / n_partitions) / recipe.N_MEMBERS)
                here = slice(None) if rows is None else rows
                sizes = np.bincount(training.target[here][in_member[here]])
                for orders in _orders(sizes, len(favour), bool(partitioner), settings):
                    seed = rng.integers(2**62)
                    jobs.append(Job(orders, seed, in_member[here], favour, member, cell, rows))
    cells = partitioner.cells if partitioner else whole_table()
    return run_jobs(jobs, training, cells, settings.plan, stage(callback, 0.03, 1))


def _folds(training: Training) -> np.ndarray:
    """The member that holds each row out. The order of the rows makes this stratified."""
    return np.arange(len(training.target)) % recipe.N_MEMBERS


def _member_rows(training: Training, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """For each member, which rows it learns from.

    The search for conditions counts rows. So that it follows the weights, a row lighter than is
    usual in its class takes part with a chance in proportion to its weight.
    """
    sizes = np.bincount(training.target)
    folds = _folds(training)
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
    breadth = math.sqrt(min(n_features, recipe.MAX_FEATURES_FOR_CANDIDATES))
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
    orders["n_candidates"] = np.maximum(2, np.rint(kind.candidates * breadth))
    orders["penalty"] = kind.penalty
    least_cover = kind.least_cover * sizes**recipe.LEAST_COVER_POWER
    orders["least_cover"] = np.maximum(2, np.rint(least_cover))
    orders["impurity"] = kind.impurity
    orders["adaptive"] = kind.adaptive
    n_lists = math.ceil(len(classes) / _CLASSES_PER_JOB)
    for first in range(n_lists):
        yield orders[:, first::n_lists].flatten()


def calibrate(
    rules: Rules, training: Training, callback: Callback
) -> tuple[Calibrator, np.ndarray]:
    """Fit the softmax to each row's coverage under the member that never saw it.

    Also returns the probability curves of these rows.
    """
    n_classes = len(training.class_weights)
    limit = min(recipe.ROWS_FOR_CALIBRATION, _MAX_CALIBRATION_CELLS // n_classes)
    rows, weights = training.sample(limit)
    by_fold = np.argsort(_folds(training)[rows], kind="stable")
    rows, weights = rows[by_fold], weights[by_fold]
    folds = _folds(training)[rows]
    scheme = evidence_scheme(rules, n_classes)
    means = evidence_means(rules, scheme, recipe.N_MEMBERS)
    inputs, n_covering = [], []
    for member in range(recipe.N_MEMBERS):
        codes = training.codes[rows[folds == member]]
        part = stage(callback, member / recipe.N_MEMBERS, (member + 1) / recipe.N_MEMBERS)
        sums = Counter(rules, scheme, rules.labels.member == member).count(codes, part)
        n_covering.append(sums[:, 0].reshape(n_classes, len(recipe.KINDS), len(codes)).sum(axis=1))
        inputs.append(as_inputs(sums, means[member]))
    n_rules = np.bincount(rules.labels.target_class, minlength=n_classes) / recipe.N_MEMBERS
    coverage = np.hstack(n_covering) / np.maximum(n_rules, 1)[:, None]
    held_out = np.concatenate(inputs, axis=2)
    calibrator = fit_calibrator(held_out, training.target[rows], weights)
    chances = calibrator.probabilities(held_out)
    return calibrator, probability_curves(np.minimum(coverage, 1), chances, weights)
