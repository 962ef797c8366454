"""Compressed files, archives, binary files and bombs."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import pytest
from xopen import xopen

from tests.text.reading import encoded, previewed, refusal, sentences
from wordwell.limits import MIB, Limits

TEXT = "".join(f"línea número {number}\n" for number in range(3000)).encode()
PDF = b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>\nendobj\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zstd(content):
    buffer = io.BytesIO()
    with xopen(buffer, "wb", format="zst", threads=0) as file:
        file.write(content)
    return buffer.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lambda content: lzma.compress(content, preset=0),
    "zst": zstd,
    "zip": lambda content: zipped({"a.txt": content}),
    "tar": lambda content: tarred({"a.txt": content}),
    "tar.gz": lambda content: tarred({"./a.txt": content}, "w:gz"),
}


@pytest.mark.parametrize("packing", PACKERS)
def test_packing_is_found_from_the_content_and_changes_nothing(packing):
    packed = PACKERS[packing](TEXT)
    assert sentences(packed) == [line.split() for line in TEXT.decode().splitlines()]
    assert previewed(packed).compression == packing


@pytest.mark.parametrize("packing", PACKERS)
def test_a_file_cut_short_is_refused(packing):
    packed = PACKERS[packing](TEXT)
    assert refusal(encoded, packed[: len(packed) // 2]).code == "bad_file"


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zip"])
def test_damaged_bytes_are_refused(packing):
    packed = bytearray(PACKERS[packing](TEXT))
    packed[60:90] = b"\xff" * 30
    assert refusal(encoded, bytes(packed)).code == "bad_file"


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_each_file_of_an_archive_is_read_in_its_own_way(pack):
    archive = pack(
        {
            "a.txt": b"first file",
            "__MACOSX/._a.txt": b"resource fork",
            "scan.pdf": PDF,
            "empty.txt": b"",
            "deep/b.jsonl.gz": gzip.compress(b'{"text": "second file"}'),
            "c.csv": "id,text\n1,tercer año".encode("utf-16"),
        }
    )
    expected = [["first", "file"], ["second", "file"], ["tercer", "año"]]
    corpus, shown = encoded(archive), previewed(archive)
    assert list(corpus.sentences()) == shown.sentences == expected
    assert corpus.report["corpora"][0]["skipped"] == shown.skipped == ["scan.pdf"]
    assert shown.files == ["a.txt", "empty.txt", "deep/b.jsonl.gz", "c.csv"]


@pytest.mark.parametrize("read", [previewed, encoded])
@pytest.mark.parametrize(
    ("content", "named"),
    [
        (PDF, "a PDF"),
        (gzip.compress(PDF), "a PDF"),
        (zipped({"scan.pdf": PDF}), "a PDF"),
        (zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<w:p>hi</w:p>"}), "a Word file"),
        (
            zipped({"[Content_Types].xml": "<Types/>", "big.bin": lzma.compress(TEXT) * 9, "word/a": ""}),
            "a Word file",
        ),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Word"),
        (b"{\\rtf1\\ansi hello}", "RTF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "image/png"),
        (pickle.dumps([["a", "b"]]), "binary"),
        (zipped({"a.txt": "words", "inner.zip": zipped({"b.txt": "more"})}), "inside another"),
        (zipped({"a.txt": "words"}, zipfile.ZIP_BZIP2), "deflate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_named_and_never_read(read, content, named):
    error = refusal(read, content, format="text")
    assert error.status == 415
    assert named in error.message


def test_a_text_file_in_an_archive_is_not_a_table_by_chance():
    assert sentences(zipped({"note.txt": "yes,it is\nno,it is not"})) == [
        ["yes", "it", "is"],
        ["no", "it", "is", "not"],
    ]


@pytest.fixture(scope="module")
def bomb_text():
    return b"ha " * (24 * MIB)


@pytest.mark.parametrize("packing", ["gz", "zst", "zip", "tar.gz"])
def test_a_bomb_is_refused_at_upload(packing, bomb_text):
    assert "UNPACK_RATIO" in refusal(previewed, PACKERS[packing](bomb_text)).message


@pytest.mark.parametrize("read", [previewed, encoded])
@pytest.mark.parametrize("packing", PACKERS)
def test_the_unpacked_size_is_limited(read, packing):
    packed = PACKERS[packing](TEXT)
    assert "UNPACKED_BYTES" in refusal(read, packed, limits=Limits(unpacked_bytes=len(TEXT) - 1)).message
    read(packed, limits=Limits(unpacked_bytes=2 * len(TEXT)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda tar: tar[:1024],
        lambda tar: tar[:1100],
        lambda tar: tar[:1024] + b"X" + tar[1025:],
        lambda tar: tar + tar,
        lambda tar: gzip.compress(tar + bytes(MIB), 0).replace(b"second", b"sekond"),
    ],
    ids=["cut between files", "cut in a header", "bad header", "two joined", "bad checksum"],
)
def test_a_damaged_tar_is_refused_and_not_read_in_part(damage):
    whole = tarred({"a.txt": b"first file\n", "b.txt": b"second file\n"})
    assert sentences(whole) == [["first", "file"], ["second", "file"]]
    assert refusal(encoded, damage(whole)).code == "bad_file"
