"""Exact top 10 on one thread, beside gensim, FAISS flat and 0.1.0: one query, a batch, and opening a model.

python -m benchmarks.search [73000x100 glove.txt ...]
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import faiss
import numpy as np
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from benchmarks.method import alternate, print_table, timed
from benchmarks.trainers import RELEASE
from benchmarks.vector_sets import add_sets_argument, in_gensim, load_set, shuffled_words
from wordwell.vectors.model import Model
from wordwell.vectors.search.index import warm_up

K = 10
ROUNDING = 2e-6  # float32's, in a peer's cosine
PEERS = "gensim", "faiss", "release"
RELEASED_SEARCH = """
import pathlib, statistics, sys, timeit, numpy
from wordwell.text.pipeline import Pipeline
from wordwell.vectors.model import Model, ModelContents, write_model
folder, (k, first, *words) = pathlib.Path("released"), sys.argv[1:]
if not folder.exists():
    keys = pathlib.Path("keys").read_text().split("\\n")
    pipeline = Pipeline(tokenizer="whitespace", lowercase=False)
    write_model(folder, ModelContents(keys, numpy.load("model/vectors.npy"), pipeline))
model = Model(folder)
model.similar(first, int(k))
print(statistics.median(timeit.timeit(lambda: model.similar(word, int(k)), number=1) for word in words))
"""


def compare(name: str, folder: Path, options: argparse.Namespace) -> Iterator[list[str]]:
    label, model = load_set(name, folder / "model")
    peer = in_gensim(model)
    flat = faiss.IndexFlatIP(model.manifest.dim)
    flat.add(np.nan_to_num(peer.get_normed_vectors(), copy=False))
    words = iter(shuffled_words(model))

    def fresh(count: int) -> list[str]:
        """No word is asked twice, of anyone."""
        if len(taken := list(islice(words, count))) < count:
            raise SystemExit(f"{label} has too few words for so many queries")
        return taken

    def ask_faiss(batch: list[str]) -> np.ndarray:
        queries = peer.vectors[[peer.key_to_index[word] for word in batch]]
        faiss.normalize_L2(queries)
        return flat.search(queries, K + 1)[0][:, 1:]

    def once(ask: Callable[[list[str]], object], count: int) -> Callable[[], float]:
        def run() -> float:
            batch = fresh(count)
            return timed(lambda: ask(batch))[0]

        return run

    def each(ask: Callable[[str], object]) -> Callable[[], float]:
        run = once(lambda batch: ask(batch[0]), 1)
        return lambda: statistics.median(run() for _ in range(options.queries))

    def row(
        task: str, contestants: dict[str, Callable[[], float]], repeats: int, same: str = ""
    ) -> list[str]:
        seconds = alternate(contestants, repeats)
        peers = [
            f"{seconds[name] * 1000:,.3f} ({seconds[name] / seconds['wordwell']:.1f}×)"
            if name in seconds
            else ""
            for name in PEERS
        ]
        return [label, task, f"{seconds['wordwell'] * 1000:,.3f}", *peers, same]

    # The checks come first, so that they also bring everyone's pages into memory.
    sample = fresh(options.batch // 5)
    as_faiss = agreement([found.scores for found in model.similar_batch(sample, K)], ask_faiss(sample))
    sample = fresh(options.queries)
    expected = [[score for _, score in peer.most_similar(word, topn=K)] for word in sample]
    as_gensim = agreement([model.similar(word, K).scores for word in sample], expected)
    single = {
        "wordwell": each(lambda word: model.similar(word, K)),
        "gensim": each(lambda word: peer.most_similar(word, topn=K)),
        "faiss": each(lambda word: ask_faiss([word])),
    }
    if RELEASE:
        (folder / "keys").write_text("\n".join(model))
        command = [RELEASE, "-c", RELEASED_SEARCH, str(K)]
        single["release"] = lambda: float(
            subprocess.check_output(command + fresh(options.queries + 1), cwd=folder)
        )
    yield row("one query", single, options.repeats, as_gensim)

    batches = {
        "wordwell": once(lambda batch: model.similar_batch(batch, K), options.batch),
        "faiss": once(ask_faiss, options.batch),
    }
    yield row(f"a batch of {options.batch:,}", batches, min(3, options.repeats), as_faiss)

    peer.save(str(folder / "peer"), separately=["vectors"])
    openings = {
        "wordwell": once(lambda batch: Model(model.folder).similar(batch[0], K), 1),
        "gensim": once(
            lambda batch: KeyedVectors.load(str(folder / "peer"), "r").most_similar(batch, topn=K), 1
        ),
    }
    yield row("open and answer", openings, min(3, options.repeats))


def agreement(found: object, expected: object) -> str:
    """How many queries have the peer's ten scores. Words are not compared, as near-ties may swap."""
    same = np.isclose(np.array(found), np.array(expected), 0, ROUNDING).all(axis=1)
    return f"{same.sum()} of {len(same)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sets_argument(parser, ["73000x100", "400000x50", "1000000x300"])
    parser.add_argument("--queries", type=int, default=20, help="single queries in each turn")
    parser.add_argument("--batch", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    warm_up()

    def rows() -> Iterator[list[str]]:
        for name in options.sets:
            with tempfile.TemporaryDirectory() as folder:
                yield from compare(name, Path(folder), options)

    with threadpool_limits(1):
        faiss.omp_set_num_threads(1)
        print_table(
            ["vectors", "task", "wordwell, ms", "gensim, ms", "FAISS flat, ms", "0.1.0, ms", "same scores"],
            rows(),
        )


if __name__ == "__main__":
    main()
