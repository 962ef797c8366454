"""The formats of an export, and what it may be asked for."""

from typing import Literal

from pydantic import Field

from wordwell.schema.base import Options

ExportFormat = Literal["word2vec-binary", "word2vec-text", "glove", "npz", "projector", "synonyms"]

FILE_TYPES: dict[ExportFormat, tuple[str, str]] = {
    "word2vec-binary": (".bin", "application/octet-stream"),
    "word2vec-text": (".txt", "text/plain; charset=utf-8"),
    "glove": (".glove.txt", "text/plain; charset=utf-8"),
    "npz": (".npz", "application/zip"),
    "projector": (".projector.zip", "application/zip"),
    "synonyms": (".synonyms.txt", "text/plain; charset=utf-8"),
}
"""Each format's file ending and media type."""

SYNONYM_WORDS = 50_000  # each is compared with all the others, and rarer words have the least sure neighbours


class ExportOptions(Options):
    words: int | None = Field(
        default=None,
        ge=1,
        le=2**31 - 1,
        description=f"Only the first, most frequent words. Unless set, all; for synonyms, {SYNONYM_WORDS:,}.",
    )
    k: int = Field(default=5, ge=1, le=100, description="The most synonyms of one word.")
    min_score: float = Field(default=0.7, ge=-1, le=1, description="The least cosine of a synonym.")


class ExportRequest(ExportOptions):
    format: ExportFormat = "word2vec-binary"
