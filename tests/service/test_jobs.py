"""A job's records, from submission to its one outcome, on a folder and on S3."""

import asyncio
import itertools
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from tests.service.stocking import add_corpus, store_model_files, submit_import
from tests.system.processes import until
from wordwell.errors import WordwellError
from wordwell.schema.records import Job, Progress, TrainRequest, TuneRequest, now
from wordwell.service.jobs import watching
from wordwell.service.jobs.lifecycle import Attempts
from wordwell.service.jobs.queue import Live, channel, rq_queue
from wordwell.service.jobs.recovery import recover_jobs, sweep_staging
from wordwell.service.store import scratch
from wordwell.service.store.catalog import files_of, working_on
from wordwell.service.store.ids import new_id


@pytest.fixture
def queued(redis_server):
    """The ids that wait in RQ, read without our own code."""
    return lambda: [job.args[0] for job in rq_queue(Redis.from_url(redis_server.url)).jobs]


@pytest.fixture(autouse=True)
def no_grace_for_young_folders(monkeypatch):
    monkeypatch.setattr(scratch, "_YOUNG_SECONDS", -1)


def keep_up(service):
    sweep_staging(service)
    recover_jobs(service, recover_jobs(service, set()))


def start(service, job):
    service.lifecycle.note(job.id, Attempts(started_at=now(), count=1, fruitless=1, running=True))


def test_a_job_keeps_only_the_options_that_were_set(service, queued):
    corpus = add_corpus(service).id
    job = service.jobs.submit(TuneRequest(corpus=corpus, alias="a", seed=1, budget_seconds=5))
    assert (job.kind, job.status, job.corpus) == ("tune", "queued", [corpus])
    assert job.options == {"seed": 1, "budget_seconds": 5}
    assert service.jobs.get(job.id) == job
    assert queued() == [job.id]


def test_a_request_that_cannot_run_is_refused_and_not_stored(service):
    corpus = add_corpus(service).id
    for fields, code in [
        ({"corpus": [corpus, "absent"]}, "corpus_not_found"),
        ({"parent": "absent"}, "model_not_found"),
        ({"align_to": corpus}, "model_not_found"),
        ({"dim": 4097}, "invalid_request"),
    ]:
        with pytest.raises(WordwellError) as caught:
            service.jobs.submit(TrainRequest(**{"corpus": corpus, **fields}), idempotency_key="reusable")
        assert caught.value.code == code
    assert service.jobs.page().results == []


def test_a_full_queue_refuses_new_jobs_but_not_a_retry(service_on):
    service = service_on(queue_depth=2)
    first, _ = submit_import(service, key="first"), submit_import(service)
    with pytest.raises(WordwellError, match="WORDWELL_MAX_QUEUE_DEPTH"):
        submit_import(service)
    assert submit_import(service, key="first").id == first.id
    service.jobs.cancel(first.id)
    assert submit_import(service).status == "queued"


def test_racing_retries_with_one_key_make_one_job(service):
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: submit_import(service, key="../k\udc80").id, range(6)))
    assert ids == {job.id for job in service.jobs.page().results}
    assert len(ids) == 1


def test_a_key_is_refused_for_another_request_or_another_file(service):
    submit_import(service, key="k")
    for change in ({"alias": "other"}, {"content": b"dog 3 4\n"}):
        with pytest.raises(WordwellError) as caught:
            submit_import(service, key="k", **change)
        assert caught.value.code == "idempotency_conflict"


def test_of_two_attempts_the_first_outcome_stands_and_the_other_model_goes(service):
    job = submit_import(service, alias="wiki")
    winner, loser = store_model_files(service, job), store_model_files(service, job)
    for model in (winner, loser):
        assert service.lifecycle.decide(job, "succeeded", model=model).model == winner.id
        service.lifecycle.remove_leftovers([job.id, model.id])
    assert service.aliases.resolve("wiki") == winner.id
    assert {key.split("/")[1] for key in service.storage.keys("models")} == {winner.id}
    with pytest.raises(WordwellError, match="already succeeded"):
        service.jobs.cancel(job.id)
    assert service.figures().finished == {("import", "succeeded"): 1}


