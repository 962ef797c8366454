"""Text vectors beside TF-IDF and the teacher itself, and how many exported synonyms WordNet confirms."""

import csv
import functools
from collections.abc import Iterator
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import wordwell
from benchmarks.defaults import TEACHER
from benchmarks.method import alternate, print_table, timed
from benchmarks.trainers import Bench, command_line
from benchmarks.wordnet import WordNet
from wordwell.progress import Monitor
from wordwell.training.build import warm_up
from wordwell.training.teacher.encoder import Encoder
from wordwell.vectors.analysis.alignment import unit_rows

ASKED = 2000
TFIDF_SETTINGS: list[dict[str, Any]] = [
    {},
    {"sublinear_tf": True, "ngram_range": (1, 2)},
    {"sublinear_tf": True, "analyzer": "char_wb", "ngram_range": (3, 5)},
]


def intents(bench: Bench) -> Iterator[list[str]]:
    """How often a question has the intent of its nearest known one. No contestant learns from those asked."""
    questions = pd.read_csv(bench.data / "corpora/banking77.csv").sample(frac=1, random_state=0)
    questions["text"] = questions.text.str.replace("\n", " ")
    asked, rest = questions[:ASKED], questions[ASKED:]
    encoder = Encoder(TEACHER, 2, Monitor())

    def teach(texts: list[str]) -> Any:
        return unit_rows(encoder.encode(encoder.pieces(texts), Monitor()))

    def accuracy(known: pd.DataFrame, embed: Any) -> str:
        cosines = embed(list(asked.text)) @ embed(list(known.text)).T
        return f"{np.mean(known.category.values[np.ravel(cosines.argmax(1))] == asked.category.values):.1%}"

    for known in rest, rest.groupby("category").head(5):
        path = bench.write(known.text)
        plain, taught = (wordwell.train(path, wrapped=False, teacher=name) for name in (None, TEACHER))
        embeds = [TfidfVectorizer(**each).fit(known.text).transform for each in TFIDF_SETTINGS]
        scores = [accuracy(known, embed) for embed in (*embeds, plain.embed, taught.embed, teach)]
        contestants = {"ours": taught.embed, "teacher": teach}
        seconds = alternate(
            {
                name: lambda run=run: timed(lambda: run(list(asked.text)))[0]
                for name, run in contestants.items()
            },
            3,
        )
        yield [f"{len(known):,}", *scores, f"{seconds['teacher'] / seconds['ours']:.0f}×"]


def synonyms(bench: Bench) -> Iterator[list[str]]:
    senses = functools.cache(WordNet().senses)
    corpora = {
        "en-1m": bench.text(tokens=-1_000_000),
        "en-raw": bench.data / "corpora/en-wikipedia-raw.txt.gz",
    }
    for name, path in corpora.items():
        for teacher in None, TEACHER:
            review = bench.folder() / "review.csv"
            wordwell.train(path, teacher=teacher).save(review, format="synonyms-review")
            with review.open(encoding="utf-8-sig", newline="") as file:
                pairs = list(csv.DictReader(file))
            judged = [
                (pair["kind"], bool(senses(pair["word"]) & senses(pair["synonym"])))
                for pair in pairs
                if senses(pair["word"]) and senses(pair["synonym"])
            ]
            others = [right for kind, right in judged if kind == "synonym"]
            yield [
                name,
                "yes" if teacher else "no",
                f"{len(pairs):,}",
                f"{mean(right for _, right in judged):.0%}",
                f"{mean(others):.0%} of {len(others)}" if others else "",
            ]


def main() -> None:
    bench, arguments = command_line(__doc__, ["intents", "synonyms"])
    warm_up()
    if "intents" in arguments.cases:
        tfidf = (f"TF-IDF: {kind}" for kind in ("words", "and word pairs", "letter n-grams"))
        print_table(
            ["known", *tfidf, "wordwell", "with a teacher", "the teacher", "embeds as fast"], intents(bench)
        )
    if "synonyms" in arguments.cases:
        print_table(
            ["corpus", "teacher", "pairs", "right by WordNet", "those of kind `synonym`"], synonyms(bench)
        )


if __name__ == "__main__":
    main()
