"""The estimator's parameters, checked and with their defaults filled in."""

from numbers import Real
from typing import Any, NamedTuple

from orangecontrib.discern.core.parameters import require_count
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


def checked_settings(estimator: Any) -> Settings:
    """Raises ValueError, naming the parameter, if one makes no sense."""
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
    return Settings(guided, _count(estimator, "n_rules"), _count(estimator, "rules_per_row"), plan)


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
