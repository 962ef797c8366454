"""A model in a few lines, wherever it was made."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from wordwell.cli.output import print_facts, print_json, tell
from wordwell.schema.records import ModelInfo
from wordwell.schema.warnings import WarningInfo, Warnings

if TYPE_CHECKING:
    from wordwell.vectors.store.manifest import Manifest

MAIN_OPTIONS = ("architecture", "objective", "window", "epochs", "min_count")

_told: ContextVar[set[WarningInfo]] = ContextVar("told")


def print_model(model: ModelInfo, as_json: bool, in_full: bool = False) -> None:
    if as_json:
        print_json(model)
        print_warnings(model.warnings)
    else:
        print_summary({"model": model.id, "aliases": model.aliases}, model, in_full)


def print_summary(
    heading: Mapping[str, object], model: "ModelInfo | Manifest", in_full: bool = False
) -> None:
    shown = {name: value for name, value in model.options.items() if in_full or name in MAIN_OPTIONS}
    facts = {
        **heading,
        "words": model.words,
        "dim": model.dim,
        "tokens": model.report.get("corpus", {}).get("tokens"),
        "options": settings(shown),
        "loss": model.loss and f"{model.loss[0]:.3f} in the first epoch, {model.loss[-1]:.3f} in the last",
    }
    for task, rates in model.report.get("held_out", {}).get("tasks", {}).items():
        facts[task] = "{model:.1%} hits in 10; counts {counts:.1%}, most popular {most_popular:.1%}".format(
            **rates
        )
    if tuning := model.report.get("tuning"):
        trials = tuning["trials"]
        facts["score"] = score(tuning)
        facts["best"] = f"of {len(trials)} trials: {settings(trials[tuning['best_trial']]['options'])}"
    print_facts(facts)
    print_warnings(model.warnings)


@contextmanager
def each_warning_once() -> Iterator[None]:
    """An upload and its model may carry the same one."""
    token = _told.set(set())
    try:
        yield
    finally:
        _told.reset(token)


def print_warnings(warnings: Warnings) -> None:
    told = _told.get(set())
    for warning in warnings:
        if warning not in told:
            told.add(warning)
            tell(f"Warning: {warning.message}")


def score(result: Mapping[str, Any]) -> str:
    low, high = result["interval"]
    return f"{result['score']:.4f} {result['metric']} (95%: {low:.4f} to {high:.4f})"


def settings(values: Mapping[str, object]) -> str:
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in values.items()
        if value is not None
    )
