"""How each corpus of a job was read, for its report and its warnings."""

from typing import Any

from wordwell.schema.warnings import WarningInfo
from wordwell.text.files.containers import Upload

_MOST_SKIPPED_LISTED = 100


class Readings:
    def __init__(self) -> None:
        self._read: list[tuple[Upload, dict[str, Any], int]] = []

    def add(self, upload: Upload, facts: dict[str, Any], files: int) -> None:
        self._read.append((upload, facts, files))

    @property
    def corpora(self) -> list[dict[str, Any]]:
        return [
            {
                "name": upload.source.name,
                **facts,
                "compression": upload.compression,
                "files": files,
                "skipped_files": len(upload.skipped),
                "skipped": upload.skipped[:_MOST_SKIPPED_LISTED],
                "skipped_records": upload.omissions.report(),
            }
            for upload, facts, files in self._read
        ]

    def warnings(self) -> tuple[WarningInfo, ...]:
        return tuple(warning for upload, _, _ in self._read for warning in upload.omissions.warnings())
