"""The small JSON record that describes a model folder and, being written last, marks it as whole."""

import json
import zlib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.schema.warnings import Warnings
from wordwell.text.tokens.pipeline import Pipeline

FORMAT_VERSION = 2  # which added steps to the pipeline, and arrays that change what queries give
MANIFEST_FILE = "manifest.json"

ArrayFile = Annotated[str, Field(pattern=r"^\w+\.npy$")]


class FileRecord(BaseModel):
    bytes: NonNegativeInt
    crc32: NonNegativeInt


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
    warnings: Warnings = []
    files: dict[ArrayFile, FileRecord] = Field(description="Every other file of the folder")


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


def verify_files(folder: Path) -> None:
    """Raise unless every array is as it was written. This reads them whole, so opening a model does not."""
    for name, record in read_manifest(folder).files.items():
        if not (folder / name).exists():
            raise damaged(f"{name} is missing")
        crc32 = 0
        with (folder / name).open("rb") as file:
            while block := file.read(MIB):
                crc32 = zlib.crc32(block, crc32)
            if FileRecord(bytes=file.tell(), crc32=crc32) != record:
                raise damaged(f"{name} does not match its checksum")


def damaged(cause: str) -> WordwellError:
    return WordwellError(
        "model_damaged",
        f"The model is damaged: {cause}. Restore it from a backup, or train or import it again.",
    )
