"""How each corpus of a job was read, for its report and its warnings."""

from typing import Any

from wordwell.schema.warnings import WarningInfo
from wordwell.text.files.containers import Upload
from wordwell.text.omissions import Omissions

_MOST_SKIPPED_LISTED = 100


class Readings:
    def __init__(self) -> None:
        self._read: list[tuple[Upload, dict[str, Any], int]] = []
        self.of_lists = Omissions()
        """What is left out of token lists, which come from no file."""

    def add(self, upload: Upload, facts: dict[str, Any], files: int) -> None:
        self._read.append((upload, facts, files))

    @property
    def corpora(self) -> list[dict[str, Any]]:
        if skipped := self.of_lists.report():
            return [{"name": "the sentences", "skipped_records": skipped}]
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
        of_files = (warning for upload, _, _ in self._read for warning in upload.warnings)
        return tuple(dict.fromkeys([*of_files, *self.of_lists.warnings()]))
