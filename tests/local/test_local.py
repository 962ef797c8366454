"""Training, loading and saving in process."""

import io
import tempfile

import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordwell
from tests.client.samples import GROUPS, QUICK, TOPICS, text_file
from tests.training.corpora import topic_purity, topic_sentences
from wordwell import WordwellError


@pytest.fixture(scope="module")
def model():
    return wordwell.train(topic_sentences(), **QUICK)


def test_files_streams_and_token_lists_give_the_same_vectors(model, tmp_path):
    table = text_file(tmp_path, "id,body\n" + "".join(f"1,{line}\n" for line in TOPICS.splitlines()), "t.csv")
    others = [
        wordwell.train(str(text_file(tmp_path)), **QUICK),
        wordwell.train([table], field="body", **QUICK),
        wordwell.train(io.BytesIO(TOPICS.encode()), **QUICK),
        wordwell.train(iter(topic_sentences()), **QUICK),
    ]
    assert topic_purity(model) == 1
    assert all(np.array_equal(other.vectors, model.vectors) for other in others)


@pytest.mark.parametrize("name", ["folder", "v.bin", "v.txt", "v.vec", "v.glove.txt", "v.npz"])
def test_what_is_saved_loads_the_same_and_can_be_saved_over(model, tmp_path, name):
    model.save(tmp_path / name)
    wordwell.load(tmp_path / name).save(tmp_path / name)
    loaded = wordwell.load(str(tmp_path / name))
    assert list(loaded) == list(model)
    assert np.array_equal(loaded.vectors, model.vectors)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_gensim_reads_what_is_saved_and_finds_the_same_neighbours(model, tmp_path):
    model.save(tmp_path / "v.bin")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert [word for word, _ in theirs.most_similar("a1", topn=3)] == model.similar("a1", 3).words


def test_a_saved_folder_can_be_trained_on(model, tmp_path):
    model.save(tmp_path / "parent")
    assert wordwell.load(tmp_path / "parent").manifest == model.manifest
    child = wordwell.train(topic_sentences("bc"), parent=tmp_path / "parent", align_to=model, **QUICK)
    assert {"a1", "c1"} <= set(child)


def test_saving_never_replaces_a_folder_with_other_files(model, tmp_path):
    model.save(tmp_path)
    notes = text_file(tmp_path, "mine", "notes")
    with pytest.raises(WordwellError, match="other files"):
        model.save(tmp_path)
    assert notes.read_text() == "mine"


def test_nothing_is_left_in_the_temporary_folder_after_success_or_an_interrupt(tmp_path, monkeypatch):
    def interrupt(progress):
        if progress.stage == "train":
            raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        wordwell.train(io.BytesIO(TOPICS.encode()), progress=interrupt)
    trained, loaded = wordwell.train(topic_sentences(), **QUICK), wordwell.load(io.BytesIO(b"a 1 0\nb 1 1\n"))
    assert not list(tmp_path.iterdir())
    assert (topic_purity(trained), loaded.similarity("a", "b")) == (1, pytest.approx(0.5**0.5))


def test_tuning_and_evaluation(tmp_path):
    test = text_file(tmp_path, GROUPS, "groups.tsv")
    tuned = wordwell.tune(topic_sentences(), test, kind="groups", budget_seconds=1, **QUICK)
    assert tuned.manifest.report["tuning"]["trials"]
    assert tuned.evaluate(test, kind="groups", cutoff=12).covered == 12


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [
        (["one sentence " * 50, "and another"], {}, "list of tokens"),
        ([], {}, "no words"),
        ([["a", "b"]], {"vector_size": 5}, "vector_size: there is no such option"),
        ([["a", "b"]], {"field": "text"}, "Leave out field"),
    ],
)
def test_mistakes_are_named(corpus, options, cause):
    with pytest.raises(WordwellError, match=cause):
        wordwell.train(corpus, **options)
