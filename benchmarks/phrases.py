"""Phrase detection beside gensim's Phrases: time, and the score of models trained alike on both outputs.

python -m benchmarks.phrases en-wikipedia.txt DATA/eval

Both start from a file of tokens, and both end with the whole corpus joined: ours as the ids that training
takes, gensim's as text. Each runs with its defaults.
"""

import argparse
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence

from benchmarks.method import alternate, print_table, timed
from wordwell.evaluation.evaluate import Evaluation, evaluate, read_test
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.text.tokens.token_ids import encode
from wordwell.training.build import Workspace, build_model
from wordwell.vectors.model import Model, ModelContents

TESTS = ("questions-phrases.txt", "questions-words.txt")
TRAINING = TrainOptions(
    tokenizer="whitespace",
    architecture="skipgram",
    dim=100,
    window=5,
    epochs=5,
    min_count=5,
    learning_rate=0.05,
    subsample=1e-4,
    vectors="input",
)


def join_with_gensim(corpus: Path, passes: int, folder: Path) -> Path:
    """Each pass goes to a file, so that later passes do not apply the earlier ones again."""
    for number in range(passes):
        phrases = Phrases(LineSentence(corpus)).freeze()
        joined = folder / f"joined-{number}.txt"
        with joined.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(phrases[sentence]) + "\n" for sentence in LineSentence(corpus))
        corpus = joined
    return corpus


def scores(corpus: Path, options: TrainOptions, tests: Path) -> list[Evaluation]:
    """On phrases; the same for the input rows, in which no phrase leans on its words; and on words."""
    phrases, words = (read_test(tests / name, "analogies", Limits()) for name in TESTS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_model([Source(corpus)], options, folder / "model", Workspace(folder))
        model = Model(folder / "model")
        rows = ModelContents(model.vocabulary, model.arrays["input_rows"], model.pipeline)
        return [evaluate(model, phrases), evaluate(rows, phrases), evaluate(model, words)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, split at spaces")
    parser.add_argument("tests", type=Path, help=f"the folder that holds {' and '.join(TESTS)}")
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=5, help="models to train on each output")
    arguments = parser.parse_args()
    corpus, passes = arguments.corpus, arguments.passes
    with_phrases = TRAINING.model_copy(update={"phrases": passes})

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "small.txt").write_text("load the kernels\n")

        def ours(path: Path) -> float:
            return timed(lambda: encode([Source(path)], with_phrases, folder, Monitor(), Limits()))[0]

        ours(folder / "small.txt")
        seconds = alternate(
            {
                "gensim": lambda: timed(lambda: join_with_gensim(corpus, passes, folder))[0],
                "wordwell": lambda: ours(corpus),
            },
            arguments.repeats,
        )
        outputs = {
            "gensim": (folder / f"joined-{passes - 1}.txt", TRAINING),
            "wordwell": (corpus, with_phrases),
        }
        rows = []
        for who, (path, options) in outputs.items():
            # A corpus of 100 MB covers few of the questions, so one seed's score is mostly noise.
            seeds = range(1, arguments.seeds + 1)
            runs = [
                scores(path, options.model_copy(update={"seed": seed}), arguments.tests) for seed in seeds
            ]
            served, inputs, words = zip(*runs, strict=True)
            rows.append(
                [
                    who,
                    f"{seconds[who]:.1f}",
                    f"{seconds['gensim'] / seconds[who]:.1f}×",
                    f"{served[0].covered} of {served[0].total}",
                    *map(_right_answers, (served, inputs)),
                    f"{statistics.mean(result.score for result in words):.1%}",
                ]
            )
    quality = ["covered", "right, by seed", "with no leaning", "word analogies"]
    print_table(["phrases by", "seconds", "speed", *quality], rows)


def _right_answers(results: Sequence[Evaluation]) -> str:
    counts = ", ".join(str(result.detail["correct"]) for result in results)
    return f"{counts}: {statistics.mean(result.score for result in results):.1%}"


if __name__ == "__main__":
    main()
