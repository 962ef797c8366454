"""wordwell and its peers with no options, on the same tokens: the whole job's time, and quality."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import wordwell
from benchmarks.method import print_table, timed
from benchmarks.trainers import ANALOGY_WORDS, TESTS, Bench, command_line
from benchmarks.word_scores import collocate_share, wordnet_scores
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.training.build import warm_up
from wordwell.vectors.model import Model

TEACHER = "Xenova/all-MiniLM-L6-v2"
CORPORA = {  # a count below zero takes the end of the text, on which no setting was chosen
    "en-17m": ("en", None),
    "en-4m": ("en", -4_000_000),
    "en-1m": ("en", -1_000_000),
    "en-200k": ("en", -200_000),
    "es-17m": ("es", None),
    "zh": ("zh", None),
}
EXTRAS = "gensim", "fasttext", "teacher", "epochs", "threads", "cooking"
RELEASE = """
import json, sys, time, wordwell
from wordwell.training.build import warm_up
from wordwell.vectors.model import Model
warm_up()
began = time.perf_counter()
model = wordwell.train(sys.argv[1], **json.loads(sys.argv[2]))
print(time.perf_counter() - began)
model.save(sys.argv[3])
"""
Contestant = Callable[[int], tuple[float, Any]]
"""Takes a seed, and gives the seconds and the model."""


def ours(path: Path, seed: int, **options: Any) -> tuple[float, Model]:
    return timed(lambda: wordwell.train(path, seed=seed, **options))


def release(bench: Bench, path: Path, seed: int, **options: Any) -> tuple[float, Model]:
    """Another version of wordwell, by the Python that WORDWELL_RELEASE names."""
    saved = bench.folder() / "model.npz"
    command = [
        os.environ["WORDWELL_RELEASE"],
        "-c",
        RELEASE,
        path,
        json.dumps({"seed": seed, **options}),
        saved,
    ]
    return float(subprocess.check_output(command, cwd=saved.parent)), wordwell.load(saved)


def peer(train: Callable[[Path], Any], path: Path, _seed: int) -> tuple[float, Any]:
    run = train(path)
    return run.job_seconds, run.model


def scores(bench: Bench, model: Any, language: str) -> list[float]:
    if language != "en":
        analogies, pairs = bench.scores(model, language)
        return [analogies, np.nan, pairs, *[np.nan] * 3]
    questions = (bench.data / "eval" / TESTS["en"][0]).read_text()
    semantic = read_test(bench.write(questions.partition(": gram")[0].splitlines()), None, Limits())
    analogies, pairs = bench.scores(model)
    return [
        analogies,
        evaluate(model, semantic, cutoff=ANALOGY_WORDS).score,
        pairs,
        evaluate(model, read_test(bench.data / "eval/simlex999.txt", None, Limits())).score,
        *wordnet_scores(model, bench.data / "eval/en-wordnet-neighbours.tsv.xz"),
    ]


def rows(bench: Bench, name: str, cases: list[str], repeats: int) -> Iterator[list[str]]:
    language, tokens = CORPORA[name]
    path, reading = bench.text(language, tokens), {} if language == "en" else {"tokenizer": "whitespace"}
    repeated: dict[str, Contestant] = {"wordwell": partial(ours, path, **reading)}
    once: dict[str, Contestant] = {"gensim": partial(peer, bench.gensim, path)} if "gensim" in cases else {}
    if "WORDWELL_RELEASE" in os.environ:
        repeated["the release"] = partial(release, bench, path, **reading)
    if "teacher" in cases and name in ("en-17m", "en-1m"):
        once["wordwell, teacher"] = partial(ours, path, teacher=TEACHER)
    if name == "en-17m":
        if "fasttext" in cases:
            once["fastText"] = partial(peer, bench.fasttext, path)
        if "epochs" in cases:
            once |= {f"wordwell, epochs={n}": partial(ours, path, epochs=n) for n in (1, 2, 3, 4)}
        if "threads" in cases:
            repeated |= {f"wordwell, threads={n}": partial(ours, path, threads=n) for n in (1, 8, 16, 32)}
    results: dict[str, list[list[float]]] = {}
    for seed in range(1, repeats + 1):
        for label, run in (repeated | once if seed == 1 else repeated).items():
            seconds, model = run(seed)
            results.setdefault(label, []).append([seconds, *scores(bench, model, language)])
    for label, runs in results.items():
        means = zip(np.mean(runs, axis=0)[1:], (".1%", ".1%", ".3f", ".3f", ".1%", ".1%"), strict=True)
        shown = ("" if np.isnan(score) else format(score, style) for score, style in means)
        yield [name, label, f"{float(format(median(run[0] for run in runs), '.2g')):g} s", *shown]


def collocates(bench: Bench) -> Iterator[list[str]]:
    sentences = list(bench.encoded(bench.data / "corpora/cooking.jsonl").sentences())
    path = bench.write(map(" ".join, sentences))
    models = {"wordwell": ours(path, 1)[1]}
    if "WORDWELL_RELEASE" in os.environ:
        models["the release"] = release(bench, path, 1)[1]
    for label, model in models.items():
        nearest = (model.similar(word, k=1).words[0] for word in ("pressure", "difference", "lemon"))
        yield [label, f"{collocate_share(model, sentences):.0%}", *nearest]


def main() -> None:
    bench, arguments = command_line(__doc__, [*CORPORA, *EXTRAS])
    warm_up()
    names = filter(CORPORA.__contains__, arguments.cases)
    header = "corpus", "by", "time", "analogies", "semantic", "pairs", "SimLex", "related", "synonym"
    print_table(
        header, (row for name in names for row in rows(bench, name, arguments.cases, arguments.repeats))
    )
    if "cooking" in arguments.cases:
        print_table(
            ["cooking", "nearest is a collocate", "pressure", "difference", "lemon"], collocates(bench)
        )


if __name__ == "__main__":
    main()
