"""The scores that WEKA's ReliefFAttributeEval printed."""

import json
from pathlib import Path

import numpy as np
import pytest

from orangecontrib.discern.core import ReliefF, RReliefF, arff


def largest_gap(folder, case, as_weka=True):
    with open(folder / case["file"], "rb") as file:
        relation = arff.read(file)
    features = list(relation.attributes)
    column = [attribute.name for attribute in features].index(case["class"])
    target = features.pop(column)
    options = case["options"]
    estimator = (ReliefF if target.labels else RReliefF)(
        as_weka=as_weka,
        n_neighbors=options["k"],
        sigma=options["sigma"] if options["weight_by_distance"] else None,
        categorical_features={j: f.labels for j, f in enumerate(features) if f.labels},
    )
    estimator.fit(np.delete(relation.values, column, axis=1), relation.values[:, column])
    if not as_weka and estimator.gap_shares_.any():
        return None
    expected = case.get("scores_labelled_only", case["scores"])
    return np.abs(estimator.feature_importances_ - [expected[f.name] for f in features]).max()


def check_cases(folder, count):
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    assert len(cases) == count
    for case in cases:
        gap, label = largest_gap(folder, case), (case["file"], case["options"])
        assert largest_gap(folder, case, as_weka=False) in (gap, None), label
        if case["tie_free"]:
            assert gap < 1e-9, label
        else:  # WEKA breaks ties by row order; the gap that this leaves is known to two digits.
            assert gap == pytest.approx(case["shared_ties_gap"], rel=0.05), label


def test_simulated_tables():
    check_cases(Path(__file__).parents[2] / "data" / "weka", 20)


def test_reference_tables(shared):
    check_cases(shared / "weka-scores", 56)
