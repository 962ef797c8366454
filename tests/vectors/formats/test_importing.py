"""Vector files as other tools write them, and as people damage them."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tests.vectors.examples import contents, in_gensim, refusal
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.vectors.formats import importing
from wordwell.vectors.formats.importing import check_vector_file

KEYS = ["Apple", "apple", "año", "ano", "漢" * 40, "c++", "no\u00a0break", "next\x85line", "1984"]
VECTORS = np.arange(27, dtype=np.float32).reshape(9, 3) / 4 - 2
ROWS = [" ".join([key, *map(str, vector)]) for key, vector in zip(KEYS, VECTORS, strict=True)]
GLOVE = "\n".join(ROWS) + "\n"
TEXT = "9 3\n" + GLOVE


def binary(keys=KEYS, vectors=VECTORS, rows=None, end=b"\n"):
    body = [key.encode() + b" " + vector.tobytes() + end for key, vector in zip(keys, vectors, strict=True)]
    return f"{rows or len(keys)} {vectors.shape[1]}\n".encode() + b"".join(body)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("vectors")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def npz(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


SAME_VECTORS = {
    "text": TEXT,
    "glove": GLOVE,
    "binary": binary(),
    "binary with no newlines": binary(end=b""),
    "npz": npz(words=KEYS, vectors=VECTORS),
    "npz with other names and types": npz(vocab=KEYS, matrix=np.asfortranarray(VECTORS, ">f8")),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": "\ufeff" + TEXT,
    "utf-16": TEXT.encode("utf-16"),
    "tabs": TEXT.replace(" ", "\t"),
    "padded": TEXT.replace(" ", "  ").replace("\n", " \n "),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n"),
    "no last newline": TEXT[:-1],
    "gz": gzip.compress(binary()),
    "bz2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(GLOVE.encode()),
    "zip": zipped(README="Trained on news.", **{"model.bin": binary()}),
    "tar.gz": tarred(binary()),
    "npz.gz": gzip.compress(npz(words=KEYS, vectors=VECTORS)),
}


@pytest.mark.parametrize("form", SAME_VECTORS)
def test_every_form_gives_the_same_keys_and_vectors(imported, form):
    model = imported(SAME_VECTORS[form])
    assert list(model.vocabulary) == KEYS
    np.testing.assert_array_equal(model.vectors, VECTORS)


@pytest.mark.parametrize("options", [{"binary": True}, {"binary": False}, {"write_header": False}])
def test_rows_that_straddle_blocks_are_read_as_gensim_wrote_them(imported, tmp_path, monkeypatch, options):
    monkeypatch.setattr(importing, "BLOCK_BYTES", 701)
    given = contents()
    in_gensim(given).save_word2vec_format(tmp_path / "file", **options)
    model = imported((tmp_path / "file").read_bytes())
    assert list(model.vocabulary) == given.keys
    np.testing.assert_array_equal(model.vectors, given.vectors)


def assert_as_gensim_loads(model, path, **options):
    peer = KeyedVectors.load_word2vec_format(path, binary=str(path).endswith(".bin"), **options)
    assert list(model.vocabulary) == peer.index_to_key
    np.testing.assert_array_equal(model.vectors, peer.vectors)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {}),
        ("high_precision.kv.bin", {}),
        ("high_precision.kv.txt", {}),
        ("crime-and-punishment.vec", {}),
        ("IT.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("test_glove.txt", {"no_header": True}),
        ("w2v_keyedvectors_load_test.modeldata", {"unicode_errors": "ignore"}),
    ],
)
def test_gensims_sample_files_load_as_they_do_there(imported, name, options):
    assert_as_gensim_loads(imported(Path(datapath(name)).read_bytes()), datapath(name), **options)


@pytest.mark.parametrize("name", ["en-20d.bin", "en-20d.txt", "zh-truncated-10d.bin", "zh-truncated-10d.txt"])
def test_files_of_the_original_tool_load(imported, real_data, name):
    model = imported((real_data / "vectors" / name).read_bytes())
    assert_as_gensim_loads(model, real_data / "vectors" / name, unicode_errors="ignore")
    cut = model.manifest.report["imported"].get("keys_cut_mid_character")
    assert cut == (1212 if name.startswith("zh") else None)


def test_keys_cut_mid_character_never_merge(imported):
    model = imported(
        "漢字 1 2\n".encode() + "漢字".encode() + b"\xe5 3 4\n" + "字".encode() + b"\xe5\xad 5 6\n"
    )
    assert list(model.vocabulary) == ["漢字", "漢字\\xe5", "字"]


def test_gloves_last_row_need_not_be_counted_in_its_header(imported):
    written = "2 2\nthe 0.500000 1.000000\nof 2.000000 3.000000\n<unk> 1.250000 2.000000\n"
    model = imported(written)
    assert (list(model.vocabulary), model.vectors[2].tolist()) == (["the", "of", "<unk>"], [1.25, 2])
    assert "goes on" in refusal(imported, written + "<unk> 1 2").message


def test_a_form_feed_is_part_of_a_key_as_word2vec_c_has_it(imported, tmp_path):
    (tmp_path / "file").write_bytes(b"3 2\n</s> 0.5 1.0 \n\f 1.0 2.0 \n\fPage 3.0 4.0 \n")
    assert_as_gensim_loads(imported((tmp_path / "file").read_bytes()), tmp_path / "file")


def test_a_matrix_with_no_keys_does_not_lose_its_first_column_to_them(imported):
    np.savetxt(matrix := io.BytesIO(), VECTORS)
    assert "keys seem to be missing" in refusal(imported, matrix.getvalue()).message
    assert list(imported("250.01 1 2\n401.9 3 4\n", "glove").vocabulary) == ["250.01", "401.9"]
    assert list(imported("22423 1 2\n47566 3 4\n").vocabulary) == ["22423", "47566"]
    assert list(imported("1.5 1 2\ncup 3 4\n").vocabulary) == ["1.5", "cup"]


def test_text_keys_may_hold_spaces(imported):
    model = imported("new york 1 2\n. . . 3 4\nwindows 10\t5\t6\n")
    assert list(model.vocabulary) == ["new york", ". . .", "windows 10"]
    assert model.vectors.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("content", "row", "cause"),
    [
        ("5 2\na 1 2\nb 1 2\nc 1 2\nd 1 2\n", 4, "ends after row 4"),
        (binary(rows=10), 9, "ends after row 9"),
        ("2 2\na 1 2\nb 1 2\nc 1 2\n", 3, "goes on"),
        (binary(rows=8), 9, "goes on"),
        (binary()[:-5], 9, "cut short"),
        (binary(["a", "b", "a"], VECTORS[:3]), 3, "rows 1 and 3"),
        ("a 1 2\nb 1 2\na 3 4\n", 3, "rows 1 and 3"),
        ("a 1 2\nb 1\nc 1 2\n", 2, "1 values"),
        ("a 1 2\nb 1 2 3\nc 1 2\n", 2, "3 values"),
        ("a 1 2\nb 1 2c 1 2\n", 2, "4 values"),
        ("2 3\na 1 2\nb 1 2\n", 1, "not 3"),
        ("2 2\na 0,1 0,2\nb 1 2\n", 1, "'0,1' where a number"),
        ("a 1 2\n 1 2\n", 2, "1 values"),
        ("a 1 2\nb nan 2\n", 2, "NaN"),
        ("a 1 2\nb 1e50 2\n", 2, "too large"),
        (binary(["a", "b"], np.array([[1, 2], [np.inf, 0]], np.float32)), 2, "infinity"),
        (npz(words=["a", "b"], vectors=[[1, 2], [np.nan, 0]]), 2, "NaN"),
        ("é 1 2\nü 1 2\n".encode() + b"\xff\xfa 1 2\n", 3, "not UTF-8"),
        (TEXT.encode("gb18030"), 3, "iconv"),
        ("a 1 2\ncafé 1 2\n".encode("cp1252"), 2, "iconv"),
        ("a 1 2\nb " + "1" * 2000, 2, "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_damaged_file_is_refused_with_its_row(imported, content, row, cause):
    error = refusal(imported, content)
    assert (error.status, error.fields.get("row", row)) == (422, row)
    assert cause in error.message
    assert str(row) in error.message


def test_a_binary_key_with_a_space_does_not_shift_the_rows(imported):
    assert refusal(imported, binary(["a", "new york", "b"], VECTORS[:3])).code == "bad_file"


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    "pack",
    [
        pickle.dumps,
        lambda trap: pickle.dumps(trap, 0),
        lambda trap: gzip.compress(pickle.dumps(trap, 2)),
        lambda trap: zipped(**{"archive/data.pkl": pickle.dumps(trap)}),
        lambda trap: npz(words=np.array([trap]), vectors=VECTORS[:1]),
    ],
)
def test_a_pickle_is_named_and_never_loaded(imported, tmp_path, pack):
    error = refusal(imported, pack(Trap(tmp_path / "sprung")))
    assert (error.status, "pickle" in error.message) == (415, True)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"\n<!DOCTYPE html><html><title>Quota exceeded</title>", "HTML"),
        (b"<html>\n<body>404</body></html>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "Git LFS"),
        (Path(datapath("toy-model.bin")).read_bytes()[:40], "fastText"),
        (b'{"king": [1, 2]}', "JSON"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "PDF"),
        (b"It was a dark and stormy night.\n", "corpus"),
        (b"the 512\nof 300\n", "neither a header"),
        (b"", "empty"),
        (b"0 300\n", "no vectors"),
        (gzip.compress(GLOVE.encode())[:-20], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_vector_file_is_named_from_its_head(tmp_path, content, named):
    (tmp_path / "file").write_bytes(content)
    assert named in refusal(check_vector_file, tmp_path / "file", None, Limits()).message


@pytest.mark.parametrize(
    ("old", "new"), [(b"(9, 3)", b"(9, 3 "), (b"(9, 3)", b"(9, 4)"), (b"NUMPY", b"DUMPY")]
)
def test_a_damaged_array_in_an_npz_is_named(imported, old, new):
    archive = zipfile.ZipFile(io.BytesIO(SAME_VECTORS["npz"]))
    members = {
        "words.npy": archive.read("words.npy"),
        "vectors.npy": archive.read("vectors.npy").replace(old, new),
    }
    assert "vectors.npy" in refusal(imported, zipped(**members)).message


@pytest.mark.parametrize("pack", [lambda content: zipped(vectors=content), tarred, gzip.compress])
def test_the_quick_look_reads_into_an_archive(tmp_path, pack):
    (tmp_path / "file").write_bytes(pack(binary(["a"], np.ones((1, 3000), np.float32))))
    check_vector_file(tmp_path / "file", None, Limits())
    assert "3,000" in refusal(check_vector_file, tmp_path / "file", None, Limits(dim=300)).message


def test_a_key_may_look_like_markup(imported):
    assert list(imported("<html> 1 2\n<b> 3 4\n").vocabulary) == ["<html>", "<b>"]


def test_an_archive_of_several_vector_files_is_refused(imported):
    assert "'small', 'large'" in refusal(imported, zipped(small=GLOVE, large=GLOVE)).message


@pytest.mark.parametrize(
    ("form", "format"),
    [
        ("text", "word2vec-binary"),
        ("glove", "word2vec-binary"),
        ("binary", "glove"),
        ("text", "npz"),
        ("npz", "glove"),
    ],
)
def test_a_format_that_the_content_contradicts_is_refused(imported, form, format):
    assert "Leave format out" in refusal(imported, SAME_VECTORS[form], format).message


def test_format_settles_a_first_row_that_looks_like_a_header(imported):
    assert list(imported("7 2\n8 3\n", "glove").vocabulary) == ["7", "8"]


@pytest.mark.parametrize("form", ["text", "binary", "npz"])
@pytest.mark.parametrize(
    "limit", [{"dim": 2}, {"token_bytes": 100}, {"unpacked_bytes": 100}, {"job_memory_bytes": 1000}]
)
def test_limits_hold(imported, form, limit):
    error = refusal(imported, SAME_VECTORS[form], **limit)
    assert f"WORDWELL_MAX_{next(iter(limit)).upper()}" in error.message


def test_a_header_that_promises_a_trillion_rows_allocates_nothing(imported):
    assert "ends after row 1" in refusal(imported, "1000000000000 2\na 1 2\n").message


def test_the_vectors_are_never_whole_in_memory(imported):
    imported(binary())  # so that compiling is not counted
    vectors = np.ones((60_000, 256), np.float32)
    content = binary([f"w{row}" for row in range(len(vectors))], vectors)
    tracemalloc.start()
    try:
        model = imported(content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert model.vectors.shape == vectors.shape
    assert peak < vectors.nbytes / 2


def test_progress_reaches_the_size_of_the_file_and_no_scratch_is_left(imported, tmp_path):
    heard = []
    imported(SAME_VECTORS["gz"], monitor=Monitor(heard.append))
    last = [progress for progress in heard if progress.stage == "read"][-1]
    assert last.done == last.total == len(SAME_VECTORS["gz"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["upload0", "upload0.model"]


def test_a_full_disk_is_reported_as_one_however_few_the_vectors(tmp_path):
    (tmp_path / "small.vec").write_text("2 2\none 1 0\ntwo 0 1\n")
    (tmp_path / "vectors").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        importing._read(tmp_path / "small.vec", tmp_path, None, None, Monitor(), Limits())
