"""A relation as the text of a file."""

import warnings
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import pairwise
from operator import call
from typing import TextIO

import numpy as np
from scipy import sparse

from .errors import ArffError, shown
from .relation import Attribute, Kind, Relation
from .words import MISSING, quoted

Formatter = Callable[[float], str]

_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_FIRST_SECOND = (datetime.min - _EPOCH).total_seconds()
_LAST_SECOND = (datetime.max - _EPOCH).total_seconds() - 0.001


def write(file: TextIO, relation: Relation) -> None:
    """Write `relation`, in sparse rows if its values are sparse."""
    if not relation.attributes:
        raise ArffError("an ARFF file needs at least one column")
    values, weights = relation.values, relation.weights
    if weights is not None and not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ArffError("row weights must be numbers of 0 or more")
    by_column = sparse.csc_matrix(values) if sparse.issparse(values) else values

    file.write(f"@relation {quoted(relation.name)}\n\n")
    formatters = []
    for column, attribute in enumerate(relation.attributes):
        try:
            declared, formatter = _type(attribute, relation, partial(_known, by_column, column))
        except ValueError as error:
            raise ArffError(str(error), None, column + 1, attribute.name) from None
        file.write(f"@attribute {quoted(attribute.name)} {declared}\n")
        formatters.append(formatter)
    file.write("\n@data\n")

    if isinstance(values, np.ndarray):
        rows: Iterator[str] = (",".join(map(call, formatters, row.tolist())) for row in values)
    else:
        rows = _sparse_rows(relation, formatters)
    if weights is not None:
        rows = (f"{row},{{{_number(w)}}}" for row, w in zip(rows, weights.tolist(), strict=True))
    file.writelines(f"{row}\n" for row in rows)


def _known(values: np.ndarray | sparse.csc_matrix, column: int) -> np.ndarray:
    """The cells of a column that are stored and not missing."""
    if isinstance(values, np.ndarray):
        cells = values[:, column]
    else:
        cells = values.data[values.indptr[column] : values.indptr[column + 1]]
    return cells[~np.isnan(cells)]


def _sparse_rows(relation: Relation, formatters: list[Formatter]) -> Iterator[str]:
    values = sparse.csr_matrix(relation.values, copy=True)
    values.sum_duplicates()  # which also sorts the indices
    # WEKA would fill in an omitted string with that of another row.
    strings = {i: 0.0 for i, a in enumerate(relation.attributes) if a.kind is Kind.STRING}
    for start, end in pairwise(values.indptr.tolist()):
        columns, cells = values.indices[start:end].tolist(), values.data[start:end].tolist()
        row = sorted((strings | dict(zip(columns, cells, strict=True))).items())
        yield "{" + ",".join([f"{i} {formatters[i](cell)}" for i, cell in row]) + "}"


def _type(
    attribute: Attribute, relation: Relation, known: Callable[[], np.ndarray]
) -> tuple[str, Formatter]:
    """An attribute's declared type, and the function that writes its cells."""
    if attribute.kind is Kind.NUMERIC:
        return "numeric", _number
    if attribute.kind is Kind.DATE:
        return _date_type(attribute, known())
    if attribute.kind is Kind.STRING:
        return "string", lambda cell: quoted(relation.strings[int(cell)]) if cell > 0 else MISSING
    labels = [quoted(label) for label in attribute.labels]
    cells = known()
    if (wrong := cells[(cells < 0) | (cells >= len(labels)) | (cells != np.rint(cells))]).size:
        raise ValueError(f"the value {wrong[0]:g} is not the index of a label")
    return f"{{{','.join(labels)}}}", lambda cell: labels[int(cell)] if cell >= 0 else MISSING


_SPECIAL_NUMBERS = {"nan": MISSING, "inf": "Infinity", "-inf": "-Infinity"}


def _number(cell: float) -> str:
    """The shortest text that gives the same float."""
    text = repr(cell).removesuffix(".0")
    return _SPECIAL_NUMBERS.get(text, text)


def _date_type(attribute: Attribute, seconds: np.ndarray) -> tuple[str, Formatter]:
    """The shortest ISO 8601 pattern that holds all of `seconds`."""
    name, offset = shown(attribute.name), attribute.utc_offset // 60 * 60
    if not np.all((seconds + offset >= _FIRST_SECOND) & (seconds + offset <= _LAST_SECOND)):
        warnings.warn(
            f"{name} is saved as numbers: it is outside the years 1 to 9999.", stacklevel=2
        )
        return "numeric", _number
    milliseconds = np.rint(seconds * 1000)
    if np.any(np.abs(milliseconds / 1000 - seconds) > 5e-7):
        warnings.warn(f"{name} is rounded to milliseconds, as ARFF holds no less.", stacklevel=2)
    has_fraction = np.any(milliseconds % 1000)
    clock = "HH:mm:ss.SSS" if has_fraction else "HH:mm:ss"
    precision = "milliseconds" if has_fraction else "seconds"
    days, rest = np.divmod(milliseconds, _DAY * 1000)

    if not (offset or attribute.has_time or rest.any()):
        pattern, part, zone = "yyyy-MM-dd", slice(10), ""
    elif attribute.has_time and not (offset or attribute.has_date or days.any()):
        pattern, part, zone = clock, slice(11, None), ""
    else:
        # Without a zone WEKA would use its computer's, and refuse the hour that summer time skips.
        pattern, part = f"yyyy-MM-dd'T'{clock}Z", slice(None)
        zone = _EPOCH.replace(tzinfo=timezone(timedelta(seconds=offset))).strftime("%z")

    def formatter(cell: float) -> str:
        if cell != cell:
            return MISSING
        moment = _EPOCH + timedelta(seconds=offset, milliseconds=round(cell * 1000))
        return moment.isoformat(timespec=precision)[part] + zone

    return f'date "{pattern}"', formatter
