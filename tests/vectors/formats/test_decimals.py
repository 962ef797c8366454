"""The compiled number reader and writer, against Python's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordwell.vectors.formats.decimals import LONGEST_NUMBER, SPACE, format_rows, parse_rows


def parse(field):
    """None where the kernel hands the line back."""
    text = np.frombuffer(f"key {field}\n".encode(), np.uint8)
    vectors = np.empty((1, 1), np.float32)
    return vectors[0, 0] if parse_rows(text, 0, np.empty(len(text), np.uint8), 0, vectors, 0)[2] else None


def test_written_numbers_read_back_bit_for_bit_at_every_magnitude():
    vectors = np.random.default_rng(0).integers(0, 2**32, (2000, 50), np.uint32).view(np.float32)
    vectors[~np.isfinite(vectors)] = 0
    vectors[0] = 10.0 ** np.arange(-25, 25)
    vectors[1] = np.nextafter(vectors[0], 0)
    fields = [line.split() for line in format_rows(vectors, SPACE)]
    np.testing.assert_array_equal(np.array([list(map(float, row)) for row in fields], np.float32), vectors)
    assert max(len(field) for row in fields for field in row) <= LONGEST_NUMBER


def test_short_decimals_stay_short():
    assert format_rows(np.array([[0, 1, -10, 0.418, -0.00044401, 2.5e-9]]), SPACE) == [
        b"0 1 -10 0.418 -0.00044401 2.5e-09"
    ]


@given(st.floats(-1e30, 1e30, width=64), st.sampled_from(["{!r}", "{:.6f}", "{:+.18E}", "{:.30f}", "{:g}"]))
def test_numbers_are_read_as_python_reads_them(value, style):
    field = style.format(value if abs(value) > 1e-60 else 0.0)
    assert parse(field) == np.float32(float(field))


@given(st.text("0123456789+-.eE,x", min_size=1, max_size=6))
def test_nothing_is_taken_for_a_number_that_python_refuses(field):
    if (value := parse(field)) is not None:
        with np.errstate(over="ignore"):
            assert value == np.float32(float(field))
