"""What users of gensim, pandas and scikit-learn expect of a model in Python."""

import gzip
import inspect
import itertools
import os
import pickle
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import wordwell
from tests.client.samples import QUICK, TOPICS, VECTORS, WORDS, text_file, vector_file
from tests.training.corpora import topic_sentences
from tests.vectors.examples import assert_same_ranking, refusal, saved, trained_contents
from wordwell import WordwellError
from wordwell.cli import serve
from wordwell.local import model as local


@pytest.fixture(scope="module")
def model():
    return wordwell.train(topic_sentences(), **QUICK)


@pytest.fixture(scope="module")
def served(server, tmp_path_factory):
    """A client, and the id of a model of the sample vectors."""
    with wordwell.Client(server.url, "") as client:
        yield client, client.wait(client.import_vectors(vector_file(tmp_path_factory.mktemp("served")))).id


def test_integer_nodes_are_asked_for_as_integers():
    walks = (np.arange(200)[:, None] + np.arange(10)) % 40
    model = wordwell.train(walks.tolist(), format="sequences", dim=16, min_count=0, threads=1)
    assert 0 in model and np.int64(39) in model and 40 not in model and None not in model
    for nodes in list(range(16)), np.arange(16):
        assert model.similar(nodes) == model.similar([str(node) for node in range(16)])
    assert model.similar({3: 2, 5: 1}, deny=[4]) == model.similar({"3": 2, "5": 1}, deny=["4"])
    assert np.array_equal(model[[3, 5]], [model[3], model.vector(np.int32(5))])
    assert model.analogy(1, 2, 3) == model.analogy("1", "2", "3")
    assert model.similarity(1, [2, 3]) == model.similarity("1", ["2", "3"])
    assert model.recommend([3, 5], deny=[4]) == model.recommend(["3", "5"], deny=["4"]) != model.recommend()
    assert model.context([1, 2]) == model.context(["1", "2"])
    assert [point.word for point in model.map([1, 2]).points] == ["1", "2"]


def test_integers_are_a_vector_only_to_a_model_of_words():
    vectors = [[1, 0], [0, 1], [1, 1]]
    assert wordwell.from_arrays(["a", "0", "1"], vectors).similar([1, 0], 1).words == ["a"]
    assert wordwell.from_arrays([2, 0, 1], vectors).similar([1, 0]).matched == {"1": "1", "0": "0"}


def test_min_count_0_keeps_every_word():
    assert "once" in wordwell.train([*topic_sentences(), ["once", "a1"]], min_count=0, **QUICK)


def test_a_pickle_holds_the_whole_model(model):
    copy = pickle.loads(pickle.dumps(model))
    assert copy.manifest == model.manifest  # which has the checksum of every array
    assert copy.similar("a1") == model.similar("a1")


def test_a_model_works_in_a_pipeline_on_other_processes(model):
    texts = [*topic_sentences()[:60], [], ["absent"]]
    labels = [bool(text) and text[0][0] == "a" for text in texts[:60]] + [False, False]
    pipeline = make_pipeline(FunctionTransformer(model.embed), LogisticRegression())
    assert cross_val_score(pipeline, texts, labels, cv=2, n_jobs=2).mean() > 0.9
    topics = [word[0] for word in model]
    assert cross_val_score(LogisticRegression(), model.vectors, topics, cv=2, n_jobs=2).mean() > 0.9


def test_texts_with_no_vector_get_rows_of_zeros(model):
    rows = model.embed(["a1 a2", "", None, ["absent"], ["a1", "a2"], np.nan])
    assert rows.any(axis=1).tolist() == [True, False, False, False, True, False]
    assert np.array_equal(rows[0], rows[4])


def test_an_unknown_word_is_a_key_error_here_and_from_the_service(model, served):
    for ask in (
        lambda: model["a1x"],
        lambda: model[["a1", "a1x"]],
        lambda: served[0].vector("a1x", model=served[1]),
    ):
        with pytest.raises(KeyError, match=r"^'a1x' is not") as caught:
            ask()
        again = pickle.loads(pickle.dumps(caught.value))
        assert isinstance(again, WordwellError) and again.to_json() == caught.value.to_json()


def test_gensims_names_are_answered_with_ours(model):
    assert "use dim" in refusal(wordwell.train, [["a"]], vector_size=5).message
    assert "use the first argument" in refusal(wordwell.train, sentences=[["a"]]).message
    assert "use k" in refusal(model.similar, "a1", topn=3).message
    assert "use normalize" in refusal(model.vector, "a1", norm=True).message
    with pytest.raises(AttributeError, match=r"manifest\.dim"):
        _ = model.vector_size


MISTAKES = [
    None,
    1.5,
    7,
    b"a1",
    object(),
    [None],
    [[None]],
    [("a1", "x")],
    {"a1": None},
    np.array(1.0),
    np.eye(2),
]


