"""The classifier and the regressor beside CatBoost, LightGBM and the forest, on one thread each.

python -m benchmarks.learner_peers [FOLDER ...] [oblique] [--learners ...]

A folder holds .npz tables with X, y and categorical; numbers are the target if its path says
"regression". Keep the tables that served for tuning in a folder of their own.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from threadpoolctl import threadpool_limits

from benchmarks import learner_tables
from benchmarks.learner import brier_and_accuracy, warm_up
from benchmarks.learner_tables import Problem
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern import core


def _ours(problem: Problem, numeric: bool) -> tuple[Any, Any]:
    kinds = core.StochasticDiscriminationClassifier, core.StochasticDiscriminationRegressor
    return kinds[numeric](categorical_features=problem.categorical or None), problem.X


def _catboost(problem: Problem, numeric: bool) -> tuple[Any, Any]:
    frame = pd.DataFrame(problem.X)
    frame[problem.categorical] = frame[problem.categorical].fillna(-1).astype(int)
    kind = catboost.CatBoostRegressor if numeric else catboost.CatBoostClassifier
    options = {"thread_count": 1, "verbose": 0, "allow_writing_files": False}
    return kind(cat_features=problem.categorical, **options), frame


def _lightgbm(problem: Problem, numeric: bool) -> tuple[Any, Any]:
    frame = pd.DataFrame(problem.X).astype(dict.fromkeys(problem.categorical, "category"))
    kind = lightgbm.LGBMRegressor if numeric else lightgbm.LGBMClassifier
    return kind(n_jobs=1, verbose=-1), frame


def _forest(problem: Problem, numeric: bool) -> tuple[Any, Any]:
    kind = RandomForestRegressor if numeric else RandomForestClassifier
    return kind(random_state=0), problem.one_hot()


LEARNERS: dict[str, Callable[[Problem, bool], tuple[Any, Any]]] = {
    "ours": _ours,
    "CatBoost": _catboost,
    "LightGBM": _lightgbm,
    "forest": _forest,
}


def evaluate(estimator: Any, X: Any, problem: Problem, numeric: bool) -> np.ndarray:
    """RMSE or Brier score, accuracy, and the seconds to fit and to predict, over the splits."""
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    results = [_evaluate_split(estimator, rows, problem.y, numeric, *own) for own in problem.splits]
    return np.mean(results, axis=0) ** [0.5 if numeric else 1, 1, 1, 1]


def _evaluate_split(
    estimator: Any, rows: Any, y: np.ndarray, numeric: bool, train: np.ndarray, test: np.ndarray
) -> tuple[float, ...]:
    known, unknown, guesses = rows[train], rows[test], []
    fit = seconds(lambda: estimator.fit(known, y[train]), budget=0)
    method = estimator.predict if numeric else estimator.predict_proba
    predict = seconds(lambda: guesses.append(method(unknown)), budget=0)
    if numeric:
        return np.mean((guesses[0] - y[test]) ** 2), np.nan, fit, predict
    return *brier_and_accuracy(guesses[0], estimator.classes_, y[test]), fit, predict


def compare(problems: Iterable[Problem], numeric: bool, learners: list[str]) -> None:
    """Print every result, and then how ours stands to each peer over all tables."""
    loss = "RMSE" if numeric else "Brier"
    print_header("Table", "Learner", loss, "Accuracy", "Fit, ms", "Predict, ms")
    results: dict[str, list[np.ndarray]] = {name: [] for name in learners}
    for problem in problems:
        for name in learners:
            own = evaluate(*LEARNERS[name](problem, numeric), problem, numeric)
            results[name].append(own)
            accuracy = "" if numeric else f"{100 * own[1]:.2f}"
            times = (f"{1000 * taken:,.0f}" for taken in own[2:])
            print_row([problem.name, name, f"{own[0]:.4g}", accuracy, *times])

    print_header(
        "Peer", f"Our {loss}", "Worst", "Our lead in accuracy", "Fit speed", "Predict speed"
    )
    ours = np.transpose(results.pop("ours"))
    for name, peer in results.items():
        ratios = ours / np.transpose(peer)
        lead = "" if numeric else f"{100 * (ours[1].mean() - np.mean(peer, axis=0)[1]):+.2f}"
        losses = (f"{ratio:.3f}×" for ratio in (gmean(ratios[0]), ratios[0].max()))
        print_row([name, *losses, lead, *(f"{1 / gmean(own):.1f}×" for own in ratios[2:])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=["oblique"], help="folders, or oblique")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    arguments = parser.parse_args()
    learners = list(dict.fromkeys(["ours", *arguments.learners]))
    with threadpool_limits(1):
        warm_up()
        for group in arguments.groups:
            numeric = "regression" in group
            stored = learner_tables.stored(Path(group), numeric)
            compare(learner_tables.oblique() if group == "oblique" else stored, numeric, learners)


if __name__ == "__main__":
    main()
