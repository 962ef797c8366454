"""A model in the caller's process: loaded from a folder or a vector file, then evaluated or saved."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordwell.errors import WordwellError
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.base import parse_options
from wordwell.schema.evaluation import EvaluateOptions, Evaluation
from wordwell.schema.exports import ExportFormat, ExportOptions
from wordwell.schema.imports import Duplicates, ImportFormat, ImportRequest
from wordwell.user_files import Input, PathName, beside, format_of, on_disk, write_whole
from wordwell.vectors.formats.exporting import export
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model, ModelContents, write_model
from wordwell.vectors.store.manifest import MANIFEST_FILE, read_manifest


class LocalModel(Model):
    """A `Model` that can also be scored and saved."""

    def evaluate(self, file: Input, **options: Any) -> Evaluation:
        """Score it on a test file. The options are those of `POST /models/{ref}/evaluate`."""
        asked = parse_options(EvaluateOptions, options)
        with on_disk(file) as path:
            return evaluate(self, read_test(path, asked.kind, Limits(), asked.reading()), **asked.scoring())

    def save(self, path: PathName, format: ExportFormat | None = None, **options: Any) -> None:
        """Write the format that the name's ending stands for, or with no ending a model folder.

        The options are those of `GET /models/{ref}/export`. Keys that are left out or renamed give a warning.
        """
        path = Path(path).expanduser()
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
            warnings.warn(note, stacklevel=2)

    def _save_folder(self, folder: Path) -> None:
        facts = self.manifest.model_dump(include={"options", "loss", "held_out_loss", "report"})
        contents = ModelContents(
            self.vocabulary,
            self.vectors,
            self.pipeline,
            self.counts,
            self.trained,
            arrays=self.arrays,
            warnings=self.manifest.warnings,
            **facts,
        )
        with beside(folder) as scratch:
            write_model(scratch / "new", contents)
            if folder.exists():
                folder.rename(scratch / "old")
            (scratch / "new").rename(folder)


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


@contextmanager
def passing_folder() -> Iterator[Path]:
    """A model that is opened in here outlives the folder, since mapped files stay until they are unmapped.

    So nothing is left behind, even by a notebook whose kernel is killed.
    """
    with tempfile.TemporaryDirectory(prefix="wordwell-") as folder:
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
