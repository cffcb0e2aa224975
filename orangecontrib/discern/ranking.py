"""What Relief found in a table: scores, ranks, and how far to trust them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from orangecontrib.discern import core
from orangecontrib.discern.dependence import describe, with_fold_column
from orangecontrib.discern.misread import Misread
from orangecontrib.discern.results import result_table

N_FOLDS = 10  # in the column "Fold"
DIRECTIONS = "falls", "neither", "rises"
MATTERS = "", "between", "within", "both"


class Stage(NamedTuple):
    """A result, with all that it depends on."""

    made_with: tuple[Any, ...]
    result: Any


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every array has one entry per feature, in the order of `domain.attributes`."""

    domain: Domain
    study: core.Study
    scored: core.Scores
    verdict: core.Verdict | None = None
    stability: core.CrossValidatedRanking | None = None
    compact_set: core.CompactSet | None = None
    misread: tuple[Misread, ...] = ()  # columns of numbers that Orange read as text
    stages: Mapping[str, Stage] = field(default_factory=dict)  # none while scores are provisional

    @classmethod
    def provisional(cls, domain: Domain, study: core.Study, scores: np.ndarray) -> Self:
        """The ranking by the rows scored so far."""
        usable = study.structure.usable(study.data)
        return cls(domain, study, core.Scores(scores.copy(), core.rank_features(scores), usable))

    @property
    def is_provisional(self) -> bool:
        return not self.stages

    @cached_property
    def names(self) -> np.ndarray:
        return np.array([feature.name for feature in self.domain.attributes], dtype=object)

    @property
    def scores(self) -> np.ndarray:
        return self.scored.scores

    @cached_property
    def ranks(self) -> np.ndarray:
        """1 is the best. Once tested, the features that beat noise lead."""
        return self.study.ranks(self.scored, self.verdict)

    @property
    def n_left_out(self) -> int:
        """The rows without a target or with a weight of 0."""
        return self.study.data.n_left_out

    @property
    def n_infinite(self) -> int:
        """The infinite values, which counted as missing."""
        return self.study.data.n_infinite

    @property
    def usable(self) -> np.ndarray:
        """The ranked features with at least two distinct known values."""
        return self.scored.usable

    @cached_property
    def ranked(self) -> np.ndarray:
        """All features but those that name the unit or the time, which only WEKA ranks."""
        ranked = np.ones(len(self.scores), bool)
        ranked[list(self.study.structure.columns)] = self.study.settings.as_weka
        return ranked

    @property
    def gap_shares(self) -> np.ndarray:
        return self.study.gap_shares

    @property
    def directions(self) -> np.ndarray:
        """1 where the target rises with a feature, −1 where it falls, and 0 for neither."""
        return self.study.directions

    @property
    def stand_ins(self) -> np.ndarray | None:
        """For a real feature outside the compact set, the kept one most like it; otherwise −1."""
        return self.compact_set and self.compact_set.stand_ins

    @property
    def dependence(self) -> core.Dependence | None:
        return self.study.structure.dependence

    @property
    def description(self) -> str:
        """Such as "43 countries over 31 years"."""
        return describe(self.dependence)

    @property
    def unlike_weka(self) -> list[str]:
        """Why these scores or their order are not WEKA's."""
        if self.study.settings.as_weka:
            return []
        structure = self.study.structure
        reasons = {
            "gaps earn no score": self.gap_shares[self.usable].any(),
            "neighbours come from other units": structure.units is not None,
            "unit and time are not ranked": bool(structure.columns),
            "features that beat noise come first": (self.ranks != self.scored.ranks).any(),
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def p_values(self) -> np.ndarray | None:
        return self.verdict and self.verdict.p_values

    @property
    def p_between(self) -> np.ndarray | None:
        return self.verdict and self.verdict.between

    @property
    def p_within(self) -> np.ndarray | None:
        return self.verdict and self.verdict.within

    @property
    def beats_noise(self) -> np.ndarray:
        return self.select("auto")

    @cached_property
    def matters(self) -> np.ndarray:
        """Where each feature beats noise: "between" units, "within" them, "both", or ""."""
        return np.array(MATTERS, dtype=object)[self._where_it_matters]

    @property
    def _where_it_matters(self) -> np.ndarray:
        if self.p_between is None or self.p_within is None:
            return np.zeros(len(self.scores), int)
        return (self.p_between <= core.SIGNIFICANCE) + 2 * (self.p_within <= core.SIGNIFICANCE)

    @property
    def underrated(self) -> np.ndarray:
        """The features that beat noise, yet score 0 or less, or less than one that does not."""
        real, ranks = self.beats_noise, self.scored.ranks
        return real & ((ranks > ranks[~real].min(initial=len(real))) | (self.scores <= 0))

    def select(
        self, n_features_to_select: int | str | None = None, threshold: float | None = None
    ) -> np.ndarray:
        """The mask of the best N, of those that beat noise or of the compact set; above a score."""
        ranks = self.ranks
        if not isinstance(n_features_to_select, str | None) and not self.is_provisional:
            ranks = self._tested_ranks
        kept = self.compact_set and self.compact_set.kept
        standing = core.Standing(self.scores, ranks, self.usable, self.p_values, kept)
        return standing.select(n_features_to_select, threshold)

    @cached_property
    def _tested_ranks(self) -> np.ndarray:
        """The best N are real features first, even if the test was not asked for."""
        if self.verdict is not None or self.study.settings.as_weka:
            return self.ranks
        return self.study.ranks(self.scored, self.study.test())

    def features(self, selected: np.ndarray) -> list[Variable]:
        """The variables in a mask, best first."""
        selected = self._mask(selected)
        order = np.argsort(self.ranks)
        attributes = self.domain.attributes
        return [attributes[column] for column in order[selected[order]].tolist()]

    def reduce(self, data: Table, selected: np.ndarray) -> Table:
        """`data` with the selected features, best first. Unit and time join its metas."""
        return self._with_features(data, self.features(selected))

    def with_folds(self, data: Table) -> Table:
        """The table that was ranked, with a meta "Fold" that keeps each unit's rows together.

        It has all features but unit and time, so that selecting can be left to each fold.
        """
        if len(data) != self.study.data.n_given:
            raise ValueError("Folds are for the rows that were ranked, but this table has others.")
        features = [
            f for f, ranked in zip(self.domain.attributes, self.ranked, strict=True) if ranked
        ]
        return with_fold_column(self._with_features(data, features), self.study.folds(N_FOLDS))

    def _with_features(self, data: Table, features: list[Variable]) -> Table:
        domain = data.domain
        keys = (self.domain.attributes[column] for column in self.study.structure.columns)
        moved = [key for key in keys if key not in features and key not in domain.metas]
        return data.transform(Domain(features, domain.class_vars, [*domain.metas, *moved]))

    def to_table(self, selected: np.ndarray) -> Table:
        """One row per ranked feature, best first."""
        columns: dict[str | DiscreteVariable, Any] = {
            "Feature": self.names,
            "Score": self.scores,
            "Rank": self.ranks,
        }
        if self.p_values is not None:
            columns |= {_yes_or_no("Beats noise"): self.beats_noise, "p-value": self.p_values}
        if self.p_between is not None:
            columns[DiscreteVariable("Matters", ("no", *MATTERS[1:]))] = self._where_it_matters
            columns |= {"p between": self.p_between, "p within": self.p_within}
        columns[DiscreteVariable("Direction", DIRECTIONS)] = self.directions + 1
        if self.stand_ins is not None:
            columns["Stand-in"] = np.where(self.stand_ins < 0, "", self.names[self.stand_ins])
        if self.gap_shares.any():
            columns["Gaps"] = self.gap_shares
        if self.stability is not None:
            titles = "Mean score", "Score deviation", "Mean rank", "Rank deviation"
            columns |= dict(zip(titles, self.stability, strict=True))
        columns[_yes_or_no("Selected")] = self._mask(selected)
        order = np.argsort(self.ranks)
        order = order[self.ranked[order]]
        return result_table("Feature Scores", {title: c[order] for title, c in columns.items()})

    def _mask(self, selected: np.ndarray) -> np.ndarray:
        mask = np.asarray(selected)
        if mask.dtype != bool or mask.shape != self.ranks.shape:
            raise ValueError(
                f"Expected True or False for each of the {len(self.ranks)} features, "
                "as select() returns."
            )
        return mask


def _yes_or_no(name: str) -> DiscreteVariable:
    return DiscreteVariable(name, ("No", "Yes"))
