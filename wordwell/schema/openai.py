"""The requests and answers of OpenAI's API that the service also speaks."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from wordwell.schema.answers import FromModel
from wordwell.schema.queries import Body, EmbedOptions, Weighting, example


class EmbeddingRequest(Body):
    # OpenAI's clients and proxies add fields of their own, such as `user`.
    model_config = example(model="default", input=["The king and the queen."]) | ConfigDict(extra="ignore")

    input: str | list[str]
    # Required, as by OpenAI: since unknown fields pass, a misspelt one would get the default model's vectors.
    model: str = Field(description="An id or an alias, such as `default`.")
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's own.")
    weighting: Weighting = EmbedOptions.model_fields["weighting"]  # type: ignore[assignment]

    @field_validator("input", mode="before")
    @classmethod
    def _holds_texts(cls, given: Any) -> Any:
        if given == []:
            raise ValueError("the list is empty; send one or more texts")
        if isinstance(given, list) and not all(isinstance(text, str) for text in given):
            raise ValueError(
                "send texts; another tokenizer's ids mean nothing to this model "
                "(in LangChain, set check_embedding_ctx_length=False)"
            )
        return given


class Embedding(BaseModel):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str = Field(description="Of length 1. In base64, as little-endian float32.")


class Usage(BaseModel):
    prompt_tokens: int
    total_tokens: int


class Embeddings(FromModel):
    object: Literal["list"]
    usage: Usage
    data: list[Embedding]


class OpenAIModel(BaseModel):
    object: Literal["model"]
    id: str = Field(description="What to send as `model`.")
    created: int = Field(description="When the model was made, in seconds since 1970.")
    owned_by: Literal["wordwell"]


class OpenAIModels(BaseModel):
    object: Literal["list"]
    data: list[OpenAIModel]
