"""Exports, as gensim, NumPy and our own import read them."""

import io
import json
import zipfile
from functools import partial

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.vectors.examples import contents, in_gensim, random_vectors, refusal, saved, trained_contents
from wordwell.schema.exports import ExportOptions
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.formats import exporting
from wordwell.vectors.formats.exporting import export
from wordwell.vectors.store.subwords import ngram_hashes

GENSIM_OPTIONS = {"word2vec-binary": {"binary": True}, "word2vec-text": {}, "glove": {"no_header": True}}


def exported(model, format, **options):
    return b"".join(export(model, format, ExportOptions(**options)))


def with_keys(folder, keys, **changes):
    return saved(folder, contents(keys=keys, vectors=random_vectors(len(keys), 4), **changes))


def table(model):
    archive = zipfile.ZipFile(io.BytesIO(exported(model, "projector")))
    return np.loadtxt(archive.open("vectors.tsv"), np.float32, delimiter="\t"), archive.read(
        "metadata.tsv"
    ).decode()


@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_gensim_loads_every_trained_key_with_its_exact_vector(tmp_path, monkeypatch, format):
    monkeypatch.setattr(exporting, "BLOCK_NUMBERS", 1000)
    given = trained_contents()
    file = export(saved(tmp_path / "model", given), format)
    chunks = list(file)
    (tmp_path / "file").write_bytes(b"".join(chunks))
    peer = KeyedVectors.load_word2vec_format(tmp_path / "file", **GENSIM_OPTIONS[format])
    assert peer.index_to_key == [key for key in given.keys if key != "word20"]
    np.testing.assert_array_equal(peer.vectors, given.vectors[given.trained])
    assert file.notes == ["Keys that got no training are left out: 1."]
    assert len(chunks) >= 10


@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_a_key_with_a_space_is_renamed_openly_and_merges_with_none(tmp_path, imported, format):
    model = with_keys(tmp_path / "model", ["new york", "new_york", "new\nyork", "new_york_2", "漢" * 40])
    file = export(model, format)
    back = imported(b"".join(file))
    assert list(back.vocabulary) == ["new_york_3", "new_york", "new_york_4", "new_york_2", "漢" * 40]
    np.testing.assert_array_equal(back.vectors, model.vectors)
    assert "renamed: 2, such as 'new york' to 'new_york_3'" in file.notes[0]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    keys=st.lists(
        st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), min_size=1, unique=True
    ),
    format=st.sampled_from(["npz", "word2vec-binary", "word2vec-text"]),
)
def test_any_keys_come_back_or_the_export_says_otherwise(tmp_path, imported, keys, format):
    model = with_keys(tmp_path / "model", keys)
    file = export(model, format)
    back = imported(b"".join(file))
    np.testing.assert_array_equal(back.vectors, model.vectors)
    assert (list(back.vocabulary) == keys) == (not file.notes)
    assert not (format == "npz" and file.notes)


def whole_model(**changed_arrays):
    """Three words under a tree, with subwords."""
    hashes = np.unique(ngram_hashes(["york"])[0])
    arrays = {
        "input_rows": random_vectors(3, 4, 1),
        "output_rows": random_vectors(2, 4, 2),
        "tree_parents": np.array([2, 0, 1, 3, -1], np.int32),
        "ngram_hashes": hashes,
        "ngram_vectors": random_vectors(len(hashes), 4, 3),
        "ngram_transform": np.eye(4, dtype=np.float32),
        "ngram_offset": np.ones(4, np.float32),
    }
    return contents(
        keys=["new york", "b", "c"],
        vectors=random_vectors(3, 4),
        pipeline=Pipeline(phrases=1),
        counts=np.array([9, 5, 5]),
        trained=np.array([True, True, False]),
        options={"objective": "hierarchical", "dim": 4, "parent": None},
        loss=[2.0, 1.0],
        held_out_loss=[2.5, 1.5],
        report={"distinct_words": 7},
        arrays=arrays | changed_arrays,
    )


def test_npz_brings_back_the_whole_model(tmp_path, imported):
    model = saved(tmp_path / "model", whole_model())
    back = imported(exported(model, "npz"))
    for name in model.manifest.files:
        assert (back.folder / name).read_bytes() == (model.folder / name).read_bytes()
    assert back.manifest.model_dump(exclude={"report"}) == model.manifest.model_dump(exclude={"report"})
    assert back.manifest.report == {"distinct_words": 7, "imported": {"format": "npz"}}


