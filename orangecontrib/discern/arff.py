"""WEKA's ARFF files in Orange. Importing this module registers the format."""

import lzma
import os
import shutil
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta, timezone
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from Orange.data.io import FileFormat
from Orange.data.variable import MAX_NUM_OF_DECIMALS
from scipy import sparse

from orangecontrib.discern.core import arff
from orangecontrib.discern.core.arff import ArffError, Attribute, Kind, Relation
from orangecontrib.discern.core.arff.decimals import decimals

__all__ = ["ArffError", "ArffFormat"]


class ArffFormat(FileFormat):
    """Reads and writes `.arff`, also compressed as `.gz`, `.bz2` or `.xz`."""

    EXTENSIONS = (".arff", ".ARFF")
    DESCRIPTION = "WEKA ARFF"
    SUPPORT_COMPRESSED = True
    SUPPORT_SPARSE_DATA = True

    def read(self) -> Table:
        filename = os.fspath(self.filename)
        with self.open(filename, "rb") as file:
            try:
                relation = arff.read(file)
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise ArffError(f"the file is damaged or cut short ({error})") from error
        table = _table(relation)
        table.name = Path(filename).stem.removesuffix(".arff").removesuffix(".ARFF")
        return table

    @classmethod
    def write_file(cls, filename: str | os.PathLike[str], data: Table) -> None:
        try:
            with (
                _replacing(filename) as draft,
                cls.open(draft, "wt", encoding="utf-8", newline="\n") as file,
            ):
                arff.write(file, _relation(data))
        except ValueError as error:
            # Save Data shows an OSError, and crashes on any other.
            raise OSError(f"The data cannot be saved as ARFF. {error}") from error


# Orange lists its formats once, which may have been before this import.
type(FileFormat)._ext_to_attr_if_attr2.cache_clear()


@contextmanager
def _replacing(filename: str | os.PathLike[str]) -> Iterator[str]:
    """The path of a draft that takes the place of `filename` only once it is complete."""
    target = Path(os.path.realpath(filename))
    try:
        if target.exists():
            target.open("ab").close()  # renaming would ignore that the file is read-only
        # Not by `tempfile`: on Windows it retries for hours where writing is forbidden, and what
        # leaves its folders stays closed to other users. The folder lets the draft have the final
        # name, which gzip records.
        folder = target.with_name(f".{uuid4().hex[:8]}")
        folder.mkdir()
        try:
            draft = folder / Path(filename).name
            if target.exists():
                draft.touch()
                shutil.copymode(target, draft)
            yield str(draft)
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        if error.filename:
            error.filename = os.fspath(filename)
        raise


def _table(relation: Relation) -> Table:
    values = relation.values
    stored = values if isinstance(values, np.ndarray) else values.data
    if (infinite := np.isinf(stored)).any():
        stored[infinite] = np.nan
        warnings.warn(
            f"Orange cannot hold infinite values; {infinite.sum()} read as missing.", stacklevel=2
        )
    places = decimals(values, MAX_NUM_OF_DECIMALS)
    variables = list(map(_variable, relation.attributes, places))
    strings = np.array(relation.strings, dtype=object)
    texts = {column for column, variable in enumerate(variables) if variable.is_string}

    def cells(columns: list[int]) -> np.ndarray:
        """Dense, with texts in place of their indices."""
        part = (
            values[:, columns] if isinstance(values, np.ndarray) else values[:, columns].toarray()
        )
        is_text = np.array([column in texts for column in columns], bool)
        if not is_text.any():
            return part
        mixed = np.empty(part.shape, object)
        mixed[:, ~is_text] = part[:, ~is_text]
        mixed[:, is_text] = strings[np.nan_to_num(part[:, is_text]).astype(int)]
        return mixed

    targets = list(relation.targets)
    metas = sorted(texts.union(relation.unused).difference(targets))
    features = sorted(set(range(len(variables))).difference(targets, metas))
    Y = cells(targets)
    for position, column in enumerate(targets):
        if column in texts:
            variables[column], Y[:, position] = _categories(variables[column].name, Y[:, position])
    return Table.from_numpy(
        Domain(*([variables[column] for column in role] for role in (features, targets, metas))),
        values.take(features, axis=1) if isinstance(values, np.ndarray) else values[:, features],
        Y.astype(float),
        cells(metas).astype(object, copy=False),
        relation.weights,
        attributes={"relation": relation.name},
    )


def _categories(name: str, texts: np.ndarray) -> tuple[Variable, np.ndarray]:
    codes, labels = pd.factorize(pd.Series(texts).mask(texts == ""), sort=True)
    return DiscreteVariable(name, labels.tolist()), np.where(codes < 0, np.nan, codes)


def _variable(attribute: Attribute, places: int | None) -> Variable:
    if attribute.kind is Kind.NUMERIC:
        return ContinuousVariable(attribute.name, number_of_decimals=places)
    if attribute.kind is Kind.NOMINAL:
        return DiscreteVariable(attribute.name, attribute.labels)
    if attribute.kind is Kind.STRING:
        return StringVariable(attribute.name)
    variable = TimeVariable(
        attribute.name, have_date=int(attribute.has_date), have_time=int(attribute.has_time)
    )
    variable.timezone = timezone(timedelta(seconds=attribute.utc_offset))
    return variable


def _relation(data: Table) -> Relation:
    domain = data.domain
    strings, metas = [""], data.metas
    if not sparse.issparse(metas):
        metas = np.zeros(metas.shape)
        for column, variable in enumerate(domain.metas):
            cells = data.metas[:, column]
            known = ~pd.isna(cells)
            if variable.is_string:
                known[known] = cells[known] != ""
                metas[known, column] = len(strings) + np.arange(known.sum())
                strings.extend(map(str, cells[known]))
            else:
                metas[:, column] = np.where(known, cells, np.nan)
    parts = [data.X, metas, data.Y.reshape(len(data), len(domain.class_vars))]
    if any(map(sparse.issparse, parts)):
        values = sparse.hstack([sparse.csr_matrix(part) for part in parts], "csr", float)
    else:
        values = np.hstack(parts, dtype=float)
    name = str(data.attributes.get("relation") or data.name or "untitled")
    attributes = list(map(_attribute, domain.attributes + domain.metas + domain.class_vars))
    return Relation(
        arff.marked(name, attributes, len(domain.class_vars)),
        attributes,
        values,
        strings,
        data.W.ravel().astype(float) if data.has_weights() else None,
    )


def _attribute(variable: Variable) -> Attribute:
    if variable.is_discrete:
        return Attribute(variable.name, Kind.NOMINAL, tuple(variable.values))
    if variable.is_time:
        offset = variable.timezone.utcoffset(None) or timedelta()
        return Attribute(
            variable.name,
            Kind.DATE,
            has_date=bool(variable.have_date),
            has_time=bool(variable.have_time),
            utc_offset=int(offset.total_seconds()),
        )
    return Attribute(variable.name, Kind.NUMERIC if variable.is_continuous else Kind.STRING)
