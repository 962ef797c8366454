"""A model in the caller's process: where it comes from, its analysis, and where it can go."""

import dataclasses
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordwell.calls import checked_call, checked_calls
from wordwell.errors import WordwellError
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.local.arrays import contents_of_arrays
from wordwell.progress import Monitor
from wordwell.schema import analysis, gensim_names
from wordwell.schema.base import parse_options
from wordwell.schema.evaluation import EvaluateOptions, Evaluation
from wordwell.schema.exports import FILE_TYPES, ExportFormat, ExportOptions
from wordwell.schema.imports import Duplicates, ImportFormat, ImportRequest
from wordwell.schema.keys import Key, Keys, as_key
from wordwell.user_files import Input, PathName, as_path, beside, format_of, on_disk, write_whole
from wordwell.vectors.analysis.alignment import aligned
from wordwell.vectors.analysis.axis import axis
from wordwell.vectors.analysis.clusters import clusters
from wordwell.vectors.analysis.drift import drift
from wordwell.vectors.analysis.projection import word_map
from wordwell.vectors.formats.exporting import export
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model, ModelContents, write_model
from wordwell.vectors.store.manifest import MANIFEST_FILE, read_manifest

CAN_DELETE_MAPPED_FILES = os.name == "posix"


@checked_calls
class LocalModel(Model):
    """A `Model` that can also be scored, analysed, saved and pickled.

    The options of each analysis are those of its route.
    """

    def drift(self, earlier: Model | PathName, word: Keys | None = None, **options: Any) -> analysis.Drift:
        """How far the named words moved since `earlier`, or else the `k` that moved most."""
        return drift(opened(earlier), self, analysis.DriftOptions.given(word=word, **options))

    def aligned(self, to: Model | PathName) -> "LocalModel":
        """A copy that is rotated into the coordinates of another model. No cosine within it changes."""
        return _model_of(aligned(self._contents(), opened(to), "to"), self.id)

    def clusters(self, k: int | None = None, **options: Any) -> analysis.Clusters:
        """The whole vocabulary in `k` clusters."""
        return clusters(self, analysis.ClusterOptions.given(k=k, **options))

    def axis(self, negative: Keys, positive: Keys, word: Keys | None = None, **options: Any) -> analysis.Axis:
        """The named words on the axis from `negative` to `positive`, or else the `k` at each end."""
        return axis(
            self, analysis.AxisOptions.given(negative=negative, positive=positive, word=word, **options)
        )

    def map(self, word: Keys | None = None, **options: Any) -> analysis.WordMap:
        """The most frequent words, one word and its neighbours, or several words, in two dimensions."""
        return word_map(self, analysis.MapOptions.given(word=word, **options))

    def evaluate(self, file: Input, **options: Any) -> Evaluation:
        """Score it on a test file. The options are those of `POST /models/{ref}/evaluate`."""
        asked = parse_options(EvaluateOptions, options)
        with on_disk(file) as path:
            return evaluate(self, read_test(path, asked.kind, Limits(), asked.reading()), **asked.scoring())

    def save(self, path: PathName, format: ExportFormat | None = None, **options: Any) -> None:
        """Write the format that the name's ending stands for, or with no ending a model folder.

        The options are those of `GET /models/{ref}/export`. Keys that are left out or renamed give a warning.
        """
        path = as_path(path)
        if format is not None and str(format) not in FILE_TYPES:
            raise WordwellError(
                "invalid_request", f"format: give one of {', '.join(FILE_TYPES)}.", param="format"
            )
        if not (format := check_destination(path, format)):
            if options:
                raise WordwellError(
                    "invalid_request", "A folder holds the whole model. Leave the options out."
                )
            self._save_folder(path.resolve())
            return
        file = export(self, format, parse_options(ExportOptions, options))
        write_whole(path, file)
        for note in file.notes:
            warnings.warn(note, stacklevel=3)

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with the counts. Keys that got no training are left out."""
        try:
            from gensim.models import KeyedVectors
        except ModuleNotFoundError:
            raise WordwellError("unavailable", "to_gensim needs gensim: pip install gensim.") from None
        rows = np.flatnonzero(self.trained)
        copy = KeyedVectors(self.manifest.dim)
        copy.add_vectors(self.vocabulary.keys_of(rows.tolist()), self.vectors[rows])
        if self.counts is not None:
            copy.expandos["count"] = self.counts[rows]
        return copy

    def row_of(self, word: Key) -> int | None:
        key = as_key(word)
        return super().row_of(key) if isinstance(key, str) else None

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the whole model, since its folder may be gone."""
        return _model_of, (dataclasses.replace(self._contents(), keys=list(self.vocabulary)), self.id)

    def __deepcopy__(self, _: object) -> Self:
        """A model never changes, and scikit-learn copies an estimator's parameters for every fit."""
        return self

    if not TYPE_CHECKING:  # which would then take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            ours = gensim_names.ATTRIBUTES.get(name)
            advice = f" That is gensim's name: use {ours}, or convert it with to_gensim()." if ours else ""
            raise AttributeError(f"A wordwell model has no {name!r}.{advice}", name=name, obj=self)

    def _kept(self, mapped: np.ndarray) -> np.ndarray:
        if CAN_DELETE_MAPPED_FILES:
            return np.asarray(mapped.data)  # joblib would pass on a memmap as the name of its deleted file
        copy = mapped.copy()
        copy.flags.writeable = False
        return copy

    def _contents(self) -> ModelContents:
        facts = self.manifest.model_dump(include={"options", "loss", "held_out_loss", "report"})
        return ModelContents(
            self.vocabulary,
            self.vectors,
            self.pipeline,
            self.counts,
            self.trained,
            arrays=self.arrays,
            warnings=self.manifest.warnings,
            **facts,
        )

    def _save_folder(self, folder: Path) -> None:
        with beside(folder) as scratch:
            write_model(scratch / "new", self._contents())
            if folder.exists():
                folder.rename(scratch / "old")
            (scratch / "new").rename(folder)


