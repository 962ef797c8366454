"""The command that checks stored models against their checksums."""

from pathlib import Path
from typing import Annotated

import typer

from wordwell.cli.flags import Url
from wordwell.cli.output import print_row
from wordwell.client.client import Client
from wordwell.errors import WordwellError

Models = Annotated[
    list[str] | None,
    typer.Argument(help="Ids, aliases, or paths of model folders; all of the service's models unless given."),
]
UNSOUND = ("model_damaged", "newer_format", "record_damaged")


def verify(models: Models = None, url: Url = None) -> None:
    """Check every byte of models against their checksums."""
    unsound = 0
    with Client(url) as client:
        for ref in models or [model.id for model in client.models()]:
            try:
                _verify(client, ref)
                print_row([ref, "ok"])
            except WordwellError as error:
                if error.code in UNSOUND:
                    print_row([ref, error.message])
                    unsound += 1
                elif models or error.code != "model_not_found":  # or else it was deleted meanwhile
                    raise
    if unsound:
        raise WordwellError("model_damaged", f"{unsound} of the models failed the check.")


def _verify(client: Client, ref: str) -> None:
    if Path(ref).name != ref or Path(ref, "manifest.json").exists():
        from wordwell.vectors.store.manifest import verify_files

        verify_files(Path(ref))
    else:
        client.verify(ref)
