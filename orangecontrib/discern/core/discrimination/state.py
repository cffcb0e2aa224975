"""A classifier as plain arrays, which later releases must still be able to read."""

from typing import Any

import numpy as np
import pandas as pd

from orangecontrib.discern.core.discrimination.evidence import Calibrator
from orangecontrib.discern.core.discrimination.model import Findings, Model
from orangecontrib.discern.core.rules.additive import Additive
from orangecontrib.discern.core.rules.cells import Cells
from orangecontrib.discern.core.rules.conditions import Conditions
from orangecontrib.discern.core.rules.replay import N_BINS, Spread, Stages
from orangecontrib.discern.core.rules.rules import Effort, Labels, Rules
from orangecontrib.discern.core.rules.storage import (
    State,
    check_additive,
    check_rules,
    flattened,
    require,
    require_indices,
    restored,
)

# Labels that change seldom are saved as runs, and shares as indices into their few values.
_IN_RUNS = ("cell", "target_class", "member", "kind")
_INDEXED = ("class_share", "rest_share")
_CURVES = ("class_mean", "rest_mean", "midpoint", "uniformity", "error")


def model_to_state(model: Model) -> State:
    rules = model.rules
    state: State = {
        "class_shares": model.class_shares,
        "ruleset_classes": model.ruleset_classes,
        "probability_curves": model.curves,
        "terms": rules.terms.astype(np.min_scalar_type(rules.conditions.n_conditions)),
    }
    parts = {
        "conditions": rules.conditions,
        "cells": rules.cells,
        "effort": model.effort,
        "spread": model.spread,
        "calibrator": model.calibrator,
        "additive": model.additive,
        "findings": model.findings,
    }
    for prefix, part in parts.items():
        state |= flattened(part, f"{prefix}.") if part else {}
    state |= _labels_to_state(rules.labels)

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(summary, name) for summary in model.summaries])

    return state | {
        "summaries.size": np.array([len(summary.steps) for summary in model.summaries]),
        "summaries.steps": joined("steps"),
        "summaries.ranges": joined("edges")[:, [0, -1]],
        "summaries.histograms": joined("histograms").astype(np.float16),
        "summaries.curves": np.column_stack([joined(name) for name in _CURVES]),
    }


def model_from_state(state: State) -> Model:
    def part(prefix: str, kind: Any) -> Any:
        return restored(kind, state, f"{prefix}.")

    def optional(prefix: str, kind: Any) -> Any:
        return part(prefix, kind) if any(key.startswith(prefix) for key in state) else None

    terms = state["terms"].astype(np.uint32)
    model = Model(
        Rules(part("conditions", Conditions), part("cells", Cells), _labels(state), terms),
        part("effort", Effort),
        state["class_shares"],
        state["ruleset_classes"],
        part("spread", Spread),
        _summaries(state),
        optional("calibrator", Calibrator),
        state["probability_curves"],
        optional("additive", Additive),
        optional("findings", Findings),
    )
    n_columns, n_classes = state["n_features_in_"], len(model.class_shares)
    check_rules(model.rules, n_columns, n_classes)
    require_indices(model.ruleset_classes, len(model.summaries), n_classes, "the rulesets")
    if model.additive:
        check_additive(model.additive, n_columns, n_classes)
    return model


def _labels_to_state(labels: Labels) -> State:
    state = {}
    for name, values in labels._asdict().items():
        if name in _IN_RUNS:
            starts = np.flatnonzero(np.diff(values.astype(np.int32), prepend=-1))
            state[f"rules.{name}.repeats"] = np.diff(starts, append=len(values)).astype(np.int32)
            values = values[starts]
        elif name in _INDEXED:
            indices, values = pd.factorize(values)
            state[f"rules.{name}.indices"] = indices.astype(np.min_scalar_type(len(values)))
        state[f"rules.{name}"] = values
    return state


def _labels(state: State) -> Labels:
    columns = {name: state[f"rules.{name}"] for name in Labels._fields}
    for name in _IN_RUNS:
        repeats = state[f"rules.{name}.repeats"]
        require(repeats.sum() == len(columns["length"]), "the number of rules")
        columns[name] = np.repeat(columns[name], repeats)
    for name in _INDEXED:
        columns[name] = columns[name][state[f"rules.{name}.indices"]]
    return Labels(**columns)


def _pieces(array: np.ndarray, sizes: Any) -> list[np.ndarray]:
    return np.split(array, np.cumsum(sizes, dtype=np.int64))[:-1]


def _summaries(state: State) -> list[Stages]:
    low, high = state["summaries.ranges"].T
    histograms = state["summaries.histograms"].astype(np.float64)
    histograms /= np.maximum(histograms.sum(axis=2, keepdims=True), 1e-300)
    columns = np.linspace(low, high, N_BINS + 1, axis=1), histograms, *state["summaries.curves"].T
    sizes = state["summaries.size"]
    steps = _pieces(state["summaries.steps"], sizes)
    return list(map(Stages, steps, [None] * len(sizes), *(_pieces(c, sizes) for c in columns)))
