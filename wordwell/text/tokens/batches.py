"""A batch of texts as numbered keys, at the speed at which a corpus is read."""

from collections.abc import Callable, Sequence

import numpy as np

from wordwell.text.tokens.interning import END, Interner
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.tokenizing import PieceScanner, PieceTokenizer

FEWEST_TO_SCAN = 16  # fewer texts are split sooner than the tables are made

Text = str | Sequence[str]
"""A text, or its tokens."""


def number_tokens(
    texts: Sequence[Text], pipeline: Pipeline, known: Callable[[str], bool]
) -> tuple[list[str], np.ndarray]:
    """The distinct keys, and the texts as int32 places among them, each followed by END."""
    by_pieces = not (
        pipeline.phrases or pipeline.terms or pipeline.stop_words or "find_keys" in pipeline.steps
    )
    if by_pieces and len(texts) >= FEWEST_TO_SCAN and all(isinstance(text, str) for text in texts):
        lines = (pipeline.prepared_text(text).replace("\n", " ") for text in texts)  # type: ignore[arg-type]
        block, vocabulary = "\n".join([*lines, ""]).encode(errors="replace"), Interner()
        ids = PieceTokenizer(pipeline, vocabulary).token_ids(PieceScanner().scan(block))
        return [vocabulary[number].decode() for number in range(vocabulary.count)], ids
    numbers: dict[str, int] = {}
    places = []
    for text in texts:
        tokens = pipeline.tokenize(text, known) if isinstance(text, str) else text
        places += [*(numbers.setdefault(token, len(numbers)) for token in tokens), END]
    return list(numbers), np.array(places, np.int32)
