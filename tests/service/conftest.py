"""Services on a folder and on a real S3 server, with a real Redis."""

import os

import pytest

from wordwell.limits import Limits
from wordwell.service.core import Service
from wordwell.service.settings import Settings


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("WORDWELL_", "AWS_")):
            monkeypatch.delenv(name)


@pytest.fixture
def s3_url(s3_server, monkeypatch, no_outside_settings):
    for name, value in s3_server.variables.items():
        monkeypatch.setenv(name, value)
    return s3_server.new_url()


@pytest.fixture(params=["folder", "s3"])
def storage_url(request, tmp_path):
    return request.getfixturevalue("s3_url") if request.param == "s3" else (tmp_path / "my störe").as_uri()


@pytest.fixture
def service_on(storage_url, redis_server, tmp_path):
    """Make a service on the named host. Hosts share only the store and Redis."""

    def make(host="here", **limits):
        shared = {"storage_url": storage_url, "redis_url": redis_server.url}
        return Service(Settings(data_dir=tmp_path / host, limits=Limits(**limits), **shared))

    return make


@pytest.fixture
def service(service_on):
    return service_on()
