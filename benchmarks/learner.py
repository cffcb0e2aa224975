"""Stochastic Discrimination beside scikit-learn's ensembles: the same folds, one thread each.

python -m benchmarks.learner [tuning] [report] [hard] [FOLDER] [--learners ...] [--seeds N]
"""

import argparse
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import gmean
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks import learner_tables
from benchmarks.learner_tables import Problem
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.core import StochasticDiscriminationClassifier


def discrimination(problem: Problem, **parameters: Any) -> tuple[Any, np.ndarray]:
    categorical = problem.categorical or None
    estimator = StochasticDiscriminationClassifier(categorical_features=categorical, **parameters)
    return estimator, problem.X


LEARNERS: dict[str, Callable[[Problem], tuple[Any, np.ndarray]]] = {
    "guided": discrimination,
    "classic": lambda problem: discrimination(problem, method="classic"),
    "forest": lambda problem: (RandomForestClassifier(100), problem.one_hot()),
    "extra": lambda problem: (ExtraTreesClassifier(), problem.one_hot()),
    "boosting": lambda problem: (HistGradientBoostingClassifier(), problem.one_hot()),
}


class Result(NamedTuple):
    """Means over the seeds and splits of a problem."""

    accuracy: float
    brier: float
    auc: float  # NaN unless there are two classes
    fit: float
    predict: float
    size: float

    def cells(self) -> list[str]:
        return [
            f"{100 * self.accuracy:.1f}",
            f"{self.brier:.3f}",
            "" if np.isnan(self.auc) else f"{self.auc:.3f}",
            f"{1000 * self.fit:,.1f}",
            f"{1000 * self.predict:,.1f}",
            f"{self.size / 1000:,.0f}",
        ]


def evaluate(estimator: Any, X: np.ndarray, problem: Problem, n_seeds: int = 1) -> Result:
    results = [
        _evaluate_split(estimator.set_params(random_state=seed), X, problem.y, *split)
        for seed in range(n_seeds)
        for split in problem.splits
    ]
    return Result(*np.mean(results, axis=0))


def _evaluate_split(
    estimator: Any, X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray
) -> Result:
    known, unknown, probabilities = X[train], X[test], []
    fit = seconds(lambda: estimator.fit(known, y[train]), budget=0)
    predict = seconds(lambda: probabilities.append(estimator.predict_proba(unknown)), budget=0)
    brier, accuracy = brier_and_accuracy(probabilities[0], estimator.classes_, y[test])
    return Result(
        accuracy=accuracy,
        brier=brier,
        auc=roc_auc_score(y[test], probabilities[0][:, 1])
        if len(estimator.classes_) == 2
        else np.nan,
        fit=fit,
        predict=predict,
        size=len(pickle.dumps(estimator)),
    )


def brier_and_accuracy(
    probabilities: np.ndarray, classes: np.ndarray, y: np.ndarray
) -> tuple[float, float]:
    """The Brier score sums over the classes."""
    errors = probabilities - (y[:, None] == classes)
    return np.mean((errors**2).sum(axis=1)), np.mean(classes[probabilities.argmax(axis=1)] == y)


def warm_up() -> None:
    """Compile or load the kernels, so that no timing includes that."""
    problem = learner_tables.simulated("", 6000, n_test=10)
    StochasticDiscriminationClassifier(rules_per_row=1).fit(problem.X, problem.y).predict(problem.X)
    discrimination(problem, n_rules=1, method="classic")[0].fit(problem.X, problem.y)


def compare(problems: Iterable[Problem], learners: list[str], n_seeds: int = 1) -> None:
    """Print every result, and then each learner's means and its ratios to the forest."""
    columns = "Accuracy", "Brier", "AUC", "Fit, ms", "Predict, ms", "Pickle, kB"
    print_header("Table", "Learner", *columns)
    results: dict[str, list[Result]] = {name: [] for name in learners}
    for problem in problems:
        for name in learners:
            results[name].append(evaluate(*LEARNERS[name](problem), problem, n_seeds))
            print_row([problem.name, name, *results[name][-1].cells()])

    print_header("Learner", "Accuracy", "Brier", "Fit speed", "Slowest", "Predict speed", "Size")
    forest = Result(*np.transpose(results["forest"]))
    for name in learners:
        own = Result(*np.transpose(results[name]))
        speeds = forest.fit / own.fit
        ratios = gmean(speeds), np.min(speeds), gmean(forest.predict / own.predict)
        means = f"{100 * np.mean(own.accuracy):.2f}", f"{np.mean(own.brier):.4f}"
        size = f"{gmean(own.size / forest.size):.2f}×"
        print_row([name, *means, *(f"{ratio:.1f}×" for ratio in ratios), size])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    groups = {
        "tuning": map(learner_tables.keel, learner_tables.TUNING),
        "report": map(learner_tables.keel, learner_tables.REPORT),
        "hard": (make() for make in learner_tables.HARD.values()),
    }
    parser.add_argument(
        "groups",
        nargs="*",
        default=["tuning", "report"],
        help="tuning, report, hard, or a folder of ReBATE's files",
    )
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--seeds", type=int, default=1, help="of each learner, to average over")
    arguments = parser.parse_args()
    learners = list(dict.fromkeys([*arguments.learners, "forest"]))
    with threadpool_limits(1):
        warm_up()
        for group in arguments.groups:
            problems = groups.get(group) or learner_tables.interactions(Path(group))
            compare(problems, learners, arguments.seeds)


if __name__ == "__main__":
    main()
