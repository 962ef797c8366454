"""Names that users choose, as keys of the store."""

import re
from collections.abc import Callable
from typing import TypeVar

from wordwell.schema.records import Page
from wordwell.service.store.catalog import CAPITAL_MARK, invalid_cursor, page_of
from wordwell.service.store.storage import Storage

T = TypeVar("T")
is_name = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}").fullmatch


def name_key(folder: str, name: str) -> str:
    """Capitals are marked, so that `Wiki` and `wiki` are two files on a disk that ignores case."""
    marked = name if name.islower() else re.sub("(?=[A-Z])", CAPITAL_MARK, name)
    return f"{folder}/{marked}.json"


def page_by_name(
    storage: Storage, folder: str, limit: int, cursor: str | None, get: Callable[[str], T]
) -> Page[T]:
    if cursor and not is_name(cursor):
        raise invalid_cursor()
    return page_of(storage, storage.keys(folder, name_key(folder, cursor) if cursor else ""), limit, get)
