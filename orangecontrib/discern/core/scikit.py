"""What scikit-learn renamed in 1.6. Orange's standalone application still comes with 1.5."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import validation

_RENAMED = hasattr(validation, "validate_data")

float_matrix = partial(
    validation.check_array,
    dtype=np.float64,
    order="C",
    **{"ensure_all_finite" if _RENAMED else "force_all_finite": False},
)
"""`check_array`, giving C-ordered floats and letting NaN and infinities pass."""


def check_features(estimator: Any, X: Any, y: Any = "no_validation", *, reset: bool) -> None:
    """Record the number and names of the features on the estimator, or compare them with those."""
    if _RENAMED:
        validation.validate_data(estimator, X, y, reset=reset, skip_check_array=True)
    else:
        estimator._validate_data(X, y, reset=reset, cast_to_ndarray=False)


class TagsMixin:
    """Tells scikit-learn that gaps and sparse input are welcome, and a target is needed.

    It goes first among an estimator's bases, to have the last word.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _more_tags(self) -> dict[str, Any]:
        return {"allow_nan": True, "requires_y": True, "preserves_dtype": [np.float64, np.float32]}
