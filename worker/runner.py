"""One attempt at a job of any kind, in the work horse: progress, checkpoints, publishing and the outcome."""

import functools
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.progress import Monitor
from wordwell.schema.records import Job, ModelInfo, Progress, now
from wordwell.service.core import Service
from wordwell.service.jobs.lifecycle import Attempts, checkpoint_key
from wordwell.service.jobs.queue import Live
from wordwell.service.jobs.recovery import sweep_staging
from wordwell.service.settings import load_settings
from wordwell.service.store.catalog import files_of, working_on
from wordwell.service.store.disk import DiskFull
from wordwell.service.store.ids import new_id
from wordwell.service.store.models import model_info
from wordwell.service.store.storage import storage_errors
from wordwell.training.build import Workspace
from wordwell.training.checkpoints import Checkpoints
from wordwell.vectors.store.manifest import read_manifest

from .promotion import judged
from .tasks import TASKS

REPORT_SECONDS = 0.25
ROOM_SECONDS = 30
MODEL_PER_CHECKPOINT = 3  # the most bytes that a model takes for each byte of its checkpoint
worker_settings = functools.cache(load_settings)
log = structlog.get_logger()


def run_job(id: str) -> None:
    """What RQ calls. The job may have been canceled, or finished by another worker, since it was queued."""
    structlog.contextvars.bind_contextvars(job=id)
    service = Service(worker_settings())
    lifecycle, began = service.lifecycle, time.monotonic()
    try:
        if lifecycle.resume_finishing(id) or _lacks_room(service, id):
            return
        if (job := lifecycle.request(id)) and lifecycle.take_turn(job):
            Attempt(service, job).run()
    except DiskFull:
        wait_for_room(service, id, time.monotonic() - began)
    except WordwellError as error:  # storage failed, which is no verdict on the job
        log.warning("attempt broken off", reason=error.message)
        with suppress(WordwellError):
            lifecycle.interrupted(id, error)


def wait_for_room(service: Service, id: str, seconds_spent: float) -> None:
    """Hand back a job that met a full disk. It is tried again when there is more room, or after a pause.

    The pause is for room that another writer held only for a moment.
    """
    log.warning("job waits for room on the disk", job=id)
    with suppress(WordwellError):
        sweep_staging(service)
    pause = max(ROOM_SECONDS, 10 * seconds_spent)
    service.queue.wait_for_room(id, service.storage.disk.free_bytes(), pause)
    with suppress(WordwellError):
        service.lifecycle.interrupted(id, None)


def _lacks_room(service: Service, id: str) -> bool:
    too_little = service.queue.too_little_room(id)
    if too_little is not None and service.storage.disk.free_bytes() < 1.1 * too_little + MIB:
        return True
    service.queue.stop_waiting(id)
    return False


