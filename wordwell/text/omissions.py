"""The count of what a reading leaves out: how much, why, and where it first happens."""

from typing import Any

from wordwell.schema.warnings import WarningInfo

_LARGE_SHARE = 0.1

# What a reason means to a user, and the way out. The others, such as returns, are left out by design.
_WORTH_A_WARNING = {
    "empty_field": ("have nothing in the field that is read", "If theirs has another name, rename it"),
    "blank_group": ("name no order or session", "Check the column that is read as group"),
    "blank_item": ("name no item", "Check the column that is read as item"),
    "long_item": ("have an item key that is too long", "Check the column that is read as item"),
    "long_token": ("are too long", "Check the separator, or raise WORDWELL_MAX_TOKEN_BYTES"),
}


class Omissions:
    """Of the records of one upload, or of the tokens of one job."""

    def __init__(self, unit: str = "records") -> None:
        self.total = 0
        """All that were met, whether kept or not."""
        self._unit = unit
        self._by_reason: dict[str, dict[str, Any]] = {}

    def add(self, reason: str, file: str, line: int, count: int = 1) -> None:
        first = {"reason": reason, "count": 0, "file": file, "first_line": line}
        found = self._by_reason.setdefault(reason, first)
        found["count"] += count
        if found["file"] == file:
            found["first_line"] = min(line, found["first_line"])

    def report(self) -> list[dict[str, Any]]:
        return list(self._by_reason.values())

    def warnings(self) -> list[WarningInfo]:
        return [
            WarningInfo(
                code=f"{self._unit}_skipped",
                message=f"{found['count']:,} of the {self.total:,} {self._unit} read {words[0]}, and are "
                f"skipped. The first is at line {found['first_line']:,} of {found['file']}. {words[1]}.",
            )
            for reason, found in self._by_reason.items()
            if (words := _WORTH_A_WARNING.get(reason)) and found["count"] > _LARGE_SHARE * self.total
        ]
