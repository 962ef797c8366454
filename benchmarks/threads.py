"""What threads gain in each mode, deterministic or not, and what 8 and 32 of them do to quality."""

from functools import partial
from statistics import mean
from typing import Any

from benchmarks.method import alternate, print_table
from benchmarks.trainers import EQUAL_OPTIONS, Bench, command_line
from wordwell.training.build import warm_up

CASES = {
    f"{architecture}-{objective}": {"architecture": architecture, "objective": objective}
    for objective in ("negative", "hierarchical", "softmax")
    for architecture in ("skipgram", "cbow")
}
TIMED = {"1": {"threads": 1}, "2": {"deterministic": False}, "2, deterministic": {"deterministic": True}}
MANY = {"8": {"threads": 8}, "32": {"threads": 32}}


def row(bench: Bench, name: str, repeats: int) -> list[object]:
    options, path = EQUAL_OPTIONS | CASES[name], bench.text()
    if options["objective"] == "softmax":
        options, path = options | {"epochs": 1}, bench.text(tokens=500_000, words=5000)
    accuracy: dict[str, list[float]] = {label: [] for label in TIMED | MANY}

    def run(label: str, threading: dict[str, Any]) -> float:
        """Each repeat has another seed: accuracy differs by about a point from one to the next."""
        result = bench.wordwell(path, **options | threading, seed=len(accuracy[label]))
        accuracy[label].append(bench.scores(result.model)[0])
        return result.seconds

    seconds = alternate({label: partial(run, label, each) for label, each in (TIMED | MANY).items()}, repeats)
    gains = [f"{seconds['1'] / seconds[label]:.2f}×" for label in list(TIMED)[1:]]
    return [name, *gains, *(f"{mean(each):.1%}" for each in accuracy.values())]


def main() -> None:
    bench, arguments = command_line(__doc__, CASES)
    warm_up()
    header = ["mode", "2 threads over 1", "deterministic", *(f"analogies: {label}" for label in TIMED | MANY)]
    print_table(header, (row(bench, name, arguments.repeats) for name in arguments.cases))


if __name__ == "__main__":
    main()
