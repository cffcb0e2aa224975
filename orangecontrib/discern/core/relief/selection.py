"""From scores to a ranking and a selection."""

from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.parameters import require_count, require_number

SIGNIFICANCE = 0.05
"""A feature beats noise when its p-value is at most this."""

NONE_SELECTED = "No feature was selected, so the best one is passed on. It may be mere noise."


class Standing(NamedTuple):
    """What a selection goes by, per feature."""

    scores: np.ndarray
    ranks: np.ndarray
    usable: np.ndarray
    p_values: np.ndarray | None = None
    compact: np.ndarray | None = None

    def select(self, n_features_to_select: int | str | None, threshold: float | None) -> np.ndarray:
        """The mask of the features that meet both criteria."""
        check_selection(n_features_to_select, threshold)
        selected = self.usable.copy()
        if n_features_to_select == "auto":
            if self.p_values is None:
                raise ValueError(
                    "The features were not tested against noise; pass test_noise=True."
                )
            selected &= self.p_values <= SIGNIFICANCE
        elif n_features_to_select == "compact":
            if self.compact is None:
                raise ValueError("The compact set was not looked for; pass compact=True.")
            selected &= self.compact
        elif n_features_to_select is not None:
            selected &= put_first(self.usable, self.ranks) <= int(n_features_to_select)
        if threshold is not None:
            selected &= self.scores > threshold
        return selected


def rank_features(scores: np.ndarray) -> np.ndarray:
    """Ranks from 1, the best. Equal scores go by column."""
    # Rounding keeps the last bits of a sum from ordering features whose scores are equal.
    return np.argsort(np.argsort(-scores.round(13), kind="stable")) + 1


def put_first(chosen: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """New ranks, in which the chosen features precede the others and each part keeps its order."""
    return np.argsort(np.lexsort((ranks, ~chosen))) + 1


def check_selection(n_features_to_select: Any, threshold: Any) -> None:
    """Refuse criteria that make no sense."""
    require_count("n_features_to_select", n_features_to_select, None, "auto", "compact")
    require_number("threshold", threshold)


def needs_test(n_features_to_select: Any, threshold: Any, as_weka: bool) -> bool:
    """Any selection puts real features first, unless WEKA's order is asked for."""
    check_selection(n_features_to_select, threshold)
    selects = n_features_to_select is not None or threshold is not None
    return isinstance(n_features_to_select, str) or (selects and not as_weka)


def select_features(
    fitted: Any, n_features_to_select: int | str | None = None, threshold: float | None = None
) -> np.ndarray:
    """The mask of a fitted estimator's features that meet both criteria; nothing is rescored."""
    optional = (getattr(fitted, name, None) for name in ("p_values_", "compact_"))
    standing = Standing(fitted.feature_importances_, fitted.ranking_, fitted.usable_, *optional)
    return standing.select(n_features_to_select, threshold)
