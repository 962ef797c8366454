"""Deciding whether a job's alias moves to its new model."""

from pathlib import Path

import structlog

from wordwell.errors import WordwellError
from wordwell.schema.aliases import Comparison
from wordwell.schema.records import Job, ModelInfo
from wordwell.schema.warnings import WarningInfo
from wordwell.service.core import Service
from wordwell.text.files.source import Source
from wordwell.training.build import Workspace
from wordwell.training.comparison import Contender, compare
from wordwell.vectors.model import Model

from .tasks import open_verified, with_catalogue

log = structlog.get_logger()


def judged(service: Service, job: Job, model: ModelInfo, folder: Path, workspace: Workspace) -> ModelInfo:
    """The record of the model in `folder`, with how it compares and whether the alias is to move."""
    if not job.alias:
        return model
    comparison = None if job.kind == "import" else _comparison(service, job, folder, workspace)
    objection = comparison and comparison.objection
    promoted = job.promote == "always" or not objection
    warnings = list(model.warnings)
    if objection:
        advice = (
            f"The alias {job.alias} has moved to a model that may be worse. {objection} "
            f"To undo it: wordwell models rollback {job.alias}"
            if promoted
            else f"The alias {job.alias} has not moved to the new model. {objection} "
            f"To move it all the same: wordwell models alias {model.id} {job.alias}"
        )
        warnings.append(WarningInfo(code="worse_model" if promoted else "not_promoted", message=advice))
    return model.model_copy(update={"promoted": promoted, "comparison": comparison, "warnings": warnings})


def _comparison(service: Service, job: Job, folder: Path, workspace: Workspace) -> Comparison | None:
    """None if there is no sound model to compare with."""
    try:
        before = service.models.get(job.alias or "")
        present = open_verified(service, before.id)
    except WordwellError as error:
        if error.code == "storage_unavailable":
            raise
        return None

    def sources(ids: list[str]) -> list[Source]:
        return [service.corpora.source(id, workspace.scratch) for id in ids]

    # What a parent was trained on is not known, so a stand-in for its child could have met the cases.
    is_known = before.corpus and not before.parent and all(map(service.corpora.has, before.corpus))
    thorough = job.promote == "if_not_worse"
    try:
        parent = Model(service.models.folder(job.parent), job.parent) if job.parent else None
        new = Contender(Model(folder), lambda: sources(job.corpus), parent)
        old = Contender(present, (lambda: sources(before.corpus)) if is_known else None)
        [test] = sources([job.promote_test]) if job.promote_test else [None]
        return compare(new, old, test, with_catalogue(service, job, workspace), thorough=thorough)
    except Exception as error:  # the model is made, and a failure to judge it must not lose it
        is_storage = isinstance(error, OSError) or getattr(error, "code", "") == "storage_unavailable"
        if thorough and is_storage:
            raise
        log.warning("models not compared", reason=str(error), exc_info=not isinstance(error, WordwellError))
        if thorough or job.promote_test:
            return Comparison(present=before.id, objection=f"The two could not be compared: {error}")
        return None
