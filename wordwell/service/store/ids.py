"""Ids that sort newest first, such as `job_99a7c3e5f01b2d4c6e8a`."""

import re
import secrets
import time
from typing import Literal

Kind = Literal["corpus", "job", "model"]

_ID = re.compile(r"(corpus|job|model)_[0-9a-f]{20}")
_END_OF_TIME = 16**13 - 1  # microseconds: the year 2112


def new_id(kind: Kind) -> str:
    return f"{kind}_{_END_OF_TIME - time.time_ns() // 1000:013x}{secrets.randbits(28):07x}"


def kind_of(text: str) -> str | None:
    """What `text` is the id of, if it is an id. Only ids and checked names become storage keys."""
    match = _ID.fullmatch(text)
    return match[1] if match else None


def shard(id: str) -> str:
    """Nested folders of 19 hours, 4 minutes and 1 second, so that no listing reads many names."""
    stamp = id.partition("_")[2]
    return f"{stamp[:4]}/{stamp[4:6]}/{stamp[6:8]}"
