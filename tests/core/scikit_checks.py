"""scikit-learn's own checks of an estimator, from version 1.5 on."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks


def checks_of(*estimators, skip=()):
    """A test that runs every check on each estimator, but those whose names start as in `skip`."""
    mark = parametrize_with_checks(estimators)
    names, cases = mark.args

    # 1.5 gives a generator, which pytest is about to refuse.
    @pytest.mark.parametrize(names, list(cases), **mark.kwargs)
    def test(estimator, check):
        if getattr(check, "func", check).__name__.startswith(skip):
            pytest.skip("does not apply")
        check(estimator)

    return test


# Both methods take a weight for something other than so many repeats of the row.
WEIGHTS_AS_REPEATS = ("check_sample_weight_equivalence", "check_sample_weights_invariance")
