"""Each kind of query: what one query holds, the options that a batch of them shares, and its answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, Self, TypedDict, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_serializer, model_validator

from wordwell.schema.answers import FromModel, OddOne, Ranking, Similarity, TextVector, WordVector
from wordwell.schema.base import parse_options

WordList = Annotated[list[str], Field(fail_fast=True)]
Words = str | Sequence[str] | Mapping[str, float]
"""One word, several, or several with their weights."""
Weighting = Literal["auto", "sif", "mean"]

ONE_KIND = "Give exactly one of: word, vector, or positive and negative."


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def given(cls, **values: Any) -> Self:
        """From the keywords of a caller in Python."""
        return parse_options(cls, as_sent(values), strict=False)


def as_sent(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """In Python, None means left out, and a list of words may be any collection, or one word."""
    return {
        name: listed(value) if name in ("allow", "deny", "where", "items") else value
        for name, value in keywords.items()
        if value is not None
    }


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


def listed(values: Iterable[Any]) -> list[Any]:
    return [values] if isinstance(values, str) else list(values)


class Weighted(Body):
    word: str
    weight: float


class SimilarQuery(Body):
    word: str | None = None
    vector: list[float] | None = Field(None, fail_fast=True)
    positive: list[str | Weighted] | None = Field(None, fail_fast=True)
    negative: list[str | Weighted] | None = Field(None, fail_fast=True)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if not is_one_kind(self.word, self.vector, self.positive, self.negative):
            raise ValueError(ONE_KIND[:-1].lower())
        return self

    @field_serializer("vector")
    def _as_floats(self, vector: Iterable[float] | None) -> list[float] | None:
        return None if vector is None else list(map(float, vector))

    @classmethod
    def of(cls, query: Words | Iterable[float], negative: Words = ()) -> "SimilarQuery":
        """A word, a sum of words, or a vector. An array is not copied: the model checks its numbers."""
        if isinstance(query, str) and not len(negative):
            return cls(word=query)
        terms: Any = query if hasattr(query, "shape") else _terms(query)
        if len(terms) and not len(negative) and not isinstance(terms[0], str | Weighted):
            return cls.model_construct(vector=terms)
        positive, negative = list(terms), _terms(negative)
        if not all(isinstance(term, str | Weighted) for term in (*positive, *negative)):
            raise TypeError(
                "a query is words, a dict of words and weights, or one vector without negative words"
            )
        return cls.model_construct(positive=positive, negative=negative)


def is_one_kind(word: object, vector: object, *terms: object) -> bool:
    return (word is not None) + (vector is not None) + (terms.count(None) < len(terms)) == 1


def _terms(words: Words | Iterable[float]) -> list[Any]:
    if isinstance(words, Mapping):
        return [Weighted.model_construct(word=word, weight=float(weight)) for word, weight in words.items()]
    return listed(words)


class AnalogyQuery(Body):
    a: str
    b: str
    c: str


class WordQuery(Body):
    word: str


class ContextQuery(Body):
    word: str | Annotated[WordList, Field(min_length=1)] | None = None
    before: str | None = None
    after: str | None = None

    @model_validator(mode="after")
    def _is_words_or_a_gap(self) -> Self:
        if (self.word is None) == (self.before is None and self.after is None):
            raise ValueError("give either word, or the text before and after a gap")
        return self


class RecommendQuery(Body):
    items: WordList = Field([], description="Oldest first. With none that is known, the most popular answer.")
    deny: WordList | None = None
    where: WordList | None = None


class PairQuery(Body):
    a: str | WordList
    b: str | WordList


class GroupQuery(Body):
    words: WordList


class TextQuery(Body):
    text: str


class NoOptions(Body):
    pass


class Filter(Body):
    allow: list[str] | None = Field(None, fail_fast=True, description="Only these words may answer.")
    deny: list[str] | None = Field(None, fail_fast=True, description="These words may not answer.")
    min_count: int | None = Field(None, ge=0, le=2**53, description="Only words that occur this often.")
    min_score: float | None = Field(None, ge=-1e9, le=1e9, description="Only scores at least this high.")
    where: list[str] | None = Field(
        None,
        max_length=1000,
        description="COLUMN:VALUE of the catalogue. One value of each column named must match.",
    )
    list: str | None = Field(None, description="Only the keys of this stored list may answer.")

    @property
    def bars_words(self) -> bool:
        return any(
            each is not None for each in (self.allow, self.deny, self.min_count, self.where, self.list)
        )


class Filters(TypedDict, total=False):
    """`Filter` as keywords in Python."""

    allow: Collection[str] | None
    deny: Collection[str] | None
    min_count: int | None
    min_score: float | None
    where: Collection[str] | None
    list: str | None


class RankOptions(Filter):
    k: int = Field(10, ge=1, description="How many results; more than there are gives all.")


class AnalogyOptions(RankOptions):
    method: Literal["add", "mul"] = Field("add", description="3CosAdd, the cosine to b − a + c, or 3CosMul.")


class ContextOptions(RankOptions):
    by: Literal["association", "probability"] = Field(
        "association", description="`probability` alone favours words that are common anywhere."
    )


class VectorOptions(Body):
    normalize: bool = Field(False, description="Scale the vector to length 1.")


class EmbedOptions(Body):
    weighting: Weighting = Field(
        "auto",
        description="`auto` gives the model's own text vectors, or else `sif`. "
        "`sif` and `mean` average the word vectors; `sif` weighs common words less.",
    )
    normalize: bool = Field(True, description="Scale the vector to length 1.")


QueryT = TypeVar("QueryT", bound=Body)
OptionsT = TypeVar("OptionsT", bound=Body)
AnswerT = TypeVar("AnswerT", bound=FromModel)


class Batch(Body, Generic[QueryT]):
    """The body of a POST. The options of its kind stand beside these."""

    model: str | None = Field(None, description="An id or an alias; `default` unless given.")
    queries: list[QueryT] = Field(min_length=1, fail_fast=True)


@dataclass(frozen=True, eq=False)
class QueryKind(Generic[QueryT, OptionsT, AnswerT]):
    name: str  # of its route and its command
    query: type[QueryT]
    options: type[OptionsT]
    answer: type[AnswerT]


SIMILAR = QueryKind("similar", SimilarQuery, RankOptions, Ranking)
ANALOGY = QueryKind("analogy", AnalogyQuery, AnalogyOptions, Ranking)
CONTEXT = QueryKind("context", ContextQuery, ContextOptions, Ranking)
RECOMMEND = QueryKind("recommend", RecommendQuery, RankOptions, Ranking)
SIMILARITY = QueryKind("similarity", PairQuery, NoOptions, Similarity)
ODD_ONE_OUT = QueryKind("odd-one-out", GroupQuery, NoOptions, OddOne)
VECTOR = QueryKind("vector", WordQuery, VectorOptions, WordVector)
EMBED = QueryKind("embed", TextQuery, EmbedOptions, TextVector)
