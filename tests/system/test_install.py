"""A wheel, and an install from git, give a working `wordwell serve` outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from tests.system.processes import Server
from tests.system.workload import BRIEF, CORPUS

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


def copy_of_the_source(folder):
    """As a repository of its own, since a build leaves files behind."""
    folder.mkdir()
    for name in ("app", "worker", "wordwell"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "-m", "Source"]):
        run("git", *command, cwd=folder)
    return folder


def test_an_install_from_git_equals_the_wheel_and_serves(tmp_path):
    source, venv = copy_of_the_source(tmp_path / "source"), tmp_path / "venv"
    run(*UV, "venv", "--python", sys.executable, venv)
    run(*UV, "pip", "install", "--python", venv, "--no-deps", f"git+{source.as_uri()}")
    run(*UV, "build", "--python", sys.executable, "--wheel", "--out-dir", tmp_path, source)
    shutil.rmtree(source)

    [packages] = venv.glob("lib/*/site-packages")
    files = [file for file in (packages / "wordwell").rglob("*") if file.is_file()]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name: wheel.read(name) for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {file.relative_to(packages).as_posix(): file.read_bytes() for file in files}

    # Borrows the libraries. The .pth files among them are not run, so the checkout stays out of reach.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    program, cache = [venv / "bin" / "wordwell"], {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    with Server(tmp_path / "elsewhere", program=program, environment=cache) as server:
        model = server.await_ok().train(CORPUS, **BRIEF)
        assert server.client.get("/similar?word=w1").json()["model"] == model
        for page in ("/", "/docs"):
            assert "<html" in server.client.get(page).text
