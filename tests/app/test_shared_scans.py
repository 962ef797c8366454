"""Queries that arrive together share a pass, and large passes leave the event loop free."""

import asyncio
import threading

import pytest
from wordwell.app.queries import shared_scans

from tests.vectors.examples import NAMED, contents, saved
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.queries.ranking import rank, word_target


@pytest.fixture
def model(tmp_path):
    return saved(tmp_path, contents())


def ask(model, word):
    return shared_scans.rank_shared(model, word_target(Lookup(model), word), 5)


def test_simultaneous_queries_share_one_pass_though_one_gives_up(model, monkeypatch):
    passes = []
    monkeypatch.setattr(shared_scans, "rank", lambda *given: passes.append(len(given[1])) or rank(*given))

    async def together():
        futures = [ask(model, word) for word in NAMED]
        futures[0].cancel()
        return await asyncio.gather(*futures[1:])

    assert asyncio.run(together()) == [model.similar(word, 5) for word in NAMED[1:]]
    assert passes == [len(NAMED)]


def test_queries_gather_behind_a_large_pass_while_the_loop_runs_on(model, monkeypatch):
    passes, release = [], threading.Event()

    def held(model, queries, k):
        passes.append(len(queries))
        assert release.wait(60)
        return rank(model, queries, k)

    async def one_by_one():
        futures = []
        for word in NAMED[:4]:
            futures.append(ask(model, word))
            await asyncio.sleep(0)
        release.set()
        return await asyncio.gather(*futures)

    monkeypatch.setattr(shared_scans, "INLINE_BYTES", 0)
    monkeypatch.setattr(shared_scans, "rank", held)
    assert asyncio.run(one_by_one()) == [model.similar(word, 5) for word in NAMED[:4]]
    assert passes == [1, 3]


def test_a_failed_pass_fails_its_own_queries_alone(model, monkeypatch):
    async def fail_then_ask():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(shared_scans, "rank", lambda *_: 1 / 0)
            await ask(model, "king")
        return await ask(model, "king")

    assert asyncio.run(fail_then_ask()) == model.similar("king", 5)
