"""A catalogue's columns, by row of a model. Each distinct value is stored once."""

from collections.abc import Mapping, Sequence

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.store.vocabulary import Vocabulary, vocabulary_arrays


def attribute_arrays(columns: Mapping[str, Sequence[str]], words: int) -> dict[str, np.ndarray]:
    """The first values are the headings; a blank cell is −1."""
    numbers = {heading: number for number, heading in enumerate(columns)}
    cells = np.empty((words, len(columns)), np.int32)
    for column, values in enumerate(columns.values()):
        cells[:, column] = [numbers.setdefault(value, len(numbers)) if value else -1 for value in values]
    return {"attributes": cells, **vocabulary_arrays(numbers, "attribute_")}


class Attributes:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._cells, self._values = arrays["attributes"], Vocabulary(arrays, "attribute_")
        self.headings = self._values[: self._cells.shape[1]]

    def of(self, rows: np.ndarray) -> list[dict[str, str]]:
        """Without the blank ones."""
        cells = self._cells[rows]
        values = iter(self._values.keys_of(cells[cells >= 0].tolist()))
        return [
            {heading: next(values) for heading, cell in zip(self.headings, line, strict=True) if cell >= 0}
            for line in cells.tolist()
        ]

    def matching(self, conditions: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """The rows that have one of the values given for each column, and the conditions that none meets."""
        wanted: dict[int, list[int]] = {}
        unmet = []
        for condition in conditions:
            column, value = self._split(condition)
            number = self._values.row_of(value) if value else -1
            wanted.setdefault(column, []).extend([] if number is None else [number])
            if number is None:
                unmet.append(condition)
        rows = np.ones(len(self._cells), bool)
        for column, numbers in wanted.items():
            rows &= np.isin(self._cells[:, column], numbers)
        return rows, unmet

    def _split(self, condition: str) -> tuple[int, str]:
        """Both a heading and a value may hold a colon."""
        for heading in sorted(self.headings, key=len, reverse=True):
            if condition.startswith(f"{heading}:"):
                return self.headings.index(heading), condition[len(heading) + 1 :]
        message = f"where: write COLUMN:VALUE, with one of the columns {', '.join(self.headings)}."
        raise WordwellError("invalid_request", message, param="where")
