"""Checks of parameters, whose errors name the parameter and what it takes."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def require_count(name: str, value: Any, *alternatives: str | None) -> None:
    """Refuse a value that is neither a whole number from 1 nor one of the alternatives."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1:
        return
    if value not in alternatives:
        others = "".join(f" or {alternative!r}" for alternative in alternatives)
        raise ValueError(f"{name} must be a whole number from 1{others}, not {value!r}.")


def require_number(name: str, value: Any, above: float = -math.inf) -> None:
    """Refuse a value that is neither None nor a finite number above a limit."""
    if value is not None and not (isinstance(value, Real) and above < float(value) < math.inf):
        limit = f" above {above:g}" if math.isfinite(above) else ""
        raise ValueError(f"{name} must be a number{limit} or None, not {value!r}.")


def generator(random_state: Any) -> np.random.Generator:
    """NumPy's generator, from any `random_state` that scikit-learn takes."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
