"""Units and time in Orange's terms: in a sentence, and as columns for testing on unseen units."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from orangecontrib.discern import core

FOLD = "Fold"


def labels_of(data: Table) -> core.Labels:
    """A table's names, dates and metas, from which the core finds units and time."""
    features = data.domain.attributes
    return core.Labels(
        names=[feature.name for feature in features],
        dates=[column for column, feature in enumerate(features) if feature.is_time],
        categories={j: feature.values for j, feature in enumerate(features) if feature.is_discrete},
        metas={meta.name: _cells(data, meta) for meta in data.domain.metas if meta.name != FOLD},
    )


def _cells(data: Table, meta: Variable) -> Any:
    cells = data.get_column(meta)
    if meta.is_discrete:
        return pd.Categorical.from_codes(np.nan_to_num(cells, nan=-1).astype(int), meta.values)
    if meta.is_time:
        return pd.to_datetime(cells, unit="s", errors="coerce")
    return cells if meta.is_continuous else np.where(cells == "", None, cells)


def describe(dependence: core.Dependence | None) -> str:
    """Such as "43 countries over 31 years"."""
    if dependence is None:
        return "Independent rows"
    units = _count(dependence.n_units, dependence.unit, "unit")
    periods = _count(dependence.n_periods, dependence.time, "period")
    if dependence.kind == "panel":
        return f"{units} over {periods}"
    if dependence.kind == "repeated":
        return f"{units}, each measured repeatedly"
    if dependence.time is None:
        return f"One series of {dependence.n_periods:,} rows, in their order"
    return f"One series of {periods}"


def _count(number: int, column: str | int | None, general: str) -> str:
    noun = core.noun_in(str(column)) or general
    plural = f"{noun[:-1]}ies" if noun.endswith("y") and noun != "day" else f"{noun}s"
    named = column is not None and noun == general and str(column).lower() != general
    return f"{number:,} {plural}" + (f" ({column})" if named else "")


def with_fold_column(data: Table, folds: np.ndarray) -> Table:
    """The table with the meta "Fold". It comes first, so that Test and Score preselects it."""
    domain = data.domain
    others = [meta for meta in domain.metas if meta.name != FOLD]
    name = get_unique_names(Domain(domain.attributes, domain.class_vars), FOLD)
    fold = DiscreteVariable(name, [str(number + 1) for number in range(folds.max() + 1)])
    rest = data.transform(Domain(domain.attributes, domain.class_vars, others))
    table = rest.add_column(fold, np.where(folds < 0, np.nan, folds), to_metas=True)
    return table.transform(Domain(domain.attributes, domain.class_vars, [fold, *others]))
