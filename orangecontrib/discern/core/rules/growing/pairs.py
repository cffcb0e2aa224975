"""The pair screen: finds features that matter only together, which growing rules would miss."""

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.training import Training
from orangecontrib.discern.core.simd.lanes import popcount


def favoured_features(training: Training) -> np.ndarray:
    """Each feature's share of the reserved draws; 0 unless it is in a strong pair."""
    n_features = training.codes.shape[1]
    favour = np.zeros(n_features)
    if not 2 < n_features <= recipe.MAX_FEATURES_FOR_PAIRS:
        return favour
    rows, _ = training.sample(recipe.CELL_ROWS)
    in_class = training.target[rows] == np.argmax(training.class_weights)
    features, halves = _halves(training, rows)
    if len(features) < 2:
        return favour

    means, covariances = zip(_moments(halves[in_class]), _moments(halves[~in_class]), strict=True)
    share = halves.mean(axis=0)
    spread = np.sqrt(share * (1 - share))
    error = np.sqrt(1 / in_class.sum() + 1 / (~in_class).sum())
    alone = np.abs(means[0] - means[1]) / (spread * error)
    together = np.triu(
        np.abs(covariances[0] - covariances[1]) / np.outer(spread * error, spread), 1
    )

    # The first term is about the highest z that chance gives among this many pairs.
    bar = max(np.sqrt(4 * np.log(n_features)) + recipe.PAIR_MARGIN, alone.max())
    pairs = np.argwhere(together > bar)
    best = pairs[np.argsort(-together[tuple(pairs.T)], kind="stable")[: recipe.MAX_PAIRS]]
    np.add.at(favour, features[best.ravel()], 1 / max(best.size, 1))
    return favour


def _halves(training: Training, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features that split evenly enough, and for each the side of every row, as 0 or 1."""
    conditions = training.conditions
    if training.whole is None:
        met = conditions.bitsets(training.codes, rows)[::2]
    else:
        met = training.whole.met[::2]
    counts = np.zeros(len(met), np.int64)
    _count_rows(met.view(np.uint64), counts)
    smaller_side = np.minimum(counts, len(rows) - counts)
    order = np.lexsort((-smaller_side, conditions.feature_of_level))
    best = order[conditions.starts[:-1]]
    features = np.flatnonzero(smaller_side[best] >= recipe.LEAST_SIDE * len(rows))
    bits = met[best[features]].view(np.uint8)
    sides = np.unpackbits(bits, axis=1, count=len(rows), bitorder="little")
    return features, sides.T.astype(np.float32)


def _moments(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = halves.mean(axis=0)
    return mean, halves.T @ halves / len(halves) - np.outer(mean, mean)


@lean_kernel
def _count_rows(sets: np.ndarray, counts: np.ndarray) -> None:
    """NumPy counts bits only from version 2, which not every Orange has."""
    for index in range(len(sets)):
        for word in sets[index]:
            counts[index] += np.int64(popcount(word))
