"""Going on from a parent, and rotating onto an older model."""

import numpy as np
import pytest

from tests.training.corpora import MODES, every_mode_id, topic_purity, topic_sentences, train
from wordwell.errors import WordwellError
from wordwell.text.files.source import Source
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.model import Model, ModelContents, write_model

OLD, NEW = topic_sentences("ab"), topic_sentences("ca", seed=1)
SMALL = {"dim": 16, "epochs": 10, "subsample": 0}


def cosines(one, other, words):
    return np.array([one.vector(word, normalize=True) @ other.vector(word, normalize=True) for word in words])


@pytest.mark.parametrize("mode", MODES, ids=every_mode_id)
@pytest.mark.parametrize("more", [NEW, topic_sentences("ba", seed=2)], ids=["new-words", "no-new-words"])
def test_rows_carry_over_with_their_meaning_and_the_parent_is_untouched(tmp_path, mode, more):
    parent = train(tmp_path, OLD, **SMALL, **mode)
    before = {file: file.read_bytes() for file in parent.folder.iterdir()}
    still = train(tmp_path, more, parent, learning_rate=1e-9, epochs=1)
    rows = [still.find(word) for word in parent]
    outputs = np.arange(len(parent) - 1) if mode["objective"] == "hierarchical" else rows
    np.testing.assert_allclose(still.arrays["input_rows"][rows], parent.arrays["input_rows"], atol=1e-5)
    np.testing.assert_allclose(still.arrays["output_rows"][outputs], parent.arrays["output_rows"], atol=1e-5)

    child = train(tmp_path, more, parent, subsample=0, epochs=10)
    assert set(child) == {word for sentence in OLD + more for word in sentence}
    assert {name: child.manifest.options[name] for name in mode} == mode
    assert child.counts.sum() == sum(map(len, OLD + more)) and (np.diff(child.counts) <= 0).all()
    assert topic_purity(child, list(parent)) == topic_purity(child, list({*np.ravel(more).tolist()})) == 1
    assert before == {file: file.read_bytes() for file in parent.folder.iterdir()}


def test_an_imported_parent_gains_words_and_keeps_its_own(tmp_path):
    trained = train(tmp_path, OLD, vectors="input", **SMALL)
    keys = [word.upper() for word in trained]
    write_model(
        tmp_path / "imported",
        ModelContents(keys, trained.vectors, Pipeline(tokenizer="whitespace", lowercase=False)),
    )
    parent = Model(tmp_path / "imported")
    (tmp_path / "text").write_text("".join(f"{' '.join(sentence).upper()}.\n" for sentence in NEW))
    child = train(tmp_path, [Source(tmp_path / "text")], parent, subsample=0, epochs=10)
    assert list(child)[: len(keys)] == keys and len(child) == 36
    assert cosines(parent, child, [key for key in keys if key[0] == "B"]).min() > 0.9999
    assert cosines(parent, child, [key for key in keys if key[0] == "A"]).min() > 0.6
    assert topic_purity(child) > 0.95


@pytest.mark.parametrize("parent_has_subwords", [False, True])
def test_subwords_start_from_the_parents_vectors(tmp_path, parent_has_subwords):
    parent = train(tmp_path, OLD, subwords=parent_has_subwords, **SMALL)
    still = train(tmp_path, NEW, parent, subwords=True, learning_rate=1e-9, epochs=1)
    rows = [still.find(word) for word in parent]
    np.testing.assert_allclose(still.arrays["input_rows"][rows], parent.arrays["input_rows"], atol=1e-4)


@pytest.mark.parametrize("clash", [{"dim": 17}, {"objective": "hierarchical"}])
def test_options_that_the_parents_rows_cannot_serve_are_refused(tmp_path, clash):
    with pytest.raises(WordwellError) as caught:
        train(tmp_path, NEW, train(tmp_path, OLD, **SMALL), **clash)
    assert [caught.value.fields["param"]] == list(clash)


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize(("named", "least"), [({"architecture": "skipgram"}, 0.9), ({}, 0.55)])
def test_an_aligned_retrain_is_comparable_with_the_old_model(tmp_path, subwords, named, least):
    """The words of a topic differ only by chance, and the default recipe spreads them further."""
    sentences, options = (
        topic_sentences("abcde"),
        SMALL | named | {"subwords": subwords, "deterministic": True},
    )
    old = train(tmp_path, sentences, seed=1, **options)
    free, aligned = (train(tmp_path, sentences, align_to=target, seed=2, **options) for target in (None, old))
    words = [*old, *["a10x"] * subwords]
    assert cosines(old, free, words).mean() < 0.6
    assert cosines(old, aligned, words).min() > least and cosines(old, aligned, words).mean() > 0.85
    np.testing.assert_allclose(aligned[words] @ aligned[words].T, free[words] @ free[words].T, atol=1e-3)


def test_aligning_to_another_width_is_refused(tmp_path):
    with pytest.raises(WordwellError, match="16 numbers"):
        train(tmp_path, OLD, align_to=train(tmp_path, OLD, **SMALL), dim=16, vectors="concat")
