"""The way from a corpus to a model folder: read, choose, train, write."""

import dataclasses
import functools
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.machine import usable_cores
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions
from wordwell.schema.warnings import WarningInfo
from wordwell.text.catalogue import Catalogue, read_catalogue
from wordwell.text.files.source import Source
from wordwell.text.tokens.token_ids import EncodedCorpus, encode, encode_token_lists
from wordwell.training.checkpoints import Checkpoints, options_of_format_1
from wordwell.training.items.catalogue import catalogue_of, with_catalogue
from wordwell.training.items.order import as_sets
from wordwell.training.items.recommender import train_recommender
from wordwell.training.recipe import spelling
from wordwell.training.recipe.defaults import ResolvedOptions, choose
from wordwell.training.recipe.final_vectors import model_contents
from wordwell.training.recipe.lexicon import choose_words, make_lexicon
from wordwell.training.recipe.parent import inherit_options, inherit_rows, moves_coordinates
from wordwell.training.recipe.resources import check_memory, share_rows
from wordwell.training.recipe.setup import Setup
from wordwell.training.resampling import with_support
from wordwell.training.team import Team
from wordwell.training.trainer import Diverged, Trainer
from wordwell.training.weights import Weights
from wordwell.vectors.analysis.alignment import aligned, check_width
from wordwell.vectors.model import Model, ModelContents, write_model

if TYPE_CHECKING:
    from wordwell.training.teacher.encoder import Encoder

MOST_SLOWINGS = 5

Corpus = Sequence[Source] | Iterable[Sequence[str]]
"""Files, or sentences as lists of tokens."""


@dataclass(frozen=True)
class Workspace:
    """What a job works with. `scratch` is an empty folder for its temporary files."""

    scratch: Path
    monitor: Monitor = field(default_factory=Monitor)
    limits: Limits = field(default_factory=Limits)
    checkpoints: Checkpoints | None = None
    catalogue: Source | None = None


def build_model(
    corpus: Corpus,
    options: TrainOptions,
    folder: Path,
    workspace: Workspace,
    parent: Model | None = None,
    align_to: Model | None = None,
) -> None:
    if checkpoints := workspace.checkpoints:
        checkpoints = dataclasses.replace(checkpoints, fetch=functools.cache(checkpoints.fetch))
        workspace = dataclasses.replace(workspace, checkpoints=checkpoints)
        options = options.model_copy(update=options_of_format_1(checkpoints))
    study = Study.of(corpus, options, workspace, parent, align_to)
    save(study.finish(study.fit(study.resolved)), folder, workspace, parent, align_to)


@dataclass(frozen=True)
class Study:
    """A corpus that has been read, and all else that is settled before any training."""

    corpus: EncodedCorpus
    options: TrainOptions  # as asked, with what a parent or `align_to` hands down
    resolved: ResolvedOptions
    workspace: Workspace
    parent: Model | None
    teacher: "Encoder | None"
    catalogue: Catalogue | None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        asked: TrainOptions,
        workspace: Workspace,
        parent: Model | None,
        align_to: Model | None,
    ) -> Self:
        options = inherit_options(asked, parent) if parent else asked
        if align_to and not options.dim:
            dim = align_to.manifest.dim // (2 if options.vectors == "concat" else 1)
            options = options.model_copy(update={"dim": max(1, dim)})
        teacher = _open_teacher(options, workspace.monitor)  # first, so that a job without one fails soon
        catalogue = catalogue_of(parent) if parent else None
        if workspace.catalogue:
            catalogue = read_catalogue(workspace.catalogue, workspace.limits)
        encoded = read_corpus(corpus, options, workspace)
        resolved = choose(options, encoded, parent is not None, asked.names_algorithm)
        if not (resolved.ordered or (encoded.events and not encoded.events.ordered)):
            encoded = as_sets(encoded, workspace.scratch)
            resolved = choose(
                options.model_copy(update={"ordered": False}),
                encoded,
                parent is not None,
                asked.names_algorithm,
            )
        if catalogue and not encoded.is_sequences:
            message = (
                "items: a catalogue describes the items of events or sequences, and this corpus is text."
            )
            raise WordwellError("invalid_request", message, param="items")
        width = resolved.dim * (2 if resolved.vectors == "concat" else 1)
        workspace.limits.check_dim(width)
        if align_to:
            check_width(width, align_to)
        return cls(encoded, options, resolved, workspace, parent, teacher, catalogue)

    def fit(self, resolved: ResolvedOptions) -> ModelContents:
        return train(self.corpus, resolved, self.workspace, self.parent, self.options.learning_rate is None)

    def finish(self, contents: ModelContents) -> ModelContents:
        if self.catalogue:
            contents = with_catalogue(contents, self.catalogue, self.workspace.monitor)
        contents = self._taught(contents)
        if runs := self.options.resamples:
            scratch, monitor = self.workspace.scratch, self.workspace.monitor
            return with_support(contents, self.corpus, runs, self._fit_sample, scratch, monitor)
        return contents

    def _fit_sample(
        self, sample: EncodedCorpus, resolved: ResolvedOptions, scratch: Path, monitor: Monitor
    ) -> ModelContents:
        workspace = dataclasses.replace(self.workspace, scratch=scratch, monitor=monitor, checkpoints=None)
        return dataclasses.replace(self, corpus=sample, workspace=workspace).fit(resolved)

    def _taught(self, contents: ModelContents) -> ModelContents:
        if self.teacher:
            from wordwell.training.teacher.teaching import teach

            return teach(contents, self.corpus, self.teacher, self.workspace.monitor)
        if self.parent and (teacher := self.parent.manifest.options.get("teacher")):
            message = f"The parent had the teacher {teacher!r}, and this model has none. Set it again."
            contents.warnings.append(WarningInfo(code="teacher_left_out", message=message))
        return contents


