"""What is asked for and what is stored. The API answers with these records as they are."""

from datetime import UTC, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from wordwell.schema.base import Name, Options
from wordwell.schema.options import TrainOptions, TuneOptions
from wordwell.schema.warnings import Warnings

JobKind = Literal["train", "tune", "import"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "canceled"]
T = TypeVar("T")


def now() -> datetime:
    return datetime.now(UTC)


class JobInputs(Options):
    corpus: Name | Annotated[list[Name], Field(min_length=1, max_length=1000)] = Field(
        description="The id of an uploaded corpus, or a list of them."
    )
    items: Name | None = Field(None, description="The id of a catalogue: an upload with `format=items`.")
    alias: Name | None = Field(None, description="The alias to point at the model once it is published.")
    parent: Name | None = Field(None, description="A model to go on training from.")
    align_to: Name | None = Field(None, description="A model whose coordinates the new one is rotated into.")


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
    warnings: Warnings = []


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
    storage: bool = Field(description="The store answers, and this host's disk has room.")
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
