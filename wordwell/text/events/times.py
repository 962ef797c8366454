"""A column of times, however they are written, as numbers that sort."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np
from dateutil import parser

from wordwell.errors import WordwellError

# Minutes and seconds are added by arithmetic, so only each distinct hour goes through the slow parser.
_PARTS = r"^(?P<start>.*?\d):(?P<minutes>\d\d)(?::(?P<seconds>\d\d(?:\.\d+)?))?(?P<end>.*)$"
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2\d\d")
_EPOCH = datetime(1970, 1, 1)


class Times:
    """Reads the times of one job. Whether 3/4/2024 is in March is known only once all are read."""

    def __init__(self) -> None:
        self._hours: dict[str, tuple[float, float]] = {"": (np.nan, np.nan)}
        self._day_first: dict[bool, str] = {}
        """For each order of day and month, a date that can only be read so."""

    def read(self, column: Any, lines: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Seconds with the month first, and what to add if the day is. Blanks are null, and become NaN."""
        import pyarrow

        for kind in (pyarrow.float64(), pyarrow.timestamp("us"), pyarrow.timestamp("us", "UTC")):
            with suppress(pyarrow.ArrowInvalid):
                column[:8].cast(kind)  # a cast that fails takes long to do so
                times = column.cast(kind)
                unit = 1 if kind == pyarrow.float64() else 1e6
                numbers = times if unit == 1 else times.cast("int64")
                return numbers.to_numpy(zero_copy_only=False) / unit, np.zeros(len(column))
        return self._written(column.fill_null(""), lines, name)

    def _written(self, column: Any, lines: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
        import pyarrow.compute as pc

        start, minutes, seconds, end = pc.extract_regex(column, _PARTS).flatten()
        hours = pc.coalesce(pc.binary_join_element_wise(start, end, ":00"), column).dictionary_encode()
        known, which = [], hours.indices.to_numpy()
        for number, hour in enumerate(hours.dictionary.to_pylist()):
            try:
                known.append(self._hours.get(hour) or self._hours.setdefault(hour, self._parsed(hour)))
            except (ValueError, OverflowError):
                row = int(np.argmax(which == number))
                raise WordwellError(
                    "bad_file",
                    f"Line {lines[row]:,} of {name} has {column[row].as_py()[:40]!r} for a time. Write times "
                    "as 2024-03-31 14:05:00 or as numbers, or set time to another column, or to nothing.",
                    line=int(lines[row]),
                    param="time",
                ) from None
        minutes, seconds = (
            pc.utf8_lpad(part.fill_null(""), 1, "0").cast("float64") for part in (minutes, seconds)
        )
        month_first, day_first = np.array(known)[which].T
        return month_first + 60 * minutes.to_numpy() + seconds.to_numpy(), np.nan_to_num(
            day_first - month_first
        )

    def _parsed(self, text: str) -> tuple[float, float]:
        orders = [False]
        if match := _DAY_AND_MONTH.search(text):
            first, second = int(match[1]), int(match[3])
            orders = [True] if match[2] == "." else [False, True]
            if max(first, second) > 12:
                self._day_first.setdefault(first > 12, match.string[match.start() :].split()[0])
        with warnings.catch_warnings(action="ignore"):  # of a zone's name, which is then taken as UTC
            times = [parser.parse(text, default=_EPOCH, dayfirst=order) for order in orders]
        seconds = [time.replace(tzinfo=time.tzinfo or UTC).timestamp() for time in times]
        return seconds[0], seconds[-1]

    def day_comes_first(self) -> bool:
        """Raises if that is in doubt, and changes the order of the events."""
        if len(self._day_first) == 1:
            return True in self._day_first
        readings = sorted((pair, text) for text, pair in self._hours.items() if text)
        swapped = (text for (before, _), (after, text) in pairwise(readings) if before[1] > after[1])
        if example := " and ".join(self._day_first.values()) or next(swapped, "").partition(" ")[0]:
            raise WordwellError(
                "bad_file",
                f"In dates such as {example}, it is not plain whether the day or the month comes first. "
                "Write them as 2024-03-31.",
                param="time",
            )
        return False
