"""The fast lane gives just what FastAPI's own way gives, and is really taken."""

import fastapi.routing
import pytest
from fastapi import APIRouter, Depends, FastAPI, HTTPException
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from wordwell.app.dependencies import CurrentLimits, OpenModel
from wordwell.app.factory import create_app
from wordwell.app.middleware.fast_lane import FastLane, fast_routes, takes_fast_lane
from wordwell.app.routes import queries

from tests.service.stocking import add_model
from wordwell.service.settings import Settings

QUERIES = ["/similar?word=cat", "/analogy?a=cat&b=dog&c=cat", "/vector?word=cat", "/similarity?a=cat&b=dog"]
NAMES = ["word", "a", "b", "k", "model", "allow", "deny", "min_score", "normalize", "method", "limits", "%6b"]
VALUES = ["cat", "dog", "", "1", "0", "0.5", "nan", "true", "default", "mul", "c%61t", "a+b", "%ff", "a=b;c"]


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    config = Settings(data_dir=tmp_path_factory.mktemp("lanes"), log_level="error")
    fast, plain = create_app(config), create_app(config)
    plain.user_middleware = [layer for layer in plain.user_middleware if layer.cls is not FastLane]
    add_model(fast.state.service)
    return TestClient(fast, "http://localhost"), TestClient(plain, "http://localhost")


@settings(max_examples=200)
@given(
    st.sampled_from([*QUERIES, "/analogy?a=cat", "/similar?"]),
    st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(VALUES)), max_size=3),
)
def test_any_query_string_gets_the_same_answer_either_way(clients, start, more):
    fast, plain = (client.get("&".join([start, *map("=".join, more)])) for client in clients)
    assert (fast.status_code, fast.content) == (plain.status_code, plain.content)


@pytest.mark.parametrize("query", QUERIES)
def test_the_common_queries_never_reach_fastapis_solver(clients, monkeypatch, query):
    monkeypatch.delattr(fastapi.routing, "solve_dependencies")
    assert [client.get(query).status_code for client in clients] == [200, 503]


def refuse():
    raise HTTPException(403)


@pytest.mark.parametrize("place", ["app", "inclusion", "router", "route"])
def test_a_dependency_that_the_lane_would_skip_stops_the_start(place):
    def at(here):
        return {"dependencies": [Depends(refuse)] if here == place else []}

    app, router = FastAPI(**at("app")), APIRouter(**at("router"))

    @router.get("/guarded", **at("route"))
    @takes_fast_lane
    async def guarded(model: OpenModel, limits: CurrentLimits): ...

    app.include_router(router, **at("inclusion"))
    with pytest.raises(RuntimeError, match=r"/guarded .* skip .*refuse"):
        fast_routes(app.routes)


def test_the_service_does_not_start_with_a_guard_on_the_query_router(tmp_path, monkeypatch):
    guarded = APIRouter(dependencies=[Depends(refuse)])
    guarded.include_router(queries.router)
    monkeypatch.setattr(queries, "router", guarded)
    with pytest.raises(RuntimeError, match="fast lane"):
        create_app(Settings(data_dir=tmp_path))
