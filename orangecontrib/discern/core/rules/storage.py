"""Models as plain arrays, which later releases must still read, and which may come back damaged.

Kernels follow indices without checking them, so every index of a loaded model is checked here.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError
from typing import Any, get_type_hints

import numpy as np

from orangecontrib.discern.core.rules.additive import Additive
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.rules.points import PointRules
from orangecontrib.discern.core.rules.rules import N_GRADES, N_KINDS, Rules

FORMAT_VERSION = 2

State = dict[str, Any]


def flattened(part: Any, prefix: str = "") -> State:
    """The arrays of nested named tuples, under names such as `rules.conditions.starts`."""
    state: State = {}
    for name, item in part._asdict().items():
        if isinstance(item, tuple):
            state |= flattened(item, f"{prefix}{name}.")
        else:
            narrow = name == "terms"
            state[prefix + name] = (
                item.astype(np.min_scalar_type(item.max(initial=0))) if narrow else item
            )
    return state


def restored(kind: Any, state: State, prefix: str = "") -> Any:
    """The reverse of `flattened`."""
    items = []
    for name, hint in get_type_hints(kind).items():
        if hasattr(hint, "_fields"):
            items.append(restored(hint, state, f"{prefix}{name}."))
        else:  # Copies, as kernels would be compiled again for arrays that are read-only.
            items.append(np.array(state[prefix + name], np.uint32 if name == "terms" else None))
    return kind(*items)


def sealed(state: State) -> State:
    """With the format's version and a checksum."""
    return {"format_version": FORMAT_VERSION, "checksum": _checksum(state), **state}


@contextmanager
def opening(state: State) -> Iterator[None]:
    """Refuse a state from a newer release with ValueError, a damaged one with UnpicklingError."""
    version = state.get("format_version", 0)
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This model was saved in format {version}, and this version of Orange3-Discern "
            f"reads up to format {FORMAT_VERSION}. Upgrade the add-on to open it."
        )
    try:
        if version != 1 or "checksum" in state:
            require(state["checksum"] == _checksum(state), "the checksum")
        yield
    except (LookupError, ValueError, TypeError) as error:
        raise UnpicklingError(f"The saved model is damaged ({error}). Fit it again.") from error


def _checksum(item: Any, crc: int = 0) -> int:
    """Of all but the parameters, which are the user's own objects and do not shape a prediction."""
    if isinstance(item, dict):
        for key in sorted(item.keys() - {"parameters", "format_version", "checksum"}):
            crc = _checksum(item[key], zlib.crc32(str(key).encode(), crc))
        return crc
    array = np.asarray(item)
    if array.dtype == object:  # Only text is sure to have the same bytes in every version.
        array = np.array([cell for cell in array.flat if isinstance(cell, str)], str)
    return zlib.crc32(array.tobytes(), zlib.crc32(f"{array.dtype.kind}{array.shape}".encode(), crc))


def require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} must be wrong")


def require_indices(indices: np.ndarray, size: int, end: int, what: str, start: int = 0) -> None:
    """There must be `size` whole numbers from `start` to before `end`."""
    require(indices.dtype.kind in "iu" and indices.shape == (size,), what)
    require(size == 0 or (start <= indices.min() and indices.max() < end), what)


def check_rules(rules: Rules, n_columns: int, n_classes: int) -> None:
    labels, (parent, condition) = rules.labels, rules.cells
    n_conditions, n_nodes = rules.conditions.n_conditions, len(parent)
    _check_terms(rules.conditions, rules.terms, labels.length, n_columns)
    require_indices(parent, max(n_nodes, 1), n_nodes, "the cells", start=-1)
    require((parent < np.arange(n_nodes)).all() and (n_nodes == 1 or n_conditions), "the cells")
    require_indices(condition[parent >= 0], (parent >= 0).sum(), n_conditions, "the cells")
    ends = {
        "cell": n_nodes,
        "target_class": n_classes,
        "kind": N_KINDS,
        "grade": N_GRADES,
        "member": 256,
    }
    for name, end in ends.items():
        require_indices(getattr(labels, name), len(rules), end, f"a rule's {name}")
    require((labels.cell[1:] >= labels.cell[:-1]).all(), "the order of the rules")


def check_point_rules(rules: PointRules, n_columns: int, n_rulesets: int) -> None:
    _check_terms(rules.conditions, rules.terms, rules.lengths, n_columns)
    require(rules.points.shape == rules.lengths.shape, "the points")
    require_indices(rules.ruleset, rules.n_rules, n_rulesets, "a rule's ruleset")


def check_additive(additive: Additive, n_columns: int, n_outputs: int) -> None:
    check_point_rules(additive.rules, n_columns, max(n_outputs, 2))
    inputs, slopes, intercepts = additive.trend
    require_indices(inputs.columns, len(slopes), n_columns, "the trend")
    require(all(part.shape == (len(slopes),) for part in inputs), "the trend")
    require(intercepts.shape == (n_outputs,), "the trend")


def _check_terms(
    conditions: Conditions, terms: np.ndarray, lengths: np.ndarray, n_columns: int
) -> None:
    columns, categorical, starts, values = conditions
    require_indices(columns, len(categorical), n_columns, "the features")
    require_indices(starts, len(columns) + 1, len(values) + 1, "the conditions")
    ends = np.flatnonzero(np.isinf(values)) + 1
    require(
        np.array_equal(starts, np.append(0, ends)) and starts[-1] == len(values), "the conditions"
    )
    require_indices(lengths, len(lengths), 256, "a rule's length")
    require_indices(terms, int(lengths.sum(dtype=np.int64)), conditions.n_conditions, "a rule")
