"""How far accuracy moves from seed to seed, for the input rows and for what is served by default."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from benchmarks.method import print_table
from benchmarks.trainers import EQUAL_OPTIONS, Bench, command_line

SEEDS = range(1, 6)


def rows(bench: Bench, architecture: str) -> Iterator[list[object]]:
    options = EQUAL_OPTIONS | {"architecture": architecture, "vectors": None}
    scores: dict[str, list[tuple[float, float]]] = {"input rows": [], "served by default": []}
    for seed in SEEDS:
        model = bench.wordwell(bench.text(), **options, seed=seed).model
        scores["served by default"].append(bench.scores(model))
        scores["input rows"].append(
            bench.scores(dataclasses.replace(model, vectors=model.arrays["input_rows"]))
        )
    for name, each in scores.items():
        analogies, pairs = np.transpose(each)
        by_seed = ", ".join(f"{100 * score:.1f}" for score in analogies)
        yield [architecture, name, by_seed, f"{analogies.mean():.1%} / {pairs.mean():.3f}"]


def main() -> None:
    bench, arguments = command_line(__doc__, ["skipgram", "cbow"])
    header = ["mode", "vectors", "analogies by seed, %", "mean: analogies / pairs"]
    print_table(header, (row for name in arguments.cases for row in rows(bench, name)))


if __name__ == "__main__":
    main()
