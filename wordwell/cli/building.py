"""The commands that make a model: through the service, or with `--output` in this process."""

import json
import shlex
import signal
import sys
import warnings
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import BaseModel, Field

import wordwell
from wordwell.cli.exits import exit_unless_promoted
from wordwell.cli.flags import AsJson, Url, file_or_stdin, flags_of, given, passes_flags_to
from wordwell.cli.output import print_json, tell, warnings_as_notes
from wordwell.cli.summaries import each_warning_once, print_model, print_summary, print_warnings
from wordwell.cli.uploading import previewed, upload
from wordwell.client.client import Client
from wordwell.client.connection import Unreachable
from wordwell.errors import WordwellError
from wordwell.progress_bar import progress_bar
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.exports import ExportFormat
from wordwell.schema.imports import ImportFormat, ImportRequest
from wordwell.schema.options import TrainOptions, TuneOptions
from wordwell.schema.records import Job, JobInputs, TrainRequest, TuneRequest

SAMPLE_ROWS = 150  # where words begin to be about something, and are still well trained
BESIDE = ("items", "promote_test")  # flags that take an upload's id, or a file to upload

Files = Annotated[list[Path] | None, typer.Argument(help="Corpus files or folders; - is standard input.")]
Uploaded = Annotated[
    list[str] | None,
    typer.Option("--corpus", help="The id of a corpus that is uploaded already; repeat it for more."),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        help="Train here, with no service, and save to this file; a name with no ending gets a model folder.",
    ),
]
OutputFormat = Annotated[
    ExportFormat | None, typer.Option(help="Unless given, the ending of --output tells it.")
]
Test = Annotated[
    Path | None,
    typer.Option(
        exists=True, dir_okay=False, help="What to score by; unless given, each sequence's last item."
    ),
]
Detach = Annotated[bool, typer.Option("--detach", help="Print the job's id, and do not wait for it.")]


class _MayBePaths(BaseModel):
    """The job's inputs that the command line also takes as files."""

    items: str | None = Field(None, description="A catalogue: a file, or the id of an upload.")
    promote_test: str | None = Field(
        None,
        description="A test to compare with the alias's present model on: a file, or the id of an upload.",
    )
    parent: str | None = Field(None, description="A model to continue training from; with --output, a path.")
    align_to: str | None = Field(
        None, description="A model whose coordinates the new one is rotated into; with --output, a path."
    )