def test_a_canceled_job_publishes_nothing(service):
    job = submit_import(service, alias="wiki")
    assert service.jobs.cancel(job.id).status == service.jobs.cancel(job.id).status == "canceled"
    assert (
        service.lifecycle.decide(job, "succeeded", model=store_model_files(service, job)).status == "canceled"
    )
    assert service.models.page().results == service.aliases.page().results == []
    assert list(service.storage.keys(files_of(job.id))) == []


class Crash(BaseException):
    pass


def crash_at_step(patch, storage, step):
    """From the `step`th change to storage onwards, none happens."""
    steps = itertools.count()
    for name in ("write", "move_in", "delete", "delete_folder"):

        def change(*arguments, original=getattr(storage, name), **options):  # noqa: B008
            if next(steps) >= step:
                raise Crash
            return original(*arguments, **options)

        patch.setattr(storage, name, change)


def test_a_crash_at_any_step_of_publishing_leaves_the_whole_model_or_none(service, monkeypatch):
    for step in itertools.count():
        job = submit_import(service, alias=f"alias-{step}")
        model = store_model_files(service, job)
        try:
            with monkeypatch.context() as patch, working_on(service.storage, job.id, model.id):
                crash_at_step(patch, service.storage, step)
                service.lifecycle.decide(job, "succeeded", model=model)
            break
        except Crash:
            pass
        if service.jobs.get(job.id).is_final:
            assert service.models.get(job.alias).id == model.id
        Redis.from_url(service.settings.redis_url).flushall()
        keep_up(service)
        has_files = any(service.storage.keys(files_of(model.id)))
        if step == 0:
            assert (service.jobs.get(job.id).status, has_files) == ("queued", False)
            service.jobs.cancel(job.id)
        else:
            assert (service.jobs.get(job.id).model, has_files) == (service.models.get(job.alias).id, True)
        assert [*service.storage.keys("jobs"), *service.storage.keys("active")] == []
    assert step > 5


def test_after_a_crash_at_any_step_of_submitting_a_retry_gives_one_whole_job(service, monkeypatch, queued):
    service.storage.check()
    for step in range(4):
        with monkeypatch.context() as patch, pytest.raises(Crash):
            crash_at_step(patch, service.storage, step)
            submit_import(service, key=str(step))
        keep_up(service)
        assert len(list(service.storage.keys("jobs"))) == len(service.jobs.page().results)
        job = submit_import(service, key=str(step))
        assert len(service.jobs.page().results) == len(list(service.storage.keys("jobs"))) == step + 1
        assert job.id in queued()


def test_a_crash_while_adding_or_deleting_a_corpus_leaves_no_stray_file(service, monkeypatch):
    doomed = add_corpus(service).id
    for work in (lambda: add_corpus(service, b"some other text"), lambda: service.corpora.delete(doomed)):
        with monkeypatch.context() as patch, pytest.raises(Crash):
            crash_at_step(patch, service.storage, 1)
            work()
    assert len(list(service.storage.keys("corpora"))) == 2
    keep_up(service)
    assert [*service.storage.keys("corpora"), *service.storage.staging.iterdir()] == []


def test_jobs_taken_before_and_during_an_outage_are_queued_again_in_order(service, redis_server, queued):
    before = submit_import(service)
    redis_server.stop(signal.SIGKILL)
    redis_server.lose_data()
    during = submit_import(service)
    keep_up(service)
    assert service.jobs.get(during.id).status == "queued"
    assert service.readiness().model_dump() == {"ready": False, "storage": True, "queue": False, "workers": 0}
    redis_server.start()
    until(lambda: service.readiness().queue)
    keep_up(service)
    keep_up(service)
    assert queued() == [before.id, during.id]


