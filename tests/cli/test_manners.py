"""How the command behaves on a terminal, in a pipe, and when something goes wrong."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from tests.client.samples import TOPICS, text_file
from tests.system.processes import clean_environment
from wordwell.cli.main import build_app
from wordwell.cli.output import printable
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TuneOptions

HEAVY = {"numba", "numpy", "fastapi", "starlette", "uvicorn", "redis", "rq", "obstore"}
ENDLESS = ["--epochs", 10_000, "--dim", 512, "--threads", 1, "--subsample", 0]


def imported(server, *arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(
        command, env=clean_environment(url=server.url), capture_output=True, text=True, check=True
    )
    return set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))


def read_terminal(screen, until=None):
    shown = b""
    with suppress(OSError):  # how Linux says that the program has closed it
        while not (until and re.search(until, shown)) and (more := os.read(screen, 4096)):
            shown += more
    return shown.decode(errors="replace")


def test_help_queries_and_the_client_import_nothing_heavy(server, known):
    command = ["-m", "wordwell.cli.main"]
    assert not imported(server, *command, "--help") & HEAVY
    assert not imported(server, "-c", "import wordwell; wordwell.Client") & HEAVY
    assert not imported(server, "-c", "import wordwell") & {*HEAVY, "pydantic", "httpx"}
    query = imported(server, *command, "similar", "king", "-m", known)
    assert "httpx" in query and not query & {*HEAVY, "rich", "regex"}


def test_every_option_is_a_flag_with_its_help():
    flags = {flag.name: flag.help for flag in typer.main.get_command(build_app()).commands["tune"].params}
    for name, field in (TuneOptions.model_fields | ReadOptions.model_fields).items():
        assert flags[name] == field.description


def test_on_a_terminal_words_stay_text(start, known):
    screen, terminal = pty.openpty()
    process = start("words", "-m", known, "-n", 11, stdout=terminal)
    os.close(terminal)
    header, *lines = read_terminal(screen).splitlines()
    assert process.wait() == 0 and "count" in header
    assert lines[4:8] == ["[bold]x[/bold]", ":smile:", r"\u001b[31mred", r"\u009b2J"]


@given(st.text())
def test_escaping_leaves_no_control_code_and_keeps_json_as_it_was(word):
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", printable(word))
    assert json.loads(printable(json.dumps(word, ensure_ascii=False))) == word


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("train topics.txt absent.txt", 1, "absent.txt: No such file"),
        ("train topics.txt --dim 0", 1, "dim: Input should be greater"),
        ("train topics.txt --parent absent", 1, "absent"),
        ("train topics.txt -o topics.txt", 2, "would overwrite"),
        ("train topics.txt -o absent/v.bin", 1, "absent: No such file"),
        ("train topics.txt -o v.bin --alias mine", 2, "uses no service"),
        ("export -o v.model", 1, "does not tell the format"),
        ("analogy man king", 2, "3 words"),
        ("models --json delete any", 2, "after `delete`"),
    ],
)
def test_a_mistake_is_named_before_any_work(run, server, tmp_path, arguments, code, cause):
    corpus, before = text_file(tmp_path), server.client.get("/corpora").json()
    output, remarks = run(*arguments.split(), code=code)
    assert not output and cause in remarks
    assert (corpus.read_text(), server.client.get("/corpora").json()) == (TOPICS, before)


def test_a_failed_job_fails_the_command(run):
    assert "min_count" in run("train", "-", "--min-count", 10**6, stdin=TOPICS, code=1)[1]


def test_a_service_that_is_down_has_its_own_exit_code(run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        _, remarks = run("similar", "king", "--url", f"127.0.0.1:{deaf.getsockname()[1]}", code=3)
    assert "wordwell serve" in remarks and remarks.count("\n") == 1


def test_a_closed_pipe_ends_it_with_one_line(start, known):
    process = start("words", "-m", known)
    process.stdout.close()
    assert process.stderr.read() == "wordwell: The output was closed before all of it was written.\n"
    assert process.wait() == 141


@pytest.mark.parametrize("place", [[], ["--output", "v.bin"]], ids=["service", "in process"])
def test_the_bar_shows_rate_and_time_left_and_ctrl_c_stops_the_work(start, server, tmp_path, place):
    screen, terminal = pty.openpty()
    process = start("train", text_file(tmp_path), *ENDLESS, *place, stderr=terminal)
    os.close(terminal)
    bar = rb"train .*tokens/s  [\d:]+ left"
    assert re.search(bar, read_terminal(screen, bar).encode())
    process.send_signal(signal.SIGINT)
    assert read_terminal(screen).endswith("wordwell: Interrupted.\r\n")
    assert process.wait() == 130
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["tmp", "topics.txt"]
    assert place or server.client.get("/jobs").json()["results"][0]["status"] == "canceled"
