"""Filling a store by the service's own calls, without training."""

import numpy as np
import pytest

from wordwell.errors import WordwellError
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.imports import ImportRequest
from wordwell.schema.records import Job, now
from wordwell.service.store.catalog import files_of
from wordwell.service.store.ids import new_id
from wordwell.service.store.models import model_info
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.vectors.model import ModelContents, write_model
from wordwell.vectors.store.manifest import read_manifest

TEXT = b"the cat sat on the mat\nthe dog sat on the log\n" * 20


def add_corpus(service, text=TEXT, **options):
    with service.scratch() as folder:
        (folder / "upload").write_bytes(text)
        return service.corpora.add(folder / "upload", ReadOptions(**options))


def submit_import(service, content=b"cat 1 2\n", key=None, **request):
    with service.scratch() as folder:
        (folder / "upload").write_bytes(content)
        return service.jobs.submit(ImportRequest(**request), folder / "upload", key)


def store_model_files(service, job, shape=None):
    """What a worker has done just before it proposes its outcome."""
    id, vectors = new_id("model"), np.random.default_rng(1).normal(size=shape or (3, 4)).astype(np.float32)
    keys = [f"w{row}" for row in range(shape[0])] if shape else ["cat", "dog", "log"]
    with service.scratch() as folder:
        pipeline = Pipeline(tokenizer="whitespace", lowercase=False)
        write_model(folder / "model", ModelContents(keys, vectors, pipeline))
        manifest = read_manifest(folder / "model")
        service.storage.move_in(folder / "model", files_of(id))
    return model_info(id, job, manifest)


def add_model(service, alias=None, shape=None, **job_fields):
    job = submit_import(service, alias=alias).model_copy(update=job_fields)
    return service.lifecycle.decide(job, "succeeded", model=store_model_files(service, job, shape)).model


def add_finished_job(service):
    service.lifecycle.open(job := Job(id=new_id("job"), kind="train", created_at=now()))
    return service.jobs.cancel(job.id).id


def code_of(call, *arguments):
    with pytest.raises(WordwellError) as caught:
        call(*arguments)
    return caught.value.code
