"""wordwell with no options beside gensim with none, on the same tokens: the whole job's time, and quality."""

from benchmarks.method import print_table, timed
from benchmarks.trainers import Bench, command_line
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace, build_model, warm_up
from wordwell.vectors.model import Model, ModelContents, write_model

CASES = {
    "en-30k": ("en", 30_000),
    "en-100k": ("en", 100_000),
    "en-1m": ("en", 1_000_000),
    "en-17m": ("en", None),
    "es-17m": ("es", None),
    "zh": ("zh", None),
}
ROYAL = {"en": ("man", "king", "woman", "queen"), "es": ("hombre", "rey", "mujer", "reina")}


def royal_rank(bench: Bench, model: Model | ModelContents, language: str) -> str:
    """Where the queen ranks for king − man + woman."""
    if not isinstance(model, Model):
        write_model(folder := bench.folder(), model)
        model = Model(folder)
    if language not in ROYAL or not all(word in model for word in ROYAL[language]):
        return "-"
    *question, queen = ROYAL[language]
    return str(model.analogy(*question, k=len(model)).words.index(queen) + 1)


def row(bench: Bench, name: str) -> list[object]:
    language, tokens = CASES[name]
    path, folder = bench.text(language, tokens), bench.folder()
    options = TrainOptions(threads=2, tokenizer=None if language == "en" else "whitespace")
    seconds, _ = timed(lambda: build_model([Source(path)], options, folder, Workspace(bench.folder())))
    ours, peer = Model(folder), bench.gensim(path)
    return [
        name,
        f"{seconds:.1f} s",
        f"{peer.job_seconds:.1f} s",
        *(bench.quality(model, language) for model in (ours, peer.model)),
        " / ".join(royal_rank(bench, model, language) for model in (ours, peer.model)),
    ]


def main() -> None:
    bench, arguments = command_line(__doc__, CASES)
    warm_up()
    quality = [f"{name}: analogies / pairs" for name in ("wordwell", "gensim")]
    header = ["corpus", "wordwell", "gensim", *quality, "rank of the queen, ours / gensim's"]
    print_table(header, (row(bench, name) for name in arguments.cases))


if __name__ == "__main__":
    main()
