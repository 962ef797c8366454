"""Import and export of vector files, against gensim's loader and writer.

    python -m benchmarks.formats [--vectors FILE]

FILE is word2vec text; without it, 400,000 x 50 random vectors are written with GloVe's five digits.
Our import is timed up to a model that is on disk, indexed and open; gensim's up to arrays in memory.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.method import alternate, print_table, timed
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.vectors.formats.exporting import export
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model


def write_random(path: Path, rows: int, dim: int) -> Path:
    table = np.column_stack([np.arange(rows), np.random.default_rng(0).normal(0, 0.6, (rows, dim))])
    np.savetxt(path, table, ["word%d"] + ["%.5g"] * dim, header=f"{rows} {dim}", comments="")
    return path


def load(path: Path, folder: Path) -> Model:
    import_vectors(path, folder, None, Monitor(), Limits())
    return Model(folder)


def save(model: Model, binary: bool, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(export(model, "word2vec-binary" if binary else "word2vec-text"))


def compare(source: Path, binary: bool, scratch: Path, repeats: int) -> Iterator[list[object]]:
    kept: dict = {}

    def keep(name: str, work) -> float:
        seconds, kept[name] = timed(work)
        return seconds

    def row(task: str, seconds: dict[str, float], model: Model) -> list[object]:
        peer = kept["gensim"]
        same = list(model.vocabulary) == peer.index_to_key and np.array_equal(model.vectors, peer.vectors)
        return [
            f"{task} {'binary' if binary else 'text'}, {len(model):,} × {model.manifest.dim}",
            *(f"{seconds[name]:.2f}" for name in ("gensim", "wordwell")),
            f"{seconds['gensim'] / seconds['wordwell']:.1f}×",
            "yes" if same else "NO",
        ]

    loading = {
        "gensim": lambda: keep("gensim", lambda: KeyedVectors.load_word2vec_format(source, binary=binary)),
        "wordwell": lambda: keep("wordwell", lambda: load(source, scratch / "model")),
    }
    yield row("import", alternate(loading, repeats), kept["wordwell"])
    saving = {
        "gensim": lambda: timed(lambda: kept["gensim"].save_word2vec_format(scratch / "out", binary=binary))[
            0
        ],
        "wordwell": lambda: timed(lambda: save(kept["wordwell"], binary, scratch / "out"))[0],
    }
    yield row("export", alternate(saving, repeats), load(scratch / "out", scratch / "again"))


def measure(text: Path, scratch: Path, repeats: int) -> Iterator[list[object]]:
    warm = load(write_random(scratch / "small", 10, 5), scratch / "warm")  # loads the kernels
    save(warm, False, scratch / "out")
    yield from compare(text, False, scratch, repeats)
    save(Model(scratch / "model"), True, scratch / "binary")
    yield from compare(scratch / "binary", True, scratch, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--dim", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        text = arguments.vectors or write_random(scratch / "text", arguments.rows, arguments.dim)
        header = ["task", "gensim, s", "wordwell, s", "ratio", "same keys and numbers"]
        print_table(header, measure(text, scratch, arguments.repeats))


if __name__ == "__main__":
    main()
