"""Looking after a service from the client and the command line: rereading, verifying, deleting jobs."""

import subprocess
import sys

import pytest

from tests.system.processes import WORDWELL, clean_environment
from tests.system.workload import BRIEF, CORPUS
from wordwell import Client, WordwellError


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


def run(server, *arguments):
    environment = clean_environment(url=server.url)
    return subprocess.run([*WORDWELL, *arguments], env=environment, capture_output=True, text=True)


def test_a_stored_file_is_read_again_and_outlives_its_first_corpus(server, client):
    table = b"title,body\n" + "red müg,holds hot tea\n".encode() * 50
    first = server.upload(table, name="shop.csv", field="title")
    again = client.reread(first, field="body")
    assert (again.name, again.sentences[0]) == ("shop.csv", ["holds", "hot", "tea"])
    client.delete_corpus(first)
    third = run(server, "corpora", "reread", again.id, "--field", "title").stdout.strip()
    job = client.train(third, **BRIEF)
    model = client.wait(job).id
    assert {word.word for word in client.words(model=model)} == {"red", "müg"}
    assert [word.word for word in client.words("mu", loose=True, model=model)] == ["müg"]
    assert job.id not in [each.id for each in client.jobs(unfinished=True)]
    assert run(server, "jobs", "delete", job.id).returncode == 0
    assert job.id not in [each.id for each in client.jobs()] and client.model(model).job == job.id
    with pytest.raises(WordwellError, match="missing"):
        client.reread(third, field="missing")


def test_a_damaged_model_is_named_by_verify_and_never_built_on(server, client):
    server.train(CORPUS, **BRIEF)  # takes `default`, if that is free
    model = server.train(CORPUS, **BRIEF)
    folder = server.data_dir / "store" / "models" / model
    assert run(server, "verify", model, str(folder)).stdout == f"{model}\tok\n{folder}\tok\n"
    with (folder / "input_rows.npy").open("r+b") as file:
        file.seek(4096)
        file.write(bytes(4096))
    assert server.client.get(f"/models/{model}/export?format=npz").json()["error"]["code"] == "model_damaged"
    for arguments in ([], [str(folder)]):
        checked = run(server, "verify", *arguments)
        [line] = [line for line in checked.stdout.splitlines() if not line.endswith("\tok")]
        assert checked.returncode == 1 and model in line and "input_rows.npy" in line
    assert server.client.get("/similar", params={"word": "w1", "model": model}).status_code == 409
    for related in ("parent", "align_to"):
        job = server.finished(server.submit(server.upload(CORPUS), **BRIEF, **{related: model}))
        assert job["error"]["code"] == "model_damaged"
    (folder / "manifest.json").unlink()
    assert "manifest.json is missing" in run(server, "verify").stdout
    client.delete_model(model)


@pytest.mark.parametrize("command", ["serve", "api", "worker"])
def test_on_windows_the_service_names_the_ways_to_run_it(command):
    program = "import sys, types, wordwell.cli.main as cli, wordwell.cli.serve as serve\n"
    program += "serve.sys = types.SimpleNamespace(platform='win32')\n"
    program += "sys.modules['fcntl'] = sys.modules['resource'] = None; cli.main()"
    done = subprocess.run([sys.executable, "-c", program, command], capture_output=True, text=True)
    assert (
        done.returncode == 1 and done.stderr.endswith("use Docker or WSL.\n") and done.stderr.count("\n") == 1
    )
