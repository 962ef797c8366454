"""What each kind of job does: from its stored inputs to a model in `folder`."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from wordwell.errors import WordwellError
from wordwell.schema.options import TrainOptions, TuneOptions
from wordwell.schema.records import Job, JobKind
from wordwell.service.core import Service
from wordwell.service.jobs.lifecycle import upload_key
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace, build_model
from wordwell.training.tuning import tune_model
from wordwell.vectors.formats.importing import import_vectors
from wordwell.vectors.model import Model


def train(service: Service, job: Job, folder: Path, workspace: Workspace) -> None:
    sources, parent, align_to = _inputs(service, job, workspace)
    workspace = with_catalogue(service, job, workspace)
    build_model(sources, TrainOptions(**job.options), folder, workspace, parent, align_to)


def tune(service: Service, job: Job, folder: Path, workspace: Workspace) -> None:
    sources, parent, align_to = _inputs(service, job, workspace)
    workspace = with_catalogue(service, job, workspace)
    test_file = _upload(service, job, workspace)
    tune_model(sources, TuneOptions(**job.options), test_file, folder, workspace, parent, align_to)


def import_(service: Service, job: Job, folder: Path, workspace: Workspace) -> None:
    file = _upload(service, job, workspace)
    if file is None:
        raise WordwellError(
            "not_found", "The uploaded vector file is no longer in the store. Import it again."
        )
    format, limit, duplicates = map(job.options.get, ("format", "limit", "duplicates"))
    import_vectors(file, folder, format, workspace.monitor, workspace.limits, limit, duplicates)


TASKS: dict[JobKind, Callable[[Service, Job, Path, Workspace], None]] = {
    "train": train,
    "tune": tune,
    "import": import_,
}


def open_verified(service: Service, id: str) -> Model:
    """Damage would otherwise live on in the new model, under sound checksums."""
    return Model(service.models.verified_folder(id), id)


def _inputs(
    service: Service, job: Job, workspace: Workspace
) -> tuple[list[Source], Model | None, Model | None]:
    with workspace.monitor.stage("fetch"):
        sources = [service.corpora.source(id, workspace.scratch) for id in job.corpus]
        parent, align_to = (open_verified(service, id) if id else None for id in (job.parent, job.align_to))
    return sources, parent, align_to


def with_catalogue(service: Service, job: Job, workspace: Workspace) -> Workspace:
    if not job.items:
        return workspace
    with workspace.monitor.stage("fetch"):
        return dataclasses.replace(workspace, catalogue=service.corpora.source(job.items, workspace.scratch))


def _upload(service: Service, job: Job, workspace: Workspace) -> Path | None:
    with workspace.monitor.stage("fetch"):
        return service.storage.fetch(upload_key(job.id), workspace.scratch / "upload")
