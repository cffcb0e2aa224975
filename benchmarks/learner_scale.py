"""How the default learners scale: rows, weights, prediction, compilation and memory.

python -m benchmarks.learner_scale [rows] [numbers] [weights] [prediction] [compilation] [memory]
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.metrics import root_mean_squared_error
from threadpoolctl import threadpool_limits

from benchmarks.learner import LEARNERS, compare, discrimination, warm_up
from benchmarks.learner_tables import keel, simulated
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern.core import StochasticDiscriminationRegressor


def rows() -> None:
    compare((simulated(f"{n:,} × 20", n) for n in (10_000, 100_000)), ["guided", "forest"])


def numbers() -> None:
    print_header("Rows × 20", "Fit, s", "Rules", "RMSE over that of the noise")
    for n_rows in 10_000, 100_000:
        X, y = make_friedman1(n_rows + 10_000, 20, noise=1, random_state=0)
        model = StochasticDiscriminationRegressor()
        taken = seconds(partial(model.fit, X[:n_rows], y[:n_rows]), budget=0)
        error = root_mean_squared_error(y[n_rows:], model.predict(X[n_rows:]))
        print_row([f"{n_rows:,}", f"{taken:.2f}", f"{model.n_rules_:,}", f"{error:.3f}"])


def weights() -> None:
    print_header("Table", "Fit, ms", "With unequal weights, ms", "Ratio")
    for problem in keel("german"), keel("satimage"), simulated("30,000 × 20", 30_000, n_test=0):
        estimator, X = discrimination(problem)
        unequal = np.random.default_rng(0).uniform(0.5, 2, len(X))
        plain, weighted = (
            seconds(partial(estimator.fit, X, problem.y, w)) for w in (None, unequal)
        )
        times = (f"{1000 * taken:,.0f}" for taken in (plain, weighted))
        print_row([problem.name, *times, f"{weighted / plain:.2f}×"])


def prediction() -> None:
    print_header("Trained on", "Rows", "Guided, ms", "Forest, ms", "Speed")
    for problem in *map(keel, ("heart", "spambase", "letter")), simulated("10,000 × 20", 10_000):
        train = problem.splits[0][0]
        learners = [LEARNERS[name](problem) for name in ("guided", "forest")]
        fitted = [(estimator.fit(X[train], problem.y[train]), X) for estimator, X in learners]
        for n_rows in 1, 100_000:
            drawn = np.random.default_rng(0).integers(len(problem.y), size=n_rows)
            ours, forest = (seconds(partial(model.predict_proba, X[drawn])) for model, X in fitted)
            times = (f"{1000 * taken:,.1f}" for taken in (ours, forest))
            print_row([problem.name, f"{n_rows:,}", *times, f"{forest / ours:.1f}×"])


def compilation() -> None:
    print_header("First fit and prediction", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        for label in "After installing", "In each later process":
            print_row([label, f"{_in_new_process(seconds, warm_up, 0):.1f}"])
        del os.environ["NUMBA_CACHE_DIR"]


def memory() -> None:
    print_header("Rows × 20", "Fit, s", "Rules", "Accuracy", "Peak of the process, GB")
    print_row(_in_new_process(_fit_a_million))


def _fit_a_million() -> list[str]:
    problem = simulated("", 1_000_000)
    (estimator, X), y = discrimination(problem), problem.y
    start = time.process_time()
    estimator.fit(X[:1_000_000], y[:1_000_000])
    taken = time.process_time() - start
    accuracy = estimator.score(X[1_000_000:], y[1_000_000:])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts KiB
    n_rules = estimator.n_rules_
    return ["1,000,000", f"{taken:.0f}", f"{n_rules:,}", f"{100 * accuracy:.1f}", f"{peak:.2f}"]


def _in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (rows, numbers, weights, prediction, compilation, memory)
    }
    with threadpool_limits(1):
        warm_up()
        for name in sys.argv[1:] or parts:
            parts[name]()
