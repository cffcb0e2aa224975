"""The test of one pair: how much of the leftover do the products of its codings explain?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from orangecontrib.discern.core.interactions.additive import Leftover
from orangecontrib.discern.core.interactions.views import View

# Products of near-copies are all but single effects. What little is new in them is the curves' own
# inexactness, as is some of the leftover, so the two would agree.
_LEAST_NEW = 0.03
_RIDGE = 1e-4  # well above the rounding of float32


class Verdict(NamedTuple):
    p_value: float  # for this pair alone
    strength: float


class Judge:
    """Tests pairs against the single effects, and against the pairs that it was told to accept."""

    def __init__(self, view: View, leftover: Leftover) -> None:
        self._view, self._leftover = view, leftover
        # A fit draws near to each block by its leverage, which hides that share of the variance.
        weights = leftover.weights
        leverages = (view.block_sums(leftover.basis * weights) ** 2).sum(axis=0)
        self._freedom = np.maximum(1 - leverages / view.block_sums(weights), 0.05)

    def products(self, first: np.ndarray, second: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """What is new in the products of two features' codings, as orthonormal rows.

        They are 0 where either feature has a gap. On the other observations they are orthogonal to
        the single effects, so an error in fitting those cannot pass for a pair.
        """
        view, basis, weights = self._view, self._leftover.basis, self._leftover.weights
        crossed = (first[:, None] * second).reshape(-1, first.shape[1])
        # Between features that are alike, products of parabolas are much like either's own third
        # and fourth powers, which the curves may lack.
        own = [first, second, first[-1] * first[:2], second[-1] * second[:2]]
        terms = view.observe(np.vstack([*own, crossed]))
        unknown = view.unknown(gaps)
        terms[:, unknown] = 0
        weighted = terms * weights
        sizes = np.einsum("ij,ij->i", terms, weighted)
        shares = basis @ weighted.T
        if unknown.any():
            lost = basis[:, unknown] * np.sqrt(weights[unknown])
            shares = np.linalg.solve(
                np.eye(len(basis), dtype=np.float32) * (1 + _RIDGE) - lost @ lost.T, shares
            )
        terms -= shares.T @ basis
        terms[:, unknown] = 0

        # A Cholesky factor takes each term's forerunners out of it, the two features' own first.
        n_own = sum(map(len, own))
        ridge = np.diag(_RIDGE * sizes + 1e-20)
        factor = np.linalg.cholesky((terms * weights) @ terms.T + ridge)
        is_new = factor.diagonal() ** 2 > _LEAST_NEW * sizes + 1e-10
        is_new[:n_own] = False
        return np.linalg.inv(factor)[is_new] @ terms

    def verdict(self, products: np.ndarray, gaps: np.ndarray) -> Verdict:
        """The better of two tests: of the first product, which is the plainest, and of all."""
        view, leftover = self._view, self._leftover
        count = float(self._freedom @ (view.block_sums(~view.unknown(gaps)) > 0))
        parts = view.block_sums(products * leftover.errors)
        sums, spread = parts.sum(axis=1), (parts / self._freedom) @ parts.T
        verdicts = []
        for degrees in {1, len(products)} if len(products) else ():
            # Variance seen in the errors covers uneven noise and blocks, but comes out too small
            # where a rare class happens to be absent. So the larger of it and the model's counts.
            seen, axes = np.linalg.eigh(spread[:degrees, :degrees])
            statistic = float((sums[:degrees] @ axes) ** 2 @ (1 / np.maximum(seen, 1)))
            rest = count - degrees
            if rest >= 2:
                share = min(statistic / count, 1 - 1e-9)
                chance = betainc(rest / 2, degrees / 2, 1 - share) * min(len(products), 2)
                verdicts.append(Verdict(chance, max(statistic - degrees, 0) / rest))
        p_values, strengths = zip(Verdict(1, 0), *verdicts, strict=True)
        return Verdict(min(p_values), min(max(strengths), 1))

    def gain(self, products: np.ndarray) -> float:
        """How much better the products make the fit, beyond what any would by chance."""
        return float(((products @ self._leftover.errors) ** 2).sum()) - len(products)

    def accept(self, products: np.ndarray) -> None:
        """Add a pair to the fit, so that its look-alikes have nothing left to explain."""
        errors, weights = self._leftover.errors, self._leftover.weights
        self._leftover = replace(
            self._leftover,
            errors=errors - weights * (products @ errors @ products),
            basis=np.vstack([self._leftover.basis, products]),
        )
