"""A model as a plain folder: a manifest and .npy arrays, written once and then only memory-mapped."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.warnings import WarningInfo
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.queries.spelling import Speller
from wordwell.vectors.search.blending import Blend
from wordwell.vectors.search.index import Index, codes_shape
from wordwell.vectors.search.int8_dot import BLOCK_ROWS
from wordwell.vectors.search.quantize import pack_nibbles
from wordwell.vectors.store.attributes import Attributes
from wordwell.vectors.store.manifest import MANIFEST_FILE, FileRecord, Manifest, damaged, read_manifest
from wordwell.vectors.store.vocabulary import Vocabulary, vocabulary_arrays

CHUNK_ROWS = 256 * BLOCK_ROWS  # rows written at a time, so that writing needs no copy of a matrix
NIBBLES_FROM = 32 << 20  # numbers in a model: the bytes of a smaller one stay in the cache
Written = tuple[str, FileRecord]  # by file name


@dataclass(frozen=True)
class ModelContents:
    """`vectors` is what is served; `arrays` are kept beside it by name, such as the raw `output_rows`."""

    keys: Sequence[str]
    vectors: np.ndarray
    pipeline: Pipeline
    counts: np.ndarray | None = None
    trained: np.ndarray | None = None
    options: dict[str, Any] = field(default_factory=dict)
    loss: list[float] = field(default_factory=list)
    held_out_loss: list[float] = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    warnings: list[WarningInfo] = field(default_factory=list)

    @cached_property
    def blend(self) -> Blend:
        return Blend.of(self.arrays, self.vectors, self.counts, self.options)


def write_model(folder: Path, contents: ModelContents) -> None:
    """Write the arrays and then the manifest, without which a folder is no model."""
    words, dim = contents.vectors.shape
    if len(contents.keys) != words:
        raise ValueError(f"there are {len(contents.keys)} keys for {words} vectors")
    trained = np.ones(words, bool) if contents.trained is None else np.asarray(contents.trained, bool)
    arrays = {**contents.arrays, **vocabulary_arrays(contents.keys), "trained": trained}
    if contents.counts is not None:
        arrays["counts"] = np.asarray(contents.counts, np.int64)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST_FILE).unlink(missing_ok=True)
    files = [_write_array(folder, "vectors", contents.vectors.astype(np.float32, copy=False))]
    files += [_write_array(folder, name, array) for name, array in arrays.items()]
    files += _write_index(folder, contents.vectors, trained)
    manifest = Manifest(
        words=words,
        dim=dim,
        pipeline=contents.pipeline,
        options=contents.options,
        loss=contents.loss,
        held_out_loss=contents.held_out_loss,
        report=contents.report,
        warnings=contents.warnings,
        files=dict(files),
    )
    (folder / MANIFEST_FILE).write_bytes(manifest.model_dump_json(indent=1).encode())


def _write_array(folder: Path, name: str, array: np.ndarray) -> Written:
    def chunks() -> Iterator[np.ndarray]:
        step = CHUNK_ROWS if array.ndim > 1 else CHUNK_ROWS * 256
        for start in range(0, len(array), step):
            chunk = array[start : start + step]
            if not np.isfinite(chunk).all():
                row = start + np.argwhere(~np.isfinite(chunk))[0, 0]
                raise WordwellError(
                    "diverged",
                    f"Row {row + 1} of {name} holds NaN or infinity, so the model was not saved. "
                    "Train with a lower learning_rate, or mend that row.",
                )
            yield chunk

    return _write_chunks(folder, name, array.dtype, array.shape, chunks())


def _write_index(folder: Path, vectors: np.ndarray, trained: np.ndarray) -> list[Written]:
    scales, errors = [], []

    def codes() -> Iterator[np.ndarray]:
        for start in range(0, len(vectors), CHUNK_ROWS):
            part = slice(start, start + CHUNK_ROWS)
            index = Index.build(vectors[part]).among(trained[part])
            scales.append(index.scales)
            errors.append(index.errors)
            yield index.codes

    shape = codes_shape(*vectors.shape)
    files = [
        _write_chunks(folder, "search_codes", np.dtype(np.uint8), shape, codes()),
        _write_chunks(folder, "search_scales", scales[0].dtype, (shape[0], BLOCK_ROWS), scales),
        _write_array(folder, "search_errors", np.max(errors, axis=0)),
    ]
    return files + (_write_nibbles(folder, vectors.shape, scales) if vectors.size > NIBBLES_FROM else [])


def _write_nibbles(folder: Path, shape: tuple[int, ...], scales: list[np.ndarray]) -> list[Written]:
    """`scales` are those of each chunk."""
    codes, errors = np.load(folder / "search_codes.npy", "r"), []

    def nibbles() -> Iterator[np.ndarray]:
        for number, own in enumerate(scales):
            packed, error = pack_nibbles(codes[number * len(scales[0]) :][: len(own)], own)
            errors.append(error)
            yield packed

    return [
        _write_chunks(folder, "search_nibbles", codes.dtype, codes_shape(shape[0], shape[1], 2), nibbles()),
        _write_array(folder, "search_nibble_error", np.array([max(errors)])),
    ]


def _write_chunks(
    folder: Path, name: str, dtype: np.dtype, shape: tuple[int, ...], chunks: Iterable[np.ndarray]
) -> Written:
    path = folder / f"{name}.npy"
    path.unlink(missing_ok=True)  # a new file, since a model that is being saved over may still be mapped
    with path.open("w+b") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": dtype.str, "fortran_order": False, "shape": shape}
        )
        file.seek(0)
        crc32 = zlib.crc32(file.read())
        for chunk in map(np.ascontiguousarray, chunks):
            file.write(chunk.data)
            crc32 = zlib.crc32(chunk.data, crc32)
        return path.name, FileRecord(bytes=file.tell(), crc32=crc32)


class ModelFolder:
    """An open model. Opening reads the manifest and the arrays' headers; processes share the pages."""

    def __init__(self, folder: Path | str, id: str = "") -> None:
        self.id = id
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)
        self.pipeline = self.manifest.pipeline
        arrays = {
            Path(name).stem: self._kept(_map(self.folder / name, file.bytes))
            for name, file in self.manifest.files.items()
        }
        layout = _layout(self.manifest, arrays)
        for name, (dtype, shape) in layout.items():
            array = arrays.get(name)
            if array is None or (array.dtype, array.shape) != (dtype, shape) or not array.flags.c_contiguous:
                raise damaged(f"{name}.npy does not fit the manifest")
        self.vocabulary = Vocabulary(arrays)
        self.vectors = arrays["vectors"]
        self.counts = arrays.get("counts")
        self.trained = arrays["trained"]
        self.index = Index(
            self.vectors, arrays["search_codes"], arrays["search_scales"], arrays["search_errors"]
        )
        if "search_nibbles" in arrays:
            error = arrays["search_nibble_error"].item()
            self.index = replace(self.index, nibbles=arrays["search_nibbles"], nibble_error=error)
        self.arrays: Mapping[str, np.ndarray] = {name: arrays[name] for name in arrays if name not in layout}

    def _kept(self, mapped: np.ndarray) -> np.ndarray:
        """What the model holds on to of each file."""
        return mapped

    @cached_property
    def total_count(self) -> int:
        return 1 if self.counts is None else max(1, int(self.counts.sum()))

    @cached_property
    def text_vocabulary(self) -> Vocabulary | None:
        """The keys of the `text_rows` that were fitted to a teacher."""
        return Vocabulary(self.arrays, "text_") if "text_rows" in self.arrays else None

    @cached_property
    def attributes(self) -> Attributes | None:
        return Attributes(self.arrays) if "attributes" in self.arrays else None

    @cached_property
    def blend(self) -> Blend:
        return Blend.of(self.arrays, self.vectors, self.counts, self.manifest.options)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.vocabulary)

    def row_of(self, word: str) -> int | None:
        """The row of the exact key, or else of the word as the model's pipeline would have written it."""
        row = self.vocabulary.row_of(word)
        if row is not None:
            return row
        rows = map(self.vocabulary.row_of, self.pipeline.spellings(word))
        return next((row for row in rows if row is not None), None)

    def find(self, word: str) -> int | None:
        """As `row_of`, but None for a key that got no training."""
        row = self.row_of(word)
        return row if row is not None and self.trained[row] else None


