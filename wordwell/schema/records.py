"""What is asked for and what is stored. The API answers with these records as they are."""

from datetime import UTC, datetime
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from wordwell.schema.aliases import Comparison, Promote
from wordwell.schema.base import Name, Options
from wordwell.schema.options import TrainOptions, TuneOptions
from wordwell.schema.warnings import Warnings

JobKind = Literal["train", "tune", "import"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "canceled"]
Promoted = Annotated[
    bool | None, Field(description="Whether the job moved its alias to the model; null if it has no alias.")
]
T = TypeVar("T")


def now() -> datetime:
    return datetime.now(UTC)


class JobInputs(Options):
    corpus: Name | Annotated[list[Name], Field(min_length=1, max_length=1000)] = Field(
        description="The id of an uploaded corpus, or a list of them."
    )
    items: Name | None = Field(
        None,
        description="The id of a catalogue: an upload with `format=items`.",
    )
    alias: Name | None = Field(None, description="The alias to point at the model once it is published.")
    parent: Name | None = Field(None, description="A model to go on training from.")
    align_to: Name | None = Field(None, description="A model whose coordinates the new one is rotated into.")
    promote: Promote = Field(
        "always", description="Move the alias always, or only if the new model is as good as its present one."
    )
    promote_test: Name | None = Field(
        None, description="The id of an uploaded test to compare the two on; else data is held out."
    )
    keep_models: int | None = Field(
        None, ge=0, le=1000, description="How many of the alias's earlier models stay; all unless set."
    )

    @model_validator(mode="after")
    def _promotion_needs_an_alias(self) -> Self:
        if not self.alias and (self.promote != "always" or self.promote_test or self.keep_models is not None):
            raise ValueError("promote, promote_test and keep_models are about an alias, so set alias too")
        return self


class TrainRequest(TrainOptions, JobInputs):
    """What to train on, and how. Only `corpus` is required."""


class TuneRequest(TuneOptions, JobInputs):
    """What to train on, and how long to search. Training options that are set stay fixed."""


class Page(BaseModel, Generic[T]):
    results: list[T]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


class ModelInfo(BaseModel):
    id: str
    aliases: list[str] = []
    created_at: datetime
    job: str = Field(description="The job that made it.")
    corpus: list[str]
    items: str | None = None
    parent: str | None
    align_to: str | None
    words: int
    dim: int
    bytes: int
    options: dict[str, Any] = Field(description="The values that were used.")
    loss: list[float] = Field(description="The mean loss of each epoch.")
    held_out_loss: list[float]
    report: dict[str, Any]
    promoted: Promoted = None
    comparison: Comparison | None = None
    warnings: Warnings = []


class Verified(BaseModel):
    model: str = Field(description="The model whose files all match their checksums.")


class Alias(BaseModel):
    name: str
    model: str


class AliasTarget(Options):
    model: str = Field(description="A model's id, or another alias of it.", examples=["default"])


class ErrorInfo(BaseModel):
    """A stable code, a message that names the cause and the way out, and any fields that help."""

    model_config = ConfigDict(extra="allow")

    code: str
    message: str


class Progress(BaseModel):
    stage: str
    done: float = 0
    total: float | None = None
    unit: str = ""
    rate: float | None = None
    seconds_left: float | None = None
    loss: list[float] = []
    held_out_loss: list[float] = []


class Job(BaseModel):
    id: str
    kind: JobKind
    status: JobStatus = "queued"
    progress: Progress = Progress(stage="queued")
    model: str | None = Field(None, description="The id of the model, once the job has succeeded.")
    error: ErrorInfo | None = None
    warnings: Warnings = []
    timings: dict[str, float] = Field({}, description="Seconds by stage; the training loop is `train`.")
    corpus: list[str] = []
    items: str | None = None
    alias: str | None = None
    parent: str | None = None
    updates_alias: bool = Field(
        False, description="`parent` was given as the job's own alias, so it is looked up as the job starts."
    )
    align_to: str | None = None
    promote: Promote = "always"
    promote_test: str | None = None
    keep_models: int | None = None
    promoted: Promoted = None
    comparison: Comparison | None = None
    idempotency_digest: str | None = Field(None, description="The SHA-256 that stands for its retry key.")
    options: dict[str, Any] = Field({}, description="The options that were asked for.")
    attempts: int = Field(0, description="How often a worker has taken it up.")
    created_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None

    @property
    def is_final(self) -> bool:
        return self.status not in ("queued", "running")


class Health(BaseModel):
    status: Literal["ok"]


class Readiness(BaseModel):
    ready: bool = Field(description="Able both to train and to answer.")
    storage: bool = Field(description="The store answers, and the disk has room for the jobs.")
    queue: bool = Field(description="Redis answers. Queries do not need it.")
    workers: int = Field(description="Live workers.")


class Figures(BaseModel):
    """The state of all workers together, for metrics. Counts start again when Redis is wiped."""

    queued: int
    running: int
    workers: int
    tokens_per_second: float
    finished: dict[tuple[str, str], int] = Field(description="Jobs by kind and final status.")
    failures: dict[str, int] = Field(description="Failed jobs by error code.")
    interruptions: int = Field(description="Attempts that ended with no outcome.")
    stage_seconds: dict[str, float] = Field(description="Time that finished jobs spent, by stage.")
    alias_ages: dict[str, float] = Field(description="Seconds since each alias last moved.")
