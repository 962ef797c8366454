"""A server with keys and small limits, and its store."""

import pytest

from tests.app.guarded import API_KEY, LIMITS, READ_KEY
from tests.system.processes import Server
from wordwell.service.core import Service
from wordwell.service.settings import Settings


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """Two API processes and no worker, so its jobs stay queued. `.service` fills its store directly."""
    folder, arguments = tmp_path_factory.mktemp("guarded"), ("--workers", "0", "--api-processes", "2")
    limits = {f"max_{name}": value for name, value in LIMITS.items()}
    with Server(folder, *arguments, api_key=API_KEY, read_key=READ_KEY, **limits) as running:
        running.await_(lambda: len(running.events("api listening")) == 2)
        running.service = Service(Settings(data_dir=running.data_dir))
        yield running.await_ok("/health")