@checked_call
def load(
    path: Input,
    format: ImportFormat | None = None,
    *,
    limit: int | None = None,
    duplicates: Duplicates | None = None,
) -> LocalModel:
    """Open a model folder, or read a word2vec, GloVe, fastText or `npz` file, compressed or not."""
    asked = parse_options(ImportRequest, {"format": format, "limit": limit, "duplicates": duplicates})
    if isinstance(path, str | Path) and (folder := Path(path).expanduser()).is_dir():
        return LocalModel(folder, folder.resolve().name)
    with on_disk(path) as file, passing_folder() as scratch:
        import_vectors(file, scratch / "model", format, Monitor(), Limits(), asked.limit, asked.duplicates)
        return LocalModel(scratch / "model", file.name)


@checked_call
def from_arrays(keys: Iterable[Key], vectors: ArrayLike, counts: ArrayLike | None = None) -> LocalModel:
    """A model with a row of `vectors` for each key. Put the most frequent keys first."""
    return _model_of(contents_of_arrays(keys, vectors, counts, Limits()), "arrays")


def opened(model: Model | PathName) -> Model:
    return model if isinstance(model, Model) else load(model)


def _model_of(contents: ModelContents, id: str) -> LocalModel:
    with passing_folder() as folder:
        write_model(folder, contents)
        return LocalModel(folder, id)


@contextmanager
def passing_folder() -> Iterator[Path]:
    """A model that is opened in here outlives the folder, since mapped files stay until they are unmapped.

    So nothing is left behind, even by a notebook whose kernel is killed. Windows cannot delete a mapped
    file, so there a model is read into memory, and what a failed training still maps is left.
    """
    with tempfile.TemporaryDirectory(prefix="wordwell-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def check_destination(path: Path, format: ExportFormat | None) -> ExportFormat | None:
    """The format that `path` will get, or None for a model folder. Worth asking before a long training."""
    if path.is_dir():
        if format or not _holds_only_a_model(path):
            raise WordwellError("invalid_request", f"{path} is a folder with other files. Choose a new name.")
        return None
    if not path.exists():
        with beside(path):
            pass
    return format or (format_of(path) if path.suffix or path.exists() else None)


def _holds_only_a_model(folder: Path) -> bool:
    names = {file.name for file in folder.iterdir()}
    return not names or (MANIFEST_FILE in names and names <= {MANIFEST_FILE, *read_manifest(folder).files})