def test_a_running_job_is_left_alone_until_its_lease_is_gone(service, redis_server, queued):
    job = submit_import(service)
    Redis.from_url(redis_server.url).flushall()
    start(service, job)
    suspects = recover_jobs(service, set())
    assert service.queue.hold(job.id, "worker")
    assert service.queue.hold(job.id, "another") is False
    recover_jobs(service, suspects)
    keep_up(service)
    assert (queued(), service.jobs.get(job.id).status) == ([], "running")
    service.queue.release(job.id, "worker")
    waiting = submit_import(service)
    keep_up(service)
    assert (queued(), service.jobs.get(job.id).status) == ([job.id, waiting.id], "queued")
    assert service.figures().interruptions == 1


def test_a_watcher_is_woken_by_each_change_and_not_by_a_timer(service, monkeypatch):
    monkeypatch.setattr(watching, "LOOK_SECONDS", 1000)
    job = submit_import(service)

    async def follow():
        states = watching.Watcher(service).watch(job.id)
        assert (await anext(states)).status == "queued"
        start(service, job)
        assert (await anext(states)).status == "running"
        service.queue.report(job.id, Live(progress=Progress(stage="train", rate=7, loss=[2.5]), timings={}))
        assert (await anext(states)).progress.loss == [2.5]
        assert (service.figures().running, service.figures().tokens_per_second) == (1, 7)
        service.jobs.cancel(job.id)
        assert [state.status async for state in states] == ["canceled"]

    asyncio.run(follow())


def test_waiting_works_without_redis(service, redis_server):
    job = submit_import(service)
    redis_server.stop()

    async def wait_twice():
        assert (await watching.Watcher(service).wait(job.id, 0.05)).status == "queued"
        asyncio.get_running_loop().call_later(0.1, service.jobs.cancel, job.id)
        assert (await watching.Watcher(service).wait(job.id, 1000)).status == "canceled"

    asyncio.run(wait_twice())


def test_a_job_waits_outside_the_queue_for_those_ahead_of_it_on_its_alias(service, queued, redis_server):
    first, second = (submit_import(service, alias="shop") for _ in range(2))
    other = submit_import(service, alias="other")
    assert [service.lifecycle.take_turn(job) for job in (second, first, other)] == [False, True, True]
    Redis.from_url(redis_server.url).flushall()
    keep_up(service)
    assert queued() == [first.id, other.id]
    service.jobs.cancel(first.id)
    assert queued()[0] == second.id and service.lifecycle.take_turn(second)


def test_a_job_that_reaches_the_store_late_waits_for_a_later_one_that_has_begun(service):
    late = Job(id=new_id("job"), kind="import", alias="shop", created_at=now())
    begun = submit_import(service, alias="shop")
    assert service.lifecycle.take_turn(begun)
    start(service, begun)
    service.lifecycle.open(late)
    assert [service.lifecycle.take_turn(job) for job in (late, begun)] == [False, True]


def test_all_who_follow_a_job_share_one_subscription(service, redis_server):
    job, redis = submit_import(service), Redis.from_url(redis_server.url)

    async def follow():
        watcher = watching.Watcher(service)
        streams = [watcher.watch(job.id) for _ in range(50)]
        assert {state.status for state in await asyncio.gather(*map(anext, streams))} == {"queued"}
        await asyncio.to_thread(until, redis.pubsub_channels)
        await streams.pop(0).aclose()
        assert redis.pubsub_numsub(channel(job.id))[0][1] == 1
        service.jobs.cancel(job.id)
        assert {state.status for state in await asyncio.gather(*map(anext, streams))} == {"canceled"}

    asyncio.run(follow())


def test_a_job_is_deleted_only_once_it_has_ended_and_a_late_attempt_cannot_bring_it_back(service):
    job = submit_import(service, key="nightly", alias="shop")
    with pytest.raises(WordwellError, match="cancel it first"):
        service.jobs.delete(job.id)
    service.jobs.cancel(job.id)
    service.jobs.delete(job.id)
    with pytest.raises(WordwellError, match="has been deleted"):
        service.lifecycle.decide(job, "succeeded", model=store_model_files(service, job))
    for folder in ("catalog", "outcomes", "idempotency", "aliases", "jobs"):
        assert list(service.storage.keys(folder)) == []
    assert submit_import(service, key="nightly").id != job.id
