"""Estimators, models, learners and preprocessors that a release pickled."""

import pickle

import pytest
from Orange.data import Table
from sklearn.base import BaseEstimator, clone

from tests.released.frozen import assert_same, each_frozen, recorded
from tools.freeze import answers, parameters, unfitted, use

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(path):
    return pickle.loads(path.read_bytes()), Table(str(path.with_name("simulated.tab")))


@each_frozen("pickles/*.fitted")
def test_what_was_fitted_answers_the_same_also_when_saved_again(path):
    fitted, rows = load(path)
    for copy in fitted, pickle.loads(pickle.dumps(fitted)):
        assert_same(answers(copy, rows), recorded(path)["answers"])
    if isinstance(fitted, BaseEstimator):
        assert_same(parameters(clone(fitted)), recorded(path)["parameters"])


@each_frozen("pickles/*.unfitted")
def test_what_was_not_fitted_works_as_a_new_one_with_its_parameters(path):
    thing, rows = load(path)
    new, then = unfitted()[path.stem], recorded(path)
    assert_same(parameters(thing), then["parameters"])
    assert repr(thing) == repr(new)
    now = answers(use(thing, rows), rows)
    assert_same(now, answers(use(new, rows), rows))
    # Rules may be grown in a better way than then. Relief's scores are fixed by their formula.
    if "probabilities" not in now:
        assert_same(now, then["answers"])
