"""Text vectors in the shape that OpenAI's clients expect."""

from base64 import b64encode

from fastapi import APIRouter, Response
from pydantic_core import to_json

from wordwell.errors import WordwellError
from wordwell.schema.openai import EmbeddingRequest, Embeddings
from wordwell.schema.queries import EmbedOptions
from wordwell.vectors.model import Model
from wordwell.vectors.queries.text_spaces import text_width
from wordwell.vectors.queries.texts import text_results

from ..dependencies import CurrentLimits, Models
from ..queries.batches import BatchRoute, check_batch, in_thread, with_list

router = APIRouter(tags=["Queries"], route_class=BatchRoute)


@router.post("/v1/embeddings", response_model=Embeddings)
async def embeddings(request: EmbeddingRequest, models: Models, limits: CurrentLimits) -> Response:
    """As `POST /embed`, for OpenAI's clients. A text with no known word fails the whole request."""
    texts = [request.input] if isinstance(request.input, str) else request.input
    check_batch(len(texts), limits)
    model = await models.open(request.model)
    if request.dimensions not in (None, width := text_width(model, request.weighting)):
        message = f"dimensions: this model's vectors have {width} and cannot be cut. Leave it out."
        raise WordwellError("invalid_request", message, param="dimensions")
    return await in_thread(len(texts), lambda: _embed(model, texts, request))


def _embed(model: Model, texts: list[str], request: EmbeddingRequest) -> Response:
    data, tokens, as_base64 = [], 0, request.encoding_format == "base64"
    for index, found in enumerate(text_results(model, texts, EmbedOptions(weighting=request.weighting))):
        if isinstance(found, WordwellError):
            raise WordwellError(found.code, f"input.{index}: {found.message}", param=f"input.{index}")
        embedding = b64encode(found.vector.astype("<f4").tobytes()) if as_base64 else found.vector.tolist()
        data.append(to_json({"object": "embedding", "index": index, "embedding": embedding}))
        tokens += found.tokens
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return with_list({"object": "list", "model": model.id, "usage": usage}, "data", data)
