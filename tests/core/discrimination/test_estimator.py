"""The scikit-learn estimators: their contract, parameters, workers and progress."""

import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal, assert_equal
from sklearn.exceptions import NotFittedError

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from orangecontrib.discern.core import StochasticDiscriminationRegressor as Regressor
from orangecontrib.discern.core.rules.growing import correction, jobs
from tests.core.discrimination.tables import METHODS, MODELS, for_mixed, mixed, mixed_numbers
from tests.core.scikit_checks import WEIGHTS_AS_REPEATS, checks_of

test_scikit_learn_checks = checks_of(
    Classifier(rules_per_row=8), Regressor(), skip=WEIGHTS_AS_REPEATS
)
# The midpoint treats all classes alike, whatever they weigh.
test_scikit_learn_checks_of_the_classic_method = checks_of(
    Classifier("classic", n_rules=100), skip=(*WEIGHTS_AS_REPEATS, "check_class_weight")
)


@pytest.mark.parametrize(
    "parameters",
    [
        {"method": "best"},
        {"uniformity": None},
        {"target_class": 1},
        {"target_class": 7, "method": "classic"},
        {"n_rules": 0},
        {"n_rules": 10**9},
        {"rules_per_row": 2.5},
        {"rules_per_row": True},
        {"max_length": 65},
        {"batch_size": 40},
        {"uniformity_threshold": float("nan")},
    ],
    ids=str,
)
def test_a_senseless_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        Classifier(**parameters).fit(*mixed(30))


def test_a_target_with_a_class_for_each_row_is_refused():
    with pytest.raises(ValueError, match="5,000 classes"):
        Classifier().fit(np.random.default_rng(0).random((5000, 2)), np.arange(5000))


@pytest.mark.parametrize("method", METHODS)
def test_importances_name_the_deciding_columns(method):
    X, y = mixed(1000)
    importances = for_mixed(method, n_rules=500).fit(X, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert set(np.argsort(-importances)[:2]) == {0, 3}


def grown(method, **parameters):
    """The state of a model that is large enough for cells and for workers."""
    table = mixed_numbers(17_000) if method == "regressor" else mixed(17_000, n_classes=3)
    state = for_mixed(method, **parameters).fit(*table).export_state()
    del state["parameters"]
    return state


@pytest.mark.parametrize("method", MODELS)
def test_threads_and_pauses_change_nothing(method, monkeypatch):
    expected = grown(method)
    threads = set()
    monkeypatch.setattr(jobs, "SECONDS_PER_TURN", 0)
    monkeypatch.setattr(jobs, "MAX_ATTEMPTS_PER_CALL", 301)
    module, name = (correction, "run_sweeps") if method == "regressor" else (jobs, "extend")
    kernel = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: threads.add(threading.get_ident()) or kernel(*a))
    assert_equal(grown(method, n_jobs=3), expected)
    assert len(threads) > 1


@pytest.mark.parametrize("method", MODELS)
def test_a_cluster_changes_nothing(method):
    expected = grown(method)
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert_equal(grown(method, n_jobs=-1), expected)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 1


@pytest.mark.parametrize("method", METHODS)
def test_fits_and_predictions_may_overlap(method):
    X, y = mixed(3000)
    with ThreadPoolExecutor(2) as pool:
        models = list(pool.map(lambda _: for_mixed(method).fit(X, y), range(2)))
        for chances in pool.map(models[0].predict_proba, [X] * 4):
            assert_array_equal(chances, models[1].predict_proba(X))


@pytest.mark.parametrize("method", METHODS)
def test_another_seed_gives_other_rules(method):
    X, y = mixed(200)
    first, second = (for_mixed(method, random_state=seed).fit(X, y) for seed in (1, 2))
    assert (first.coverage(X) != second.coverage(X)).any()


@pytest.mark.parametrize("method", MODELS)
@pytest.mark.parametrize("n_rows", [300, 12_000])
def test_progress_rises_to_one(method, n_rows):
    shares = []
    for_mixed(method).fit(*mixed(n_rows, n_classes=3), callback=shares.append)
    assert shares == sorted(shares) and shares[0] == 0 and shares[-1] == 1
    assert np.diff(shares).max() < 0.5


@pytest.mark.parametrize("method", MODELS)
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_raising_cancels_and_leaves_no_model(method, n_jobs):
    def cancel(share):
        if share > 0.1:
            raise KeyboardInterrupt

    model = for_mixed(method, n_jobs=n_jobs).fit(*mixed(50))
    with pytest.raises(KeyboardInterrupt):
        model.fit(*mixed(30_000), callback=cancel)
    with pytest.raises(NotFittedError):
        model.predict(mixed(5)[0])
