"""A corpus file, how to read it, and how its head was read."""

import dataclasses
from pathlib import Path

from wordwell.schema.corpora import ReadOptions


@dataclasses.dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        """What messages call the file. Its ending is a hint at the format."""
        return self.options.name or self.path.name