class Attempt:
    def __init__(self, service: Service, job: Job) -> None:
        self._service, self._job = service, job
        self._attempts = service.lifecycle.attempts(job.id) or Attempts(started_at=now())
        self._monitor = Monitor(self._hear)
        self._checkpoint_bytes = 0

    def run(self) -> None:
        # Each attempt has a model id of its own, so two that overlap never mix their files.
        lifecycle, model_id = self._service.lifecycle, new_id("model")
        with working_on(self._service.storage, self._job.id, model_id) as scratch:
            model = error = None
            if self._attempts.fruitless >= self._service.settings.job_attempts:
                error = self._given_up()
            else:
                self._begin()
                try:
                    with self._reporting(), storage_errors():
                        model = self._make_model(model_id, scratch)
                except Exception as failure:
                    error = _as_verdict(failure)
            lifecycle.decide(self._as_it_stands(), "succeeded" if model else "failed", error, model)
            lifecycle.remove_leftovers([self._job.id, model_id])

    def _begin(self) -> None:
        attempts, self._job.progress = self._attempts, Progress(stage="start")
        if self._job.updates_alias:
            attempts.parent = self._job.parent = attempts.parent or self._present_model()
        attempts.count += 1
        attempts.fruitless += 1
        attempts.running, attempts.error = True, None
        self._service.lifecycle.note(self._job.id, attempts)
        log.info("job started", kind=self._job.kind, attempt=attempts.count, pid=os.getpid())

    def _present_model(self) -> str | None:
        """What the job's alias points at. If it has been deleted, what it did when the job was sent."""
        alias = self._service.aliases.find(self._job.alias or "")
        return alias.model if alias else self._job.parent

    def _make_model(self, id: str, scratch: Path) -> ModelInfo:
        job, settings, storage = self._job, self._service.settings, self._service.storage
        checkpoints = Checkpoints(
            lambda: self._fetch_checkpoint(scratch),
            self._keep_checkpoint,
            settings.checkpoint_seconds,
        )
        folder = scratch / "model"
        workspace = Workspace(scratch / "work", self._monitor, settings.limits, checkpoints)
        workspace.scratch.mkdir()
        TASKS[job.kind](self._service, job, folder, workspace)
        model = judged(self._service, job, model_info(id, job, read_manifest(folder)), folder, workspace)
        with self._monitor.stage("publish"):
            storage.move_in(folder, files_of(id))
        return model

    def _fetch_checkpoint(self, scratch: Path) -> Path | None:
        if file := self._service.storage.fetch(checkpoint_key(self._job.id), scratch / "checkpoint"):
            log.info("checkpoint fetched", attempt=self._attempts.count)
            self._checkpoint_bytes = file.stat().st_size
        return file

    def _keep_checkpoint(self, file: Path) -> None:
        """Training goes on without a checkpoint that cannot be stored."""
        self._checkpoint_bytes = file.stat().st_size
        try:
            self._service.storage.move_in(file, checkpoint_key(self._job.id))
            if self._job.progress.done > self._attempts.furthest:
                self._attempts.fruitless, self._attempts.furthest = 1, self._job.progress.done
                self._service.lifecycle.note(self._job.id, self._attempts)
        except WordwellError as error:
            log.warning("checkpoint not kept", reason=error.message)

    def _hear(self, progress: Progress) -> None:
        self._job.progress = progress
        storage = self._service.storage
        if progress.stage == "save" and storage.folder:
            needed = MODEL_PER_CHECKPOINT * self._checkpoint_bytes
            if storage.disk.free_bytes() < needed:  # the model may need the checkpoint's room
                storage.delete(checkpoint_key(self._job.id))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Publish progress from a thread, which also ends the process, at any stage, on a cancel."""
        done, lifecycle = threading.Event(), self._service.lifecycle

        def report() -> None:
            while True:
                live = Live(progress=self._job.progress, timings=dict(self._monitor.timings))
                self._service.queue.report(self._job.id, live)
                if done.wait(REPORT_SECONDS):
                    return
                with suppress(WordwellError):
                    is_over = lifecycle.outcome(self._job.id) or not lifecycle.is_active(self._job.id)
                    if is_over and not done.is_set():
                        os._exit(os.EX_TEMPFAIL)  # any failing status makes the worker tidy up

        threading.Thread(target=report, name="reporter", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _as_it_stands(self) -> Job:
        attempts, timings = self._attempts, self._monitor.timings
        return self._job.model_copy(
            update={"attempts": attempts.count, "started_at": attempts.started_at, "timings": timings}
        )

    def _given_up(self) -> WordwellError:
        last = self._attempts.error
        return WordwellError(
            last.code if last else "worker_died",
            f"The job broke off {self._attempts.fruitless} times without making progress. "
            + (last.message if last else "Its worker stopped answering."),
        )


def _as_verdict(failure: Exception) -> WordwellError:
    """The error that the job fails with. A failure of storage is raised again, so that the job is retried."""
    if isinstance(failure, WordwellError):
        if failure.code == "storage_unavailable":
            raise failure
        return failure
    if isinstance(failure, MemoryError):
        return WordwellError(
            "not_enough_memory", "The worker ran out of memory. Raise min_count or lower dim."
        )
    log.exception("job crashed")
    return WordwellError(
        "internal_error",
        f"A fault in wordwell ended the job ({failure!r}). The worker's log has the details.",
    )
