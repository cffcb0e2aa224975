"""Many decimal numbers at once, to the very bits that `float` gives.

Python's conversion, which `np.loadtxt` calls too, is slow on 17 digits, and pandas' quick one is
inexact. Plain numpy spares a user who opens a file the wait for numba.
"""

from fractions import Fraction

import numpy as np

LONGEST = 26  # characters; enough for "%.18e"
_MAX_POWER = 250  # keeps every intermediate product clear of overflow and of subnormal numbers
_POWERS = [Fraction(10) ** power for power in range(-_MAX_POWER, _MAX_POWER + 1)]
_POWER_HIGH = np.array([float(power) for power in _POWERS])
_POWER_LOW = np.array([float(power - Fraction(float(power))) for power in _POWERS])


def parse_floats(
    text: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The values of words in `text` (bytes), and a mask of those that are certain.

    The others may be no numbers, or only too long, too extreme or too close to call. All words
    advance together, a character at a time.
    """
    n = len(starts)
    lengths = np.minimum(lengths, LONGEST + 1).astype(np.uint8)
    mantissa, exponent = np.zeros(n, np.uint64), np.zeros(n, np.int16)
    n_significant, n_decimals, n_exponent_digits = np.zeros((3, n), np.uint8)
    has_digit, has_nonzero, has_point, has_e, is_small = np.zeros((5, n), bool)
    may_sign, is_wrong = np.ones(n, bool), lengths > LONGEST

    for position in range(min(LONGEST, int(lengths.max(initial=0)))):
        char = text[position:].take(starts, mode="clip") * (lengths > position)
        digit = char - np.uint8(ord("0"))
        is_digit, is_point, is_e = digit < 10, char == ord("."), (char | 32) == ord("e")
        is_minus = char == ord("-")
        is_wrong |= ~(
            is_digit
            | (char == 0)
            | (is_point & ~has_point & ~has_e)
            | (is_e & has_digit & ~has_e)
            | ((is_minus | (char == ord("+"))) & may_sign)
        )
        in_mantissa, in_exponent = is_digit & ~has_e, is_digit & has_e
        _append_digit(mantissa, digit, in_mantissa)
        if has_e.any():
            _append_digit(exponent, digit, in_exponent)
            n_exponent_digits += in_exponent
            is_small |= is_minus & has_e
        has_digit |= is_digit
        has_nonzero |= in_mantissa & (digit > 0)
        n_significant += in_mantissa & has_nonzero
        n_decimals += in_mantissa & has_point
        has_point |= is_point
        has_e |= is_e
        may_sign = is_e

    power = np.where(is_small, -exponent, exponent) - n_decimals
    is_wrong |= ~has_digit | (has_e & (n_exponent_digits == 0))
    is_wrong |= (n_significant > 19) | (n_exponent_digits > 3) | (np.abs(power) > _MAX_POWER)
    values, is_certain = _scaled(mantissa * ~is_wrong, power * ~is_wrong)
    values *= 1 - 2 * (text.take(starts) == ord("-")).view(np.int8)
    return values, is_certain & ~is_wrong


def _append_digit(numbers: np.ndarray, digit: np.ndarray, where: np.ndarray) -> None:
    numbers *= where * np.uint8(9) + np.uint8(1)
    numbers += digit * where


def _scaled(mantissa: np.ndarray, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """mantissa × 10^power, and where that is surely the nearest float."""
    high = mantissa.astype(float)
    if np.all((mantissa < 2**53) & (power <= 0) & (power >= -22)):
        # Both operands are exact, so the division rounds only once.
        return high / _POWER_HIGH.take(_MAX_POWER - power), np.ones(len(high), bool)

    # Dekker's product on pairs of floats: value + rest is right to about 100 bits.
    low = (mantissa - high.astype(np.uint64)).view(np.int64).astype(float)
    scale, scale_low = _POWER_HIGH.take(_MAX_POWER + power), _POWER_LOW.take(_MAX_POWER + power)
    (a, b), (c, d) = _halves(high), _halves(scale)
    product = high * scale
    error = (a * c - product + a * d + b * c + b * d) + (high * scale_low + low * scale)
    values = product + error
    rest = error - (values - product)
    # Certain unless it is so near the midpoint of two floats that a little more would tip it.
    return values, values + rest * (1 + 2**-30) == values


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two addends of 26 bits each, whose products are exact."""
    shifted = values * (2**27 + 1)
    upper = shifted - (shifted - values)
    return upper, values - upper
