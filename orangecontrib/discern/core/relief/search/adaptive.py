"""MultiSURF's neighbours: all rows within a radius of each query row's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from orangecontrib.discern.core.compilation import lean_kernel
from orangecontrib.discern.core.relief.search.candidates import (
    FAR,
    Pool,
    leave_out_own_units,
)
from orangecontrib.discern.core.relief.search.graph import Graph
from orangecontrib.discern.core.relief.search.screen import Screen, float_screen, integer_screen
from orangecontrib.discern.core.relief.search.space import TIE, Space
from orangecontrib.discern.core.relief.search.sweep import (
    Sweep,
    planes_if_any,
    sweep_codes,
    sweep_numbers,
)
from orangecontrib.discern.core.simd.lanes import (
    SET_BITS,
    bits,
    convert,
    full_like,
    least,
    lesser,
    load8,
    load32,
    magnitude,
    popcount,
    store,
    total,
    where,
)


@dataclass(frozen=True)
class Adaptive:
    """MultiSURF: the rows closer than the mean distance less half its deviation."""

    def screen(self, space: Space, retry: bool) -> Screen:
        """The radius depends on every distance, so 16 bits would leave most rows in doubt."""
        return float_screen(space, np.float64) if retry else integer_screen(space, np.int32)

    def fill(
        self,
        pool: Pool,
        screen: Screen,
        boxes: object,
        sweep: Sweep,
        graph: Graph,
        defeated: np.ndarray,
    ) -> int:
        """Return the number of query rows done. Those marked as `defeated` get no edges."""
        return _fill_adaptive(pool, screen, planes_if_any(screen), sweep, graph, defeated)


@lean_kernel
def _fill_adaptive(
    pool: Pool,
    screen: Screen,
    planes: Any,
    sweep: Sweep,
    graph: Graph,
    defeated: np.ndarray,
) -> int:
    """A key is off by at most half the slack, and so are the keys' mean and their deviation.

    A query row defeats the screen if that could put any row on the other side of its radius.
    """
    keys, bounds, floats = sweep.keys, pool.bounds, graph.influences
    n_rows = bounds[-1]
    edge = done = 0
    while done < len(graph.queries) and edge + len(keys) * n_rows <= len(graph.neighbours):
        queries = graph.queries[done : done + len(keys)]
        sweep_numbers(screen, queries, np.int64(0), len(sweep.leaves), sweep)
        if planes is not None:
            sweep_codes(screen, queries, np.int64(0), len(sweep.leaves), sweep)
        leave_out_own_units(keys, pool.units, queries, sweep.leaves, np.int64(0))
        for index in range(len(queries)):
            query, origin = queries[index], index * keys.shape[1]
            store(keys, origin + n_rows, full_like(load32(keys, 0), FAR))
            # Measuring from one of the keys avoids cancellation in the variance.
            at = origin
            while at + 32 < origin + n_rows and not bits(load32(keys, at) != FAR):
                at += 32
            zero, n_others = least(load32(keys, at)), 0
            sums = squares = full_like(load32(floats, 0), 0)
            for at in range(origin, origin + n_rows, 32):
                lanes = load32(keys, at)
                shift = convert(where(lanes != FAR, lanes, zero) - zero, floats)
                n_others += popcount(bits(lanes != FAR))
                sums += shift
                squares += shift * shift
            mean = total(sums) / n_others
            deviation = np.sqrt(max(total(squares) / n_others - mean * mean, 0.0))
            radius = zero + mean - deviation / 2 - TIE * screen.unit

            margins = full_like(load8(floats, 0), FAR)
            for label in range(len(bounds) - 1):
                first, end = edge, bounds[label + 1]
                for row in range(bounds[label], end, 8):
                    beyond = convert(load8(keys, origin + row), floats) - radius
                    margins = lesser(magnitude(beyond), margins)
                    near = bits(beyond <= 0) & ((1 << min(end - row, 8)) - 1)
                    # All eight lanes are written, the near rows first; only those are kept.
                    store(graph.neighbours, edge, load8(SET_BITS, 8 * near) + row)
                    edge += popcount(near)
                influence = full_like(margins, 1 / (edge - first))
                for at in range(first, edge, 8):
                    store(floats, at, influence)
            # Half a slack each for the key and the mean, and a quarter for half the deviation.
            slack = screen.slack[query]
            defeated[done] = slack >= 0 and least(margins) <= 1.25 * (slack + 1)
            edge = graph.starts[done] if defeated[done] else edge
            done += 1
            graph.starts[done] = edge
    return done
