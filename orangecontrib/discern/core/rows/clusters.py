"""Near-copies: small clusters of rows that lie far closer together than any other rows do.

Where rows are drawn independently, the number of pairs within a distance grows at least in step
with that distance. Near-copies show as a stretch of distances over which it stands still. The
target is not looked at, so a test of the clusters is fair whatever they turn out to be.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.rows.scales import evenly, some_features

_FEATURES = 16  # enough to tell rows apart
_QUERIES, _PAIRS = 128, 2**22  # the sample of distances
_LARGEST = 40  # rows in a cluster, on average
_STRETCH, _GROWTH, _LEAST_PAIRS = 1.5, 1.1, 6


def tight_clusters(data: TrainingData, rows: np.ndarray, least: int) -> np.ndarray | None:
    """The cluster of each of these distinct rows, if they form at least so many."""
    if len(rows) <= least:
        return None
    points = _points(data, rows)
    radius = _plateau(points) if points.shape[1] > 1 else None
    if radius is None:
        return None
    _, near = KDTree(points).query(points, k=12, distance_upper_bound=radius)
    sources, places = np.nonzero(near < len(rows))
    links = sparse.coo_array(
        (np.ones(len(sources), bool), (sources, near[sources, places])), shape=(len(rows),) * 2
    )
    count, clusters = connected_components(links, directed=False)
    return clusters.astype(np.int64) if max(least, len(rows) / _LARGEST) <= count else None


def _points(data: TrainingData, rows: np.ndarray) -> np.ndarray:
    """Features spread evenly from 0 to 1, without those that merely number the rows."""
    columns = []
    sample = evenly(len(rows), 512)
    for column in some_features(data, _FEATURES).tolist():
        values = data.values[rows, column]
        known = np.sort(values[sample])
        known = known[known == known]
        span = data.summary.high[column] - data.summary.low[column] + 1
        if len(known) == 0 or (span == len(data.target) and (np.diff(known) >= 1).all()):
            continue
        knots = np.unique(known[np.arange(9) * (len(known) - 1) // 8])
        low, high = data.summary.low[column], data.summary.high[column]
        knots = np.unique([low, *knots, high])
        columns.append(np.interp(values, knots, np.linspace(0, 1, len(knots))))
    return np.nan_to_num(np.reshape(columns, (-1, len(rows))).T, nan=0.5, copy=False)


def _plateau(points: np.ndarray) -> float | None:
    """A distance that few pairs come near: those within it are near-copies."""
    queries = evenly(len(points), max(32, min(_QUERIES, _PAIRS // len(points))))
    norms = np.einsum("ij,ij->i", points, points)
    squares = (-2 * points[queries]) @ points.T
    squares += norms
    squares += norms[queries, None]
    squares[np.arange(len(queries)), queries] = np.inf
    count = min(_LARGEST * len(queries), squares.size // 4)
    squares = squares.ravel()
    squares.partition(count)
    distances = np.sqrt(np.maximum(np.sort(squares[: count + 1]), 1e-12))
    # Rows that agree in all these features are no evidence: a few categories make many such.
    first = np.searchsorted(distances, 2e-6)
    inner = np.arange(first + _LEAST_PAIRS - 1, int(count / _GROWTH))
    outer = (inner * _GROWTH).astype(np.int64) + 1
    flat = inner[distances[outer] > _STRETCH * distances[inner]]
    return float(distances[flat[-1]] * _STRETCH**0.5) if len(flat) else None
