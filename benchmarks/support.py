"""Whether support tells real neighbours from chance ones, and what the resamples cost.

    python -m benchmarks.support CORPUS [--synonyms FILE] [--resamples 10] [--repeats 3]

The file of synonyms has a header, and in its columns a word, its forms and its synonyms.
"""

import argparse
import csv
import itertools
import tempfile
import warnings
from pathlib import Path

import numpy as np
from xopen import xopen

import wordwell
from benchmarks.method import alternate, print_table, timed
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace, read_corpus

TRUSTED = 0.8


def sentences_of(path: Path, most: int | None) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        corpus = read_corpus([Source(path)], TrainOptions(), Workspace(Path(scratch)))
        return list(itertools.islice(corpus.sentences(), most))


def shuffled(sentences: list[list[str]]) -> list[list[str]]:
    """The same words and the same lengths of sentence, with no meaning left."""
    words = np.array([word for sentence in sentences for word in sentence], object)
    drawn = iter(np.random.default_rng(0).permutation(words))
    return [list(itertools.islice(drawn, len(sentence))) for sentence in sentences]


def supports(model: wordwell.LocalModel, words: list[str]) -> dict[tuple[str, str], float]:
    known = [word for word in words if word in model]
    return {
        (word, neighbour): share
        for word, found in zip(known, model.similar_batch(known, 10), strict=True)
        for neighbour, share in zip(found.words, found.support or (), strict=False)
    }


def row(name: str, shares: list[float]) -> list[str]:
    return [name, f"{len(shares):,}", f"{np.mean(shares):.2f}", f"{np.mean(np.array(shares) >= TRUSTED):.1%}"]


def quality(sentences: list[list[str]], resamples: int, synonyms: Path | None) -> list[list[str]]:
    real, chance = (wordwell.train(each, resamples=resamples) for each in (sentences, shuffled(sentences)))
    rows = [
        row("Shuffled text", list(supports(chance, list(chance)).values())),
        row("Real text", list(supports(real, list(real)).values())),
    ]
    if synonyms:
        with xopen(synonyms) as file:
            right = {line["word"]: line["synonyms"].split() for line in csv.DictReader(file, delimiter="\t")}
        found = supports(real, list(right))
        rows.append(row("Real text, synonyms", [share for (a, b), share in found.items() if b in right[a]]))
    return rows


def cost(sentences: list[list[str]], resamples: int, repeats: int) -> list[str]:
    """From a file, so that the time to hand over Python's lists does not pad a training."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
        file.flush()

        def seconds(runs: int) -> float:
            return timed(
                lambda: wordwell.train(file.name, tokenizer="whitespace", wrapped=False, resamples=runs)
            )[0]

        found = alternate({"one": lambda: seconds(0), "all": lambda: seconds(resamples)}, repeats)
    one, added = found["one"], found["all"] - found["one"]
    return [f"{one:.2f}", str(resamples), f"{added:.2f}", f"{added / one:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--synonyms", type=Path)
    parser.add_argument("--sentences", type=int, help="use only the first so many")
    parser.add_argument("--resamples", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3, help="of the timing; 0 leaves it out")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    sentences = sentences_of(asked.corpus, asked.sentences)
    header = ["first 10 neighbours", "pairs", "mean support", f"support of {TRUSTED} or more"]
    print_table(header, quality(sentences, asked.resamples, asked.synonyms))
    if asked.repeats:
        header = ["one training, s", "resamples", "they add, s", "they add, in trainings"]
        print_table(header, [cost(sentences, asked.resamples, asked.repeats)])


if __name__ == "__main__":
    main()
