"""The rules that CONTRIBUTING.md and the architecture page state are enforced."""

import re
import subprocess
import sys

import pytest

from tests.docs.manual import ROOT


@pytest.mark.parametrize("file", ["wordwell/limits.py", "app/errors.py", "worker/tasks.py"])
@pytest.mark.parametrize(
    "statement",
    ["from wordwell.app.errors import x", "import wordwell.worker.main", "from wordwell import app"],
)
def test_the_api_and_the_worker_cannot_be_imported_under_their_shipped_names(file, statement):
    command = [sys.executable, "-m", "ruff", "check", "--stdin-filename", file, "-"]
    done = subprocess.run(command, input=statement, cwd=ROOT, capture_output=True, text=True)
    assert "escapes mypy and the import rules" in done.stdout


def test_the_files_that_the_architecture_page_names_exist():
    named = re.findall(
        r"`((?:app|worker|wordwell|tests)/[\w/.]*)`", (ROOT / "docs/architecture.md").read_text()
    )
    assert len(named) > 30
    assert [name for name in named if not (ROOT / name).exists()] == []
