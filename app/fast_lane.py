"""Calls the GET query routes directly, since FastAPI's routing and solver cost more than a search does.

The routes stay the one statement of their parameters. A request whose parameters do not check out goes on
to FastAPI, which words the refusal.
"""

from collections.abc import Iterable
from inspect import iscoroutinefunction, signature
from typing import Any
from urllib.parse import parse_qs

from fastapi import Response
from fastapi._compat import field_annotation_is_sequence
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from wordwell.limits import Limits

from .dependencies import current_limits, open_model
from .open_models import OpenModels


class FastLane:
    def __init__(self, app: ASGIApp, routes: Iterable[APIRoute], models: OpenModels, limits: Limits) -> None:
        self._app, self._models = app, models
        self._lanes = {route.path: _Lane(route, limits) for route in routes if _fits(route)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        lane = self._lanes.get(scope["path"]) if scope["method"] == "GET" else None
        if lane:
            query = parse_qs(scope["query_string"].decode("latin-1"), keep_blank_values=True)
            if (arguments := lane.arguments(query)) is not None:
                scope["route"] = lane.route
                model = await self._models.open(query["model"][-1] if "model" in query else None)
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
    def __init__(self, route: APIRoute, limits: Limits) -> None:
        self.route = route
        self._fields = {field.name: field for field in route.dependant.query_params}
        declared = {name: field.field_info for name, field in self._fields.items()}
        self._lists = {
            name for name, info in declared.items() if field_annotation_is_sequence(info.annotation)
        }
        self._required = {name for name, info in declared.items() if info.is_required()}
        self._fixed = {"limits": limits} if "limits" in signature(route.endpoint).parameters else {}

    def arguments(self, query: dict[str, list[str]]) -> dict[str, Any] | None:
        """None if one is missing or wrong. Those that are left out take the function's own defaults."""
        arguments: dict[str, Any] = self._fixed.copy()
        for name, values in query.items():
            if field := self._fields.get(name):
                arguments[name], problems = field.validate(values if name in self._lists else values[-1])
                if problems:
                    return None
        return arguments if self._required <= arguments.keys() else None
