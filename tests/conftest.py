"""Fixtures and settings for the whole suite."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from tests.system.processes import RedisServer, S3Server, Server, queue_program

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


class _ListedData:
    """`real_data / "eval/simlex999.txt"` is that file's path, if CONTRIBUTING.md lists it."""

    def __init__(self, root):
        self._root = Path(root)

    def __truediv__(self, name):
        path = self._root / name
        if path.is_dir():
            return _ListedData(path)
        listed = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text()
        assert f"`{path.name}`" in listed, f"list {path.name} in CONTRIBUTING.md"
        return path


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, evaluation sets and vector files."""
    if not os.environ.get("WORDWELL_TEST_DATA"):
        pytest.skip("WORDWELL_TEST_DATA does not name a folder of real data")
    return _ListedData(os.environ["WORDWELL_TEST_DATA"])


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real `wordwell serve` that many tests share: `.url`, `.client`, `.train(text, **options)`."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running.await_ok()


@pytest.fixture
def start_server(tmp_path_factory):
    """Start a server for this test alone: `start_server("--workers", "0", api_key="secret", max_batch=2)`.

    It answers on return, though its worker may still be loading.
    """
    with ExitStack() as stack:

        def start(*arguments, **settings):
            running = Server(tmp_path_factory.mktemp("server"), *arguments, **settings)
            return stack.enter_context(running).await_ok("/health")

        yield start


@pytest.fixture
def redis_server(tmp_path_factory):
    if not queue_program():
        pytest.skip("neither valkey-server nor redis-server is on PATH")
    with RedisServer(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (`weed`) is not on PATH")
    with S3Server(tmp_path_factory.mktemp("s3")) as running:
        yield running
