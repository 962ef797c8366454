"""The client's corpora, jobs and models."""

import json
import os
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

from pydantic import BaseModel

from wordwell.calls import checked_calls
from wordwell.client.analysis import Analysis
from wordwell.client.connection import RETRIES, TIMEOUT_SECONDS, Connection, Unreachable, path_to
from wordwell.client.names import Names
from wordwell.client.queries import Queries
from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.schema.answers import Word
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import Corpus, ReadOptions
from wordwell.schema.evaluation import ModelEvaluation
from wordwell.schema.exports import ExportFormat
from wordwell.schema.imports import ImportRequest
from wordwell.schema.records import Job, ModelInfo, Progress, TrainRequest, TuneRequest
from wordwell.user_files import Input, PathName, format_of, on_disk, write_whole

Listener = Callable[[Progress], None]
Corpora = str | Corpus | Sequence[str | Corpus]
"""One uploaded corpus or several, or their ids."""

RESTART_SECONDS = 60  # for which a job that is being followed waits for the service to come back
CHUNK_BYTES = 1 << 20
WORDS_A_PAGE = 10_000


@dataclass(frozen=True)
class _FileBody:
    """A file as a request's body, read afresh for each attempt."""

    path: Path
    monitor: Monitor

    def __iter__(self) -> Iterator[bytes]:
        with self.path.open("rb") as file, self.monitor.stage("upload", self.path.stat().st_size, "bytes"):
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
                self.monitor.advance(len(chunk))


