"""Requests that compute for seconds: they take turns on their own threads, and stop if the caller goes."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.machine import usable_cores
from wordwell.progress import Monitor

T = TypeVar("T")
MOST_THREADS = 2  # each more of them would make the event loop wait longer for the interpreter
PAUSE_SECONDS = 0.0001  # at each step, or a thread that keeps taking the GIL back would starve the others


class HeavyWork:
    """Used from the event loop alone."""

    def __init__(self, limits: Limits) -> None:
        self._most, self._admitted = limits.heavy_requests, 0
        self._threads = ThreadPoolExecutor(max(1, min(MOST_THREADS, usable_cores() // 2)), "heavy")

    async def run(self, request: Request, work: Callable[[Monitor], T]) -> T:
        """`work` is stopped at its next `monitor.advance()` once no one waits for it."""
        if self._admitted >= self._most:
            raise WordwellError(
                "busy",
                f"{self._most} heavy requests are running or waiting already. "
                "Try again in a moment, or raise WORDWELL_MAX_HEAVY_REQUESTS.",
            )
        unwanted = threading.Event()

        def stop_if_unwanted(_: object) -> None:
            if unwanted.wait(PAUSE_SECONDS):
                raise ClientDisconnect

        self._admitted += 1
        try:
            result = asyncio.wrap_future(self._threads.submit(lambda: work(Monitor(stop_if_unwanted))))
            return await while_caller_waits(request, result)
        finally:
            self._admitted -= 1
            unwanted.set()


async def while_caller_waits(request: Request, work: Awaitable[T]) -> T:
    """The result of `work`, which is canceled if the caller leaves first. The body must have been read."""

    async def until_caller_leaves() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.ensure_future(work), asyncio.create_task(until_caller_leaves())
    try:
        done, _ = await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        leaving.cancel()
    if working not in done:
        raise ClientDisconnect
    return working.result()
