"""Calls the GET query routes directly, since FastAPI's routing and solver cost more than a search does.

The routes stay the one statement of their parameters. A request with a missing or wrong value goes on
to FastAPI, which words the refusal.
"""

from collections.abc import Iterable, Mapping
from inspect import iscoroutinefunction, signature
from typing import Any

from fastapi import Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from wordwell.limits import Limits

from .dependencies import current_limits, open_model
from .open_models import OpenModels
from .parameters import Parameters


class FastLane:
    def __init__(
        self,
        app: ASGIApp,
        routes: Iterable[APIRoute],
        parameters: Mapping[str, Parameters],
        models: OpenModels,
        limits: Limits,
    ) -> None:
        self._app, self._models = app, models
        self._lanes = {
            route.path: _Lane(route, parameters[route.name], limits) for route in routes if _fits(route)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        lane = self._lanes.get(scope["path"]) if scope["method"] == "GET" else None
        if lane:
            scope["route"] = lane.route
            query = lane.parameters.read(scope)
            if (arguments := lane.arguments(query)) is not None:
                model = await self._models.open(query["model"][0] if "model" in query else None)
                response = await lane.route.endpoint(model=model, **arguments)
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)


def _fits(route: APIRoute) -> bool:
    """An async GET that makes its own response from `model`, perhaps `limits`, and the query string."""
    needs = {dependency.name: dependency.call for dependency in route.dependant.dependencies}
    declared = signature(route.endpoint)
    return (
        route.methods == {"GET"}
        and iscoroutinefunction(route.endpoint)
        and declared.return_annotation is Response
        and needs in ({"model": open_model}, {"model": open_model, "limits": current_limits})
        and set(declared.parameters) == {*needs, *(field.alias for field in route.dependant.query_params)}
    )


class _Lane:
    def __init__(self, route: APIRoute, parameters: Parameters, limits: Limits) -> None:
        self.route, self.parameters = route, parameters
        self._fields = {field.name: field for field in route.dependant.query_params}
        self._required = {name for name, field in self._fields.items() if field.field_info.is_required()}
        self._fixed = {"limits": limits} if "limits" in signature(route.endpoint).parameters else {}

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
