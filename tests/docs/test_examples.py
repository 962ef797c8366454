"""The manual's shell and Python examples run, in order, against a real server."""

import gzip
import json
import re
from itertools import combinations

import pytest

from tests.app.royal_text import TRAITS, royal_text
from tests.docs.manual import GUIDES, PAGES, blocks
from tests.docs.shell import run_shell
from tests.system.processes import Server

# Blocks that are not run, by words that they hold.
NOT_RUN = {
    "scripts/start": "installs, and runs this suite",
    "docker compose up": "needs Docker",
    "wordwell serve --": "serves until it is stopped",
    "queue.example.com": "needs other hosts",
    "rclone copy": "needs a remote bucket",
}
BENCHMARKS = "docs/benchmarks.md"  # its commands take hours, on data that is not in the repository

TEXT = royal_text(600) + "the red and blue guitar of c++\nthe apple and corazón\n".encode() * 30
ALIASES = ["wiki", "last-month", "this-month"]


def examples(page):
    found = [(language, code) for language, code in blocks(page) if language in ("sh", "python")]
    return [] if page == BENCHMARKS else [one for one in found if not any(key in one[1] for key in NOT_RUN)]


def write_files(folder):
    """Every file that an example names."""
    lines = TEXT.decode().splitlines()
    table = "id,review\n" + "".join(f"{number},{line}\n" for number, line in enumerate(lines))
    pairs = "".join(f"{a}\t{b}\t{1 if b == 'water' else 8}\n" for a, b in combinations(TRAITS, 2))
    files = {
        "corpus.txt": TEXT,
        "posts.jsonl": "".join(json.dumps({"text": line}) + "\n" for line in lines).encode(),
        "big.txt.gz": gzip.compress(TEXT),
        "baskets.txt": b"85123A 22423 POST\n22423 21731 85123A\n21731 POST 22423\n" * 50,
        "orders.csv": table.encode(),
        "order-lines.csv": b"order_id,sku\n1,85123A\n1,22423\n2,22423\n2,21731\n",
        "products.csv": b"sku,title\n85123A,Lantern\n22423,Cake stand\n",
        "reviews.csv.gz": gzip.compress(table.encode()),
        "reviews.tsv": table.replace(",", "\t").encode(),
        "pairs.tsv": pairs.encode(),
        "questions-words.txt": b": family\nman king woman queen\nking man queen woman\n",
        "glove.6B.100d.txt": b"king 1 0\nqueen 1 1\nman 0 1\n",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """A server of its own, since the examples move `default`. `.ids` has a corpus, a job and a model."""
    with Server(tmp_path_factory.mktemp("manual"), "--api-processes", "1") as server:
        corpus = server.await_ok().upload(TEXT)
        job = server.finished(server.submit(corpus))
        for alias in ALIASES:
            server.client.put(f"/aliases/{alias}", json={"model": job["model"]}).raise_for_status()
        server.ids = {"corpus": corpus, "jobs": job["id"], "model": job["model"]}
        yield server


def filled_in(code, server):
    """With this server's address, a real id for each ID, and a short time to tune in."""
    code = re.sub(r"(localhost|127\.0\.0\.1):8000", server.url.removeprefix("http://"), code)
    code = re.sub(r"(corpus|jobs|model)(\W+)ID\b", lambda at: at[1] + at[2] + server.ids[at[1]], code)
    return re.sub(r"(budget.seconds\W+)\d+", r"\g<1>1", code)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page) and page not in GUIDES])
def test_the_examples_run_and_their_jobs_succeed(page, stocked, tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORDWELL_URL", stocked.url)
    names = {}
    earlier = {job["id"] for job in stocked.client.get("/jobs").json()["results"]}
    for language, example in examples(page):
        code = filled_in(example, stocked)
        if language == "python":
            exec(compile(code, f"an example in {page}", "exec"), names)
        else:
            run_shell(code, stocked)
        for job in stocked.client.get("/jobs").json()["results"]:
            assert job["id"] in earlier or not stocked.finished(job["id"])["error"], code


@pytest.mark.parametrize("key", NOT_RUN)
def test_each_excuse_is_still_needed(key):
    assert any(key in code for page in PAGES for _, code in blocks(page))
