"""The noise test for rows that come in units or over time. It asks two questions.

Between: do units with more of a feature have more of the target? Within: when a feature moves in
a unit, does the target? Each is answered from sums of products with the target, of a feature
itself, of its distance from the middle, and of its product with another feature.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from orangecontrib.discern.core.progress import Callback
from orangecontrib.discern.core.rows.groups import Groups
from orangecontrib.discern.core.rows.scales import centred_ranks
from orangecontrib.discern.core.rows.views import MOST_BLOCKS, Panel, View, flips

N_TARGETS = 400  # the real one and its stand-ins
MOST_PAIRED = 128  # columns, beyond which no pairs are tried
# A plain effect is the likeliest. Other shapes start behind by 2 log(odds) of z², so that trying
# them costs plain effects little of their power.
_ODDS_AGAINST_CURVES, _ODDS_AGAINST_PAIRS = 10, 4
_AT_ONCE = 2048  # statistics


class _Evidence:
    """Each feature's best statistic, and each target's best over all features."""

    def __init__(self, n_features: int) -> None:
        self._observed = np.full(n_features, -np.inf)
        self._maxima = np.full(N_TARGETS, -np.inf)

    def add(
        self,
        stand_ins: np.ndarray,
        terms: np.ndarray,
        features: np.ndarray,
        odds: float,
        excess: float = 1.0,
    ) -> None:
        """Take in z = stand_ins · terms, for each column of terms and the features behind it."""
        norms = np.sqrt(np.einsum("ij,ij->j", terms, terms))
        terms = (terms / np.where(norms > 1e-9, norms, np.inf)).astype(np.float32)
        for first in range(0, terms.shape[1], _AT_ONCE):
            z = np.abs(stand_ins.astype(np.float32) @ terms[:, first : first + _AT_ONCE])
            observed = z[0] ** 2 / excess - 2 * np.log(odds)
            for side in np.atleast_2d(features):
                np.maximum.at(self._observed, side[first : first + _AT_ONCE], observed)
            np.maximum(self._maxima, z.max(axis=1) ** 2 - 2 * np.log(odds), out=self._maxima)

    def p_values(self) -> np.ndarray:
        """The share of targets whose best feature looks as real. Rounding must not break a tie."""
        beaten = self._maxima[1:, None] >= self._observed - 1e-4
        return (1 + beaten.sum(axis=0)) / N_TARGETS


def between_units(panel: Panel, n_features: int, random: np.random.Generator) -> np.ndarray:
    """p-values from the units' means, against targets shuffled among the units."""
    means, targets = panel.between()
    ranks = centred_ranks(means)
    curves = _curved(ranks, means == means)
    pairs = _pairs(panel.sources)
    products = ranks[:, pairs[0]] * ranks[:, pairs[1]]
    products -= products.mean(axis=0)
    shuffles = random.permuted(np.tile(np.arange(len(means)), (N_TARGETS, 1)), axis=1)
    shuffles[0] = np.arange(len(means))
    evidence = _Evidence(n_features)
    for target in centred_ranks(targets).T:
        stand_ins = target[shuffles]
        evidence.add(stand_ins, ranks, panel.sources, 1)
        evidence.add(stand_ins, curves, panel.sources, _ODDS_AGAINST_CURVES)
        evidence.add(stand_ins, products, panel.sources[pairs], _odds_against(pairs, panel))
    return evidence.p_values()


def within_units(
    panel: Panel,
    views: list[View],
    n_features: int,
    random: np.random.Generator,
    callback: Callback,
) -> np.ndarray:
    """p-values from levels and changes, against targets whose sign is flipped a block at a time."""
    evidence = _Evidence(n_features)
    signs = flips(N_TARGETS, MOST_BLOCKS, random)
    pairs = _pairs(panel.sources)
    known = panel.features == panel.features
    # A curve or an interaction may lie in the features' values, or in their moves within a unit.
    bases = [panel.standard(panel.features)]
    bases += [panel.standard(panel.deviations)] if panel.n_units > 1 else []
    curves = np.hstack([np.abs(base) for base in bases])
    for index, view in enumerate(views):
        stand_ins, blocks = signs[:, : view.blocks[-1] + 1], Groups(view.blocks)
        moved = _moves(curves, np.tile(known, len(bases)), view, panel.units)
        # A real effect grows and wanes over long times, as any lasting column does. Their product
        # is told from chance only by whole units, or by stretches that the target forgets.
        paired = view
        if view.earlier is not None and view.blocks[-1] >= panel.n_units:
            paired = view._replace(blocks=panel.units.codes[view.rows])
        for target in view.targets.T:
            callback(index / len(views))
            plain = blocks.sums(view.features * target[:, None])
            evidence.add(stand_ins, plain, panel.sources, 1, view.excess)
            curved = blocks.sums(moved * target[:, None])
            sources = np.tile(panel.sources, len(bases))
            evidence.add(stand_ins, curved, sources, _ODDS_AGAINST_CURVES, view.excess)
            for base in bases if pairs.size else ():
                products = np.array([gram[*pairs] for gram in _grams(base, target, paired)])
                odds = _odds_against(pairs, panel) * len(bases)
                flipped = signs[:, : len(products)]
                evidence.add(flipped, products, panel.sources[pairs], odds, view.excess)
    return evidence.p_values()


def _pairs(sources: np.ndarray) -> np.ndarray:
    """The pairs of columns that come from different features: (2, pairs)."""
    pairs = np.array(np.triu_indices(len(sources) if len(sources) <= MOST_PAIRED else 0, 1))
    return pairs[:, sources[pairs[0]] != sources[pairs[1]]]


def _odds_against(pairs: np.ndarray, panel: Panel) -> float:
    return _ODDS_AGAINST_PAIRS * max(pairs.shape[1] / len(panel.sources), 1)


def _curved(ranks: np.ndarray, known: np.ndarray) -> np.ndarray:
    distances = np.abs(ranks)
    return (distances - distances.sum(axis=0) / known.sum(axis=0).clip(1)) * known


def _moves(columns: np.ndarray, known: np.ndarray, view: View, units: Groups) -> np.ndarray:
    """Other columns of the panel's rows, as the view's levels or changes."""
    if view.earlier is None:
        means = units.sums(columns) / units.sums(known * 1.0).clip(1)
        return (columns - means[units.codes]) * known
    return (columns[view.rows] - columns[view.earlier]) * (known[view.rows] & known[view.earlier])


def _grams(base: np.ndarray, target: np.ndarray, view: View) -> Iterator[np.ndarray]:
    """For each block, the sums of target × product for all pairs of columns: a matrix product.

    A sum over changes of a product is the same sum over the later rows, less that over the earlier.
    """
    bounds = np.searchsorted(view.blocks, np.arange(view.blocks[-1] + 2)).tolist()
    later = base[view.rows]
    if view.earlier is None:
        left, right = later * target[:, None], later
    else:  # With s and d the sum and difference of both rows, that is the symmetric part of sᵀd.
        earlier = base[view.earlier]
        left = (later + earlier) * target[:, None]
        right = (later - earlier) * ((later != 0) & (earlier != 0))
    for start, end in pairwise(bounds):
        gram = left[start:end].T @ right[start:end]
        yield gram + gram.T
