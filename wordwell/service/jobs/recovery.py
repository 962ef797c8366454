"""Bringing Redis and the staging folder back in line with storage, after any crash. Every API runs this."""

import functools
import itertools
import threading
import time

import structlog

from wordwell.errors import WordwellError
from wordwell.service.core import Service
from wordwell.service.store.scratch import sweep
from wordwell.service.store.storage import storage_errors

ROUND_SECONDS = 1.5  # longer than a worker takes to renew a lease that Redis has lost
CACHE_ROUNDS = 200  # checking the cache costs a request to S3 for each model in it
log = structlog.get_logger()


def start_recovery(service: Service) -> None:
    threading.Thread(target=_keep_up, args=(service,), name="recovery", daemon=True).start()


def sweep_staging(service: Service) -> None:
    with storage_errors():
        sweep(service.storage.staging, service.lifecycle.remove_leftovers)


def recover_jobs(service: Service, suspects: set[str]) -> set[str]:
    """Queue the jobs that no one attends to now, nor did at the last round. Returns the new suspects."""
    unattended = service.queue.unattended(service.lifecycle.active()) or []
    due = [id for id in unattended if id in suspects]
    waiting = service.lifecycle.waiting_their_turn() if due else set()
    for id in due:
        try:
            _recover(service, id, id in waiting)
        except WordwellError as error:
            log.warning("job not recovered", job=id, reason=error.message)
    return set(unattended) - suspects


def _recover(service: Service, id: str, waits: bool) -> None:
    attempts = service.lifecycle.attempts(id)
    lacks_room = service.queue.too_little_room(id) is not None
    if attempts and attempts.running:
        silence = WordwellError(
            "worker_died", "Its worker stopped answering: it was killed, or its host went down."
        )
        service.lifecycle.interrupted(id, None if lacks_room else silence)
    elif not service.lifecycle.resume_finishing(id) and (job := service.lifecycle.request(id)):
        service.lifecycle.enter(job, queue=not waits)
        if not (waits or lacks_room):
            log.info("job queued again", job=id, reason="Redis did not have it")


def _keep_up(service: Service) -> None:
    suspects: set[str] = set()
    migrate = functools.cache(
        service.aliases.migrate
    )  # until it succeeds: the store may be down at the start
    for round_number in itertools.count():
        try:
            service.storage.disk.refill_reserve()
            sweep_staging(service)
            suspects = recover_jobs(service, suspects)
            if round_number % CACHE_ROUNDS == 0:
                service.models.drop_deleted_copies()
            migrate()
        except WordwellError as error:
            log.warning("recovery failed", reason=error.message)
        except Exception:
            log.exception("recovery failed")
        time.sleep(ROUND_SECONDS)
