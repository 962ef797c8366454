"""Queries as the API's batch routes take them, in plain JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from wordwell.client.connection import Connection

QueryKind = Literal["similar", "analogy", "context", "similarity", "odd-one-out", "vector", "embed"]
Words = str | Sequence[str] | Mapping[str, float]
"""One word, several, or several with their weights."""

BATCH_QUERIES = 1000  # in one request: a tenth of the service's usual limit
BATCH_RESULTS = 100_000


def ask(
    connection: Connection, kind: QueryKind, queries: Iterable[Mapping[str, Any]], **options: Any
) -> Iterator[dict[str, Any]]:
    """They are sent in parts, and all go to the model that answered the first, even if its alias moves."""
    body = {name: value for name, value in options.items() if value is not None}
    body |= {name: listed(body[name]) for name in ("allow", "deny") if name in body}
    size = max(1, min(BATCH_QUERIES, BATCH_RESULTS // max(1, body.get("k", 1))))
    queries = iter(queries)
    while part := list(islice(queries, size)):
        reply = connection.call("POST", f"/{kind}", json=body | {"queries": part}, repeatable=True)
        body["model"] = reply["model"]
        yield from ({"model": reply["model"], **answer} for answer in reply["answers"])


def similar_query(query: Words | Iterable[float], negative: Words = ()) -> dict[str, Any]:
    """The API's form of a word, a vector, or a sum of words."""
    if isinstance(query, str) and not negative:
        return {"word": query}
    terms = _terms(query)
    if negative or all(isinstance(term, str | dict) for term in terms):
        return {"positive": terms, "negative": _terms(negative)}
    return {"vector": list(map(float, terms))}


def _terms(words: Words | Iterable[float]) -> list[Any]:
    if isinstance(words, Mapping):
        return [{"word": word, "weight": float(weight)} for word, weight in words.items()]
    return listed(words)


def listed(values: Iterable[Any]) -> list[Any]:
    return [values] if isinstance(values, str) else list(values)
