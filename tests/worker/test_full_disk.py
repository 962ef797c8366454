"""Jobs on a real disk that is full, or nearly."""

import shutil
import signal
from contextlib import suppress

import pytest

from tests.system.faults import small_disk
from tests.system.processes import Server
from tests.system.workload import BRIEF, CORPUS, ENDLESS, horse_of
from wordwell.limits import MIB

# Its checkpoint takes 10 MiB, and its model 16.
WIDE = BRIEF | {"architecture": "cbow", "vectors": "input", "center": False, "dim": 4096, "epochs": 2}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    with small_disk(folder / "data") as mounted:
        if not mounted:
            pytest.skip("mounting a tmpfs is not permitted")
        with Server(folder, checkpoint_seconds=0.01, job_attempts=1) as running:
            yield running.await_ok()


@pytest.fixture
def leave_free(server):
    def fill(size):
        with suppress(OSError), ballast.open("ab", buffering=0) as file:
            while (extra := shutil.disk_usage(server.data_dir).free - size) > 0:
                file.write(bytes(min(extra, 16 * MIB)))
        return ballast

    ballast = server.data_dir / "ballast"
    yield fill
    ballast.unlink(missing_ok=True)


def waits(job):
    return "disk_full" in [warning["code"] for warning in job["warnings"]]


def test_jobs_that_do_not_fit_wait_for_room(server, leave_free):
    corpus, ballast = server.upload(CORPUS), leave_free(12 * MIB)
    jobs = [server.submit(corpus, **WIDE) for _ in range(3)]
    for id in jobs:
        assert server.await_(lambda id=id: waits(job := server.job(id)) and job)["status"] == "queued"
    assert server.client.get("/ready").json()["error"]["storage"] is False
    ballast.unlink()
    assert [(job["status"], waits(job)) for job in map(server.finished, jobs)] == [("succeeded", False)] * 3
    server.await_ok()


def test_a_job_whose_model_fits_gives_up_its_checkpoints(server, leave_free):
    corpus = server.upload(CORPUS)
    leave_free(19 * MIB)
    id = server.submit(corpus, **WIDE)
    job = server.await_(lambda: ((job := server.job(id))["finished_at"] or job["warnings"]) and job)
    assert (job["status"], job["attempts"]) == ("succeeded", 1)


def test_on_a_full_disk_jobs_are_canceled_and_their_corpus_deleted(server, leave_free):
    corpus = server.upload(CORPUS + b"w1 w2\n")
    running, queued = server.submit(corpus, **ENDLESS), server.submit(corpus, **BRIEF)
    horse_of(server, running).suspend()
    for job in (queued, running):
        leave_free(0)
        assert server.client.post(f"/jobs/{job}/cancel").json()["status"] == "canceled"
    leave_free(0)
    for path in (f"/corpora/{corpus}", f"/jobs/{queued}"):
        assert server.client.delete(path).status_code == 204


def test_a_job_that_the_full_disk_kills_through_a_mapped_file_waits_too(server, leave_free):
    id = server.submit(server.upload(CORPUS), **ENDLESS)
    horse = horse_of(server, id)
    horse.suspend()
    ballast = leave_free(0)
    horse.send_signal(signal.SIGBUS)
    horse.resume()
    server.await_(lambda: server.job(id)["warnings"])
    ballast.unlink()
    horse_of(server, id, attempt=2)
    assert server.client.post(f"/jobs/{id}/cancel").json()["warnings"] == []
