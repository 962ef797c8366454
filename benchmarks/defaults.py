"""wordwell and its peers with no options, on the same tokens: the whole job's time, and quality."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import wordwell
from benchmarks.method import print_table, timed
from benchmarks.trainers import ANALOGY_WORDS, RELEASE, TESTS, Bench, command_line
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
    "es-4m": ("es", -4_000_000),
    "zh": ("zh", None),
}
PICTURED = "es-4m"
EXTRAS = "gensim", "fasttext", "teacher", "threads", "cooking"
Contestant = Callable[[int], tuple[float, Any]]
"""Takes a seed, and gives the seconds and the model."""


def ours(path: Path, seed: int, **options: Any) -> tuple[float, Model]:
    return timed(lambda: wordwell.train(path, seed=seed, **options))


def release(bench: Bench, path: Path, seed: int, **options: Any) -> tuple[float, Any]:
    return peer(partial(bench.release, seed=seed, **options), path, seed)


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
    once: dict[str, Contestant] = {}
    if "gensim" in cases:
        repeated["gensim"] = partial(peer, bench.gensim, path)
    if RELEASE:
        repeated["the release"] = partial(release, bench, path, **reading)
    if "teacher" in cases and name in ("en-17m", "en-1m"):
        once["wordwell, teacher"] = partial(ours, path, teacher=TEACHER)
    if "fasttext" in cases:
        repeated["fastText"] = partial(peer, bench.fasttext, path)
        repeated |= {f"wordwell, epochs={n}": partial(ours, path, epochs=n, **reading) for n in (1, 2, 4)}
    if name == PICTURED:
        repeated["wordwell, subwords"] = partial(ours, path, subwords=True, **reading)
    if name == "en-4m" and "threads" in cases:
        repeated |= {f"wordwell, threads={n}": partial(ours, path, threads=n) for n in (1, 8, 16, 32)}
    results: dict[str, list[list[float]]] = {}
    for seed in range(1, repeats + 1):
        for label, run in (repeated | once if seed == 1 else repeated).items():
            seconds, model = run(seed)
            results.setdefault(label, []).append([seconds, *scores(bench, model, language)])
    if name == PICTURED and {"gensim", "fastText"} <= results.keys():
        draw({label: np.median(runs, axis=0) for label, runs in results.items()})
    for label, runs in results.items():
        means = zip(np.mean(runs, axis=0)[1:], (".1%", ".1%", ".3f", ".3f", ".1%", ".1%"), strict=True)
        shown = ("" if np.isnan(score) else format(score, style) for score, style in means)
        yield [name, label, f"{float(format(median(run[0] for run in runs), '.2g')):g} s", *shown]


def draw(results: dict[str, np.ndarray]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.6), layout="constrained")
    ours_by_epochs = [*(each for label, each in results.items() if "epochs" in label), results["wordwell"]]
    scored = ("Analogies", 1), ("SimLex", 3)
    for axes, (title, column) in zip(figure.subplots(1, 2), scored, strict=True):
        axes.plot(
            *np.transpose(ours_by_epochs)[[0, column]], "o-", label="wordwell: 1, 2, 4 epochs, no options"
        )
        axes.plot(*results["wordwell, subwords"][[0, column]], "o", label="wordwell: subwords")
        for label in "gensim", "fastText":
            axes.plot(*results[label][[0, column]], "s", label=label)
        axes.set(title=title, xscale="log", xlabel="Whole job, seconds", ylim=0)
        axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:.0%}" if column == 1 else "{x:.2f}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/quality.png", dpi=110)


def collocates(bench: Bench) -> Iterator[list[str]]:
    sentences = list(bench.encoded(bench.data / "corpora/cooking.jsonl").sentences())
    path = bench.write(map(" ".join, sentences))
    models = {"wordwell": ours(path, 1)[1]}
    if RELEASE:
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
