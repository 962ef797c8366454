"""The one way from a query to its result, for GET, POST and a model in the caller's process alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from wordwell.errors import WordwellError
from wordwell.schema import queries as schema
from wordwell.vectors.queries import comparisons, context, ranking, recommend, texts
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.store.folder import ModelFolder


@dataclass(frozen=True)
class Logic:
    """`resolve(lookup, query, options)` gives the result. For a kind whose queries share work, such as
    a pass over the vocabulary, it gives a target, and `finish(model, targets, options)` their results.

    A result's `to_json()` is its answer over HTTP.
    """

    resolve: Callable[[Lookup, Any, Any], Any]
    finish: Callable[[ModelFolder, list[Any], Any], list[Any]] | None = None


LOGIC: dict[schema.QueryKind, Logic] = {
    schema.SIMILAR: Logic(ranking.similar_target, ranking.rank_by_cosine),
    schema.ANALOGY: Logic(ranking.analogy_target, ranking.rank_by_cosine),
    schema.CONTEXT: Logic(context.context_target, context.rank_contexts),
    schema.RECOMMEND: Logic(recommend.basket_of, recommend.recommend),
    schema.SIMILARITY: Logic(comparisons.similarity),
    schema.ODD_ONE_OUT: Logic(comparisons.odd_one_out),
    schema.VECTOR: Logic(texts.word_vector),
    schema.EMBED: Logic(texts.text_of, texts.text_results),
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

    if not logic.finish:
        yield from map(resolve, queries)
        return
    targets = list(map(resolve, queries))
    found = iter(
        logic.finish(model, [each for each in targets if not isinstance(each, WordwellError)], options)
    )
    for target in targets:
        yield target if isinstance(target, WordwellError) else next(found)


def answer(kind: schema.QueryKind, model: ModelFolder, query: schema.Body, options: schema.Body) -> Any:
    """The result of one query, whose error is raised."""
    logic = LOGIC[kind]
    resolved = logic.resolve(Lookup(model), query, options)
    result = logic.finish(model, [resolved], options)[0] if logic.finish else resolved
    if isinstance(result, WordwellError):
        raise result
    return result
