"""The RQ worker: it loads the kernels once, forks for each job, and holds that job's lease.

This process never touches storage, because obstore's runtime does not survive a fork.
"""

import gc
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rq
import structlog
from redis import RedisError
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.service.core import Service
from wordwell.service.jobs.queue import Queue, connect, rq_queue
from wordwell.service.jobs.recovery import sweep_staging
from wordwell.service.launch.processes import describe_exit, die_with
from wordwell.service.settings import Settings
from wordwell.service.store.disk import Disk
from wordwell.service.store.scratch import scratch_folder
from wordwell.service.store.storage import storage_errors
from wordwell.training.build import warm_up

from .runner import wait_for_room, worker_settings

log = structlog.get_logger()


def work() -> None:
    """Take jobs until SIGTERM or SIGINT, through any outage of Redis."""
    settings = worker_settings()  # read once, here, for all work horses
    os.nice(settings.job_niceness)
    _tidy(settings)
    _load_kernels(settings)
    queue = Queue(settings)
    while True:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: sys.exit())
        if queue.workers() is None:
            log.warning("waiting for Redis")
            while queue.workers() is None:
                time.sleep(0.25)
        worker = None
        try:
            with suppress(StopRequested):
                worker = LeasingWorker(settings, queue)
                worker.work()
        except RedisError as error:
            queue.log_failure(error)
        if worker and worker.stopping:
            return
        time.sleep(0.25)


def _load_kernels(settings: Settings) -> None:
    with storage_errors(), scratch_folder(settings.staging) as folder:
        tempfile.tempdir = str(folder)  # so that a kill in the midst of it leaves nothing unswept
        warm_up()
        tempfile.tempdir = None
    gc.freeze()  # or each work horse would copy the pages that its first collection touches


class LeasingWorker(rq.Worker):
    max_connection_wait_time = 1.0  # RQ's pauses between reconnections would grow to a minute

    def __init__(self, settings: Settings, queue: Queue) -> None:
        redis = connect(settings)
        super().__init__(
            [rq_queue(redis)],
            connection=redis,
            serializer=JSONSerializer,
            worker_ttl=16,  # RQ waits for a job 15 s less than this, so an idle worker checks in each second
            job_monitoring_interval=1,
        )
        self.stopping = False
        self._settings, self._queue = settings, queue
        self._exit_code, self._lease_lost = 0, False

    def bootstrap(self, *args: Any, **kwargs: Any) -> None:
        """Without RQ's log handlers, or its thread that listens for commands: a fork follows."""
        self.register_birth()
        log.info("worker ready", pid=os.getpid())

    def execute_job(self, job: rq.job.Job, queue: rq.Queue) -> None:
        [id] = job.args
        if not self._queue.hold(id, self.name):
            job.delete()
            self.connection.lrem(queue.intermediate_queue_key, 1, job.id)
            return
        self._exit_code, self._lease_lost = 0, False
        began = time.monotonic()
        try:
            super().execute_job(job, queue)
        finally:
            self._queue.release(id, self.name)
            if self._lease_lost:
                _tidy(self._settings)
            elif self._exit_code == -signal.SIGBUS and Disk(self._settings.staging).free_bytes() < MIB:
                # This is how a write to a mapped file meets a full disk.
                _tidy(self._settings, lambda service: wait_for_room(service, id, time.monotonic() - began))
            elif self._exit_code:
                error = None if self.stopping else _death(self._exit_code)
                _tidy(self._settings, lambda service: service.lifecycle.interrupted(id, error))

    def fork_work_horse(self, job: rq.job.Job, queue: rq.Queue) -> None:
        super().fork_work_horse(job, queue)
        if self.stopping:
            self.kill_horse()

    def setup_work_horse_signals(self) -> None:
        super().setup_work_horse_signals()
        die_with(self.pid or 0)

    def wait_for_horse(self) -> Any:
        pid, status, usage = super().wait_for_horse()
        self._exit_code = os.waitstatus_to_exitcode(status or 0)
        return pid, status, usage

    def kill_horse(self, sig: signal.Signals = signal.SIGKILL) -> None:
        """By its pid: RQ kills its process group, which just after the fork is still the worker's own."""
        if self.horse_pid:
            with suppress(ProcessLookupError):
                os.kill(self.horse_pid, sig)

    def heartbeat(self, *args: Any, **kwargs: Any) -> None:
        self._queue.check_in(self.name)
        super().heartbeat(*args, **kwargs)

    def maintain_heartbeats(self, job: rq.job.Job, execution: Any) -> None:
        """Each second of a job. It runs on while Redis is down, but not once it is canceled or taken over."""
        held = self._queue.hold(job.args[0], self.name)
        if held is False:
            self._lease_lost = True
            self.kill_horse()
        elif held:
            with suppress(RedisError):
                super().maintain_heartbeats(job, execution)

    def request_stop(self, signum: int, frame: Any) -> None:
        """Hand a running job back at once, where RQ would wait for its end."""
        self.stopping = self._stop_requested = True
        self.kill_horse()
        if self.get_state() != "busy":
            raise StopRequested

    def teardown(self) -> None:
        self._queue.check_out(self.name)
        super().teardown()


def _death(exit_code: int) -> WordwellError:
    hint = " The system does this when memory runs out: raise min_count or lower dim."
    return WordwellError(
        "worker_died",
        f"Its process {describe_exit(exit_code)}.{hint if exit_code == -signal.SIGKILL else ''}",
    )


def _tidy(settings: Settings, hand_back: Callable[[Service], None] | None = None) -> None:
    """In a child: remove what dead work horses left, and queue an interrupted job again."""
    parent = os.getpid()
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        die_with(parent)
        service = Service(settings)
        sweep_staging(service)
        if hand_back:
            hand_back(service)
    except WordwellError as failure:
        log.warning("tidying failed", reason=failure.message)
    finally:
        os._exit(0)
