"""Tables whose target is a sum of single effects, with or without one pair on top."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.relief_tables import Problem

Random = np.random.Generator

SHAPES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda x: x,
    np.square,
    np.abs,
    np.tanh,
    lambda x: np.sin(2 * x),
    lambda x: 1.0 * (x > 0.3),
    lambda x: np.log(x - x.min() + 0.1),
]


@dataclass(frozen=True)
class Features:
    """`complete` is what the target is made from; `X` may have gaps."""

    complete: np.ndarray
    categorical: tuple[int, ...] = ()
    gaps: np.ndarray | None = None
    rows: dict[str, Any] = field(default_factory=dict)  # `groups` and `times`, if any

    @property
    def X(self) -> np.ndarray:
        return self.complete if self.gaps is None else np.where(self.gaps, np.nan, self.complete)


def standard(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / (x.std() or 1)


def correlated(random: Random, rows: int, columns: int, correlation: float) -> np.ndarray:
    """Each column has that correlation with the one before it."""
    return persistent(random, (rows, columns), correlation)


def persistent(random: Random, shape: tuple[int, ...], memory: float) -> np.ndarray:
    """Autoregressions of variance 1 along the last axis."""
    shocks = random.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks)


def plain(random: Random) -> Features:
    return Features(random.normal(size=(random.choice([200, 600, 2000]), 15)))


def alike(random: Random) -> Features:
    rows, correlation = random.choice([200, 600, 2000]), random.choice([0.5, 0.8, 0.95])
    return Features(correlated(random, rows, 15, correlation))


def mixed(random: Random) -> Features:
    """Correlated; a third skewed, a third categories, and 15% gaps."""
    X = correlated(random, random.choice([300, 1500]), 15, 0.7)
    X[:, 1::3] = np.exp(X[:, 1::3])
    X[:, 2::3] = np.digitize(X[:, 2::3], [-1.5, -0.5, 0.3, 1])
    return Features(X, tuple(range(2, 15, 3)), random.random(X.shape) < 0.15)


def genotypes(random: Random, rows: int = 1000, columns: int = 100) -> Features:
    """Neighbours are linked, and rarer alleles have a frequency of 5% to 50%."""
    limits = random.uniform(0, 1.64, columns)
    X = sum(correlated(random, rows, columns, 0.6) > limits for _ in range(2))
    return Features(np.asarray(X, float), tuple(range(columns)))


def panel(random: Random, n_units: int = 40, n_periods: int = 20) -> Features:
    """Levels of their own, a shared trend and shocks, and lasting moves, with 5% gaps."""
    size = n_units * n_periods
    units, times = np.divmod(np.arange(size), n_periods)
    memory = random.choice([0.8, 0.99])
    moves = persistent(random, (12, n_units + 1, n_periods), memory).T
    shared = 0.5 * moves[:, :1] + np.linspace(0, 1.5, n_periods)[:, None, None]
    X = (correlated(random, n_units, 12, 0.5) + moves[:, 1:] + shared).transpose(1, 0, 2)
    rows = {"groups": units, "times": times} if n_units > 1 else {"times": times}
    return Features(X.reshape(size, 12), (), random.random((size, 12)) < 0.05, rows)


def real(tables: Sequence[Problem]) -> Callable[[Random], Features]:
    """Up to 3,000 rows of one of the tables. The target sees medians in its gaps."""

    def make(random: Random) -> Features:
        table = tables[random.integers(len(tables))]
        return with_gaps(table.X[random.permutation(len(table.X))[:3000]], table.categorical)

    return make


def real_panel(frame: pd.DataFrame) -> Callable[[Random], Features]:
    """Indicators of countries over years. The target sees gaps filled from the nearest years."""
    indicators = frame.select_dtypes("number").drop(columns="year").filter(regex="^(?!road_co2)")
    filled = indicators.groupby(frame["country"]).transform(
        lambda column: column.interpolate(limit_direction="both")
    )
    complete = filled.fillna(filled.median()).to_numpy()
    rows = {"groups": pd.factorize(frame["country"])[0], "times": frame["year"].to_numpy()}
    return lambda random: Features(complete, (), indicators.isna().to_numpy(), rows)


def with_gaps(X: np.ndarray, categorical: tuple[int, ...]) -> Features:
    gaps = np.isnan(X)
    medians = np.nanquantile(X, 0.5, axis=0, method="lower")
    return Features(np.where(gaps, medians, X), categorical, gaps)


def single_effects(random: Random, features: Features) -> np.ndarray:
    """Of up to six features, each in a shape of its own."""
    X = features.complete
    total = np.zeros(len(X))
    for column in random.permutation(X.shape[1])[:6]:
        if column in features.categorical:
            codes = X[:, column].astype(int)
            effect = random.normal(size=codes.max() + 1)[codes]
        else:
            effect = SHAPES[random.integers(len(SHAPES))](standard(X[:, column]))
        total += random.normal() * standard(effect)
    return standard(total)


def noise(random: Random, features: Features) -> np.ndarray:
    """Normal, heavy-tailed, or growing with a feature. Over time it lasts, and differs by unit."""
    size = len(features.complete)
    if "times" in features.rows:
        units = features.rows.get("groups", np.zeros(size, int))
        periods = np.unique(features.rows["times"], return_inverse=True)[1]
        paths = persistent(random, (units.max() + 1, periods.max() + 1), 0.95)
        return (paths + random.normal(size=(len(paths), 1)))[units, periods] / 2**0.5
    ranks = features.complete[:, 0].argsort(kind="stable").argsort() / size
    kinds = random.normal(size=size), random.standard_t(3, size), random.normal(0, 0.2 + 2 * ranks)
    return standard(kinds[random.integers(3)])


def numbers(random: Random, features: Features, pair: np.ndarray | float) -> np.ndarray:
    deviation = random.choice([0.2, 0.5, 1])
    return single_effects(random, features) + deviation * (noise(random, features) + pair)


def two_classes(random: Random, features: Features, pair: np.ndarray | float) -> np.ndarray:
    """Additive in the log odds; even, or with one class rare."""
    odds = random.choice([1, 3]) * single_effects(random, features) + 2 * pair
    odds -= random.choice([0, 3]) + np.median(odds)
    if "times" in features.rows:
        odds += noise(random, features)
    return (odds + random.logistic(size=len(odds)) > 0).astype(int)


def many_classes(random: Random, features: Features, pair: np.ndarray | float) -> np.ndarray:
    odds = np.array([1.5 * single_effects(random, features) for _ in range(random.choice([3, 6]))])
    odds[0] += 3 * pair
    return (odds + random.gumbel(size=odds.shape)).argmax(axis=0)


def pair_effect(random: Random, features: Features) -> tuple[tuple[int, int], np.ndarray]:
    """The product of two features' ranks, half as large as the noise."""
    first, second = np.sort(random.permutation(features.complete.shape[1])[:2]).tolist()
    a, b = (standard(pd.Series(features.complete[:, j]).rank().to_numpy()) for j in (first, second))
    return (first, second), 0.5 * a * b