@checked_calls
class Client(Queries, Analysis, Names):
    """The service at `url` or WORDWELL_URL, with `api_key` or WORDWELL_API_KEY. Threads may share one.

    Every failure is a WordwellError with the API's code. `timeout` is the longest silence, in seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float | None = TIMEOUT_SECONDS,
        retries: int = RETRIES,
    ) -> None:
        self._connection = Connection(url, api_key, timeout, retries)
        self.url = self._connection.url

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"

    def upload(self, file: Input, *, progress: Listener | None = None, **options: Any) -> Corpus:
        """Store a corpus. The options are those of `wordwell.schema.corpora.ReadOptions`."""
        reading = parse_options(ReadOptions, options)
        with self._sending(file, progress) as (path, request):
            params = reading.model_dump() | {
                "name": reading.name or os.fsencode(path.name).decode(errors="replace")
            }
            return Corpus(**self._connection.call("POST", "/corpora", params=params, **request))

    def reread(self, corpus: str | Corpus, **options: Any) -> Corpus:
        """A new corpus from a file that is stored already, read with these options of `upload`."""
        path = path_to("corpora", corpus if isinstance(corpus, str) else corpus.id, "reread")
        return Corpus(
            **self._connection.call("POST", path, params=parse_options(ReadOptions, options).model_dump())
        )

    def corpora(self) -> Iterator[Corpus]:
        """Newest first. Like all lists, it is fetched a page at a time as it is read."""
        return self._connection.pages(Corpus, "/corpora")

    def corpus(self, id: str) -> Corpus:
        return Corpus(**self._connection.call("GET", path_to("corpora", id)))

    def delete_corpus(self, id: str) -> None:
        self._connection.call("DELETE", path_to("corpora", id))

    def train(self, corpus: Corpora, *, idempotency_key: str | None = None, **options: Any) -> Job:
        """Start training, with the options of `POST /jobs/train`. Pass the job to `wait`."""
        return self._submit("train", idempotency_key, json=_request(TrainRequest, corpus, options))

    def tune(
        self,
        corpus: Corpora,
        test: Input | None = None,
        *,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Job:
        """Start a search for the best options, scored on the `test` file or on held-out last items."""
        body = _request(TuneRequest, corpus, options)
        if test is None:
            return self._submit("tune", idempotency_key, json=body)
        with on_disk(test) as path, path.open("rb") as file:
            form = {"options": json.dumps(body)}
            return self._submit("tune", idempotency_key, data=form, files={"file": ("test", file)})

    def import_vectors(
        self,
        file: Input,
        *,
        progress: Listener | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Job:
        """Start making a model of a vector file. The options are `alias` and `format`."""
        params = parse_options(ImportRequest, options).model_dump()
        with self._sending(file, progress) as (_, request):
            return self._submit("import", idempotency_key, params=params, **request)

    def jobs(self, *, unfinished: bool = False) -> Iterator[Job]:
        return self._connection.pages(Job, "/jobs", unfinished=unfinished)

    def job(self, id: str, wait: float = 0) -> Job:
        """The job as soon as it ends, or as it is after `wait` seconds."""
        return Job(**self._connection.call("GET", path_to("jobs", id), params={"wait": wait}, wait=wait))

    def cancel(self, job: str | Job) -> Job:
        return Job(**self._connection.call("POST", _job_path(job, "cancel"), repeatable=True))

    def delete_job(self, job: str | Job) -> None:
        """Only one that has ended. Its model stays."""
        self._connection.call("DELETE", _job_path(job))

    def follow(self, job: str | Job) -> Iterator[Job]:
        """The job as it is now and after each change, to its end. A restart of the service is sat out."""
        lost_at = None
        heard = False
        while True:
            try:
                for state in self._events(_job_path(job, "events")):
                    heard, lost_at = True, None
                    yield state
                    if state.is_final:
                        return
            except Unreachable:
                lost_at = lost_at or time.monotonic()
                if not heard or time.monotonic() - lost_at > RESTART_SECONDS:
                    raise
            time.sleep(0.5)

    def wait(self, job: str | Job, progress: Listener | None = None) -> ModelInfo:
        """The model that the job makes. Raises the job's error, or `job_finished` if it is canceled."""
        for state in self.follow(job):
            if progress and not state.is_final:
                progress(state.progress)
        if state.model:
            return self.model(state.model)
        if state.error:
            raise WordwellError.from_json(state.error.model_dump() | {"job": state.id})
        raise WordwellError(
            "job_finished", f"The job {state.id} was canceled, and made no model.", job=state.id
        )

    def models(self) -> Iterator[ModelInfo]:
        return self._connection.pages(ModelInfo, "/models")

    def model(self, ref: str = "default") -> ModelInfo:
        return ModelInfo(**self._connection.call("GET", path_to("models", ref)))

    def delete_model(self, ref: str) -> None:
        self._connection.call("DELETE", path_to("models", ref))

    def verify(self, ref: str = "default") -> None:
        """Raise `model_damaged` unless every byte of the model matches its checksums."""
        self._connection.call("POST", path_to("models", ref, "verify"), repeatable=True)

    def words(
        self, prefix: str = "", *, loose: bool = False, model: str = "default", page_size: int = WORDS_A_PAGE
    ) -> Iterator[Word]:
        """The words with their counts, commonest first. A `loose` prefix matches any case and accents."""
        params = {"prefix": prefix, "loose": loose, "limit": min(page_size, WORDS_A_PAGE), "cursor": ""}
        while params["cursor"] is not None:
            page = self._connection.call("GET", path_to("models", model, "words"), params=params)
            yield from map(Word.model_validate, page["results"])
            model, params["cursor"] = page["model"], page["next"]  # one model, even if its alias moves

    def evaluate(self, file: Input, *, model: str = "default", **options: Any) -> ModelEvaluation:
        """Score a model on a test file. The options are those of `POST /models/{ref}/evaluate`."""
        path = path_to("models", model, "evaluate")
        with self._sending(file, None) as (_, request):
            return ModelEvaluation(
                **self._connection.call("POST", path, params=options, repeatable=True, **request)
            )

    def export(
        self,
        destination: PathName | BinaryIO,
        format: ExportFormat | None = None,
        *,
        model: str = "default",
        **options: Any,
    ) -> None:
        """Download a model, in the format that the name's ending stands for unless one is given.

        A file is whole or not there. Keys that are left out or renamed give a warning.
        """
        if isinstance(destination, str | os.PathLike):
            destination = Path(destination).expanduser()
            format = format or format_of(destination)
        path = path_to("models", model, "export")
        with self._connection.open("GET", path, params={"format": format, **options}) as response:
            if "Wordwell-Model" not in response.headers:
                raise self._connection.not_ours(response)
            if isinstance(destination, Path):
                write_whole(destination, response.iter_bytes())
            else:
                destination.writelines(response.iter_bytes())
        if notes := response.headers.get("Wordwell-Notes"):
            warnings.warn(notes, stacklevel=3)

    def _submit(self, kind: str, key: str | None, **request: Any) -> Job:
        request["headers"] = {**request.get("headers", {}), "Idempotency-Key": key or uuid.uuid4().hex}
        return Job(**self._connection.call("POST", f"/jobs/{kind}", repeatable=True, **request))

    @contextmanager
    def _sending(self, file: Input, progress: Listener | None) -> Iterator[tuple[Path, dict[str, Any]]]:
        with on_disk(file) as path:
            size = path.stat().st_size
            if size > CHUNK_BYTES:  # or a wrong key would be heard of only once the whole file is sent
                self._connection.call("GET", "/aliases", params={"limit": 1})
            headers = {"Content-Length": str(size), "Content-Type": "application/octet-stream"}
            yield path, {"content": _FileBody(path, Monitor(progress)), "headers": headers}

    def _events(self, path: str) -> Iterator[Job]:
        with self._connection.open("GET", path) as response:
            if not response.headers.get("Content-Type", "").startswith("text/event-stream"):
                raise self._connection.not_ours(response)
            rest = b""
            for chunk in response.iter_bytes():  # iter_lines would also split at a U+2028 in a message
                *lines, rest = (rest + chunk).split(b"\n")
                yield from (Job.model_validate_json(line[5:]) for line in lines if line.startswith(b"data:"))


def _job_path(job: str | Job, *action: str) -> str:
    return path_to("jobs", job if isinstance(job, str) else job.id, *action)


def _request(shape: type[BaseModel], corpus: Corpora, options: dict[str, Any]) -> dict[str, Any]:
    corpora = [corpus] if isinstance(corpus, str | Corpus) else corpus
    ids = [each.id if isinstance(each, Corpus) else each for each in corpora]
    options = {name: value.id if isinstance(value, Corpus) else value for name, value in options.items()}
    return parse_options(shape, {"corpus": ids, **options}).model_dump(mode="json", exclude_unset=True)
