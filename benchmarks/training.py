"""The training loop in every mode beside its peer, with equal options and the quality of both."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.method import print_table, timed
from benchmarks.trainers import EQUAL_OPTIONS, RELEASE, Bench, Run, command_line
from tests.system.processes import Server
from wordwell.training.build import warm_up

SLICE = 2_000_000  # tokens, for the cases off the beaten path
MANY_KEYS = 1_000_000
AGAINST_RELEASE = "skipgram-negative", "cbow-negative", "cbow-hierarchical"
QUICKEST = {"epochs": 2, "spelling": False, "dim": 64, "learning_rate": 0.06}


@dataclass(frozen=True)
class Case:
    options: dict[str, Any]
    text: dict[str, Any] = field(default_factory=dict)
    peer: str = "gensim"


def _both(name: str, options: dict[str, Any], text: dict[str, Any], peer: str = "gensim") -> dict[str, Case]:
    return {
        f"{architecture}-{name}": Case({"architecture": architecture, **options}, text, peer)
        for architecture in ("skipgram", "cbow")
    }


CASES = {
    **_both("negative", {}, {}),
    "skipgram-unshared": Case({"shared_negatives": False}),
    "skipgram-dim300": Case({"dim": 300}),
    **_both("hierarchical", {"objective": "hierarchical"}, {}),
    **_both("softmax", {"objective": "softmax", "epochs": 1}, {"tokens": 200_000, "words": 5000}, "fasttext"),
    **{
        f"subwords-{language}": Case(
            {"subwords": True, "noise_exponent": 0.5},  # which fastText has built in
            {"language": language, "tokens": 3_000_000},
            "fasttext",
        )
        for language in ("en", "es")
    },
}
for option, values in {"dim": (32, 50, 200, 512), "negatives": (15, 20), "window": (15,)}.items():
    for value in values:
        CASES |= _both(f"{option}{value}", {option: value, "epochs": 1}, {"tokens": SLICE})
CASES |= _both("300-keys", {"epochs": 5}, {"tokens": SLICE, "words": 300})
CASES |= _both("million-keys", {"epochs": 1, "min_count": 1}, {"keys": MANY_KEYS})


def many_keys(bench: Bench, keys: int) -> Path:
    """Every key twice, and three times as many draws by Zipf's law, in lines of 50."""
    random = np.random.default_rng(0)
    drawn = np.exp(random.uniform(0, np.log(keys), 3 * keys)).astype(int)
    tokens = random.permutation(np.concatenate([np.arange(keys), np.arange(keys), drawn]))
    return bench.write(" ".join(f"k{key}" for key in line) for line in tokens.reshape(-1, 50).tolist())


def whole_job(bench: Bench, path: Path, options: dict[str, Any]) -> float:
    """Seconds from the start of the upload to the first answer, over HTTP."""
    with Server(bench.folder()) as server:

        def job() -> None:
            with path.open("rb") as file:
                model = server.train(file, **options)
            server.client.get("/similar", params={"word": "king", "model": model}).raise_for_status()

        server.await_ok()
        return median(timed(job)[0] for _ in range(3))


def small_job_overhead(bench: Bench) -> float:
    """Seconds from upload to answer for 1 MB, less the training loop, each time at a dim not used before."""
    text = bench.text().read_bytes()[:1_000_000]
    with Server(bench.folder()) as server:

        def job(dim: int) -> float:
            done = server.finished(server.submit(server.upload(text), dim=dim))
            server.client.get("/similar", params={"word": "king", "model": done["model"]}).raise_for_status()
            return done["timings"]["train"]

        server.await_ok()
        return max(whole - loop for whole, loop in (timed(partial(job, dim)) for dim in (100, 37, 211)))


def multiply_adds_a_second() -> float:
    """The machine's limit, taken as the best that BLAS reaches on a large product."""
    square = np.ones((3000, 3000), np.float32)
    return 3000**3 / min(timed(lambda: square @ square)[0] for _ in range(5))


@cache
def peer_run(bench: Bench, peer: str, path: Path, _turn: int, **options: Any) -> Run:
    return getattr(bench, peer)(path, **options)


def rows(bench: Bench, name: str, repeats: int) -> Iterator[list[object]]:
    case = CASES[name]
    options, language = EQUAL_OPTIONS | case.options, case.text.get("language", "en")
    path = many_keys(bench, case.text["keys"]) if "keys" in case.text else bench.text(**case.text)
    ours: list[Run] = []
    peers: list[Run] = []
    released: list[Run] = []
    racing: list[Run] = []
    for seed in range(1, 4):
        ours.append(bench.wordwell(path, **options, seed=seed))
        if RELEASE and name in AGAINST_RELEASE:
            released.append(bench.release(path, **options, seed=seed))
            racing.append(bench.release(path, **options, seed=seed, deterministic=False))
        peers.append(peer_run(bench, case.peer, path, seed % repeats, **options | {"shared_negatives": None}))
    mine, theirs = (median(run.seconds for run in runs) for runs in (ours, peers))
    tokens = ours[0].model.report["tokens"]
    millions = tokens["read"] * options["epochs"] / 1e6

    def quality(runs: list[Run]) -> str:
        if "keys" in case.text:
            return ""
        return "{:.1%} / {:.3f}".format(*np.mean([bench.scores(run.model, language) for run in runs], axis=0))

    yield [
        name,
        f"{millions / mine:.3g}M/s",
        f"{case.peer} {millions / theirs:.3g}M/s",
        f"{theirs / mine:.1f}×",
        quality(ours),
        quality(peers),
        *(
            f"{median(run.seconds for run in runs) / mine:.2f}×; {quality(runs)}"
            for runs in (released, racing)
            if runs
        ),
    ]
    if name == "skipgram-negative":
        quick = [bench.wordwell(path, **QUICKEST, seed=seed) for seed in range(1, 4)]
        seconds = median(run.seconds for run in quick)
        yield [
            "to its quality",
            f"{seconds:.1f} s",
            f"gensim {theirs:.0f} s",
            f"{theirs / seconds:.0f}×",
            quality(quick),
        ]
        job, peer_job = whole_job(bench, path, options), median(run.job_seconds for run in peers)
        yield [
            "whole job over HTTP",
            f"{job:.1f} s",
            f"gensim {peer_job:.0f} s",
            f"{peer_job / job:.1f}×",
            "",
            "",
        ]
        yield ["1 MB job at a new dim, less training", f"{small_job_overhead(bench):.2f} s", "", "", "", ""]
        # Pair by pair, the formula takes three multiply-adds for each number of each output row.
        pairs = tokens["trained"] * options["epochs"] * (options["window"] + 1)
        rate, limit = pairs * (options["negatives"] + 1) * 3 * options["dim"] / mine, multiply_adds_a_second()
        yield [
            "the formula's multiply-adds",
            f"{rate / 1e9:.0f}G/s",
            f"BLAS {limit / 1e9:.0f}G/s",
            f"{rate / limit:.0%}",
            "",
            "",
        ]


def main() -> None:
    bench, arguments = command_line(__doc__, CASES)
    warm_up()
    header = [
        "case",
        "wordwell",
        "peer",
        "ratio",
        "wordwell: analogies / pairs",
        "peer: analogies / pairs",
        "over the release",
        "with its deterministic=false",
    ]
    print_table(header, (row for name in arguments.cases for row in rows(bench, name, arguments.repeats)))


if __name__ == "__main__":
    main()
