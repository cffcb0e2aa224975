"""Simulated tables for the Relief benchmarks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from orangecontrib.discern.core import ReliefF, RReliefF


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    y: np.ndarray
    categorical: tuple[int, ...] = ()

    @property
    def numeric_target(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def size(self) -> str:
        return f"{self.X.shape[0]:,} × {self.X.shape[1]:,}"

    def estimator(self, **parameters: Any) -> ReliefF | RReliefF:
        kind = RReliefF if self.numeric_target else ReliefF
        return kind(categorical_features=self.categorical or None, **parameters)

    def table(self) -> Table:
        def variable(name: str, column: np.ndarray, categorical: bool) -> Variable:
            if categorical:
                return DiscreteVariable(name, list(map(str, range(int(np.nanmax(column)) + 1))))
            return ContinuousVariable(name)

        categorical = set(self.categorical)
        features = [variable(f"x{j}", x, j in categorical) for j, x in enumerate(self.X.T)]
        domain = Domain(features, variable("y", self.y, not self.numeric_target))
        return Table.from_numpy(domain, self.X, self.y)


def _labelled(X: np.ndarray, categorical: tuple[int, ...] = ()) -> Problem:
    """The class is the exclusive or of the first two features."""
    high = X[:, :2] > X[:, :2].mean(axis=0) if categorical else X[:, :2] > np.median(X[:, :2], 0)
    return Problem(X, (high[:, 0] ^ high[:, 1]).astype(int), categorical)


def normal(rows: int, columns: int) -> Problem:
    return _labelled(np.random.default_rng(0).normal(size=(rows, columns)))


def heavy_tailed(rows: int, columns: int) -> Problem:
    return _labelled(np.random.default_rng(0).lognormal(size=(rows, columns)))


def outliers(rows: int, columns: int) -> Problem:
    """2% of the cells are ten thousand times too large."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    return _labelled(X * np.where(random.random(X.shape) < 0.02, 1e4, 1))


def categories(rows: int, columns: int, n_values: int) -> Problem:
    X = np.random.default_rng(0).binomial(n_values - 1, 0.4, (rows, columns)).astype(float)
    return _labelled(X, tuple(range(columns)))


def mixed(rows: int, columns: int) -> Problem:
    """The second half of the columns have four categories."""
    problem, half = normal(rows, columns), columns // 2
    problem.X[:, half:] = np.random.default_rng(1).integers(4, size=(rows, columns - half))
    return replace(problem, categorical=tuple(range(half, columns)))


def real_like(rows: int, columns: int = 10) -> Problem:
    """Four hidden factors and some noise, in columns that are skewed, rounded or categorical."""
    random = np.random.default_rng(0)
    mixing = random.normal(size=(4, columns)) / 2
    factors = random.normal(size=(rows, 4))
    X = factors @ mixing + 0.15 * random.normal(size=(rows, columns))
    X[:, :3], X[:, 3:5] = np.exp(X[:, :3] / 2), X[:, 3:5].round(1)
    X[:, -2:] = np.digitize(X[:, -2:], [-0.5, 0, 1])
    y = factors[:, 0] * factors[:, 1] + factors[:, 2] + random.normal(size=rows) > 0.5
    return Problem(X, y.astype(int), (columns - 2, columns - 1))


def with_gaps(problem: Problem) -> Problem:
    gaps = np.random.default_rng(2).random(problem.X.shape) < 0.1
    return replace(problem, X=np.where(gaps, np.nan, problem.X))


def with_classes(problem: Problem, n_classes: int) -> Problem:
    ranks = np.argsort(np.argsort(problem.X[:, 0] * problem.X[:, 1]))
    return replace(problem, y=ranks * n_classes // len(ranks))


def with_numeric_target(problem: Problem) -> Problem:
    return replace(problem, y=problem.X[:, 0] * problem.X[:, 1] + problem.X[:, 2])
