"""A corpus file, how to read it, and how its head was read."""

import dataclasses
from pathlib import Path

from pydantic import BaseModel, Field

from wordwell.options import CorpusFormat, ReadOptions, Separator


@dataclasses.dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        """What messages call the file. Its ending is a hint at the format."""
        return self.options.name or self.path.name


class Preview(BaseModel):
    """How the head of an upload was read. The facts are those of its first file with any token."""

    format: CorpusFormat
    field: str | None = Field(None, description="The column or field that is read.")
    encoding: str | None = None
    compression: str | None = Field(None, description="Such as `gz`, `zip` or `tar.xz`.")
    files: list[str] = Field([], description="The first files of an archive that are read.")
    skipped: list[str] = Field([], description="Binary files among those, which are left out.")
    separator: Separator | None = Field(None, description="What separates the keys of a sequence.")
    wrapped: bool = Field(False, description="Lines are hard-wrapped, so only a blank one ends a sentence.")
    sentences: list[list[str]] = Field(description="The first sentences as tokens, by the default rules.")
    hint: str | None = Field(None, description="Advice, if the file looks to be misread.")
