"""All that Redis holds: the RQ queue, leases, live progress, waits and counts. Losing it loses no work."""

import functools
import secrets
import time
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import rq
import structlog
from pydantic import BaseModel
from redis import ConnectionError as RedisConnectionError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq.serializers import JSONSerializer

from wordwell.schema.records import Job, Progress
from wordwell.service.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

TASK = "wordwell.worker.runner.run_job"
TIMEOUTS: dict[str, Any] = {"socket_timeout": 1, "socket_connect_timeout": 1}
_WORKERS, _COUNTS, _SHORT = "wordwell:workers", "wordwell:counts", "wordwell:short-of-room"
QUIET_SECONDS = 60  # between one process's warnings that Redis fails
log = structlog.get_logger()

# A lease that Redis has lost is simply taken again.
_HOLD = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""


class Live(BaseModel):
    """What a running job last said of itself."""

    progress: Progress
    timings: dict[str, float]


def connect(settings: Settings) -> Redis:
    """The one retry replaces a connection that a restart of Redis has closed.

    It may repeat a command whose reply was lost. Only the counts for metrics are the worse for that.
    """
    return Redis.from_url(
        settings.queue_url, retry=Retry(NoBackoff(), 1, (RedisConnectionError,)), **TIMEOUTS
    )


def rq_queue(redis: Redis) -> rq.Queue:
    return rq.Queue("wordwell", connection=redis, serializer=JSONSerializer)


def channel(job: str) -> str:
    """Gets a message whenever the job changes."""
    return f"wordwell:changed:{job}"


def _unless_down(method: Callable[Concatenate["Queue", P], T]) -> Callable[Concatenate["Queue", P], T | None]:
    """Give None while Redis is down, and spare the calls that follow a timeout the same wait."""

    @functools.wraps(method)
    def guarded(queue: "Queue", /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        began = time.monotonic()
        if began < queue.down_until:
            return None
        try:
            return method(queue, *args, **kwargs)
        except RedisError as error:
            queue.log_failure(error)
            queue.down_until = 2 * time.monotonic() - began
            return None

    return guarded


class Queue:
    def __init__(self, settings: Settings) -> None:
        self._redis: Any = connect(settings)
        self._rq = rq_queue(self._redis)
        self._lease_ms = int(settings.lease_seconds * 1000)
        self.down_until = self._quiet_until = 0.0

    def log_failure(self, error: RedisError) -> None:
        """A wrong password or a full Redis would otherwise look like any outage."""
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + QUIET_SECONDS
            log.warning("Redis failed", reason=str(error))

    @_unless_down
    def put(self, job: str, *, first: bool = False) -> None:
        """Queueing a job twice is harmless: only the holder of its lease runs it."""
        self._rq.enqueue_call(
            TASK,
            args=(job,),
            job_id=f"{job}-{secrets.token_hex(4)}",
            timeout=-1,
            result_ttl=0,
            failure_ttl=60,
            at_front=first,
        )

    @_unless_down
    def unattended(self, jobs: list[str]) -> list[str]:
        """Those of `jobs` that neither wait in the queue nor are held by a worker."""
        waiting = self._waiting()
        others = [job for job in jobs if job not in waiting]
        holders = self._redis.mget([_lease(job) for job in others])
        return [job for job, holder in zip(others, holders, strict=True) if holder is None]

    def _waiting(self) -> set[str]:
        return {entry.partition("-")[0] for entry in self._rq.get_job_ids()}

    @_unless_down
    def hold(self, job: str, holder: str) -> bool:
        """Take or renew the job's lease. False if another has it."""
        return bool(self._redis.eval(_HOLD, 1, _lease(job), holder, self._lease_ms))

    @_unless_down
    def release(self, job: str, holder: str) -> None:
        self._redis.eval(_HOLD, 1, _lease(job), holder, 0)

    @_unless_down
    def revoke(self, job: str) -> None:
        """Make the worker that holds the job stop at its next renewal."""
        self._redis.set(_lease(job), "revoked", px=self._lease_ms)

    @_unless_down
    def wait_for_room(self, job: str, free_bytes: int, seconds: float) -> None:
        """Note, for so long, that the job did not fit. It is noted here because the disk is full."""
        self._redis.pipeline().set(_room(job), free_bytes, px=int(seconds * 1000)).sadd(_SHORT, job).execute()

    @_unless_down
    def stop_waiting(self, job: str) -> None:
        self._redis.pipeline().delete(_room(job)).srem(_SHORT, job).execute()

    @_unless_down
    def too_little_room(self, job: str) -> int | None:
        """If the job waits for room, the free bytes that were too few."""
        note = self._redis.get(_room(job))
        return None if note is None else int(note)

    @_unless_down
    def any_waits_for_room(self) -> bool:
        jobs = self._redis.smembers(_SHORT)
        return bool(jobs and self._redis.exists(*(_room(job.decode()) for job in jobs)))

    @_unless_down
    def report(self, job: str, live: Live) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.set(_live(job), live.model_dump_json(), px=self._lease_ms).publish(
            channel(job), ""
        ).execute()

    @_unless_down
    def live(self, jobs: list[str]) -> list[Live | None]:
        texts = self._redis.mget([_live(job) for job in jobs])
        return [Live.model_validate_json(text) if text else None for text in texts]

    @_unless_down
    def count_finished(self, job: Job) -> None:
        pipeline = self._redis.pipeline().hincrby(_COUNTS, f"finished {job.kind} {job.status}")
        if job.error:
            pipeline.hincrby(_COUNTS, f"failures {job.error.code}")
        for stage, seconds in job.timings.items():
            pipeline.hincrbyfloat(_COUNTS, f"stage_seconds {stage}", seconds)
        pipeline.execute()

    @_unless_down
    def count_interruption(self, job: str) -> None:
        self._redis.pipeline().hincrby(_COUNTS, "interruptions all").delete(_live(job)).execute()

    @_unless_down
    def counts(self) -> dict[tuple[str, str], float]:
        """By group and label."""
        counts = self._redis.hgetall(_COUNTS)
        return {name.decode().partition(" ")[::2]: float(count) for name, count in counts.items()}

    @_unless_down
    def announce(self, job: str) -> None:
        self._redis.publish(channel(job), "")

    @_unless_down
    def check_in(self, worker: str) -> None:
        """RQ's own register lists a killed worker for over a minute."""
        now = self._now_ms()
        pipeline = self._redis.pipeline().zadd(_WORKERS, {worker: now + self._lease_ms})
        pipeline.zremrangebyscore(_WORKERS, 0, now).execute()

    @_unless_down
    def check_out(self, worker: str) -> None:
        self._redis.zrem(_WORKERS, worker)

    @_unless_down
    def workers(self) -> int:
        return int(self._redis.zcount(_WORKERS, self._now_ms(), "+inf"))

    def _now_ms(self) -> int:
        """By the clock of Redis, since the hosts' clocks may differ."""
        seconds, microseconds = self._redis.time()
        return int(seconds * 1000 + microseconds // 1000)


def _lease(job: str) -> str:
    return f"wordwell:lease:{job}"


def _room(job: str) -> str:
    return f"wordwell:room:{job}"


def _live(job: str) -> str:
    return f"wordwell:live:{job}"
