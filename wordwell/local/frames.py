"""A DataFrame, or a Series of texts, as a file that is then read as any other."""

from pathlib import Path
from typing import Any


def is_frame(corpus: Any) -> bool:
    """Whether it is a table of pandas, Polars or Arrow."""
    return hasattr(corpus, "columns") and hasattr(corpus, "shape")


def is_texts(corpus: Any) -> bool:
    """Whether it is a Series or an array of strings, as against one of token lists."""
    if len(getattr(corpus, "shape", ())) != 1:
        return False
    return isinstance(next((cell for cell in corpus if hasattr(cell, "__len__")), None), str)


def write_frame(corpus: Any, path: Path) -> None:
    """As Parquet. Texts become the column `text`."""
    import pyarrow
    import pyarrow.parquet

    def column(cells: Any) -> Any:
        try:
            return pyarrow.array(cells, from_pandas=True)
        except (pyarrow.ArrowException, OverflowError):  # such as codes of which Excel made some numbers
            texts = (None if cell is None or cell != cell else str(cell) for cell in cells)
            return pyarrow.array(texts, pyarrow.string())

    if not is_frame(corpus):
        corpus = {"text": column(corpus if hasattr(corpus, "iloc") else list(corpus))}
    elif hasattr(corpus, "iloc"):
        corpus = {str(name): column(cells) for name, cells in corpus.items()}
    pyarrow.parquet.write_table(pyarrow.table(corpus), path)
