"""A model as plain arrays, which later releases must still be able to read."""

from typing import Any

import numpy as np

from orangecontrib.discern.core.discrimination.calibration import Calibrator
from orangecontrib.discern.core.discrimination.cells import Cells
from orangecontrib.discern.core.discrimination.conditions import Conditions
from orangecontrib.discern.core.discrimination.model import Model
from orangecontrib.discern.core.discrimination.replay import N_BINS, Replay, Spread
from orangecontrib.discern.core.discrimination.rules import Rules, Segment

FORMAT_VERSION = 1

State = dict[str, Any]

_SEGMENT_LABELS = ("member", "cell", "target_class", "kind", "n_generated", "exhausted")
_RULE_COLUMNS = {
    "conditions": np.zeros(0, np.uint8),
    "lengths": np.zeros(0, np.uint8),
    "grades": np.zeros(0, np.uint8),
    "shares": np.zeros((0, 2), np.float32),
}
_CURVES = ("class_mean", "rest_mean", "midpoint", "uniformity", "error")


def check_version(state: State) -> None:
    if state["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"This model was saved in format {state['format_version']}, and this version of "
            f"Orange3-Discern reads up to format {FORMAT_VERSION}. Upgrade the add-on to open it."
        )


def model_to_state(model: Model) -> State:
    conditions, cells, segments = model.rules
    state: State = {
        "format_version": FORMAT_VERSION,
        "class_shares": model.class_shares,
        "ruleset_classes": model.ruleset_classes,
        "probability_curves": model.curves,
    }
    parts = {"conditions": conditions, "cells": cells, "spread": model.spread}
    for prefix, part in (parts | {"calibrator": model.calibrator}).items():
        state |= {f"{prefix}.{k}": v for k, v in part._asdict().items()} if part else {}
    for name in _SEGMENT_LABELS:
        state[f"segments.{name}"] = np.array([getattr(s, name) for s in segments], np.int32)
    state["segments.size"] = np.array([len(s.lengths) for s in segments], np.int32)
    for name, empty in _RULE_COLUMNS.items():
        state[f"rules.{name}"] = np.concatenate([empty, *(getattr(s, name) for s in segments)])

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
        # Copies, as kernels would be compiled again for arrays that are read-only.
        return kind(*(np.array(state[f"{prefix}.{name}"]) for name in kind._fields))

    return Model(
        Rules(part("conditions", Conditions), part("cells", Cells), _segments(state)),
        state["class_shares"],
        state["ruleset_classes"],
        part("spread", Spread),
        _summaries(state),
        part("calibrator", Calibrator) if "calibrator.slopes" in state else None,
        state["probability_curves"],
    )


def _pieces(array: np.ndarray, sizes: Any) -> list[np.ndarray]:
    return np.split(array, np.cumsum(sizes, dtype=np.int64))[:-1]


def _segments(state: State) -> list[Segment]:
    fields = {name: state[f"segments.{name}"].tolist() for name in _SEGMENT_LABELS}
    for name in ("lengths", "grades", "shares"):
        fields[name] = _pieces(state[f"rules.{name}"], state["segments.size"])
    n_conditions = [lengths.sum() for lengths in fields["lengths"]]
    fields["conditions"] = _pieces(state["rules.conditions"], n_conditions)
    return list(map(Segment, *(fields[name] for name in Segment._fields)))


def _summaries(state: State) -> list[Replay]:
    low, high = state["summaries.ranges"].T
    histograms = state["summaries.histograms"].astype(np.float64)
    histograms /= np.maximum(histograms.sum(axis=2, keepdims=True), 1e-300)
    columns = np.linspace(low, high, N_BINS + 1, axis=1), histograms, *state["summaries.curves"].T
    sizes = state["summaries.size"]
    steps = _pieces(state["summaries.steps"], sizes)
    return list(map(Replay, steps, [None] * len(sizes), *(_pieces(c, sizes) for c in columns)))
