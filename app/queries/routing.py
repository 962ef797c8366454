"""Gives a kind of query its two routes: GET for one query, and POST for a batch."""

import asyncio
import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, create_model
from pydantic_core import to_json

from wordwell.limits import Limits
from wordwell.schema.answers import Answers
from wordwell.schema.queries import RECOMMEND, Batch, Body, QueryKind, RankOptions, example
from wordwell.vectors.model import Model
from wordwell.vectors.queries.kinds import LOGIC, answer
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.queries.ranking import rank_by_cosine

from ..dependencies import CurrentLimits, Lists, Models, OpenModel
from ..middleware.fast_lane import takes_fast_lane
from ..open_lists import OpenLists
from .batches import answer_batch, check_batch
from .shared_scans import INLINE_BYTES, MOST_RESULTS, rank_shared

ReadQuery = Callable[..., Body]
"""Makes one query from the parameters of a GET. Its name and docstring become the route's."""


def query_routes(
    router: APIRouter, kind: QueryKind, batch_summary: str, **batch_example: Any
) -> Callable[[ReadQuery], None]:
    def add(read_query: ReadQuery) -> None:
        path, name = f"/{kind.name}", read_query.__name__
        router.get(path, name=name, description=read_query.__doc__, response_model=kind.answer)(
            takes_fast_lane(_get_endpoint(kind, read_query))
        )
        router.post(
            path,
            name=f"{name}_batch",
            description=batch_summary,
            response_model=Answers[_without_model(kind.answer)],  # type: ignore[misc, arg-type]
        )(_post_endpoint(kind, batch_example))

    return add


def word_like(value: str | list[str]) -> Any:
    """A query word, with an example that Swagger UI can send as it stands."""
    description = "The exact key is tried first, then the model's own case and Unicode folding."
    return Query(description=description, openapi_examples={"example": {"value": value}})


def _get_endpoint(kind: QueryKind, read_query: ReadQuery) -> Callable[..., Any]:
    logic, own, defaults = LOGIC[kind], signature(read_query).parameters, kind.options()

    async def endpoint(model: Model, limits: Limits, lists: OpenLists, **given: Any) -> Response:
        query = read_query(**{name: given.pop(name) for name in own if name in given})
        options = kind.options(**given) if given else defaults
        _check_results(model, limits, options, 1)
        options = await _with_list(options, lists) if given.get("list") is not None else options
        if logic.finish is rank_by_cosine and _shares_scan(options):
            target = logic.resolve(Lookup(model), query, options)
            return _respond(model, await rank_shared(model, target, options.k))
        if logic.finish and not (kind is RECOMMEND and _is_quick(model, query, options)):
            return await asyncio.to_thread(lambda: _respond(model, answer(kind, model, query, options)))
        return _respond(model, answer(kind, model, query, options))

    fields = sorted(kind.options.model_fields.items(), key=lambda field: field[0] != "k")
    endpoint.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            _parameter("model", OpenModel),
            _parameter("limits", CurrentLimits),
            _parameter("lists", Lists),
            *(_parameter(name, each.annotation, each.default) for name, each in own.items()),
            *(
                _parameter(
                    name,
                    Annotated[each.annotation, *each.metadata, Query(description=each.description)],
                    each.default,
                )
                for name, each in fields
            ),
        ],
        return_annotation=Response,
    )
    return endpoint


def _post_endpoint(kind: QueryKind, batch_example: dict[str, Any]) -> Callable[..., Any]:
    body: Any = create_model(
        f"{kind.name.title().replace('-', '')}Batch",
        __base__=(kind.options, Batch[kind.query]),  # type: ignore[name-defined]
        __config__=example(**batch_example),
        __doc__="",
    )

    async def endpoint(batch: Any, models: Models, limits: CurrentLimits, lists: Lists) -> Response:
        model = await models.open(batch.model)
        check_batch(len(batch.queries), limits)
        _check_results(model, limits, batch, len(batch.queries))
        batch = await _with_list(batch, lists) if vars(batch).get("list") is not None else batch
        return await answer_batch(kind, model, batch)

    endpoint.__annotations__["batch"] = body
    return endpoint


def _parameter(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


@functools.cache
def _without_model(shape: type[BaseModel]) -> type[BaseModel]:
    """A batch names its model once, and not in each answer."""
    fields: Any = {
        name: (each.annotation, each) for name, each in shape.model_fields.items() if name != "model"
    }
    return create_model(f"{shape.__name__}InBatch", **fields)


def _shares_scan(options: RankOptions) -> bool:
    return options.k <= MOST_RESULTS and not options.bars_words and options.min_score is None


def _is_quick(model: Model, query: Any, options: RankOptions) -> bool:
    """Whether recommending takes less time than reaching a thread. Item models are warmed as they open."""
    is_small = (
        model.pipeline.opaque
        and model.index.codes.nbytes <= INLINE_BYTES
        and len(query.items) <= MOST_RESULTS
    )
    return is_small and _shares_scan(options)


async def _with_list(options: Any, lists: OpenLists) -> Any:
    """With the stored list in place of its name."""
    return options.model_copy(update={"list": await lists.open(options.list)})


def _check_results(model: Model, limits: Limits, options: Body, queries: int) -> None:
    if min(vars(options).get("k", 0), model.manifest.words) * queries > limits.k:
        raise limits.exceeded("k", "The number of results asked for", param="k")


def _respond(model: Model, result: Any) -> Response:
    return Response(to_json({"model": model.id, **result.to_json()}), media_type="application/json")
