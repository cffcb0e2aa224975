"""The mathematics, as scikit-learn estimators on arrays.

Names load at first use, so that the canvas can list the widgets without importing numba.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "ReliefF": "relief.estimators",
    "RReliefF": "relief.estimators",
    "TuRF": "relief.turf",
    "cross_validated_ranking": "relief.stability",
    "noise_test": "relief.selector",
    "select_features": "relief.selection",
    "SIGNIFICANCE": "relief.selection",
    "StochasticDiscriminationClassifier": "discrimination.classifier",
    "on_compilation": "compilation",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
