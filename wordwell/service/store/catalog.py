"""The records of one kind, found by id and listed newest first. A record is what makes a thing exist."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import structlog

from wordwell.errors import WordwellError
from wordwell.schema.records import Page
from wordwell.service.store.ids import Kind, kind_of, shard
from wordwell.service.store.scratch import scratch_folder
from wordwell.service.store.storage import RecordT, Storage, storage_errors

T = TypeVar("T")
PLURALS = {"corpus": "corpora", "job": "jobs", "model": "models"}
CAPITAL_MARK = "="  # sorts between digits and letters, so that marked names keep their order
log = structlog.get_logger()


def files_of(id: str) -> str:
    """The folder in the store that holds the files of a corpus, job or model."""
    return f"{PLURALS[id.partition('_')[0]]}/{id}"


def record_key(id: str) -> str:
    return f"catalog/{PLURALS[id.partition('_')[0]]}/{shard(id)}/{id}.json"


def name_in(key: str) -> str:
    return key.rpartition("/")[2].removesuffix(".json").replace(CAPITAL_MARK, "")


@contextmanager
def working_on(storage: Storage, *ids: str) -> Iterator[Path]:
    """A scratch folder. If the work breaks off, recovery removes those files of `ids` that have no record."""
    with storage_errors(), scratch_folder(storage.staging, ids) as folder:
        yield folder


def invalid_cursor() -> WordwellError:
    return WordwellError(
        "invalid_request", "cursor: give the `next` of the page before, or none.", param="cursor"
    )


def page_of(storage: Storage, keys: Iterator[str], limit: int, get: Callable[[str], T]) -> Page[T]:
    """The next `limit` records. One that is damaged, or was deleted just now, does not spoil the page."""

    def readable(name: str) -> T | None:
        try:
            return get(name)
        except WordwellError as error:
            if error.status >= 500:
                raise
            log.warning("record left out of a list", name=name, code=error.code)
            return None

    names = [name_in(key) for key in islice(keys, limit + 1)]
    results = [record for record in storage.each(readable, names[:limit]) if record is not None]
    return Page(results=results, next=names[limit - 1] if len(names) > limit else None)


class Catalog(Generic[RecordT]):
    def __init__(self, storage: Storage, kind: Kind, record: type[RecordT]) -> None:
        self._storage, self._kind, self._record = storage, kind, record

    def has(self, id: str) -> bool:
        return kind_of(id) == self._kind and self._storage.exists(record_key(id))

    def get(self, id: str) -> RecordT:
        record = self._storage.read(record_key(id), self._record) if kind_of(id) == self._kind else None
        if record is None:
            raise self.not_found(id)
        return record

    def not_found(self, ref: str) -> WordwellError:
        return WordwellError(
            f"{self._kind}_not_found",
            f"There is no {self._kind} {ref[:100]!r}. GET /{PLURALS[self._kind]} lists those that exist.",
        )

    def page(self, limit: int, cursor: str | None, get: Callable[[str], T]) -> Page[T]:
        if cursor and kind_of(cursor) != self._kind:
            raise invalid_cursor()
        keys = self._storage.keys(f"catalog/{PLURALS[self._kind]}", record_key(cursor) if cursor else "")
        return page_of(self._storage, keys, limit, get)

    @contextmanager
    def deleting(
        self, id: str, check_unused: Callable[[str], None], files: str | None = None
    ) -> Iterator[None]:
        """Remove the record, unless `check_unused` raises. The block then removes the files.

        If it breaks off, recovery does. `files` is the id that they are kept under, if that is another.
        """
        if not self.has(id):
            raise self.not_found(id)
        check_unused(id)
        with ExitStack() as stack:
            with suppress(WordwellError):  # a full disk may not prevent a delete
                stack.enter_context(working_on(self._storage, files or id))
            with self._storage.lock():
                check_unused(id)
                self._storage.delete(record_key(id))
            yield
