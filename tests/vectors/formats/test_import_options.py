"""fastText's .bin, the first rows of a file, duplicate keys, and whose fault a bad row is."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from tests.vectors.examples import refusal
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model
from wordwell.vectors.store.subwords import fasttext_buckets

ROWS = "the 1 0 0\nking 0 1 0\nthe 5 5 5\nparis 0 0 1\n"


def with_options(folder, content, **options):
    (folder / "file").write_bytes(content.encode() if isinstance(content, str) else content)
    import_vectors(folder / "file", folder / "model", None, Monitor(), Limits(), **options)
    return Model(folder / "model")


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "lee_fasttext_new.bin", "crime-and-punishment.bin"])
def test_a_fasttext_model_gives_gensims_vectors_for_seen_and_unseen_words(imported, name):
    theirs = load_facebook_vectors(datapath(name))
    model = imported(gzip.compress(Path(datapath(name)).read_bytes()))
    assert list(model) == theirs.index_to_key
    words = [word for word in model if word != "</s>"] + ["Unheard-of", "ночлежный", "数学"]
    np.testing.assert_allclose(model[words], theirs[words], atol=1e-5)


@given(st.lists(st.text(min_size=1), min_size=1), st.integers(1, 4), st.integers(1, 6))
def test_ngrams_fall_into_gensims_buckets(words, shortest, longest):
    rows, owners = fasttext_buckets([word.encode() for word in words], np.array([shortest, longest]), 9973)
    for number, word in enumerate(words):
        assert sorted(rows[owners == number]) == sorted(ft_ngram_hashes(word, shortest, longest, 9973))


def test_a_fasttext_model_may_be_limited_but_not_cut_short(tmp_path):
    content = Path(datapath("lee_fasttext_new.bin")).read_bytes()
    assert "cut short" in refusal(with_options, tmp_path, content[: len(content) // 3]).message
    model = with_options(tmp_path, content, limit=5)
    assert len(model) == 5 and model["unheard"].any()


def test_limit_keeps_the_first_rows_of_text_and_of_an_npz(tmp_path):
    assert list(with_options(tmp_path, "900 3\n" + ROWS, limit=2)) == ["the", "king"]
    np.savez(file := io.BytesIO(), words=["a", "b", "c"], vectors=np.eye(3), counts=[9, 8, 7])
    assert with_options(tmp_path, file.getvalue(), limit=2).counts.tolist() == [9, 8]


def test_a_duplicate_key_is_refused_with_the_option_that_keeps_the_first(tmp_path):
    assert "duplicates=first" in refusal(with_options, tmp_path, ROWS).message
    model = with_options(tmp_path, ROWS, duplicates="first")
    assert model[["the", "king", "paris"]].tolist() == np.eye(3).tolist()
    np.testing.assert_array_equal(model.embed("The King."), model.embed("the king"))


def test_an_archive_may_hold_notes_and_the_same_vectors_twice(imported):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in [("meta.json", '{"id": 1}'), ("model.txt", "a 1 2\n"), ("model.vec", "a 1 2\n")]:
            archive.writestr(name, content)
    assert list(imported(file.getvalue())) == ["a"]


def test_the_row_at_fault_is_the_one_blamed(imported):
    assert refusal(imported, "a 1 2\nb 1 2 3\nc 1 2 3\n").fields["row"] == 1
    numbers = np.array([0.5, 2], "<f4").tobytes()
    error = refusal(imported, b"2 2\nRome " + numbers + b"La Paz " + numbers)
    assert error.fields["row"] == 2 and "a space" in error.message
