"""The flags that commands share, and those that are generated from a class of options."""

import sys
from collections.abc import Callable, Collection
from inspect import Parameter, Signature, signature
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
    flags = []
    for name, field in options.model_fields.items():
        if name not in without:
            default = field.default is not None and str(field.default).lower()
            names = ["-k", "--k"] if name == "k" else []
            least = (
                next((bound.ge for bound in field.metadata if hasattr(bound, "ge")), None) if names else None
            )
            option = typer.Option(*names, help=field.description, show_default=default, min=least)
            annotation = Annotated[field.annotation | None, option]  # type: ignore[name-defined]
            flags.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    return _adding(flags)


def passes_flags_to(function: Callable[..., None]) -> Callable[[Command], Command]:
    """Give a command the keyword-only parameters of the function that it hands its `**flags` to."""
    return _adding(
        [each for each in signature(function).parameters.values() if each.kind == each.KEYWORD_ONLY]
    )


def _adding(flags: list[Parameter]) -> Callable[[Command], Command]:
    def extend(command: Command) -> Command:
        own = [each for each in signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
        command.__signature__ = Signature([*own, *flags])  # type: ignore[attr-defined]
        return command

    return extend


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def file_or_stdin(path: Path) -> Path | BinaryIO:
    return sys.stdin.buffer if str(path) == "-" else path
