"""The graph that the search finds, edge by edge, against the naive one."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from orangecontrib.discern.core.columns import summarise
from orangecontrib.discern.core.relief.search import blocks
from orangecontrib.discern.core.relief.search.adaptive import Adaptive
from orangecontrib.discern.core.relief.search.blocks import search
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.ordering import as_points, is_worth_ordering, kd_order
from orangecontrib.discern.core.relief.search.space import build_space
from orangecontrib.discern.core.relief.search.sweep import LEAF
from tests import naive

UNITS = {
    "one": lambda random, n: np.zeros(n, int),
    "two in turn": lambda random, n: np.arange(n) % 2,
    "one large": lambda random, n: (np.arange(n) % 32 == 5).astype(int),
    "runs": lambda random, n: np.arange(n) // 30,
    "many small": lambda random, n: random.integers(n // 2, size=n),
}


def edges(_, graph):
    queries = np.repeat(graph.queries, np.diff(graph.starts))
    return queries, graph.neighbours.copy(), graph.influences.copy()


def check(X, n_values, labels, queries, k, sigma=None, units=None):
    """Check some query rows, and return the graph of all. `labels` are in order."""
    n_rows, n_features = X.shape
    space = build_space(X, summarise(X), n_values, np.arange(n_features), np.arange(n_rows))
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
    neighbourhood = Adaptive() if k == "adaptive" else Nearest(k, sigma)
    pieces = []
    search(space, bounds, queries, neighbourhood, edges, pieces.append, None, lambda _: None, units)
    sources, neighbours, influences = map(np.concatenate, zip(*pieces, strict=True))

    from_row = naive.differences(X, n_values)
    units = np.arange(n_rows) if units is None else units
    for query in queries[:: len(queries) // 20 + 1]:
        distances, own = from_row(query).sum(axis=1), sources == query
        expected = naive.neighbour_influences(distances, units != units[query], labels, k, sigma)
        found = np.bincount(neighbours[own], influences[own], n_rows)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)
    return sparse.csr_array((influences, (sources, neighbours)), (n_rows, n_rows))


@pytest.mark.parametrize("k", [3, 10, 40, "adaptive"])
@pytest.mark.parametrize("layout", UNITS)
@pytest.mark.parametrize("n_rows", [37, 700])
def test_neighbours_come_from_other_units(n_rows, layout, k):
    random = np.random.default_rng(n_rows)
    units = UNITS[layout](random, n_rows)
    X = random.random((n_rows, 5))[units] + 0.01 * random.random((n_rows, 5))
    X[:, 4] = random.integers(3, size=n_rows)
    labels = np.searchsorted([4, n_rows // 2], np.arange(n_rows), "right")
    sigma = 5.0 if k == 3 else None
    check(X, np.array([0, 0, 0, 0, 3]), labels, np.arange(n_rows), k, sigma, units)


def folded(random, n_rows, n_columns=6):
    """Rows on a curved sheet, with a few repeats: boxes rule most leaves out."""
    sheet = random.random((n_rows, 2))[random.integers(n_rows, size=n_rows)]
    return np.sin(sheet @ random.normal(0, 3, (2, n_columns)))


@pytest.mark.parametrize(
    "kind", ["numbers", "outliers", "grid", "categories", "gaps", "units", "classes", "ranked"]
)
def test_boxes_rule_out_no_neighbour(kind, monkeypatch):
    random = np.random.default_rng(1)
    n_rows = 52_000 if kind == "numbers" else 5000  # three levels of boxes, or two
    X, n_values = folded(random, n_rows), np.zeros(6, int)
    labels = np.searchsorted([1700], np.arange(n_rows))
    if kind == "outliers":
        X[:5] *= 1e5
    if kind == "grid":
        X = np.digitize(X, [-0.6, -0.2, 0.2, 0.6]).astype(float)
    n_values[5] = 70 if kind == "categories" else 4  # more than a set has bits
    X[:, 5] = np.digitize(X[:, 5], np.linspace(-0.5, 0.5, n_values[5] - 1))
    if kind == "gaps":
        X[random.random(X.shape) < 0.03] = np.nan
    if kind == "classes":  # a tiny one, an empty one, and borders within leaves
        labels = np.searchsorted([3, 100, 100, 2001], np.arange(n_rows))
    units = np.digitize(X[:, 0], np.linspace(-1, 1, 12)) if kind == "units" else None
    queries, graphs = np.arange(0, n_rows, n_rows // 5000), []
    for ordered in False, True:
        monkeypatch.setattr(blocks, "is_worth_ordering", lambda *_, answer=ordered: answer)
        graphs.append(
            check(X, n_values, labels, queries, 10, 4.0 if kind == "ranked" else None, units)
        )
    assert abs(graphs[0] - graphs[1]).max() < 1e-12


def space_of(X):
    n_rows, n_features = X.shape
    columns = np.arange(n_features)
    return build_space(X, summarise(X), 0 * columns, columns, np.arange(n_rows))


def test_only_tables_near_few_dimensions_are_ordered():
    random = np.random.default_rng(0)
    assert is_worth_ordering(space_of(folded(random, 10_000, 20)), 2, 10_000, 10)
    assert not is_worth_ordering(space_of(random.random((10_000, 20))), 2, 10_000, 10)


def test_the_order_keeps_classes_apart_and_near_rows_together():
    points, bounds = as_points(space_of(folded(np.random.default_rng(0), 4096))), [0, 999, 4096]
    order = kd_order(points, np.array(bounds), lambda _: None)
    assert [sorted(order[:999]), sorted(order[999:])] == [list(range(*r)) for r in pairwise(bounds)]
    before, after = (np.ptp(p.reshape(-1, LEAF, 6), axis=1).mean() for p in (points, points[order]))
    assert after < 0.4 * before
