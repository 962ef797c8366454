"""The models that this process keeps mapped, bounded by dropping the one that was asked longest ago."""

import asyncio
from collections import OrderedDict
from contextlib import suppress

from wordwell.errors import WordwellError
from wordwell.service.core import Service
from wordwell.service.store.aliases import for_reading
from wordwell.vectors.model import Model

SWEEP_SECONDS = 5  # how long a deleted model's disk space may stay held by our map of it


class OpenModels:
    """Used from the event loop alone. A request that holds a dropped model goes on with it unharmed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._open: OrderedDict[str, Model] = OrderedDict()
        self._opening: dict[str, asyncio.Task[Model]] = {}

    async def open(self, ref: str | None) -> Model:
        """The model that an id or alias names now. The store is asked each time, so a deleted one stops."""
        aliases, ref = self._service.aliases, for_reading(ref)
        id = aliases.resolve_now(ref) or await asyncio.to_thread(aliases.resolve, ref)
        if id in self._open:
            self._open.move_to_end(id)
            return self._open[id]
        if id not in self._opening:
            self._opening[id] = asyncio.create_task(self._admit(id))
        try:
            return await asyncio.shield(self._opening[id])
        except WordwellError:
            if await asyncio.to_thread(aliases.resolve, ref, fresh=True) == id:
                raise
        return await self.open(ref)  # the alias moved, and its old model was deleted, while we opened that

    async def keep_fresh(self) -> None:
        """Open the default model ahead of its first query, and let go of deleted ones. Runs for ever."""
        with suppress(WordwellError):
            await self.open(None)
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for id in list(self._open):
                with suppress(WordwellError):
                    if not await asyncio.to_thread(self._service.models.has, id):
                        self._open.pop(id, None)

    async def _admit(self, id: str) -> Model:
        try:
            model = self._open[id] = await asyncio.to_thread(self._load, id)
        finally:
            del self._opening[id]
        if len(self._open) > self._service.settings.limits.open_models:
            self._open.popitem(last=False)
        return model

    def _load(self, id: str) -> Model:
        model = Model(self._service.models.folder(id), id)
        model.warm_up()
        return model
