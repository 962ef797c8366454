"""Stored lists of keys. Each is one record, so it is replaced in one step."""

import hashlib
import json
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.lists import ListInfo
from wordwell.schema.records import Page, now
from wordwell.service.store.lookups import Lookups
from wordwell.service.store.names import is_name, name_key, page_by_name
from wordwell.service.store.storage import Storage


class ListRecord(ListInfo):
    keys: list[str]  # last, so that the rest can be read without it


class Lists:
    def __init__(self, storage: Storage, data_dir: Path, limits: Limits) -> None:
        self._storage, self._limits = storage, limits
        self.digests = Lookups[str](storage, data_dir, lambda name: self.info(name).digest)

    def set(self, name: str, keys: list[str]) -> ListInfo:
        if len(keys) > self._limits.list_keys:
            raise self._limits.exceeded("list_keys", f"A list of {len(keys):,} keys", param="keys")
        digest = hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:32]
        info = ListInfo(name=name, size=len(keys), digest=digest, updated_at=now())
        self._storage.write(_key(name), ListRecord(**dict(info), keys=keys))
        self.digests.announce_change()
        return info

    def get(self, name: str) -> ListRecord:
        if record := self._storage.read(_key(name), ListRecord):
            return record
        raise _not_found(name)

    def info(self, name: str) -> ListInfo:
        if info := self._storage.read(_key(name), ListInfo, up_to="keys"):
            return info
        raise _not_found(name)

    def page(self, limit: int = 50, cursor: str | None = None) -> Page[ListInfo]:
        return page_by_name(self._storage, "lists", limit, cursor, self.info)

    def delete(self, name: str) -> None:
        if not self._storage.exists(_key(name)):
            raise _not_found(name)
        self._storage.delete(_key(name))
        self.digests.announce_change()


def _key(name: str) -> str:
    if not is_name(name):
        raise _not_found(name)
    return name_key("lists", name)


def _not_found(name: str) -> WordwellError:
    return WordwellError(
        "list_not_found", f"There is no list {name[:100]!r}. GET /lists names those that exist."
    )
