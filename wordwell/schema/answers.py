"""The answers to queries. The server writes them as plain dicts, and the tests hold it to these."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field

from wordwell.schema.records import Page

T = TypeVar("T")


class FromModel(BaseModel):
    model: str = Field(description="The id of the model that answered.")


class Answer(FromModel):
    matched: dict[str, str] = Field(description="The key that each query word matched.")
    composed: list[str] = Field(description="Query words whose vectors were composed from character n-grams.")


class Scored(BaseModel):
    word: str
    score: float
    attributes: dict[str, str] = Field({}, description="From the model's catalogue, if it has one.")


class Ranking(Answer):
    results: list[Scored]
    unknown: list[str] = Field([], description="Words of the query that are unknown, and were skipped.")
    unknown_in_filter: list[str] = Field(
        [], description="The first 20 unknown words of `allow`, `deny` and `where`."
    )

    @property
    def words(self) -> list[str]:
        return [result.word for result in self.results]


class OddOne(Ranking):
    word: str = Field(description="The odd one, which is also first in `results`.")


class Similarity(Answer):
    score: float


class WordVector(Answer):
    word: str = Field(description="The key that was matched.")
    vector: list[float]


class TextVector(Answer):
    vector: list[float]
    unknown: list[str] = Field(description="Words of the text that have no vector.")


class Failed(BaseModel):
    error: dict[str, Any] = Field(description="As in any error: `code`, `message`, and fields that help.")


class Answers(FromModel, Generic[T]):
    answers: list[T | Failed] = Field(description="One for each query, in order.")


class Word(BaseModel):
    word: str
    count: int | None = Field(description="Occurrences in the corpus; null for imported vectors.")
    row: int
    trained: bool = Field(description="A word that got no training is never ranked.")


class WordPage(Page[Word], FromModel):
    pass
