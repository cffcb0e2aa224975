"""Threads and Dask clusters give the results of one worker."""

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

from orangecontrib.discern.core import ReliefF, RReliefF
from orangecontrib.discern.core.parallel import run_tasks

X = np.random.default_rng(0).random((12_000, 30))
y = X[:, 0] > X[:, 1]


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as local,
        Client(local),
    ):
        yield local


@pytest.mark.parametrize("k", [10, "adaptive"])
def test_threads_change_nothing(k):
    one, three = (
        RReliefF(k, n_features_to_select="auto", n_jobs=n).fit(X[:3000], y[:3000]) for n in (1, 3)
    )
    np.testing.assert_array_equal(one.feature_importances_, three.feature_importances_)
    np.testing.assert_array_equal(one.p_values_, three.p_values_)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_raising_drops_the_waiting_tasks(n_jobs):
    started = []

    def cancel(index, result):
        raise KeyboardInterrupt

    def task(index):
        started.append(index)
        return np.sort(X, axis=0)

    with pytest.raises(KeyboardInterrupt):
        run_tasks(task, [(index,) for index in range(5000)], cancel, n_jobs)
    assert len(started) < 5000


def test_a_cluster_gets_the_table_once_per_worker(cluster):
    expected = ReliefF().fit(X, y).feature_importances_
    with joblib.parallel_config(backend="dask"):
        np.testing.assert_array_equal(ReliefF().fit(X, y).feature_importances_, expected)
    tables = []
    for worker in cluster.workers.values():
        arrivals = [str(entry[0]) for entry in worker.state.log if "put-in-memory" in entry]
        tables.append([key for key in arrivals if key.startswith("_Job")])
    # Dask may keep tasks this short on the one worker that has the table.
    assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 4
    assert max(map(len, tables)) == 1
    assert len({*tables[0], *tables[1]}) == 1


@pytest.mark.parametrize("lost", [0, 1])
def test_a_worker_may_be_lost_midway(cluster, lost):
    expected = ReliefF().fit(X, y).feature_importances_
    doomed = [cluster.workers[lost]]

    def lose_a_worker(share):
        if share > 0 and doomed:
            cluster.sync(doomed.pop().close)

    with joblib.parallel_config(backend="dask"):
        fitted = ReliefF().fit(X, y, callback=lose_a_worker)
    assert not doomed
    np.testing.assert_array_equal(fitted.feature_importances_, expected)
