"""Near-copies: small clusters of rows that lie far closer together than any other rows do.

Where rows are drawn independently, the number of pairs within a distance grows at least in step
with that distance. Near-copies show as a stretch of distances over which it stands still. The
target has no say in which rows are joined, so a test of the clusters is fair whatever they are.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import ndtri

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.scales import centred_ranks, evenly, some_features

_FEATURES = 32  # enough to tell rows apart
_QUERIES, _PAIRS = 128, 2**22  # the sample of distances
_LARGEST = 40  # rows in a cluster, on average
_STRETCH, _GROWTH, _LEAST_PAIRS = 1.5, 1.1, 6
_LOOSE_STRETCH, _LOOSE_GROWTH = 1.3, 1.25  # On a line, both would be the same.


def tight_clusters(data: TrainingData, rows: np.ndarray) -> np.ndarray | None:
    """The cluster of each of these distinct rows, if they hold near-copies."""
    # A few clusters are the table's own shape, such as one for each class.
    least = max(20, 0 if data.classes is None else 3 * len(data.classes), len(rows) / _LARGEST)
    if len(rows) <= least:
        return None
    points = _points(data, rows)
    radius = _plateau(points) if points.shape[1] > 1 else None
    if radius is None:
        return None
    _, near = KDTree(points).query(points, k=12, distance_upper_bound=radius)
    sources, places = np.nonzero(near < len(rows))
    ends = near[sources, places]
    if not _have_like_targets(data, rows[sources], rows[ends]):
        return None
    links = sparse.coo_array((np.ones(len(ends), bool), (sources, ends)), shape=(len(rows),) * 2)
    count, clusters = connected_components(links, directed=False)
    return clusters.astype(np.int64) if count >= least else None


def _have_like_targets(data: TrainingData, ones: np.ndarray, others: np.ndarray) -> bool:
    """Near rows with unrelated targets are replicates, and do no harm."""
    ones, others = data.target[ones[ones != others]], data.target[others[ones != others]]
    if data.classes is not None:
        by_chance = 1 - ((np.bincount(data.target) / len(data.target)) ** 2).sum()
        return bool((ones != others).mean() < 0.85 * by_chance)
    ranks = centred_ranks(np.append(ones, others)[:, None]).reshape(2, -1)
    return bool((ranks[0] * ranks[1]).mean() > 0.15)


def _points(data: TrainingData, rows: np.ndarray) -> np.ndarray:
    """Features bent into about the shape of a normal distribution."""
    columns = []
    sample = evenly(len(rows), 512)
    for column in some_features(data, _FEATURES).tolist():
        values = data.values[rows, column]
        known = np.sort(values[sample])
        known = known[known == known]
        knots = known[evenly(len(known), 8)]
        low, high = data.summary.low[column], data.summary.high[column]
        knots = np.unique([low, *knots, high])
        columns.append(np.interp(values, knots, ndtri(np.linspace(0.004, 0.996, len(knots)))))
    return np.nan_to_num(np.reshape(columns, (-1, len(rows))).T, nan=0, copy=False)


def _plateau(points: np.ndarray) -> float | None:
    """A distance that few pairs come near: those within it are near-copies."""
    queries = evenly(len(points), max(32, min(_QUERIES, _PAIRS // len(points))))
    norms = np.einsum("ij,ij->i", points, points)
    squares = (-2 * points[queries]) @ points.T
    squares += norms
    squares += norms[queries, None]
    squares[np.arange(len(queries)), queries] = np.inf
    count = min(_LARGEST * len(queries), squares.size // 4)
    distances = np.sqrt(np.sort(np.partition(squares.ravel(), count)[: count + 1]).clip(0))
    # Rows that agree in all these features are no evidence: they differ in others.
    distances = distances[distances > 2e-6]
    inner = np.arange(_LEAST_PAIRS - 1, int((len(distances) - 2) / _GROWTH))
    outer = (inner * _GROWTH).astype(np.int64) + 1
    flat = inner[distances[outer] > _STRETCH * distances[inner]]
    if len(flat) == 0:  # Where every row has company, clusters may touch and still be plain.
        inner = np.arange(2 * _QUERIES, int((len(distances) - 2) / _LOOSE_GROWTH))
        stretches = distances[(inner * _LOOSE_GROWTH).astype(np.int64)] / distances[inner]
        flat = inner[(stretches > _LOOSE_STRETCH) & (stretches == stretches.max(initial=0))]
        flat = (
            flat if (squares.min(axis=1) < distances[flat].sum() ** 2).mean() > 0.85 else flat[:0]
        )
    if len(flat) == 0:
        return None
    radius = distances[flat[-1]] * 1.2
    ones, others = np.nonzero((squares < radius**2) & (squares > 4e-12))
    differing = points[queries[ones]] != points[others]
    # Neighbours on a lattice stand apart too, but differ in just one feature of few values.
    sample = np.sort(points[queries], axis=0)
    fine = (np.diff(sample, axis=0) > 0).mean(axis=0) > 0.7
    blurred = (differing.sum(axis=1) > 2) | (differing & fine).any(axis=1)
    return float(radius) if blurred.mean() >= 0.5 else None
