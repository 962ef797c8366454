"""A job's life in storage. It may run many times, but has one outcome.

    active/ID.json          the request; present from submission until all is tidied away
    catalog/jobs/…/ID.json  what readers see: the request, and at the very end the final job
    jobs/ID/                working files: upload, checkpoint, attempts.json, turn.json
    outcomes/ID.json        written once, by whoever is first; this decides the job

Every step after the outcome can be repeated, so anyone can finish what a dead process began.
Jobs that move the same alias run one at a time, in the order sent.
"""

from datetime import datetime

import structlog
from pydantic import BaseModel

from wordwell.errors import WordwellError
from wordwell.schema.records import ErrorInfo, Job, JobStatus, ModelInfo, now
from wordwell.service.jobs.queue import Queue
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import DEMO, Aliases
from wordwell.service.store.catalog import files_of, name_in, record_key
from wordwell.service.store.corpora import release_file
from wordwell.service.store.ids import kind_of
from wordwell.service.store.models import Models
from wordwell.service.store.storage import Storage

TURN = "turn.json"
log = structlog.get_logger()


class Attempts(BaseModel):
    started_at: datetime
    count: int = 0
    running: bool = False
    furthest: float = 0  # the most progress that a checkpoint has held
    fruitless: int = 0  # attempts since that checkpoint, this one included, that were not handed back
    error: ErrorInfo | None = None  # what ended the last one, if anyone saw
    parent: str | None = None  # of a job that updates its alias: what that pointed at as it first started


class Outcome(BaseModel):
    job: Job
    model: ModelInfo | None


def upload_key(job: str) -> str:
    return f"{files_of(job)}/upload"


def checkpoint_key(job: str) -> str:
    return f"{files_of(job)}/checkpoint"


