"""Training and tuning in the caller's process, by the very code that a worker runs."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from wordwell.errors import WordwellError
from wordwell.local.frames import is_frame, is_texts, write_frame
from wordwell.local.model import LocalModel, load, passing_folder
from wordwell.progress import Monitor
from wordwell.progress_bar import Listener, progress_bar
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions, TuneOptions
from wordwell.text.corpora import ItemLists
from wordwell.text.files.source import Source
from wordwell.training.build import Corpus, Workspace, build_model
from wordwell.user_files import Input, PathName, on_disk
from wordwell.vectors.model import Model

Sentences = Input | Sequence[Input] | Iterable[Sequence[str]]
"""A file or folder, a list of them, a DataFrame, a Series of texts, or token lists, which are read once."""

# Several words, or a script without spaces, and no file's ending.
_SENTENCE = re.compile(r"(?s)^(?![~./\\]|.*\w\.\w{1,7}$).*[\s\u0e00-\u9fff]|.{256}")


class _Job(NamedTuple):
    corpus: Corpus
    folder: Path
    workspace: Workspace


def train(
    corpus: Sentences,
    *,
    parent: Model | PathName | None = None,
    align_to: Model | PathName | None = None,
    items: Any = None,
    progress: bool | Listener = False,
    **options: Any,
) -> LocalModel:
    """Train a model. The options are those of `POST /jobs/train`, and for files those of `POST /corpora`.

    `items` is a catalogue, as a file or a DataFrame. `progress` is True for a progress bar, or
    a function that hears each `Progress`.
    """
    reading = _take_reading(options)
    training = parse_options(TrainOptions, options)
    with _job(corpus, reading, items, progress) as job:
        build_model(job.corpus, training, job.folder, job.workspace, _open(parent), _open(align_to))
        return _warned_of(LocalModel(job.folder, "trained"))


def tune(
    corpus: Sentences,
    test: Input | None = None,
    *,
    parent: Model | PathName | None = None,
    align_to: Model | PathName | None = None,
    items: Any = None,
    progress: bool | Listener = False,
    **options: Any,
) -> LocalModel:
    """As `train`, but search for `budget_seconds` for the options that score best on the `test` file.

    With no test, the last item of each sequence is held out. The trials are in `manifest.report`.
    """
    from wordwell.training.tuning import tune_model  # Optuna is slow to import, and `train` needs none of it

    reading = _take_reading(options)
    tuning = parse_options(TuneOptions, options)
    with _job(corpus, reading, items, progress) as job, ExitStack() as stack:
        test_file = None if test is None else stack.enter_context(on_disk(test))
        tune_model(job.corpus, tuning, test_file, job.folder, job.workspace, _open(parent), _open(align_to))
        return _warned_of(LocalModel(job.folder, "tuned"))


def _warned_of(model: LocalModel) -> LocalModel:
    for warning in dict.fromkeys(model.manifest.warnings):
        warnings.warn(warning.message, stacklevel=3)
    return model


def _take_reading(options: dict[str, Any]) -> ReadOptions:
    return parse_options(ReadOptions, {name: options.pop(name, None) for name in ReadOptions.model_fields})


def _open(model: Model | PathName | None) -> Model | None:
    return model if model is None or isinstance(model, Model) else load(model)


@contextmanager
def _job(corpus: Any, reading: ReadOptions, items: Any, progress: bool | Listener) -> Iterator[_Job]:
    with ExitStack() as stack:
        folder = stack.enter_context(passing_folder())
        given = reading.model_dump(exclude_none=True)
        if files := _files(corpus):
            corpus = [Source(stack.enter_context(on_disk(file)), reading) for file in files]
        elif is_frame(corpus) or is_texts(corpus):
            write_frame(corpus, folder / "frame")
            named = {"name": "the DataFrame"} if is_frame(corpus) else {"name": "the texts", "field": "text"}
            corpus = [Source(folder / "frame", ReadOptions(**named | given))]
        elif not isinstance(corpus, Iterable):
            raise WordwellError(
                "invalid_request",
                f"The corpus is a {type(corpus).__name__}. Give a path, texts or token lists.",
            )
        elif given == {"format": "sequences"}:
            corpus = ItemLists(corpus)
        elif given:
            raise WordwellError(
                "invalid_request", f"Token lists are not read from a file. Leave out {min(given)}."
            )
        (folder / "scratch").mkdir()
        listener = stack.enter_context(progress_bar()) if progress is True else progress or None
        if is_frame(items):
            write_frame(items, folder / "items")
            items = folder / "items"
        catalogue = (
            None
            if items is None
            else Source(stack.enter_context(on_disk(items)), ReadOptions(format="items"))
        )
        yield _Job(
            corpus, folder / "model", Workspace(folder / "scratch", Monitor(listener), catalogue=catalogue)
        )


def _files(corpus: Any) -> Sequence[Input]:
    """The files that `corpus` names; none if it is sentences."""
    files = [corpus] if _is_file(corpus) else corpus
    if not (isinstance(files, list | tuple) and files and _is_file(first := files[0])):
        return []
    # Path.exists would raise for a long one.
    if isinstance(first, str) and _SENTENCE.search(first) and not os.path.exists(os.path.expanduser(first)):  # noqa: PTH110, PTH111
        raise WordwellError(
            "invalid_request",
            f"Strings are taken as paths, and there is no file {first[:40]!r}. To train on texts, give "
            "pandas.Series(texts), or split each into a list of tokens.",
        )
    return files


def _is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or callable(getattr(value, "read", None))
