"""The count of what a reading leaves out: how much, why, and where it first happens."""

from typing import Any

from wordwell.schema.warnings import WarningInfo

_LARGE_SHARE = 0.1

# What each reason means to a user, and the way out. None marks what is left out by design.
_REASONS = {
    "empty_field": ("have nothing in the field that is read", "If their field has another name, rename it"),
    "blank_group": ("name no order or session", "Check the column that was read as group"),
    "blank_item": ("name no item", "Check the column that was read as item"),
    "long_item": ("have an item key that is too long", "Check the column that was read as item"),
    "return": None,
    "repeated": None,
    "not_an_article": None,
}


class Omissions:
    """Of one upload."""

    def __init__(self) -> None:
        self.records = 0
        """All that were met, whether kept or not."""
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
                code="records_skipped",
                message=f"{found['count']:,} of {self.records:,} records {words[0]}, and are skipped. "
                f"The first is at line {found['first_line']:,} of {found['file']}. {words[1]}.",
            )
            for reason, found in self._by_reason.items()
            if (words := _REASONS[reason]) and found["count"] > _LARGE_SHARE * self.records
        ]
