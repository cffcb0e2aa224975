"""Arrays, sparse matrices and data frames as one float matrix, with categories as codes."""

from collections.abc import Mapping
from functools import cache
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from orangecontrib.discern.core.columns import Survey
from orangecontrib.discern.core.scikit import float_matrix

MAX_DENSE_CELLS = 250_000_000
_INFINITIES = pd.Index([np.inf, -np.inf])

Categories = dict[int, np.ndarray]
"""For each categorical column, its values in the order of their codes."""

Entries: TypeAlias = np.ndarray | pd.DataFrame


def as_cells(X: Any, may_hold_text: bool, min_rows: int = 0) -> Entries:
    """A C-ordered float matrix or, where columns have types of their own, a data frame."""
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size and len(X) >= min_rows:
        return np.ascontiguousarray(X)  # scikit-learn's checks take a sixth of a small fit.
    if sparse.issparse(X):
        X = densify(X)
    if may_hold_text and not isinstance(X, pd.DataFrame):
        X = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        if X.dtype.kind in "OUS" and X.ndim == 2:
            X = pd.DataFrame(X)
    if isinstance(X, pd.DataFrame):
        if X.shape[1] == 0:
            raise ValueError("The data has no features.")
        X = X.infer_objects()
        if any(dtype.kind not in "iuf" for dtype in X.dtypes):
            return X
    return float_matrix(X, ensure_min_samples=min_rows)


def densify(X: Any) -> np.ndarray:
    """A sparse matrix as a dense one, unless that would exhaust the memory."""
    rows, columns = X.shape[0], X.shape[-1]
    if rows * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"The sparse table of {rows:,} rows × {columns:,} columns would take "
            f"{rows * columns * 8 / 1e9:,.1f} GB as a dense one; the limit is "
            f"{MAX_DENSE_CELLS:,} cells. Sample the rows or remove rarely used columns first."
        )
    return X.toarray()


def learn_categories(
    cells: Entries, survey: Survey, categorical_features: Any, names: Any
) -> Categories:
    """The declared values of each categorical column, or else the values seen."""
    declared = _declarations(cells, categorical_features, {n: j for j, n in enumerate(names)})
    categories: Categories = {}
    undeclared = [column for column, values in declared.items() if values is None]
    if undeclared and isinstance(cells, np.ndarray):
        categories = _consecutive_numbers(survey, undeclared)
    for column, values in declared.items():
        if column in categories:
            continue
        if values is None:
            values = _values_seen(cells, column)
        categories[column] = np.asarray(values)
    return dict(sorted(categories.items()))


def encode(
    cells: Entries, survey: Survey, categories: Categories, refuse_unseen: bool = False
) -> np.ndarray:
    """The float matrix, with NaN for missing values and, unless refused, unseen categories.

    It is `cells` itself when that needs no change; never write to it.
    """
    if isinstance(cells, pd.DataFrame):
        values = np.empty(cells.shape)
        for column in range(cells.shape[1]):
            if column not in categories:
                values[:, column] = _numbers(cells.iloc[:, column])
        pending = list(categories)
    else:
        values, pending = _shift_to_codes(cells, survey, categories)
    for column in pending:
        values[:, column] = _codes(cells, column, categories[column], refuse_unseen)
    return values


def _column(cells: Entries, column: int) -> pd.Series:
    if isinstance(cells, pd.DataFrame):
        return cells.iloc[:, column]
    return pd.Series(cells[:, column], name=column)


def _values_seen(cells: Entries, column: int) -> Any:
    if isinstance(cells, np.ndarray):
        values = np.unique(cells[:, column])
        return values[np.isfinite(values)]
    return pd.factorize(cells.iloc[:, column].replace([np.inf, -np.inf], np.nan), sort=True)[1]


def _declarations(
    cells: Entries, categorical_features: Any, positions: dict[str, int]
) -> dict[int, Any]:
    """Each categorical column with its declared values, or None where it has none."""
    declared: dict[int, Any] = {}
    if isinstance(cells, pd.DataFrame):
        for column, dtype in enumerate(cells.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                declared[column] = dtype.categories
            elif dtype.kind in "ObU":
                declared[column] = None
    if isinstance(categorical_features, Mapping):
        for key, values in categorical_features.items():
            column = _position(cells, positions.get(key, key))
            # Labels for a column of numbers name its codes.
            coded = isinstance(cells, np.ndarray) or column not in declared
            if isinstance(values, Integral):
                values = np.arange(int(values))
            elif coded and any(isinstance(value, str) for value in values):
                values = np.arange(len(values))
            declared[column] = values
    elif categorical_features is not None:
        keys = np.asarray(categorical_features)
        if keys.dtype == bool:
            if keys.shape != (cells.shape[1],):
                raise ValueError(
                    f"categorical_features is a mask of {keys.size} entries, "
                    f"but there are {cells.shape[1]} features."
                )
            keys = np.flatnonzero(keys)
        for key in keys.ravel().tolist():
            declared.setdefault(_position(cells, positions.get(key, key)), None)
    return declared


def _position(cells: Entries, key: Any) -> int:
    if isinstance(key, int | np.integer) and -cells.shape[1] <= key < cells.shape[1]:
        return int(key) % cells.shape[1]
    raise ValueError(
        f"categorical_features names column {key!r}; it takes a mask, a frame's names, or "
        f"indices from 0 to {cells.shape[1] - 1}."
    )


def _consecutive_numbers(survey: Survey, columns: list[int]) -> Categories:
    """The columns that hold a short run of whole numbers: most do, and they need no sorting."""
    low, high, _ = survey.summary
    consecutive = (survey.n_codes == high - low + 1).tolist()
    ends = list(zip(low.tolist(), high.tolist(), strict=True))
    run = cache(lambda first, last: np.arange(first, last + 1))  # Most columns have the same.
    return {j: run(*ends[j]) for j in columns if consecutive[j]}


def _shift_to_codes(
    cells: np.ndarray, survey: Survey, categories: Categories
) -> tuple[np.ndarray, list[int]]:
    """Encode the columns whose code is the value less a constant, and list the others."""
    if not categories:
        return cells, []
    low, high, _ = (part.tolist() for part in survey.summary)
    whole = (survey.n_codes >= 0).tolist()
    shifts = np.zeros(cells.shape[1])
    pending = []
    for column, values in categories.items():
        run = values.tolist()
        if (
            run
            and whole[column]
            and values.dtype.kind in "iuf"
            and run[0] <= low[column]
            and high[column] <= run[-1]
            and run == list(range(int(run[0]), int(run[0]) + len(run)))
        ):
            shifts[column] = run[0]
        else:
            pending.append(column)
    return (cells - shifts if pending or shifts.any() else cells), pending


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except ValueError as error:
        raise ValueError(f"Column {column.name!r} should hold numbers: {error}") from None


def _codes(cells: Entries, column: int, values: np.ndarray, refuse_unseen: bool) -> np.ndarray:
    # For a few rows, making a series would take many times as long as the prediction.
    given = cells[:, column] if isinstance(cells, np.ndarray) else cells.iloc[:, column]
    codes = pd.Index(values).get_indexer(given)
    absent, known = codes < 0, np.asarray(pd.notna(given))
    infinite = _INFINITIES.get_indexer(given) >= 0
    unseen = absent & known & ~infinite
    if refuse_unseen and unseen.any():
        raise ValueError(
            f"Column {_column(cells, column).name!r} holds {given[unseen].tolist()[0]!r}, "
            "which is not among its declared values."
        )
    # Infinite cells stay so, to be counted with the others.
    return np.where(infinite, np.inf, np.where(absent, np.nan, codes))
