"""The small JSON record that describes a model folder and, being written last, marks it as whole."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from wordwell.errors import WordwellError
from wordwell.text.pipeline import Pipeline

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"

ArrayFile = Annotated[str, Field(pattern=r"^\w+\.npy$")]


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    words: PositiveInt
    dim: PositiveInt
    pipeline: Pipeline
    options: dict[str, Any] = {}
    loss: list[float] = []
    held_out_loss: list[float] = []
    report: dict[str, Any] = {}
    files: dict[ArrayFile, NonNegativeInt] = Field(description="The size in bytes of every other file")


def parse_manifest(text: bytes) -> Manifest:
    try:
        record = json.loads(text)
        version = record["format_version"]
        if version > FORMAT_VERSION:
            raise WordwellError(
                "newer_format",
                f"The model is in format {version}, and this wordwell reads up to {FORMAT_VERSION}. "
                "Upgrade wordwell.",
            )
        return Manifest.model_validate(record)
    except (ValueError, KeyError, TypeError):
        raise damaged(f"{MANIFEST_FILE} is not a valid manifest") from None


def read_manifest(folder: Path) -> Manifest:
    try:
        return parse_manifest((folder / MANIFEST_FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise WordwellError(
            "model_not_found", f"{folder.name!r} is not a model folder: it has no {MANIFEST_FILE}."
        ) from None


def damaged(cause: str) -> WordwellError:
    return WordwellError(
        "model_damaged",
        f"The model is damaged: {cause}. Restore it from a backup, or train or import it again.",
    )
