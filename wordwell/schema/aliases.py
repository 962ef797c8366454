"""An alias's history, and the rules by which a job moves it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

Promote = Literal["always", "if_not_worse"]


class AliasMove(BaseModel):
    model: str
    since: datetime = Field(description="When the alias came to point at it.")
    rolled_back: bool = Field(False, description="The alias left it by a rollback.")
    deleted: bool = Field(False, description="The model no longer exists.")


class Figure(BaseModel):
    """One measure of the present model and of the new one. Higher is better."""

    name: str
    present: float
    new: float
    cases: int | None = Field(None, description="How many cases a score rests on.")


class Comparison(BaseModel):
    """How a new model stands against the one that its alias pointed at."""

    present: str = Field(description="That model's id.")
    figures: list[Figure] = []
    objection: str | None = Field(None, description="Why the new model should not replace it; else null.")
