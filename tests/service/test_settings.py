"""Settings, and the refusals that keep a deployment safe by default."""

import os
import re
from pathlib import Path

import pytest

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.service.settings import Settings, load_settings


@pytest.mark.parametrize(
    "host", ["0.0.0.0", "::", "", "192.168.1.2", "example.test", "127.0.0.1.example.test"]
)
def test_other_machines_are_served_only_with_a_key(host):
    with pytest.raises(WordwellError, match="WORDWELL_API_KEY"):
        Settings(host=host).check_exposure()
    Settings(host=host, api_key="key").check_exposure()


def test_an_empty_key_is_no_key(monkeypatch):
    monkeypatch.setenv("WORDWELL_API_KEY", "")
    with pytest.raises(WordwellError):
        Settings(host="0.0.0.0").check_exposure()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WORDWELL_PORT", "http"),
        ("WORDWELL_MAX_DIM", "0"),
        ("WORDWELL_STORAGE_URL", "ftp://user:secret@store"),
        ("WORDWELL_STORAGE_URL", "s3://key:secret@bucket"),
        ("WORDWELL_STORAGE_URL", "s3://my bucket"),
        ("WORDWELL_REDIS_URL", "user:secret@redis"),
        ("WORDWELL_REDIS_URL", "redis://:secret/1@127.0.0.1"),
        ("WORDWELL_REDIS_URL", "redis://:/secret@127.0.0.1"),
        ("WORDWELL_REDIS_URL", "redis://:secret@127.0.0.1?unknown=1"),
        ("WORDWELL_READ_KEY", "secret"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(WordwellError, match=name) as caught:
        load_settings()
    assert "secret" not in caught.value.message


@pytest.mark.parametrize(
    ("name", "value"),
    [("AWS_ENDPOINT_URL", "127.0.0.1:8333"), ("AWS_ENDPOINT_URL", ""), ("AWS_ACCESS_KEY_ID", "key\r")],
)
def test_an_aws_variable_that_fits_no_request_is_named_if_the_store_is_in_s3(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    load_settings()
    monkeypatch.setenv("WORDWELL_STORAGE_URL", "s3://bucket")
    with pytest.raises(WordwellError, match=name):
        load_settings()


def test_printed_settings_hold_no_secret():
    assert "secret" not in repr(
        Settings(api_key="secret", read_key="secret2", redis_url="redis://:secret@host")
    )


def test_a_deep_data_folder_still_gets_a_socket_of_its_own(tmp_path):
    one, other = (Settings(data_dir=tmp_path / ("x" * 120) / name).queue_socket for name in ("one", "other"))
    assert one != other
    assert len(os.fsencode(one)) < 104


def test_the_manual_lists_every_setting_and_limit():
    manual = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
    names = {*Settings.model_fields, *(f"max_{name}" for name in Limits.model_fields)} - {"limits"}
    assert set(re.findall(r"^\| `WORDWELL_(\w+)`", manual, re.MULTILINE)) == {name.upper() for name in names}
