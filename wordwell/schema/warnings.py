"""What a user should know about an upload, a job or a model that did not fail."""

from typing import Annotated

from pydantic import BaseModel, Field


class WarningInfo(BaseModel, frozen=True):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="The cause and the way out.")


Warnings = Annotated[list[WarningInfo], Field(description="Empty when all is well.")]