def _map(path: Path, size: int) -> np.ndarray:
    try:
        if (found := path.stat().st_size) != size:
            raise damaged(f"{path.name} has {found:,} bytes and should have {size:,}")
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except FileNotFoundError:
        raise damaged(f"{path.name} is missing") from None
    except (ValueError, TokenError):
        raise damaged(f"{path.name} is not a NumPy array") from None


def _layout(manifest: Manifest, arrays: Mapping[str, np.ndarray]) -> dict[str, tuple[type, tuple[int, ...]]]:
    """The type and shape of the model's own arrays. Compiled code trusts them, so they are checked."""
    words, codes = manifest.words, codes_shape(manifest.words, manifest.dim)
    nibbles: dict[str, tuple[type, tuple[int, ...]]] = {
        "search_nibbles": (np.uint8, codes_shape(words, manifest.dim, 2)),
        "search_nibble_error": (np.float64, (1,)),
    }
    return {
        **(nibbles if "search_nibbles" in arrays else {}),
        "vectors": (np.float32, (words, manifest.dim)),
        "trained": (np.bool, (words,)),
        "key_bytes": (np.uint8, (np.size(arrays.get("key_bytes", ())),)),
        "key_offsets": (np.int64, (words + 1,)),
        "key_order": (np.int32, (words,)),
        "key_hashes": (np.uint64, (words,)),
        "search_codes": (np.uint8, codes),
        "search_scales": (np.float32, (codes[0], BLOCK_ROWS)),
        "search_errors": (np.float64, (2,)),
        **({"counts": (np.int64, (words,))} if "counts" in arrays else {}),
    }
