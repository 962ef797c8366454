"""The service as one object. Its methods block, are safe across threads, and raise `WordwellError`.

service = Service(Settings())
with service.scratch() as folder:
    (folder / "upload").write_text("some text …")
    corpus = service.corpora.add(folder / "upload", ReadOptions())
job = service.jobs.submit(TrainRequest(corpus=corpus.id, alias="wiki"))
model_id = service.aliases.resolve("wiki")          # once the job has succeeded
model = Model(service.models.folder(model_id), model_id)
"""

from contextlib import AbstractContextManager
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.schema.records import Figures, Readiness, now
from wordwell.service.jobs.lifecycle import Lifecycle
from wordwell.service.jobs.queue import Queue
from wordwell.service.jobs.submission import Jobs
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import Aliases
from wordwell.service.store.catalog import working_on
from wordwell.service.store.corpora import Corpora
from wordwell.service.store.disk import LOW_BYTES
from wordwell.service.store.lists import Lists
from wordwell.service.store.storage import Storage

MOST_ALIAS_AGES = 1000  # each is a series of its own in Prometheus


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.storage = Storage(settings)
        self.queue = Queue(settings)
        self.aliases = Aliases(self.storage, settings.data_dir)
        self.lists = Lists(self.storage, settings.data_dir, settings.limits)
        self.lifecycle = Lifecycle(self.storage, self.queue, self.aliases, settings)
        self.corpora = Corpora(self.storage, settings.limits, self.lifecycle.check_unused)
        self.models = self.lifecycle.models
        self.jobs = Jobs(self.storage, settings, self.queue, self.lifecycle, self.corpora, self.aliases)

    def scratch(self) -> AbstractContextManager[Path]:
        """A folder to receive uploads in, on the store's file system. It goes at the end, or after a crash.

        An OSError inside the block, such as a full disk, comes out as `storage_unavailable`.
        """
        return working_on(self.storage)

    def readiness(self) -> Readiness:
        try:
            self.storage.check()
            next(self.storage.keys("probes"), None)
            storage = self.storage.disk.free_bytes() > LOW_BYTES and not self.queue.any_waits_for_room()
        except (WordwellError, OSError):
            storage = False
        workers = self.queue.workers()
        return Readiness(
            ready=storage and bool(workers), storage=storage, queue=workers is not None, workers=workers or 0
        )

    def figures(self) -> Figures:
        active = self.lifecycle.active()
        running = [live.progress for live in self.queue.live(active) or () if live]
        moved = self.aliases.moved_at(MOST_ALIAS_AGES)
        counts = self.queue.counts() or {}

        def group(name: str) -> dict[str, float]:
            return {label: count for (group, label), count in counts.items() if group == name}

        return Figures.model_validate(
            {
                "queued": len(active) - len(running),
                "running": len(running),
                "workers": self.queue.workers() or 0,
                "tokens_per_second": sum(each.rate or 0 for each in running if each.stage == "train"),
                "finished": {tuple(label.split()): count for label, count in group("finished").items()},
                "failures": group("failures"),
                "interruptions": sum(group("interruptions").values()),
                "stage_seconds": group("stage_seconds"),
                "alias_ages": {name: (now() - at).total_seconds() for name, at in moved.items()},
            }
        )
