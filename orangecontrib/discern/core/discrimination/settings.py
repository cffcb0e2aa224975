"""The estimator's parameters, checked and with their defaults filled in."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from orangecontrib.discern.core.inputs import TrainingData
from orangecontrib.discern.core.parameters import require_count, require_number
from orangecontrib.discern.core.rules.growing import recipe
from orangecontrib.discern.core.rules.growing.growth import Selection
from orangecontrib.discern.core.rules.growing.jobs import Plan
from orangecontrib.discern.core.rules.growing.uniformity import STRATEGIES
from orangecontrib.discern.core.rules.limits import HIGHEST_COUNTS, HIGHEST_DEVIATION

METHODS = ("guided", "classic")
MAX_CLASSES = 2000


class Settings(NamedTuple):
    guided: bool
    n_rules: int
    rules_per_row: int
    plan: Plan
    class_factors: np.ndarray  # what the weights of each class's rows are multiplied by
    ruleset_classes: np.ndarray


def checked_settings(estimator: Any, data: TrainingData) -> Settings:
    """Raises ValueError, naming the parameter, if one makes no sense."""
    assert data.classes is not None
    if len(data.classes) > MAX_CLASSES:
        raise ValueError(
            f"The target has {len(data.classes):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Is it an identifier or a quantity?"
        )
    guided = _one_of(estimator, "method", METHODS) == "guided"
    uniformity = _one_of(estimator, "uniformity", STRATEGIES)
    if guided and estimator.target_class is not None:
        raise ValueError(
            "target_class needs method='classic'; the guided method has rules for every class."
        )
    threshold = estimator.uniformity_threshold
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= HIGHEST_DEVIATION:
        raise ValueError(
            f"uniformity_threshold must be from 0 to {HIGHEST_DEVIATION}, not {threshold!r}."
        )
    max_length = recipe.GUIDED_MAX_LENGTH if guided else recipe.CLASSIC_MAX_LENGTH
    batch_size = recipe.GUIDED_BATCH_SIZE if guided else recipe.CLASSIC_BATCH_SIZE
    batch_size = _count(estimator, "batch_size", batch_size)
    plan = Plan(
        Selection(STRATEGIES.index(uniformity), float(threshold)),
        _count(estimator, "max_length", max_length),
        batch_size if uniformity == "batch" else 1,
        estimator.n_jobs,
    )
    return Settings(
        guided,
        _count(estimator, "n_rules"),
        _count(estimator, "rules_per_row"),
        plan,
        _class_factors(
            estimator.class_weight, data.classes, np.bincount(data.target, data.weights)
        ),
        _classes_with_rules(estimator.target_class, data.classes),
    )


def checked_max_length(estimator: Any) -> int:
    """Of a regressor."""
    return _count(estimator, "max_length", recipe.FOR_NUMBERS.max_length)


def _class_factors(class_weight: Any, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return totals.min() / totals
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be None, 'balanced' or a dictionary, not {class_weight!r}."
        )
    labels = classes.tolist()
    # A fold may lack a class, so a stray label is a mistake only if it leaves a class without one.
    if (strays := class_weight.keys() - set(labels)) and set(labels) - class_weight.keys():
        raise ValueError(f"class_weight names {strays.pop()!r}, but no row has that class.")
    for factor in class_weight.values():
        require_number("Each class_weight", factor or 0, above=0)
    return np.array([class_weight.get(label, 1) for label in labels], np.float64)


def _one_of(estimator: Any, name: str, choices: tuple[str, ...]) -> str:
    value = getattr(estimator, name)
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def _count(estimator: Any, name: str, default: int | None = None) -> int:
    given = getattr(estimator, name)
    value: Any = default if given is None else given
    require_count(name, value)
    if value > (highest := HIGHEST_COUNTS[name]):
        raise ValueError(f"{name} can be at most {highest:,}, not {value:,}.")
    return int(value)


def _classes_with_rules(target_class: Any, classes: np.ndarray) -> np.ndarray:
    if target_class is None or len(classes) == 1:
        return np.arange(len(classes))
    labels = classes.tolist()
    if target_class not in labels:
        raise ValueError(f"target_class is {target_class!r}, but no row has that class.")
    if len(classes) > 2:
        return np.arange(len(classes))
    return np.array([labels.index(target_class)])