@flags_of(ReadOptions)
@flags_of(JobInputs, without=["corpus", *_MayBePaths.model_fields])
@flags_of(_MayBePaths)
@each_warning_once()
def _build(
    verb: Literal["train", "tune"],
    test: Path | None = None,
    *,
    files: Files = None,
    corpora: Uploaded = None,
    output: Output = None,
    output_format: OutputFormat = None,
    detach: Detach = False,
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    options, scoring, files = given(flags), given({"test": test}), files or []
    for_service = options.keys() & {"alias", "promote", "promote_test", "keep_models"} or detach or url
    _check_place(files, output, output_format, corpora, for_service)
    if output:
        _build_here(verb, files, output, output_format, as_json, options | scoring)
        return
    with Client(url) as client:
        beside = {name: Path(options[name]) for name in BESIDE if _is_file(options.get(name))}
        for file in beside.values():
            file.stat()  # before the corpus is uploaded
        options |= dict.fromkeys(beside, "to-come")
        ids = [
            *(corpora or ()),
            *upload(client, files, TrainRequest if verb == "train" else TuneRequest, options),
        ]
        for name, file in beside.items():
            options[name] = _upload_beside(client, name, file, ids[0])
        job = getattr(client, verb)(ids, **options, **scoring)
        _see_through(client, job, detach, as_json, url)


@flags_of(TrainOptions)
@passes_flags_to(_build)
def train(**flags: Any) -> None:
    """Train a model on text or item sequences. Options that are left out are chosen to suit the corpus."""
    _build("train", **flags)


@flags_of(TuneOptions)
@passes_flags_to(_build)
def tune(test: Test = None, **flags: Any) -> None:
    """Search for the best options within a time budget. Training options that are given stay fixed."""
    _build("tune", test, **flags)


@flags_of(ImportRequest)
def import_(
    file: Annotated[Path, typer.Argument(help="A vector file, packed or not; - is standard input.")],
    detach: Detach = False,
    as_json: AsJson = False,
    url: Url = None,
    **flags: Any,
) -> None:
    """Make a model of a word2vec, GloVe, fastText or npz file."""
    with Client(url) as client:
        with progress_bar() as show:
            job = client.import_vectors(file_or_stdin(file), progress=show, **given(flags))
        _see_through(client, job, detach, as_json, url)


def _is_file(value: str | None) -> bool:
    return value is not None and (Path(value).exists() or not value.startswith("corpus_"))


def _upload_beside(client: Client, flag: str, file: Path, corpus_id: str) -> str:
    """A test of items is read as its corpus is. Any other test is read only when it is used."""
    corpus = client.corpus(corpus_id)
    reading: dict[str, Any] = {"format": "items" if flag == "items" else "text"}
    if flag == "promote_test" and corpus.format in ("sequences", "events"):
        reading = corpus.options.model_dump(exclude={"name"}, exclude_none=True) | {"format": corpus.format}
    return upload(client, [file], JobInputs, reading)[0]


def _check_place(
    files: list[Path],
    output: Path | None,
    format: str | None,
    corpora: list[str] | None,
    for_service: object,
) -> None:
    if not (files or corpora):
        raise typer.BadParameter("give a corpus file, or - for standard input.")
    if output and (corpora or for_service):
        raise typer.BadParameter(
            "--output uses no service, so it takes no --alias, --corpus, --detach or --url, "
            "and no flag that is about an alias."
        )
    if format and not output:
        raise typer.BadParameter("--output-format needs --output.")
    for file in files:
        if str(file) != "-":
            file.stat()  # before the files ahead of it are uploaded


def _see_through(client: Client, job: Job, detach: bool, as_json: bool, url: str | None) -> None:
    if detach:
        print_json(job) if as_json else print(job.id)
        return
    try:
        with progress_bar() as show:
            model = client.wait(job, show)
    except KeyboardInterrupt:
        try:
            client.cancel(job)
            tell(f"The job {job.id} is canceled.")
        except WordwellError as error:
            tell(f"The job {job.id} is not canceled. {error.message}")
        raise
    except Unreachable:
        tell(f"The job may still finish: wordwell jobs wait {job.id}")
        raise
    print_model(model, as_json)
    exit_unless_promoted(model)
    if not as_json:
        rows = _sample_rows(model.words)
        words = islice(client.words(model=model.id, page_size=rows), rows)
        if word := _sample([word.word for word in words if word.trained]):
            place = ["--url", client.url] if url else []
            verb = "recommend" if "held_out" in model.report else "similar"
            _suggest("wordwell", verb, word, "--model", job.alias or model.id, *place)


def _build_here(
    verb: str,
    files: list[Path],
    output: Path,
    format: ExportFormat | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    from wordwell.local.model import check_destination

    inputs = [*files, *filter(None, [options.get("test")])]
    if output.exists() and any(file.exists() and file.samefile(output) for file in inputs):
        raise typer.BadParameter(
            f"--output would overwrite {output}, which is to be read. Choose another name."
        )
    format = check_destination(output, format)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files go
    with previewed(files, options) as paths, warnings.catch_warnings(action="ignore", category=UserWarning):
        model = getattr(wordwell, verb)(paths, progress=True, **options)
    print_warnings(model.manifest.warnings)
    with warnings_as_notes():
        model.save(output, format)
    if as_json:
        print_json({"output": str(output), **model.manifest.model_dump(mode="json", exclude={"files"})})
        return
    print_summary({"saved": output}, model.manifest)
    word = _sample([word for word in model.vocabulary[: _sample_rows(len(model))] if word in model])
    if word and format in (None, *get_args(ImportFormat)):
        path, word = (json.dumps(text, ensure_ascii=False) for text in (str(output), word))
        _suggest(sys.executable, "-c", f"import wordwell; print(wordwell.load({path}).similar({word}))")


def _sample_rows(words: int) -> int:
    return min(SAMPLE_ROWS, 1 + words // 4)


def _sample(words: list[str]) -> str | None:
    """The last that can be pasted into a shell as it is shown, and is no number if there is a choice."""
    fit = (word for word in reversed(words) if word.isprintable() and not word.startswith("-"))
    return min(fit, key=str.isdigit, default=None)


def _suggest(*command: str) -> None:
    tell()
    tell(f"Try:  {shlex.join(command)}")
