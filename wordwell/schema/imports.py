"""What an import of a vector file may be asked for."""

from typing import Literal

from pydantic import Field

from wordwell.schema.base import Name, Options

ImportFormat = Literal["word2vec-binary", "word2vec-text", "glove", "npz"]


class ImportRequest(Options):
    """How to take in a vector file."""

    alias: Name | None = Field(None, description="The alias to point at the imported model.")
    format: ImportFormat | None = Field(None, description="Found from the file unless set.")
