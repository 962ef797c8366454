"""Importing bytes as a model."""

import itertools

import pytest

from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model


@pytest.fixture
def imported(tmp_path):
    numbers = itertools.count()

    def load(content, format=None, monitor=None, **limits):
        path = tmp_path / f"upload{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        import_vectors(path, path.with_suffix(".model"), format, monitor or Monitor(), Limits(**limits))
        return Model(path.with_suffix(".model"))

    return load
