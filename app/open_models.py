"""The models that this process keeps mapped, bounded by dropping the one that was asked longest ago.

A model answers as soon as it is mapped. Its checksums are checked meanwhile, and again if its files change.
"""

import asyncio
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import structlog

from wordwell.errors import WordwellError
from wordwell.service.core import Service
from wordwell.service.store.aliases import for_reading
from wordwell.vectors.model import Model

SWEEP_SECONDS = 2  # how long a deleted model's disk space stays held, or a changed file goes unseen
Stamp = frozenset[tuple[int, int]]
log = structlog.get_logger()


class OpenModels:
    """Used from the event loop alone. A request that holds a dropped model goes on with it unharmed."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._open: OrderedDict[str, Model] = OrderedDict()
        self._opening: dict[str, asyncio.Task[Model]] = {}
        self._mapped: dict[str, Stamp] = {}  # the files of each open model, as they were when it was mapped
        self._verdicts: dict[str, tuple[Stamp, str | None]] = {}  # the files last checked, and their damage
        self._checker = ThreadPoolExecutor(1, "checksums")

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

    async def open_verified(self, ref: str | None) -> Model:
        """As `open`, once every byte of the model has been checked afresh."""
        id = await asyncio.to_thread(self._service.aliases.resolve, for_reading(ref))
        await self._check(id)
        return await self.open(id)

    async def keep_fresh(self) -> None:
        """Open the default model ahead of its first query, and let go of deleted ones. Runs for ever."""
        with suppress(WordwellError):
            await self.open(None)
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for id in list(self._open):
                with suppress(WordwellError):
                    await self._sweep(id)

    async def _sweep(self, id: str) -> None:
        if not await asyncio.to_thread(self._service.models.has, id):
            self._drop(id)
            self._verdicts.pop(id, None)
        elif id in self._open:
            stamp = await asyncio.to_thread(_stamp, self._open[id].folder)
            if stamp and stamp != self._mapped.get(id):  # an evicted copy has none, and its map stays good
                self._drop(id)
                await self.open_verified(id)

    async def _admit(self, id: str) -> Model:
        try:
            model, stamp = await asyncio.to_thread(self._load, id)
        finally:
            del self._opening[id]
        self._open[id], self._mapped[id] = model, stamp
        if len(self._open) > self._service.settings.limits.open_models:
            self._drop(next(iter(self._open)))
        if self._verdicts.get(id) != (stamp, None):
            self._check(id).add_done_callback(lambda check: check.cancelled() or check.exception())
        return model

    def _load(self, id: str) -> tuple[Model, Stamp]:
        folder = self._service.models.folder(id)
        checked, damage = self._verdicts.get(id, (None, None))
        if damage and checked == _stamp(folder):
            raise WordwellError("model_damaged", damage)
        if damage:  # it may have been restored
            self._verify(id)
        stamp, model = _stamp(folder), Model(folder, id)
        model.warm_up()
        return model, stamp

    def _check(self, id: str) -> asyncio.Future[None]:
        def drop_unless_sound(_: object) -> None:
            """The files that were checked may also be a new download, in place of a damaged copy."""
            if id in self._verdicts and self._verdicts[id] != (self._mapped.get(id), None):
                self._drop(id)

        check = asyncio.get_running_loop().run_in_executor(self._checker, self._verify, id)
        check.add_done_callback(drop_unless_sound)
        return check

    def _verify(self, id: str) -> None:
        folder = self._service.models.folder(id)
        before = _stamp(folder)
        try:
            self._verdicts[id] = (_stamp(self._service.models.verified_folder(id)), None)
        except WordwellError as error:
            if error.code == "model_damaged":
                self._verdicts[id] = (before, error.message)
                log.error("model damaged", model=id, reason=error.message)
            raise

    def _drop(self, id: str) -> None:
        self._open.pop(id, None)
        self._mapped.pop(id, None)


def _stamp(folder: Path) -> Stamp:
    """Changes when any file of the folder is written, replaced or removed."""
    try:
        return frozenset((stat.st_ino, stat.st_ctime_ns) for stat in map(Path.stat, folder.iterdir()))
    except FileNotFoundError:
        return frozenset()
