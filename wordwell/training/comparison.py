"""Whether a new model may take the place of the present one: by what it covers, and by a fair score.

Neither model can be scored on its own corpus, which it has learnt. So some sentences are held out, chosen
by their content alone and so the same ones in every corpus, and stand-ins are trained without them.
"""

import dataclasses
import math
import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.evaluation.prediction import Prediction, chance, hits, predictions
from wordwell.progress import Monitor
from wordwell.schema.aliases import Comparison, Figure
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.training.build import Study, Workspace, save
from wordwell.training.splitting import held_out, without_held_out
from wordwell.vectors.analysis.alignment import shared_rows
from wordwell.vectors.model import Model

MOST_SENTENCES, FEWEST_CASES = 5000, 50
COVERAGE_FALL = 0.05
SCORE_FALL = 0.03  # of the present score: two trainings on the same data differ by about as much
STANDARD_ERRORS = 2.5  # so that chance alone holds back under one good model in a hundred
COLLAPSE = 0.5  # of a figure that varies with the data, so that only a large fall means anything
LEAST_AGREEMENT = 0.25  # of the 10 nearest; below it, a model has changed enough to be worth a score
COMMON_KEYS = 100_000  # coverage is counted over this many

Finding = tuple[Figure, str | None]
"""A figure, and what it says against the new model."""


@dataclass(frozen=True)
class Contender:
    model: Model
    corpus: Callable[[], Sequence[Source]] | None
    """Fetches all that it was trained on, beside `parent`. None if that is no longer known."""
    parent: Model | None = None


def compare(
    new: Contender, present: Contender, test: Source | None, workspace: Workspace, *, thorough: bool
) -> Comparison:
    """Stops at the first objection. Unless `thorough`, only a model that looks odd gets stand-ins."""
    comparison = Comparison(present=present.model.id)
    with workspace.monitor.stage("compare"):
        quiet = dataclasses.replace(workspace, monitor=Monitor(), checkpoints=None)
        for figure, comparison.objection in _findings(new, present, test, quiet, thorough):
            comparison.figures.append(figure)
            if comparison.objection:
                break
    return comparison


def _findings(
    new: Contender, present: Contender, test: Source | None, workspace: Workspace, thorough: bool
) -> Iterator[Finding]:
    yield _coverage(new.model, present.model)
    if test:
        yield from _on_test(new.model, present.model, test, workspace)
        return
    if not new.parent:
        yield from _size(new.model, present.model)
    if thorough or _agreement(new.model, present.model) < LEAST_AGREEMENT:
        yield from _on_held_out(new, present, workspace)


def _coverage(new: Model, present: Model) -> Finding:
    """Each model's share of the other's tokens. Keys that come and go with the season lower both alike."""
    figure = Figure(name="coverage", present=_share_known(present, new), new=_share_known(new, present))
    objection = (
        f"It knows only {figure.new:.0%} of the present model's keys, weighted by how often they occur."
    )
    return figure, objection if figure.new < max(COLLAPSE, figure.present - COVERAGE_FALL) else None


def _share_known(model: Model, other: Model) -> float:
    rows = np.flatnonzero(other.trained[:COMMON_KEYS])
    counts = 1 / (rows + 1) if other.counts is None else other.counts[rows].clip(min=1)  # Zipf's law
    return float(np.average([key in model for key in other.vocabulary.keys_of(rows)], weights=counts))


def _size(new: Model, present: Model) -> Iterator[Finding]:
    before, after = (model.manifest.report.get("corpus", {}).get("tokens") for model in (present, new))
    if before and after:
        objection = f"Its corpus has {after:,} tokens, and that of the present model had {before:,}."
        yield (
            Figure(name="tokens", present=before, new=after),
            objection if after < COLLAPSE * before else None,
        )


def _agreement(new: Model, present: Model) -> float:
    """The share of the commonest keys' 10 nearest on which the two agree."""
    rows, _ = shared_rows(new.vocabulary, present, 200)
    keys = [key for key in new.vocabulary.keys_of(rows) if key in new]
    nearest = ([{word for word, _ in model.similar(key)} for key in keys] for model in (new, present))
    shared = [len(one & other) / max(1, len(one)) for one, other in zip(*nearest, strict=True)]
    return sum(shared) / max(1, len(shared))


