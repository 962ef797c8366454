"""Keys as a caller in Python writes them: one or several, and as strings or as integers."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from wordwell.errors import WordwellError

Key = str | int
Keys = Key | Iterable[Key]


def as_key(value: Any) -> Any:
    """An integer, such as a node's id, stands for its digits. Anything else is left to be checked."""
    return value if isinstance(value, str | bool) or not isinstance(value, Integral) else str(value)


def listed(values: Any) -> list[Any]:
    if isinstance(values, str | Integral):
        return [as_key(values)]
    return [as_key(value) for value in iterated(values, "a word, or a list of words")]


def iterated(values: Any, wanted: str) -> Iterable[Any]:
    if isinstance(values, bytes) or not isinstance(values, Iterable) or getattr(values, "shape", None) == ():
        raise WordwellError("invalid_request", f"{values!r:.40} is not {wanted}.")
    return values
