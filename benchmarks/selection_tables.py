"""Simulated tables whose real features are known, for the noise cut."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.relief_tables import Problem

Random = np.random.Generator


@dataclass(frozen=True)
class Case(Problem):
    real: tuple[int, ...] = ()


def pure_noise(random: Random) -> Case:
    """Mixed types, skewed targets, unequal classes and missing values, in many sizes."""
    rows, columns = random.choice([40, 150, 600]), random.choice([5, 20, 60])
    kinds = random.integers(4, size=columns)
    makers = [
        lambda: random.normal(size=rows),
        lambda: random.lognormal(0, 2, rows),
        lambda: random.poisson(1, rows),
        lambda: random.choice(4, rows, p=random.dirichlet(np.ones(4))),
    ]
    X = np.column_stack([makers[kind]() for kind in kinds]).astype(float)
    X[random.random(X.shape) < random.choice([0, 0.05, 0.3])] = np.nan
    if random.random() < 0.5:
        y = random.lognormal(0, 2, rows)
    else:
        y = random.choice(3, rows, p=[0.8, 0.15, 0.05])
        y[:2] = 0, 1
    return Case(X, y, tuple(np.flatnonzero(kinds == 3).tolist()))


def entered_twice(random: Random) -> Case:
    """Noise in which all rows, or a third of them, were entered again."""
    case = pure_noise(random)
    again = np.flatnonzero(random.random(len(case.y)) < random.choice([1, 1 / 3]))
    return replace(case, X=np.vstack([case.X, case.X[again]]), y=np.append(case.y, case.y[again]))


def linear(random: Random) -> Case:
    X = random.normal(size=(300, 40))
    return Case(X, X[:, :3] @ [1, 0.7, 0.5] + random.normal(size=300), real=(0, 1, 2))


def strong_and_tied(random: Random) -> Case:
    """One decisive feature among rounded and categorical noise."""
    X = random.integers(3, size=(400, 12)).astype(float)
    return Case(X, (X[:, 0] + (random.random(400) < 0.1) > 1) * 1, tuple(range(6)), (0,))


def xor(random: Random) -> Case:
    X = random.random((500, 20))
    return Case(X, ((X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)) * 1, real=(0, 1))


def xor_with_outliers(random: Random) -> Case:
    """A numeric target; one value of it and one of a real feature are extreme."""
    case = xor(random)
    y = case.y + random.normal(0, 0.2, len(case.y))
    case.X[0, 0] = y[1] = 1e9
    return replace(case, y=y)


def friedman(random: Random) -> Case:
    X, y = make_friedman1(1000, 20, noise=1, random_state=random.integers(2**31))
    return Case(X, y, real=(0, 1, 2, 3, 4))


NOISE: dict[str, Callable[[Random], Case]] = {
    "Pure noise": pure_noise,
    "Pure noise, rows entered twice": entered_twice,
}
SIGNAL: dict[str, Callable[[Random], Case]] = {
    "Linear, 3 of 40": linear,
    "One strong of 12, many ties": strong_and_tied,
    "XOR, 2 of 20": xor,
    "XOR with outliers": xor_with_outliers,
    "Friedman's first, 5 of 20": friedman,
}


def rebate(path: Path) -> Case:
    """A file of the ReBATE benchmark: genotypes, of which the real ones start with M."""
    frame = pd.read_csv(path, sep="\t")
    y = frame.pop("Class").to_numpy()
    real = np.flatnonzero(frame.columns.str.startswith("M")).tolist()
    return Case(frame.to_numpy(float), y, tuple(range(frame.shape[1])), tuple(real))
