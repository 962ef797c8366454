"""Searches the training options within a time budget, by Optuna's tree-structured Parzen estimator."""

import dataclasses
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from wordwell.errors import WordwellError
from wordwell.evaluation.evaluate import TestSet, evaluate, read_test
from wordwell.progress import Monitor
from wordwell.schema.options import TuneOptions
from wordwell.schema.records import Progress
from wordwell.schema.warnings import WarningInfo
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.build import Corpus, Study, Workspace, save, train
from wordwell.training.items.holdout import hold_out
from wordwell.training.items.recommender import WEIGHT_DECAYS
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.vectors.model import Model, ModelContents

SEARCH_SHARE = 0.7  # of the test, to choose by; the rest gives the reported score
FEWEST_CASES = 10
MOST_TRIALS = 200  # more would only fit the search's share of the test
RANDOM_TRIALS = 8  # before the estimator takes over
TRIAL_SHARE = 0.08  # of the budget for one trial, unless the defaults themselves take longer
SETTLING_SECONDS = 0.1  # of training, after which its speed is trusted


def tune_model(
    corpus: Corpus,
    options: TuneOptions,
    test_file: Path | None,
    folder: Path,
    workspace: Workspace,
    parent: Model | None = None,
    align_to: Model | None = None,
) -> None:
    """Write the best model found, with the trials and its score under `tuning` in its report."""
    deadline = time.monotonic() + options.budget_seconds
    test = read_test(test_file, options.kind, workspace.limits) if test_file else None
    study = Study.of(corpus, options, workspace, parent, align_to)
    whole = studied = study.corpus
    if test is None and not whole.is_sequences:
        raise WordwellError(
            "invalid_request",
            "Tuning on text needs a test file: analogies, scored word pairs or word groups. Send one, or, "
            "if the lines are item sequences, upload the corpus with format=sequences.",
        )
    if test is None:
        studied, test = hold_out(whole, study.resolved.ordered, workspace.scratch, options.seed)
    choosing, reporting = test.split(SEARCH_SHARE, options.seed)
    if len(test) < FEWEST_CASES or not len(choosing) or not len(reporting):
        raise WordwellError(
            "invalid_request",
            f"The test has {len(test)} cases, too few to choose by and still score fairly. "
            f"Give at least {FEWEST_CASES} different ones.",
        )
    defaults, fixed = study.resolved, set(study.options.model_dump(exclude_none=True))
    if defaults.is_tied or options.position_weights:
        fixed.add("architecture")
    if defaults.weight_decay is None:
        defaults = dataclasses.replace(defaults, weight_decay=WEIGHT_DECAYS[0])
    space = {
        name: values for name, values in _space(defaults, whole.is_sequences).items() if name not in fixed
    }

    may_slow = "learning_rate" in space
    search = _Search(studied, choosing, workspace, parent, deadline, studied is not whole, may_slow)
    with workspace.monitor.stage("tune", deadline - time.monotonic(), "seconds"):
        best = search.run(defaults, space, TRIAL_SHARE * options.budget_seconds)
        result, untuned = (evaluate(each.contents, reporting) for each in (best, search.first or best))
    contents = best.contents if studied is whole else train(whole, best.resolved, workspace, parent, may_slow)
    contents.report["tuning"] = {
        **result.model_dump(include={"kind", "metric", "score", "interval", "coverage"}),
        "cases": {"search": len(choosing), "score": len(reporting)},
        "trained_again_on_all": studied is not whole,
        "best_trial": best.number,
        "trials": search.trials,
        "defaults_score": untuned.score,
        "beats_defaults": untuned.score < result.interval[0],
    }
    if not contents.report["tuning"]["beats_defaults"]:
        message = (
            f"Tuning did not beat the defaults by more than chance: {result.score:.3f} against "
            f"{untuned.score:.3f}, on cases that it did not choose by. Plain training will do as well."
        )
        contents.warnings.append(WarningInfo(code="tuning_gained_nothing", message=message))
    save(study.finish(contents), folder, workspace, parent, align_to)


