"""The rows with which the pair statistics compare each query row."""

from dataclasses import dataclass

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.relief.search.blocks import search
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.nearest import Nearest
from orangecontrib.discern.core.relief.search.ordering import differences
from orangecontrib.discern.core.relief.search.space import Space

_FEW, _MANY = 10, 200  # partners of a row, for local and for weak interactions
_DRAWN = 30  # rows of which the `_FEW` nearest may be partners at middle range
# Such partners differ in one category at most. Where two may differ, a useless feature can seem to
# matter: it leaves room for one other difference, which flips a parity, and not for two.
_MIDDLE_RANGE = 1.7
_MIDDLE_QUERIES = 1000  # enough for a clear interaction, and too few for a faint echo of that kind
_LEAST_IN_RANGE = 1.5  # times the many nearest rows, which would otherwise reach about as far


def partner_sets(
    space: Space,
    cells: np.ndarray,
    n_queries: int,
    random: np.random.Generator,
    n_jobs: int | None,
    callback: Callback,
) -> list[np.ndarray]:
    """For the first rows: a few nearest rows, many, and a few drawn at random.

    In a table of few dimensions even the many hardly differ from the row, and show no interaction.
    Partners at middle range then make another set. `cells` are those of the pair statistics.
    """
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
    sample = drawn[:100]
    distances = differences(cells[sample], cells[: len(sample), None]).sum(axis=2)
    n_in_range = n_rows * (distances < _MIDDLE_RANGE).mean()
    if n_rows > _DRAWN and n_in_range > _LEAST_IN_RANGE * sizes[-1]:
        sets.append(_at_middle_range(cells, min(n_queries, _MIDDLE_QUERIES), random))
    return [np.ascontiguousarray(each, np.int32) for each in sets]


def _at_middle_range(cells: np.ndarray, n_queries: int, random: np.random.Generator) -> np.ndarray:
    """A row stands in for its own partners out of range.

    The rows are in random order, so those at the same few steps from each are a fair draw.
    """
    n_rows = len(cells)
    steps = 1 + random.choice(n_rows - 1, _DRAWN, replace=False)
    ring = np.vstack([cells, cells[:n_queries]]).T.copy()
    distances = np.column_stack(
        [differences(ring[:, :n_queries], ring[:, s : s + n_queries]).sum(axis=0) for s in steps]
    )
    nearest = np.argsort(distances, kind="stable")[:, :_FEW]
    in_range = np.take_along_axis(distances, nearest, axis=1) < _MIDDLE_RANGE
    return (np.arange(n_queries)[:, None] + steps[nearest] * in_range) % n_rows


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
