"""The one way from a query to its result, for GET, POST and a model in the caller's process alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from wordwell.errors import WordwellError
from wordwell.schema import queries as schema
from wordwell.vectors.queries import comparisons, context, ranking, texts
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.store.folder import ModelFolder


@dataclass(frozen=True)
class Logic:
    """`resolve(lookup, query, options)` gives the result. For a kind that ranks the vocabulary it gives a
    target instead, and `rank(model, targets, options)` gives the results of many in shared passes.

    A result's `to_json()` is its answer over HTTP.
    """

    resolve: Callable[[Lookup, Any, Any], Any]
    rank: Callable[[ModelFolder, list[Any], Any], list[Any]] | None = None
    may_block: bool = False  # so a server must not resolve it on its event loop


LOGIC: dict[schema.QueryKind, Logic] = {
    schema.SIMILAR: Logic(ranking.similar_target, ranking.rank_by_cosine),
    schema.ANALOGY: Logic(ranking.analogy_target, ranking.rank_by_cosine),
    schema.CONTEXT: Logic(context.context_target, context.rank_contexts),
    schema.SIMILARITY: Logic(comparisons.similarity),
    schema.ODD_ONE_OUT: Logic(comparisons.odd_one_out),
    schema.VECTOR: Logic(texts.word_vector),
    # The first text in some languages loads a dictionary.
    schema.EMBED: Logic(texts.text_vector, may_block=True),
}


def answer_all(
    kind: schema.QueryKind, model: ModelFolder, queries: Iterable[schema.Body], options: schema.Body
) -> Iterator[Any]:
    """The result of each query. One that fails has its error in its place, and spoils no other."""
    logic, lookup = LOGIC[kind], Lookup(model)

    def resolve(query: schema.Body) -> Any:
        try:
            return logic.resolve(lookup, query, options)
        except WordwellError as error:
            return error

    if not logic.rank:
        yield from map(resolve, queries)
        return
    targets = list(map(resolve, queries))
    found = iter(
        logic.rank(model, [each for each in targets if not isinstance(each, WordwellError)], options)
    )
    for target in targets:
        yield target if isinstance(target, WordwellError) else next(found)


def answer(kind: schema.QueryKind, model: ModelFolder, query: schema.Body, options: schema.Body) -> Any:
    """The result of one query, whose error is raised."""
    logic = LOGIC[kind]
    resolved = logic.resolve(Lookup(model), query, options)
    return logic.rank(model, [resolved], options)[0] if logic.rank else resolved
