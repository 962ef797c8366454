"""The client against a real service."""

import io
import tracemalloc

import numpy as np
import pytest

from tests.client.samples import (
    GROUPS,
    QUICK,
    TOPICS,
    UNITS,
    VECTORS,
    WORDS,
    nearest,
    new_alias,
    text_file,
    vector_file,
)
from wordwell import Client, WordwellError


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url, "") as client:
        yield client


@pytest.fixture(scope="module")
def known(client, tmp_path_factory):
    return client.wait(client.import_vectors(vector_file(tmp_path_factory.mktemp("known")))).id


def failure(call, *arguments, **options):
    with pytest.raises(WordwellError) as raised:
        call(*arguments, **options)
    return raised.value


def test_upload_train_wait_and_ask(client, tmp_path):
    heard, alias = [], new_alias()
    corpus = client.upload(text_file(tmp_path), progress=heard.append)
    model = client.wait(client.train(corpus, alias=alias, **QUICK))
    assert (corpus.name, heard[-1].done) == ("topics.txt", len(TOPICS))
    assert (model.words, model.dim, len(model.loss)) == (24, 8, 3)
    answer = client.similar("A1", 5, model=alias)
    assert (answer.model, answer.matched) == (model.id, {"A1": "a1"})
    assert {word[0] for word in answer.words} == {"a"}
    assert len(client.context("a1", 4, model=alias).results) == 4
    assert client.evaluate(io.BytesIO(GROUPS.encode()), model=alias, kind="groups").score == 1


def test_tuning_takes_a_test_file(client, tmp_path):
    corpus, test = client.upload(text_file(tmp_path)), text_file(tmp_path, GROUPS, "groups.tsv")
    model = client.wait(client.tune(corpus, test, kind="groups", budget_seconds=1, **QUICK))
    assert model.report["tuning"]["kind"] == "groups"


def test_queries_agree_with_the_formulas(client, known):
    weights = {"king": 2, "km/h": 0.5}
    assert client.similar(weights, negative="man", model=known).words == nearest(weights | {"man": -1}, 10)
    assert client.similar(VECTORS[1], 4, model=known).words == ["king", *nearest({"king": 1}, 3)]
    assert client.similar("king", allow={"man"}, model=known).words == ["man"]
    assert client.analogy("man", "king", "woman", 3, model=known).words == nearest(
        {"man": -1, "king": 1, "woman": 1}, 3
    )
    assert client.similarity("man", "king", model=known).score == pytest.approx(UNITS[0] @ UNITS[1], abs=1e-6)
    assert client.vector("king", model=known).vector == VECTORS[1].tolist()
    assert client.embed("king nothing", model=known).vector == pytest.approx(UNITS[1], abs=1e-6)
    assert client.odd_one_out(WORDS[:4], model=known).word == WORDS[np.argmin(UNITS[:4] @ UNITS[:4].sum(0))]
    assert client.map("king", limit=20, model=known).points[0].word == "king"
    assert client.drift(known, model=known).median_distance == pytest.approx(0, abs=1e-4)


def test_a_long_batch_keeps_its_order_and_holds_each_error_in_place(client, known):
    *found, missing = client.similar_batch([*WORDS, "kingg"], 1, model=known)
    assert [answer.words for answer in found] == [nearest({word: 1}, 1) for word in WORDS]
    assert missing.code == "word_not_found"


def test_a_batch_stays_with_one_model_while_its_alias_moves(client, known, tmp_path):
    other, alias = client.wait(client.import_vectors(vector_file(tmp_path))).id, new_alias()
    client.set_alias(alias, known)
    answers = client.batch("vector", ({"word": word} for word in WORDS), model=alias)
    first = next(answers)
    client.set_alias(alias, other)
    assert {first["model"], *(answer["model"] for answer in answers)} == {known}
    client.delete_alias(alias)
    assert alias not in [each.name for each in client.aliases()]


def test_lists_go_through_every_page(client, known):
    assert [word.word for word in client.words(model=known, page_size=700)] == WORDS


def test_errors_keep_their_code_and_fields(client, known, tmp_path):
    error = failure(client.similar, "kingg", model=known)
    assert (error.code, error.status, error.fields["suggestions"][0]) == ("word_not_found", 404, "king")
    assert failure(client.train, "any", dimm=3).fields == {"param": "dimm"}
    assert failure(client.delete_model, f"../models/{known}").code == "not_found"
    job = client.train(client.upload(text_file(tmp_path)), min_count=10**6)
    error = failure(client.wait, job)
    assert (error.code, error.fields["job"]) == ("no_vocabulary", job.id)


def test_export_is_read_by_numpy_and_warns_of_renamed_keys(client, known, tmp_path):
    client.export(tmp_path / "out.npz", model=known)
    assert np.array_equal(np.load(tmp_path / "out.npz")["vectors"], VECTORS)
    with pytest.warns(UserWarning, match="renamed"):
        client.export(buffer := io.BytesIO(), "word2vec-text", model=known, words=10)
    assert buffer.getvalue().startswith(b"10 64\nman ")


def test_an_upload_is_never_held_whole(client, tmp_path):
    file = text_file(tmp_path, TOPICS * 800)
    tracemalloc.start()
    corpus = client.upload(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    client.delete_corpus(corpus.id)
    assert corpus.bytes == file.stat().st_size > 4 * peak


def test_settings_come_from_the_environment_and_a_followed_job_outlasts_a_restart(
    start_server, monkeypatch, tmp_path
):
    server = start_server("--workers", "0", api_key="secret")
    monkeypatch.setenv("WORDWELL_URL", server.url)
    monkeypatch.setenv("WORDWELL_API_KEY", "secret")
    assert failure(Client(api_key="wrong").upload, text_file(tmp_path)).code == "unauthorized"
    client = Client()
    job = client.train(corpus := client.upload(text_file(tmp_path)), idempotency_key="once")
    assert client.train(corpus, idempotency_key="once").id == job.id
    states = client.follow(job)
    assert next(states).status == "queued"
    server.stop()
    server.start()
    server.await_ok("/health")
    client.cancel(job)
    assert list(states)[-1].status == "canceled"
    assert failure(client.wait, job).code == "job_finished"
