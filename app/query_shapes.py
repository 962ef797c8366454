"""The parameters and answers that the query routes share."""

from collections.abc import Mapping
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from wordwell.vectors.lookup import Entries, composed_words, matched_keys
from wordwell.vectors.queries import Filter, Neighbours

T = TypeVar("T")

Words = Annotated[list[str], Field(fail_fast=True)]
ModelName = Annotated[str | None, Field(description="An id or an alias; `default` unless given.")]
ResultCount = Annotated[int, Query(ge=1, description="How many results; more than there are gives all.")]
Allow = Annotated[Words | None, Query(description="Only these words may answer.")]
Deny = Annotated[Words | None, Query(description="These words may not answer.")]
MinCount = Annotated[int | None, Query(ge=0, le=2**53, description="Only words that occur this often.")]
MinScore = Annotated[float | None, Query(ge=-1e9, le=1e9, description="Only scores at least this high.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Batch(Body, Generic[T]):
    model: ModelName = None
    queries: list[T] = Field(min_length=1, fail_fast=True)


class RankingBatch(Batch[T], Generic[T]):
    k: ResultCount = 10
    allow: Allow = None
    deny: Deny = None
    min_count: MinCount = None
    min_score: MinScore = None

    @property
    def filter(self) -> Filter:
        return Filter(self.allow, self.deny, self.min_count, self.min_score)


class WordQuery(Body):
    word: str


class FromModel(BaseModel):
    model: str = Field(description="The id of the model that answered.")


class Matched(BaseModel):
    matched: dict[str, str] = Field(description="The key that each query word matched.")
    composed: list[str] = Field(description="Query words whose vectors were composed from character n-grams.")


class Scored(BaseModel):
    word: str
    score: float


class Ranked(Matched):
    results: list[Scored]


class RankedAnswer(Ranked, FromModel):
    pass


class Failed(BaseModel):
    error: dict[str, Any] = Field(description="As in any error: `code`, `message`, and fields that help.")


class Answers(FromModel, Generic[T]):
    answers: list[T | Failed] = Field(description="One for each query, in order.")


def word_like(value: str | list[str]) -> Any:
    """A query word, with an example that Swagger UI can send as it stands."""
    description = "The exact key is tried first, then the model's own case and Unicode folding."
    return Query(description=description, openapi_examples={"example": {"value": value}})


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


def matched(entries: Entries) -> dict[str, Any]:
    return {"matched": matched_keys(entries), "composed": composed_words(entries)}


def ranked(neighbours: Neighbours) -> dict[str, Any]:
    results = [{"word": word, "score": score} for word, score in neighbours]
    return {"results": results, **matched(neighbours.entries)}


def answer(model_id: str, fields: Mapping[str, Any]) -> Response:
    """Plain dicts go straight to JSON; the classes above describe them, and the tests hold them to it."""
    return Response(to_json({"model": model_id, **fields}), media_type="application/json")
