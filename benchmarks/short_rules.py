"""Short Rules beside the full model and other readable models: the same folds, one thread each.

    python -m benchmarks.short_rules TABLES [tuning | report] [--cache FOLDER] [--kinds ...]

TABLES holds .npz files (X, y, categorical) in `classification/` and `regression/`, each with
`tuning/` and `report/`; KEEL's tables are added. The peers are slow, so tables are cut to 3,000
random rows, or 1,000 with many classes, and RuleFit is timed on only one of the five folds, so its
scores do not compare. They take no gaps or categories,
and get medians and one column for each category.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import imodels
import numpy as np
import pandas as pd
from joblib import Memory
from Orange.classification import CN2Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.stats import gmean
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from benchmarks import learner_tables
from benchmarks.learner_tables import Problem
from benchmarks.measure import print_header, print_row, seconds
from orangecontrib.discern import core

TWO, MANY, NUMBERS = "two", "many", "numbers"
MOST_ROWS = {TWO: 3000, MANY: 1000, NUMBERS: 3000}
MEASURES = {TWO: ["AUC"], MANY: ["Accuracy", "AUC"], NUMBERS: ["R²"]}
LEARNERS = {
    TWO: ["Short", "Full", "FIGS", "Tree", "RuleFit"],
    MANY: ["Short", "Full", "FIGS", "Tree", "CN2"],
    NUMBERS: ["Short", "Full", "FIGS", "Tree", "RuleFit"],
}


class CN2:
    """An ordered list of at most 11 rules of three conditions, as each must cover its share."""

    def __init__(self, problem: Problem) -> None:
        def coded(name: str, column: np.ndarray) -> DiscreteVariable:
            return DiscreteVariable(name, list(map(str, range(int(np.nanmax(column)) + 1))))

        features = [
            coded(f"x{j}", column) if j in problem.categorical else ContinuousVariable(f"x{j}")
            for j, column in enumerate(problem.X.T)
        ]
        self.domain = Domain(features, coded("y", problem.y))

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        learner = CN2Learner()
        learner.rule_finder.general_validator.max_rule_length = 3
        learner.rule_finder.general_validator.min_covered_examples = len(y) // 11
        self.model = learner(Table.from_numpy(self.domain, X, y))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model(X, self.model.Probs)


def make(name: str, kind: str, problem: Problem) -> tuple[Any, np.ndarray]:
    """A learner, and the table as it takes it."""
    own = {"categorical_features": problem.categorical or None}
    if name == "CN2":
        return CN2(problem), problem.X
    for_classes, for_numbers, parameters = {
        "Short": (core.ShortRulesClassifier, core.ShortRulesRegressor, own),
        "Full": (
            core.StochasticDiscriminationClassifier,
            core.StochasticDiscriminationRegressor,
            own,
        ),
        "FIGS": (imodels.FIGSClassifier, imodels.FIGSRegressor, {"max_rules": 20}),
        "Tree": (DecisionTreeClassifier, DecisionTreeRegressor, {"max_leaf_nodes": 11}),
        "RuleFit": (imodels.RuleFitClassifier, imodels.RuleFitRegressor, {}),
    }[name]
    learner = (for_numbers if kind == NUMBERS else for_classes)(random_state=0, **parameters)
    plain = SimpleImputer(strategy="median").fit_transform(problem.one_hot())
    return learner, problem.X if parameters is own else plain


def evaluate(name: str, kind: str, problem: Problem) -> list[float]:
    """The means over the folds of the kind's measures, and of the seconds for a fit."""
    learner, X = make(name, kind, problem)
    y, results = problem.y, []
    for train, test in problem.splits[: 1 if name == "RuleFit" else None]:
        fit = seconds(lambda: learner.fit(X[train], y[train]), budget=0)  # noqa: B023
        if kind == NUMBERS:
            results.append([r2_score(y[test], learner.predict(X[test])), fit])
            continue
        shares = learner.predict_proba(X[test])
        auc = np.mean([roc_auc_score(y[test] == own, shares[:, own]) for own in set(y[test])])
        accuracy = np.mean(shares.argmax(axis=1) == y[test])
        results.append([auc, fit] if kind == TWO else [accuracy, auc, fit])
    return np.mean(results, axis=0).tolist()


def problems(folder: Path, part: str) -> Iterator[tuple[str, Problem]]:
    from_keel = learner_tables.TUNING if part == "tuning" else learner_tables.REPORT
    for problem in map(learner_tables.keel, from_keel):
        yield cut(*problem[:4], numeric=False)
    for path in sorted(folder.glob(f"*/{part}/*.npz")):
        if path.stem not in from_keel:
            table, numeric = np.load(path), path.parts[-3] == "regression"
            categorical = np.flatnonzero(table["categorical"]).tolist()
            yield cut(path.stem, table["X"], table["y"], categorical, numeric)


def cut(
    name: str, X: np.ndarray, y: np.ndarray, categorical: list[int], numeric: bool
) -> tuple[str, Problem]:
    kind = NUMBERS if numeric else TWO if len(np.unique(y)) == 2 else MANY
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[: MOST_ROWS[kind]])
    if not numeric:  # Every fold needs every class.
        _, codes, sizes = np.unique(y[rows], return_inverse=True, return_counts=True)
        rows = rows[sizes[codes] >= 5]
    X, y = X[rows], y[rows] if numeric else np.unique(y[rows], return_inverse=True)[1]
    folds = (KFold if numeric else StratifiedKFold)(5, shuffle=True, random_state=0)
    return kind, Problem(name, X, y, categorical, list(folds.split(X, y)))


def compare(kind: str, tables: list[Problem], for_peers: Callable[..., Any]) -> None:
    names, titles = LEARNERS[kind], MEASURES[kind]
    print_header(f"{' / '.join(titles)} (fit, ms)", *names)
    results = []
    for problem in tables:
        row = [
            (evaluate if name in ("Short", "Full") else for_peers)(name, kind, problem)
            for name in names
        ]
        results.append(row)
        print_row([problem.name, *(cell(own[:-1], own[-1]) for own in row)])
    scores, times = np.array(results)[:, :, :-1], np.array(results)[:, :, -1]
    print_row([f"Mean of {len(tables)}", *map(cell, scores.mean(axis=0), gmean(times))])
    wins = (scores[:, :1, 0] > scores[:, :, 0]).sum(axis=0)
    print_row(["Tables that Short wins", "", *wins[1:]])
    ratios = pd.DataFrame(times / times[:, :1])
    spans = [f"{gmean(own):.2f} ({own.min():.2f} to {own.max():.1f})" for _, own in ratios.items()]
    print_row(["Time, as a multiple of Short's", "", *spans[1:]])


def cell(scores: Any, fit: float) -> str:
    return " / ".join(f"{score:.3f}" for score in scores) + f" ({1000 * fit:,.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("part", nargs="?", choices=["tuning", "report"], default="report")
    parser.add_argument("--cache", help="a folder in which to keep the peers' results")
    parser.add_argument("--kinds", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for_peers = Memory(arguments.cache, verbose=0).cache(evaluate)
    tables = list(problems(arguments.tables, arguments.part))
    with threadpool_limits(1):
        for kind in arguments.kinds:
            own = [problem for each, problem in tables if each == kind]
            evaluate("Short", kind, own[0])  # loads the kernels
            compare(kind, own, for_peers)


if __name__ == "__main__":
    main()
