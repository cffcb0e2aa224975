"""From scores to a ranking and a selection."""

from typing import Any

import numpy as np

from orangecontrib.discern.core.parameters import require_count, require_number

SIGNIFICANCE = 0.05
"""A feature beats noise when its p-value is at most this."""


def rank_features(scores: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Ranks from 1, the best. Equal scores go by column, and unusable features come last."""
    # Rounding keeps the last bits of a sum from ordering features whose scores are equal.
    ranking = np.empty(len(scores), np.int64)
    ranking[np.lexsort((-scores.round(13), ~usable))] = np.arange(1, len(scores) + 1)
    return ranking


def check_selection(n_features_to_select: Any, threshold: Any) -> None:
    """Refuse criteria that make no sense."""
    require_count("n_features_to_select", n_features_to_select, None, "auto")
    require_number("threshold", threshold)


def select_features(
    fitted: Any,
    n_features_to_select: int | str | None = None,
    threshold: float | None = None,
    p_values: np.ndarray | None = None,
) -> np.ndarray:
    """The mask of a fitted estimator's features that meet both criteria; nothing is rescored.

    "auto" takes `p_values`, or else the estimator's own.
    """
    check_selection(n_features_to_select, threshold)
    selected = fitted.usable_.copy()
    if n_features_to_select == "auto":
        selected &= (fitted.p_values_ if p_values is None else p_values) <= SIGNIFICANCE
    elif n_features_to_select is not None:
        selected &= fitted.ranking_ <= n_features_to_select
    if threshold is not None:
        selected &= fitted.feature_importances_ > threshold
    return selected
