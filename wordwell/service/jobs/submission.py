"""Submitting, reading and canceling jobs."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import structlog
from pydantic import BaseModel

from wordwell.errors import WordwellError
from wordwell.schema.imports import ImportRequest
from wordwell.schema.records import Job, JobInputs, JobKind, Page, Progress, TrainRequest, TuneRequest, now
from wordwell.schema.warnings import WarningInfo
from wordwell.service.jobs.lifecycle import Lifecycle, upload_key
from wordwell.service.jobs.queue import Queue
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import Aliases, check_alias
from wordwell.service.store.catalog import Catalog, invalid_cursor, page_of, working_on
from wordwell.service.store.corpora import Corpora
from wordwell.service.store.ids import kind_of, new_id
from wordwell.service.store.storage import Damaged, Storage

Request = TrainRequest | TuneRequest | ImportRequest
KINDS: dict[type, JobKind] = {TrainRequest: "train", TuneRequest: "tune", ImportRequest: "import"}
WAITS_FOR_ROOM = WarningInfo(
    code="disk_full",
    message="The job waits for room on the worker's disk. Delete corpora or models, or give it more room.",
)
log = structlog.get_logger()


class Submission(BaseModel):
    """What an idempotency key was first used for."""

    fingerprint: str
    job: Job


class Jobs:
    def __init__(
        self,
        storage: Storage,
        settings: Settings,
        queue: Queue,
        lifecycle: Lifecycle,
        corpora: Corpora,
        aliases: Aliases,
    ) -> None:
        self._storage, self._queue, self._lifecycle = storage, queue, lifecycle
        self._settings, self._limits = settings, settings.limits
        self._corpora, self._aliases = corpora, aliases
        self._catalog = Catalog(storage, "job", Job)

    def submit(self, request: Request, upload: Path | None = None, idempotency_key: str | None = None) -> Job:
        """Store a job and queue it; if Redis is down, recovery queues it later.

        `upload` is the vector file of an import or the test file of a tuning. It lies in a
        `Service.scratch()` folder, and is moved. A repeated key gives the job that it first made.
        """
        self._storage.check()
        job = self._job_for_key(idempotency_key, request, upload) if idempotency_key else self._draft(request)
        if self._catalog.has(job.id):
            return self.get(job.id)
        with working_on(self._storage, job.id):
            if upload:
                self._storage.move_in(upload, upload_key(job.id))
            self._lifecycle.open(job)
        log.info("job queued", job=job.id, kind=job.kind)
        return job

    def check_room(self) -> None:
        """Raise `queue_full` if no job would be accepted; worth asking before a long upload."""
        if len(self._lifecycle.active()) >= self._limits.queue_depth:
            raise self._limits.exceeded("queue_depth", "The number of unfinished jobs", "queue_full")

    def get(self, id: str) -> Job:
        job = self._catalog.get(id)
        if job.is_final:
            return job
        attempts = self._lifecycle.attempts(id)
        if attempts is None:
            return self._with_cause(self._catalog.get(id))  # it has not begun, or has ended since
        job.attempts, job.started_at = attempts.count, attempts.started_at
        job.parent = attempts.parent or job.parent
        if attempts.running:
            [live] = self._queue.live([id]) or [None]
            job.status = "running"
            job.progress, job.timings = (
                (live.progress, live.timings) if live else (Progress(stage="start"), {})
            )
        return self._with_cause(job)

    def _with_cause(self, job: Job) -> Job:
        if job.status == "queued" and self._queue.too_little_room(job.id) is not None:
            job.warnings = [WAITS_FOR_ROOM]
        return job

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[Job]:
        return self._catalog.page(limit, cursor, self.get)

    def unfinished(self, limit: int = 50, cursor: str | None = None) -> Page[Job]:
        """As `page`, for the jobs that are queued or running."""
        if cursor and kind_of(cursor) != "job":
            raise invalid_cursor()
        ids = (id for id in sorted(self._lifecycle.active()) if id > (cursor or ""))
        page = page_of(self._storage, ids, limit, self.get)
        return Page(results=[job for job in page.results if not job.is_final], next=page.next)

    def cancel(self, id: str) -> Job:
        """The canceled job. Raises `job_finished` if it had succeeded or failed first."""
        job = self.get(id)
        if not job.is_final:
            job = self._lifecycle.decide(job.model_copy(update={"warnings": []}), "canceled")
        if job.status != "canceled":
            raise WordwellError(
                "job_finished", f"The job {id} has already {job.status}, so it cannot be canceled."
            )
        self._queue.revoke(id)
        return job

    def delete(self, id: str) -> None:
        """Its model stays, and its retry key is free again. Raises `job_unfinished` before its end."""
        digest = None
        with suppress(Damaged):  # it can still be deleted
            digest = self._catalog.get(id).idempotency_digest
        self._lifecycle.forget(id)
        if digest:
            self._storage.delete(_submission(digest))

    def _draft(self, request: Request) -> Job:
        """The job that `request` asks for, with all that it names checked, and aliases turned into ids."""
        if request.alias:
            check_alias(request.alias)
        options = request.model_dump(mode="json", exclude_unset=True, exclude=set(JobInputs.model_fields))
        job = Job(
            id=new_id("job"),
            kind=KINDS[type(request)],
            alias=request.alias,
            options=options,
            created_at=now(),
        )
        if not isinstance(request, ImportRequest):
            self._limits.check_dim(request.dim or 0)
            ids = [request.corpus] if isinstance(request.corpus, str) else request.corpus
            job.corpus = self._storage.each(lambda id: self._upload_for("corpus", id), ids)
            job.items = request.items and self._upload_for("items", request.items)
            job.promote, job.keep_models = request.promote, request.keep_models
            job.promote_test = request.promote_test and self._upload_for("promote_test", request.promote_test)
            self._settings.check_teacher(request.teacher)
            job.parent = request.parent and self._aliases.resolve(request.parent, fresh=True)
            job.updates_alias = bool(request.alias) and request.parent == request.alias
            job.align_to = request.align_to and self._aliases.resolve(request.align_to, fresh=True)
        self.check_room()
        return job

    def _upload_for(self, param: str, id: str) -> str:
        """`id`, if that upload is of the kind that the option takes."""
        is_catalogue = self._corpora.get(id).format == "items"
        if is_catalogue != (param == "items"):
            problem = (
                "is a catalogue. Give it as `items`, beside a corpus of orders or sessions"
                if is_catalogue
                else "is not a catalogue. Upload the table of items with format=items"
            )
            raise WordwellError("invalid_request", f"{param}: {id} {problem}.", param=param)
        return id

    def _job_for_key(self, idempotency_key: str, request: Request, upload: Path | None) -> Job:
        digest = hashlib.sha256(ascii(idempotency_key).encode()).hexdigest()
        key, fingerprint = _submission(digest), _fingerprint(request, upload)
        while not (first := self._storage.read(key, Submission)):
            job = self._draft(request).model_copy(update={"idempotency_digest": digest})
            self._storage.write(key, Submission(fingerprint=fingerprint, job=job), once=True)
        if first.fingerprint != fingerprint:
            raise WordwellError(
                "idempotency_conflict",
                f"This Idempotency-Key made the job {first.job.id} from another request. Use a new key.",
                job=first.job.id,
            )
        return first.job


def _submission(digest: str) -> str:
    return f"idempotency/{digest}.json"


def _fingerprint(request: Request, upload: Path | None) -> str:
    asked = [KINDS[type(request)], request.model_dump(mode="json", exclude_unset=True)]
    digest = hashlib.sha256(json.dumps(asked, sort_keys=True).encode())
    if upload:
        with upload.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
