import itertools
from fractions import Fraction

import numpy as np
import pytest

from orangecontrib.discern.core.arff.floats import parse_floats


def certain_share(words):
    """Check every value that is called certain against `float`, bit for bit."""
    lengths = np.array([len(word) for word in words])
    text = np.frombuffer(" ".join(words).encode(), np.uint8)
    values, is_certain = parse_floats(text, np.cumsum(lengths + 1) - lengths - 1, lengths)
    expected = np.array([float(word) for word in itertools.compress(words, is_certain)])
    np.testing.assert_array_equal(values[is_certain].view(np.int64), expected.view(np.int64))
    return is_certain.mean()


@pytest.mark.parametrize("spell", ["{!r}", "{:.18e}", "{:.6E}", "{:+.15g}"])
def test_any_magnitude(spell):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-200, 200, 20_000)
    assert certain_share([spell.format(value) for value in values.tolist()]) > 0.99


@pytest.mark.parametrize("places", [0, 1, 4, 12, 16])
def test_fixed_notation(places):
    values = np.random.default_rng(places).normal(scale=20, size=10_000)
    assert certain_share([f"{value:.{places}f}" for value in values]) == 1


def test_words_at_and_beside_the_midpoint_of_two_floats():
    words = []
    for value in np.exp(np.random.default_rng(0).uniform(28, 43, 5000)).tolist():
        midpoint = Fraction(value) + Fraction(np.spacing(value)) / 2
        places = 19 - len(str(int(value)))
        words += [f"{int(midpoint * 10**places) + step}e-{places}" for step in (-1, 0, 1)]
    assert 0.6 < certain_share(words) < 1


def test_every_short_word():
    words = ["".join(word) for n in range(1, 7) for word in itertools.product("07.e-+x", repeat=n)]
    assert certain_share(words) > 0


def test_extremes_are_left_to_python():
    words = ["1e308", "5e-324", "1e65537", "18446744073709551617", "0." + "0" * 300 + "1"]
    assert certain_share(words) == 0
