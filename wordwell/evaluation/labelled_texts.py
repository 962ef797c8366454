"""Texts with labels: is the nearest other text one with the same label? TF-IDF is asked the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import Case, TestSet
from wordwell.evaluation.statistics import Estimate, proportion
from wordwell.limits import Limits
from wordwell.schema.queries import EmbedOptions
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents
from wordwell.text.formats.fields import ask_for_field, choose_field, named_field
from wordwell.text.formats.table import Table, text_column
from wordwell.vectors.queries.texts import TextVectors, text_vectors
from wordwell.vectors.store.folder import ModelFolder

LABEL_HEADINGS = "label", "category", "class", "intent", "topic", "tag", "target"
MOST_TEXTS, MOST_ASKED, ASKED_AT_ONCE = 20_000, 5000, 500  # a larger file is sampled evenly


def read_labelled_texts(source: Source, field: str | None, label: str | None, limits: Limits) -> TestSet:
    """Rows with no text or no label are left out, and so are repeats, which any method gets right."""
    cases: dict[Case, None] = {}
    size = 0
    with Upload(source, limits) as upload:
        for table in (document.table for document in read_documents(upload) if document.table):
            for batch in table.batches(_columns(table, field, label)):
                texts, labels = (text_column(column).to_pylist() for column in batch.columns)
                cases |= {
                    Case((text,), name.casefold()): None
                    for text, name in zip(texts, labels, strict=True)
                    if text and name
                }
                if (size := size + sum(map(len, texts))) > limits.body_bytes:
                    raise limits.exceeded("body_bytes", "The size of the test file")
    if len({case.label for case in cases}) < 2:
        raise WordwellError(
            "bad_file",
            "The test file needs texts with two labels or more. Write one text and its label a row.",
        )
    return TestSet("texts", tuple(cases)[:: -(-len(cases) // MOST_TEXTS)])


def _columns(table: Table, field: str | None, label: str | None) -> list[str]:
    label = label and named_field(list(table.sample), label, table.name, "label")
    text = choose_field(
        {name: cells for name, cells in table.sample.items() if name != label}, field, table.name, False
    )
    others = [name for name in table.sample if name != text]
    if not others:
        message = f"{table.name} has texts but no column of labels. Write one text and its label a row."
        raise WordwellError("bad_file", message)
    likely = (
        [label] if label else [name for name in others if name.strip().lower() in LABEL_HEADINGS] or others
    )
    if len(likely) != 1:
        raise ask_for_field(f"No one column of {table.name} plainly holds the labels.", likely, "label")
    return [text, likely[0]]


def score_texts(model: ModelFolder, cases: Sequence[Case]) -> tuple[Estimate, int, dict[str, Any]]:
    """The score, the number of texts that have a vector, and the detail. One that has none is a miss."""
    found = text_vectors(model, [case.words[0] for case in cases], EmbedOptions())
    labels = np.unique([case.label for case in cases], return_inverse=True)[1]
    asked = np.arange(len(cases))[:: -(-len(cases) // MOST_ASKED)]

    def hits(rows: Any) -> np.ndarray:
        right = []
        for part in np.array_split(asked, -(-len(asked) // ASKED_AT_ONCE)):
            cosines = rows[part] @ rows.T
            cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
            cosines[np.arange(len(part)), part] = -1
            right.append((labels[cosines.argmax(axis=1)] == labels[part]) & (cosines.max(axis=1) > 0))
        return np.concatenate(right)

    baselines = {
        "tf_idf": proportion(hits(_tf_idf(found))).score,
        "most_common_label": float(np.bincount(labels).max() / len(labels)),
    }
    return (
        proportion(hits(found.matrix)),
        int(found.matrix.any(axis=1).sum()),
        {"asked": len(asked), "baselines": baselines},
    )


def _tf_idf(found: TextVectors) -> csr_array:
    """Of the same tokens, with (1 + log tf) · (1 + log((1 + texts) / (1 + df))), at unit length."""
    known, texts = found.ids >= 0, len(found.matrix)
    bags = csr_array(
        (np.ones(known.sum()), (np.cumsum(~known)[known], found.ids[known])), (texts, len(found.keys))
    )
    bags.data = (1 + np.log(bags.data)) * (1 + np.log((1 + texts) / (1 + np.bincount(bags.indices))))[
        bags.indices
    ]
    bags.data /= np.repeat(np.sqrt((bags**2).sum(axis=1)), np.diff(bags.indptr))
    return bags
