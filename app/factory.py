"""Puts the API together: routes, the layers around them, and what runs beside them."""

import asyncio
import gc
import pkgutil
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline

from wordwell.service.core import Service
from wordwell.service.jobs.recovery import start_recovery
from wordwell.service.jobs.watching import Watcher
from wordwell.service.logs import configure_logs
from wordwell.service.settings import Settings, load_settings
from wordwell.vectors.search import blending
from wordwell.vectors.search.index import warm_up

from . import routes
from .errors import handle_errors
from .heavy_work import HeavyWork
from .middleware.body_limit import BodyLimit
from .middleware.fast_lane import FastLane, fast_routes
from .middleware.guard import BrowserGuard, KeyGuard
from .middleware.observer import Observer
from .open_lists import OpenLists
from .open_models import OpenModels
from .openapi import DESCRIPTION, TAGS, complete_schema
from .parameters import check_parameters, parameters_of_routes

THREADS = 64  # they mostly wait for storage; with few, some long uploads to S3 would hold up all else


def create_app(settings: Settings | None = None) -> FastAPI:
    """The API, with settings from the environment unless they are given."""
    settings = settings or load_settings()
    configure_logs(settings.log_level)
    app = FastAPIOffline(
        title="wordwell",
        version=version("wordwell"),
        description=DESCRIPTION,
        openapi_tags=TAGS,
        lifespan=_lifespan,
        servers=[{"url": "."}],  # wherever the document is, which behind a proxy may be under a prefix
        docs_url=None,
        redoc_url=None,
        static_url="/docs/assets",
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = Service(settings)
    app.state.limits = settings.limits
    app.state.models = OpenModels(app.state.service)
    app.state.lists = OpenLists(app.state.service)
    app.state.heavy_work = HeavyWork(settings.limits)
    app.state.watcher = Watcher(app.state.service)
    routers = _routers()
    for router in routers:
        app.include_router(router, dependencies=[Depends(check_parameters)])
    handle_errors(app)
    complete_schema(app, has_key=bool(settings.api_key))
    app.state.parameters = parameters_of_routes(app.openapi())
    _add_layers(app, settings, [route for r in routers for route in r.routes if isinstance(route, APIRoute)])
    return app


def _routers() -> list[APIRouter]:
    names = [module.name for module in pkgutil.iter_modules(routes.__path__)]
    return [import_module(f"{routes.__name__}.{name}").router for name in names]


def _add_layers(app: FastAPI, settings: Settings, api_routes: list[APIRoute]) -> None:
    """From the innermost to the outermost."""
    app.add_middleware(BodyLimit, settings.limits)
    fixed = {"limits": settings.limits, "lists": app.state.lists}
    app.add_middleware(FastLane, fast_routes(app.routes), app.state.parameters, app.state.models, fixed)
    if settings.api_key:
        read_key = settings.read_key.get_secret_value() if settings.read_key else ""
        app.add_middleware(KeyGuard, settings.api_key.get_secret_value(), read_key, api_routes)
    else:
        app.add_middleware(BrowserGuard)
    app.add_middleware(Observer)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    start_recovery(app.state.service)
    warm_up()
    blending.warm_up()
    sys.setswitchinterval(0.0005)  # the longest that a busy thread keeps the event loop from the interpreter
    gc.freeze()  # or each full collection would walk all of Numba, in the middle of some query
    keeping = asyncio.create_task(app.state.models.keep_fresh())
    yield
    keeping.cancel()
