"""What the kernels that grow rules are told, and what they keep between calls."""

from typing import NamedTuple

import numpy as np

from orangecontrib.discern.core.rules.growing.chance import new_chance
from orangecontrib.discern.core.simd.bitsets import new_bitsets, pack, padded

WAITING, GROWING, COMPLETE, EXHAUSTED = range(4)

# One ruleset to grow, and how far it has come.
ORDER = np.dtype(
    [
        ("target_class", np.int64),
        ("kind", np.int64),
        ("guided", np.bool_),  # whether rules grow around anchors, or are drawn blindly
        ("goal", np.float64),  # guided: rules that should cover each row of the class
        ("min_rules", np.int64),
        ("max_rules", np.int64),
        ("max_attempts", np.int64),
        ("max_failures", np.int64),
        ("n_candidates", np.int64),  # these five as in recipe.Kind
        ("penalty", np.float64),
        ("least_cover", np.int64),
        ("impurity", np.float64),
        ("adaptive", np.int64),
        ("start", np.int64),  # the class's rows in the cell
        ("stop", np.int64),
        ("class_weight", np.float64),  # in the whole table
        ("rest_weight", np.float64),
        ("n_class", np.int64),  # rows to learn from
        ("n_rest", np.int64),
        ("status", np.int64),
        ("attempts", np.int64),
        ("next_refresh", np.int64),  # the attempt at which features get new chances
        ("failures", np.int64),  # rules in a row that were not enriched
        ("refusals", np.int64),  # rules in a row that the strategy turned down
        ("waiting", np.int64),  # rules in the batch
        ("rules", np.int64),
        ("weight", np.float64),  # Σw, Σwc and Σwc² over the class, as in uniformity.py
        ("first", np.float64),
        ("second", np.float64),
    ],
    align=True,
)

# The sets of a workspace: the rows to learn from, those of them in the CLASS and in the REST, the
# same with held-out rows, those that the current rule covers, and those of the class that each
# rule of the batch covers. As plain numbers, they would have numba compile a callee once for each.
LEARNT, CLASS, REST, WHOLE_CLASS, WHOLE_REST, COVERED_CLASS, COVERED_REST, BATCH = np.arange(8)


class Workspace(NamedTuple):
    """The state of the ruleset that a job is growing."""

    chance: np.ndarray
    sets: np.ndarray
    anchors: np.ndarray  # (rows,) first come those of CLASS
    served: np.ndarray  # (rows,) the rules that cover a row, plus its failures as an anchor
    weighted_coverage: np.ndarray  # (rows,) wc
    words: np.ndarray  # room for a list of words
    candidates: np.ndarray  # (candidates, 2) a feature and the rival's code; then their outcome


class Batch(NamedTuple):
    """The enriched rules that wait to be chosen."""

    terms: np.ndarray  # (batch size, max length) their conditions
    lengths: np.ndarray
    overlaps: np.ndarray  # as in `best_subset`
    dots: np.ndarray


class Harvest(NamedTuple):
    """Rules that have been chosen, in that order."""

    terms: np.ndarray  # their conditions, one rule after another
    lengths: np.ndarray  # (rules,)
    sizes: np.ndarray  # (rules,) rows of CLASS covered
    shares: np.ndarray  # (rules, 2) covered of WHOLE_CLASS and WHOLE_REST


def new_workspace(learnt: np.ndarray, batch_size: int, n_candidates: int, seed: int) -> Workspace:
    """`learnt` tells for each row of the cell whether to learn from it."""
    sets = new_bitsets(BATCH + batch_size, len(learnt))
    sets[LEARNT] = pack(learnt)
    served, weighted_coverage = np.zeros((2, padded(len(learnt))), np.float32)
    anchors, words = np.empty(len(learnt), np.int32), np.empty(sets.shape[1], np.int32)
    candidates = np.empty((n_candidates, 2), np.int64)
    return Workspace(new_chance(seed), sets, anchors, served, weighted_coverage, words, candidates)


def new_batch(size: int, max_length: int) -> Batch:
    terms = np.empty((size, max_length), np.uint32)
    return Batch(terms, np.empty(size, np.int64), np.empty((size, size)), np.empty(size))


def new_harvest(n_rules: int, max_length: int) -> Harvest:
    return Harvest(
        np.empty(n_rules * max_length, np.uint32),
        np.empty(n_rules, np.uint8),
        np.empty(n_rules, np.float32),
        np.empty((n_rules, 2), np.float32),
    )
