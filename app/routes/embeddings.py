"""Text vectors in the shape that OpenAI's clients expect."""

from base64 import b64encode
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic_core import to_json

from wordwell.errors import WordwellError
from wordwell.vectors.model import Model
from wordwell.vectors.texts import text_vector

from ..dependencies import CurrentLimits, Models
from ..query_batches import BatchRoute, check_batch, in_thread, with_list
from ..query_shapes import Body, FromModel, example

router = APIRouter(tags=["Queries"], route_class=BatchRoute)


class EmbeddingRequest(Body):
    # OpenAI's clients and proxies add fields of their own, such as `user`.
    model_config = example(model="default", input=["The king and the queen."]) | ConfigDict(extra="ignore")

    input: str | list[str]
    # Required, as by OpenAI: since unknown fields pass, a misspelt one would get the default model's vectors.
    model: str = Field(description="An id or an alias, such as `default`.")
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's own.")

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


@router.post("/v1/embeddings", response_model=Embeddings)
async def embeddings(request: EmbeddingRequest, models: Models, limits: CurrentLimits) -> Response:
    """As `POST /embed`, for OpenAI's clients. A text with no known word fails the whole request."""
    texts = [request.input] if isinstance(request.input, str) else request.input
    check_batch(len(texts), limits)
    model = await models.open(request.model)
    if request.dimensions not in (None, model.manifest.dim):
        message = (
            f"dimensions: this model's vectors have {model.manifest.dim} and cannot be cut. Leave it out."
        )
        raise WordwellError("invalid_request", message, param="dimensions")
    return await in_thread(len(texts), lambda: _embed(model, texts, request.encoding_format == "base64"))


def _embed(model: Model, texts: list[str], as_base64: bool) -> Response:
    data, tokens = [], 0
    for index, text in enumerate(texts):
        try:
            found = text_vector(model, text)
        except WordwellError as error:
            raise WordwellError(
                error.code, f"input.{index}: {error.message}", param=f"input.{index}"
            ) from None
        embedding = b64encode(found.vector.astype("<f4").tobytes()) if as_base64 else found.vector.tolist()
        data.append(to_json({"object": "embedding", "index": index, "embedding": embedding}))
        tokens += found.tokens
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return with_list({"object": "list", "model": model.id, "usage": usage}, "data", data)
