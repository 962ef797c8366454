"""The flags that commands share, and those that are generated from a class of options."""

import inspect
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

Command = TypeVar("Command", bound=Callable[..., None])

Url = Annotated[
    str | None, typer.Option(help="The service's address.", show_default="WORDWELL_URL, or 127.0.0.1:8000")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
ModelName = Annotated[str, typer.Option("--model", "-m", help="An id or an alias.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="The most rows; 0 lists all.")]


def flags_of(options: "type[BaseModel]", without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command one flag for each field. They reach its `**flags`, as None unless they were given."""

    def extend(command: Command) -> Command:
        kept = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        for name, field in options.model_fields.items():
            if name not in without:
                default = field.default is not None and str(field.default).lower()
                flag = typer.Option(help=field.description, show_default=default)
                annotation = Annotated[field.annotation | None, flag]  # type: ignore[name-defined]
                kept.append(
                    inspect.Parameter(
                        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
                    )
                )
        command.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
        return command

    return extend


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def file_or_stdin(path: Path) -> Path | BinaryIO:
    return sys.stdin.buffer if str(path) == "-" else path
