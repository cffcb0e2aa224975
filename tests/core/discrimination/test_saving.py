"""A saved model is plain arrays and names with a format version, and holds no rows."""

import os
import pickle
import pickletools
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from tests.core.discrimination.tables import METHODS, MODELS, for_mixed, mixed

DATA = Path(__file__).parents[2] / "data"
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


def holds_rows(few, many):
    """Whether states of 1,009 and 16,001 rows × 20 differ by a value, code or bit for each cell."""
    arrays = [item for item in few.values() if isinstance(item, np.ndarray)]
    by_row = any(array.size and array.size % 1009 == 0 for array in arrays)
    return by_row or len(pickle.dumps(many)) - len(pickle.dumps(few)) > 15_000 * 20 / 8


@pytest.mark.parametrize("method", MODELS)
def test_no_row_is_saved_as_values_codes_or_bits(method):
    rows = np.random.default_rng(0).integers(8, size=(16_001, 20)) * np.pi
    estimator = for_mixed(method).set_params(categorical_features=None, max_length=2)
    few, many = (estimator.fit(own, own[:, 0] > 10).export_state() for own in (rows[:1009], rows))
    assert not holds_rows(few, many)
    assert holds_rows(few | {"codes": rows[:1009].astype(np.uint8)}, many)
    assert holds_rows(few, few | {"bits": np.packbits(rows > 9)})


@pytest.mark.parametrize("method", MODELS)
def test_no_value_of_a_training_row_is_saved(method):
    saved = pickle.dumps(for_mixed(method).fit(X[:60], y[:60]))
    assert not any(value.tobytes() in saved for value in X[:60, :3].flat if not np.isnan(value))


def arrays_of(state):
    return {key: item for key, item in state.items() if isinstance(item, np.ndarray) and item.size}


@pytest.mark.parametrize("method", MODELS)
def test_one_changed_bit_in_any_array_is_noticed(method):
    estimator, rng = for_mixed(method).fit(X[:300], y[:300]), np.random.default_rng(0)
    state = estimator.export_state()
    for key, array in arrays_of(state).items():
        damaged = array.copy()
        damaged.reshape(-1).view(np.uint8)[rng.integers(array.nbytes)] ^= 1 << int(rng.integers(8))
        with pytest.raises(pickle.UnpicklingError, match="damaged"):
            type(estimator).from_state(state | {key: damaged})


FOLLOWED = "terms", "columns", "starts", "parent", "condition", "length", "lengths", "ruleset"
FOLLOWED += "cell", "target_class", "kind", "grade", "repeats"


def test_without_a_checksum_every_index_that_a_kernel_follows_is_checked():
    state = for_mixed().fit(X, y).export_state() | {"format_version": 1}
    del state["checksum"]
    Classifier.from_state(state)
    keys = [key for key in arrays_of(state) if key.split(".")[-1] in FOLLOWED]
    keys.remove("findings.frequencies.columns")  # NumPy follows these, and checks them
    assert len(keys) > 18
    for key in keys:
        damaged = state[key].astype(np.int64)
        damaged[-1] = 1_000_000
        with pytest.raises(pickle.UnpicklingError, match="damaged"):
            Classifier.from_state(state | {key: damaged})


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names x86 features")
def test_a_seed_gives_the_same_model_whichever_instructions_numpy_and_blas_use():
    script = (
        "from tests.core.discrimination.tables import *; X, y = mixed(3300, 3);"
        "print([for_mixed(m).fit(X.round(2), y).rules_.value.tobytes().hex() for m in MODELS])"
    )
    newer = "X86_V3 X86_V4 AVX512_ICL AVX512_SPR AVX512_SKX AVX512F AVX2 FMA3"
    older = {"NPY_DISABLE_CPU_FEATURES": newer, "OPENBLAS_CORETYPE": "Nehalem"}
    rules = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[3], env=os.environ | extra
        )
        for extra in ({}, older)
    }
    assert len(rules) == 1


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_frozen_model_of_format_2_predicts_as_it_did(name):
    estimator = pickle.loads((DATA / f"{name}-v2.pkl").read_bytes())
    with np.load(DATA / "estimators-v2.npz") as then:
        assert_allclose(estimator.predict_encoded(estimator.encode(then["X"])), then[name], 1e-5)
    assert len(estimator.rules_.points) == estimator.n_rules_
    assert np.isfinite(estimator.rules_.points).any()


def test_a_newer_format_is_refused_with_advice(model):
    with pytest.raises(ValueError, match=r"format 3, .* Upgrade"):
        Classifier.from_state(model.export_state() | {"format_version": 3})


def test_an_unfitted_estimator_keeps_its_parameters():
    assert pickle.loads(pickle.dumps(Classifier(n_rules=7))).n_rules == 7
