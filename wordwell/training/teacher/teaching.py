"""A trained model, with what the teacher adds to its word vectors and its text vectors."""

import dataclasses
from collections.abc import Iterable

import numpy as np
import regex

from wordwell.progress import Monitor
from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.recipe import fusion
from wordwell.training.recipe.collocates import Collocates
from wordwell.training.recipe.final_vectors import composing_arrays
from wordwell.training.recipe.text_weights import text_weights
from wordwell.training.regression import ROUNDS
from wordwell.training.teacher.encoder import Encoder
from wordwell.training.teacher.texts import fit_rows, sample_texts
from wordwell.training.teacher.words import taught_vectors
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.model import ModelContents
from wordwell.vectors.store.vocabulary import vocabulary_arrays

TAUGHT_WORDS = 100_000  # the first of the model's, and of the corpus's; the teacher takes 20 s over them
TEACHERS_PIECES = 30_000  # whose words get text rows too, so that a query may use words that the corpus lacks
IN_CONTEXT = 1.5  # beside 1 for the word alone; more loses analogies
LISTED_WORDS = 100
_UNSPACED = regex.compile(
    r"(?<=[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]) (?=[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])"
)


def teach(
    contents: ModelContents, corpus: EncodedCorpus, encoder: Encoder, monitor: Monitor
) -> ModelContents:
    assert contents.trained is not None
    in_corpus, words = list(corpus.keys[:TAUGHT_WORDS]), list(contents.keys[:TAUGHT_WORDS])
    known = set(map(corpus.pipeline.folded, encoder.whole_words(TEACHERS_PIECES))) - corpus.pipeline.stop_keys
    row_of = {key: row for row, key in enumerate(dict.fromkeys([*in_corpus, *words, *sorted(known)]))}
    texts = sample_texts(corpus.tokens, contents.options["seed"])
    written = [_written([key], corpus) for key in row_of]
    written += [_written(map(corpus.keys.__getitem__, text.tolist()), corpus) for text in texts]
    pieces = encoder.pieces(written)
    with monitor.stage("teacher", sum(map(len, pieces)), "pieces"):
        alone, targets = np.split(encoder.encode(pieces, monitor), [len(row_of)])

    with monitor.stage("fit", ROUNDS, "rounds"):
        weights = text_weights(corpus.counts, corpus)
        weights = np.pad(
            weights[: len(in_corpus)], (0, len(row_of) - len(in_corpus)), constant_values=weights[-1]
        )
        texts = [np.where(text < len(in_corpus), text, len(row_of)) for text in texts]
        alone = unit_rows(alone - alone.mean(axis=0))
        text_rows = fit_rows(texts, unit_rows(targets), alone, weights, monitor)
        # A word's text row has the sense in which the teacher read it here, such as "stock" in recipes.
        rows = [row_of[word] for word in words]
        taught = alone[rows] + IN_CONTEXT * unit_rows(text_rows[rows])
        whole = np.array([len(pieces[row]) for row in rows]) == len(encoder.pieces([""])[0]) + 1
        counts = 1e6 / np.arange(1, len(contents.keys) + 1) if contents.counts is None else contents.counts
        vectors, trust = taught_vectors(
            contents.vectors, taught, whole, fusion.word_weights(counts, contents.trained), len(corpus.tokens)
        )

    arrays = {name: array for name, array in contents.arrays.items() if name != "text_weights"}
    arrays |= {"text_rows": text_rows.astype(np.float16), **vocabulary_arrays(row_of, "text_")}
    word_of = {key: row for row, key in enumerate(contents.keys)}
    collocates = Collocates(
        corpus.tokens, np.array([word_of.get(key, -1) for key in corpus.keys]), len(word_of)
    )
    collocates.separate(vectors)
    arrays["collocates"] = collocates.pairs()
    arrays["teacher_trust"] = np.pad(trust, (0, len(vectors) - len(trust)))
    if "ngram_hashes" in arrays:
        arrays |= composing_arrays(arrays["input_rows"][contents.trained], vectors[contents.trained])
    own_sense = np.flatnonzero(trust < 0.5)
    report = {
        "texts": len(texts),
        "own_sense_count": len(own_sense),
        "own_sense": [words[row] for row in own_sense[:LISTED_WORDS]],
    }
    return dataclasses.replace(
        contents, vectors=vectors, arrays=arrays, report=contents.report | {"teacher": report}
    )


def _written(keys: Iterable[str], corpus: EncodedCorpus) -> str:
    """Near enough to the text as it was."""
    text = " ".join(keys)
    return _UNSPACED.sub(
        "", text.replace(PHRASE_JOINER, " ") if corpus.pipeline.phrases or corpus.pipeline.terms else text
    )
