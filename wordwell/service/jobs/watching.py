"""Following jobs from an event loop, woken by Redis. All who follow one job share one reader of it."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from wordwell.schema.records import Job
from wordwell.service.core import Service
from wordwell.service.jobs.queue import TIMEOUTS, channel

LOOK_SECONDS = 2  # between looks at storage when Redis says nothing
BLIND_SECONDS = 0.5  # the same while Redis is down


@dataclass
class _Feed:
    reader: asyncio.Task[None] = field(init=False)
    followers: set[asyncio.Event] = field(default_factory=set)
    latest: Job | Exception | None = None

    def publish(self, latest: Job | Exception) -> None:
        self.latest = latest
        for changed in self.followers:
            changed.set()


class Watcher:
    """Used from one event loop."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._feeds: dict[str, _Feed] = {}
        # Reading a folder is work for the interpreter, and reading S3 is waiting.
        self._threads = ThreadPoolExecutor(2 if service.storage.folder else 32, "watcher")
        self._turn = asyncio.Lock()

    async def look(self, id: str) -> Job:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._service.jobs.get, id)

    async def watch(self, id: str) -> AsyncGenerator[Job, None]:
        """The job as it is now, then after each change, up to its final state. A slow follower skips some."""
        if id not in self._feeds:
            self._feeds[id] = _Feed()
            self._feeds[id].reader = asyncio.create_task(self._read(id, self._feeds[id]))
        feed, changed = self._feeds[id], asyncio.Event()
        feed.followers.add(changed)
        try:
            job = None
            while not (job and job.is_final):
                while feed.latest is job:
                    changed.clear()
                    await changed.wait()
                await self._give_way()
                if isinstance(feed.latest, Exception):
                    raise feed.latest
                if job := feed.latest:
                    yield job
        finally:
            feed.followers.remove(changed)
            if not feed.followers:
                feed.reader.cancel()
                self._drop(id, feed)

    async def wait(self, id: str, seconds: float) -> Job:
        """The job as soon as it ends, or as it is after `seconds`."""
        job = await self.look(id)
        if seconds > 0 and not job.is_final:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds), aclosing(self.watch(id)) as states:
                    async for state in states:
                        job = state
        return job

    async def _give_way(self) -> None:
        """One goes on in each round of the event loop, so that hundreds who wake together stall no query."""
        async with self._turn:
            await asyncio.sleep(0)

    def _drop(self, id: str, feed: _Feed) -> None:
        if self._feeds.get(id) is feed:
            del self._feeds[id]

    async def _read(self, id: str, feed: _Feed) -> None:
        try:
            feed.publish(job := await self.look(id))
            if job.is_final:
                return
            await self._give_way()
            redis = Redis.from_url(self._service.settings.queue_url, retry=Retry(NoBackoff(), 0), **TIMEOUTS)
            async with redis, redis.pubsub() as changes:
                while not job.is_final:
                    await _next_change(changes, id)
                    before, job = job, await self.look(id)
                    if job.model:  # the caller will ask next for the alias that another host has just moved
                        self._service.aliases.announce_change()
                    if job != before:
                        feed.publish(job)
        except Exception as error:
            feed.publish(error)
        finally:
            self._drop(id, feed)


async def _next_change(changes: PubSub, id: str) -> None:
    """Redis confirms a subscription with a message, so a change made just before it is not missed."""
    try:
        if not changes.subscribed:
            await changes.subscribe(channel(id))
        await changes.get_message(timeout=LOOK_SECONDS)
    except RedisError:
        await asyncio.sleep(BLIND_SECONDS)
