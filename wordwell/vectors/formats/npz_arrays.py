"""Checks the arrays of an npz that training left beside the vectors."""

from collections.abc import Mapping

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.formats.word2vec import bad_file
from wordwell.vectors.search.blending import SIGNALS, SIZES
from wordwell.vectors.store.vocabulary import Vocabulary, vocabulary_arrays

TREE_DOUBLINGS = 8  # paths of up to 256 nodes; a Huffman tree of int64 counts has under 100
WAY_OUT = "Export it again, or write it with numpy.savez(file, words=..., vectors=...)."


def training_arrays(arrays: Mapping[str, np.ndarray], words: int, dim: int) -> dict[str, np.ndarray]:
    """Compiled code indexes by these arrays unchecked, so each must have the shape that the others imply."""
    if "ngram_buckets" in arrays:
        return _fasttext_arrays(arrays, dim)

    def size(name: str, axis: int) -> int:
        """Of a matrix that may have any."""
        return max(1, np.atleast_2d(arrays.get(name, ())).shape[axis])

    width = arrays["input_rows"].shape[-1:] if "input_rows" in arrays else (dim,)
    ngrams = np.size(arrays.get("ngram_hashes", ()))
    subwords = {
        "ngram_hashes": (np.uint64, (max(1, ngrams),)),
        "ngram_vectors": (np.float32, (ngrams, *width)),
        "ngram_transform": (np.float32, (*width, dim)),
        "ngram_offset": (np.float32, (dim,)),
    }
    teacher = {
        "text_rows": (np.float16, (size("text_rows", 0), size("text_rows", 1))),
        "teacher_trust": (np.float32, (words,)),
        "collocates": (np.int32, (*np.shape(arrays.get("collocates", ()))[:1], 2)),
    }
    blend = {
        "blend_weights": (np.float32, (len(SIZES) + 1, len(SIGNALS))),
        "blend_priors": (np.float32, (words, 3)),
        **{
            name: (dtype, (words, size(rows, 1)))
            for rows, values in (
                ("near_rows", "near_cosines"),
                ("wide_rows", "wide_cosines"),
                ("raw_rows", "raw_counts"),
            )
            for name, dtype in ((rows, np.int32), (values, np.float32))
        },
    }
    layout: dict[str, tuple[type, tuple[int, ...]]] = {
        "input_rows": (np.float32, (words, *width)),
        "output_rows": (np.float32, (words - ("tree_parents" in arrays), *width)),
        "tree_parents": (np.int32, (2 * words - 1,)),
        "position_weights": (np.float32, (size("position_weights", 0), *width)),
        "biases": (np.float32, (words,)),
        "text_weights": (np.float32, (words + 1,)),
        **teacher,
        **blend,
        **subwords,
    }
    found = {name: array for name in layout if (array := checked(arrays, name, *layout[name])) is not None}
    if width not in ((dim,), (dim / 2,)):
        raise misfit("input_rows")
    groups = (group for group in (subwords, teacher, blend) if group.keys() & found.keys())
    needed = {"input_rows", "output_rows"}.union(*groups)
    if found and (missing := needed - found.keys()):
        raise misfit(min(missing))
    if "tree_parents" in found and not _is_tree(found["tree_parents"]):
        raise misfit("tree_parents")
    if "text_rows" in found:
        found |= _further_keys(arrays, "text_", len(found["text_rows"]))
    if (
        cells := checked(
            arrays, "attributes", np.int32, (words, *np.shape(arrays.get("attributes", ()))[-1:])
        )
    ) is not None:
        values = np.size(arrays.get("attribute_key_order", ()))
        if cells.ndim != 2 or max(cells.max(initial=0) + 1, cells.shape[1]) > values > 0:
            raise misfit("attributes")
        found |= {"attributes": cells, **_further_keys(arrays, "attribute_", values)}
    return found


def _further_keys(arrays: Mapping[str, np.ndarray], prefix: str, size: int) -> dict[str, np.ndarray]:
    """Built again from the keys alone, so that the look-up tables are sound."""
    try:
        keys = list(Vocabulary(arrays, prefix))
    except (KeyError, ValueError, TypeError, NotImplementedError):
        raise misfit(f"{prefix}key_bytes") from None
    if len(keys) != size:
        raise misfit(f"{prefix}key_offsets")
    return vocabulary_arrays(keys, prefix)


def _fasttext_arrays(arrays: Mapping[str, np.ndarray], dim: int) -> dict[str, np.ndarray]:
    buckets = checked(arrays, "ngram_buckets", np.float32, (max(1, arrays["ngram_buckets"].size // dim), dim))
    lengths = checked(arrays, "ngram_lengths", np.int32, (2,))
    if buckets is None or lengths is None:
        raise misfit("ngram_lengths")
    return {"ngram_buckets": buckets, "ngram_lengths": lengths}


def checked(
    arrays: Mapping[str, np.ndarray], name: str, dtype: type, shape: tuple[int, ...]
) -> np.ndarray | None:
    if name not in arrays:
        return None
    if arrays[name].shape != shape or not np.can_cast(arrays[name].dtype, dtype, "same_kind"):
        raise misfit(name)
    return arrays[name].astype(dtype, copy=False)


def _is_tree(links: np.ndarray) -> bool:
    """Each inner node has one child for each code, and every node leads to the root, whose link is −1."""
    if not np.array_equal(np.sort(links), np.arange(-1, len(links) - 1)):
        return False
    root = links.argmin()
    ancestors = np.where(links < 0, root, (len(links) + 1) // 2 + links // 2)
    for _ in range(TREE_DOUBLINGS):
        ancestors = ancestors[ancestors]
    return bool((ancestors == root).all())


def misfit(name: str) -> WordwellError:
    return bad_file(f"{name} in the npz is missing, damaged or does not fit the vectors. {WAY_OUT}")
