"""The vectors that the query benchmarks run on: real files, or generated ones of a given size."""

import argparse
import re
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model, ModelContents, write_model

TOPIC_WORDS = 200


def add_sets_argument(parser: argparse.ArgumentParser, default: list[str]) -> None:
    parser.add_argument(
        "sets", nargs="*", default=default, help="vector files, or sizes such as 73000x100 to generate"
    )


def load_set(name: str, folder: Path) -> tuple[str, Model]:
    """A label for the table, and the vectors as a model in `folder`."""
    if size := re.fullmatch(r"(\d+)x(\d+)", name):
        vectors = _generate(int(size[1]), int(size[2]))
        keys = [f"w{row}" for row in range(len(vectors))]
        write_model(folder, ModelContents(keys, vectors, Pipeline(tokenizer="whitespace", lowercase=False)))
    else:
        import_vectors(Path(name), folder, None, Monitor(), Limits())
    model = Model(folder)
    return f"{len(model):,} × {model.manifest.dim}, {'generated' if size else Path(name).name}", model


def in_gensim(model: Model) -> KeyedVectors:
    peer = KeyedVectors(model.manifest.dim)
    peer.index_to_key, peer.vectors = list(model), np.array(model.vectors)
    peer.key_to_index = {key: row for row, key in enumerate(peer.index_to_key)}
    peer.fill_norms()
    return peer


def shuffled_words(model: Model) -> list[str]:
    """Every word that can be asked, once."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(model.index.rankable))
    return model.vocabulary.keys_of(rows.tolist())


def _generate(words: int, dim: int) -> np.ndarray:
    """Like trained vectors, these lean one way and gather in topics, so near scores crowd together."""
    random = np.random.default_rng(0)
    topics = random.standard_normal((words // TOPIC_WORDS + 1, dim), np.float32)
    topics += random.standard_normal(dim, np.float32)
    vectors = random.standard_normal((words, dim), np.float32)
    for part in np.array_split(vectors, words // 10_000 + 1):
        part += topics[random.integers(len(topics), size=len(part))]
    return vectors
