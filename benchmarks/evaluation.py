"""Scoring a file of analogies, against gensim on the same vectors and cut-off.

    python -m benchmarks.evaluation MODEL QUESTIONS [--cutoffs 30000 300000]

MODEL is a model folder or any file that can be imported. Both sides read the questions inside the timing.
"""

import argparse
import tempfile
from pathlib import Path

from gensim.models import KeyedVectors

from benchmarks.formats import load
from benchmarks.method import alternate, print_table, timed
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.vectors.model import Model


def compare(model: Model, questions: Path, cutoff: int, repeats: int) -> list[object]:
    peer = KeyedVectors(model.manifest.dim)
    peer.add_vectors(list(model.vocabulary), model.vectors)
    peer.fill_norms()
    scores = {}

    def theirs() -> float:
        seconds, (scores["gensim"], _) = timed(lambda: peer.evaluate_word_analogies(questions, cutoff))
        return seconds

    def ours() -> float:
        seconds, result = timed(
            lambda: evaluate(model, read_test(questions, "analogies", Limits()), cutoff=cutoff)
        )
        scores["wordwell"] = result.score
        return seconds

    ours()  # loads the kernel
    seconds = alternate({"gensim": theirs, "wordwell": ours}, repeats)
    return [
        f"{min(cutoff, len(model)):,} × {model.manifest.dim}",
        *(f"{figure:.2f}" for figure in seconds.values()),
        f"{seconds['gensim'] / seconds['wordwell']:.1f}×",
        *(f"{scores[name]:.3%}" for name in seconds),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--cutoffs", type=int, nargs="+", default=[30_000, 300_000])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = arguments.model
        model = Model(path) if path.is_dir() else load(path, Path(scratch) / "model")
        print_table(
            ["vocabulary", "gensim, s", "wordwell, s", "ratio", "gensim's accuracy", "wordwell's accuracy"],
            (compare(model, arguments.questions, cutoff, arguments.repeats) for cutoff in arguments.cutoffs),
        )


if __name__ == "__main__":
    main()
