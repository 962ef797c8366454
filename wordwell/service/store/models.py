"""Published models: their records, and the local folders to map them from."""

from collections.abc import Callable
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.schema.records import Job, ModelInfo, Page, now
from wordwell.service.settings import Settings
from wordwell.service.store.aliases import Aliases
from wordwell.service.store.cache import ModelCache, verify_published
from wordwell.service.store.catalog import Catalog, files_of
from wordwell.service.store.storage import Storage
from wordwell.vectors.store.manifest import Manifest


class Models:
    def __init__(
        self, storage: Storage, settings: Settings, aliases: Aliases, check_unused: Callable[[str], None]
    ) -> None:
        self._storage, self._aliases, self._check_no_job_needs = storage, aliases, check_unused
        self._catalog = Catalog(storage, "model", ModelInfo)
        self._cache = ModelCache(storage, settings.data_dir / "cache", settings.limits.cache_bytes)

    def get(self, ref: str) -> ModelInfo:
        """`ref` is an id or an alias."""
        return self._with_aliases(self._aliases.resolve(ref, fresh=True))

    def has(self, id: str) -> bool:
        return self._catalog.has(id)

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[ModelInfo]:
        return self._catalog.page(limit, cursor, self._with_aliases)

    def folder(self, id: str) -> Path:
        """A local folder for `Model` to open at once. With S3 this may download the model."""
        size = self._catalog.get(id).bytes
        return self._storage.folder / files_of(id) if self._storage.folder else self._cache.folder(id, size)

    def verified_folder(self, id: str) -> Path:
        """As `folder`, with every byte checked. A damaged copy of a model in S3 is downloaded again."""
        folder = self.folder(id)
        try:
            verify_published(folder)
        except WordwellError:
            if self._storage.folder:
                raise
            self._cache.evict(id)
            return self.folder(id)
        return folder

    def verify_original(self, id: str) -> None:
        """Check the model in S3 itself, whatever copy this host has."""
        if not self._storage.folder:
            self._cache.verify_original(id)

    def prune(self, alias: str, keep: int) -> None:
        """Delete the alias's earlier models but for the latest `keep`, and those that others still need."""
        for id in self._aliases.earlier_models(alias)[keep:]:
            with suppress(WordwellError):  # the next job with `keep_models` tries again
                if set(self._aliases.falling_back_on(id)) <= {alias}:
                    self.delete(id)

    def delete(self, ref: str) -> None:
        """Raises `model_in_use` while an alias points at it or a job needs it."""
        id = self._aliases.resolve(ref, fresh=True)
        with self._catalog.deleting(id, self._check_unused):
            self._storage.delete_folder(files_of(id))
        self._aliases.forget_model(id)
        if not self._storage.folder:
            self._cache.evict(id)

    def drop_deleted_copies(self) -> None:
        """Take out of this host's cache what other hosts have deleted."""
        for id in filterfalse(self.has, self._cache.models()):
            self._cache.evict(id)

    def _with_aliases(self, id: str) -> ModelInfo:
        return self._catalog.get(id).model_copy(update={"aliases": self._aliases.of(id)})

    def _check_unused(self, id: str) -> None:
        if names := self._aliases.of(id):
            raise WordwellError(
                "model_in_use",
                f"The model {id} has the alias {', '.join(names)}. Move or delete the alias first.",
                aliases=names,
            )
        self._check_no_job_needs(id)


def model_info(id: str, job: Job, manifest: Manifest) -> ModelInfo:
    """The record of the model that `job` has just made."""
    return ModelInfo(
        id=id,
        created_at=now(),
        job=job.id,
        bytes=sum(file.bytes for file in manifest.files.values()),
        **job.model_dump(include={"corpus", "items", "parent", "align_to"}),
        **manifest.model_dump(
            include={"words", "dim", "options", "loss", "held_out_loss", "report", "warnings"}
        ),
    )