@pytest.mark.filterwarnings("ignore")
def test_no_mistake_ends_in_an_error_of_pythons_own(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = {
        model.similar: ["a1", 3],
        model.similar_batch: [["a1"], 3],
        model.analogy: ["a1", "a2", "b1", 3],
        model.context: ["a1", 3],
        model.recommend: ["a1", 3],
        model.similarity: ["a1", "a2"],
        model.odd_one_out: [["a1", "a2", "b1"]],
        model.vector: ["a1"],
        model.__getitem__: ["a1"],
        model.embed: ["a1"],
        model.drift: [model, "a1"],
        model.aligned: [model],
        model.clusters: [2],
        model.axis: ["a1", "b1", "a2"],
        model.map: ["a1"],
        model.save: ["v.bin", "glove"],
        wordwell.load: ["v.bin"],
        wordwell.from_arrays: [["a"], [[1]], [1]],
    }
    for (call, good), mistake in itertools.product(calls.items(), MISTAKES):
        for place in range(len(good)):
            with suppress(WordwellError):
                call(*good[:place], mistake, *good[place + 1 :])
        for name, each in inspect.signature(call).parameters.items():
            with suppress(WordwellError):
                call(*good, **{name: mistake} if each.kind == each.KEYWORD_ONLY else {})
    for mistake in MISTAKES:
        assert refusal(model.evaluate, mistake).code == "invalid_request"
    assert refusal(model.analogy, "a1").message.startswith("analogy(a, b, c, k")
    for name in "parent", "align_to", "progress":
        assert refusal(wordwell.train, [["a", "b"]], **{name: 1.5}).code == "invalid_request"


def test_a_model_goes_to_gensim_and_comes_back(tmp_path):
    model = wordwell.load(saved(tmp_path, trained_contents()).folder)
    theirs = model.to_gensim()
    assert theirs.index_to_key == [word for word in model if word != "word20"]
    assert theirs.get_vecattr("word30", "count") == model.counts[30]
    back = wordwell.from_arrays(theirs.index_to_key, theirs.vectors, theirs.expandos["count"])
    assert back.similar("king", min_count=100) == model.similar("king", min_count=100)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ((["a", "b"], [[1, 2]]), "each of the 2 keys"),
        ((["a", "a"], np.eye(2)), "rows 1 and 2"),
        ((["a", None], np.eye(2)), "row 2 has None"),
        ((["a", "b"], [[1], [np.nan]]), "NaN"),
        ((["a", "b"], np.eye(2), [1, -1]), "counts"),
    ],
)
def test_arrays_that_make_no_model_are_refused(arrays, cause):
    assert cause in refusal(wordwell.from_arrays, *arrays).message


def test_a_name_that_ends_in_gz_is_compressed(model, tmp_path):
    for name in "v.bin", "v.bin.gz", "v.txt.xz":
        model.save(tmp_path / name)
        assert np.array_equal(wordwell.load(tmp_path / name).vectors, model.vectors)
    assert gzip.decompress((tmp_path / "v.bin.gz").read_bytes()) == (tmp_path / "v.bin").read_bytes()
    assert KeyedVectors.load_word2vec_format(tmp_path / "v.bin.gz", binary=True).index_to_key == list(model)


def test_a_query_may_mix_words_vectors_and_pairs_as_in_gensim(served):
    model, (client, id) = wordwell.from_arrays(WORDS, VECTORS), served
    positive, negative = (
        ["king", ("woman", 2), VECTORS[100] / 8, (VECTORS[101], 0.1)],
        [VECTORS[102] / 8, "man"],
    )
    expected = model.to_gensim().most_similar(positive, negative)
    assert_same_ranking(model.similar(positive, negative=negative), expected)
    results = client.similar(positive, negative=negative, model=id).results
    assert_same_ranking([(result.word, result.score) for result in results], expected)


def test_a_failed_query_has_its_error_in_its_place_here_and_in_the_client(served):
    batch = ["king", "kingg", [0.5, 0.5], "queen"]
    here = wordwell.from_arrays(WORDS, VECTORS).similar_batch(batch)
    there = served[0].similar_batch(batch, model=served[1])
    assert [each.words for each in here[::3]] == [each.words for each in there[::3]]
    assert [str(each.to_json()).replace("arrays", served[1]) for each in here[1:3]] == [
        str(each.to_json()) for each in there[1:3]
    ]
    assert [each.code for each in here[1:3]] == ["word_not_found", "invalid_request"]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_training_loading_and_saving_work_where_a_mapped_file_cannot_be_deleted(model, tmp_path, monkeypatch):
    def unlink(path, *, dir_fd=None, real=os.unlink):
        """As on Windows."""
        whole = path if dir_fd is None else Path(f"/proc/self/fd/{dir_fd}").resolve() / path
        if f"{whole}\n" in Path("/proc/self/maps").read_text():
            raise PermissionError(path)
        real(path, dir_fd=dir_fd)

    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(os, "unlink", unlink)
    monkeypatch.setattr(local, "CAN_DELETE_MAPPED_FILES", False)
    monkeypatch.delattr("mmap.MAP_PRIVATE")
    monkeypatch.delattr("mmap.MADV_HUGEPAGE")
    monkeypatch.delattr("os.sched_getaffinity")
    trained = wordwell.train(text_file(tmp_path, TOPICS), resamples=1, **QUICK)
    for name in "folder", "v.bin", "v.npz":
        trained.save(tmp_path / name)
        (loaded := wordwell.load(tmp_path / name)).save(tmp_path / name)
        assert loaded.similar("a1") == model.similar("a1")
    assert not list(temporary.iterdir()) and not list(tmp_path.glob(".wordwell-*"))


def test_on_windows_serve_points_to_docker_or_wsl(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", "win32")
        error = refusal(serve.serve)
    assert "Docker or WSL" in error.message
