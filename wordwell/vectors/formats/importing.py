"""Turns a vector file, told by its content, into a model folder. The vectors go by way of the disk."""

import codecs
import contextlib
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.imports import Duplicates, ImportFormat
from wordwell.text.files.charsets import Decoder
from wordwell.text.files.containers import ZIP, Member, Upload, binary_kind
from wordwell.text.files.source import Source
from wordwell.vectors.formats.fasttext import FastTextFile, is_fasttext
from wordwell.vectors.formats.keys import AS_WRITTEN, check_memory, decode_keys
from wordwell.vectors.formats.npz import read_npz
from wordwell.vectors.formats.rows import chosen_rows
from wordwell.vectors.formats.word2vec import HEADER, Batch, Layout, bad_file, find_layout, read_rows
from wordwell.vectors.store.folder import ModelContents, write_model

BLOCK_BYTES = MIB  # the first block must hold the header and a row of the widest vectors
ABOUT_THE_FILES = re.compile(r"(^|/)(readme|licen[cs]e)[^/]*$|\.(json|md|ya?ml)$", re.IGNORECASE)
MOST_LISTED = 10

_SAVE_FROM_GENSIM = "If you trust it, load it with gensim and import what save_word2vec_format writes."
_FOREIGN = {
    rb"\x80[\x02-\x05]|c\w+(\.\w+)*\n\w+\n": (
        f"a Python pickle, as gensim's save() writes, and loading one runs code. {_SAVE_FROM_GENSIM}"
    ),
    rb"(?i)\s*(<!--.*?-->\s*)?<(!doctype\s|\?xml\s|(html|head|body)[\s>](?![-\d.e\s]+\n))": (
        "an HTML or XML page, so its download probably failed. Download the vectors again."
    ),
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to fetch the vectors.",
    rb"\x93NUMPY": "a NumPy array, with no keys. Use numpy.savez(file, words=..., vectors=...).",
    rb'\s*[\[{]\s*["\[{]': "JSON. Write one key and its numbers a line.",
}


