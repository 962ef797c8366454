"""Uploaded corpora."""

from collections.abc import Callable
from pathlib import Path

from wordwell.limits import Limits
from wordwell.schema.corpora import Corpus, ReadOptions
from wordwell.schema.records import Page, now
from wordwell.service.store.catalog import Catalog, files_of, record_key, working_on
from wordwell.service.store.ids import new_id
from wordwell.service.store.storage import Storage
from wordwell.text.files.source import Source
from wordwell.text.preview import preview


class Corpora:
    def __init__(self, storage: Storage, limits: Limits, check_unused: Callable[[str], None]) -> None:
        self._storage, self._limits, self._check_unused = storage, limits, check_unused
        self._catalog = Catalog(storage, "corpus", Corpus)

    def add(self, file: Path, options: ReadOptions) -> Corpus:
        """Move `file` from a `Service.scratch()` folder into the store, if it can be trained on."""
        found = preview(Source(file, options), self._limits)
        corpus = Corpus(
            id=new_id("corpus"),
            name=options.name,
            bytes=file.stat().st_size,
            created_at=now(),
            options=options,
            **found.model_dump(),
        )
        with working_on(self._storage, corpus.id):
            self._storage.move_in(file, f"{files_of(corpus.id)}/data")
            self._storage.write(record_key(corpus.id), corpus)
        return corpus

    def get(self, id: str) -> Corpus:
        return self._catalog.get(id)

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[Corpus]:
        return self._catalog.page(limit, cursor, self.get)

    def delete(self, id: str) -> None:
        """Raises `corpus_in_use` while a job needs it."""
        self._catalog.delete(id, self._check_unused)

    def source(self, id: str, scratch: Path) -> Source:
        """The corpus as a local file, downloaded into `scratch` if the store is remote."""
        options = self.get(id).options
        file = self._storage.fetch(f"{files_of(id)}/data", scratch / id)
        if file is None:
            raise self._catalog.not_found(id)
        return Source(file, options)
