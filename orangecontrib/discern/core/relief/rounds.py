"""TuRF's rounds: score, drop the worst features, and score again. Plain Relief has one round."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.progress import Callback, stage
from orangecontrib.discern.core.relief.scoring import OnPartial, Scoring
from orangecontrib.discern.core.relief.selection import rank_features
from orangecontrib.discern.core.relief.settings import Settings
from orangecontrib.discern.core.rows.structure import Structure


class Scores(NamedTuple):
    """Per feature. The ranks, from 1, go by the scores or by TuRF's rounds."""

    scores: np.ndarray
    ranks: np.ndarray
    usable: np.ndarray


def score_in_rounds(
    data: TrainingData,
    structure: Structure,
    settings: Settings,
    callback: Callback,
    on_partial: OnPartial | None = None,
) -> Scores:
    """A feature keeps the score of its last round, and ranks below all that outlasted it."""
    if settings.as_weka:
        structure = Structure()
    usable = structure.usable(data)
    units = structure.units if structure.dependence else None  # Copies are neighbours.
    scoring = Scoring(data, units, settings, callback)
    scores = np.zeros(len(usable))
    best_first = np.argsort(~usable, kind="stable")
    sizes = _round_sizes(int(usable.sum()), settings)
    shares = np.cumsum([0, *sizes]) / max(sum(sizes), 1)
    for index, size in enumerate(sizes):
        features = np.sort(best_first[:size])
        progress = stage(callback, shares[index], shares[index + 1])
        latest = scoring.scores(features, progress, on_partial if index == 0 else None)[features]
        scores[features] = latest
        best_first[:size] = features[np.argsort(rank_features(latest))]
        if on_partial is not None and len(sizes) > 1:
            on_partial(scores.copy())
    if settings.as_weka and settings.turf_keep is None:  # A constant's 0 takes its place too.
        return Scores(scores, rank_features(scores), usable)
    return Scores(scores, np.argsort(best_first) + 1, usable)


def _round_sizes(n_usable: int, settings: Settings) -> list[int]:
    sizes = [n_usable]
    while settings.turf_keep is not None and sizes[-1] > settings.turf_keep:
        n_dropped = max(1, int(settings.turf_step * sizes[-1]))
        sizes.append(max(settings.turf_keep, sizes[-1] - n_dropped))
    return sizes
