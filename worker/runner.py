"""One attempt at a job of any kind, in the work horse: progress, checkpoints, publishing and the outcome."""

import functools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.schema.records import Job, ModelInfo, Progress, now
from wordwell.service.core import Service
from wordwell.service.jobs.lifecycle import Attempts, checkpoint_key
from wordwell.service.jobs.queue import Live
from wordwell.service.settings import load_settings
from wordwell.service.store.catalog import files_of, working_on
from wordwell.service.store.ids import new_id
from wordwell.service.store.models import model_info
from wordwell.service.store.storage import storage_errors
from wordwell.training.build import Workspace
from wordwell.training.checkpoints import Checkpoints
from wordwell.vectors.store.manifest import read_manifest

from .tasks import TASKS

REPORT_SECONDS = 0.25
worker_settings = functools.cache(load_settings)
log = structlog.get_logger()


def run_job(id: str) -> None:
    """What RQ calls. The job may have been canceled, or finished by another worker, since it was queued."""
    structlog.contextvars.bind_contextvars(job=id)
    service = Service(worker_settings())
    try:
        lifecycle = service.lifecycle
        if not lifecycle.resume_finishing(id) and (job := lifecycle.request(id)) and lifecycle.take_turn(job):
            Attempt(service, job).run()
    except WordwellError as error:  # storage failed, which is no verdict on the job
        log.warning("attempt broken off", reason=error.message)
        with suppress(WordwellError):
            service.lifecycle.interrupted(id, error)


class Attempt:
    def __init__(self, service: Service, job: Job) -> None:
        self._service, self._job = service, job
        self._attempts = service.lifecycle.attempts(job.id) or Attempts(started_at=now())
        self._monitor = Monitor(self._hear)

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
        with self._monitor.stage("publish"):
            manifest = read_manifest(folder)
            storage.move_in(folder, files_of(id))
        return model_info(id, job, manifest)

    def _fetch_checkpoint(self, scratch: Path) -> Path | None:
        if file := self._service.storage.fetch(checkpoint_key(self._job.id), scratch / "checkpoint"):
            log.info("checkpoint fetched", attempt=self._attempts.count)
        return file

    def _keep_checkpoint(self, file: Path) -> None:
        """Training goes on without a checkpoint that cannot be stored."""
        try:
            self._service.storage.move_in(file, checkpoint_key(self._job.id))
            if self._job.progress.done > self._attempts.furthest:
                self._attempts.fruitless, self._attempts.furthest = 1, self._job.progress.done
                self._service.lifecycle.note(self._job.id, self._attempts)
        except WordwellError as error:
            log.warning("checkpoint not kept", reason=error.message)

    def _hear(self, progress: Progress) -> None:
        self._job.progress = progress

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Publish progress from a thread, which also ends the process, at any stage, on a cancel."""
        done = threading.Event()

        def report() -> None:
            while True:
                live = Live(progress=self._job.progress, timings=dict(self._monitor.timings))
                self._service.queue.report(self._job.id, live)
                if done.wait(REPORT_SECONDS):
                    return
                with suppress(WordwellError):
                    if self._service.lifecycle.outcome(self._job.id) and not done.is_set():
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
