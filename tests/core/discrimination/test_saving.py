"""A saved model is plain arrays and names with a format version, and holds no rows."""

import pickle
import pickletools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from tests.core.discrimination.tables import METHODS, for_mixed, mixed

X, y = mixed(6000, n_classes=3)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return for_mixed(request.param).fit(X, y)


def test_a_loaded_model_is_the_same(model):
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert_equal(tuple(loaded.rules_), tuple(model.rules_))
    assert_array_equal(loaded.n_generated_, model.n_generated_)
    assert_allclose(loaded.replay(1).histograms, model.replay(1).histograms, atol=1e-3)
    assert_allclose(loaded.replay(1).edges, model.replay(1).edges, atol=1e-12)
    assert_equal(loaded.probability_curve(1), model.probability_curve(1))


def test_a_new_process_predicts_the_same_and_imports_nothing_that_fits(model, tmp_path):
    (tmp_path / "in").write_bytes(pickle.dumps((model, X)))
    script = (
        "import pickle, sys, numpy; model, X = pickle.load(open('in', 'rb'));"
        "numpy.save('out', model.predict_proba(X)); model.rules_; model.replay(0, X);"
        "assert 'orangecontrib.discern.core.rules.growing' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert_array_equal(np.load(tmp_path / "out.npy"), model.predict_proba(X))


def test_the_state_needs_only_numpy():
    frame = pd.DataFrame({"size": X[:99, 0], "kind": pd.Categorical(["a", "b", "c"] * 33)})
    model = Classifier(random_state=np.random.RandomState(0))
    state = model.fit(frame, pd.Series(np.where(y[:99] > 0, "yes", "no"))).export_state()
    code = pickletools.genops(pickle.dumps(state, protocol=2))
    modules = {name.split()[0].split(".")[0] for op, name, _ in code if op.name == "GLOBAL"}
    assert modules <= {"numpy", "_codecs"}
    assert_array_equal(Classifier.from_state(state).predict(frame), model.predict(frame))


def test_no_value_of_a_training_row_is_saved(model):
    saved = pickle.dumps(model)
    assert not any(value.tobytes() in saved for value in X[:300, 0] if not np.isnan(value))


def test_a_newer_format_is_refused_with_advice(model):
    with pytest.raises(ValueError, match=r"format 3, .* Upgrade"):
        Classifier.from_state(model.export_state() | {"format_version": 3})


def test_an_unfitted_estimator_keeps_its_parameters():
    assert pickle.loads(pickle.dumps(Classifier(n_rules=7))).n_rules == 7
