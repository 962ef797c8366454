"""What an evaluation is asked for, and what it answers."""

from typing import Any

from pydantic import BaseModel, Field

from wordwell.schema.answers import FromModel
from wordwell.schema.base import Options
from wordwell.schema.corpora import CorpusFormat, ReadOptions, Separator
from wordwell.schema.options import TestKind


class TestReading(ReadOptions):
    label: str | None = None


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
    label: str | None = Field(None, max_length=255, description="For `texts`, the column of their labels.")
    encoding: str | None = ReadOptions.model_fields["encoding"]  # type: ignore[assignment]
    separator: Separator | None = Field(None, description="What stands between the keys of `sequences`.")

    def reading(self) -> ReadOptions:
        format: CorpusFormat | None = "sequences" if self.separator else None
        return TestReading(
            format=format, **self.model_dump(include={"field", "label", "encoding", "separator"})
        )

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