def test_numpy_opens_the_npz_without_pickle(tmp_path):
    given = trained_contents()
    arrays = dict(np.load(io.BytesIO(exported(saved(tmp_path, given), "npz")), allow_pickle=False))
    assert arrays["words"].tolist() == given.keys
    assert json.loads(arrays["manifest"].item())["options"] == given.options
    for name, array in {"vectors": given.vectors, "counts": given.counts, **given.arrays}.items():
        np.testing.assert_array_equal(arrays[name], array)


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("tree_parents", [2, 0, 1, 99, -1]),
        ("tree_parents", [2, 0, 3, 1, -1]),  # an inner node that is its own parent
        ("output_rows", np.ones((3, 4))),
        ("input_rows", np.ones((2, 4))),
        ("ngram_offset", None),
        ("counts", [1, -1, 1]),
        ("words", ["a", "b"]),
        ("manifest", "{}"),
    ],
)
def test_an_npz_whose_arrays_do_not_fit_is_refused(tmp_path, imported, name, array):
    arrays = dict(np.load(io.BytesIO(exported(saved(tmp_path / "model", whole_model()), "npz")))) | {
        name: array
    }
    np.savez(buffer := io.BytesIO(), **{name: array for name, array in arrays.items() if array is not None})
    error = refusal(imported, buffer.getvalue())
    assert (error.code, name in error.message) == ("bad_file", True)


def test_an_npz_from_a_later_version_asks_for_an_upgrade(imported):
    np.savez(buffer := io.BytesIO(), words=["a"], vectors=[[1.0]], manifest='{"format_version": 99}')
    assert refusal(imported, buffer.getvalue()).code == "newer_format"


def test_projector_labels_line_up_and_stay_text_in_a_spreadsheet(tmp_path):
    keys = ["new york", "a\tb", "=SUM(A1)", "@home", "-", "-5", "\ufeff"]
    model = with_keys(tmp_path / "plain", keys)
    vectors, labels = table(model)
    np.testing.assert_array_equal(vectors, model.vectors)
    assert labels.splitlines() == ["new york", "a_b", "'=SUM(A1)", "'@home", "-", "-5", "_"]
    counted = with_keys(tmp_path / "counted", ["a", "b"], counts=np.array([7, 3]))
    assert table(counted)[1] == "word\tcount\na\t7\nb\t3\n"


def test_synonyms_are_gensims_neighbours_above_the_least_score(tmp_path):
    given = contents(keys=[f"w{row}" for row in range(500)])
    peer, expected = in_gensim(given), []
    for key in given.keys[:300]:
        if near := [
            word for word, score in peer.most_similar(key, topn=3, restrict_vocab=300) if score >= 0.62
        ]:
            expected.append(f"{key} => {', '.join([key, *near])}")
    lines = (
        exported(saved(tmp_path, given), "synonyms", words=300, k=3, min_score=0.62, strict=False)
        .decode()
        .splitlines()
    )
    assert lines[0].startswith("#")
    assert lines[1:] == expected
    assert 20 < len(expected) < 300


def test_synonyms_keep_to_the_first_words_and_say_so_unless_more_are_asked_for(tmp_path, monkeypatch):
    model = with_keys(tmp_path, [f"w{row}" for row in range(300)])
    rules, options = partial(exported, model, "synonyms", strict=False), ExportOptions(strict=False)
    first, whole = rules(words=100), rules()
    assert not export(model, "synonyms", options).notes
    monkeypatch.setattr(exporting, "SYNONYM_WORDS", 100)
    assert rules() == first != whole
    assert "first 100 of 300" in export(model, "synonyms", options).notes[0]
    assert rules(words=300) == whole


def test_keys_cannot_change_the_meaning_of_a_synonym_rule(tmp_path):
    keys = ["#a,b", "c=>d\\", "new_york\nx", "...", "½"]
    model = saved(
        tmp_path, contents(keys=keys, vectors=np.ones((5, 2), np.float32), pipeline=Pipeline(phrases=1))
    )
    lines = exported(model, "synonyms", strict=False).decode().splitlines()
    assert len(lines) == 4
    assert lines[1] == r"\#a\,b => \#a\,b, c\=>d\\, new york x"


def test_words_keeps_the_first_ones_but_cannot_cut_an_npz(tmp_path, imported):
    model = saved(tmp_path / "model", contents())
    assert list(imported(exported(model, "word2vec-text", words=3)).vocabulary) == ["the", "man", "king"]
    assert refusal(exported, model, "npz", words=3).fields == {"param": "words"}
