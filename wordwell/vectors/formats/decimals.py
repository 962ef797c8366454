"""Compiled conversion between lines of decimal text and float32 rows."""

import math

import numpy as np

from wordwell.compiled.jit import inline, kernel

TAB, NEWLINE, RETURN, SPACE, PLUS, MINUS, POINT, ZERO, LETTER_E = b"\t\n\r +-.0e"
POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(100)])
LONGEST_NUMBER = 16  # bytes: -0.0000123456789
FULL_MANTISSA = 10**17  # further digits are far below float32's precision, and would overflow


@kernel
def parse_rows(
    text: np.ndarray, start: int, keys: np.ndarray, keys_end: int, vectors: np.ndarray, row: int
) -> tuple[int, int, int]:
    """Read lines of a key and `dim` numbers from `text[start:]`, which ends in a newline.

    Fills `vectors` from `row` on, and `keys` from `keys_end` on with a newline after each. Stops before
    the first line of any other shape, and returns the new `start`, `keys_end` and `row`.
    """
    while start < len(text) and row < len(vectors):
        at = start
        while not _is_gap(text[at]) and text[at] != NEWLINE:
            keys[keys_end + at - start] = text[at]
            at += 1
        key_length = at - start
        sound = key_length > 0
        for column in range(vectors.shape[1]):
            sound = sound and _is_gap(text[at])
            if not sound:
                break
            vectors[row, column], at, sound = _parse_number(text, _skip_gaps(text, at))
        at = _skip_gaps(text, at)
        if not sound or text[at] != NEWLINE:
            break
        keys[keys_end + key_length] = NEWLINE
        start, keys_end, row = at + 1, keys_end + key_length + 1, row + 1
    return start, keys_end, row


@inline
def _is_gap(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB)


@inline
def _is_digit(byte: int) -> bool:
    return (byte >= ZERO) & (byte <= ZERO + 9)


@inline
def _byte(text: np.ndarray, at: int) -> np.int64:
    """An unsigned index skips Numba's test for negative ones."""
    return np.int64(text[np.uint64(at)])


@inline
def _skip_gaps(text: np.ndarray, at: int) -> int:
    while _is_gap(_byte(text, at)):
        at += 1
    return at


@inline
def _parse_sign(text: np.ndarray, at: int) -> tuple[int, int]:
    """No branch: the signs in a vector are a coin toss, which no predictor learns."""
    negative = _byte(text, at) == MINUS
    return 1 - 2 * negative, at + (negative | (_byte(text, at) == PLUS))


@inline
def _parse_digits(text: np.ndarray, at: int, value: int) -> tuple[int, int, int]:
    """Append digits to `value`. Returns it, where the digits end, and how many were too many to keep."""
    dropped = 0
    while _is_digit(_byte(text, at)):
        if value < FULL_MANTISSA:
            value = value * 10 + _byte(text, at) - ZERO
        else:
            dropped += 1
        at += 1
    return value, at, dropped


@inline
def _parse_number(text: np.ndarray, at: int) -> tuple[float, int, bool]:
    """The value, where it ends, and whether it was a number."""
    sign, first = _parse_sign(text, at)
    mantissa, at, exponent = _parse_digits(text, first, 0)
    sound = at > first
    if _byte(text, at) == POINT:
        first = at + 1
        mantissa, at, dropped = _parse_digits(text, first, mantissa)
        exponent -= at - first - dropped
        sound |= at > first
    if _byte(text, at) | 0x20 == LETTER_E:
        power_sign, first = _parse_sign(text, at + 1)
        power, at, _ = _parse_digits(text, first, 0)
        exponent += power_sign * power
        sound &= at > first
    if abs(exponent) >= len(POWERS_OF_TEN):
        return 0.0, at, False
    return sign * _scaled(mantissa, exponent), at, sound


@inline
def _scaled(value: float, exponent: int) -> float:
    """value × 10^exponent. Small powers of ten are exact and their reciprocals not, hence the division."""
    return value / POWERS_OF_TEN[-exponent] if exponent < 0 else value * POWERS_OF_TEN[exponent]


def format_rows(vectors: np.ndarray, separator: int) -> list[bytes]:
    """Each row as decimals that read back as exactly the same float32 values."""
    text = np.empty(vectors.size * (LONGEST_NUMBER + 1), np.uint8)
    end = _format_rows(np.array(vectors, np.float32, order="C"), separator, text)
    return text[:end].tobytes().splitlines()


@kernel
def _format_rows(vectors: np.ndarray, separator: int, text: np.ndarray) -> int:
    at = 0
    for row in range(len(vectors)):
        for column in range(vectors.shape[1]):
            at = _write_number(text, at, vectors[row, column])
            text[at] = separator
            at += 1
        text[at - 1] = NEWLINE
    return at


@inline
def _write_number(text: np.ndarray, at: int, value: float) -> int:
    text[at] = MINUS
    at += value < 0
    size = abs(np.float64(value))
    if size == 0:
        return _write_digits(text, at, 0, 1, 0)
    leading = math.floor(math.log10(size))
    mantissa = places = 0
    for digits in range(6, 10):  # nine significant digits are always enough
        places = digits - 1 - leading
        mantissa = int(_scaled(size, places) + 0.5)
        if np.float32(_scaled(mantissa, -places)) == size:
            break
    while places > 0 and mantissa % 10 == 0:
        mantissa, places = mantissa // 10, places - 1
    digits = 1
    while mantissa >= POWERS_OF_TEN[digits]:
        digits += 1
    if places >= 0 and leading >= -5:
        return _write_digits(text, at, mantissa, max(digits, places + 1), places)
    at = _write_digits(text, at, mantissa, digits, digits - 1)
    exponent = digits - 1 - places
    text[at] = LETTER_E
    text[at + 1] = MINUS if exponent < 0 else PLUS
    return _write_digits(text, at + 2, abs(exponent), 2, 0)


@inline
def _write_digits(text: np.ndarray, at: int, value: int, digits: int, places: int) -> int:
    """`value` padded with zeros to `digits`, with a point before the last `places` of them."""
    end = at + digits + (places > 0)
    text[end - 1 - places] = POINT
    for place in range(digits):
        text[end - 1 - place - (0 < places <= place)] = ZERO + value % 10
        value //= 10
    return end
