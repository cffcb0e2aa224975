"""The fewest of the real features that predict about as well as all of them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from orangecontrib.discern.core.codings import column_of
from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parallel import Shared, run_tasks
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rows.folds import deal_folds
from orangecontrib.discern.core.rows.sampling import at_most
from orangecontrib.discern.core.rows.structure import Structure

_TOLERANCE = 0.015  # above the least squared error
_NEGLIGIBLE = 0.001  # of the error without any feature
_STEP = 0.2  # the share of the features that goes at a time
_COPIES = 0.8, 0.95, 0.998  # shares of a feature that another explains, to be tried in turn
_RELATED = 0.04  # the least such share for a stand-in
_MOST_CANDIDATES, _MOST_TRIED = 1000, 120
_MOST_ROWS, _SHUFFLED_ROWS = 10_000, 600
_N_FOLDS = 3


class CompactSet(NamedTuple):
    kept: np.ndarray  # a mask of the features
    stand_ins: np.ndarray  # for a dropped one, the kept one that is most like it; otherwise −1


class _Trial(NamedTuple):
    features: np.ndarray
    error: float
    uses: np.ndarray  # how much the error rises when each feature is shuffled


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
    width = len(candidates)
    kept, stand_ins = np.zeros(width, bool), np.full(width, -1)
    data, structure = at_most(_MOST_ROWS, data, structure)
    # Of near-copies the earliest stays: the most complete, to a tenth, and then the best.
    gaps = np.round(10 * data.summary.n_missing / len(data.target))
    features = np.flatnonzero(candidates)
    features = features[np.argsort(ranking[features])][:_MOST_CANDIDATES]
    features = features[np.argsort(gaps[features], kind="stable")]
    if len(features) < 2:
        return CompactSet(candidates.copy(), stand_ins)

    likeness = _likeness(data, features)
    folds = deal_folds(data, structure, _N_FOLDS, random)
    tester = _Tester(data, folds, int(random.integers(2**31)))
    kept[_eliminate(tester, features, likeness, ranking, n_jobs, callback)] = True
    stays = kept[features]
    to_kept = likeness[~stays][:, stays]
    nearest = features[stays][to_kept.argmax(axis=1)]
    stand_ins[features[~stays]] = np.where(to_kept.max(axis=1) >= _RELATED, nearest, -1)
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
    """The mask of the features of which no earlier one that stays explains that share."""
    stays = np.zeros(len(likeness), bool)
    for index, row in enumerate(likeness):
        stays[index] = not (row[stays] >= share).any()
    return stays


def _eliminate(
    tester: "_Tester",
    features: np.ndarray,
    likeness: np.ndarray,
    ranking: np.ndarray,
    n_jobs: int | None,
    callback: Callback,
) -> np.ndarray:
    def distinct(share: float) -> np.ndarray:
        some = features[_without_copies(likeness, share)]
        return some[np.argsort(ranking[some])][:_MOST_TRIED]

    first = distinct(_COPIES[-1])
    if len(first) == 1 or not tester.folds.any():
        return first
    trials = [tester.trial(first, n_jobs)]
    if trials[0].error > 1 - _NEGLIGIBLE:  # The learner finds nothing, so it can judge nothing.
        return distinct(_COPIES[1])

    def try_set(some: np.ndarray, tolerance: float = _TOLERANCE) -> bool:
        callback(np.log(len(first) / len(trials[-1].features)) / np.log(len(first) + 1))
        trials.append(tester.trial(some, n_jobs))
        return good(trials[-1], tolerance)

    def good(trial: _Trial, tolerance: float = _TOLERANCE) -> bool:
        return trial.error <= min(each.error for each in trials) * (1 + tolerance) + _NEGLIGIBLE

    for share in _COPIES[:-1]:
        some = distinct(share)
        if len(some) >= len(first) or try_set(some):
            break
        trials.pop()
    while len((last := trials[-1]).features) > 1:
        order = np.argsort(-last.uses, kind="stable")
        losses = np.cumsum(np.maximum(last.uses[order[::-1]], 0))
        n_useless = int(np.count_nonzero(losses < _TOLERANCE * last.error / 2))
        n_dropped = max(round(_STEP * len(order)), min(n_useless, len(order) // 2), 1)
        if not try_set(last.features[np.sort(order[:-n_dropped])], 2 * _TOLERANCE):
            break
    return [trial for trial in trials if good(trial)][-1].features


@dataclass(frozen=True)
class _Tester(Shared):
    """Gives the held-out squared error of boosted trees, as a share of the mean's."""

    data: TrainingData
    folds: np.ndarray
    seed: int

    def trial(self, features: np.ndarray, n_jobs: int | None) -> _Trial:
        parts: list[np.ndarray] = []
        tasks = [(self, features, fold) for fold in range(self.folds.max() + 1)]
        run_tasks(_Tester._losses, tasks, lambda _, losses: parts.append(losses), 1)
        baseline, error, *uses = np.sum(parts, axis=0)
        return _Trial(features, error / baseline, np.array(uses) / baseline)

    def _losses(self, features: np.ndarray, fold: int) -> np.ndarray:
        data, held = self.data, self.folds == fold
        X, y, weights = data.values[:, features], data.target, data.weights
        kind = (
            HistGradientBoostingRegressor
            if data.classes is None
            else HistGradientBoostingClassifier
        )
        n = data.n_values[features]
        model: Any = kind(
            max_iter=30,
            learning_rate=0.2,
            max_leaf_nodes=10,
            max_bins=64,
            early_stopping=False,
            min_samples_leaf=int(np.clip(len(y) // 40, 2, 15)),
            l2_regularization=1,
            random_state=0,
            categorical_features=(n > 2) & (n < 64),
        )
        model.fit(X[~held], y[~held], weights[~held] / weights.mean())
        truth = y[:, None] if data.classes is None else y[:, None] == model.classes_
        predict = (
            (lambda X: model.predict(X)[:, None]) if data.classes is None else model.predict_proba
        )
        random = np.random.default_rng(self.seed)
        rows = random.permutation(np.flatnonzero(held))
        some = rows[:_SHUFFLED_ROWS]
        stack = np.tile(X[some], (len(features), 1, 1))
        for j in range(len(features)):
            stack[j, :, j] = np.roll(X[some, j], 1)
        guesses = predict(np.vstack([X[rows], *stack]))
        own = ((guesses[: len(rows)] - truth[rows]) ** 2).sum(axis=1)
        other = (
            (guesses[len(rows) :].reshape(len(features), len(some), -1) - truth[some]) ** 2
        ).sum(axis=2)
        base = ((truth[rows] - truth[~held].mean(axis=0)) ** 2).sum()
        return np.r_[base, own.sum(), (other - own[: len(some)]).mean(axis=1) * len(rows)]
