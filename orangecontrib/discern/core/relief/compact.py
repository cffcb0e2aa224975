"""The fewest of the real features that predict about as well as all of them."""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.discrimination.classifier import StochasticDiscriminationClassifier
from orangecontrib.discern.core.discrimination.regressor import StochasticDiscriminationRegressor
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.likeness import Likeness
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.sampling import at_most
from orangecontrib.discern.core.rows.scales import tamed
from orangecontrib.discern.core.rows.structure import Structure

_TOLERANCE = 0.02  # of the least squared error
_NEGLIGIBLE, _NEGLIGIBLE_FOR_CLASSES = 0.001, 0.01  # of the error without any feature
_STEP = 0.2  # the share of the features that goes at a time
_IDLE = 0.01  # more go at once if together they have less than this share of the importance
_COPIES = 0.85, 0.96, 0.998  # shares of a feature that another explains, to be tried in turn
_RELATED = 0.1  # the least such share for a stand-in
_MOST_CANDIDATES, _MOST_RECHECKED, _MOST_ROWS = 1000, 200, 10_000
_RULE_LENGTH = 4  # longer rules take longer, and choose no better
_N_FOLDS, _MOST_DEALINGS = 5, 3
_ROWS_FOR_STEADY_ERRORS = 1500  # a shorter table is dealt into folds more than once


class CompactSet(NamedTuple):
    kept: np.ndarray  # a mask of the features
    stand_ins: np.ndarray  # for a dropped one, the kept one that is most like it; otherwise −1


class _Trial(NamedTuple):
    features: np.ndarray
    errors: np.ndarray  # of each unit: held out, squared, and as shares of the error by no feature
    importances: np.ndarray

    @property
    def error(self) -> float:
        return self.errors.sum()


