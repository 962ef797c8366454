"""The stored lists that this process keeps in memory, for queries to filter by."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from wordwell.service.core import Service

FULL_LISTS = 4  # memory is bounded at this many lists of the largest size
LEAST_WEIGHT = 100  # in keys, so that tiny lists are bounded too


@dataclass(frozen=True, eq=False)
class KeyList:
    """One version of a list. It is hashed by identity, so work on it can be cached."""

    digest: str
    keys: Sequence[str]


class OpenLists:
    """Used from the event loop alone."""

    def __init__(self, service: Service) -> None:
        self._lists, self._most_keys = service.lists, FULL_LISTS * service.settings.limits.list_keys
        self._open: OrderedDict[str, KeyList] = OrderedDict()
        self._loading = asyncio.Lock()

    async def open(self, name: str) -> KeyList:
        """The list as it is now: the same object for as long as its keys are the same."""
        digests = self._lists.digests
        digest = digests.at_once(name) or await asyncio.to_thread(digests.fresh, name)
        if held := self._held(name, digest):
            return held
        async with self._loading:  # the queries that meet a change share one reading of it
            return self._held(name, digest) or await self._load(name)

    def _held(self, name: str, digest: str) -> KeyList | None:
        held = self._open.get(name)
        if held and held.digest == digest:
            self._open.move_to_end(name)
            return held
        return None

    async def _load(self, name: str) -> KeyList:
        record = await asyncio.to_thread(self._lists.get, name)
        loaded = self._held(name, record.digest) or KeyList(record.digest, tuple(record.keys))
        self._open.pop(name, None)
        room = self._most_keys - len(loaded.keys)
        while self._open and sum(len(held.keys) + LEAST_WEIGHT for held in self._open.values()) > room:
            self._open.popitem(last=False)
        self._open[name] = loaded
        return loaded
