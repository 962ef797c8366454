"""A corpus file and how to read it."""

from dataclasses import dataclass, field
from pathlib import Path

from wordwell.options import ReadOptions


@dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def name(self) -> str:
        """What messages call the file. Its ending is a hint at the format."""
        return self.options.name or self.path.name
