"""Recommendations, catalogues, stored lists and rejected synonyms through a real service."""

import io
import subprocess

import pytest

import wordwell
from tests.system.processes import WORDWELL, clean_environment
from tests.training.shops import catalogue, order_lines, table


@pytest.fixture(scope="module")
def client(server):
    with wordwell.Client(server.url) as client:
        yield client


@pytest.fixture(scope="module")
def shop(client):
    items = client.upload(io.BytesIO(catalogue()), format="items").id
    return client.wait(
        client.train(client.upload(io.BytesIO(table(order_lines()))), items=items, dim=16, epochs=8)
    ).id


def run(server, *arguments):
    return subprocess.check_output(
        [*WORDWELL, *map(str, arguments)], env=clean_environment(url=server.url), text=True
    )


def test_get_post_the_client_and_the_command_agree(server, client, shop):
    answer = server.client.get(
        f"/recommend?item=a1&item=gone&item=a2&k=3&where=colour:red&deny=a4&model={shop}"
    ).json()
    assert answer["unknown"] == ["gone"] and answer["results"][0]["attributes"]["title"].endswith("aislea")
    queries = [
        {"items": ["a1", "gone", "a2"], "where": ["colour:red"], "deny": ["a4"]},
        {"items": ["a1"], "where": ["size:3"]},
        {},
    ]
    first, failed, popular = server.client.post(
        "/recommend", json={"model": shop, "k": 3, "queries": queries}
    ).json()["answers"]
    assert {"model": shop, **first} == answer and failed["error"]["param"] == "where"
    assert popular["results"] == server.client.get(f"/recommend?k=3&model={shop}").json()["results"]
    words = [result["word"] for result in answer["results"]]
    assert client.recommend(["a1", "a2"], 3, where="colour:red", deny="a4", model=shop).words == words
    lines = run(
        server, "recommend", "a1", "a2", "-k", 3, "--where", "colour:red", "--deny", "a4", "-m", shop
    ).splitlines()
    assert [line.split("\t")[::5] for line in lines] == [[word] for word in words] and "Thing" in lines[0]


@pytest.mark.parametrize(
    "query", ["/recommend?item=a1", "/recommend?k=9", "/similar?word=a1", "/context?word=a1"]
)
def test_a_stored_list_filters_any_ranking_and_changes_at_once(server, client, shop, query):
    for keys in ["a2", "b3", "gone"], ["c1"], []:
        client.set_list("in-stock", keys)
        results = server.client.get(f"{query}&list=in-stock&model={shop}").json()["results"]
        assert {result["word"] for result in results} == set(keys) - {"gone"}
    assert client.similar("a1", list="in-stock", model=shop).words == []
    assert server.client.get(f"{query}&list=absent&model={shop}").json()["error"]["code"] == "list_not_found"


def test_the_unknown_keys_of_a_filter_are_named(server, shop):
    answer = server.client.get(f"/similar?word=a1&deny=a2,a3&deny=a4&model={shop}").json()
    assert answer["unknown_in_filter"] == ["a2,a3"]


def test_evaluate_gives_the_baselines_beside_the_score(client, shop):
    histories = {}
    for order, item, *_ in order_lines(300, seed=1):
        histories.setdefault(order, []).append(item)
    test = io.BytesIO("\n".join(map(" ".join, histories.values())).encode())
    result = client.evaluate(test, kind="sequences", model=shop)
    assert (
        min(result.score, result.detail["baselines"]["counts"])
        > 4 * result.detail["baselines"]["most_popular"]
        > 0
    )


def test_rejected_pairs_stay_out_of_a_later_model(server, client, shop, tmp_path):
    run(server, "export", shop, "-o", review := tmp_path / "pairs.review.csv")
    header, first, *rest = review.read_text().splitlines()
    review.write_text("\n".join([header, first.replace(",,", ",x,"), *rest]))
    run(server, "reject", review, "--list", "shop-rejected")
    word, other = first.split(",")[:2]
    later = client.wait(client.train(client.model(shop).corpus, parent=shop, epochs=1)).id

    def synonyms(**options):
        answer = server.client.get(
            f"/models/{later}/export", params={"format": "synonyms", "k": 30, **options}
        )
        return next(line for line in answer.text.splitlines() if line.startswith(f"{word} =>")).split(", ")

    assert set(synonyms()) - set(synonyms(rejected="shop-rejected")) == {other}
