"""What is served for a phrase."""

import numpy as np
import pytest

from tests.training.corpora import topic_sentences, train
from wordwell.training.recipe import rare_phrases
from wordwell.vectors.analysis import alignment


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("chunk", [1, 3, 100])
def test_a_phrase_turns_towards_its_trained_words_by_its_rarity(monkeypatch, chunk):
    monkeypatch.setattr(alignment, "BLOCK_ROWS", chunk)
    keys = ["a", "a_b", "b", "idle", "b_idle_gone", "gone_too", "a_b_a", "_"]
    counts, before = np.array([9, 1000, 9, 9, 5, 5, 20, 5]), np.random.default_rng(0).normal(size=(8, 6))
    after = before.copy()
    rare_phrases.blend_with_words(after, keys, counts, np.array(keys) != "idle")

    a, b = unit(before[0]), unit(before[2])
    expected = before.copy()
    for row, pull in {1: (a + b) / 2 / 500, 4: 0.4 * b, 6: (2 * a + b) / 3 / 10}.items():
        expected[row] = unit(unit(before[row]) + pull) * np.linalg.norm(before[row])
    np.testing.assert_allclose(after, expected)


@pytest.mark.parametrize("phrases", [0, 1])
def test_only_a_model_with_phrases_takes_an_underscore_for_their_mark(tmp_path, phrases):
    sentences = [*topic_sentences(), *[["b1", "a1_a2", "b2"]] * 5]
    model = train(tmp_path, sentences, phrases=phrases, dim=16, epochs=1, vectors="input")
    moved = (model.vectors != model.arrays["input_rows"]).any(axis=1)
    assert model.vocabulary.keys_of(np.flatnonzero(moved)) == ["a1_a2"] * phrases
