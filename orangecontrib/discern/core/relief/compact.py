"""The fewest of the real features that predict about as well as all of them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.codings import column_of
from orangecontrib.discern.core.discrimination.classifier import StochasticDiscriminationClassifier
from orangecontrib.discern.core.discrimination.regressor import StochasticDiscriminationRegressor
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.sampling import at_most
from orangecontrib.discern.core.rows.scales import tamed
from orangecontrib.discern.core.rows.structure import Structure

_TOLERANCE = 0.02  # above the least squared error
_NEGLIGIBLE = 0.001  # of the error without any feature
_STEP = 0.2  # the share of the features that goes at a time
_IDLE = 0.01  # more go at once if together they have less than this share of the importance
_COPIES = 0.85, 0.96, 0.998  # shares of a feature that another explains, to be tried in turn
_RELATED = 0.1  # the least such share for a stand-in
_MOST_CANDIDATES, _MOST_ROWS = 1000, 10_000
_N_FOLDS, _MOST_DEALINGS = 5, 3
_ROWS_FOR_STEADY_ERRORS = 1500  # a shorter table is dealt into folds more than once


class CompactSet(NamedTuple):
    kept: np.ndarray  # a mask of the features
    stand_ins: np.ndarray  # for a dropped one, the kept one that is most like it; otherwise −1


class _Trial(NamedTuple):
    chosen: np.ndarray  # positions among the candidates
    errors: np.ndarray  # of each unit: held out, squared, and as shares of the error by no feature
    importances: np.ndarray

    @property
    def error(self) -> float:
        return self.errors.sum()

    def is_near(self, best: "_Trial", doubt: float) -> bool:
        """Whether it is about as good, given the benefit of so many standard errors."""
        luck = np.std(self.errors - best.errors) * np.sqrt(len(self.errors))
        return self.error <= best.error * (1 + _TOLERANCE) + _NEGLIGIBLE + doubt * luck


@dataclass(frozen=True)
class _Tester:
    """Fits the learner to some of the candidates, always on the same folds."""

    data: TrainingData
    candidates: np.ndarray
    units: np.ndarray
    dealings: list[np.ndarray]  # each gives every row a fold
    n_jobs: int | None

    def trial(self, chosen: np.ndarray, callback: Callback) -> _Trial:
        data, features = self.data, self.candidates[chosen]
        categorical = {index: count for index, count in enumerate(data.n_values[features]) if count}
        values, target = data.values[:, features], data.target
        weights = data.weights / data.weights.max()
        if data.classes is None:
            kind: Any = StochasticDiscriminationRegressor
            truth = target[:, None]
        else:
            kind, truth = StochasticDiscriminationClassifier, target[:, None] == np.unique(target)

        def errors(guesses: np.ndarray) -> np.ndarray:
            return np.bincount(self.units, weights * np.nansum((truth - guesses) ** 2, axis=1))

        own, importances, count = [], [], len(self.dealings)
        for seed, folds in enumerate(self.dealings):
            learner = kind(
                categorical_features=categorical or None, random_state=seed, n_jobs=self.n_jobs
            )
            part = stage(callback, seed / count, (seed + 1) / count)
            guesses = learner.fit_held_out(values, target, weights, part, groups=folds)
            own.append(errors(guesses.reshape(truth.shape)))
            importances.append(learner.feature_importances_)
        plain = errors(np.average(truth, axis=0, weights=weights)).sum()
        return _Trial(chosen, np.mean(own, axis=0) / plain, np.mean(importances, axis=0))


def compact_set(
    data: TrainingData,
    structure: Structure,
    candidates: np.ndarray,
    ranking: np.ndarray,
    random: np.random.Generator,
    n_jobs: int | None,
    callback: Callback,
) -> CompactSet:
    """Drop near-copies, then the least used features, for as long as held-out rows hardly mind."""
    kept, stand_ins = np.zeros(len(candidates), bool), np.full(len(candidates), -1)
    features = np.flatnonzero(candidates)
    if len(features) < 2:
        return CompactSet(candidates.copy(), stand_ins)
    data, structure = at_most(_MOST_ROWS, data, structure)
    features = features[np.argsort(ranking[features])][:_MOST_CANDIDATES]
    # Of near-copies the earliest stays: the most complete, to a tenth, and then the best.
    gaps = np.round(10 * data.summary.n_missing[features] / len(data.target))
    features = features[np.argsort(gaps, kind="stable")]
    likeness = _likeness(data, features)

    if data.classes is None:  # Or a few extreme rows would make the whole choice.
        data = replace(data, target=tamed(data.target[:, None])[:, 0])
    n_rows = len(data.target)
    n_dealings = int(np.clip(_ROWS_FOR_STEADY_ERRORS // n_rows, 1, _MOST_DEALINGS))
    dealings = [deal_folds(data, structure, _N_FOLDS, random) for _ in range(n_dealings)]
    units = np.arange(n_rows) if structure.units is None else structure.units
    stays = _eliminate(_Tester(data, features, units, dealings, n_jobs), likeness, callback)

    kept[features[stays]] = True
    to_kept = likeness[:, stays]
    nearest = features[stays][to_kept.argmax(axis=1)]
    stand_ins[features] = np.where(~kept[features] & (to_kept.max(axis=1) >= _RELATED), nearest, -1)
    return CompactSet(kept, stand_ins)


def _likeness(data: TrainingData, features: np.ndarray) -> np.ndarray:
    """[i, j]: the share of feature i that feature j explains, on the rows that have both."""
    columns = [column_of(data.values[:, each], each in data.categories) for each in features]
    # A constant stands in where a feature has no coding.
    parts = [np.vstack([column.codings(), 0 * column.gaps], dtype=np.float32) for column in columns]
    widths = np.array([len(part) for part in parts])
    owners, starts = np.repeat(np.arange(len(parts)), widths), np.cumsum(widths) - widths
    matrix = np.vstack(parts)
    known = np.array([~column.gaps for column in columns], np.float32)
    sizes = (matrix**2 @ known.T)[:, owners]
    shares = np.add.reduceat((matrix @ matrix.T) ** 2 / (sizes * sizes.T + 1), starts, axis=1)
    means = np.add.reduceat(shares, starts) / np.maximum(widths - 1, 1)[:, None]
    is_number = data.n_values[features, None] == 0
    return np.where(is_number, shares[starts], means)  # A number is told by its line alone.


def _without_copies(likeness: np.ndarray, share: float) -> np.ndarray:
    """The features of which no earlier one that stays explains that share."""
    stays = np.zeros(len(likeness), bool)
    for index, row in enumerate(likeness):
        stays[index] = not (row[stays] >= share).any()
    return np.flatnonzero(stays)


def _eliminate(tester: _Tester, likeness: np.ndarray, callback: Callback) -> np.ndarray:
    *shorter, whole = (_without_copies(likeness, share) for share in _COPIES)
    if len(whole) == 1:
        return whole
    best = tester.trial(whole, stage(callback, 0, 0.1))
    if not best.error < 1:  # A learner that finds nothing cannot tell what is of use.
        return shorter[-1]
    for chosen in shorter:  # Near-copies go, unless their differences clearly matter.
        if len(chosen) < len(whole):
            trial = tester.trial(chosen, stage(callback, 0.1, 0.1))
            if trial.is_near(best, doubt=2):
                best = trial
                break

    trials = [best]
    while len((last := trials[-1]).chosen) > 1 and last.is_near(best, doubt=3):
        rest = _fewer(last, likeness)
        span = 1 - 0.9 * np.log([len(last.chosen), len(rest)]) / np.log(len(whole))
        trials.append(tester.trial(rest, stage(callback, *span)))
        best = min(best, trials[-1], key=lambda trial: trial.error)
    return [trial for trial in trials if trial.is_near(best, doubt=0)][-1].chosen


def _fewer(trial: _Trial, likeness: np.ndarray) -> np.ndarray:
    """Without the least useful. What a more important feature could do as well does not count."""
    importances = trial.importances
    covered = likeness[np.ix_(trial.chosen, trial.chosen)] * (importances > importances[:, None])
    uses = importances * (1 - covered.max(axis=1).clip(max=1))
    order = np.argsort(uses, kind="stable")
    n_idle = int(np.count_nonzero(np.cumsum(importances[order]) < _IDLE))
    n_dropped = max(round(_STEP * len(order)), min(n_idle, len(order) // 2), 1)
    return np.sort(trial.chosen[order[n_dropped:]])
