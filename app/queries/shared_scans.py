"""Lets queries that arrive together share one pass over a model."""

import asyncio

from wordwell.vectors.model import Model
from wordwell.vectors.queries.ranking import Neighbours, Target, rank
from wordwell.vectors.search.scan import TILE

# A pass over this many bytes for one tile of queries takes about a millisecond. Up to there, the event
# loop loses less by doing the work than by handing it to a thread.
INLINE_BYTES = 32 << 20
MOST_RESULTS = 200  # a query that wants more is slow enough to deserve a pass of its own

_Waiter = tuple[Target, asyncio.Future[Neighbours]]
_Line = tuple[Model, int, int]

_lines: dict[_Line, list[_Waiter]] = {}
_servers: set[asyncio.Task[None]] = set()  # the event loop holds tasks only weakly


def rank_shared(model: Model, target: Target, k: int) -> asyncio.Future[Neighbours]:
    """Nobody waits for company: a pass takes those from this turn of the loop, or from the last pass."""
    line, future = (model, k, target.vector.ndim), asyncio.get_running_loop().create_future()
    if line not in _lines:
        _lines[line] = []
        server = asyncio.create_task(_serve(line))
        _servers.add(server)
        server.add_done_callback(_servers.discard)
    _lines[line].append((target, future))
    return future


async def _serve(line: _Line) -> None:
    try:
        while waiters := _lines[line]:
            _lines[line] = []
            await _answer(line[0], waiters, line[1])
    finally:
        del _lines[line]


async def _answer(model: Model, waiters: list[_Waiter], k: int) -> None:
    targets = [target for target, _ in waiters]
    try:
        if model.index.codes.nbytes * max(1, len(targets) / TILE) <= INLINE_BYTES:
            answers = rank(model, targets, k)
        else:
            answers = await asyncio.to_thread(rank, model, targets, k)
    except Exception as error:
        for _, future in waiters:
            if not future.cancelled():
                future.set_exception(error)
    else:
        for (_, future), neighbours in zip(waiters, answers, strict=True):
            if not future.cancelled():
                future.set_result(neighbours)
