"""The rows with which the pair statistics compare each query row."""

from dataclasses import dataclass

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.search.blocks import search
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.space import Space

_FEW, _MANY = 10, 200  # partners of a row, for local and for weak interactions


def partner_sets(
    space: Space,
    n_queries: int,
    random: np.random.Generator,
    n_jobs: int | None,
    callback: Callback,
) -> list[np.ndarray]:
    """For the first rows: a few nearest rows, many, and a few drawn at random."""
    n_rows, queries = len(space), np.arange(n_queries)
    sizes = sorted({min(_FEW, n_rows - 1), min(_MANY, n_rows // 10)} - {0})
    partners = np.empty((n_queries, sum(sizes)), np.int32)

    def collect(piece: tuple[np.ndarray, np.ndarray]) -> None:
        partners[piece[0]] = piece[1]

    nearest = Nearest(sizes[-1], inner=sizes[0] if len(sizes) > 1 else None)
    thin = _Thin(np.array(sizes), random.random(n_queries))
    search(space, np.array([0, n_rows]), queries, nearest, thin, collect, n_jobs, callback)
    drawn = (queries[:, None] + random.integers(1, n_rows, (n_queries, _FEW))) % n_rows
    sets = [*np.hsplit(partners, sizes[:-1]), drawn]
    return [np.ascontiguousarray(each, np.int32) for each in sets]


@dataclass(frozen=True)
class _Thin:
    """Exactly so many partners in each set, with the last places drawn evenly among tied rows."""

    sizes: np.ndarray
    phases: np.ndarray  # for each query row, from 0 to 1

    def __call__(self, _: Space, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        partners = np.empty((len(graph.queries), self.sizes.sum()), np.int32)
        _pick(graph, self.sizes, self.phases, partners)
        return graph.queries, partners


@lean_kernel
def _pick(graph: Graph, sizes: np.ndarray, phases: np.ndarray, partners: np.ndarray) -> None:
    """A set's influences sum to 1, so k evenly spaced marks on their running total pick k rows.

    No influence is above 1/k, so no row is picked twice. The marks keep clear of the ends.
    """
    for index in range(len(graph.queries)):
        phase = 0.01 + 0.98 * phases[graph.queries[index]]
        edge, running, place = graph.starts[index] - 1, 0.0, 0
        for number in range(len(sizes)):
            spacing = 1 / sizes[number]
            for rank in range(sizes[number]):
                while running < number + (rank + phase) * spacing:
                    edge += 1
                    running += graph.influences[edge]
                partners[index, place] = graph.neighbours[edge]
                place += 1
