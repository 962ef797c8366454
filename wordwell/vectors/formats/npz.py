"""A whole model as one .npz file that `numpy.load` opens, and such a file, ours or not, as a model."""

import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.schema.base import parse_options
from wordwell.schema.options import TrainOptions
from wordwell.vectors.formats.keys import AS_WRITTEN, check_memory
from wordwell.vectors.formats.npz_arrays import WAY_OUT, checked, misfit, training_arrays
from wordwell.vectors.formats.word2vec import bad_file, check_finite
from wordwell.vectors.formats.zip_stream import Member
from wordwell.vectors.store.folder import ModelContents, ModelFolder
from wordwell.vectors.store.manifest import Manifest, parse_manifest

MOST_ARRAYS = 64


def npz_members(model: ModelFolder) -> Iterator[Member]:
    """Words are padded to one width, as NumPy needs to read them without pickle; deflate undoes that."""
    words = model.vocabulary
    dtype = np.dtype(f"<U{max(map(len, words))}")
    chunks = (np.array(words[part], dtype).tobytes() for part in _parts(len(words), dtype.itemsize))
    yield Member("words.npy", itertools.chain([_header(dtype, (len(words),))], chunks), zipfile.ZIP_DEFLATED)
    arrays = {
        "vectors": model.vectors,
        "counts": model.counts,
        "trained": model.trained,
        **model.arrays,
        "manifest": np.array(model.manifest.model_copy(update={"files": {}}).model_dump_json()),
    }
    for name, array in arrays.items():
        if array is not None:
            yield Member(f"{name}.npy", _npy(array))


def _npy(array: np.ndarray) -> Iterator[bytes]:
    yield _header(array.dtype, array.shape)
    flat = array.reshape(-1)
    yield from (flat[part].tobytes() for part in _parts(len(flat), flat.itemsize))


def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return header.getvalue()


def _parts(items: int, item_bytes: int) -> Iterator[slice]:
    step = max(1, MIB // max(1, item_bytes))
    return (slice(start, start + step) for start in range(0, items, step))


def read_npz(files: Iterable[tuple[str, Path]], limits: Limits) -> ModelContents:
    """The model in an npz's members, each given by its name and an unpacked copy."""
    arrays = {
        name.removesuffix(".npy"): _map(name, path) for name, path in itertools.islice(files, MOST_ARRAYS)
    }
    words = _only(arrays, "words", "US", 1, "a list of strings")
    vectors = _only(arrays, "vectors", "fiu", 2, "a matrix of numbers")
    if len(words) != len(vectors) or not vectors.size:
        raise bad_file(f"The npz has {len(words):,} words for vectors of shape {vectors.shape}. {WAY_OUT}")
    if vectors.shape[1] > limits.dim:
        raise limits.exceeded("dim", f"A vector of {vectors.shape[1]:,} numbers")
    keys = _keys(words, limits)
    for part in _parts(len(vectors), vectors[0].nbytes):
        with np.errstate(over="ignore"):
            check_finite(vectors[part].astype(np.float32), part.start)
    counts = checked(arrays, "counts", np.int64, (len(keys),))
    if counts is not None and counts.min() < 0:
        raise misfit("counts")
    imported = {"imported": {"format": "npz"}}
    if "manifest" not in arrays:
        return ModelContents(keys, vectors, AS_WRITTEN, counts, report=imported)
    manifest = _manifest(arrays["manifest"], limits)
    return ModelContents(
        keys,
        vectors,
        manifest.pipeline,
        counts,
        checked(arrays, "trained", np.bool, (len(keys),)),
        manifest.options,
        manifest.loss,
        manifest.held_out_loss,
        {**manifest.report, **imported},
        training_arrays(arrays, len(keys), vectors.shape[1]),
        manifest.warnings,
    )


def _map(name: str, path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, "r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        if "Python objects" in str(error):
            raise WordwellError(
                "unsupported_format",
                f"{name} in the npz is a Python pickle, and loading one runs code. "
                "Save the words as numpy.array(words, dtype=str).",
            ) from None
        raise bad_file(f"{name} in the npz is not a whole NumPy array. {WAY_OUT}") from None


def _only(arrays: Mapping[str, np.ndarray], name: str, kinds: str, ndim: int, what: str) -> np.ndarray:
    """The array of that name, or else the only one of its sort."""
    fitting = {
        key: array for key, array in arrays.items() if array.dtype.kind in kinds and array.ndim == ndim
    }
    if name not in fitting and len(fitting) != 1:
        raise bad_file(f"The npz needs {what} named {name}; it has {', '.join(arrays)[:200]}. {WAY_OUT}")
    return fitting.get(name, next(iter(fitting.values())))


def _keys(words: np.ndarray, limits: Limits) -> list[str]:
    keys: list[str] = []
    key_bytes = 0
    for part in _parts(len(words), words.itemsize):
        try:
            raw = np.strings.encode(words[part], "utf-8") if words.dtype.kind == "U" else words[part]
            keys += [key.decode() for key in raw.tolist()]
        except (ValueError, SystemError):
            raise WordwellError(
                "bad_encoding", f"A word in the npz is not valid Unicode. {WAY_OUT}"
            ) from None
        lengths = np.strings.str_len(raw)
        if lengths.max() > limits.token_bytes:
            row = part.start + int(lengths.argmax()) + 1
            raise limits.exceeded("token_bytes", f"The key of row {row:,}", row=row)
        if not lengths.all():
            row = part.start + int(lengths.argmin()) + 1
            raise bad_file(f"The key of row {row:,} is empty. Name it, or remove that row.", row=row)
        key_bytes += int(lengths.sum())
        check_memory(len(keys), key_bytes, limits)
    return keys


def _manifest(array: np.ndarray, limits: Limits) -> Manifest:
    """Queries and further training read its options, so they are held to the bounds of a request's."""
    if array.dtype.kind != "U" or array.ndim or array.nbytes > limits.body_bytes:
        raise misfit("manifest")
    try:
        manifest = parse_manifest(array.item().encode())
        known = {name: manifest.options[name] for name in manifest.options.keys() & TrainOptions.model_fields}
        parsed = parse_options(TrainOptions, {**known, "phrases": manifest.pipeline.phrases})
    except (WordwellError, ValueError, SystemError, RecursionError) as error:
        if isinstance(error, WordwellError) and error.code == "newer_format":
            raise
        raise misfit("manifest") from None
    if not np.isfinite([*manifest.loss, *manifest.held_out_loss]).all():
        raise misfit("manifest")
    return manifest.model_copy(
        update={"options": {**manifest.options, **parsed.model_dump(include=set(known))}}
    )
