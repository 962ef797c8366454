"""The commands that list and manage what the service holds: `models`, `jobs`, `corpora` and `lists`."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from wordwell.cli.exits import exit_unless_promoted
from wordwell.cli.flags import AsJson, Limit, Url, flags_of, given
from wordwell.cli.output import print_facts, print_json, print_records, print_row, tell
from wordwell.cli.summaries import print_model, print_warnings, settings
from wordwell.client.client import Client
from wordwell.progress_bar import facts, progress_bar
from wordwell.schema.aliases import AliasMove
from wordwell.schema.corpora import ReadOptions

Ref = Annotated[str, typer.Argument(help="A model's id or alias.")]
ListName = Annotated[str, typer.Argument(help="The list's name.")]
AliasName = Annotated[str, typer.Argument(help="The alias.")]
CorpusId = Annotated[str, typer.Argument(help="A corpus's id.")]
JobId = Annotated[str, typer.Argument(help="A job's id.")]


def _listing(help: str, records: Callable[[Client], Iterator[BaseModel]], *columns: str) -> typer.Typer:
    """A group of commands which, called by itself, prints the list."""
    group = typer.Typer(help=help)

    @group.callback(invoke_without_command=True)
    def list_all(context: typer.Context, limit: Limit = 50, as_json: AsJson = False, url: Url = None) -> None:
        if context.invoked_subcommand:
            if url or as_json:  # ignored, --url would send a deletion to another service
                raise typer.BadParameter(f"put --url and --json after `{context.invoked_subcommand}`.")
            return
        with Client(url) as client:
            rest = records(client)
            print_records(islice(rest, limit or None), columns, as_json)
            if next(rest, None):
                tell(f"These are the first {limit}; --limit 0 lists all.")

    return group


models = _listing(
    "List the models, show or delete one, or manage an alias.",
    Client.models,
    "id",
    "aliases",
    "words",
    "dim",
    "created_at",
)
jobs = _listing(
    "List the jobs, or show, wait for, cancel or delete one.",
    Client.jobs,
    "id",
    "kind",
    "status",
    "created_at",
)
corpora = _listing(
    "List the corpora, or reread or delete one.",
    Client.corpora,
    "id",
    "name",
    "format",
    "bytes",
    "created_at",
)
lists = _listing(
    "List the stored lists of keys, or set, show or delete one.", Client.lists, "name", "size", "updated_at"
)


@models.command("show")
def show_model(model: Ref = "default", as_json: AsJson = False, url: Url = None) -> None:
    """The model's size, options and loss."""
    with Client(url) as client:
        print_model(client.model(model), as_json, in_full=True)


@models.command()
def alias(model: Ref, name: AliasName, url: Url = None) -> None:
    """Point an alias at a model, in one step."""
    with Client(url) as client:
        tell(f"{name} now points at {client.set_alias(name, model).model}.")


@models.command()
def unalias(name: AliasName, url: Url = None) -> None:
    """Delete an alias. Its model stays."""
    with Client(url) as client:
        client.delete_alias(name)


@models.command()
def history(name: AliasName, as_json: AsJson = False, url: Url = None) -> None:
    """The models that an alias has pointed at, the present one first."""
    with Client(url) as client:
        print_records(client.alias_history(name), list(AliasMove.model_fields), as_json)


@models.command()
def rollback(name: AliasName, url: Url = None) -> None:
    """Point an alias at the model before. Each further rollback goes one further back."""
    with Client(url) as client:
        tell(f"{name} now points at {client.rollback(name).model}.")


@models.command("delete")
def delete_model(model: Ref, url: Url = None) -> None:
    """Delete a model that no alias points at."""
    with Client(url) as client:
        client.delete_model(model)


@jobs.command("show")
def show_job(id: JobId, as_json: AsJson = False, url: Url = None) -> None:
    """The job's status, progress and outcome."""
    with Client(url) as client:
        job = client.job(id)
    if as_json:
        print_json(job)
        return
    print_facts(
        {
            "job": job.id,
            "kind": job.kind,
            "status": job.status,
            "progress": None if job.is_final else f"{job.progress.stage}  {facts(job.progress)}",
            "options": settings(job.options),
            "seconds": settings(job.timings),
            "model": job.model,
            "promoted": job.promoted,
            "error": job.error and job.error.message,
        }
    )
    print_warnings(job.warnings)


@jobs.command()
def wait(id: JobId, as_json: AsJson = False, url: Url = None) -> None:
    """Follow a job to its end, and print its model. Ctrl-C leaves the job running."""
    with Client(url) as client, progress_bar() as show:
        model = client.wait(id, show)
    print_model(model, as_json)
    exit_unless_promoted(model)


@jobs.command()
def cancel(id: JobId, url: Url = None) -> None:
    """Stop a queued or running job."""
    with Client(url) as client:
        client.cancel(id)


@jobs.command("delete")
def delete_job(id: JobId, url: Url = None) -> None:
    """Delete a job that has ended. Its model stays."""
    with Client(url) as client:
        client.delete_job(id)


@corpora.command()
@flags_of(ReadOptions)
def reread(id: CorpusId, as_json: AsJson = False, url: Url = None, **flags: Any) -> None:
    """Read a stored file again with other options, and print the id of the new corpus."""
    with Client(url) as client:
        corpus = client.reread(id, **given(flags))
    print_json(corpus) if as_json else print(corpus.id)
    tell(f"Read as {corpus.format}. It begins: {' '.join(next(iter(corpus.sentences), []))}")
    print_warnings(corpus.warnings)


@corpora.command("delete")
def delete_corpus(id: CorpusId, url: Url = None) -> None:
    """Delete a corpus. Models that were trained on it stay."""
    with Client(url) as client:
        client.delete_corpus(id)


@lists.command("set")
def set_list(
    name: ListName,
    file: Annotated[
        typer.FileText, typer.Argument(encoding="utf-8-sig", help="One key a line; - is standard input.")
    ] = "-",  # type: ignore[assignment]
    url: Url = None,
) -> None:
    """Make or replace a list, in one step."""
    with Client(url) as client:
        stored = client.set_list(name, filter(None, (line.rstrip("\r\n") for line in file)))
    tell(f"{name} now holds {stored.size:,} keys.")


@lists.command("show")
def show_list(name: ListName, url: Url = None) -> None:
    """The list's keys, one a line."""
    with Client(url) as client:
        for key in client.get_list(name):
            print_row([key])


@lists.command("delete")
def delete_list(name: ListName, url: Url = None) -> None:
    """Delete a list."""
    with Client(url) as client:
        client.delete_list(name)
