"""Clients that keep a server busy, remember all that it acknowledged, and check it afterwards."""

import itertools
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.system.processes import until
from tests.system.workload import BRIEF, CORPUS, LONG, VECTORS, digest
from wordwell.service.core import Service
from wordwell.service.settings import Settings


class Users:
    def __init__(self, server, seed):
        self._server, self._draw = server, random.Random(seed)
        self._stopping, self._numbers = threading.Event(), itertools.count()
        self._corpora, self._aliases, self._jobs, self._canceled = [], {}, {}, set()
        self._updates = []
        self._models_seen, self._queries = set(), 0

    def __enter__(self):
        steps = (self._train, self._train, self._come_and_go, self._read, self._update)
        pool = ThreadPoolExecutor(len(steps))
        self._loops = [pool.submit(self._repeat, step) for step in steps]
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for loop in self._loops:
            loop.result()

    def pause(self, seconds):
        """Let the clients work; raises what any of them has found wrong."""
        if self._stopping.wait(seconds):
            self.__exit__()

    def ask(self, method, path, retry_503=True, **request):
        """The answer, asking again for as long as the server is away."""

        def answer():
            try:
                response = self._server.client.request(method, path, **request)
            except httpx.TransportError:
                return None
            assert response.status_code != 500 and "internal_error" not in response.text, response.text
            return None if retry_503 and response.status_code == 503 else response

        return until(answer, 120)

    def json(self, method, path, **request):
        response = self.ask(method, path, **request)
        assert response.is_success, response.text
        return response.json()

    def query(self):
        assert len(self.json("GET", "/similar?word=w1&k=3", retry_503=False)["results"]) == 3
        self._queries += 1

    def submit_import(self, **request):
        return self._submit("import", "/jobs/import?alias={alias}", content=VECTORS, **request)

    def audit(self, undisturbed):
        """Wait for every job, and compare the store with all that was promised."""
        jobs = [self._server.finished(id) for id in self._jobs]
        updates = [job for job in map(self._server.finished, self._updates) if job["model"]]
        assert all(later["parent"] == job["model"] for job, later in itertools.pairwise(updates)), updates
        assert not updates or self._whole_model("updated") == updates[-1]["model"]
        assert set(self._jobs) <= self._listed("/jobs") and set(self._corpora) <= self._listed("/corpora")
        assert len(self._listed("/jobs")) == len(jobs) + len(self._updates) + 1, "a retry made a second job"
        store = Service(Settings(data_dir=self._server.data_dir))
        for corpus in self._listed("/corpora"):
            assert store.corpora.source(corpus, self._server.data_dir).path.read_bytes() == CORPUS
        for name, model in self._aliases.items():
            assert self.json("GET", f"/models/{name}")["id"] == model
        assert self._models_seen <= self._listed("/models")
        assert (
            len(self._listed("/models"))
            == sum(job["status"] == "succeeded" for job in jobs) + len(updates) + 1
        )

        figures = Counter(corpora=len(self._corpora), aliases=len(self._aliases), queries=self._queries)
        figures["updates that built on each other"] = len(updates)
        for job in jobs:
            figures[f"jobs {job['status']}"] += 1
            assert (job["status"] == "canceled") == (job["id"] in self._canceled)
            if job["status"] == "failed":
                assert job["error"]["code"] in ("worker_died", "storage_unavailable"), job
            elif job["status"] == "succeeded":
                assert self._whole_model(job["alias"]) == job["model"]
                if self._jobs[job["id"]] == "long":
                    assert digest(self._server.data_dir, job["model"]) == undisturbed
                    figures["interrupted trainings with the same bytes"] += job["attempts"] > 1
        return dict(figures)

    def _repeat(self, step):
        try:
            while not self._stopping.wait(0.05):
                step()
        finally:
            self._stopping.set()

    def _submit(self, kind, path, options=None, **request):
        alias = f"job-{next(self._numbers)}"
        body = {"json": options | {"alias": alias}} if options else {}
        id = self.json(
            "POST", path.format(alias=alias), headers={"Idempotency-Key": alias}, **body, **request
        )["id"]
        self._jobs[id] = kind
        return id

    def _train(self):
        self._corpora.append(corpus := self.json("POST", "/corpora", content=CORPUS)["id"])
        kind, options = self._draw.choice([("long", LONG), ("long", LONG), ("brief", BRIEF)])
        id = self._submit(kind, "/jobs/train", options | {"corpus": corpus})
        if self._draw.random() < 0.2 and self.ask("POST", f"/jobs/{id}/cancel").is_success:
            self._canceled.add(id)
        self._await(id)

    def _update(self):
        """Two at a time, so that one waits for the other."""
        if not self._updates:
            self.json("PUT", "/aliases/updated", json={"model": "default"})
        self._corpora.append(corpus := self.json("POST", "/corpora", content=CORPUS)["id"])
        options = BRIEF | {"corpus": corpus, "parent": "updated", "alias": "updated", "dim": LONG["dim"]}
        for key in (f"update-{next(self._numbers)}" for _ in range(2)):
            job = self.json("POST", "/jobs/train", json=options, headers={"Idempotency-Key": key})
            self._updates.append(job["id"])
        self._await(job["id"])
        self._stopping.wait(2)

    def _await(self, id):
        while not (self._stopping.is_set() or self.json("GET", f"/jobs/{id}?wait=1")["finished_at"]):
            pass

    def _come_and_go(self):
        corpus = self.json("POST", "/corpora", content=CORPUS)["id"]
        self.submit_import()
        self._stopping.wait(0.6)
        assert self.ask("GET", f"/corpora/{corpus}").is_success
        self.ask("DELETE", f"/corpora/{corpus}")
        assert self.ask("GET", f"/corpora/{corpus}").status_code == 404

    def _read(self):
        self.query()
        for model in self.json("GET", "/models?limit=3")["results"]:
            if model["id"] not in self._models_seen:
                self._models_seen.add(self._whole_model(model["id"]))
                self.json(
                    "PUT", f"/aliases/{(name := f'seen-{next(self._numbers)}')}", json={"model": model["id"]}
                )
                self._aliases[name] = model["id"]

    def _whole_model(self, ref):
        model = self.json("GET", f"/models/{ref}")
        export = self.ask("GET", f"/models/{ref}/export?format=glove")
        assert export.text.count("\n") == model["words"], export.text
        return model["id"]

    def _listed(self, path):
        ids, page = set(), {"next": None}
        while not ids or page["next"]:
            page = self.json("GET", path, params={"cursor": page["next"]} if page["next"] else {})
            ids |= {record["id"] for record in page["results"]}
        return ids
