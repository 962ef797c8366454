"""Text vectors in the shape that OpenAI's clients expect."""

from base64 import b64encode
from collections.abc import Iterator
from itertools import chain, count, islice

from fastapi import APIRouter, Response
from pydantic_core import to_json

from wordwell.errors import WordwellError
from wordwell.schema.openai import EmbeddingRequest, Embeddings
from wordwell.schema.queries import EmbedOptions
from wordwell.vectors.model import Model
from wordwell.vectors.queries.text_spaces import text_width
from wordwell.vectors.queries.texts import TextVector, text_results

from ..dependencies import CurrentLimits, Models
from ..queries.batches import BatchRoute, check_batch, in_thread, with_list

router = APIRouter(tags=["Queries"], route_class=BatchRoute)

HELD_NUMBERS = 4_000_000  # every text is checked before the answer begins; those past this are embedded twice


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
    """Every text is tried before any is written. A large answer is computed again as it is sent."""
    options, step = (
        EmbedOptions(weighting=request.weighting),
        HELD_NUMBERS // text_width(model, request.weighting),
    )

    def results(first: int) -> Iterator[TextVector]:
        for start in range(first, len(texts), step):
            for index, found in enumerate(text_results(model, texts[start : start + step], options), start):
                if isinstance(found, WordwellError):
                    raise WordwellError(found.code, f"input.{index}: {found.message}", param=f"input.{index}")
                yield found

    def written(index: int, found: TextVector) -> bytes:
        vector, as_base64 = found.vector, request.encoding_format == "base64"
        embedding = b64encode(vector.astype("<f4").tobytes()) if as_base64 else vector.tolist()
        return to_json({"object": "embedding", "index": index, "embedding": embedding})

    held = list(islice(tried := results(0), step))
    tokens = sum(found.tokens for found in chain(held, tried))
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return with_list(
        {"object": "list", "model": model.id, "usage": usage},
        "data",
        map(written, count(), chain(held, results(step))),
    )
