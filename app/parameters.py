"""Refuses a parameter that a route does not take, or takes once: to ignore it would give a wrong answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qs

from fastapi import Request
from starlette.types import Scope

from wordwell.errors import WordwellError


@dataclass(frozen=True)
class Parameters:
    """What one route takes in its query string."""

    names: tuple[str, ...]
    lists: frozenset[str]  # those that may be repeated

    def read(self, scope: Scope) -> dict[str, list[str]]:
        query = parse_qs(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        for name, values in query.items():
            if name not in self.names:
                raise unknown_parameter(name, self.names, "query string")
            if len(values) > 1 and name not in self.lists:
                raise repeated_parameter(name)
        return query


def parameters_of_routes(document: Mapping[str, Any]) -> dict[str, Parameters]:
    """By route name, as the OpenAPI document states them."""
    return {
        operation["operationId"]: _in_query(operation.get("parameters", ()))
        for operations in document["paths"].values()
        for operation in operations.values()
    }


def _in_query(parameters: Sequence[Mapping[str, Any]]) -> Parameters:
    schemas = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
    lists = (
        name
        for name, schema in schemas.items()
        if any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))
    )
    return Parameters(tuple(schemas), frozenset(lists))


async def check_parameters(request: Request) -> None:
    """The first dependency of every route. The page is not in the document: a link to it may carry any."""
    if parameters := request.app.state.parameters.get(request.scope["route"].name):
        parameters.read(request.scope)


def unknown_parameter(name: str, known: Collection[str], place: str) -> WordwellError:
    name = name[:100]
    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0)
    way_out = (
        f"The nearest is `{nearest[0]}`; it takes {', '.join(known)}."
        if nearest
        else "It takes none; if it has a JSON body, options go there."
    )
    message = f"{name}: this route's {place} has no such parameter. {way_out}"
    return WordwellError("invalid_request", message, param=name, suggestions=nearest)


def repeated_parameter(name: str) -> WordwellError:
    message = f"{name}: it takes one value, but was given more than once. Send a request for each."
    return WordwellError("invalid_request", message, param=name)
