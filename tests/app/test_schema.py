"""Every route keeps to the OpenAPI document, its examples run, and the manual covers it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app.royal_text import royal_text
from tests.system.processes import Server
from wordwell.errors import STATUS_OF_CODE

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text()

# With no worker, /ready is rightly 503, and to wait for any job but a finished one would never end.
CONFIG = """
headers = {{ Authorization = "Bearer key" }}
[[operations]]
include-path = "/ready"
checks.not_a_server_error.enabled = false
[[operations]]
# Schemathesis may leave its one invalid parameter out of the URL, and still expect a refusal.
include-path = "/corpora/{{id}}/reread"
checks.negative_data_rejection.enabled = false
[[operations]]
include-operation-id = ["get_job", "follow_job"]
parameters = {{ "path.id" = "{job}" }}
"""


@pytest.fixture(scope="module")
def stocked(server, tmp_path_factory):
    """A trained model but no worker, so that the jobs which the tests submit cost nothing."""
    folder, model = tmp_path_factory.mktemp("stocked"), server.train(royal_text(), dim=16, subsample=0)
    shutil.copytree(
        server.data_dir / "store", folder / "data" / "store", ignore=shutil.ignore_patterns("staging")
    )
    arguments = ("--api-processes", "1", "--workers", "0")
    with Server(folder, *arguments, api_key="key", max_queue_depth=100_000) as running:
        running.await_ok("/health").client.put("/aliases/default", json={"model": model}).raise_for_status()
        running.finished_job = running.client.get(f"/models/{model}").json()["job"]
        yield running


def operations(server):
    for path, methods in server.client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation


def test_the_manual_lists_exactly_the_routes_that_exist(stocked):
    listed = set(re.findall(r"^\| `([A-Z]+) (/[^`?]*)", MANUAL, re.MULTILINE))
    assert listed == {(method, path) for method, path, _ in operations(stocked)}


def test_the_manual_gives_every_error_code_with_its_status():
    listed = re.findall(r"^\| `(\w+)` \| (\d{3}) \|", MANUAL, re.MULTILINE)
    assert {code: int(status) for code, status in listed} == STATUS_OF_CODE


def test_the_example_of_every_query_runs_as_swagger_ui_would_send_it(stocked):
    schemas = stocked.client.get("/openapi.json").json()["components"]["schemas"]
    queries = [found for found in operations(stocked) if "Queries" in found[2]["tags"]]
    assert queries
    for method, path, operation in queries:
        parameters = [one for one in operation.get("parameters", ()) if "examples" in one]
        values = {one["name"]: next(iter(one["examples"].values()))["value"] for one in parameters}
        body = None
        if "requestBody" in operation:
            shape = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
            body = schemas[shape.rpartition("/")[2]]["examples"][0]
        query = {one["name"]: values[one["name"]] for one in parameters if one["in"] == "query"}
        answer = stocked.client.request(method, path.format(**values), params=query, json=body)
        assert answer.status_code == 200 and '"error"' not in answer.text, (method, path, answer.text)


@pytest.mark.parametrize("selection", ["--exclude-method", "--include-method"])
def test_schemathesis_finds_no_failure_and_no_answer_off_the_schema(stocked, tmp_path, selection):
    """Deletes come last, so that the other routes meet a model."""
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(job=stocked.finished_job))
    arguments = f"""run {stocked.url}/openapi.json {selection} DELETE --phases examples,coverage,fuzzing
        --max-examples 3 --seed 1 --generation-database none --exclude-checks positive_data_acceptance
        --suppress-health-check all --request-timeout 120"""
    command = [Path(sys.executable).with_name("schemathesis"), *arguments.split()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert not stocked.events("request failed")
