"""Validation of what `fit` and `predict` are given, for every estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from orangecontrib.discern.core.columns import ColumnSummary, Survey, read_only, summarise
from orangecontrib.discern.core.encoding import Categories, as_cells, encode, learn_categories
from orangecontrib.discern.core.scikit import check_features


@dataclass(frozen=True)
class TrainingData:
    """The rows that have a target and a weight above 0."""

    values: np.ndarray  # (rows, features), read-only; category codes; NaN where missing
    summary: ColumnSummary
    categories: Categories
    target: np.ndarray  # indices into `classes`, or floats
    classes: np.ndarray | None  # the sorted classes seen; None for a numeric target
    weights: np.ndarray
    rows: np.ndarray  # where each stood among the rows given
    n_given: int
    names: Sequence[str]  # of a data frame's columns; else empty
    dates: Sequence[int]  # a data frame's columns that held dates
    index: Mapping[str, Any]  # the levels of a data frame's index, for all rows given
    n_infinite: int  # cells and targets that were infinite, and so count as missing

    @property
    def n_left_out(self) -> int:
        return self.n_given - len(self.rows)

    @property
    def n_values(self) -> np.ndarray:
        """Per feature, the number of categories; 0 for a numeric one."""
        counts = np.zeros(self.values.shape[1], np.int64)
        counts[list(self.categories)] = [len(values) for values in self.categories.values()]
        return counts

    def holding(self, values: np.ndarray) -> Self:
        """The same table with other values in its cells."""
        return replace(self, values=read_only(values), summary=summarise(values))

    def take(self, rows: np.ndarray) -> Self:
        """Some rows, by position or mask. Categories and classes keep their codes."""
        per_row = {name: getattr(self, name)[rows] for name in ("target", "weights", "rows")}
        return replace(self, **per_row).holding(self.values[rows])


def training_data(
    estimator: Any, X: Any, y: Any, sample_weight: Any, *, numeric_target: bool = False
) -> TrainingData:
    """Check and encode the arguments of `fit`, and record the features on the estimator."""
    categorical = estimator.categorical_features
    cells = as_cells(X, may_hold_text=categorical is not None)
    check_features(estimator, X if hasattr(X, "shape") else cells, y, reset=True)
    if len(cells) == 0:
        raise ValueError("The data has no rows.")
    target = column_or_1d(y, warn=True)
    if len(target) != len(cells):
        raise ValueError(f"There are {len(cells)} rows but {len(target)} targets.")
    weights = row_weights(sample_weight, len(cells))

    labelled = ~pd.isna(target)
    if numeric_target:
        target = _numeric_target(target, labelled)
    n_infinite = 0
    if target.dtype.kind == "f":
        infinite = np.isinf(target)
        n_infinite = int(infinite.sum())
        labelled &= ~infinite
    if not labelled.any():
        raise ValueError("All target values are missing.")
    kept = labelled & (weights > 0)
    if not kept.any():
        raise ValueError("Every row that has a target has a weight of zero.")
    if not kept.all():
        cells, target, weights = cells[kept], target[kept], weights[kept]

    survey, names = Survey(cells), getattr(estimator, "feature_names_in_", ())
    categories = learn_categories(cells, survey, categorical, names)
    values = encode(cells, survey, categories, refuse_unseen=True)
    summary = survey.summary if values is cells else summarise(values)
    if (summary.low == -np.inf).any() or (summary.high == np.inf).any():
        infinite = np.isinf(values)
        n_infinite += int(infinite.sum())
        values = np.where(infinite, np.nan, values)
        summary = summarise(values)

    classes = None
    if not numeric_target:
        classes, target = _class_target(target)
    types = cells.dtypes if isinstance(cells, pd.DataFrame) else ()
    return TrainingData(
        values=read_only(values),
        summary=summary,
        categories=categories,
        target=target,
        classes=classes,
        weights=weights,
        rows=np.flatnonzero(kept),
        n_given=len(kept),
        names=names,
        dates=[column for column, dtype in enumerate(types) if dtype.kind == "M"],
        index=_index_levels(X),
        n_infinite=n_infinite,
    )


def _index_levels(X: Any) -> dict[str, Any]:
    """pandas keeps a panel's unit and time there. Plain row numbers say nothing."""
    if not isinstance(X, pd.DataFrame):
        return {}
    levels = [X.index.get_level_values(number) for number in range(X.index.nlevels)]
    return {
        str(level.name or f"level_{number}"): level.array
        for number, level in enumerate(levels)
        if level.name or len(levels) > 1 or level.dtype.kind != "i"
    }


def prediction_values(estimator: Any, X: Any, categories: Categories) -> np.ndarray:
    """Rows to predict, encoded as in training. Unseen categories and infinities are missing."""
    cells = as_cells(X, may_hold_text=bool(categories))
    check_features(estimator, X if hasattr(X, "shape") else cells, reset=False)
    values = encode(cells, Survey(cells), categories)
    infinite = np.isinf(values)
    return read_only(np.where(infinite, np.nan, values) if infinite.any() else values)


def row_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(f"There are {n_rows} rows but the row weights have shape {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("Row weights must be finite numbers, and none may be negative.")
    return weights


def rest_weights(class_weights: np.ndarray) -> np.ndarray:
    """The weight of all other classes. Subtracting from the total could lose very light ones."""
    before = np.concatenate([[0], np.cumsum(class_weights[:-1])])
    after = np.concatenate([np.cumsum(class_weights[:0:-1])[::-1], [0]])
    return before + after


def _numeric_target(target: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    if target.dtype.kind in "mM":
        target = target.astype(np.int64)
    try:
        numbers = np.full(len(target), np.nan)
        numbers[labelled] = target[labelled]
        return numbers
    except ValueError as error:
        raise ValueError(f"The target should hold numbers: {error}") from None


def _class_target(target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if target.dtype == object:
        target = pd.Series(target).infer_objects().to_numpy()
    classes, indices = np.unique(target, return_inverse=True)
    if classes.dtype.kind == "f" and (classes != np.round(classes)).any():
        raise ValueError(
            "Unknown label type: continuous. The target should hold classes, not fractions."
        )
    return classes, indices
