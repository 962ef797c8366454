"""Stored lists of keys, which filter rankings."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from wordwell.schema.base import Options


class ListKeys(Options):
    keys: list[Annotated[str, Field(min_length=1)]] = Field(
        description="Words or item keys. Those that a model lacks are ignored.", examples=[["king", "queen"]]
    )


class ListInfo(BaseModel):
    name: str
    size: int = Field(description="How many keys it holds.")
    digest: str = Field(description="Changes when the keys do, and only then.")
    updated_at: datetime
