"""Writes the stored fixture of the present format: `python -m tests.system.stored`.

A fixture is a backup of a small store, with the answers that it gave. When a format version rises,
this adds a fixture; those of released versions stay as they are, and every version must open them all.
"""

import json
import tarfile
import tempfile
from pathlib import Path

from tests.system.processes import Server
from wordwell.service.store import storage
from wordwell.vectors.store import manifest

FIXTURES = Path(__file__).parent / "stores"
TEXT = b"The cat sat on the mat in New York.\nA dog ran to the park in New York.\n" * 30
OPTIONS = {"dim": 8, "epochs": 2, "min_count": 1, "subsample": 0, "threads": 1}
RETRIED = {"content": b"km/h 1 0\nc++ 1 1\n", "headers": {"Idempotency-Key": "stored"}}
QUESTIONS = [
    "/corpora",
    "/aliases",
    "/models/plain",
    "/models/tree",
    "/vector?word=Cat",
    "/vector?word=cats&model=tree",
    "/vector?word=km/h&model=imported",
    "/similar?word=dog&k=3&model=plain",
    "/similar?word=dog&model=plain&list=pets",
    "/aliases/Moved/history",
    "/embed?text=a+cat&model=plain",
    "/recommend?item=cat&k=3&model=shop",
]


def write_fixture(folder):
    with Server(folder) as server:
        corpus = server.await_ok().upload(TEXT, name="pets.txt")
        tree = {"objective": "hierarchical", "subwords": True, "phrases": 1}
        jobs = [
            server.submit(corpus, alias="plain", subwords=False, **OPTIONS),
            server.submit(corpus, alias="tree", **tree, **OPTIONS),
            server.submit(corpus, min_count=1000),
            server.submit(server.upload(TEXT, format="sequences"), alias="shop", **OPTIONS),
            server.client.post("/jobs/import?alias=imported", **RETRIED).json()["id"],
        ]
        paths = [f"/jobs/{server.finished(job)['id']}" for job in jobs] + QUESTIONS
        server.client.put("/lists/pets", json={"keys": ["cat", "dog"]}).raise_for_status()
        for job in jobs[:2]:
            server.client.put("/aliases/Moved", json={"model": server.job(job)["model"]}).raise_for_status()
        answers = {path: server.client.get(path).raise_for_status().json() for path in paths}
    with Server(folder, "--workers", "0") as server:
        queued = server.submit(corpus, parent="tree", **OPTIONS)
    (folder / "expected.json").write_text(
        json.dumps({"answers": answers, "import": jobs[-1], "queued": queued})
    )

    FIXTURES.mkdir(exist_ok=True)
    fixture = FIXTURES / f"records-{storage.FORMAT_VERSION}-models-{manifest.FORMAT_VERSION}.tar.xz"
    with tarfile.open(fixture, "w:xz") as archive:
        for name in ("data/store", "expected.json"):
            archive.add(folder / name, name)
    return fixture


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(write_fixture(Path(name)))
