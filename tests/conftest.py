"""Fixtures and settings for the whole suite."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, evaluation sets and vector files."""
    if not os.environ.get("WORDWELL_TEST_DATA"):
        pytest.skip("WORDWELL_TEST_DATA does not name a folder of real data")
    return Path(os.environ["WORDWELL_TEST_DATA"])
