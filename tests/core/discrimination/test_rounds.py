"""The kernels that grow correcting rules, against their plain twins."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orangecontrib.discern.core import StochasticDiscriminationClassifier as Classifier
from orangecontrib.discern.core.inputs import training_data
from orangecontrib.discern.core.progress import stage
from orangecontrib.discern.core.rules.growing import recipe, rounds
from orangecontrib.discern.core.rules.growing.chance import random_row
from orangecontrib.discern.core.rules.growing.correction import Corrector
from orangecontrib.discern.core.rules.growing.proposals import separating_condition
from orangecontrib.discern.core.rules.growing.training import prepare
from orangecontrib.discern.core.rules.listing import ListedRules
from orangecontrib.discern.core.simd.bitsets import pack
from tests import naive
from tests.core.discrimination.tables import MIXED_CATEGORIES, mixed

N_ROWS = 700


def prepared(n_classes):
    X, y = mixed(N_ROWS, n_classes)
    rng = np.random.default_rng(0)
    estimator = Classifier(categorical_features=MIXED_CATEGORIES)
    data = training_data(estimator, X, y, rng.uniform(0.2, 3, N_ROWS))
    training = prepare(data, np.arange(N_ROWS) % 5, 20, rng, stage(None))
    return training, X[training.origin], rng


def unpacked(sets):
    return np.unpackbits(sets.view(np.uint8), axis=-1, count=N_ROWS, bitorder="little").astype(int)


@pytest.mark.parametrize("n_classes", [0, 2, 3], ids=["numbers", "two classes", "three classes"])
def test_points_and_losses_are_those_of_plain_newton_steps(n_classes):
    training, X, rng = prepared(n_classes or 2)
    numbers = None if n_classes else training.target - rng.random(N_ROWS)
    tactics = recipe.FOR_CLASSES._replace(scanned=0) if n_classes else recipe.FOR_NUMBERS
    corrector = Corrector(training, numbers, tactics, rng, None)
    start = rng.normal(size=(max(n_classes, 1), N_ROWS)) / 4
    task = corrector._task
    _, found = task.take_turn(corrector._member(0, start), 4)
    rules, sweeps = task.rules([found], 4), np.flatnonzero(found.lengths) // task.rules_per_sweep
    points, expected = naive.newton_steps(
        naive.rule_covers(ListedRules(rules).table, X),
        sweeps,
        rules.ruleset,
        start,
        training.target if n_classes else numbers,
        training.weights * [training.folds != 0, training.folds == 0],
        tactics,
    )
    assert rules.n_rules > 40
    assert_allclose(rules.points, points, rtol=2e-3, atol=1e-5)
    assert_allclose(found.losses, expected, rtol=1e-3)


@pytest.mark.parametrize("n_rows", [1, 19, 130])
def test_few_rows_are_dealt_into_the_sets_that_many_are_compared_into(n_rows):
    training, _, _ = prepared(2)
    few, many = (
        unpacked(training.conditions.bitsets(training.codes, np.arange(count)))
        for count in (n_rows, N_ROWS)
    )
    assert_array_equal(few[:, :n_rows], many[:, :n_rows])
    assert not few[:, n_rows:512].any()


@numba.njit
def gain_of(met, sets, condition):
    return rounds._gain(met, sets, condition, rounds._Search((0, sets.shape[1]), 2.5, 1.0))


def test_a_gain_from_digits_is_that_of_the_rounded_numbers():
    rng = np.random.default_rng(0)
    flags, meets = rng.random((rounds.N_SETS, N_ROWS)) < 0.5, rng.random((20, N_ROWS)) < 0.1
    flags[rounds.ERROR_4] &= rng.random(N_ROWS) < 0.75  # so that sums have either sign
    errors = [1, 2, -4] @ flags[[rounds.ERROR_1, rounds.ERROR_2, rounds.ERROR_4]]
    curvatures = [1, 2] @ flags[[rounds.CURVE_1, rounds.CURVE_2]]
    gains = [gain_of(pack(meets), pack(flags), condition) for condition in range(20)]
    rows = meets & flags[rounds.COVERED]
    assert_allclose(gains, naive.gain(rows @ errors, rows @ curvatures, 2.5))
    assert min(gains) < 0 < max(gains)


@numba.njit
def separate(table, feature, own, other, way, coin):
    return separating_condition(table, feature, own, other, way, coin)


def test_a_separating_condition_keeps_the_anchor_and_shuts_out_the_rival():
    training, _, rng = prepared(2)
    table = training.table(np.arange(N_ROWS))
    meets, ends = unpacked(table.met), [N_ROWS, N_ROWS, 5, 255, 2]
    for anchor, rival, feature, way, coin in rng.integers(ends, size=(2000, 5)).tolist():
        own, other = table.codes[[anchor, rival], feature].tolist()
        if own != other:
            condition = separate(table, feature, own, other, way + 1, coin)
            assert meets[condition, anchor] and not meets[condition, rival]


@numba.njit
def draw(sets, words, luck):
    return random_row(sets, 0, words, len(words), luck)


def test_every_row_of_a_set_can_be_drawn_and_no_other():
    rng = np.random.default_rng(0)
    flags = (rng.random(N_ROWS) < 0.03) | np.isin(np.arange(N_ROWS), [0, 63, 127])
    sets, lucks = pack(flags), rng.integers(-(2**63), 2**63, 20_000).tolist()
    words = np.flatnonzero(sets)
    assert {draw(sets, words, luck) for luck in lucks} == set(np.flatnonzero(flags))