def _on_test(new: Model, present: Model, test: Source, workspace: Workspace) -> Iterator[Finding]:
    if new.pipeline.opaque:
        finding = _paired(
            new, present, _cases(_study([test], Contender(new, None), workspace), 1), "the test"
        )
        yield finding if finding[0].present or finding[0].new else _unfit(finding[0])
        return
    cases = read_test(test.path, None, workspace.limits, test.options)
    before, after = evaluate(present, cases), evaluate(new, cases)
    scores = [result.score * result.coverage for result in (before, after)]  # an unknown word counts as 0
    error = np.hypot(*(np.ptp(result.interval) * result.coverage / 4 for result in (before, after)))
    figure = Figure(name=after.metric, present=scores[0], new=scores[1], cases=after.total)
    yield _judged(figure, float(error), "the test") if before.covered or after.covered else _unfit(figure)


def _on_held_out(new: Contender, present: Contender, workspace: Workspace) -> Iterator[Finding]:
    assert new.corpus
    study = _study(new.corpus(), new, workspace)
    one_in = max(10, study.corpus.report["sentences"] // MOST_SENTENCES)
    cases = _cases(study, one_in)
    if len(cases) < FEWEST_CASES:
        return
    trial = _stand_in(study, one_in)
    is_base = new.parent and new.parent.id == present.model.id  # so the new model has all that it has learnt
    if is_base or "corpus" not in present.model.manifest.report:  # or it was imported
        yield _paired(trial, present.model, cases, "held-out data")
        return
    earlier = _study((present.corpus or new.corpus)(), present, workspace)
    rival = _stand_in(earlier, one_in)
    figure, objection = _paired(trial, rival, cases, "held-out data")
    yield figure, objection
    if present.corpus and len(own := _cases(earlier, one_in)) >= FEWEST_CASES:
        yield _on_own_data(figure.new, float(hits(rival, own).mean()), cases, own)


def _on_own_data(new: float, present: float, cases: list[Prediction], own: list[Prediction]) -> Finding:
    """A corpus that has lost its order or its grouping is as hard for one model as for the other."""
    error = math.sqrt(new / len(cases) + COLLAPSE**2 * present / len(own))
    is_fall = new - chance(cases) + STANDARD_ERRORS * error < COLLAPSE * (present - chance(own))
    objection = (
        f"It predicts {new:.1%} of its own held-out data, and the present model {present:.1%} of its own."
    )
    return Figure(name="own_data", present=present, new=new), objection if is_fall else None


def _cases(study: Study, one_in: int) -> list[Prediction]:
    sentences = held_out(study.corpus, one_in, MOST_SENTENCES)
    if not study.resolved.ordered:  # a basket's items are kept sorted, and any of them may be the next
        draw = random.Random(0)
        sentences = [draw.sample(items, len(items)) for items in sentences]
    return predictions(sentences, study.corpus.is_sequences)


def _paired(new: Model, present: Model, cases: list[Prediction], source: str) -> Finding:
    """The standard error is McNemar's, from the cases on which the two differ."""
    before, after = (hits(model, cases) for model in (present, new))
    size = max(1, len(cases))
    figure = Figure(name="hit_rate", present=before.sum() / size, new=after.sum() / size, cases=len(cases))
    return _judged(figure, math.sqrt(np.sum(before != after)) / size, source)


def _judged(figure: Figure, standard_error: float, source: str) -> Finding:
    allowed = max(SCORE_FALL * abs(figure.present), STANDARD_ERRORS * standard_error)
    objection = (
        f"On {source} its {figure.name} is {figure.new:.3f}, and the present model's {figure.present:.3f}."
    )
    return figure, objection if figure.present - figure.new > allowed else None


def _unfit(figure: Figure) -> Finding:
    return figure, "The test cannot judge it, as neither model can answer any case. Check promote_test."


def _study(sources: Sequence[Source], contender: Contender, workspace: Workspace) -> Study:
    """The sources as the contender would read them, with its options, but for this machine and one run."""
    used = contender.model.manifest.options
    names = TrainOptions.model_fields.keys() - {"threads", "resamples"}
    options = TrainOptions.model_construct(
        **{name: used[name] for name in names if used.get(name) is not None}
    )
    workspace = dataclasses.replace(workspace, scratch=Path(tempfile.mkdtemp(dir=workspace.scratch)))
    return Study.of(sources, options, workspace, contender.parent, None)


def _stand_in(study: Study, one_in: int) -> Model:
    """The model as it would be had it never met the held-out sentences."""
    scratch = study.workspace.scratch
    rest = dataclasses.replace(study, corpus=without_held_out(study.corpus, one_in, scratch))
    save(rest.finish(rest.fit(rest.resolved)), scratch / "model", rest.workspace, rest.parent, None)
    return Model(scratch / "model")
