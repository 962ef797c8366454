"""wordwell, gensim and fastText behind one call each, with the corpora and tests that they are run on."""

import argparse
import functools
import json
import os
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from xopen import xopen

from benchmarks.method import timed
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.build import Workspace, read_corpus, train
from wordwell.training.recipe.defaults import choose
from wordwell.vectors.model import Model, ModelContents

EQUAL_OPTIONS = {
    "architecture": "skipgram",
    "objective": "negative",
    "dim": 100,
    "window": 5,
    "negatives": 5,
    "epochs": 5,
    "learning_rate": 0.05,
    "subsample": 1e-4,
    "min_count": 5,
    "threads": 2,
    "vectors": "input",  # as the peers serve them
}
CORPORA = {"en": "en-wikipedia.txt.xz", "es": "es-novels.txt.xz", "zh": "zh-wikipedia.txt.xz"}
TESTS = {
    "en": ("questions-words.txt", "wordsim353.tsv"),
    "es": ("es-questions-words.txt", "es-simlex.tsv"),
    "zh": ("zh-ca8-semantic.txt", "zh-wordsim-297.txt"),
}
ANALOGY_WORDS = 30_000
RELEASE = os.environ.get("WORDWELL_RELEASE")  # the Python of an install of 0.1.0, to run beside this version
RELEASED_JOB = """
import json, pathlib, sys, time
from wordwell.options import TrainOptions
from wordwell.text.source import Source
from wordwell.training.build import Workspace, build_model, warm_up
warm_up()
path, options = pathlib.Path(sys.argv[1]), TrainOptions(**json.loads(sys.argv[2]))
workspace, began = Workspace(pathlib.Path("scratch")), time.perf_counter()
build_model([Source(path)], options, pathlib.Path("model"), workspace)
print(workspace.monitor.timings["train"], time.perf_counter() - began)
"""


@dataclass(frozen=True)
class Run:
    seconds: float  # of the training loop
    job_seconds: float  # with the scan of the corpus, and saving
    model: Model | ModelContents


class Bench:
    """The data folder, and a temporary one for what is cut from it."""

    def __init__(self, data: Path) -> None:
        self.data, self._temporary = data, tempfile.TemporaryDirectory()
        self.encoded = functools.cache(self._encode)
        self.text = functools.cache(self._text)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._temporary.name))

    def _encode(self, path: Path, format: Any = None) -> EncodedCorpus:
        return read_corpus(
            [Source(path, ReadOptions(format=format))], TrainOptions(), Workspace(self.folder())
        )

    def _text(self, language: str = "en", tokens: int | None = None, words: int | None = None) -> Path:
        """The corpus as tokens that all can read: the first `tokens` (below zero, the last), of the `words`
        most frequent."""
        source = self.data / "corpora" / CORPORA[language]
        if language == "en":
            with xopen(source, encoding="utf-8") as file:
                lines = file.read().splitlines()
        else:
            lines = list(map(" ".join, self.encoded(source).sentences()))
        if tokens:
            way = 1 if tokens > 0 else -1
            sizes = np.cumsum([line.count(" ") + 1 for line in lines[::way]])
            lines = lines[::way][: np.searchsorted(sizes, abs(tokens)) + 1][::way]
        if words:
            common = dict(Counter(" ".join(lines).split()).most_common(words))
            lines = [" ".join(word for word in line.split() if word in common) for line in lines]
        return self.write(lines)

    def write(self, lines: Any) -> Path:
        path = self.folder() / "corpus.txt"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    def scores(self, model: Model | ModelContents, language: str = "en") -> tuple[float, float]:
        analogies, pairs = (read_test(self.data / "eval" / name, None, Limits()) for name in TESTS[language])
        return evaluate(model, analogies, cutoff=ANALOGY_WORDS).score, evaluate(model, pairs).score

    def quality(self, model: Model | ModelContents, language: str = "en") -> str:
        return "{:.1%} / {:.3f}".format(*self.scores(model, language))

    def wordwell(self, path: Path, format: Any = None, **options: Any) -> Run:
        corpus, workspace = self.encoded(path, format), Workspace(self.folder())
        seconds, model = timed(lambda: train(corpus, choose(TrainOptions(**options), corpus), workspace))
        return Run(workspace.monitor.timings["train"], seconds, model)

    def release(self, path: Path, **options: Any) -> Run:
        folder = self.folder()
        output = subprocess.check_output([RELEASE, "-c", RELEASED_JOB, path, json.dumps(options)], cwd=folder)
        return Run(*map(float, output.split()), Model(folder / "model"))

    def gensim(self, path: Path, **options: Any) -> Run:
        """In its fastest mode, `corpus_file`. With no options, its own defaults on two threads."""
        settings: dict[str, Any] = {"workers": 2}
        if options:
            hierarchical = options["objective"] == "hierarchical"
            settings = {
                "sg": int(options["architecture"] == "skipgram"),
                "hs": int(hierarchical),
                "negative": 0 if hierarchical else options["negatives"],
                "vector_size": options["dim"],
                "alpha": options["learning_rate"],
                "sample": options["subsample"],
                "workers": options["threads"],
                **{name: options[name] for name in ("window", "epochs", "min_count")},
            }
        model = Word2Vec(**settings)
        scan, _ = timed(lambda: model.build_vocab(corpus_file=str(path)))
        loop, _ = timed(
            lambda: model.train(
                corpus_file=str(path), total_words=model.corpus_total_words, epochs=model.epochs
            )
        )
        save, _ = timed(lambda: model.save(str(self.folder() / "model")))
        return Run(
            loop, scan + loop + save, ModelContents(model.wv.index_to_key, model.wv.vectors, Pipeline())
        )

    def fasttext(self, path: Path, **options: Any) -> Run:
        """It scans and trains in one call, so a call with no epochs times the scan. With no options, its own
        defaults on two threads."""
        if not options:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                whole, words, vectors = pool.submit(_run_fasttext, path, thread=2, verbose=0).result()
            return Run(whole, whole, ModelContents(words, vectors, Pipeline()))
        settings = {
            "model": options["architecture"],
            "loss": {"negative": "ns", "softmax": "softmax"}[options["objective"]],
            "dim": options["dim"],
            "ws": options["window"],
            "neg": options["negatives"],
            "lr": options["learning_rate"],
            "t": options["subsample"],
            "minCount": options["min_count"],
            "thread": options["threads"],
            "verbose": 0,
            **({} if options.get("subwords") else {"minn": 0, "maxn": 0}),
        }
        # On under ten threads it leaves some of its matrix as allocated, which only a new process has zeroed.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            scan, *_ = pool.submit(_run_fasttext, path, epoch=0, **settings).result()
            whole, words, vectors = pool.submit(
                _run_fasttext, path, epoch=options["epochs"], **settings
            ).result()
        return Run(whole - scan, whole, ModelContents(words, vectors, Pipeline()))


def _run_fasttext(path: Path, **settings: Any) -> tuple[float, list[str], np.ndarray]:
    import fasttext

    seconds, model = timed(lambda: fasttext.train_unsupervised(str(path), **settings))
    return seconds, model.words, np.array([model.get_word_vector(word) for word in model.words])


def command_line(description: str | None, cases: Any) -> tuple[Bench, argparse.Namespace]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and eval/")
    parser.add_argument("--cases", nargs="+", choices=list(cases), default=list(cases))
    parser.add_argument("--repeats", type=int, default=1, help="runs of each contestant that is repeated")
    arguments = parser.parse_args()
    return Bench(arguments.data), arguments
