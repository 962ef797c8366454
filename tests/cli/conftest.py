"""The real command, as a process that is pointed at the tests' own service."""

import subprocess
from functools import partial

import pytest

from tests.client.samples import new_alias, vector_file
from tests.system.processes import WORDWELL, clean_environment
from wordwell import Client


@pytest.fixture
def start(server, tmp_path):
    (tmp_path / "tmp").mkdir()
    environment = clean_environment(url=server.url) | {"TMPDIR": str(tmp_path / "tmp"), "TERM": "xterm"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    popen = partial(subprocess.Popen, env=environment, cwd=tmp_path, encoding="utf-8", **pipes)
    return lambda *arguments, **streams: popen([*WORDWELL, *map(str, arguments)], **streams)


@pytest.fixture
def run(start):
    """Checks the exit code, and gives what was written to standard output and error."""

    def run(*arguments, stdin="", code=0):
        process = start(*arguments)
        output, remarks = process.communicate(stdin)
        assert process.returncode == code and "Traceback" not in remarks, remarks
        return output, remarks

    return run


@pytest.fixture(scope="session")
def known(server, tmp_path_factory):
    """The alias of a model of the sample vectors."""
    with Client(server.url, "") as client:
        alias = new_alias()
        client.wait(client.import_vectors(vector_file(tmp_path_factory.mktemp("known")), alias=alias))
    return alias
