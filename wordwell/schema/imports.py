"""What an import of a vector file may be asked for."""

from typing import Literal

from pydantic import Field

from wordwell.schema.base import Name, Options

ImportFormat = Literal["word2vec-binary", "word2vec-text", "glove", "npz", "fasttext"]
Duplicates = Literal["refuse", "first"]


class ImportRequest(Options):
    """How to take in a vector file."""

    alias: Name | None = Field(None, description="The alias to point at the imported model.")
    format: ImportFormat | None = Field(None, description="Found from the file unless set.")
    limit: int | None = Field(None, ge=1, description="Keep only this many rows, from the first.")
    duplicates: Duplicates | None = Field(
        None, description="If a key has several rows: `refuse` the file (as when unset), or keep the `first`."
    )
