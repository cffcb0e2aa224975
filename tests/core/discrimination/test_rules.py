"""What the model reports is what its printed rules do on the data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orangecontrib.discern.core.discrimination.evidence import evidence_scheme
from orangecontrib.discern.core.rules.counting import Counter
from orangecontrib.discern.core.rules.growing import recipe
from tests import naive
from tests.core.discrimination.tables import METHODS, for_mixed, mixed


class Fitted:
    def __init__(self, method, n_rows, weighted):
        self.X, self.y = mixed(n_rows, n_classes=3)
        self.weights = np.random.default_rng(1).uniform(0.2, 3, n_rows) ** weighted
        self.model = for_mixed(method, rules_per_row=2).fit(self.X, self.y, self.weights)
        self.rules = self.model.rules_
        self.covers = naive.rule_covers(self.rules, self.X)
        self.listed = [
            (self.rules.ruleset == own) & np.isnan(self.rules.points) for own in range(3)
        ]
        self.by_class = [self.covers[listed] for listed in self.listed]


@pytest.fixture(
    scope="module",
    params=[
        (method, n_rows, weighted)
        for method in METHODS
        for n_rows, weighted in [(70, True), (1300, False), (recipe.CELL_ROWS + 700, True)]
    ],
    ids=str,
)
def fitted(request):
    return Fitted(*request.param)


def test_coverage_is_the_share_of_covering_rules(fitted):
    X = mixed(600, seed=5)[0]
    X[:50, 0] = fitted.rules.value[fitted.rules.feature == 0][:50]  # exactly on a cut
    covers = naive.rule_covers(fitted.rules, X)
    expected = [covers[listed].mean(axis=0) for listed in fitted.listed]
    assert_allclose(fitted.model.coverage(X).T, expected)


def test_every_rule_is_enriched_with_the_shares_that_it_states(fitted):
    for own, covers in enumerate(fitted.by_class):
        inside, listed = fitted.y == own, fitted.listed[own]
        of_class = np.average(covers, axis=1, weights=fitted.weights * inside)
        of_rest = np.average(covers, axis=1, weights=fitted.weights * ~inside)
        assert_allclose(fitted.rules.class_share[listed], of_class, rtol=1e-5)
        assert_allclose(fitted.rules.rest_share[listed], of_rest, rtol=1e-5)
        assert (of_class > of_rest).all()
        assert covers[:, inside].sum(axis=1).min() > 1


def test_means_midpoint_and_uniformity(fitted):
    model = fitted.model
    for own, covers in enumerate(fitted.by_class):
        inside, coverage = fitted.y == own, covers.mean(axis=0)
        means = [np.average(coverage, weights=fitted.weights * side) for side in (inside, ~inside)]
        assert_allclose([model.class_coverage_[own], model.rest_coverage_[own]], means)
        assert_allclose(model.midpoint_[own], np.mean(means))
        expected = naive.uniformity(covers[:, inside], fitted.weights[inside])
        assert_allclose(model.uniformity_[own], expected)
        assert model.n_kept_[own] == len(covers) <= model.n_generated_[own]


def test_a_replay_adds_the_rules_in_the_order_of_the_table(fitted):
    covers, inside, steps = fitted.by_class[1], fitted.y == 1, [1, 2, 7, 40]
    replay = fitted.model.replay(1, fitted.X, fitted.y, fitted.weights, steps)
    coverage = np.array([covers[:count].mean(axis=0) for count in steps])
    assert_allclose(replay.coverage, coverage)
    assert_allclose(replay.midpoint, (replay.class_mean + replay.rest_mean) / 2, rtol=1e-5)
    wrong = (coverage > replay.midpoint[:, None]) != inside
    assert_allclose(replay.error, np.average(wrong, axis=1, weights=fitted.weights))
    for row, edges, histogram in zip(coverage, replay.edges, replay.histograms, strict=True):
        mass = np.histogram(row, edges, weights=fitted.weights * inside)[0]
        assert_allclose(histogram[0], mass / mass.sum(), atol=1e-9)


def test_the_training_summary_runs_from_the_first_rule_to_the_last(fitted):
    summary = fitted.model.replay(2)
    assert summary.steps[[0, -1]].tolist() == [1, fitted.model.n_kept_[2]]
    on_rows = fitted.model.replay(2, fitted.X, fitted.y, fitted.weights, summary.steps)
    assert_allclose(summary.error, on_rows.error, atol=0.02 if len(fitted.y) > 5000 else 1e-9)


def test_rows_of_rules_and_rules_of_a_row(fitted):
    chosen = np.arange(0, len(fitted.covers), 7)
    counts = fitted.model.covered_rows(fitted.X, chosen)
    assert_array_equal(counts, fitted.covers[chosen].sum(axis=0))
    row = np.flatnonzero(fitted.y == 1)[:1]
    covering = np.flatnonzero(fitted.covers[:, row[0]])
    assert_array_equal(fitted.model.covering_rules(fitted.X[row]), covering)


@pytest.mark.parametrize("n_rows", [1, 15, 17, 31, 32, 33, 513])
def test_a_row_gets_the_same_answer_among_any_number_of_others(fitted, n_rows):
    X = mixed(600, seed=5)[0]
    expected = fitted.model.predict_proba(X)[-n_rows:]
    assert_allclose(fitted.model.predict_proba(X[-n_rows:]), expected, atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 7])
def test_evidence_weighs_rules_by_size_and_counts_near_misses(n_classes):
    X, y = mixed(710, n_classes)
    estimator = for_mixed().fit(X, y)
    rules = estimator._model.rules
    codes = rules.conditions.encode(estimator.encode(X))
    words = rules.conditions.bitsets(codes, np.arange(len(X)))
    met = np.unpackbits(words.view(np.uint8), axis=1, count=len(X), bitorder="little")
    scheme = evidence_scheme(rules, n_classes)
    expected = np.zeros((scheme.n_slots, 4, len(X)))
    for rule, terms in enumerate(np.split(rules.terms, rules.offsets[1:-1])):
        failed = (met[terms] == 0).sum(axis=0)
        size = 2.0 ** int(rules.labels.grade[rule])
        expected[scheme.slots[rule], :3] += np.outer([1, size, 1 / size], failed == 0)
        expected[scheme.slots[rule], 3] += failed <= 1
    assert_allclose(Counter(rules, scheme).count(codes), expected, rtol=1e-6)
