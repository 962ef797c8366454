"""The command's exit codes."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from wordwell.schema.records import ModelInfo

FAILED, UNREACHABLE, NOT_PROMOTED = 1, 3, 4  # Typer ends with 2 for a wrong command line
OUTPUT_CLOSED = 141  # 128 + SIGPIPE, which Windows has no name for


def exit_unless_promoted(model: "ModelInfo") -> None:
    if model.promoted is False:
        raise typer.Exit(NOT_PROMOTED)
