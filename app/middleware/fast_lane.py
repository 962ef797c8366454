"""Calls the GET query routes directly, since FastAPI's routing and solver cost more than a search does.

The routes stay the one statement of their parameters. A request with a missing or wrong value goes on
to FastAPI, which words the refusal.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import signature
from typing import Any

from fastapi.routing import RouteContext, iter_route_contexts
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from ..dependencies import current_limits, open_lists, open_model
from ..open_models import OpenModels
from ..parameters import Parameters, check_parameters

Endpoint = Callable[..., Any]


def takes_fast_lane(endpoint: Endpoint) -> Endpoint:
    """Mark an async GET that makes its own response from `model`, `limits`, `lists` and the query string."""
    endpoint.takes_fast_lane = True  # type: ignore[attr-defined]
    return endpoint


def fast_routes(routes: Sequence[BaseRoute]) -> list[RouteContext]:
    """The marked routes, as they stand with the dependencies of their routers and of the app."""
    marked = [route for route in iter_route_contexts(routes) if hasattr(route.endpoint, "takes_fast_lane")]
    for route in marked:
        _check_nothing_is_skipped(route)
    return marked


class FastLane:
    def __init__(
        self,
        app: ASGIApp,
        routes: Iterable[RouteContext],
        parameters: Mapping[str, Parameters],
        models: OpenModels,
        fixed: dict[str, Any],
    ) -> None:
        """`fixed` are the `limits` and the `lists`."""
        self._app, self._models = app, models
        self._lanes = {route.path: _Lane(route, parameters[str(route.name)], fixed) for route in routes}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        lane = self._lanes.get(scope["path"]) if scope["method"] == "GET" else None
        if lane:
            scope["route"] = lane.route
            query = lane.parameters.read(scope)
            if (arguments := lane.arguments(query)) is not None:
                model = await self._models.open(query["model"][0] if "model" in query else None)
                response = await lane.endpoint(model=model, **arguments)
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)


def _check_nothing_is_skipped(route: RouteContext) -> None:
    """The lane supplies `model`, `limits` and `lists`, and checks the query string, and no more."""
    dependant = route.dependant
    supplied = {
        ("model", open_model),
        ("limits", current_limits),
        ("lists", open_lists),
        (None, check_parameters),
    }
    skipped = [repr(each.call) for each in dependant.dependencies if (each.name, each.call) not in supplied]
    skipped += signature(route.dependant.call).parameters.keys() - {
        *(each.name for each in dependant.dependencies),
        *(field.name for field in dependant.query_params),
    }
    if skipped:
        raise RuntimeError(f"{route.path} takes the fast lane, which would skip {', '.join(skipped)}")


class _Lane:
    def __init__(self, route: RouteContext, parameters: Parameters, fixed: dict[str, Any]) -> None:
        self.route, self.parameters = route.original_route, parameters
        self.endpoint = route.dependant.call
        self._fields = {field.name: field for field in route.dependant.query_params}
        self._required = {name for name, field in self._fields.items() if field.field_info.is_required()}
        self._fixed = fixed

    def arguments(self, query: dict[str, list[str]]) -> dict[str, Any] | None:
        """None if one is missing or wrong. Those that are left out take the function's own defaults."""
        arguments: dict[str, Any] = self._fixed.copy()
        for name, values in query.items():
            if field := self._fields.get(name):
                given = values if name in self.parameters.lists else values[0]
                arguments[name], problems = field.validate(given)
                if problems:
                    return None
        return arguments if self._required <= arguments.keys() else None
