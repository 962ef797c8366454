"""What is asked and answered about a model as a whole: its score on a test, its drift and its map."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from wordwell.schema.answers import FromModel
from wordwell.schema.base import Options
from wordwell.schema.corpora import CorpusFormat, ReadOptions, Separator
from wordwell.schema.options import TestKind


class EvaluateOptions(Options):
    kind: TestKind | None = Field(None, description="What the file holds; found from it where that is plain.")
    cutoff: int | None = Field(
        None, ge=1, le=2**31 - 1, description="Use only the first words; 300,000, or all for `sequences`."
    )
    case_sensitive: bool | None = Field(None, description="Tell `Apple` from `apple`. Items always are.")
    k: int | None = Field(
        None, ge=1, le=100, description="Neighbours that count as a hit in `sequences`; 10."
    )
    field: str | None = ReadOptions.model_fields["field"]  # type: ignore[assignment]
    encoding: str | None = ReadOptions.model_fields["encoding"]  # type: ignore[assignment]
    separator: Separator | None = Field(None, description="What stands between the keys of `sequences`.")

    def reading(self) -> ReadOptions:
        format: CorpusFormat | None = "sequences" if self.separator else None
        return ReadOptions(format=format, field=self.field, encoding=self.encoding, separator=self.separator)

    def scoring(self) -> dict[str, Any]:
        return self.model_dump(include={"cutoff", "case_sensitive", "k"}, exclude_none=True)


class Evaluation(BaseModel):
    kind: TestKind
    metric: str = Field(description="What `score` is: `accuracy`, `spearman` or `hit_rate`.")
    score: float = Field(description="From 0 to 1, or a correlation; 0 if nothing is covered.")
    interval: tuple[float, float] = Field(description="The score's 95% confidence interval.")
    coverage: float = Field(description="The share of cases whose words the model knows.")
    covered: int
    total: int
    missing: list[str] = Field(description="The unknown words that cost the most cases.")
    detail: dict[str, Any]


class ModelEvaluation(Evaluation, FromModel):
    pass


class MovedWord(BaseModel):
    word: str
    score: float = Field(description="Standard deviations above the distance usual at its frequency.")
    distance: float = Field(description="1 − cosine of its two vectors, once the models are aligned.")
    usual_distance: float = Field(description="The median distance of words about as frequent.")
    count_before: int | None
    count_after: int | None
    before: list[str] = Field(description="Its nearest words in the earlier model.")
    after: list[str] = Field(description="Its nearest words in the later model.")


class Drift(BaseModel):
    compared: int = Field(description="How many words were compared.")
    median_distance: float
    results: list[MovedWord]


class ModelDrift(Drift, FromModel):
    model_config = ConfigDict(validate_by_name=True)

    earlier: str = Field(alias="from", description="The id of the model it was compared with.")


class Point(BaseModel):
    word: str
    x: float = Field(description="From −1 to 1, on the same scale as `y`.")
    y: float
    cluster: int = Field(description="From 0, the largest first.")
    count: int | None
    score: float | None = Field(description="The cosine to the word at the centre of a neighbourhood.")


class WordMap(BaseModel):
    word: str | None = Field(description="The key that the word matched; it is the first point.")
    clusters: int
    points: list[Point] = Field(description="The most frequent first, or the nearest first.")


class ModelMap(WordMap, FromModel):
    pass
