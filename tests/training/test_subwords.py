"""Character n-grams, and the vectors that they give to unseen words."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.corpora import train
from wordwell.errors import WordwellError
from wordwell.vectors.store.subwords import ngram_hashes

STEMS = [["cook", "bake", "roast", "grill"], ["sail", "swim", "paddle", "float"]]


def ngrams(word):
    marked = ["start", *word, "end"]
    spans = (marked[at : at + size] for size in range(1, 7) for at in range(len(marked) - size + 1))
    return [tuple(span) for span in spans if len(span) >= 3 or span[0] in "中文"]


@given(st.lists(st.text("añ<>中文\0", min_size=1, max_size=9), max_size=6))
def test_equal_ngrams_and_only_those_have_equal_hashes(words):
    hashes, owners = ngram_hashes(words)
    counted = [Counter(hashes[owners == at].tolist()) for at in range(len(words))]
    for word, mine in zip(words, counted, strict=True):
        for other, theirs in zip(words, counted, strict=True):
            assert (mine & theirs).total() == (Counter(ngrams(word)) & Counter(ngrams(other))).total()


@pytest.mark.parametrize("vectors", ["input", "average", "concat"])
def test_unseen_and_misspelt_words_land_among_their_kin(tmp_path, vectors):
    random = np.random.default_rng(0)
    sentences = [
        [random.choice(STEMS[at % 2]) + random.choice(["", "ing", "s"]) for _ in range(6)]
        for at in range(1500)
    ]
    model = train(tmp_path, sentences, subwords=True, dim=16, epochs=3, subsample=0, vectors=vectors)
    for word, topic in [("roasted", 0), ("griling", 0), ("paddler", 1), ("swimmer", 1)]:
        assert word not in model
        assert all(near.startswith(tuple(STEMS[topic])) for near in model.similar(word, 8).words)
    with pytest.raises(WordwellError, match="zzzz"):
        model.vector("zzzz")


def test_output_rows_are_left_out_of_what_is_served_by_default(tmp_path):
    """Only a known word has one, so it would set a word apart from its misspellings."""
    model = train(
        tmp_path, [[stem + "ing" for stem in stems] for stems in STEMS] * 500, subwords=True, dim=16
    )
    inputs = np.asarray(model.arrays["input_rows"])
    np.testing.assert_allclose(model.vectors, inputs - inputs.mean(axis=0), atol=1e-5)
