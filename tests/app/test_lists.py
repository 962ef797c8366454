"""Stored lists: through the API, the client and the command line, and as queries open them."""

import subprocess

import pytest

from tests.app.guarded import READ_KEY, refusal
from tests.system.processes import WORDWELL, clean_environment
from wordwell import Client, WordwellError


def test_a_list_is_stored_replaced_listed_and_deleted(server):
    with Client(server.url) as client:
        client.set_list("stock", ["a", "b"])
        assert client.set_list("stock", iter(["größe", 'x", "keys": 1', "a"])).size == 3
        assert server.client.get("/lists/stock").json() == {"keys": ["größe", 'x", "keys": 1', "a"]}
        assert ("stock", 3) in [(each.name, each.size) for each in client.lists()]
        client.delete_list("stock")
        for call in (client.get_list, client.delete_list):
            with pytest.raises(WordwellError) as raised:
                call("stock")
            assert (raised.value.code, raised.value.status) == ("list_not_found", 404)


def test_the_command_takes_one_key_a_line(server, tmp_path):
    def run(*arguments, **more):
        command, environment = [*WORDWELL, "lists", *arguments], clean_environment(url=server.url)
        return subprocess.run(command, env=environment, capture_output=True, check=True, **more).stdout

    (tmp_path / "keys").write_bytes("\ufeffred mug\r\n\r\n85123A\r\n".encode())
    run("set", "from-file", tmp_path / "keys")
    run("set", "piped", input=b"x\ny")
    assert (run("show", "from-file"), run("show", "piped")) == (b"red mug\n85123A\n", b"x\ny\n")


def test_the_read_key_cannot_change_a_list(guarded):
    headers = {"Authorization": f"Bearer {READ_KEY}"}
    assert refusal(guarded.client.put("/lists/a", json={"keys": []}, headers=headers), 403)
