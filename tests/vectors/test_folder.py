"""A model folder keeps what it was given, maps it, and says so when it is damaged."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.vectors.examples import NAMED, contents, cosines, refusal, saved, trained_contents
from wordwell.vectors.model import Model, write_model
from wordwell.vectors.store.vocabulary import Vocabulary, vocabulary_arrays


def test_all_that_is_written_comes_back(tmp_path):
    given = trained_contents(loss=[2.0, 1.5], held_out_loss=[2.1, 1.7], report={"tokens": 9})
    model = saved(tmp_path, given)
    assert list(model.vocabulary) == given.keys and model.vocabulary[-2:] == given.keys[-2:]
    for name in ("vectors", "counts", "trained"):
        np.testing.assert_array_equal(getattr(model, name), getattr(given, name))
    np.testing.assert_equal(model.arrays, given.arrays)
    for name in ("pipeline", "options", "loss", "held_out_loss", "report"):
        assert getattr(model.manifest, name) == getattr(given, name)
    assert {file.name for file in tmp_path.iterdir()} == {"manifest.json", *model.manifest.files}
    np.testing.assert_array_equal(np.load(tmp_path / "vectors.npy", allow_pickle=False), given.vectors)


def test_a_strided_matrix_of_many_chunks_is_stored_and_indexed(tmp_path):
    wide = contents(9001, 16).vectors
    model = saved(tmp_path, contents(9001, vectors=wide[:, :10]))
    np.testing.assert_array_equal(model.vectors, wide[:, :10])
    expected = np.argsort(-cosines(wide[-5:, :10], wide[:, :10]))[:, :10]
    np.testing.assert_array_equal(model.index.nearest(wide[-5:, :10], 10).rows, expected)


def test_opening_reads_nothing_that_grows_with_the_model(tmp_path):
    def allocated(words):
        write_model(tmp_path / str(words), contents(words))
        tracemalloc.start()
        model = Model(tmp_path / str(words))
        assert model.find(f"word{words - 1}") == words - 1
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert allocated(50_000) < allocated(100) + 40_000


def test_a_model_can_be_saved_over_the_folder_that_it_is_mapped_from(tmp_path):
    old = saved(tmp_path, contents())
    new = saved(tmp_path, contents(keys=old.vocabulary, vectors=old.vectors[::-1]))
    np.testing.assert_array_equal(old.vectors, contents().vectors)
    np.testing.assert_array_equal(new.vectors, contents().vectors[::-1])


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("name", ["vectors", "output_rows"])
def test_nan_and_infinity_leave_no_model(tmp_path, name, value):
    given = trained_contents()
    given.arrays.get(name, given.vectors)[7, 3] = value
    assert f"Row 8 of {name}" in refusal(write_model, tmp_path, given).message
    assert refusal(Model, tmp_path).code == "model_not_found"


def test_a_repeated_key_is_refused_with_its_rows(tmp_path):
    error = refusal(write_model, tmp_path, contents(len(NAMED) + 1, keys=[*NAMED, "king"]))
    assert "'king' is in rows 3 and 15" in error.message


DAMAGES = {
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-3]),
    "emptied": lambda file: file.write_bytes(b""),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "header garbled": lambda file: file.write_bytes(file.read_bytes().replace(b"}", b"(", 1)),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_any_file_is_reported_by_name(tmp_path, damage):
    write_model(tmp_path, trained_contents())
    for file in list(tmp_path.iterdir()):
        sound = file.read_bytes()
        DAMAGES[damage](file)
        error = refusal(Model, tmp_path)
        assert error.code == "model_damaged" and file.name in error.message
        file.write_bytes(sound)


def test_a_missing_array_is_damage(tmp_path):
    write_model(tmp_path, contents())
    (tmp_path / "vectors.npy").unlink()
    assert "vectors.npy is missing" in refusal(Model, tmp_path).message


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"format_version": 3, "words": "of another shape"}, "newer_format"),
        ({"words": 501}, "model_damaged"),
        ({"dim": 21}, "model_damaged"),
        ({"files": {}}, "model_damaged"),
        ({"files": {"../elsewhere.npy": {"bytes": 1, "crc32": 0}}}, "model_damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(tmp_path, change, code):
    write_model(tmp_path, contents())
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert refusal(Model, tmp_path).code == code


@given(st.lists(st.text("ab é漢\0\n😀", max_size=4), min_size=1, unique=True), st.text("abé漢😀", max_size=2))
def test_a_vocabulary_behaves_as_a_list(keys, other):
    vocabulary = Vocabulary(vocabulary_arrays(keys))
    assert list(vocabulary) == keys
    assert [vocabulary.row_of(key) for key in keys] == list(range(len(keys)))
    assert (other in vocabulary) == (other in keys)
    found = vocabulary.keys_of(vocabulary.rows_starting_with(other))
    assert found == sorted(key for key in keys if key.startswith(other))


def test_keys_with_the_same_hash_stay_apart():
    vocabulary = Vocabulary(vocabulary_arrays(["plumless", "buckeroo"]))  # their CRC-32 is the same
    assert [vocabulary.row_of(key) for key in ("buckeroo", "plumless", "\ud800")] == [1, 0, None]
