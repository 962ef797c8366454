"""Tuning on purchase histories, and going on from a parent on a small corpus of one domain."""

import csv
from collections.abc import Iterator

import numpy as np
from xopen import xopen

import wordwell
from benchmarks.method import print_table, timed
from benchmarks.trainers import Bench, command_line
from wordwell.evaluation.evaluate import evaluate, next_item_test
from wordwell.vectors.model import Model

EXAMPLES = 2000  # customers' questions to learn from, and as many again to classify


def tuning(bench: Bench) -> Iterator[list[object]]:
    """No contestant sees a history's last item. A hit has it among the 10 nearest to the one before."""
    with xopen(bench.data / "corpora" / "retail-sessions.txt.xz") as file:
        histories = [items for line in file if len(items := line.split()) > 1]
    path = bench.write(" ".join(items[:-1]) for items in histories)
    test = next_item_test((items[-2], items[-1]) for items in histories)
    contestants = {
        "wordwell, defaults": lambda: wordwell.train(path, format="sequences"),
        "wordwell, tuned for 60 s": lambda: wordwell.tune(path, format="sequences", budget_seconds=60),
    }
    for name, run in contestants.items():
        seconds, model = timed(run)
        result = evaluate(model, test)
        yield [name, f"{seconds:.1f} s", f"{result.score:.1%}", "{:.1%} to {:.1%}".format(*result.interval)]
    yield ["most popular", "", f"{result.detail['most_popular']['hit_rate']:.1%}", ""]


def intent_accuracy(model: Model, known: list[list[str]], asked: list[list[str]]) -> float:
    """How often a question has the intent of the known one nearest to it."""

    def embed(text: str) -> np.ndarray:
        try:
            return model.embed(text, weighting="mean")
        except wordwell.WordwellError:
            return np.zeros(model.manifest.dim)

    old, new = (np.array([embed(text) for text, _ in rows]) for rows in (known, asked))
    return float(
        np.mean([known[at][1] == row[1] for at, row in zip((new @ old.T).argmax(1), asked, strict=True)])
    )


def going_on(bench: Bench) -> Iterator[list[object]]:
    with (bench.data / "corpora" / "banking77.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    np.random.default_rng(0).shuffle(rows)
    known, asked = rows[:EXAMPLES], rows[-EXAMPLES:]
    path = bench.write(" ".join(text.split()) for text, _ in known)
    parent = wordwell.train(bench.text(), epochs=5, vectors="input")
    parent.save(exported := bench.folder() / "parent.bin")
    models = {
        "the parent: Wikipedia": parent,
        "the questions alone": wordwell.train(path),
        "the questions, from the parent": wordwell.train(path, parent=parent),
        "the questions, from its word2vec file": wordwell.train(path, parent=exported),
    }
    for name, model in models.items():
        general = bench.quality(model) if len(model) >= len(parent) else ""
        yield [name, f"{intent_accuracy(model, known, asked):.1%}", general]


def main() -> None:
    bench, arguments = command_line(__doc__, ["tuning", "parent"])
    if "tuning" in arguments.cases:
        print_table(["next item by", "time", "hit rate", "95% interval"], tuning(bench))
    if "parent" in arguments.cases:
        print_table(["model", "intents", "analogies / pairs"], going_on(bench))


if __name__ == "__main__":
    main()
