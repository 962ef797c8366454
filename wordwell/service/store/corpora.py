"""Uploaded corpora. Those with the same bytes share one stored file.

corpora/ID/data           the file, under the id of the first corpus that had it: its holder
corpora/ID/shared/ID.json one mark for each later corpus that reads it
digests/SHA256.json       the holder of the file with this digest
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.corpora import Corpus, ReadOptions
from wordwell.schema.records import Page, now
from wordwell.service.store.catalog import Catalog, files_of, name_in, record_key, working_on
from wordwell.service.store.ids import new_id
from wordwell.service.store.storage import Damaged, Mark, Storage
from wordwell.text.files.source import Source
from wordwell.text.preview import preview


class CorpusRecord(Corpus):
    sha256: str | None = None  # format 1 has none
    holder: str | None = None  # unless it is this corpus itself


class _Digest(BaseModel):
    holder: str


def is_held(storage: Storage, holder: str) -> bool:
    """Whether any corpus reads the file of `holder`. Ask under the store's lock; a no is final."""
    sharers = map(name_in, storage.keys(_marks(holder)))
    return storage.exists(record_key(holder)) or any(storage.exists(record_key(id)) for id in sharers)


def release_file(storage: Storage, holder: str) -> bool:
    """Delete the file of `holder` if no corpus reads it any more, and say whether that was so."""
    with storage.lock():
        if is_held(storage, holder):
            return False
    storage.delete_folder(files_of(holder))
    return True


class Corpora:
    def __init__(self, storage: Storage, limits: Limits, check_unused: Callable[[str], None]) -> None:
        self._storage, self._limits, self._check_unused = storage, limits, check_unused
        self._catalog = Catalog(storage, "corpus", CorpusRecord)

    def add(self, file: Path, options: ReadOptions) -> Corpus:
        """Move `file` from a `Service.scratch()` folder into the store, if it can be trained on."""
        corpus = self._describe(file, options)
        with file.open("rb") as content:
            corpus.sha256 = hashlib.file_digest(content, "sha256").hexdigest()
        known = None
        with suppress(Damaged):
            known = self._storage.read(_digest(corpus.sha256), _Digest)
        if known and self._storage.exists(_data(known.holder)) and self._share(corpus, known.holder):
            if self._storage.folder:  # it costs only a rename, and mends a copy that has been damaged
                self._storage.move_in(file, _data(known.holder))
            return corpus
        with working_on(self._storage, corpus.id):
            self._storage.move_in(file, _data(corpus.id))
            self._storage.write(record_key(corpus.id), corpus)
        with suppress(WordwellError):  # the corpus is stored; only the next upload of it loses by this
            self._storage.write(_digest(corpus.sha256), _Digest(holder=corpus.id))
        return corpus

    def reread(self, id: str, options: ReadOptions) -> Corpus:
        """A new corpus from the same file. Only the name carries over from the old options."""
        before = self._catalog.get(id)
        options = options.model_copy(update={"name": options.name or before.name})
        with working_on(self._storage) as scratch:
            corpus = self._describe(self.source(id, scratch).path, options)
        corpus.sha256 = before.sha256
        if not self._share(corpus, before.holder or id):
            raise self._catalog.not_found(id)
        return corpus

    def get(self, id: str) -> Corpus:
        return self._catalog.get(id)

    def has(self, id: str) -> bool:
        return self._catalog.has(id)

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[Corpus]:
        return self._catalog.page(limit, cursor, self.get)

    def delete(self, id: str) -> None:
        """Raises `corpus_in_use` while a job needs it."""
        holder, sha256 = id, None
        with suppress(Damaged):  # it can still be deleted
            corpus = self._catalog.get(id)
            holder, sha256 = corpus.holder or id, corpus.sha256
        with self._catalog.deleting(id, self._check_unused, holder):
            self._storage.delete(f"{_marks(holder)}/{id}.json")
            if release_file(self._storage, holder) and sha256:
                self._storage.delete(_digest(sha256))

    def source(self, id: str, scratch: Path) -> Source:
        """The corpus as a local file, downloaded into `scratch` if the store is remote."""
        corpus = self._catalog.get(id)
        file = self._storage.fetch(_data(corpus.holder or id), scratch / id)
        if file is None:
            raise self._catalog.not_found(id)
        return Source(file, corpus.options)

    def _describe(self, file: Path, options: ReadOptions) -> CorpusRecord:
        found = preview(Source(file, options), self._limits)
        return CorpusRecord(
            id=new_id("corpus"),
            name=options.name,
            bytes=file.stat().st_size,
            created_at=now(),
            options=options,
            **found.model_dump(),
        )

    def _share(self, corpus: CorpusRecord, holder: str) -> bool:
        """Store `corpus` as a reader of the holder's file, unless that is being deleted."""
        with self._storage.lock():
            if not is_held(self._storage, holder):
                return False
            corpus.holder = holder
            self._storage.write(f"{_marks(holder)}/{corpus.id}.json", Mark())
            self._storage.write(record_key(corpus.id), corpus)
        return True


def _data(holder: str) -> str:
    return f"{files_of(holder)}/data"


def _marks(holder: str) -> str:
    return f"{files_of(holder)}/shared"


def _digest(sha256: str) -> str:
    return f"digests/{sha256}.json"
