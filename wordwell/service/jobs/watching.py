"""Following a job from an event loop, woken by Redis, without holding a thread."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from wordwell.schema.records import Job
from wordwell.service.core import Service
from wordwell.service.jobs.queue import TIMEOUTS, channel

LOOK_SECONDS = 0.5  # between looks at storage when Redis says nothing, or is down


async def watch(service: Service, id: str) -> AsyncGenerator[Job, None]:
    """The job as it is now, then after each change, up to its final state."""
    job = await asyncio.to_thread(service.jobs.get, id)
    yield job
    if job.is_final:
        return
    redis = Redis.from_url(service.settings.queue_url, retry=Retry(NoBackoff(), 0), **TIMEOUTS)
    async with redis, redis.pubsub() as changes:
        while not job.is_final:
            await _next_change(changes, id)
            before, job = job, await asyncio.to_thread(service.jobs.get, id)
            if job.model:  # the caller will ask next for the alias that another host has just moved
                service.aliases.announce_change()
            if job != before:
                yield job


async def wait(service: Service, id: str, seconds: float) -> Job:
    """The job as soon as it ends, or as it is after `seconds`."""
    async with aclosing(watch(service, id)) as states:
        job = await anext(states)
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    async for state in states:
                        job = state
    return job


async def _next_change(changes: PubSub, id: str) -> None:
    """Redis confirms a subscription with a message, so a change made just before it is not missed."""
    try:
        if not changes.subscribed:
            await changes.subscribe(channel(id))
        await changes.get_message(timeout=LOOK_SECONDS)
    except RedisError:
        await asyncio.sleep(LOOK_SECONDS)
