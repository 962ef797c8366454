"""The query routes, asked over HTTP of a real API process."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema_rs
import numpy as np
import openai
import pytest

from tests.system.processes import Server
from tests.vectors.examples import NAMED, assert_same_ranking, contents, in_gensim, trained_contents
from wordwell.schema.records import ModelInfo, now
from wordwell.service.core import Service
from wordwell.service.settings import Settings
from wordwell.service.store.catalog import files_of, record_key
from wordwell.service.store.ids import new_id
from wordwell.vectors.model import Model, write_model

MAX_BATCH, MAX_RESULTS = 600, 20_000


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """No queue and no worker: queries need neither."""
    folder = tmp_path_factory.mktemp("queries")
    no_queue = f"unix://{folder}/absent.sock"
    with Server(folder, role="api", redis_url=no_queue, max_batch=MAX_BATCH, max_k=MAX_RESULTS) as server:
        server.service = Service(Settings(data_dir=server.data_dir, redis_url=no_queue))
        server.trained = publish(server, "default", trained_contents())
        server.imported = publish(server, "imported", contents(seed=1))
        server.schema = server.await_ok("/health").client.get("/openapi.json").json()
        yield server


@pytest.fixture(scope="module")
def peer():
    return in_gensim(contents(seed=1))


def publish(api, alias, given):
    id, storage = new_id("model"), api.service.storage
    write_model(storage.folder / files_of(id), given)
    model = Model(storage.folder / files_of(id), id)
    origin = {"job": "", "corpus": [], "parent": None, "align_to": None, "bytes": 0}
    storage.write(record_key(id), ModelInfo(id=id, created_at=now(), **origin, **model.manifest.model_dump()))
    api.service.aliases.set(alias, id)
    return model


def checked(api, response):
    """The JSON of a successful answer, which must be as the OpenAPI document describes it."""
    assert response.status_code == 200, response.text
    operation = api.schema["paths"][response.url.path][response.request.method.lower()]
    described = operation["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema_rs.validate(described | {"components": api.schema["components"]}, response.json())
    return response.json()


def get(api, path, **params):
    return checked(api, api.client.get(path, params=params))


def post(api, path, queries, **fields):
    return checked(api, api.client.post(path, json={"queries": queries, **fields}))["answers"]


def pairs(answer):
    return [(result["word"], result["score"]) for result in answer["results"]]


def fault(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("word", ["king", "km/h", "c++", "c#", "..", "50%"])
def test_any_key_can_be_asked_and_gets_gensims_neighbours(api, peer, word):
    answer = get(api, "/similar", word=word, model="imported")
    assert (answer["model"], answer["matched"]) == (api.imported.id, {word: word})
    assert_same_ranking(pairs(answer), peer.most_similar(word))
    assert get(api, "/vector", word=word, model="imported")["vector"] == peer[word].tolist()


def test_each_kind_of_neighbour_query_works_by_get_and_by_post(api, peer):
    vector = (peer["king"] + 1).tolist()
    cases = [
        ({"word": "king"}, {"word": "king"}, peer.most_similar("king")),
        (
            {"vector": ",".join(map(str, vector))},
            {"vector": vector},
            peer.similar_by_vector(np.array(vector)),
        ),
        ({"negative": "man"}, {"negative": ["man"]}, peer.most_similar(negative=["man"])),
        (
            {"positive": ["king", "c"], "negative": "man", "weights": "2,1,0.5"},
            {"positive": [{"word": "king", "weight": 2}, "c"], "negative": [{"word": "man", "weight": 0.5}]},
            peer.most_similar([("king", 2), ("c", 1), ("man", -0.5)]),
        ),
    ]
    answers = post(api, "/similar", [body for _, body, _ in cases], model="imported")
    for (params, _, expected), answer in zip(cases, answers, strict=True):
        assert_same_ranking(pairs(answer), expected)
        assert_same_ranking(pairs(get(api, "/similar", model="imported", **params)), expected)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
@pytest.mark.parametrize(("method", "name"), [("add", "most_similar"), ("mul", "most_similar_cosmul")])
def test_analogies_are_gensims(api, peer, method, name):
    query, expected = {"a": "man", "b": "king", "c": "woman"}, getattr(peer, name)(["king", "woman"], ["man"])
    assert_same_ranking(pairs(get(api, "/analogy", model="imported", method=method, **query)), expected)
    assert_same_ranking(pairs(post(api, "/analogy", [query], model="imported", method=method)[0]), expected)


def test_comparisons_are_gensims(api, peer):
    for pair in ({"a": "king", "b": "queen"}, {"a": NAMED[:2], "b": NAMED[2:5]}):
        expected = pytest.approx(peer.n_similarity(*map(np.atleast_1d, pair.values())), abs=1e-6)
        assert get(api, "/similarity", model="imported", **pair)["score"] == expected
        assert post(api, "/similarity", [pair], model="imported")[0]["score"] == expected
    assert get(api, "/odd-one-out", model="imported", word=NAMED)["word"] == peer.doesnt_match(NAMED)
    assert post(api, "/odd-one-out", [{"words": NAMED}], model="imported")[0]["word"] == peer.doesnt_match(
        NAMED
    )


@pytest.mark.parametrize(
    "only", [{"allow": ["Queen", "man"]}, {"deny": NAMED, "min_count": 400}, {"min_score": 0.01, "k": 300}]
)
@pytest.mark.parametrize("kind", ["similar", "analogy", "context"])
def test_filters_reach_every_ranking(api, kind, only):
    query = {"a": "c", "b": "king", "c": "woman"} if kind == "analogy" else {"word": "king"}
    ask = getattr(api.trained, kind)
    expected = ask(**query, **only) if kind == "analogy" else ask("king", **only)
    assert len(expected) > 0
    assert_same_ranking(pairs(get(api, f"/{kind}", **query, **only)), expected)
    assert_same_ranking(pairs(post(api, f"/{kind}", [query], **only)[0]), expected)


def test_contexts_of_imported_vectors_are_refused_with_the_reason(api):
    body = {"model": "imported", "queries": [{"word": "king"}]}
    for response in (
        api.client.get("/context?word=king&model=imported"),
        api.client.post("/context", json=body),
    ):
        assert response.status_code == 422 and "holds vectors alone" in response.text


def test_a_folded_word_is_found_and_a_misspelt_one_gets_suggestions(api):
    assert get(api, "/vector", word="Sushi")["word"] == "sushi"
    response = api.client.get("/similar?word=sushii")
    assert fault(response) == (404, "word_not_found")
    assert response.json()["error"]["suggestions"] == ["sushi"] and "min_count" in response.text
    assert "got no training" in api.client.get("/vector?word=word20").text


def test_a_large_k_gives_all_that_there_are_but_never_a_zero_row(api):
    words = {word for word, _ in pairs(get(api, "/similar", word="king", k=10**20))}
    assert set(api.trained) - words == {"king", "word20", "word21"}
    assert get(api, "/vector", word="word21", normalize=True)["vector"] == [0] * 20


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("/similar?word=king&k=0", "invalid_request"),
        ("/similar?word=king&k=-1", "invalid_request"),
        ("/similar", "invalid_request"),
        ("/similar?word=king&negative=man", "invalid_request"),
        ("/similar?word=king&min_score=nan", "invalid_request"),
        ("/similar?vector=1,2", "invalid_request"),
        ("/similar?vector=one", "invalid_request"),
        ("/similar?positive=king&weights=1,2", "invalid_request"),
        ("/similar?positive=king&weights=inf", "invalid_request"),
        ("/similar?word=king&min_count=2&model=imported", "invalid_request"),
        ("/odd-one-out?word=king&word=man", "invalid_request"),
        ("/similar?positive=king&negative=king", "zero_query"),
        ("/similar?word=word21", "zero_query"),
        ("/similarity?a=word21&b=king", "zero_query"),
        ("/embed?text=", "zero_query"),
    ],
)
def test_a_query_that_has_no_answer_gets_422(api, url, code):
    assert fault(api.client.get(url)) == (422, code)


@pytest.mark.parametrize("padding", [0, 20_000], ids=["small", "parsed on a thread"])
@pytest.mark.parametrize(
    "body",
    [
        '{"queries": []}',
        '{"queries": [{}]}',
        '{"queries": [{"word": "king", "vector": [1]}]}',
        '{"queries": [{"vector": [NaN]}]}',
        '{"queries": [{"word": "king"}], "k": 0}',
        '{"queries": [{"word": "king"}], "topn": 3}',
        '{"queries": [{"word": "king"}',
        "[]",
    ],
)
def test_a_malformed_batch_gets_422(api, body, padding):
    response = api.client.post(
        "/similar", content=body + " " * padding, headers={"content-type": "application/json"}
    )
    assert fault(response) == (422, "invalid_request")


def test_one_bad_query_spoils_no_other(api):
    bad = [{"word": "kign"}, {"positive": []}, {"vector": [1.0]}, {"word": "\ud800"}, {"word": "x" * 100_000}]
    body = json.dumps({"queries": [{"word": "king"}, *bad, {"word": "queen"}]})
    response = api.client.post("/similar", content=body, headers={"content-type": "application/json"})
    first, *errors, last = response.json()["answers"]
    codes = ["word_not_found", "zero_query", "invalid_request", "word_not_found", "word_not_found"]
    assert [answer["error"]["code"] for answer in errors] == codes
    assert (pairs(first), pairs(last)) == (api.trained.similar("king"), api.trained.similar("queen"))


def test_a_large_batch_is_answered_in_order(api, peer):
    answers = post(api, "/similar", [{"vector": row.tolist()} for row in peer.vectors], model="imported", k=1)
    assert [answer["results"][0]["word"] for answer in answers] == peer.index_to_key


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ({"queries": [{"word": "c"}] * (MAX_BATCH + 1)}, "WORDWELL_MAX_BATCH"),
        ({"queries": [{"word": "c"}] * 100_000}, "WORDWELL_MAX_BATCH"),
        ({"queries": [{"word": "c"}] * 41, "k": 500}, "WORDWELL_MAX_K"),
    ],
)
def test_a_batch_past_a_limit_is_refused(api, body, limit):
    response = api.client.post("/similar", json=body)
    assert fault(response) == (413, "too_large") and limit in response.text


def test_concurrent_answers_each_come_from_the_model_that_they_name_while_an_alias_moves(api):
    models = {model.id: model for model in (api.trained, api.imported)}
    api.service.aliases.set("moving", api.trained.id)

    def ask(number):
        if number % 8 == 0:
            api.client.put(
                "/aliases/moving", json={"model": list(models)[number // 8 % 2]}
            ).raise_for_status()
        word, k = f"word{30 + number}", 3 + number % 2
        answer = api.client.get("/similar", params={"word": word, "k": k, "model": "moving"}).json()
        assert pairs(answer) == models[answer["model"]].similar(word, k)
        return answer["model"]

    with ThreadPoolExecutor(12) as clients:
        assert set(clients.map(ask, range(240))) == set(models)


def test_vectors_of_words_and_texts_by_get_and_by_post(api):
    model, text = api.trained, "The King and the Queen"
    [unit, missing] = post(api, "/vector", [{"word": "King"}, {"word": "zzz"}], normalize=True)
    assert unit["vector"] == model.vector("king", normalize=True).tolist() and "error" in missing
    answer = get(api, "/embed", text=text)
    assert (answer["vector"], answer["unknown"]) == (model.embed(text).tolist(), ["and"])
    [plain] = post(api, "/embed", [{"text": text}], weighting="mean", normalize=False)
    np.testing.assert_allclose(plain["vector"], model[["the", "king", "the", "queen"]].mean(axis=0), 1e-5)


def test_the_openai_client_gets_text_vectors(api):
    texts = ["The King and the Queen", "sushi"]
    with openai.OpenAI(base_url=f"{api.url}/v1", api_key="unused", max_retries=0) as client:
        create = client.embeddings.create
        for options in ({}, {"encoding_format": "float", "dimensions": 20, "user": "someone"}):
            answer = create(model="default", input=texts, **options)
            assert [item.embedding for item in answer.data] == api.trained.embed(texts).tolist()
            assert (answer.model, answer.usage.total_tokens, answer.data[1].index) == (api.trained.id, 6, 1)
        [item] = create(model="default", input=texts[1], encoding_format="base64").data
        assert base64.b64decode(item.embedding) == api.trained.embed(texts[1]).tobytes()
        with pytest.raises(openai.NotFoundError, match="no model"):
            create(model="text-embedding-3-small", input=texts)
        for options, phrase in [
            ({"input": ["king", "zzz"]}, r"input\.1"),
            ({"input": ""}, r"input\.0"),
            ({"input": []}, "empty"),
            ({"input": [1, 2]}, "ids mean nothing"),
            ({"input": [[1, 2]]}, "ids mean nothing"),
            ({"input": texts, "dimensions": 5}, "have 20"),
        ]:
            with pytest.raises(openai.UnprocessableEntityError, match=phrase):
                create(model="default", **options)
    checked(api, api.client.post("/v1/embeddings", json={"input": texts, "model": "default"}))
    misspelt = api.client.post("/v1/embeddings", json={"input": texts, "modle": "imported"})
    assert misspelt.json()["error"]["param"] == "model"


def test_the_openai_client_lists_the_names_that_it_may_send(api):
    with openai.OpenAI(
        base_url=f"{api.url}/v1", api_key="unused", _strict_response_validation=True
    ) as client:
        listed = {model.id: model for model in client.models.list()}
        assert listed.keys() == {alias.name for alias in api.service.aliases.page().results}
        assert client.models.retrieve("imported") == listed["imported"]
        assert 0 <= now().timestamp() - client.models.retrieve(api.trained.id).created < 3600
        with pytest.raises(openai.NotFoundError):
            client.models.retrieve("text-embedding-3-small")


def test_the_openai_client_does_not_ask_a_damaged_model_again(api):
    (publish(api, "broken", contents()).folder / "vectors.npy").unlink()
    client = openai.OpenAI(base_url=f"{api.url}/v1", api_key="unused")
    with client, pytest.raises(openai.ConflictError) as raised:
        client.embeddings.create(model="broken", input="king")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"


@pytest.mark.parametrize("prefix", ["", "WORD1", "c", "50%", "zzz"])
def test_pages_of_words_cover_a_prefix_once_and_commonest_first(api, prefix):
    listed, cursor = [], ""
    while cursor is not None:
        page = api.client.get(
            "/models/default/words", params={"prefix": prefix, "limit": 37, "cursor": cursor}
        ).json()
        listed, cursor = listed + page["results"], page["next"]
    given = trained_contents()
    expected = [
        pair for pair in zip(given.keys, given.counts, strict=True) if pair[0].startswith(prefix.lower())
    ]
    assert [(entry["word"], entry["count"]) for entry in listed] == expected


def test_a_damaged_model_gets_409_and_the_others_go_on(api):
    model = publish(api, "damaged", contents())
    (model.folder / "search_codes.npy").unlink()
    assert fault(api.client.get("/similar?word=king&model=damaged")) == (409, "model_damaged")
    assert get(api, "/similar", word="king")["model"] == api.trained.id
