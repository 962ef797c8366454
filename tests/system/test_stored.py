"""Stores that earlier versions wrote are restored from their backups, and must work as they did."""

import json
import tarfile

import pytest

from tests.system.processes import Server
from tests.system.stored import FIXTURES, RETRIED


def assert_holds(found, expected):
    """A later version may add fields to an answer, and another CPU may round differently."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, abs=1e-5) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda fixture: fixture.name)
def test_a_restored_store_answers_as_it_did_and_finishes_its_queued_job(fixture, tmp_path):
    with tarfile.open(fixture) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    with Server(tmp_path) as server:
        assert server.finished(expected["queued"])["status"] == "succeeded"
        for path, answer in expected["answers"].items():
            assert_holds(server.client.get(path).json(), answer)
        assert server.client.post("/jobs/import?alias=imported", **RETRIED).json()["id"] == expected["import"]
