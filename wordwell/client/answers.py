"""The answers to queries, with the API's own field names."""

from pydantic import BaseModel

from wordwell.evaluation import records


class Answer(BaseModel):
    model: str
    """The id of the model that answered."""
    matched: dict[str, str]
    """The key that each query word matched."""
    composed: list[str]
    """Query words whose vectors were composed from character n-grams."""


class Scored(BaseModel):
    word: str
    score: float


class Ranking(Answer):
    results: list[Scored]

    @property
    def words(self) -> list[str]:
        return [result.word for result in self.results]


class OddOne(Ranking):
    word: str


class Similarity(Answer):
    score: float


class WordVector(Answer):
    word: str
    vector: list[float]


class TextVector(Answer):
    vector: list[float]
    unknown: list[str]


class Word(BaseModel):
    word: str
    count: int | None
    row: int
    trained: bool


class Evaluation(records.Evaluation):
    model: str
