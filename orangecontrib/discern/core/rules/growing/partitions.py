"""Random partitions of a large table into cells, so that time grows in step with the rows."""

from collections.abc import Iterator

import numpy as np

from orangecontrib.discern.core.rules.cells import Cells
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.training import Training


class Partitioner:
    """Splits the training rows, again and again, and records the splits."""

    def __init__(self, training: Training, most_depth: int, rng: np.random.Generator) -> None:
        self._most_depth = most_depth
        self._training = training
        self._rng = rng
        self._by_feature = np.ascontiguousarray(training.codes.T)
        self._nodes: list[tuple[int, int]] = []

    @property
    def cells(self) -> Cells:
        return Cells(*np.array(self._nodes, np.int32).T.copy())

    def partition(self, in_member: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
        """The node, depth and rows of each cell of a new partition, guided by the member's rows."""
        pending = [(self._add_node(-1, -1), 0, np.arange(len(in_member), dtype=np.int32))]
        while pending:
            node, depth, rows = pending.pop()
            divisible = len(rows) > recipe.CELL_ROWS and depth < self._most_depth
            split = self._best_split(rows, in_member) if divisible else None
            if split is None:
                yield node, depth, rows
                continue
            feature, code = split
            first, end = self._training.conditions.starts[feature : feature + 2]
            sides = self._sides(self._by_feature[feature][rows], np.array(feature), code)
            branches = 2 * (first + code), 2 * (first + code) + 1, 2 * end - 1
            for condition, side in zip(branches, sides, strict=True):
                if side.any():
                    pending.append(
                        (self._add_node(node, condition), depth + 1, np.compress(side, rows))
                    )

    def _add_node(self, parent: int, condition: int) -> int:
        self._nodes.append((parent, condition))
        return len(self._nodes) - 1

    def _best_split(self, rows: np.ndarray, in_member: np.ndarray) -> tuple[int, int] | None:
        """The best feature and code by Gini's index, or None if no split is even enough."""
        sample = rows[self._rng.integers(len(rows), size=recipe.SPLIT_ROWS * 5 // 4)]
        sample = sample[in_member[sample]]
        if len(sample) < 9:
            return None
        target = self._training.target[sample]
        of_class = (target == np.unique(target)[:, None]).astype(np.float32)
        n_levels = np.diff(self._training.conditions.starts)
        shuffled = self._rng.permutation(len(n_levels))
        n_candidates = max(8, int(2 * np.sqrt(len(shuffled))))
        for start in range(0, len(shuffled), n_candidates):
            features = shuffled[start : start + n_candidates]
            codes = self._training.codes[np.ix_(sample, features)]
            cuts = np.minimum(np.sort(codes[:9], axis=0)[4], n_levels[features] - 2)
            counts = of_class @ np.array(self._sides(codes, features, cuts), np.float32)
            sizes = counts.sum(axis=1)
            purity = ((counts**2).sum(axis=1) / np.maximum(sizes, 1)).sum(axis=0)
            even = sizes[:2].min(axis=0) >= recipe.LEAST_SPLIT_SIDE * len(sample)
            if even.any():
                best = np.argmax(purity * even)
                return features[best], cuts[best]
        return None

    def _sides(
        self, codes: np.ndarray, features: np.ndarray, cuts: np.ndarray | int
    ) -> list[np.ndarray]:
        """Which codes meet the even condition of the cut, which the odd one, and which neither."""
        conditions = self._training.conditions
        missing = codes == conditions.starts[features + 1] - conditions.starts[features]
        met = (codes == cuts) | (codes < cuts) & ~conditions.categorical[features]
        return [met, ~(met | missing), missing]
