"""Each way to uniformity keeps its promise, and ends."""

import numpy as np
import pytest

from orangecontrib.discern.core.rules.growing.uniformity import STRATEGIES
from tests import naive
from tests.core.discrimination.tables import METHODS, for_mixed, mixed

X, y = mixed(300)


def grown(strategy, threshold=0.1):
    """A classic model, and its uniformity after each rule."""
    model = for_mixed(
        "classic", uniformity=strategy, uniformity_threshold=threshold, target_class=1
    )
    covers = naive.rule_covers(model.fit(X, y).rules_, X[y == 1])
    return model, np.array([naive.uniformity(covers[: n + 1], None) for n in range(len(covers))])


def test_batches_are_more_uniform_than_no_choice():
    (batch, _), (none, _) = grown("batch"), grown("none")
    assert batch.n_kept_ == none.n_kept_ == 100
    assert batch.uniformity_ < none.uniformity_ / 1.5
    assert none.n_generated_ < batch.n_generated_


def test_a_fixed_threshold_is_never_crossed():
    model, history = grown("fixed", 0.15)
    assert len(history) > 10 and history.max() < 0.15 < grown("none")[1].max()
    assert model.uniformity_[0] == pytest.approx(history[-1])


def test_a_high_fixed_threshold_does_nothing():
    assert grown("fixed", 0.5)[0].n_generated_ < 1.05 * grown("none")[0].n_generated_


def test_a_threshold_of_zero_uses_up_the_attempts():
    model, history = grown("fixed", 0.0)
    assert len(history) == 0 and model.budget_exhausted_[0]
    assert model.predict_proba(X[:1]).tolist() == [[0.5, 0.5]]


def test_annealing_falls_from_a_half_to_the_threshold():
    _, history = grown("annealing", 0.05)
    limits = 0.5 * 0.1 ** (np.arange(len(history)) / 100)
    assert (history < limits).all() and history[0] > 0.05 and len(history) > 50


def test_decreasing_never_gets_worse():
    _, history = grown("decreasing")
    assert len(history) > 10 and (np.diff(history) < 1e-9).all()


def test_increasing_finishes_where_fixed_cannot():
    (strict, _), (lax, _) = grown("increasing", 0.0), grown("increasing", 0.3)
    assert strict.n_kept_ == lax.n_kept_ == 100
    assert strict.uniformity_ < lax.uniformity_ and strict.n_generated_ > 5 * lax.n_generated_


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("threshold", [0.0, 0.1, 0.5])
def test_every_strategy_ends_with_a_usable_model(method, strategy, threshold):
    model = for_mixed(method, uniformity=strategy, uniformity_threshold=threshold).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert (model.n_kept_ <= model.n_generated_).all()
    assert (model.budget_exhausted_ | (model.n_kept_ > 0)).all()
