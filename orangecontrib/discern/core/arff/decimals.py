"""How many decimals each column needs, which decides how Orange shows and exports it."""

import numpy as np
from scipy import sparse

_CELLS_AT_ONCE = 2**16


def decimals(values: np.ndarray | sparse.csr_matrix, most: int) -> list[int | None]:
    """The fewest decimals that give each column's values exactly; None if `most` do not."""
    places = np.zeros(values.shape[1], dtype=int)
    if isinstance(values, np.ndarray):
        step = max(1, _CELLS_AT_ONCE // values.shape[1])
        for start in range(0, len(values), step):
            rows = values[start : start + step]
            while (short := _is_cut(rows, places).any(axis=0) & (places <= most)).any():
                places += short
    else:
        cells, columns = values.data, values.indices
        for count in range(most + 1):
            cut = _is_cut(cells, count)
            cells, columns = cells[cut], columns[cut]
            places[columns] = count + 1
    return [count if count <= most else None for count in places.tolist()]


def _is_cut(values: np.ndarray, places: np.ndarray | int) -> np.ndarray:
    """False for NaN. True past 1e15, where fixed notation would print digits that mean nothing."""
    scale = 10.0**places
    return np.abs(np.rint(values.clip(-1e15, 1e15) * scale) / scale - values) > 0
