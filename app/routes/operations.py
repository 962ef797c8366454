"""Health, readiness and metrics."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from wordwell.errors import WordwellError
from wordwell.schema.records import Health, Readiness

from ..dependencies import CurrentService
from ..metrics import exposition

router = APIRouter(tags=["Operations"])


@router.get("/health")
async def health() -> Health:
    """The process is alive."""
    return Health(status="ok")


@router.get("/ready")
def ready(service: CurrentService) -> Readiness:
    """200 if the service can both train and answer; else 503, naming what is missing."""
    state = service.readiness()
    if state.ready:
        return state
    if not state.storage:
        cause = "The store does not answer or failed its test, or a disk has too little room. Check both."
    elif not state.queue:
        cause = "Redis does not answer. Queries go on, and jobs wait until it is back."
    else:
        cause = "No worker is running. Queries go on, and jobs wait for `wordwell worker` to start."
    raise WordwellError("unavailable", cause, **state.model_dump())


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: CurrentService) -> PlainTextResponse:
    """Prometheus metrics of this host's API processes, and of all workers."""
    try:
        figures = service.figures()
    except WordwellError:  # while the store is down, the counts of failed requests matter most
        figures = None
    return PlainTextResponse(exposition(figures), media_type=CONTENT_TYPE_PLAIN_0_0_4)