def _space(defaults: ResolvedOptions, is_sequences: bool) -> dict[str, BaseDistribution]:
    """Ranges around the defaults, which are the first trial."""
    space: dict[str, BaseDistribution] = {
        "architecture": CategoricalDistribution(["skipgram", "cbow"]),
        "dim": IntDistribution(max(1, defaults.dim // 2), 3 * defaults.dim, log=True),
        "window": IntDistribution(max(1, defaults.window // 3), 2 * defaults.window + 1, log=True),
        "epochs": IntDistribution(max(1, defaults.epochs // 3), 3 * defaults.epochs, log=True),
        "learning_rate": FloatDistribution(defaults.learning_rate / 3, 2 * defaults.learning_rate, log=True),
    }
    if defaults.subsample:
        space["subsample"] = FloatDistribution(
            defaults.subsample / 10, min(0.5, 10 * defaults.subsample), log=True
        )
    if defaults.objective == "negative":
        space["negatives"] = IntDistribution(3, 25, log=True)
        space["noise_exponent"] = FloatDistribution(-0.5 if is_sequences else 0.25, 1)
    if defaults.is_tied:
        space["weight_decay"] = FloatDistribution(0.002, 0.2, log=True)
    return space


@dataclass(frozen=True)
class _Result:
    number: int
    score: float
    seconds: float
    resolved: ResolvedOptions
    contents: ModelContents


class _TooSlow(Exception):
    def __init__(self, share: float) -> None:
        self.share = share  # of the training that there is time for


@dataclass
class _Search:
    corpus: EncodedCorpus
    test: TestSet
    workspace: Workspace
    parent: Model | None
    deadline: float
    trains_again: bool  # on the whole corpus, for which time is kept back
    may_slow: bool
    trials: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    first: _Result | None = None  # with the defaults
    _reported: float = dataclasses.field(default_factory=time.monotonic)

    def run(
        self, defaults: ResolvedOptions, space: dict[str, BaseDistribution], trial_seconds: float
    ) -> _Result:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=defaults.seed % 2**32)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial({name: getattr(defaults, name) for name in space})
        try:
            best = self._try(defaults, space, self._seconds_left(0) / 2)
        except _TooSlow:  # the budget is too short for any model, so the quickest is made regardless
            best = self._try(
                dataclasses.replace(defaults, epochs=1) if "epochs" in space else defaults, space, None
            )
        self.first = best
        study.tell(study.ask(space), best.score)
        shortest, trial_seconds = best.seconds / 2, max(trial_seconds, 1.5 * best.seconds)
        while (
            space
            and len(study.trials) < MOST_TRIALS
            and (left := self._seconds_left(best.seconds)) > shortest
        ):
            trial = study.ask(space)
            try:
                result = self._try(
                    dataclasses.replace(defaults, **trial.params), space, min(trial_seconds, left)
                )
            except (_TooSlow, WordwellError) as error:
                if isinstance(error, WordwellError) and error.code not in (
                    "diverged",
                    "not_enough_memory",
                    "no_pairs",
                ):
                    raise
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                continue
            study.tell(trial, result.score)
            best = max(best, result, key=lambda each: each.score)
        return best

    def _seconds_left(self, best_seconds: float) -> float:
        """For the next trial, keeping back as much again for whichever model is then trained on all."""
        left = 0.97 * (self.deadline - time.monotonic()) - 0.3
        return min(left - best_seconds, left / 2) if self.trains_again else left

    def _try(
        self, resolved: ResolvedOptions, space: dict[str, BaseDistribution], seconds: float | None
    ) -> _Result:
        """Train and score, with fewer epochs if those asked for would take more than `seconds`."""
        began = time.monotonic()
        if resolved.architecture == "skipgram":
            resolved = dataclasses.replace(resolved, position_weights=False)
        try:
            contents = self._train(resolved, seconds)
        except _TooSlow as slow:
            epochs = int(0.8 * slow.share * resolved.epochs)
            if "epochs" not in space or seconds is None or epochs < 1:
                raise
            return self._try(
                dataclasses.replace(resolved, epochs=epochs), space, seconds - (time.monotonic() - began)
            )
        result, taken = evaluate(contents, self.test), time.monotonic() - began
        if not result.covered:
            raise WordwellError(
                "invalid_request",
                f"The vocabulary covers no case of the test; it lacks {', '.join(result.missing[:5])}. "
                "Use a test in the corpus's language, or lower min_count.",
            )
        resolved = dataclasses.replace(resolved, learning_rate=contents.options["learning_rate"])
        searched = {name: getattr(resolved, name) for name in space}
        self.trials.append({"options": searched, "score": result.score, "seconds": round(taken, 3)})
        return _Result(len(self.trials) - 1, result.score, taken, resolved, contents)

    def _train(self, resolved: ResolvedOptions, seconds: float | None) -> ModelContents:
        began = time.monotonic()

        def watch(progress: Progress) -> None:
            now = time.monotonic()
            self.workspace.monitor.advance(now - self._reported)
            self._reported = now
            if (
                seconds is None
                or progress.stage != "train"
                or not progress.rate
                or progress.done / progress.rate < SETTLING_SECONDS
            ):
                return
            if now - began + (progress.seconds_left or 0) > seconds:
                raise _TooSlow((seconds - (now - began)) * progress.rate / (progress.total or 1))

        workspace = dataclasses.replace(self.workspace, monitor=Monitor(watch), checkpoints=None)
        return train(self.corpus, resolved, workspace, self.parent, self.may_slow)