def _open_teacher(options: TrainOptions, monitor: Monitor) -> "Encoder | None":
    if not options.teacher:
        return None
    try:
        from wordwell.training.teacher.encoder import Encoder
    except ModuleNotFoundError as error:
        message = f'A teacher needs {error.name}. Install wordwell with its extra: pip install ".[teacher]".'
        raise WordwellError("teacher_unavailable", message, param="teacher") from None
    return Encoder(options.teacher, options.threads or usable_cores(), monitor)


def read_corpus(corpus: Corpus, options: TrainOptions, workspace: Workspace) -> EncodedCorpus:
    are_files = isinstance(corpus, Sequence) and all(isinstance(each, Source) for each in corpus[:1])
    read = encode if are_files else encode_token_lists
    return read(corpus, options, workspace.scratch, workspace.monitor, workspace.limits)  # type: ignore[arg-type]


def train(
    corpus: EncodedCorpus,
    resolved: ResolvedOptions,
    workspace: Workspace,
    parent: Model | None = None,
    may_slow: bool = False,
) -> ModelContents:
    """With `may_slow`, a run that diverges starts again at a lower rate.

    No one rate suits every corpus: a key that repeats within a window takes all its steps at once.
    """
    workspace.limits.check_dim(resolved.dim)
    if not resolved.is_tied:
        return _train_rows(corpus, resolved, workspace, parent, may_slow)
    quiet = dataclasses.replace(
        workspace, monitor=Monitor(lambda _: workspace.monitor.advance()), checkpoints=None
    )

    def train_rows(part: EncodedCorpus, settings: ResolvedOptions, is_final: bool) -> ModelContents:
        return _train_rows(part, settings, workspace if is_final else quiet, parent, may_slow)

    return train_recommender(corpus, resolved, parent, train_rows, workspace.scratch, workspace.monitor)


def _train_rows(
    corpus: EncodedCorpus,
    resolved: ResolvedOptions,
    workspace: Workspace,
    parent: Model | None,
    may_slow: bool,
) -> ModelContents:
    for _ in range(MOST_SLOWINGS if may_slow else 0):
        with suppress(Diverged):
            return _train_once(corpus, resolved, workspace, parent)
        resolved = dataclasses.replace(resolved, learning_rate=float(f"{resolved.learning_rate / 3:.2g}"))
    return _train_once(corpus, resolved, workspace, parent)


def _train_once(
    corpus: EncodedCorpus, asked: ResolvedOptions, workspace: Workspace, parent: Model | None
) -> ModelContents:
    with workspace.monitor.stage("prepare"):
        words = choose_words(corpus, asked, parent)
        check_memory(corpus, words, 0, asked, workspace.limits)
        lexicon = make_lexicon(corpus, words, asked, parent)
        check_memory(corpus, words, len(lexicon.ngrams), asked, workspace.limits)
        setup = Setup.of(lexicon, asked)
        resolved, private_rows = share_rows(setup, asked, workspace.limits)
        weights = Weights(
            setup.visits,
            resolved.row_width,
            resolved.threads,
            private_rows,
            resolved.objective == "hierarchical",
        )
        with Team(resolved.threads) as team:
            noise = lexicon.input_rows, resolved.dim, resolved.init_scale, resolved.seed
            team.run(lambda thread: weights.add_noise(*noise, thread, team.threads))
        weights.write(setup.position_rows, np.arange(resolved.row_width) < resolved.dim)
        if parent:
            inherit_rows(weights, setup, parent)
        trainer = Trainer(setup, weights, resolved, workspace.scratch)
    outcome = trainer.run(workspace.monitor, workspace.checkpoints)
    del trainer  # with its working memory
    with workspace.monitor.stage("save"), Team(resolved.threads) as team:
        contents = model_contents(setup, weights, outcome, resolved, parent, team)
    contents.report["threads"] = {"asked": asked.threads, "used": resolved.threads}
    return contents


def save(
    contents: ModelContents, folder: Path, workspace: Workspace, parent: Model | None, align_to: Model | None
) -> None:
    with workspace.monitor.stage("save"):
        related = {"parent": parent, "align_to": align_to}
        options = contents.options | {name: model and model.id for name, model in related.items()}
        contents = dataclasses.replace(contents, options=options)
        if target := align_to or (parent if parent and moves_coordinates(contents, parent) else None):
            contents = aligned(contents, target)
        write_model(folder, contents)


def warm_up() -> None:
    """Load every kernel that a job needs, or compile it if it is not cached, by running a tiny one."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "text").write_text("one two three, two one\n" * 8)
        options = TrainOptions(objective="hierarchical", dim=4, epochs=1, min_count=1, subsample=0, threads=1)
        build_model([Source(scratch / "text")], options, scratch / "model", Workspace(scratch))
        (scratch / "baskets").write_text("a b c\nb c d\n" * 100)
        baskets = [Source(scratch / "baskets", ReadOptions(format="sequences"))]
        options = TrainOptions(dim=4, epochs=1, weight_decay=0, threads=1)
        build_model(baskets, options, scratch / "items", Workspace(scratch / "more"))
    spelling.warm_up()
