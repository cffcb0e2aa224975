"""Pairs of features that act together, on Orange tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from orangecontrib.discern import core
from orangecontrib.discern.dependence import labels_of
from orangecontrib.discern.ranker import Progress, Ranker
from orangecontrib.discern.tables import declared_values, fit_arguments


class Pair(NamedTuple):
    first: Variable
    second: Variable
    strength: float
    p_value: float  # it holds for all pairs at once

    @property
    def beats_noise(self) -> bool:
        return self.p_value <= core.SIGNIFICANCE


@dataclass(frozen=True, eq=False)
class Interactions:
    """The pairs that were tested closely: those that beat noise lead, the strongest first."""

    data: Table
    pairs: list[Pair]
    single_effects: list[Variable]  # the features that show some sign of mattering alone
    dependence: core.Dependence | None  # the units and time that were respected
    row_options: dict[str, Any]  # `unit` and `time`, as they were given

    @property
    def real(self) -> list[Pair]:
        """The pairs that beat noise."""
        return [pair for pair in self.pairs if pair.beats_noise]

    def unexplained(self, progress_callback: Progress | None = None) -> list[Variable]:
        """The features that Relief keeps, though they neither matter alone nor are in a real pair.

        They may act in a group of three or more.
        """
        ranker = Ranker(**self.row_options)
        ranking = ranker.rank(self.data, test_noise=True, progress_callback=progress_callback)
        explained = {*self.single_effects, *(each for pair in self.real for each in pair[:2])}
        return [each for each in ranking.features(ranking.beats_noise) if each not in explained]

    def to_table(self) -> Table:
        """The Pairs output of the Interactions widget."""
        domain = Domain(
            [
                ContinuousVariable("Strength"),
                DiscreteVariable("Beats noise", ("No", "Yes")),
                ContinuousVariable("p-value"),
            ],
            metas=[StringVariable("First"), StringVariable("Second")],
        )
        numbers = [(pair.strength, pair.beats_noise, pair.p_value) for pair in self.pairs]
        names = [(pair.first.name, pair.second.name) for pair in self.pairs]
        table = Table.from_numpy(
            domain, np.reshape(numbers, (-1, 3)), metas=np.array(names, object).reshape(-1, 2)
        )
        table.name = "Pairs"
        return table


def find_interactions(
    data: Table,
    *,
    unit: Any = "auto",
    time: Any = "auto",
    progress_callback: Progress | None = None,
) -> Interactions:
    """Test which pairs of features do more together than the sum of what each does alone.

    `progress_callback` gets the share done and cancels by raising.
    """
    X, y, weights = fit_arguments(data)
    found = core.find_interactions(
        X,
        y,
        declared_values(data.domain) or None,
        numeric_target=data.domain.class_var.is_continuous,
        sample_weight=weights,
        unit=unit,
        time=time,
        labels=labels_of(data),
        callback=progress_callback,
    )
    features = data.domain.attributes
    return Interactions(
        data,
        [Pair(features[a], features[b], *test) for a, b, *test in found.itertuples(index=False)],
        [features[column] for column in found.attrs["single_effects"]],
        found.attrs["dependence"],
        {"unit": unit, "time": time},
    )