class Lifecycle:
    def __init__(self, storage: Storage, queue: Queue, aliases: Aliases, settings: Settings) -> None:
        self._storage, self._queue, self._aliases = storage, queue, aliases
        self.models = Models(storage, settings, aliases, self.check_unused)

    def open(self, job: Job) -> None:
        self._storage.write(_active(job.id), job)
        self.enter(job)

    def enter(self, job: Job, queue: bool = True) -> None:
        """Show an active job to readers and to workers. Safe to repeat."""
        self._storage.write(record_key(job.id), job, once=True)
        if queue:
            self._queue.put(job.id)

    def active(self) -> list[str]:
        """The jobs that are queued or running, oldest first."""
        return [id for id in map(name_in, self._storage.keys("active")) if kind_of(id) == "job"][::-1]

    def is_active(self, id: str) -> bool:
        return self._storage.exists(_active(id))

    def request(self, id: str) -> Job | None:
        """The job as submitted, while it is active."""
        return self._storage.read(_active(id), Job)

    def requests(self) -> list[Job]:
        """All active jobs as submitted, oldest first."""
        return [job for job in self._storage.each(self.request, self.active()) if job]

    def take_turn(self, job: Job) -> bool:
        """Whether the job may start, which it may not while another is ahead of it on its alias.

        A job that was sent earlier can reach the store later. So each claims its turn and then looks for
        other claims: of two that race, at least one sees the other, and steps back.
        """
        if not job.alias or self.attempts(job.id):
            return True
        self._storage.write(_turn(job.id), job)
        line = [other.id for other in self.requests() if other.alias == job.alias]
        if line[:1] == [job.id] and not any(self._storage.exists(_turn(other)) for other in line[1:]):
            return True
        self._storage.delete(_turn(job.id))
        return False

    def waiting_their_turn(self) -> set[str]:
        """The jobs that stay out of the queue until those ahead of them on their alias have ended."""
        jobs = [job for job in self.requests() if job.alias]
        firsts = {job.alias: job.id for job in reversed(jobs)}
        claimed = {
            name_in(key.rpartition("/")[0]) for key in self._storage.keys("jobs") if key.endswith(TURN)
        }
        return {job.id for job in jobs} - set(firsts.values()) - claimed

    def outcome(self, id: str) -> Outcome | None:
        return self._storage.read(_outcome(id), Outcome)

    def check_unused(self, id: str) -> None:
        """Raise if an unfinished job needs this corpus or model."""
        for job in self.requests():
            attempts = self.attempts(job.id) if job.updates_alias else None
            parent = attempts.parent if attempts else job.parent
            needed = (*job.corpus, job.items, job.promote_test, parent, job.align_to)
            if id in needed and not self.outcome(job.id):
                raise WordwellError(
                    f"{kind_of(id)}_in_use",
                    f"The job {job.id} needs {id}. Wait for the job to end, or cancel it.",
                    job=job.id,
                )

    def attempts(self, id: str) -> Attempts | None:
        return self._storage.read(f"{files_of(id)}/attempts.json", Attempts)

    def note(self, id: str, attempts: Attempts) -> None:
        self._storage.write(f"{files_of(id)}/attempts.json", attempts)

    def interrupted(self, id: str, error: WordwellError | None) -> None:
        """Queue a job again after its attempt broke off. With no `error` it was handed back, blameless."""
        if not self.resume_finishing(id) and (attempts := self.attempts(id)) and attempts.running:
            attempts.running = False
            attempts.fruitless -= error is None
            attempts.error = error_info(error)
            self._storage.disk.with_reserve(lambda: self.note(id, attempts))
            self._queue.count_interruption(id)
            self._queue.put(id, first=True)
            self._queue.announce(id)
            log.warning("job queued again", job=id, reason=error.message if error else "handed back")

    def decide(
        self, job: Job, status: JobStatus, error: WordwellError | None = None, model: ModelInfo | None = None
    ) -> Job:
        """Propose an outcome, carry out whichever came first, and return the final job."""
        ending = {
            "status": status,
            "progress": job.progress.model_copy(update={"stage": status, "rate": None, "seconds_left": None}),
            "error": error_info(error),
            "model": model and model.id,
            "warnings": model.warnings if model else job.warnings,
            "promoted": model and model.promoted,
            "comparison": model and model.comparison,
            "finished_at": now(),
        }
        proposal = Outcome(job=job.model_copy(update=ending), model=model)
        return self._storage.disk.with_reserve(lambda: self._propose(proposal))

    def _propose(self, proposal: Outcome) -> Job:
        job = proposal.job
        while not (outcome := self.outcome(job.id)):
            if not self.is_active(job.id) and not self.outcome(job.id):
                raise WordwellError("job_not_found", f"The job {job.id} has been deleted.")
            if self._storage.write(_outcome(job.id), proposal, once=True):
                self._queue.count_finished(job)
                log.info(f"job {job.status}", job=job.id, model=job.model, code=job.error and job.error.code)
        self._finish(outcome)
        return outcome.job

    def forget(self, id: str) -> None:
        """Remove all trace of a job that has ended."""
        if self.is_active(id) and not self.resume_finishing(id):
            raise WordwellError(
                "job_unfinished", f"The job {id} has not ended. Wait for it, or cancel it first."
            )
        self._storage.delete(_outcome(id))
        self._storage.delete(record_key(id))

    def resume_finishing(self, id: str) -> bool:
        """Carry out the job's outcome, if it has one."""
        if outcome := self.outcome(id):
            self._storage.disk.with_reserve(lambda: self._finish(outcome))
        return outcome is not None

    def remove_leftovers(self, ids: list[str]) -> None:
        """Delete those files of `ids` that broken-off work wrote and that nothing refers to."""
        outcomes = [self.outcome(id) for id in ids if kind_of(id) == "job"]
        winners = [outcome.job.model for outcome in outcomes if outcome]
        for id in filter(kind_of, ids):
            reference = _active(id) if kind_of(id) == "job" else record_key(id)
            if kind_of(id) == "corpus":
                release_file(self._storage, id)
            elif id not in winners and not self._storage.exists(reference):
                self._storage.delete_folder(files_of(id))

    def _finish(self, outcome: Outcome) -> None:
        job, model = outcome.job, outcome.model
        shown = self._storage.read(record_key(job.id), Job)
        if not (shown and shown.is_final):
            if model:
                self._publish(job, model)
            self._storage.write(record_key(job.id), job)
        self._storage.delete_folder(files_of(job.id))
        self._queue.stop_waiting(job.id)
        self._storage.delete(_active(job.id))
        self._queue.announce(job.id)
        if job.alias and (line := [other for other in self.requests() if other.alias == job.alias]):
            self._queue.put(line[0].id, first=True)

    def _publish(self, job: Job, model: ModelInfo) -> None:
        self._storage.write(record_key(model.id), model)
        if model.promoted is False:
            return
        if job.alias:
            self._aliases.set(job.alias, model.id)
        if job.alias != DEMO:
            self._aliases.offer_default(model.id)
        if job.alias and job.keep_models is not None:
            self.models.prune(job.alias, job.keep_models)


def error_info(error: WordwellError | None) -> ErrorInfo | None:
    return ErrorInfo.model_validate(error.to_json()) if error else None


def _active(job: str) -> str:
    return f"active/{job}.json"


def _turn(job: str) -> str:
    return f"{files_of(job)}/{TURN}"


def _outcome(job: str) -> str:
    return f"outcomes/{job}.json"
