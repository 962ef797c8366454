"""Runs a shell example of the manual against a real server."""

import shlex
import subprocess

from tests.system.processes import WORDWELL, clean_environment

SHELL = f"""
set -euo pipefail
curl() {{ command curl --disable --noproxy '*' --silent --show-error --fail-with-body "$@"; }}
wordwell() {{ {shlex.join(WORDWELL)} "$@"; }}
"""


def run_shell(code, server):
    """What it prints on standard output. It must succeed."""
    script = SHELL + code.replace("localhost:8000", server.url.removeprefix("http://"))
    environment = clean_environment(url=server.url, api_key="unchecked")
    run = subprocess.run(["bash", "-c", script], env=environment, input=b"", capture_output=True)
    assert run.returncode == 0, (code, run.stdout[-500:], run.stderr)
    return run.stdout.decode()
