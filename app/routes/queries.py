"""Each kind of query: how its GET parameters make one query, and an example of its batch."""

from typing import Annotated

from fastapi import APIRouter, Query

from wordwell.errors import WordwellError
from wordwell.schema import queries as kinds
from wordwell.schema.queries import (
    AnalogyQuery,
    ContextQuery,
    GroupQuery,
    PairQuery,
    RecommendQuery,
    SimilarQuery,
    TextQuery,
    Weighted,
    WordQuery,
)

from ..middleware.guard import QUERIES
from ..queries.batches import BatchRoute
from ..queries.routing import query_routes, word_like

router = APIRouter(tags=[QUERIES], route_class=BatchRoute)


@query_routes(
    router,
    kinds.SIMILAR,
    "Neighbours for many queries, in passes that they share.",
    k=5,
    queries=[{"word": "king"}, {"positive": ["king", "woman"], "negative": ["man"]}],
)
def similar(
    word: Annotated[str | None, word_like("king")] = None,
    vector: Annotated[str | None, Query(description="Numbers with commas between them.")] = None,
    positive: Annotated[list[str] | None, Query(description="Words whose unit vectors are added.")] = None,
    negative: Annotated[
        list[str] | None, Query(description="Words whose unit vectors are taken off.")
    ] = None,
    weights: Annotated[
        str | None, Query(description="A number for each positive word and then each negative, with commas.")
    ] = None,
) -> SimilarQuery:
    """The words nearest, by cosine, to a word, a vector, or a weighted sum of words."""
    if not kinds.is_one_kind(word, vector, positive, negative, weights):
        raise WordwellError("invalid_request", kinds.ONE_KIND, param="word")
    if word is not None:
        return SimilarQuery(word=word)
    if vector is not None:
        return SimilarQuery.of(_numbers(vector, "vector"))
    words, added = [*(positive or ()), *(negative or ())], len(positive or ())
    sizes = [1.0] * len(words) if weights is None else _numbers(weights, "weights")
    if len(sizes) != len(words):
        message = f"weights: there are {len(sizes)} for {len(words)} words. Give one for each."
        raise WordwellError("invalid_request", message, param="weights")
    terms: list[str | Weighted] = [
        Weighted.model_construct(word=word, weight=size) for word, size in zip(words, sizes, strict=True)
    ]
    return SimilarQuery.model_construct(positive=terms[:added], negative=terms[added:])


@query_routes(
    router,
    kinds.ANALOGY,
    "Many analogies, in passes that they share.",
    k=5,
    queries=[{"a": "man", "b": "king", "c": "woman"}],
)
def analogy(
    a: Annotated[str, word_like("man")],
    b: Annotated[str, word_like("king")],
    c: Annotated[str, word_like("woman")],
) -> AnalogyQuery:
    """`a` is to `b` as `c` is to what? The three words are left out of the results."""
    return AnalogyQuery(a=a, b=b, c=c)


@query_routes(
    router,
    kinds.CONTEXT,
    "The contexts of many words, sets of words or gaps.",
    k=5,
    queries=[{"word": "king"}, {"word": ["king", "queen"]}, {"before": "the king and the"}],
)
def context(
    word: Annotated[list[str] | None, word_like(["king"])] = None,
    before: Annotated[str | None, Query(description="The text before a gap, in place of `word`.")] = None,
    after: Annotated[str | None, Query(description="The text after it.")] = None,
) -> ContextQuery:
    """The words that occur beside one word or several, or that fit a gap in a text."""
    return ContextQuery.given(word=word, before=before, after=after)


@query_routes(
    router,
    kinds.RECOMMEND,
    "Recommendations for many baskets or histories, each with its own `deny` and `where`.",
    k=5,
    queries=[{"items": ["king", "queen"], "deny": ["prince"]}],
)
def recommend(
    item: Annotated[
        list[str] | None, Query(description="Repeat it for a basket or a history, oldest first.")
    ] = None,
) -> RecommendQuery:
    """What goes with the items. Unknown ones are skipped; with none known, the most popular answer."""
    return RecommendQuery(items=item or [])


@query_routes(
    router,
    kinds.SIMILARITY,
    "The cosines of many pairs of words or sets.",
    queries=[{"a": "king", "b": "queen"}, {"a": ["king", "queen"], "b": ["man", "woman"]}],
)
def similarity(
    a: Annotated[list[str], word_like(["king"])], b: Annotated[list[str], word_like(["queen"])]
) -> PairQuery:
    """The cosine of two words. Repeat `a` or `b` to compare the mean vectors of two sets."""
    return PairQuery(a=a, b=b)


@query_routes(
    router,
    kinds.ODD_ONE_OUT,
    "The odd one of each of many groups.",
    queries=[{"words": ["king", "queen", "prince", "water"]}],
)
def odd_one_out(word: Annotated[list[str], word_like(["king", "queen", "prince", "water"])]) -> GroupQuery:
    """Of three or more words, the one furthest from their mean."""
    return GroupQuery(words=word)


@query_routes(
    router, kinds.VECTOR, "The vectors of many words.", queries=[{"word": "king"}, {"word": "woman"}]
)
def vector(word: Annotated[str, word_like("king")]) -> WordQuery:
    """A word's vector, at its own length unless `normalize` is set."""
    return WordQuery(word=word)


@query_routes(
    router, kinds.EMBED, "The vectors of many texts.", queries=[{"text": "The king and the queen."}]
)
def embed(
    text: Annotated[str, Query(openapi_examples={"text": {"value": "The king and the queen."}})],
) -> TextQuery:
    """A text's vector: the weighted mean of its words, split as the model's corpus was."""
    return TextQuery(text=text)


def _numbers(text: str, param: str) -> list[float]:
    try:
        return [float(number) for number in text.strip("[]").split(",")]
    except ValueError:
        message = f"{param}: give numbers with commas between them, such as 0.5,-1,2."
        raise WordwellError("invalid_request", message, param=param) from None
