"""The formats of an export, and what it may be asked for."""

import os
from typing import Literal

from pydantic import Field, field_validator

from wordwell.schema.base import Options

ExportFormat = Literal[
    "word2vec-binary",
    "word2vec-text",
    "glove",
    "npz",
    "projector",
    "synonyms",
    "synonyms-review",
    "neighbours",
]

FILE_TYPES: dict[ExportFormat, tuple[str, str]] = {
    "word2vec-binary": (".bin", "application/octet-stream"),
    "word2vec-text": (".txt", "text/plain; charset=utf-8"),
    "glove": (".glove.txt", "text/plain; charset=utf-8"),
    "npz": (".npz", "application/zip"),
    "projector": (".projector.zip", "application/zip"),
    "synonyms": (".synonyms.txt", "text/plain; charset=utf-8"),
    "synonyms-review": (".review.csv", "text/csv; charset=utf-8"),
    "neighbours": (".neighbours.csv", "text/csv; charset=utf-8"),
}
"""Each format's file ending and media type."""

REJECTED_LIST = "rejected-synonyms"
SYNONYM_WORDS = 50_000  # each is compared with all the others, and rarer words have the least sure neighbours


class ExportOptions(Options):
    words: int | None = Field(
        default=None,
        ge=1,
        le=2**31 - 1,
        description=f"Only the first, most frequent words. Unless set, all; for synonyms, {SYNONYM_WORDS:,}.",
    )
    k: int | None = Field(
        default=None, ge=1, le=100, description="The most synonyms of a word (5), or neighbours (10)."
    )
    min_score: float | None = Field(
        default=None, ge=-1, le=1, description="The least score; for synonyms that are not strict, 0.7."
    )
    strict: bool | None = Field(
        default=None, description="Keep only pairs that are likely to be true synonyms. On, except for items."
    )
    rejected: str | None = Field(
        default=None,
        description=f"The stored list of pairs to leave out; `{REJECTED_LIST}` if there is one. "
        "With no service, a review file.",
    )
    ranking: Literal["similar", "recommend"] = Field(
        default="similar", description="What `neighbours` lists."
    )

    @field_validator("rejected", mode="before")
    @classmethod
    def _path_as_text(cls, given: object) -> object:
        return os.fspath(given) if isinstance(given, os.PathLike) else given


class ExportRequest(ExportOptions):
    format: ExportFormat = "word2vec-binary"
