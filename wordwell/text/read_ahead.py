"""Running an iterator on a thread of its own, so that the steps of reading overlap."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")

_DEPTH = 4  # items made ahead: enough to even out the steps, few enough to hold in memory


def read_ahead(items: Generator[T]) -> Generator[T]:
    """The same items, none of which may be None. Closing this ends the thread, and closes `items`."""
    with closing(items), ThreadPoolExecutor(1, "read-ahead") as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(_DEPTH))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