class _Tester:
    """Fits the learner to sets of features, always on the same folds."""

    def __init__(
        self,
        data: TrainingData,
        structure: Structure,
        random: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        self._data, self._n_jobs = data, n_jobs
        self._kind: Any
        self._weights = data.weights / data.weights.max()
        if data.classes is None:  # Tamed, or a few extreme rows would make the whole choice.
            self._truth = tamed(data.target[:, None])
            self._target, self._kind = self._truth[:, 0], StochasticDiscriminationRegressor
        else:
            self._truth = data.target[:, None] == np.unique(data.target)
            self._target, self._kind = data.target, StochasticDiscriminationClassifier
        n_rows = len(data.target)
        self._units = np.arange(n_rows) if structure.units is None else structure.units
        count = int(np.clip(_ROWS_FOR_STEADY_ERRORS // n_rows, 1, _MOST_DEALINGS))
        self._dealings = [deal_folds(data, structure, _N_FOLDS, random) for _ in range(count)]
        self._plain = self._errors(np.average(self._truth, axis=0, weights=self._weights))
        self._done: dict[tuple[int, ...], _Trial] = {
            (): _Trial(np.empty(0, int), self._plain / self._plain.sum(), np.empty(0))
        }

    def trial(self, features: np.ndarray, callback: Callback) -> _Trial:
        features = np.sort(features)
        if (key := tuple(features)) not in self._done:
            self._done[key] = self._fit(features, callback)
        return self._done[key]

    def is_near(self, trial: _Trial, best: _Trial, doubt: float) -> bool:
        """Whether a trial is about as good, given the benefit of so many standard errors."""
        least = _NEGLIGIBLE if self._data.classes is None else _NEGLIGIBLE_FOR_CLASSES
        luck = np.std(trial.errors - best.errors) * np.sqrt(len(best.errors))
        # Where little can be explained, even a small rise of the error would be much of that.
        slack = max(_TOLERANCE * best.error, least) * max(1 - best.error, 0)
        return trial.error - best.error <= slack + doubt * luck

    def _fit(self, features: np.ndarray, callback: Callback) -> _Trial:
        values, n_values = self._data.values[:, features], self._data.n_values[features]
        # The learner's trend should not care whether it gets a size or its logarithm.
        values[:, n_values == 0] = tamed(values[:, n_values == 0])
        categorical = {index: count for index, count in enumerate(n_values) if count} or None
        errors, importances, count = [], [], len(self._dealings)
        for seed, folds in enumerate(self._dealings):
            learner = self._kind(
                categorical_features=categorical,
                random_state=seed,
                n_jobs=self._n_jobs,
                max_length=_RULE_LENGTH,
            )
            part = stage(callback, seed / count, (seed + 1) / count)
            guesses = learner.fit_held_out(values, self._target, self._weights, part, groups=folds)
            errors.append(self._errors(guesses.reshape(self._truth.shape)) / self._plain.sum())
            importances.append(learner.feature_importances_)
        return _Trial(features, np.mean(errors, axis=0), np.mean(importances, axis=0))

    def _errors(self, guesses: np.ndarray) -> np.ndarray:
        squares = np.nansum((self._truth - guesses) ** 2, axis=1)
        return np.bincount(self._units, self._weights * squares)


def compact_set(
    data: TrainingData,
    structure: Structure,
    real: np.ndarray,
    ranking: np.ndarray,
    random: np.random.Generator,
    n_jobs: int | None,
    callback: Callback,
) -> CompactSet:
    """Drop near-copies, then the least used features, for as long as held-out rows hardly mind.

    `real` is the mask of the features that beat noise.
    """
    features, usable = np.flatnonzero(real), np.flatnonzero(structure.usable(data))
    data, structure = at_most(_MOST_ROWS, data, structure)
    tester = _Tester(data, structure, random, n_jobs)
    # A shared trend predicts held-out units too, so among dependent rows only the test can judge.
    if structure.dependence is None and len(features) < len(usable) <= _MOST_RECHECKED:
        features = _with_overlooked(tester, features, usable, stage(callback, 0, 0.3))
    kept, stand_ins = np.zeros(len(real), bool), np.full(len(real), -1)
    if not len(features):
        return CompactSet(kept, stand_ins)

    features = features[np.argsort(ranking[features])][:_MOST_CANDIDATES]
    # Of near-copies the earliest stays: the most complete, to a tenth, and then the best.
    gaps = np.round(10 * data.summary.n_missing[features] / len(data.target))
    features = features[np.argsort(gaps, kind="stable")]
    likeness = Likeness(data, features)
    kept[_eliminate(tester, likeness, stage(callback, 0.3))] = True

    dropped, stayed = features[~kept[features]], np.flatnonzero(kept)
    shares = likeness.between(dropped, stayed)
    stand_ins[dropped] = np.where(shares.max(axis=1) >= _RELATED, stayed[shares.argmax(axis=1)], -1)
    return CompactSet(kept, stand_ins)


def _with_overlooked(
    tester: _Tester, real: np.ndarray, usable: np.ndarray, callback: Callback
) -> np.ndarray:
    """The real features, and any that the noise test missed but prediction clearly needs.

    All usable features are tried at once: a choice among them would flatter the held-out error.
    """
    whole = tester.trial(usable, stage(callback, 0, 0.5))
    others = usable[np.argsort(-whole.importances, kind="stable")]
    others = others[~np.isin(others, real)]
    count, doubt = 0, 2.5
    while count < len(others):
        trial = tester.trial(np.append(real, others[:count]), stage(callback, 1))
        if tester.is_near(trial, whole, doubt):
            break
        count, doubt = count + 1 + count // 2, 1
    return np.append(real, others[:count])


def _eliminate(tester: _Tester, likeness: Likeness, callback: Callback) -> np.ndarray:
    *shorter, whole = map(likeness.without_copies, _COPIES)
    if len(whole) == 1:
        return whole
    best = tester.trial(whole, stage(callback, 0, 0.1))
    if not best.error < 1:  # A learner that finds nothing cannot tell what is of use.
        return shorter[-1]
    for features in shorter:  # Near-copies go, unless their differences clearly matter.
        trial = tester.trial(features, stage(callback, 0.1, 0.1))
        if tester.is_near(trial, best, doubt=2):
            best = trial
            break

    trials = [best]
    while len((last := trials[-1]).features) > 1 and tester.is_near(last, best, doubt=2):
        rest = _fewer(last, likeness)
        span = 1 - 0.9 * np.log([len(last.features), len(rest)]) / np.log(len(whole))
        trials.append(tester.trial(rest, stage(callback, *span)))
        best = min(best, trials[-1], key=lambda trial: trial.error)
    # The doubt now goes against a smaller set, or the luckiest of the trials would be taken.
    return [trial for trial in trials if tester.is_near(trial, best, doubt=-0.5)][-1].features


def _fewer(trial: _Trial, likeness: Likeness) -> np.ndarray:
    """Without the least useful. What a more important feature could do as well does not count."""
    features, _, importances = trial
    covered = likeness.between(features, features) * (importances > importances[:, None])
    order = np.argsort(importances * (1 - covered.max(axis=1)), kind="stable")
    n_idle = int(np.count_nonzero(np.cumsum(importances[order]) < _IDLE))
    return features[order[max(round(_STEP * len(order)), min(n_idle, len(order) // 2), 1) :]]