def import_vectors(
    path: Path,
    folder: Path,
    format: ImportFormat | None,
    monitor: Monitor,
    limits: Limits,
    limit: int | None = None,
    duplicates: Duplicates | None = None,
) -> None:
    """Write the vectors in the file at `path` as a model in `folder`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        with monitor.stage("read", path.stat().st_size, "bytes"):
            contents = _read(path, Path(scratch), format, limit, monitor, limits)
        with monitor.stage("write"):
            write_model(folder, chosen_rows(contents, limit, duplicates, Path(scratch)))


def check_vector_file(path: Path, format: ImportFormat | None, limits: Limits) -> None:
    """Raise if the head of the file already shows that it cannot be imported."""
    with _open(path, limits) as upload:
        members = _members(upload)  # held on to, since dropping it closes an archive's stream
        first = next(members)
        if _is_fasttext(first, format):
            FastTextFile(first.stream, limits)
        elif not _is_npz(upload, first, format):
            _start(first, format, limits)


def _open(path: Path, limits: Limits) -> Upload:
    return Upload(Source(path, ReadOptions(name="The file")), limits, keep_binary=True)


def _members(upload: Upload) -> Iterator[Member]:
    """At least one."""
    members = (member for member in upload if not ABOUT_THE_FILES.search(member.name))
    if (first := next(members, None)) is None:
        raise bad_file("The archive holds no vector file.")
    yield first
    yield from members


def _is_fasttext(first: Member, format: ImportFormat | None) -> bool:
    found = first.media_type != ZIP and is_fasttext(first.stream.peek(12)[:12])  # type: ignore[attr-defined]
    if format and found != (format == "fasttext"):
        raise bad_file(
            f"The file is {'a' if found else 'no'} fastText .bin, but format={format}. Leave format out."
        )
    return found


def _check_alone(first: Member, others: Iterator[Member]) -> None:
    """Published archives often hold the same vectors twice, as model.bin and model.txt."""
    stem = first.name.rpartition(".")[0] or None
    names = [member.name for member in itertools.islice(others, MOST_LISTED)]
    if not all(name.rpartition(".")[0] == stem for name in names):
        raise bad_file(f"The archive holds {', '.join(map(repr, [first.name, *names]))}. Import one file.")


def _is_npz(upload: Upload, first: Member, format: ImportFormat | None) -> bool:
    found = first.media_type == ZIP or (upload.is_archive and first.name.endswith(".npy"))
    if format and found != (format == "npz"):
        raise bad_file(
            f"The file is {'an' if found else 'not an'} npz archive, but format={format}. Leave format out."
        )
    return found


def _read(
    path: Path,
    scratch: Path,
    format: ImportFormat | None,
    limit: int | None,
    monitor: Monitor,
    limits: Limits,
) -> ModelContents:
    with _open(path, limits) as upload:
        reported = 0

        def tick() -> None:
            nonlocal reported
            monitor.advance(max(0, upload.position - reported))
            reported = max(reported, upload.position)

        def reporting(blocks: Iterable[bytes]) -> Iterator[bytes]:
            for block in blocks:
                tick()
                yield block

        def spooled(member: Member, name: str) -> Path:
            with (scratch / name).open("wb") as file:
                file.writelines(reporting(_blocks(member.stream)))
            return scratch / name

        members = _members(upload)
        first = next(members)
        if _is_fasttext(first, format):
            contents = FastTextFile(first.stream, limits).contents(scratch, limit, tick)
            _check_alone(first, members)
            return contents
        if not _is_npz(upload, first, format):
            layout, blocks = _start(first, format, limits)
            contents = _gather(read_rows(reporting(blocks), layout, limits, limit), layout, scratch, limits)
            _check_alone(first, members)
            return contents
        with contextlib.ExitStack() as stack:
            members = itertools.chain([first], members)
            if first.media_type == ZIP:  # an npz that was packed once more
                members = _members(stack.enter_context(_open(spooled(first, "npz"), limits)))
            return read_npz(
                ((member.name, spooled(member, str(at))) for at, member in enumerate(members)), limits
            )


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def _start(member: Member, format: ImportFormat | None, limits: Limits) -> tuple[Layout, Iterator[bytes]]:
    """The file's layout, and its blocks from the first row on."""
    blocks = _blocks(member.stream)
    if member.stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # type: ignore[attr-defined]
        blocks = map(str.encode, Decoder(member, "utf-16"))
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    if not head.strip():
        raise bad_file("The file is empty. Send a word2vec, GloVe, fastText or npz file.")
    for signature, what in _FOREIGN.items():
        if re.match(signature, head[:4096]):
            raise WordwellError("unsupported_format", f"The file is {what}")
    if member.name.endswith(".pkl"):
        raise WordwellError("unsupported_format", f"The archive holds a Python pickle. {_SAVE_FROM_GENSIM}")
    try:
        layout = find_layout(head, format, limits)
    except WordwellError:
        if member.media_type.startswith("text/") or HEADER.match(head):
            raise
        raise WordwellError(
            "unsupported_format",
            f"The file is {binary_kind(member)}. Send a word2vec, GloVe, fastText or npz file.",
        ) from None
    return layout, itertools.chain([head[layout.start :]], blocks)


def _gather(batches: Iterable[Batch], layout: Layout, scratch: Path, limits: Limits) -> ModelContents:
    raw: list[bytes] = []
    key_bytes = 0
    with (scratch / "vectors").open("wb") as file:
        for batch in batches:
            # Not `tofile`, which says nothing when a small write meets a full disk.
            file.write(np.ascontiguousarray(batch.vectors, np.float32).data)
            raw += batch.keys
            key_bytes += sum(map(len, batch.keys))
            check_memory(len(raw), key_bytes, limits)
    keys, cut = decode_keys(raw)
    facts = {"keys_cut_mid_character": cut} if cut else {}
    vectors = np.memmap(scratch / "vectors", np.float32, "r", shape=(len(keys), layout.dim))
    return ModelContents(keys, vectors, AS_WRITTEN, report={"imported": {"format": layout.format, **facts}})
