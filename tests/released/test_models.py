"""Models that a release saved, of simulated rows, open and give what they gave then."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Domain, Table

from orangecontrib.discern.contributions import contributions_table
from orangecontrib.discern.rules import rules_table

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("name", ["guided", "guided-cells", "classic"])
def test_version_1(name):
    model = pickle.loads((DATA / f"{name}-v1.pkcls").read_bytes())
    with np.load(DATA / "models-v1.npz") as then:
        rows = Table.from_numpy(Domain(model.domain.attributes), then["X"])
        probabilities = model(rows, model.Probs)
        np.testing.assert_allclose(probabilities, then[f"{name} probabilities"], atol=1e-5)
        np.testing.assert_allclose(model.coverage(rows), then[f"{name} coverage"], atol=1e-12)
        assert model.n_rules == then[f"{name} rules"]
    assert len(rules_table(model)) > 0
    assert model.estimator.replay(0).steps[-1] == model.estimator.n_kept_[0]


@pytest.mark.parametrize("name", ["guided", "classic", "number"])
def test_version_2(name):
    model = pickle.loads((DATA / f"{name}-v2.pkcls").read_bytes())
    with np.load(DATA / "models-v2.npz") as then:
        rows = Table.from_numpy(Domain(model.domain.attributes), then["X"])
        predictions = model(rows, model.Value if name == "number" else model.Probs)
        np.testing.assert_allclose(predictions, then[f"{name} predictions"], atol=1e-5)
        np.testing.assert_array_equal(model.estimator.base_rate_, then[f"{name} base rate"])
        assert len(rules_table(model)) == then[f"{name} rules"]
    assert contributions_table(model, rows[:1]).X.any()
